// `operator-profile.json`.
import * as v from "valibot";
import type { Scales } from "../core/permissions/shapes.ts";
import { parseJsonc } from "../platform/config.ts";
import { toolSchema } from "./rule-schema.ts";

export const SCALES = {
  autonomyLevel: ["low", "medium", "high"],
  scopeAppetite: ["narrow", "normal", "broad"],
  detailLevel: ["concise", "normal", "detailed"],
  riskTolerance: ["conservative", "balanced", "aggressive"],
} as const satisfies { [Scale in keyof Scales]: Scales[Scale][] };

export const DEFAULT_SCALES: Scales = {
  autonomyLevel: "medium",
  scopeAppetite: "normal",
  detailLevel: "normal",
  riskTolerance: "balanced",
};

export const scalesSchema = v.strictObject({
  autonomyLevel: v.exactOptional(v.picklist(SCALES.autonomyLevel)),
  scopeAppetite: v.exactOptional(v.picklist(SCALES.scopeAppetite)),
  detailLevel: v.exactOptional(v.picklist(SCALES.detailLevel)),
  riskTolerance: v.exactOptional(v.picklist(SCALES.riskTolerance)),
});

export const preferenceSchema = v.picklist(["always_ask", "ask_only_one_way", "never_ask"]);

export const profileSchema = v.strictObject({
  $schema: v.optional(v.string()),
  declared: v.optional(scalesSchema, {}),
  inferred: v.optional(v.pipe(v.looseObject({}), v.description("Written by Vanta, from preferences.jsonl."))),
  approvalPreferences: v.optional(v.record(toolSchema, preferenceSchema), {}),
});

export type Profile = v.InferOutput<typeof profileSchema> & { declared: Scales };

export function parseProfile(text: string, path: string): Profile {
  const { declared, inferred, approvalPreferences } = parseJsonc(profileSchema, text, path);
  return { declared: { ...DEFAULT_SCALES, ...declared }, inferred, approvalPreferences };
}
