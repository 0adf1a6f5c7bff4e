// Follows one project's actions. Whenever one begins or ends it looks at the disk, and gives each change that it finds
// to the open actions that may account for it. A change that none does is someone else's, and is not written down.
import { setTimeout as sleep } from "node:timers/promises";
import type { Effect } from "../../core/effect.ts";
import { messageOf } from "../../platform/errors.ts";
import { titleOf, type WorkTree } from "../context.ts";
import { exclusively } from "../disk/pace.ts";
import type { Actor } from "../protocol.ts";
import { type OpenRecord, type Step, sessionOf, type Watch } from "../step.ts";
import { endFormat1Turn } from "../store/format-1-turns.ts";
import type { History } from "../store/history.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { Checkpoints } from "./checkpoints.ts";
import { NamedPaths } from "./named-paths.ts";
import { OpenAction } from "./open-action.ts";
import { coverageOf, forecast, overlap } from "./prediction.ts";
import { CAN_SEE_PROCESSES, type CommandLine, CommandProcesses, processesSince } from "./processes.ts";
import { lookAndShare } from "./sharing.ts";
import { Ticker } from "./ticker.ts";
import type { Evidence } from "./timing.ts";

const MAX_OPEN = 32;
const EXIT_WATCH_MS = 15;
const PROMPT_FOLLOWS_MS = 5000;
/** How long an action waits for a work tree's first checkpoint. */
const FIRST_CHECKPOINT_MS = 20_000;
/** A prompt is the occasion to check a checkpoint against the disk, in case an event was missed. */
const VERIFY_EVERY_MS = 300_000;

/** Who acts, and in which work tree. */
export type Origin = Actor & { root: string };

export interface GatedAction extends Origin {
  text: string;
  effects: Effect[];
  callId: string;
  viaHost?: boolean;
  /** The hash of what a file tool will write. */
  writes?: string;
  command?: CommandLine;
}

export interface WayBack {
  /** Why something that the action is known to destroy could not be brought back. */
  missing?: string;
  /** Why something that its unread code might destroy could not. */
  partial?: string;
  /** Tells undo the gate's answer. `prompts` is an Ask that goes to the host's own prompt. */
  settle(answer: "runs" | "prompts" | "stopped"): void;
}

const isFrom = (step: Step, origin: Origin): boolean =>
  step.root === origin.root && sessionOf(step) === sessionOf(origin);
const logFailure = (error: unknown): void => console.error(`undo: ${messageOf(error)}`);

export class Recorder {
  readonly history: History;
  readonly treeAt: (root: string) => WorkTree;
  readonly checkpoints: Checkpoints;
  readonly #ticker = new Ticker(() => this.#tick().catch(logFailure));
  readonly #seenRunning = new WeakSet<OpenAction>();
  #exitWatch?: NodeJS.Timeout;
  readonly #resumed: Promise<void>;
  /** Each session's newest turn, by its work tree and session. */
  readonly #turns = new Map<string, number>();
  #open: OpenAction[] = [];

  constructor(history: History, treeAt: (root: string) => WorkTree) {
    this.history = history;
    this.treeAt = treeAt;
    this.checkpoints = new Checkpoints({
      isBusy: (root) => this.#open.some(({ roots }) => roots.includes(root)),
      onEvent: () => this.#open.length > 0 && this.#ticker.nudge(),
    });
    this.#resumed = this.#resume().catch(logFailure);
  }

  get isIdle(): boolean {
    return this.#open.length === 0;
  }

  stop(): void {
    this.#ticker.stop();
    this.checkpoints.releaseAll();
    for (const action of this.#open) this.#forget(action);
  }

  /** Takes the copies that an action needs, and opens its step. */
  async begin(gated: GatedAction): Promise<WayBack> {
    await this.#resumed;
    this.#noteExits();
    const { root, agent, session, callId, viaHost, command } = gated;
    const tree = this.treeAt(root);
    const { prediction, unknown, gaps, losses } = forecast(tree, gated.effects, gated.writes);
    const roots = [...new Set(prediction.reaches.map((reach) => reach.root))];
    const at = Date.now();
    const isCommand = command !== undefined;
    const record: OpenRecord = { prediction: { ...prediction, watches: [] }, callId, viaHost, isCommand, skipped: [] };
    const named = new NamedPaths(tree, record, at);
    const { watches } = record.prediction;
    const uncopied = (await named.capture(prediction.watches)) ?? (await this.#captureOtherNames(tree, named, watches));

    const overlapping = this.#open.filter((other) => overlap(other.record.prediction.watches, watches));
    // Unread code that is running has so far changed these paths, and from now on this action may.
    const looked = this.#observe(overlapping, [...roots, ...this.#rootsInUse()]);
    await (roots.some((each) => !this.checkpoints.at(each)?.isComplete)
      ? waitAtMost(looked, FIRST_CHECKPOINT_MS)
      : looked);
    await this.#closeSuperseded(gated, overlapping);

    const coverage = await this.checkpoints.coverageOf(roots.map(this.treeAt), losses);
    const missing = unknown ?? uncopied ?? coverage.missing;
    const problems = [unknown, watches.length < prediction.watches.length ? uncopied : undefined, coverage.problem];
    const allGaps = [...gaps, ...problems.filter((problem) => problem !== undefined)];
    if (watches.length + roots.length + allGaps.length === 0) return { settle() {} };
    const step = this.history.add({
      kind: "action",
      at,
      root,
      agent,
      session,
      text: titleOf(command ? gated.text : gated.text.replaceAll(` ${root}/`, " ")),
      turn: this.#turnOf(gated)?.id,
      gaps: allGaps.length > 0 ? allGaps : undefined,
      mayHaveMoved:
        (missing && gated.effects.some((effect) => effect.kind === "delete" && effect.how === "move")) || undefined,
      open: record,
    });
    const processes = command && CAN_SEE_PROCESSES ? new CommandProcesses(command, at) : undefined;
    const action = this.#follow(new OpenAction({ tree, step, record, named, processes }));
    const { baseline } = named;
    const unwritten = baseline.length > 0 ? await this.history.append(step, baseline).catch(messageOf) : undefined;
    if (unwritten)
      this.history.amend(step, { gaps: [...allGaps, `its copies could not be written down: ${unwritten}`] });
    return {
      missing: missing ?? unwritten ?? undefined,
      partial: coverage.partial,
      settle: (answer) => {
        if (answer === "prompts") this.#notePrompt(action);
        if (answer !== "stopped") return;
        this.#forget(action);
        this.history.discard(step);
      },
    };
  }

  notePrompt(origin: Origin): void {
    const action = this.#open.findLast(({ step, report }) => isFrom(step, origin) && !report);
    // The prompt may be for a call that changes nothing, and so has no action here.
    if (action?.mayBeWaiting && action.step.at > Date.now() - PROMPT_FOLLOWS_MS) this.#notePrompt(action);
  }

  /** Takes the report that a call has run. One call of a host may be several actions. */
  async finish(origin: Origin, callIdOf: () => string, report: NonNullable<Evidence["report"]>): Promise<OpenAction[]> {
    await this.#resumed;
    if (this.isIdle) return [];
    const callId = callIdOf();
    const ended = this.#open.filter(
      (each) => each.record.callId === callId && isFrom(each.step, origin) && !each.report,
    );
    if (ended.length === 0) return [];
    this.#sample(ended);
    for (const action of ended) action.report = report;
    await this.#settle(ended);
    return ended;
  }

  /** Resolves when the work tree's checkpoint is complete. */
  async startTurn(origin: Origin, prompt: string): Promise<void> {
    await this.endTurn(origin);
    const { root, agent, session } = origin;
    const last = this.#turnOf({ ...origin, viaHost: true });
    if (last && !last.count && !this.history.steps.some(({ turn }) => turn === last.id)) {
      this.history.discard(last);
    }
    const turn = this.history.add({ kind: "turn", at: Date.now(), root, agent, session, text: titleOf(prompt) });
    this.#noteTurn(turn);
    const verifiedAt = this.checkpoints.at(root)?.verifiedAt ?? 0;
    if (this.checkpoints.suits(this.treeAt(root)))
      await this.#observe([], [root], verifiedAt < Date.now() - VERIFY_EVERY_MS);
  }

  async endTurn(origin: Origin): Promise<void> {
    const answeredAt = Date.now();
    await this.#resumed;
    const turn = this.#turnOf(origin);
    if (turn) this.history.amend(turn, { ended: true });
    const own = this.#open.filter(({ step, record }) => isFrom(step, origin) && record.answeredAt === undefined);
    this.#sample(own);
    for (const { step, record } of own) this.history.amend(step, { open: Object.assign(record, { answeredAt }) });
    await this.#settle(own);
  }

  /** Writes down what the open actions have changed so far. */
  async update(): Promise<void> {
    await this.#resumed;
    this.#sample(this.#open);
    await this.#settle(this.#open);
  }

  /** Closes these steps, and runs work of undo's own, whose changes no open action is blamed for. */
  async without<T>(undone: Step[], work: () => Promise<T>): Promise<T> {
    await this.update();
    await this.#close(this.#open.filter(({ step }) => undone.includes(step)));
    const actions = this.#open;
    const checkpoints = this.#checkpointsOf(actions.flatMap(({ roots }) => roots));
    return exclusively([...actions, ...checkpoints.keys()], async () => {
      try {
        return await work();
      } finally {
        for (const action of actions) await action.named.look().catch(logFailure);
        for (const [checkpoint, tree] of checkpoints) await checkpoint.look(tree);
      }
    });
  }

  /** The paths in a work tree at which these files are. */
  async namesOfInodes(tree: WorkTree, inodes: number[]): Promise<string[]> {
    if (inodes.length === 0) return [];
    await waitAtMost(this.#observe([], [tree.root]), FIRST_CHECKPOINT_MS);
    return this.checkpoints.at(tree.root)?.namesOf(new Set(inodes)) ?? [];
  }

  /** Writing through one name of a file changes it under the others. */
  async #captureOtherNames(tree: WorkTree, named: NamedPaths, watches: Watch[]): Promise<string | undefined> {
    const isWritten = coverageOf(watches.filter(({ does }) => does === "write" || does === "mode"));
    const inodes = named.baseline.flatMap(
      ({ path, before }) => (before?.kind === "file" && isWritten(path) && before.shared) || [],
    );
    const others = (await this.namesOfInodes(tree, inodes)).filter((path) => !named.knows(path));
    return others.length > 0
      ? named.capture(others.map((path): Watch => ({ path, deep: false, does: "write" })))
      : undefined;
  }

  /** A caller that never reports shows by its next action on a path that the last one has ended. */
  #closeSuperseded(gated: GatedAction, overlapping: OpenAction[]): Promise<void> {
    const isSuperseded = (action: OpenAction): boolean =>
      !gated.viaHost &&
      isFrom(action.step, gated) &&
      !action.isRunning &&
      ((action.changes.length > 0 && overlapping.includes(action)) || action.record.callId === gated.callId);
    const surplus =
      this.#open.length < MAX_OPEN ? undefined : (this.#open.find((each) => !each.isRunning) ?? this.#open[0]);
    const ending = this.#open.filter((action) => action === surplus || isSuperseded(action));
    return this.#observe(ending.filter((action) => !overlapping.includes(action))).then(() => this.#close(ending));
  }

  #notePrompt(action: OpenAction): void {
    this.history.amend(action.step, { open: Object.assign(action.record, { prompted: true }) });
    this.#ticker.watch(action, action.record.prediction.watches);
  }

  /** A host's agent may act again after it has answered, and that still belongs to the prompt. */
  #turnOf(origin: Origin & { viaHost?: boolean }): Step | undefined {
    const turn = this.history.stepById(this.#turns.get(origin.root + sessionOf(origin)) ?? 0);
    return turn?.kind === "turn" && isFrom(turn, origin) && (!turn.ended || origin.viaHost) ? turn : undefined;
  }

  #noteTurn(turn: Step): void {
    if (this.#turns.size > this.history.size) {
      for (const [key, id] of this.#turns) if (!this.history.stepById(id)) this.#turns.delete(key);
    }
    this.#turns.set(turn.root + sessionOf(turn), turn.id);
  }

  #follow(action: OpenAction): OpenAction {
    this.#open = [...this.#open, action];
    action.tree.store.holders.set(this.history.fileOf(action.step), action);
    this.#ticker.start();
    return action;
  }

  #forget(action: OpenAction): void {
    this.#open = this.#open.filter((each) => each !== action);
    action.tree.store.holders.delete(this.history.fileOf(action.step));
    this.#ticker.unwatch(action);
    if (this.isIdle) this.#ticker.stop();
  }

  #sample(actions: OpenAction[]): void {
    const commands = actions.filter(({ processes }) => processes);
    if (commands.length === 0) return;
    const listedAt = Date.now();
    const processes = processesSince(Math.min(...commands.map(({ step }) => step.at)));
    if (!processes) return;
    for (const action of commands) action.processes?.sample(processes, listedAt);
    if (commands.some(({ isRunning }) => isRunning))
      this.#exitWatch ??= setInterval(() => this.#noteExits(), EXIT_WATCH_MS).unref();
  }

  /** What changes between a command's end and the moment when that is noticed would pass for its own. */
  #noteExits(): void {
    const ended = this.#open.filter(({ processes }) => processes?.seemsToHaveEnded);
    this.#sample(ended);
    if (ended.length > 0) this.#ticker.nudge();
    if (this.#open.some(({ isRunning }) => isRunning)) return;
    clearInterval(this.#exitWatch);
    this.#exitWatch = undefined;
  }

  async #tick(): Promise<void> {
    this.#sample(this.#open.filter((action) => action.isRunning || action.record.viaHost || action.mayBeWaiting));
    const isCheap = ({ roots, record }: OpenAction): boolean =>
      record.prompted === true || roots.every((root) => this.checkpoints.at(root)?.isCheap);
    const waiting = this.#open.filter((action) => action.mayBeWaiting && isCheap(action));
    for (const action of waiting)
      if (action.record.viaHost) this.#ticker.watch(action, action.record.prediction.watches);
    const turned = this.#open.filter((action) => action.isRunning !== this.#seenRunning.has(action) || action.isOver);
    for (const action of turned) this.#seenRunning[action.isRunning ? "add" : "delete"](action);
    await this.#observe(waiting);
    await this.#settle(turned);
  }

  async #settle(actions: OpenAction[]): Promise<void> {
    await this.#observe(actions);
    await this.#close(actions.filter(({ isOver }) => isOver));
    for (const action of actions) if (this.#open.includes(action)) action.note();
  }

  async #close(actions: OpenAction[]): Promise<void> {
    for (const action of actions.length > 0 ? this.#open : []) action.updateTiming();
    for (const action of actions) {
      await exclusively([action], async () => {
        if (!this.#open.includes(action)) return;
        await action.tree.store.use(() => action.close()).finally(() => this.#forget(action));
      });
    }
  }

  /** The work trees that open actions can reach. Nobody waits for the first checkpoint of another's. */
  #rootsInUse(): string[] {
    return this.#open.flatMap(({ roots }) => roots.filter((root) => this.checkpoints.at(root)?.isComplete));
  }

  #checkpointsOf(roots: string[]): Map<Checkpoint, WorkTree> {
    const trees = [...new Set(roots)].map(this.treeAt);
    return new Map(
      trees.filter((tree) => this.checkpoints.suits(tree)).map((tree) => [this.checkpoints.open(tree), tree]),
    );
  }

  /** Looks at what these actions name and at these work trees, and at all that another open action shares with them. */
  async #observe(subjects: OpenAction[], roots: string[] = [], verifies = false): Promise<void> {
    if (subjects.length + roots.length === 0) return;
    const checkpoints = this.#checkpointsOf([
      ...roots,
      ...subjects.flatMap((each) => each.roots),
      ...this.#rootsInUse(),
    ]);
    const watches = subjects.flatMap(({ record }) => record.prediction.watches);
    const actions = this.#open.filter(
      (action) =>
        subjects.includes(action) || checkpoints.size > 0 || overlap(action.record.prediction.watches, watches),
    );
    const [tree] = [...checkpoints.values(), ...actions.map((action) => action.tree)];
    await exclusively([...actions, ...checkpoints.keys()], async () => {
      await tree?.store.use(() => lookAndShare({ actions, checkpoints, verifies }, () => this.#open));
    });
  }

  /** Takes up what was open when the last kernel stopped. */
  async #resume(): Promise<void> {
    for (const step of this.history.steps) {
      if (step.kind === "turn") this.#noteTurn(step);
      if (step.checkpoint) await endFormat1Turn(this.treeAt(step.root), step);
      if (!step.open) continue;
      const { baseline, changes } = await this.history.read(step);
      const tree = this.treeAt(step.root);
      const named = new NamedPaths(tree, step.open, changes.at(-1)?.at ?? step.at, baseline);
      const isNamed = coverageOf(step.open.prediction.watches);
      for (const change of changes) if (named.knows(change.path) || isNamed(change.path)) named.learn(change);
      this.#follow(new OpenAction({ tree, step, record: step.open, named }, changes));
    }
  }
}

function waitAtMost(work: Promise<void>, ms: number): Promise<void> {
  return Promise.race([work, sleep(ms, undefined, { ref: false })]);
}
