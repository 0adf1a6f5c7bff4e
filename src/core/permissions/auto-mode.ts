// Auto mode's own classification, which the policy table holds. It names kinds of effect, never words.
import { RULE_IDS, RULES } from "../policy/index.ts";
import type { AutoRule, Sourced } from "./shapes.ts";

const presetsThat = (action: AutoRule["action"]): Sourced<AutoRule>[] =>
  RULE_IDS.flatMap((rule) => {
    const { autoMode } = RULES[rule];
    return autoMode?.action === action
      ? { action, rule, label: autoMode.label, source: "built-in", origin: "built in" }
      : [];
  });

export const PRESETS: Sourced<AutoRule>[] = [...presetsThat("soft_deny"), ...presetsThat("allow")];
