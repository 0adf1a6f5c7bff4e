// The operator profile. All that it can do to a decision is to give a reason to ask, so it cannot loosen one.
import * as v from "valibot";
import { isForTool } from "../core/permissions/matcher.ts";
import type { ApprovalPreference, Scales } from "../core/permissions/shapes.ts";
import { type Subject, toolOf } from "../core/permissions/subject.ts";
import type { Finding } from "../core/verdict.ts";
import { parseJsonc } from "../platform/config.ts";
import { toolNamed, toolSchema } from "./rule-schema.ts";
import type { Signals } from "./signals.ts";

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

/** Tools are named as in a rule. A whole name comes before one that ends in `*`, and a longer before a shorter. */
function preferenceFor({ approvalPreferences }: Profile, subject: Subject): ApprovalPreference | undefined {
  const vagueness = (name: string): number => (name.endsWith("*") ? 1 / name.length : 0);
  return Object.entries(approvalPreferences)
    .filter(([name]) => isForTool({ tool: toolNamed(name) }, subject))
    .sort(([a], [b]) => vagueness(a) - vagueness(b))[0]?.[1];
}

/** Why the operator would want to be asked about an action that has been allowed; `byAuto` are the findings auto mode let pass. */
export function reasonToAsk(
  profile: Profile,
  signals: Signals,
  subject: Subject,
  byAuto: Finding[],
): string | undefined {
  const { declared } = profile;
  const preference = preferenceFor(profile, subject);
  if (preference === "always_ask") return `the operator's profile always asks about ${toolOf(subject)}`;

  const oneWay = subject.verdict.findings.find(({ stage }) => stage === "reversibility");
  if (oneWay && (preference === "ask_only_one_way" || declared.riskTolerance === "conservative")) {
    return `${oneWay.reason}; the operator's profile asks about all that cannot be taken back`;
  }
  for (const { reason, stage, rule } of byAuto) {
    if (declared.autonomyLevel === "low") return `${reason}; the operator's profile declares low autonomy`;
    if (declared.scopeAppetite === "narrow" && stage === "scope" && rule !== "temp-folder") {
      return `${reason}; the operator's profile declares a narrow scope`;
    }
  }
  const habit = signals.habitAgainst(subject, byAuto);
  if (!habit) return undefined;
  const record = `the operator denied ${habit.denied} of the last ${habit.denied + habit.approved} like it (${habit.about})`;
  return byAuto[0] ? `${byAuto[0].reason}; ${record}` : record;
}
