// An action from the gate's answer until it is known what it changed.
import { isWithin } from "../../core/scope/paths.ts";
import { messageOf } from "../../platform/errors.ts";
import { gitFoldersOf } from "../../platform/project.ts";
import type { WorkTree } from "../context.ts";
import { CLOCK_TICK_MS, DiskPass, fileStateOf } from "../disk/stats.ts";
import { branchIn, parseGitPath } from "../git/repository.ts";
import { changedPaths, summaryOf } from "../labels.ts";
import { mayHaveRun, ownershipOf } from "../ownership.ts";
import { type Difference, hashOf, type State, sameContent } from "../state.ts";
import { type Claim, type OpenRecord, STILL_RUNNING, type Step, type StepChange, type Timing } from "../step.ts";
import type { CopyHolder } from "../store/store.ts";
import type { Sign } from "./bystanders.ts";
import { isInGitFolder } from "./coverage.ts";
import type { NamedPaths } from "./named-paths.ts";
import { coverageOf } from "./prediction.ts";
import type { CommandProcesses } from "./processes.ts";
import { type Evidence, timingOf, UNREPORTED_MS } from "./timing.ts";

/** A sub-agent may still be at its prompt, and a host may still report, this long after the agent has answered. */
const AFTER_ANSWER_MS = 600_000;
const LONGEST_OPEN_MS = 6 * 3_600_000;

export type Stake = Pick<StepChange, "claim" | "doubt">;

export class OpenAction implements CopyHolder {
  readonly tree: WorkTree;
  readonly step: Step;
  readonly record: OpenRecord;
  readonly named: NamedPaths;
  readonly processes?: CommandProcesses;
  report?: Evidence["report"];
  readonly #changes: StepChange[];
  readonly #lastChanged = new Map<string, number>();
  /** What has gone from other work trees, by their git folders, since anything was last written there. */
  readonly #goneElsewhere = new Map<string, Difference[]>();
  readonly #paths: Set<string>;
  readonly #isRemoved: (path: string) => boolean;
  readonly #isWritten: (path: string) => boolean;
  readonly #isGuessed: (path: string) => boolean;
  readonly #reaches: (OpenRecord["prediction"]["reaches"][number] & { gitFolder?: string })[];
  /** What an earlier kernel knew. */
  readonly #sureBefore?: Timing["sure"];
  readonly #baselineSize: number;
  #isSaved = true;
  #noted = "";

  constructor(parts: Pick<OpenAction, "tree" | "step" | "record" | "named" | "processes">, changes: StepChange[] = []) {
    ({ tree: this.tree, step: this.step, record: this.record, named: this.named, processes: this.processes } = parts);
    this.#changes = changes;
    this.#baselineSize = this.named.baseline.length;
    const { watches, reaches } = this.record.prediction;
    const certain = watches.filter(({ isGuess }) => !isGuess);
    this.#paths = new Set(certain.map(({ path }) => path));
    this.#isRemoved = coverageOf(certain.filter(({ does }) => does === "delete" || does === "move"));
    this.#isWritten = coverageOf(certain.filter(({ does }) => does === "write" || does === "mode"));
    this.#isGuessed = coverageOf(watches.filter(({ isGuess }) => isGuess));
    this.#reaches = reaches.map((reach) => ({ ...reach, gitFolder: gitFoldersOf(reach.root)?.common }));
    const sure = this.step.timing?.sure;
    this.#sureBefore = sure && [sure[0], Math.min(sure[1], changes.at(-1)?.at ?? sure[0])];
    this.updateTiming();
  }

  get roots(): string[] {
    return this.#reaches.map(({ root }) => root);
  }

  get isRunning(): boolean {
    return this.processes?.isRunning === true;
  }

  get changes(): readonly StepChange[] {
    return this.#changes;
  }

  /** Whether its start may be yet to come, so that each state before it must be caught as it appears. */
  get mayBeWaiting(): boolean {
    if (this.isRunning || this.report || this.processes?.sawWhole) return false;
    return this.record.viaHost === true || Date.now() < this.step.at + UNREPORTED_MS;
  }

  /** Whether nothing more is to be learnt of it. */
  get isOver(): boolean {
    const now = Date.now();
    if (now > this.step.at + LONGEST_OPEN_MS) return true;
    if (this.isRunning) return false;
    if (this.report && (!this.report.background || this.processes?.startedAt !== undefined)) return true;
    const { answeredAt, viaHost } = this.record;
    return answeredAt !== undefined && (!viaHost || now > answeredAt + AFTER_ANSWER_MS);
  }

  *states(): Iterable<State> {
    for (const { before } of [...this.named.baseline, ...this.#changes]) yield before;
    for (const { before } of [...this.#goneElsewhere.values()].flat()) yield before;
  }

  isBusy(): boolean {
    return true;
  }

  release(): void {}

  /** What has become of the paths that it names since the last look. */
  async look(): Promise<Difference[]> {
    const since = this.named.lookedAt;
    const differences = await this.named.look();
    const endedAt = this.#timing().sure?.[1] ?? STILL_RUNNING;
    if (endedAt < since) return differences;
    // A deletion is dated by its folder, which the next action or a person may have changed again since this one ended.
    for (const each of differences) if (!each.after && this.#isRemoved(each.path)) each.at = Math.min(each.at, endedAt);
    return differences;
  }

  /** Those of a checkpoint's differences that the action has not seen among the paths that it names. */
  unnamedAmong(differences: Difference[]): Difference[] {
    const unnamed = differences.filter(({ path }) => {
      const gitFolder = parseGitPath(path)?.gitFolder;
      // A repository that it deletes by name has been copied file by file.
      return !this.named.knows(gitFolder ? `${gitFolder}/objects` : path);
    });
    for (const each of unnamed) if (this.#isWritten(each.path) && !isInGitFolder(each.path)) this.named.learn(each);
    return unnamed;
  }

  /**
   * A look can fall in the middle of a work tree's removal, and take what has gone so far for its user's doing.
   * Those differences are given again when its git folder goes too.
   */
  withEarlierRemovals(differences: Difference[], signs: Map<Difference, Sign>): Difference[] {
    const earlier: Difference[][] = [];
    const inUse = new Set<string>();
    for (const difference of differences) {
      const { path, after } = difference;
      if (!after) earlier.push(this.#goneElsewhere.get(path) ?? []);
      this.#goneElsewhere.delete(path);
      const { certain, workTree } = signs.get(difference) ?? {};
      if (!certain || workTree === undefined) continue;
      if (after) inUse.add(workTree);
      else if (!this.#goneElsewhere.get(workTree)?.push(difference)) this.#goneElsewhere.set(workTree, [difference]);
    }
    for (const workTree of inUse) this.#goneElsewhere.delete(workTree);
    return [...earlier.flat(), ...differences];
  }

  /** Why this action may account for a change. `sign` speaks for someone else. */
  stakeIn(difference: Difference, sign?: Sign): Stake | undefined {
    const { path, after } = difference;
    const isKnown = this.named.knows(path);
    if (isKnown && hashOf(after) !== undefined && hashOf(after) === this.record.prediction.writes)
      return { claim: "exact" };
    const isRemoved = isKnown && this.#isRemoved(path);
    const isWritten = isKnown && (this.#isWritten(path) || !(isRemoved || this.#isGuessed(path)));
    if (isWritten || (isRemoved && after === null)) {
      // A folder that it writes into may be written by others too.
      return { claim: "named", doubt: this.#paths.has(path) ? undefined : this.#whyTooQuiet(difference) };
    }

    const reaching = this.#reaches.filter(({ root, part, gitFolder }) => {
      const isOfProject = isWithin(path, root) || (gitFolder !== undefined && isWithin(path, gitFolder));
      return isOfProject && (part === "all" || isInGitFolder(path, gitFolder));
    });
    if (reaching.length === 0 && !(isKnown && this.#isGuessed(path))) {
      return isRemoved ? { claim: "unexpected", doubt: "the action only deletes it" } : undefined;
    }
    const claim: Claim = reaching.some(({ by }) => by === "git") ? "git" : "unread";
    // Git deletes ignored files too, when it cleans or leaves a folder out.
    const isCleaned = claim === "git" && !after && !isInGitFolder(path);
    const isOwnWorkTree = sign?.workTree !== undefined && this.#lastChanged.has(sign.workTree);
    const heeded = isCleaned || isOwnWorkTree ? undefined : sign;
    if (heeded?.certain) return undefined;
    return { claim, doubt: heeded?.why ?? this.#whyTooQuiet(difference) };
  }

  async add(changes: StepChange[]): Promise<void> {
    if (changes.length === 0) return;
    // A path's changes are put in order by their times, which must not run backwards from one look to the next.
    for (const change of changes) {
      change.at = Math.max(change.at, this.#lastChanged.get(change.path) ?? 0);
      this.#lastChanged.set(change.path, change.at);
      this.#changes.push(change);
    }
    await this.tree.history.append(this.step, changes).catch(() => {
      this.#isSaved = false;
    });
  }

  /** Other actions' changes are weighed against it too, so this comes before any of them is summed up. */
  updateTiming(): void {
    this.step.timing = this.#timing();
  }

  /** Brings the step up to date with the evidence, and writes down what is new. */
  note(more: Partial<Step> = {}): void {
    const { step, tree } = this;
    this.updateTiming();
    const paths = changedPaths(tree, step, this.#changes);
    Object.assign(step, summaryOf(tree, paths));
    const noted = JSON.stringify([step.timing, step.count, step.paths]);
    if (noted === this.#noted && more.open === undefined) return;
    this.#noted = noted;
    const gitFolder = step.count > 0 ? gitFoldersOf(step.root)?.own : undefined;
    const ofGit = { branch: branchIn(gitFolder), switched: paths.includes(`${gitFolder}/HEAD`) || undefined };
    tree.history.amend(step, { timing: step.timing, count: step.count, paths: step.paths, ...ofGit, ...more });
  }

  async close(): Promise<void> {
    const { step } = this;
    const { history } = this.tree;
    this.updateTiming();
    let isAmended = false;
    // What its processes wrote just after a change was not yet known when that change was seen.
    for (const change of this.#changes.filter(({ path, doubt }) => !doubt && !this.#paths.has(path))) {
      change.doubt = this.#whyTooQuiet(change);
      isAmended ||= change.doubt !== undefined;
    }
    const changes = this.#changes.filter((change) => ownershipOf(change, step, () => undefined).is !== "other");
    const gaps = mayHaveRun(step) ? [...(step.gaps ?? [])] : [];
    if (changes.length === 0 && gaps.length === 0) return history.discard(step);
    try {
      const hasSpareLines = changes.length < Math.max(this.#changes.length, this.#baselineSize);
      if (!this.#isSaved || isAmended || hasSpareLines) await history.replace(step, changes);
    } catch (error) {
      if (!this.#isSaved) gaps.push(`what it changed could not be written down: ${messageOf(error)}`);
    }
    this.note({ open: null, gaps: gaps.length > 0 ? gaps : undefined });
  }

  #timing(): Timing {
    const { viaHost, prompted, isCommand, answeredAt, prediction } = this.record;
    const timing = timingOf({
      ...{ viaHost, prompted, isCommand, gatedAt: this.step.at },
      ...{ processes: this.processes, report: this.report, answeredAt },
      knowsContent: prediction.writes !== undefined,
      changeTimes: this.#changes.map(({ at }) => at).sort((a, b) => a - b),
    });
    return timing.sure || !this.#sureBefore
      ? timing
      : { sure: this.#sureBefore, possible: [this.step.at, STILL_RUNNING] };
  }

  /** A file that was moved, linked or emptied needs no write, so only new content counts. */
  #whyTooQuiet({ path, before, after, at }: Difference): string | undefined {
    const { processes } = this;
    if (processes?.startedAt === undefined || after?.kind !== "file" || !after.size || sameContent(before, after))
      return undefined;
    const stats = new DiskPass().stats(path);
    if (!stats || fileStateOf(stats).identity !== after.identity) return undefined;
    const { birthtimeMs, mtimeMs, size } = stats;
    if (at - mtimeMs > CLOCK_TICK_MS) return undefined;
    const isQuiet =
      processes.mostWrittenBetween(mtimeMs, mtimeMs) === 0 || processes.mostWrittenBetween(birthtimeMs, mtimeMs) < size;
    return isQuiet ? "it changed while the command was running, but the command was not writing then" : undefined;
  }
}
