// Runs in the cockpit's page too, so it imports nothing but types.
import type { AutoRule, Rule, Selector } from "./shapes.ts";

export const NARROWERS = ["command", "pattern", "host", "method", "branch", "path", "rule"] as const;

/** What a rule narrows to, such as `command "git push"`. It is empty for a rule about a whole tool. */
export const describeNarrowing = (selector: Selector): string =>
  NARROWERS.flatMap((key) => {
    const value = selector[key];
    if (value === undefined) return [];
    if (key !== "command" && key !== "pattern") return `${key} ${value}`;
    return `${selector.exact ? "exactly" : key} "${value}"`;
  }).join(", ");

/** A rule on one line. It may hold an agent's text. */
export const describeRule = (rule: Rule | AutoRule): string =>
  [rule.action, rule.tool ?? "*", describeNarrowing(rule), rule.project && `in ${rule.project}`]
    .filter(Boolean)
    .join(" ");

export const isSameRule = (a: Rule | AutoRule, b: Rule | AutoRule): boolean =>
  (["action", "tool", "exact", "project", ...NARROWERS] as const).every((key) => a[key] === b[key]);
