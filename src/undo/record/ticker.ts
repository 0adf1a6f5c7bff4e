import { parentOf } from "../../core/scope/paths.ts";
import { FolderEvents } from "../disk/folder-events.ts";
import type { Watch } from "../step.ts";

const [AFTER_EVENT_MS, SHORTEST_MS, LONGEST_MS, LONGEST_WHEN_QUIET_MS] = [2, 15, 250, 1000];
const QUIET_AFTER_MS = 300_000;
/** Ticks take at most this share of the time. */
const MAX_LOAD = 0.1;
const MAX_WATCHED = 16;

/** Runs a job again and again while actions are open: at once when a file changes, and ever more seldom when none does. */
export class Ticker {
  readonly #tick: () => Promise<void>;
  readonly #events = new Map<object, FolderEvents>();
  #timer?: NodeJS.Timeout;
  #dueAt = Number.POSITIVE_INFINITY;
  #restedAt = 0;
  #activeAt = 0;
  #isOn = false;
  #isTicking = false;

  constructor(tick: () => Promise<void>) {
    this.#tick = tick;
  }

  start(): void {
    this.#isOn = true;
    this.#activeAt = performance.now();
    this.#tickWithin(SHORTEST_MS);
  }

  stop(): void {
    this.#isOn = false;
    this.#dueAt = Number.POSITIVE_INFINITY;
    clearTimeout(this.#timer);
  }

  nudge(): void {
    this.#activeAt = performance.now();
    this.#tickWithin(AFTER_EVENT_MS);
  }

  /** Lets a change to these paths bring the next tick forward. */
  watch(owner: object, watches: Watch[]): void {
    if (this.#events.has(owner)) return;
    const events = new FolderEvents(() => this.nudge());
    const folders = watches.flatMap(({ path, glob, deep }) => (glob || deep ? [parentOf(path), path] : parentOf(path)));
    for (const folder of [...new Set(folders)].slice(0, MAX_WATCHED)) events.watch(folder);
    this.#events.set(owner, events);
  }

  unwatch(owner: object): void {
    this.#events.get(owner)?.close();
    this.#events.delete(owner);
  }

  #tickWithin(ms: number): void {
    const dueAt = Math.max(performance.now() + ms, this.#restedAt);
    if (!this.#isOn || this.#isTicking || dueAt >= this.#dueAt) return;
    this.#dueAt = dueAt;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#run(), dueAt - performance.now()).unref();
  }

  async #run(): Promise<void> {
    this.#isTicking = true;
    const startedAt = performance.now();
    await this.#tick();
    const now = performance.now();
    this.#isTicking = false;
    this.#dueAt = Number.POSITIVE_INFINITY;
    this.#restedAt = now + Math.min((now - startedAt) / MAX_LOAD, Math.max(LONGEST_MS, now - startedAt));
    const quietMs = now - this.#activeAt;
    this.#tickWithin(
      quietMs > QUIET_AFTER_MS ? LONGEST_WHEN_QUIET_MS : Math.min(SHORTEST_MS + quietMs / 8, LONGEST_MS),
    );
  }
}
