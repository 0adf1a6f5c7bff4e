// What Vanta would have done in the user's recent past, as far as a few seconds can tell.
import type { Rule } from "../core/permissions/shapes.ts";
import { findFiles, transcriptFolders } from "./files.ts";
import { History, type HistorySetting } from "./history.ts";
import { countsOf, daysAgo, type Replay } from "./replay.ts";
import type { Scenario } from "./scenarios.ts";
import { refusedIn, type Shown } from "./shown.ts";
import { timesOf, tryRules } from "./trial.ts";

export const RECENT_DAYS = 30;
const PATIENCE_MS = 8000;
const EXAMPLES = 2;

export interface RecentPast {
  actions: number;
  /** False where the time did not suffice for the older sessions. */
  isWhole: boolean;
  modes: Replay["modes"];
  /** The gravest of the actions that the scenario would have refused. */
  refusedIn(scenario: Scenario): Shown[];
  /** At most this many of the hosts' own prompts were for what Vanta allows. */
  hostPrompts: number;
  sparedBy(rules: Rule[], scenario: Scenario): number;
}

export async function recentPast(
  setting: HistorySetting & { env: NodeJS.ProcessEnv },
  patienceMs = PATIENCE_MS,
): Promise<RecentPast> {
  const since = daysAgo(RECENT_DAYS);
  const history = new History({ ...setting, since });
  const deadline = performance.now() + patienceMs;
  let isWhole = true;
  const goesOn = (): boolean => (isWhole &&= performance.now() < deadline);
  const { files } = findFiles(transcriptFolders(setting.homes, setting.env), "skip");
  const newestFirst = files.filter(({ modified }) => modified >= since).sort((a, b) => b.modified - a.modified);
  for (const file of newestFirst) if (goesOn()) await history.read(file, goesOn);
  const { actions, hostPrompts } = history.tally;
  return {
    actions,
    isWhole,
    modes: countsOf(history.tally),
    refusedIn: (scenario) => refusedIn(history, scenario, EXAMPLES),
    hostPrompts,
    sparedBy: (rules, scenario) => timesOf(tryRules(history, [rules], () => scenario)[0]?.spared ?? []),
  };
}
