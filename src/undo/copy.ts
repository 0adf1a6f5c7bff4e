// Before an action runs: a copy of all that its effects can delete or overwrite.
import type { Stats } from "node:fs";
import { describeEffect } from "../core/describe.ts";
import type { FileEffect } from "../core/effect.ts";
import { childOf, nameOf, parentOf } from "../core/scope/paths.ts";
import { messageOf, VantaError } from "../platform/errors.ts";
import type { Step, Watching } from "./history.ts";
import { breathe } from "./pace.ts";
import type { Place } from "./place.ts";
import { type Change, Looker, MEGABYTE } from "./state.ts";
import { Finder, type Watch, watchOf } from "./watch.ts";

type Found = Map<string, Stats | undefined>;

/** What one action's effects reach. */
class Reach {
  readonly watching: Watching = { watches: [], skipped: [] };
  readonly found: Found = new Map();
  /** The files whose content is at stake. */
  readonly copied: Found = new Map();
  gap?: string;
  readonly #place: Place;
  readonly #looker = new Looker();
  readonly #finder = new Finder(this.#looker, (folder) => this.#skips(folder));
  #bytes = 0;
  #removes = false;

  constructor(place: Place) {
    this.#place = place;
  }

  async add(effect: FileEffect): Promise<void> {
    const watch = watchOf(effect);
    const isGuess = effect.how === "maybe";
    if (effect.target.kind === "unknown" && !isGuess && effect.how !== "create")
      this.gap ??= `it ${describeEffect(effect)}`;
    if (!watch || this.#isBeside(watch)) return;
    try {
      await this.#take(watch);
      // Some programs write through a link, and others put a file in its place.
      if (effect.link) await this.#take({ ...watch, path: effect.link });
    } catch (error) {
      if (!isGuess && !this.#isRegenerable(watch.path)) this.gap ??= messageOf(error);
    }
  }

  /** What an action creates may be what it moved, so it is not for undo to remove when the source has no copy. */
  forgetCreations(): void {
    const isThere = ({ path }: Watch): boolean => this.#looker.stats(path) !== undefined;
    this.watching.watches = this.watching.watches.filter((watch) => isThere(watch));
    for (const [path, stats] of this.found) if (!stats) this.found.delete(path);
  }

  /** Whether undo has no business there: a folder that can be built again, or a name that mktemp will choose. */
  #isBeside({ path, glob, deep, does }: Watch): boolean {
    if (glob?.includes("?*") && this.#place.scope.isTemp(childOf(path, "_"))) return true;
    const isTree = glob !== undefined || (deep && this.#looker.stats(path)?.isFile() !== true);
    const isBeside = isTree && does !== "move" && this.#isRegenerable(path);
    if (isBeside) this.watching.skipped.push(path);
    return isBeside;
  }

  async #take(watch: Watch): Promise<void> {
    const { limits, scope } = this.#place;
    this.#removes = watch.does === "delete" || watch.does === "move";
    const found = await this.#finder.find(watch);
    const files: [string, Stats][] = [];
    let bytes = this.#bytes;
    for (const [path, stats] of watch.does === "mode" ? [] : found) {
      if (!stats?.isFile() || this.copied.has(path)) continue;
      files.push([path, stats]);
      bytes += stats.size;
    }
    if (bytes > limits.maxActionMegabytes * MEGABYTE) {
      const size = `${Math.ceil(bytes / MEGABYTE)} MB`;
      throw new VantaError(
        "too-large",
        `with ${scope.show(watch.path)} it takes ${size}, over undo.maxActionMegabytes (${limits.maxActionMegabytes})`,
      );
    }
    this.#bytes = bytes;
    for (const [path, stats] of files) this.copied.set(path, stats);
    for (const [path, stats] of found) this.found.set(path, stats);
    // Whatever comes to be in a folder that was none is the action's own.
    const deep = watch.deep || (watch.glob === undefined && !this.#looker.isFolder(watch.path));
    this.watching.watches.push({ ...watch, deep });
    for (let folder = parentOf(watch.path); !this.#removes && !this.#looker.stats(folder); folder = parentOf(folder)) {
      this.found.set(folder, undefined);
    }
  }

  #skips(folder: string): boolean {
    // A formatter that is given a whole project leaves git's records alone, while `rm -r` and `mv` do not.
    const isRecords = nameOf(folder) === ".vanta" || (nameOf(folder) === ".git" && !this.#removes);
    const skips = isRecords || this.#isRegenerable(folder);
    if (skips) this.watching.skipped.push(folder);
    return skips;
  }

  #isRegenerable(path: string): boolean {
    const { scope, world } = this.#place;
    return scope.isRegenerable(path) && !(scope.rootOf(path) && this.#looker.stats(path) && world.git.tracks(path));
  }
}

export interface Copy {
  /** Absent when the action reaches nothing that undo looks after. */
  kept?: { step: Step; watching: Watching; changes: Change[] };
  /** Why some of it has no copy. */
  gap?: string;
}

export async function keepCopy(
  place: Place,
  effects: FileEffect[],
  facts: Pick<Step, "root" | "text" | "agent" | "session" | "turn">,
  writes?: string,
): Promise<Copy> {
  const { store, history, limits } = place;
  const reach = new Reach(place);
  for (const effect of effects) await reach.add(effect);
  const { gap, found, copied } = reach;
  if (gap) reach.forgetCreations();
  const watching = { ...reach.watching, writes, gap };
  if (!gap && watching.watches.length === 0) return {};

  return store.withRoom(limits, await store.costOf(copied), async (kept) => {
    const changes: Change[] = [];
    for (const [path, stats] of found) {
      const before = await store.objects.stateOf(path, stats, copied.has(path) ? kept : "skip");
      changes.push({ path, before, left: [] });
      await breathe();
    }
    const step = await history.add({ ...facts, kind: "action", at: Date.now(), watching }, changes);
    return { kept: { step, watching, changes }, gap };
  });
}
