import type { Client } from "../client/client.ts";
import { COVER_LABELS, PRESETS } from "../core/permissions/auto-mode.ts";
import { describeNarrowing } from "../core/permissions/describe.ts";
import type { AutoRule, Sourced } from "../core/permissions/shapes.ts";
import type { AutoModeChange } from "../kernel/policy-edits.ts";
import { VantaError } from "../platform/errors.ts";
import type { PolicyView } from "../settings/view.ts";
import { type Report, report, warningsIn } from "./report.ts";
import { selectorIn } from "./rule-words.ts";

const USAGE =
  "auto-mode config [on | off | preset own-branch|off | soft-deny on|off | allow|ask|soft-deny TOOL [PATTERN] | remove N | reset]";

const yesNo = (value: boolean): string => (value ? "yes" : "no");

function switchIn(word = ""): boolean | undefined {
  if (/^(?:on|yes|true|enable)$/.test(word)) return true;
  return /^(?:off|no|false|disable)$/.test(word) ? false : undefined;
}

function rowOf(rule: Sourced<AutoRule>, number: number | undefined): string {
  const narrowing =
    rule.pattern && describeNarrowing(rule) === `pattern "${rule.pattern}"` ? rule.pattern : describeNarrowing(rule);
  const cells = [rule.action, rule.tool, narrowing, rule.label].map((cell) => cell || "*").join(" · ");
  const where = [rule.project && `in ${rule.project}`, number === undefined && rule.origin].filter(Boolean).join(", ");
  return `${number === undefined ? "-" : `${number}.`} ${cells}${where && ` (${where})`}`;
}

const coverRows = (preset: string | undefined): string[] =>
  Object.entries(COVER_LABELS).map(([cover, label]) => {
    const isOff = cover === "own-branch" && preset !== cover;
    return `- ${isOff ? "ask" : "allow"} · ${label} (${cover === "own-branch" ? `the preset own-branch is ${isOff ? "off" : "on"}` : "built in"})`;
  });

export const autoModeDefaults = (): Report =>
  report({ softDeny: true, rules: PRESETS }, [
    "Auto mode's built-in classification",
    "soft_deny yes",
    ...PRESETS.map((rule, at) => rowOf(rule, at + 1)),
    ...coverRows(undefined),
    "Every other Ask still goes to a person, and a Block stays a Block.",
  ]);

function changeIn([first = "", ...rest]: string[], root: string): AutoModeChange {
  const verb = first.replace(/^--/, "").replace("-", "_");
  const value = rest.length === 1 ? switchIn(rest[0]) : undefined;
  if (rest.length === 0 && switchIn(verb) !== undefined) return { enabled: switchIn(verb) };
  if (rest.length === 0 && verb === "reset") return { reset: true };
  if (verb === "enabled" && value !== undefined) return { enabled: value };
  if (verb === "soft_deny" && value !== undefined) return { softDeny: value };
  if (verb === "preset" && value === false) return { preset: null };
  if (verb === "preset" && rest.join(" ") === "own-branch") return { preset: "own-branch" };
  if (verb === "remove" && /^\d+$/.test(rest.join(" "))) return { remove: Number(rest[0]) };
  if (verb === "allow" || verb === "ask" || verb === "soft_deny")
    return { add: { action: verb, ...selectorIn(rest, root) } };
  throw new VantaError("invalid", `usage: ${USAGE}`);
}

/** Shows auto mode as it is configured, after making the change that the words ask for. */
export async function autoModeConfig(operator: Client, words: string[]): Promise<Report> {
  const view = await (words.length === 0
    ? operator.get<PolicyView>("/api/policy")
    : operator.post<PolicyView>("/api/policy/auto-mode", changeIn(words, operator.root)));
  const { softDeny, preset, forbiddenBy } = view.settings.autoMode;
  const enabled = view.mode === "auto";
  return report(
    { enabled, softDeny, preset, forbiddenBy, rules: view.autoRules, problems: view.problems, notes: view.notes },
    [
      `enabled ${yesNo(enabled)}${forbiddenBy ? ` (forbidden by ${forbiddenBy})` : ""}`,
      "Auto mode's classification, with your rules first",
      `soft_deny ${yesNo(softDeny)}`,
      ...view.autoRules.map((rule) => rowOf(rule, rule.number)),
      ...coverRows(preset),
      ...warningsIn(view),
    ],
  );
}
