// The paths that one action names, wherever they are: a copy of each before it runs, and what has changed since.
import type { Stats } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { matchesGlob } from "../../core/scope/glob.ts";
import { childOf, isWithin, nameOf, parentOf } from "../../core/scope/paths.ts";
import { messageOf, VantaError } from "../../platform/errors.ts";
import { realPath } from "../../platform/world.ts";
import { holdCopy, megabytesOf, tryToKeepFile, type WorkTree } from "../context.ts";
import { namesIn } from "../disk/names.ts";
import { yieldToOthers } from "../disk/pace.ts";
import { databaseOf } from "../disk/sqlite.ts";
import {
  CLOCK_TICK_MS,
  changedAt,
  contentStamp,
  DiskPass,
  fileStateOf,
  folderStateOf,
  isBeingTruncated,
  outlineOf,
  statsOf,
} from "../disk/stats.ts";
import { TrackedPaths } from "../git/repository.ts";
import {
  type Difference,
  identityOf,
  isModeOnly,
  isRegenerable,
  MEGABYTE,
  type State,
  same,
  whyUnkept,
} from "../state.ts";
import type { OpenRecord, Watch } from "../step.ts";
import type { Baseline } from "../store/history.ts";
import { buildFolderOf, hasBuildName, isInGitFolder, isVantas, isWorthKeeping } from "./coverage.ts";

const MAX_ENTRIES = 200_000;
const REFILL_MS = 100;

const removes = ({ does }: Watch): boolean => does === "delete" || does === "move";

/** A write empties the file first. Noted as a state of its own, that would be what undo puts back. */
async function refilledStats(path: string, before: State): Promise<Stats | undefined> {
  const giveUpAt = Date.now() + REFILL_MS;
  for (; ; await sleep(2)) {
    const stats = statsOf(path);
    if (stats?.size !== 0) return stats;
    const emptiedAt = isBeingTruncated(stats, before) ? Date.now() : stats.ctimeMs;
    if (Date.now() > Math.min(giveUpAt, emptiedAt + REFILL_MS)) return undefined;
  }
}

/** Gives a test of whether a watch's first look listed a folder. One that the action moves whole counts for each watch. */
function listingsOf(watches: Watch[]): (watch: Watch, inode: number) => boolean {
  const own = new Map(watches.map((watch) => [watch, new Set(watch.firstLook?.listed)]));
  const moved = new Set(
    watches.flatMap(({ does, deep, firstLook }) => (does === "move" && deep && firstLook?.listed) || []),
  );
  return (watch, inode) => moved.has(inode) || own.get(watch)?.has(inode) === true;
}

/** Whether a folder is listed. One that is `closed` or a `build` is noted, and one that is `skipped` is not. */
type Entry = "listed" | "closed" | "build" | "skipped";
type EntryRule = (folder: string, stats: Stats, watch: Watch) => Promise<Entry>;

/** Finds what watches stand for on the disk, in one pass. */
class Search {
  readonly pass = new DiskPass();
  readonly found = new Map<string, Stats | undefined>();
  /** The folders that were found, but not entered. */
  readonly builds = new Set<string>();
  /** The inodes of the folders that the latest watch has listed. */
  listed = new Set<number>();
  readonly #entryOf: EntryRule;
  #seen = 0;

  constructor(entryOf: EntryRule) {
    this.#entryOf = entryOf;
  }

  /** Gives the paths of this watch. */
  async add(watch: Watch): Promise<string[]> {
    const paths: string[] = [];
    this.listed = new Set();
    const take = async (named: string, deep: boolean): Promise<void> => {
      const path = databaseOf(named) ?? named;
      const stats = this.pass.stats(path);
      const entry = deep && stats?.isDirectory() ? await this.#enter(path, stats, watch) : undefined;
      if (entry === "skipped") return;
      this.found.set(path, stats);
      paths.push(path);
      if (entry === "listed") for (const child of this.#children(path)) await take(child, true);
      await yieldToOthers();
    };
    const match = async (folder: string, [part, ...rest]: string[]): Promise<void> => {
      const stats = this.pass.stats(folder);
      if (part === undefined || !stats?.isDirectory() || (await this.#enter(folder, stats, watch)) !== "listed") return;
      if (part === "**" && rest.length > 0) await match(folder, rest);
      for (const child of this.#children(folder, part)) {
        if (part === "**") await (rest.length > 0 ? match(child, [part, ...rest]) : take(child, true));
        else if (rest.length > 0) await match(realPath(child), rest);
        else await take(child, watch.deep);
        // The shell hands a program the link, and the program writes through it. What a new link leads to is not new.
        const isWrittenThrough = !watch.firstLook && !removes(watch) && this.found.get(child)?.isSymbolicLink();
        if (isWrittenThrough) await take(realPath(child), false);
        await yieldToOthers();
      }
    };
    await (watch.glob === undefined
      ? take(watch.path, watch.deep)
      : match(watch.path, watch.glob.split("/").filter(Boolean)));
    return paths;
  }

  async #enter(folder: string, stats: Stats, watch: Watch): Promise<Entry> {
    const entry = await this.#entryOf(folder, stats, watch);
    if (entry === "listed") this.listed.add(stats.ino);
    if (entry === "build") this.builds.add(folder);
    return entry;
  }

  #children(folder: string, glob = "*"): string[] {
    const names = namesIn(folder);
    this.#seen += names.length;
    if (this.#seen > MAX_ENTRIES) throw new VantaError("too-large", `it reaches over ${MAX_ENTRIES} files`);
    return names.filter((name) => matchesGlob(glob, name)).map((name) => childOf(folder, name));
  }
}

export class NamedPaths {
  readonly #tree: WorkTree;
  readonly #record: OpenRecord;
  readonly #known = new Map<string, { state: State; stamp?: string }>();
  #lookedAt: number;

  /** `baseline` is given for an action that an earlier kernel let through. */
  constructor(tree: WorkTree, record: OpenRecord, since: number, baseline: Baseline[] = []) {
    this.#tree = tree;
    this.#record = record;
    this.#lookedAt = since;
    for (const { path, before } of baseline) this.#known.set(path, { state: before });
  }

  get baseline(): Baseline[] {
    return [...this.#known].map(([path, { state }]) => ({ path, before: state }));
  }

  get lookedAt(): number {
    return this.#lookedAt;
  }

  knows(path: string): boolean {
    return this.#known.has(path);
  }

  /** Takes note of a change that was seen elsewhere, so that it is not seen a second time here. */
  learn({ path, after }: Difference): void {
    this.#known.set(path, { state: after });
  }

  /** Copies what the watches reach, and says why if some of it has no copy. A watch that fails is given up. */
  async capture(watches: Watch[]): Promise<string | undefined> {
    const { scope, limits } = this.#tree;
    const search = this.#search();
    let missing: string | undefined;
    let bytes = 0;
    for (const watch of watches) {
      const isAtStake = !watch.isGuess && (watch.does === "move" || !scope.isRegenerable(watch.path));
      const at = Date.now();
      const paths = await search.add(watch).catch((error: unknown) => {
        if (isAtStake) missing ??= messageOf(error);
      });
      if (!paths) continue;
      const isNew = (path: string): boolean => !this.knows(path) || isModeOnly(this.#known.get(path)?.state ?? null);
      const files =
        watch.does === "mode" ? [] : paths.filter((path) => search.found.get(path)?.isFile() && isNew(path));
      const total = files.reduce((sum, path) => sum + (search.found.get(path)?.size ?? 0), bytes);
      const limit = `undo.maxActionMegabytes (${limits.maxActionMegabytes})`;
      const refusal =
        total > limits.maxActionMegabytes * MEGABYTE
          ? `the action needs ${megabytesOf(total)}, over ${limit}`
          : undefined;
      if (!refusal) bytes = total;
      for (const path of paths.filter(isNew)) {
        const state = await this.#read(search, path, watch.does === "mode" ? "mode" : { refusal });
        const why = !isRegenerable(state) && whyUnkept(state);
        if (why && (isAtStake || watch.glob === undefined) && !watch.isGuess) missing ??= `${scope.show(path)}: ${why}`;
      }
      // Whatever comes to be in a folder that was none is the action's own.
      const deep = watch.deep || (watch.glob === undefined && !search.pass.isFolder(watch.path));
      this.#record.prediction.watches.push({ ...watch, deep, firstLook: { at, listed: [...search.listed] } });
      for (
        let folder = parentOf(watch.path);
        !removes(watch) && !search.pass.stats(folder);
        folder = parentOf(folder)
      ) {
        this.#known.set(folder, { state: null });
      }
    }
    return missing;
  }

  async look(): Promise<Difference[]> {
    const [since, startedAt] = [this.#lookedAt, Date.now()];
    const search = this.#search();
    for (const watch of this.#record.prediction.watches) await search.add(watch);
    const { maxActionMegabytes } = this.#tree.limits;
    const differences: Difference[] = [];
    let bytes = 0;
    for (const path of new Set([...search.found.keys(), ...this.#known.keys()])) {
      await yieldToOthers();
      const { state: before = null, stamp } = this.#known.get(path) ?? {};
      if (!search.found.has(path)) search.found.set(path, search.pass.stats(path));
      const stats = search.found.get(path);
      if (stats && stamp !== undefined && stamp === contentStamp(path, stats)) continue;
      if (stats?.isFile() && !isModeOnly(before)) bytes += stats.size;
      const isOver = bytes > maxActionMegabytes * MEGABYTE;
      const refusal = isOver ? `it is over undo.maxActionMegabytes (${maxActionMegabytes})` : undefined;
      holdCopy(this.#tree, before);
      const read = (): Promise<State> => this.#read(search, path, isModeOnly(before) ? "mode" : { refusal });
      let after = await read();
      const isEmptied = after?.kind === "file" && after.size === 0 && before?.kind === "file" && before.size !== 0;
      const refilled = isEmptied ? await refilledStats(path, before) : undefined;
      if (refilled) {
        search.found.set(path, refilled);
        after = await read();
      }
      if (!same(before, after))
        differences.push({
          path,
          before,
          after,
          at: changedAt(search.pass, path, since, (folder) => search.found.has(folder), before),
        });
    }
    this.#lookedAt = startedAt;
    return differences;
  }

  async #read(search: Search, path: string, content: "mode" | { refusal?: string }): Promise<State> {
    const stats = search.found.get(path);
    const stamp = stats?.isFile() ? contentStamp(path, stats) : undefined;
    let state: State;
    if (!stats?.isFile()) state = stats && search.builds.has(path) ? buildFolderOf(stats) : outlineOf(path, stats);
    else if (content === "mode") state = { ...fileStateOf(stats), identity: undefined };
    else if (content.refusal) state = { ...fileStateOf(stats), unkept: content.refusal };
    else state = await tryToKeepFile(this.#tree, path, stats);
    this.#known.set(path, { state, stamp });
    return state;
  }

  #search(): Search {
    const { prediction, skipped } = this.#record;
    const tracked = new TrackedPaths();
    const wasListed = listingsOf(prediction.watches);
    let builds: Set<string | undefined> | undefined;
    return new Search(async (folder, stats, watch) => {
      const { firstLook } = watch;
      if (skipped.includes(folder) && !removes(watch)) return "skipped";
      // A formatter that is given a whole project leaves git's records alone, while `rm -r` and `mv` do not.
      const isFollowedElsewhere = !firstLook || prediction.reaches.some(({ root }) => isWithin(folder, root));
      if (isVantas(this.#tree, folder) || (nameOf(folder) === ".git" && !removes(watch) && isFollowedElsewhere)) {
        if (!firstLook) skipped.push(folder);
        return "skipped";
      }
      const isNew = !firstLook || (stats.birthtimeMs || stats.ctimeMs) >= firstLook.at - CLOCK_TICK_MS;
      if (firstLook) {
        // A folder is followed as it was, under whatever name it has now.
        builds ??= new Set(this.baseline.flatMap(({ before }) => (isRegenerable(before) ? identityOf(before) : [])));
        if (builds.has(folderStateOf(stats).identity)) return "build";
        if (wasListed(watch, stats.ino)) return "listed";
      }
      const isTop = folder === watch.path;
      // What someone takes the trouble to move is not mere output, whatever its name.
      if (watch.does === "move" && isTop && isNew) return "listed";
      const isBuild = isTop ? this.#tree.scope.isRegenerable(folder) : hasBuildName(this.#tree, folder);
      if (isBuild && !isInGitFolder(folder) && !(await isWorthKeeping(this.#tree, folder, tracked))) return "build";
      // All that is in an older folder which the first look did not list would pass for the action's, and be deleted by undo.
      return isNew ? "listed" : "closed";
    });
  }
}
