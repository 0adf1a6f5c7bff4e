// One line of `preferences.jsonl`.
import * as v from "valibot";

const signalSchema = v.object({
  timestamp: v.optional(v.string(), ""),
  kind: v.string(),
  context: v.optional(v.string(), ""),
  chosen: v.object({ value: v.string() }),
  provenance: v.optional(
    v.object({
      toolName: v.optional(v.string()),
      actionClass: v.optional(v.string()),
      about: v.optional(v.array(v.string())),
    }),
    {},
  ),
});

export type Signal = v.InferOutput<typeof signalSchema>;

export function signalIn(line: string): Signal | undefined {
  try {
    return v.parse(signalSchema, JSON.parse(line.trim()));
  } catch {
    return undefined; // Counted, and shown by `vanta preferences`.
  }
}
