// `vanta replay`: what Vanta would have said to past sessions. It runs none of their actions and writes nothing.

import { commandFor } from "../commands/rule-words.ts";
import type { Mode } from "../core/permissions/decision.ts";
import type { Rule } from "../core/permissions/shapes.ts";
import { VantaError } from "../platform/errors.ts";
import type { Homes } from "../platform/home.ts";
import { mainRootOf } from "../platform/project.ts";
import { loadSettings } from "../settings/policy.ts";
import { type Found, findFiles, type HistoryFile, logPaths, transcriptFolders } from "./files.ts";
import { History, type HistorySetting } from "./history.ts";
import { propose } from "./proposals.ts";
import { byScenario, type Cause, type Scenario, type ScenarioChoice, scenarioOf } from "./scenarios.ts";
import { type Change, changeOf, MAX_EXAMPLES, type Risky, riskiestIn } from "./shown.ts";
import type { Site } from "./sites.ts";
import type { Tally } from "./tally.ts";
import { weighRules } from "./trial.ts";

export interface ReplayOptions {
  homes: Homes;
  env: NodeJS.ProcessEnv;
  /** The work tree that the operator is in. */
  root: string;
  /** With none, the transcripts and logs in their usual places. */
  paths: string[];
  onlyLog?: boolean;
  onlyHere?: boolean;
  since?: HistorySetting["since"];
  /** The mode whose prompts the proposals spare. Without one, the settings choose. */
  mode?: Mode;
  /** A rule to try, in place of proposing any. */
  rule?: Rule;
  /** How many actions and rules to list at most. */
  limits: { riskiest: number; rules: number };
  room?: HistorySetting["room"];
  onProgress?(progress: Progress): void;
}

export interface Progress {
  bytes: number;
  totalBytes: number;
  totalFiles: number;
  actions: number;
}

export interface Proposal extends Change {
  rule: Rule;
  sparedWithOthers: number;
  /** The command line that saves the rule. */
  command: string;
}

export interface ScenarioCounts {
  allowed: number;
  asked: number;
  blocked: number;
  /** Absent where the calls have no times. */
  askedPerHour?: number;
}

export interface Replay
  extends Pick<History, "files" | "refusals" | "leftOut">,
    Pick<Tally, "actions" | "sources" | "from" | "to" | "hours"> {
  projects: number;
  goneProjects: number;
  modes: Record<Scenario, ScenarioCounts>;
  /** The one that the operator's settings, or the given mode, choose. */
  chosen: Scenario;
  /** The prompts in each scenario by their cause, the commonest in the chosen one first. */
  causes: { cause: Cause; asked: Record<Scenario, number> }[];
  riskiest: Risky[];
  proposals: Proposal[];
  /** By all the proposals together. */
  spared: number;
  problems: string[];
}

export const daysAgo = (days: number): number => Date.now() - days * 24 * 60 * 60 * 1000;

function filesFor({ paths, homes, env, onlyLog }: ReplayOptions): Found {
  if (paths.length > 0) return findFiles(paths, "fail");
  return findFiles([...(onlyLog ? [] : transcriptFolders(homes, env)), ...logPaths(homes)], "skip");
}

/** Logs last, as they repeat what transcripts tell better. Oldest first, as a fork's copy of a call has lost its folder. */
const inReadingOrder = (a: HistoryFile, b: HistoryFile): number =>
  Number(a.logOf !== undefined) - Number(b.logOf !== undefined) || a.created - b.created;

export const countsOf = ({ decisions, hours }: Tally): Replay["modes"] =>
  byScenario((scenario) => {
    const { allow, ask, deny } = decisions[scenario];
    return { allowed: allow, asked: ask, blocked: deny, askedPerHour: hours > 0 ? ask / hours : undefined };
  });

const causesOf = ({ causes }: Tally, chosen: Scenario): Replay["causes"] =>
  [...causes]
    .map(([cause, asked]) => ({ cause, asked }))
    .sort((a, b) => b.asked[chosen] - a.asked[chosen] || b.asked.default - a.asked.default);

async function readAll(history: History, all: HistoryFile[], { onProgress, since = 0 }: ReplayOptions): Promise<void> {
  const files = all.filter(({ modified }) => modified >= since);
  const totalBytes = files.reduce((sum, { size }) => sum + size, 0);
  let done = 0;
  for (const file of files.sort(inReadingOrder)) {
    await history.read(file, (bytes) => {
      onProgress?.({ bytes: done + bytes, totalBytes, totalFiles: files.length, actions: history.tally.actions });
      return true;
    });
    done += file.size;
  }
}

/** Adds what the rules do to the stops that a history holds now. */
function addUp(total: Pick<Replay, "spared" | "proposals">, history: History, scenarioIn: ScenarioChoice): void {
  const { spared, shares } = weighRules(
    history,
    total.proposals.map(({ rule }) => rule),
    scenarioIn,
  );
  total.spared += spared;
  total.proposals = total.proposals.map((sum, index) => {
    const share = shares[index];
    if (!share) return sum;
    const more = changeOf(history, share);
    return {
      ...sum,
      spared: sum.spared + more.spared,
      sparedWithOthers: sum.sparedWithOthers + share.sparedWithOthers,
      refused: sum.refused + more.refused,
      refusedExamples: [...sum.refusedExamples, ...more.refusedExamples].slice(0, MAX_EXAMPLES),
    };
  });
}

export async function replay(options: ReplayOptions): Promise<Replay> {
  const { homes, root, room, since, paths, mode, limits } = options;
  const { files, problems } = filesFor(options);
  const scenarioIn: ScenarioChoice = (settings) => scenarioOf(settings, mode);
  const project = mainRootOf(root);
  const includes = ({ policy }: Site): boolean => !options.onlyHere || policy.scope.project === project;
  const history = new History({ homes, root, room, since, includes });
  await readAll(history, files, options);
  problems.push(...history.problems);
  if (
    paths.length > 0 &&
    history.files === 0 &&
    (problems.length > 0 || files.some(({ size, modified }) => size > 0 && modified >= (since ?? 0)))
  ) {
    const what = `found no Claude Code or Codex transcript and no Vanta log in ${paths.join(", ")}`;
    throw new VantaError("invalid", problems[0] ?? what);
  }

  const rules = options.rule ? [options.rule] : propose(history, scenarioIn, limits.rules);
  const nothing = { spared: 0, sparedWithOthers: 0, refused: 0, refusedExamples: [] };
  const total = {
    proposals: rules.map((rule): Proposal => ({ rule, command: commandFor(rule), ...nothing })),
    spared: 0,
  };
  const chosen = scenarioIn(loadSettings(homes, root));
  const riskiest = riskiestIn(history, chosen, limits.riskiest);
  let counted = history;
  if (!history.stops.isWhole && rules.length > 0) {
    // Rare prompts were dropped to make room. Now that the rules are known, they are counted a batch at a time.
    history.stops.clear();
    counted = new History({ homes, root, room, since, includes }, history);
    counted.stops.drain = () => addUp(total, counted, scenarioIn);
    await readAll(counted, files, options);
  }
  addUp(total, counted, scenarioIn);

  const { tally, refusals, leftOut } = history;
  const { actions, sources, from, to, hours } = tally;
  return {
    ...{ actions, sources, files: history.files, from, to, hours, refusals },
    projects: tally.projects.size,
    goneProjects: tally.goneProjects.size,
    modes: countsOf(tally),
    chosen,
    causes: causesOf(tally, chosen),
    riskiest,
    ...total,
    leftOut,
    problems: [...new Set([...problems, ...tally.policyProblems])],
  };
}
