import type { FileEffect } from "../core/effect.ts";
import { gitFoldersOf } from "../platform/project.ts";
import { keepCopy } from "./copy.ts";
import type { History, Span, Step } from "./history.ts";
import { Line } from "./pace.ts";
import { type Place, titleOf } from "./place.ts";
import type { Actor } from "./protocol.ts";
import { Running, UNREPORTED_MS } from "./running.ts";
import { beginTurn, recordTurns } from "./turn.ts";
import { coverageOf, type Watch } from "./watch.ts";

const MAX_RUNNING = 32;
const MAX_BUSY = 200;
/** A session that never said that its turn had ended is taken to have gone. */
const ABANDONED_MS = 6 * 3_600_000;

/** Who acts, and in which work tree. */
export type Origin = Actor & { root: string };

const keyOf = ({ root, agent, session }: Origin): string => [root, agent, session].join("\0");

/** Follows one project's actions and turns from their start until it is known what they left. */
export class Tracker {
  readonly history: History;
  readonly placeAt: (root: string) => Place;
  readonly restores = new Line();
  /** Each session's turn, with the commands in it whose end has not been reported. */
  readonly #turns = new Map<string, { step: Step; commands: Map<string, Span> }>();
  readonly #resumed: Promise<void>;
  #running: Running[] = [];

  constructor(history: History, placeAt: (root: string) => Place) {
    this.history = history;
    this.placeAt = placeAt;
    this.#resumed = this.#resume().catch(console.error);
  }

  /** Gives the reason when some of what the action changes has no copy. */
  async keep(origin: Origin, text: string, effects: FileEffect[], writes?: string): Promise<string | undefined> {
    await this.#resumed;
    const place = this.placeAt(origin.root);
    const turn = this.#turns.get(keyOf(origin))?.step.id;
    const { kept, gap } = await keepCopy(place, effects, { ...origin, text: titleOf(text), turn }, writes);
    if (!kept) return gap;
    await this.handOver(kept.watching.watches);
    this.#running.push(new Running(place, kept.step, kept.watching, kept.changes));
    if (this.#running.length > MAX_RUNNING) void this.#running.shift()?.close("unreported");
    return gap;
  }

  /** Notes that a command is running, so that what changes meanwhile counts as its turn's. */
  noteCommand(origin: Origin, text: string, isUnread: boolean): void {
    const turn = this.#turns.get(keyOf(origin));
    if (!turn) return;
    turn.step.busy ??= [];
    const { busy } = turn.step;
    const [oldest, next] = busy;
    if (oldest && next && busy.length >= MAX_BUSY) busy.splice(0, 2, [oldest[0], Math.max(oldest[1], next[1])]);
    const span: Span = [Date.now(), Date.now() + UNREPORTED_MS];
    busy.push(span);
    turn.commands.set(text, span);
    // Most commands only read, and must not pay for a write to the journal.
    if (isUnread) this.history.amend(turn.step, { busy, ranUnread: true });
  }

  async finish(origin: Origin, text: string): Promise<void> {
    const key = keyOf(origin);
    const commands = this.#turns.get(key)?.commands;
    const span = commands?.get(text);
    if (span) span[1] = Date.now();
    commands?.delete(text);
    await this.#resumed;
    const open = this.#running.filter(({ isClosed, step }) => !isClosed && keyOf(step) === key);
    const title = open.length > 0 && titleOf(text);
    await open.find(({ step }) => step.text === title)?.close("reported");
  }

  /** Resolves when the checkpoint is complete. */
  async startTurn(origin: Origin, prompt: string): Promise<void> {
    await this.#closeActions(origin);
    const step = await this.history.add({ ...origin, kind: "turn", at: Date.now(), text: titleOf(prompt) });
    this.#turns.set(keyOf(origin), { step, commands: new Map() });
    for (const [key, turn] of this.#turns) if (turn.step.at < step.at - ABANDONED_MS) this.#turns.delete(key);
    const place = this.placeAt(origin.root);
    if (!gitFoldersOf(origin.root) || place.scope.isBoundless) return;
    await beginTurn(place, step, (earlier) => this.#turns.get(keyOf(earlier))?.step !== earlier);
  }

  async endTurn(origin: Origin): Promise<void> {
    const turn = this.#turns.get(keyOf(origin));
    for (const span of turn?.commands.values() ?? []) span[1] = Date.now();
    this.#turns.delete(keyOf(origin));
    await Promise.all([this.#closeActions(origin), turn && recordTurns(this.placeAt(origin.root), [turn.step], true)]);
  }

  /** Writes down what the open actions have changed so far. */
  async update(): Promise<void> {
    await this.#resumed;
    for (const running of this.#running) await running.update();
  }

  /** Stops following steps that are about to be undone. */
  async close(steps: Step[]): Promise<void> {
    for (const running of this.#running) if (steps.includes(running.step)) await running.close("unreported");
    for (const step of steps) if (step === this.#turns.get(keyOf(step))?.step) await this.endTurn(step);
  }

  /** From now on, what changes in these paths is not the work of an action that is open. */
  async handOver(watches: Watch[]): Promise<void> {
    this.#running = this.#running.filter(({ isClosed }) => !isClosed);
    const covers = coverageOf(watches);
    for (const running of this.#running) await running.handOver(watches, covers);
  }

  /** Takes up what was open when the last kernel stopped. What had been written down of an action stands. */
  async #resume(): Promise<void> {
    const { steps } = this.history;
    for (const step of steps) if (step.checkpoint) this.#turns.set(keyOf(step), { step, commands: new Map() });
    for (const step of steps) {
      if (!step.watching || step.unconfirmed !== undefined) continue;
      this.#running.push(new Running(this.placeAt(step.root), step, step.watching, await this.history.changesOf(step)));
    }
  }

  async #closeActions(origin: Origin): Promise<void> {
    await this.#resumed;
    const own = this.#running.filter(({ step }) => keyOf(step) === keyOf(origin));
    await Promise.all(own.map((running) => running.close("superseded")));
  }
}
