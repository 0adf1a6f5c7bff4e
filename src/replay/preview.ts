// What allow rules would have done to past sessions, in the moment before they are saved.

import { safeText } from "../commands/report.ts";
import { plural } from "../commands/wording.ts";
import { holdsIn } from "../core/permissions/operator-policy.ts";
import type { Rule } from "../core/permissions/shapes.ts";
import { describeCall } from "../core/phrase.ts";
import { messageOf } from "../platform/errors.ts";
import { findHomes, type Homes } from "../platform/home.ts";
import { findFiles, logPaths, transcriptFolders } from "./files.ts";
import { History } from "./history.ts";
import { scenarioOf } from "./scenarios.ts";
import { type Change, changeOf } from "./shown.ts";
import type { Site } from "./sites.ts";
import { refusalLines } from "./text.ts";
import { noOutcome, tryRules } from "./trial.ts";

export interface RulePreview extends Change {
  /** How many past actions were judged. */
  actions: number;
  /** What the time sufficed for: everything, every refusal but not every other action, or only the newest sessions. */
  covers: "all" | "all-refusals" | "newest";
}

/** Refusals matter most. So after `judgeMs` only they, and the calls that mention the rule, are judged, until `readMs`. */
export interface Patience {
  judgeMs: number;
  readMs: number;
}

const PATIENCE: Patience = { judgeMs: 500, readMs: 1500 };

/** A word that most of the actions which a rule covers have in their text. */
const clueOf = ({ command, host, path, pattern }: Rule): string | undefined =>
  (host ?? path ?? command ?? pattern)?.match(/[\w.-]+/g)?.at(-1);

export async function measureRules(
  rules: Rule[],
  setting: { homes: Homes; root: string; env: NodeJS.ProcessEnv },
  { judgeMs, readMs }: Patience = PATIENCE,
): Promise<RulePreview> {
  const { homes, env } = setting;
  const includes = ({ policy }: Site): boolean => rules.some((rule) => holdsIn(rule, policy.scope));
  const history = new History({ ...setting, includes });
  const clues = rules.flatMap((rule) => clueOf(rule) ?? []);
  let [hasSkipped, hasStopped] = [false, false];

  async function readNewestFirst(paths: string[], share: number): Promise<void> {
    const start = performance.now();
    const isPast = (ms: number): boolean => performance.now() - start > share * ms;
    const goesOn = (): boolean => {
      const isLate = isPast(readMs);
      hasStopped ||= isLate;
      return !isLate;
    };
    history.skips = (call) => {
      const skips = isPast(judgeMs) && (isPast(readMs) || !clues.some((clue) => describeCall(call).includes(clue)));
      hasSkipped ||= skips;
      return skips;
    };
    const { files } = findFiles(paths, "skip");
    for (const file of files.sort((a, b) => b.modified - a.modified)) if (goesOn()) await history.read(file, goesOn);
  }

  await readNewestFirst(transcriptFolders(homes, env), 1);
  // The logs have time of their own, so that long transcripts cannot hide a denial.
  await readNewestFirst(logPaths(homes), 0.5);
  const [outcome = noOutcome()] = tryRules(history, [rules], scenarioOf);
  const covers = hasStopped ? "newest" : hasSkipped || !history.stops.isWhole ? "all-refusals" : "all";
  return { actions: history.tally.actions, covers, ...changeOf(history, outcome) };
}

export function describePreview(preview: RulePreview): string {
  const { actions, covers, spared, refused } = preview;
  if (actions === 0 && refused === 0 && covers === "all") return "There are no past sessions to try this rule on.";
  const among = {
    all: `Among ${plural(actions, "past action")}`,
    "all-refusals": "In past sessions",
    newest: "In the newest sessions",
  };
  const atLeast = covers === "all" ? "" : "at least ";
  return safeText([
    `${among[covers]}, this rule would have spared ${atLeast}${plural(spared, "prompt")}.`,
    ...refusalLines(preview),
    ...(covers === "newest"
      ? ["Older sessions were not searched; vanta replay --allow RULE tries a rule on them all."]
      : []),
  ]);
}

/** Never throws: a history that cannot be read is no reason not to save a rule. `text` is safe to print. */
export async function previewRules(rules: Rule[], root: string): Promise<{ value: RulePreview; text: string }> {
  try {
    const value = await measureRules(rules, { homes: findHomes(), root, env: process.env });
    return { value, text: describePreview(value) };
  } catch (error) {
    const value: RulePreview = { actions: 0, covers: "newest", spared: 0, refused: 0, refusedExamples: [] };
    return { value, text: safeText([`This rule could not be tried on past sessions: ${messageOf(error)}`]) };
  }
}
