// What set-up says. Text from a transcript or a host's settings is masked and escaped here.
import { formatCount, plural } from "../commands/wording.ts";
import { isBelow } from "../core/scope/paths.ts";
import type { HostRule } from "../kernel/host-choices/rule-syntax.ts";
import { visibleLine } from "../platform/visible.ts";
import { RECENT_DAYS, type RecentPast } from "../replay/recent.ts";
import type { Scenario } from "../replay/scenarios.ts";
import { redact } from "../secrets/redact.ts";
import type { RuleOffer } from "./rule-offers.ts";

const MAX_EXAMPLE = 100;
const MAX_NAMED_RULES = 4;

export const AUTO_MODE = "Vanta asks only about what can be neither taken back nor contained";

export const inWords = (items: string[]): string => new Intl.ListFormat("en-GB").format(items);

export const shownPath = (path: string, home: string): string =>
  visibleLine(isBelow(path, home) ? `~${path.slice(home.length)}` : path);

const shortened = (text: string): string =>
  visibleLine(text.length > MAX_EXAMPLE ? `${text.slice(0, MAX_EXAMPLE)}…` : text);

const times = (count: number): string => (count === 1 ? "once" : `${formatCount(count)} times`);

export function pastLines(past: RecentPast, scenario: Scenario): string[] {
  if (past.actions === 0)
    return [`There are no Claude Code or Codex sessions of the last ${RECENT_DAYS} days to replay.`];
  const { asked, blocked } = past.modes[scenario];
  const actions = plural(past.actions, "action");
  const span = past.isWhole
    ? `In the last ${RECENT_DAYS} days your agents took ${actions}.`
    : `In their newest sessions your agents took ${actions}.`;
  const refused = past.refusedIn(scenario);
  const examples = refused.flatMap(({ text, reason }) => [`  ✗ ${shortened(text)}`, `    ${visibleLine(reason)}`]);
  const stopped = blocked === 0 ? "nothing" : plural(blocked, "action");
  const ending = refused.length === 0 ? "." : refused.length < blocked ? ", such as:" : ":";
  const questions = asked === 0 ? "asked nothing" : `asked ${times(asked)}`;
  return [`${span} Vanta would have ${questions}, and stopped ${stopped}${ending}`, ...examples];
}

/** Nothing where there is no past to measure by. */
export const sparing = ({ actions }: RecentPast, count: number): string =>
  actions === 0
    ? ""
    : ` That would have spared ${count === 0 ? "no" : formatCount(count)} question${count === 1 ? "" : "s"}.`;

const written = (rule: HostRule): string => shortened(redact(rule.written));

export const describeOffer = ({ file, usable }: RuleOffer, home: string): string =>
  `${plural(usable.length, "rule")} in ${shownPath(file, home)}`;

/** A line for each kind. */
export function rulesLines({ usable }: RuleOffer, limit = MAX_NAMED_RULES): string[] {
  return (["allow", "ask", "deny"] as const).flatMap((action) => {
    const names = usable.filter((rule) => rule.action === action).map(written);
    const more = names.length > limit ? ` and ${names.length - limit} more` : "";
    return names.length > 0 ? `  ${action.padEnd(5)} ${names.slice(0, limit).join(", ")}${more}` : [];
  });
}

export function leftOutLines({ leftOut }: RuleOffer, limit = MAX_NAMED_RULES): string[] {
  const lines = leftOut.map((rule) => `  Left out: ${written(rule)}: ${visibleLine(redact(rule.whyNot ?? ""))}.`);
  return lines.length > limit ? [...lines.slice(0, limit), `  Left out: ${lines.length - limit} more.`] : lines;
}
