// Which past actions a report names, and how much of each.
import { fitForLog } from "../audit/contents.ts";
import { describeCall } from "../core/phrase.ts";
import { redactorFor } from "../secrets/redact.ts";
import type { History } from "./history.ts";
import type { Scenario } from "./scenarios.ts";
import type { Stop } from "./stops.ts";
import { groupBy, type Outcome, timesOf } from "./trial.ts";

const MAX_TEXT = 240;
/** How much of what comes before the deciding part is shown. */
const LEAD = 60;
export const MAX_EXAMPLES = 3;

/** A past action, with its secrets masked. */
export interface Shown extends Pick<Stop, "risk" | "rule" | "reason" | "times"> {
  text: string;
  refused: boolean;
  agent?: string;
  project: string;
  /** The latest time, and the file that holds it. */
  at?: string;
  file: string;
}

/** `risk` is the verdict, and `decision` what the report's mode makes of it. */
export interface Risky extends Shown {
  decision: "ask" | "deny";
}

/** What rules would have changed. */
export interface Change {
  spared: number;
  /** How many of the operator's refusals they would have allowed. */
  refused: number;
  refusedExamples: Shown[];
}

/** The part around what decided, so that padding cannot push it out of sight. */
function excerptOf({ past, span }: Stop): string {
  const fit = fitForLog({ kind: "gate", event: describeCall(past.call), span });
  const start = Math.max(0, Math.min((fit.span?.start ?? 0) - LEAD, fit.event.length - MAX_TEXT));
  const end = start + MAX_TEXT;
  return `${start > 0 ? "…" : ""}${fit.event.slice(start, end)}${end < fit.event.length ? "…" : ""}`;
}

/** Actions that differ only in their agent or working folder are shown as one. */
function shown({ sites }: History, stops: Stop[]): Shown[] {
  const projectOf = (stop: Stop): string => sites.of(stop.past).policy.scope.project;
  const groups = groupBy(stops, (stop) => [projectOf(stop), stop.rule, describeCall(stop.past.call)].join("\0"));
  return [...groups.values()].map((group) => {
    const latest = group.reduce((a, b) => ((b.past.at ?? "") > (a.past.at ?? "") ? b : a));
    const { risk, rule, reason, past, file } = latest;
    return {
      risk,
      rule,
      reason: redactorFor(describeCall(past.call))(reason).slice(0, MAX_TEXT),
      text: excerptOf(latest),
      times: timesOf(group),
      refused: group.some(({ refusals }) => refusals > 0),
      agent: past.agent,
      project: projectOf(latest),
      at: past.at,
      file,
    };
  });
}

export const changeOf = (history: History, { spared, refused }: Outcome): Change => ({
  spared: timesOf(spared),
  refused: [...refused].reduce((sum, { refusals }) => sum + refusals, 0),
  refusedExamples: shown(history, [...refused]).slice(0, MAX_EXAMPLES),
});

/** Of these stops, the rules take turns, so that many actions of one kind hide no other kind. Blocks come first. */
function gravestOf(history: History, limit: number, stops: Stop[]): Shown[] {
  const worthy = stops.filter(({ gravity, times }) => gravity > 0 && times > 0);
  worthy.sort((a, b) => b.gravity - a.gravity || b.times - a.times);
  const ranked = [...groupBy(worthy, ({ rule }) => rule).values()].flatMap((stops) =>
    shown(history, stops.slice(0, 20 * limit)).map((action, turn) => ({ action, turn })),
  );
  const isBlock = ({ action }: { action: Shown }): number => Number(action.risk === "block");
  ranked.sort((a, b) => isBlock(b) - isBlock(a) || a.turn - b.turn);
  return ranked.slice(0, limit).map(({ action }) => action);
}

const decidedAs = (history: History, scenario: Scenario, decision: Risky["decision"]): Stop[] =>
  history.stops.all().filter(({ rulings }) => rulings[scenario].decision === decision);

export const refusedIn = (history: History, scenario: Scenario, limit: number): Shown[] =>
  gravestOf(history, limit, decidedAs(history, scenario, "deny"));

/** What the scenario refuses, then what it asks about. */
export const riskiestIn = (history: History, scenario: Scenario, limit: number): Risky[] =>
  (["deny", "ask"] as const)
    .flatMap((decision) =>
      gravestOf(history, limit, decidedAs(history, scenario, decision)).map((action) => ({ ...action, decision })),
    )
    .slice(0, limit);
