// After an action was let through: what it left, so that later work can be told from its own.
import type { Stats } from "node:fs";
import { isWithin, nameOf } from "../core/scope/paths.ts";
import { messageOf } from "../platform/errors.ts";
import type { Step, Watching } from "./history.ts";
import { breathe, Line } from "./pace.ts";
import { type Place, summaryOf } from "./place.ts";
import { type Change, isChanged, Looker, type State, same } from "./state.ts";
import { type Covers, coverageOf, Finder, type Watch } from "./watch.ts";

/** How long after the gate's answer a change still counts as that of an action whose end nobody reports. */
export const UNREPORTED_MS = 30_000;
const FIRST_LOOK_MS = 200;

type States = Map<string, State>;

/** `superseded` means that it cannot change anything from now on: later actions or the turn's end have taken over. */
type Ending = "reported" | "superseded" | "unreported";

/** An action that may not have ended. */
export class Running {
  readonly step: Step;
  readonly #place: Place;
  readonly #watching: Watching;
  readonly #before: States = new Map();
  readonly #mayWrite: Covers;
  readonly #line = new Line();
  /** What was there when later actions began, for the paths that they watch. */
  readonly #handovers: { covers: Covers; at: number; seen: States }[] = [];
  /** The first state that each changed path was seen to keep. It counts only while there is no report. */
  readonly #settled: States = new Map();
  #lastSeen: States = new Map();
  #timer?: NodeJS.Timeout;
  #isClosed = false;

  constructor(place: Place, step: Step, watching: Watching, changes: Change[]) {
    this.#place = place;
    this.step = step;
    this.#watching = watching;
    const removed = coverageOf(watching.watches.filter(({ does }) => does === "delete" || does === "move"));
    const written = coverageOf(watching.watches.filter(({ does }) => does === "write" || does === "mode"));
    this.#mayWrite = (path) => written(path) || !removed(path);
    for (const { path, before } of changes) this.#before.set(path, before);
    this.#lookIn(FIRST_LOOK_MS);
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Notes what this action has left in the paths that another is about to change. */
  async handOver(watches: Watch[], covers: Covers): Promise<void> {
    const own = this.#watching.watches;
    if (!own.some((a) => watches.some((b) => isWithin(a.path, b.path) || isWithin(b.path, a.path)))) return;
    await this.#inTurn(async () => this.#handovers.push({ covers, at: Date.now(), seen: await this.#look() }));
    const isCeded = (a: Watch): boolean =>
      watches.some((b) => b.glob === undefined && b.deep && isWithin(a.path, b.path));
    if (own.every(isCeded)) void this.close("superseded");
  }

  /** Writes down what is known so far, for an undo that comes before any report. */
  update(): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#isClosed) await this.#record("unreported", false);
    });
  }

  close(how: Ending): Promise<void> {
    if (this.#isClosed) return this.update();
    this.#isClosed = true;
    clearTimeout(this.#timer);
    return this.#inTurn(() => this.#record(how, true));
  }

  /** A look that fails costs no copy: the paths then count as holding later work. */
  async #inTurn(job: () => Promise<unknown>): Promise<void> {
    await this.#line.join(job).catch((error) => console.error(`undo, action ${this.step.id}: ${messageOf(error)}`));
  }

  /** Looks again and again, ever more seldom. The last look is written down, in case the kernel stops. */
  #lookIn(delay: number): void {
    const left = this.step.at + UNREPORTED_MS - FIRST_LOOK_MS - Date.now();
    if (left <= 0 || this.#isClosed) return;
    const next = async (): Promise<void> => {
      if (delay >= left) return this.update();
      await this.#inTurn(() => this.#settle());
      this.#lookIn(Math.max(FIRST_LOOK_MS, (Date.now() - this.step.at) / 2));
    };
    this.#timer = setTimeout(next, Math.min(delay, left)).unref();
  }

  async #settle(): Promise<void> {
    const seen = await this.#look();
    for (const [path, state] of seen) {
      await breathe();
      if (this.#handovers.some(({ covers }) => covers(path))) continue;
      const isStill = this.#lastSeen.has(path) && same(state, this.#lastSeen.get(path) ?? null);
      if (isStill && !this.#settled.has(path) && !same(state, this.#before.get(path) ?? null))
        this.#settled.set(path, state);
    }
    this.#lastSeen = seen;
  }

  async #look(): Promise<States> {
    const { store, scope } = this.#place;
    const looker = new Looker();
    const found = new Map<string, Stats | undefined>();
    const skipped = new Set(this.#watching.skipped);
    let copiedNames: Set<string> | undefined;
    const finder = new Finder(looker, (folder) => {
      if (skipped.has(folder)) return true;
      if (this.#before.has(folder) || !scope.isRegenerable(folder)) return false;
      // A folder of source that has a name such as `build` is followed when it moves.
      copiedNames ??= new Set([...this.#before.keys()].map(nameOf));
      return !copiedNames.has(nameOf(folder));
    });
    for (const watch of this.#watching.watches) await finder.find(watch, found);
    for (const path of this.#before.keys()) if (!found.has(path)) found.set(path, looker.stats(path));
    const seen: States = new Map();
    for (const [path, stats] of found) {
      const before = this.#before.get(path);
      const content = before?.kind === "file" && !before.hash ? "skip" : "hash";
      seen.set(path, await store.objects.stateOf(path, stats, content));
      await breathe();
    }
    return seen;
  }

  /** Without a report, a change is the action's own if its effects could make it and it came in time. */
  #unreported(path: string, before: State, seen: State, isInTime: boolean): State {
    const { writes } = this.#watching;
    if (this.#settled.has(path) && !writes) return this.#settled.get(path) ?? null;
    if (same(before, seen)) return before;
    if (!this.#mayWrite(path)) return null;
    if (writes && seen?.kind === "file") return { ...seen, hash: writes };
    if (isInTime) return seen;
    return this.#lastSeen.has(path) ? (this.#lastSeen.get(path) ?? null) : before;
  }

  async #record(how: Ending, isFinal: boolean): Promise<void> {
    const { history } = this.#place;
    const at = Date.now();
    const now = { at, seen: await this.#look() };
    const inTime = (look: { at: number }): boolean => look.at <= this.step.at + UNREPORTED_MS;
    if (inTime(now)) this.#lastSeen = now.seen;
    const all: Change[] = [];
    for (const path of new Set([now, ...this.#handovers].flatMap(({ seen }) => [...seen.keys()]))) {
      const before = this.#before.get(path) ?? null;
      const look = this.#handovers.find(({ covers }) => covers(path)) ?? now;
      const seen = look.seen.get(path) ?? null;
      const left = how === "reported" ? seen : this.#unreported(path, before, seen, inTime(look));
      // What it had not changed when another action began is that one's affair.
      if (look === now || !same(before, left)) all.push({ path, before, left: [left] });
      await breathe();
    }
    const changes = all.filter(isChanged);
    // It may yet run, or have run late, so its copies stay, and whatever has changed counts as later work.
    const unconfirmed = how === "unreported" && changes.length === 0;
    await history.replaceChanges(this.step, unconfirmed || !isFinal ? all : changes);
    const gap = how === "reported" || changes.length > 0 ? this.#watching.gap : undefined;
    history.amend(this.step, {
      ...summaryOf(this.#place, changes),
      unconfirmed,
      gap,
      ...(isFinal && { watching: null }),
    });
  }
}
