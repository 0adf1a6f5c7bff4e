// Auto mode's own classification. It names kinds of effect, never words.
import type { AutoRule, Sourced } from "./shapes.ts";

const CLASSIFICATION: AutoRule[] = [
  { action: "soft_deny", rule: "downloaded-code", label: "running downloaded or decoded code" },
  { action: "soft_deny", rule: "credential-store", label: "reading a credential store" },
  { action: "allow", rule: "outside-read", label: "reading a local file that is no secret" },
  { action: "allow", rule: "temp-folder", label: "scratch work in the temp folder" },
];

export const PRESETS: Sourced<AutoRule>[] = CLASSIFICATION.map((rule) => ({
  ...rule,
  source: "built-in",
  origin: "built in",
}));
