// The paths that one action names, wherever they are: a copy of each before it runs, and what has changed since.
import type { Stats } from "node:fs";
import { matchesGlob } from "../../core/scope/glob.ts";
import { childOf, isWithin, nameOf, parentOf } from "../../core/scope/paths.ts";
import { messageOf, VantaError } from "../../platform/errors.ts";
import { realPath } from "../../platform/world.ts";
import { holdCopy, megabytesOf, tryToKeepFile, type WorkTree } from "../context.ts";
import { namesIn } from "../disk/names.ts";
import { yieldToOthers } from "../disk/pace.ts";
import { databaseOf } from "../disk/sqlite.ts";
import { changedAt, contentStamp, DiskPass, fileStateOf, folderStateOf, outlineOf } from "../disk/stats.ts";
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

const removes = ({ does }: Watch): boolean => does === "delete" || does === "move";

/** Finds what watches stand for on the disk, in one pass. */
class Search {
  readonly pass = new DiskPass();
  readonly found = new Map<string, Stats | undefined>();
  /** The folders that were found, but not entered. */
  readonly builds = new Set<string>();
  readonly #enters: (folder: string, stats: Stats, watch: Watch) => Promise<"yes" | "no" | "build">;
  #seen = 0;

  constructor(enters: (folder: string, stats: Stats, watch: Watch) => Promise<"yes" | "no" | "build">) {
    this.#enters = enters;
  }

  /** Gives the paths of this watch. */
  async add(watch: Watch): Promise<string[]> {
    const paths: string[] = [];
    const take = async (named: string, deep: boolean): Promise<void> => {
      const path = databaseOf(named) ?? named;
      const stats = this.pass.stats(path);
      const entry = deep && stats?.isDirectory() ? await this.#enters(path, stats, watch) : undefined;
      if (entry === "no") return;
      this.found.set(path, stats);
      paths.push(path);
      if (entry === "build") this.builds.add(path);
      if (entry === "yes") for (const child of this.#children(path)) await take(child, true);
      await yieldToOthers();
    };
    const match = async (folder: string, [part, ...rest]: string[]): Promise<void> => {
      const stats = this.pass.stats(folder);
      if (part === undefined || !stats?.isDirectory() || (await this.#enters(folder, stats, watch)) !== "yes") return;
      if (part === "**" && rest.length > 0) await match(folder, rest);
      for (const child of this.#children(folder, part)) {
        if (part === "**") await (rest.length > 0 ? match(child, [part, ...rest]) : take(child, true));
        else if (rest.length > 0) await match(realPath(child), rest);
        else await take(child, watch.deep);
        // The shell hands a program the link, and the program writes through it.
        if (this.found.get(child)?.isSymbolicLink() && !removes(watch)) await take(realPath(child), false);
        await yieldToOthers();
      }
    };
    await (watch.glob === undefined
      ? take(watch.path, watch.deep)
      : match(watch.path, watch.glob.split("/").filter(Boolean)));
    return paths;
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
    const search = this.#search(true);
    let missing: string | undefined;
    let bytes = 0;
    for (const watch of watches) {
      const isAtStake = !watch.isGuess && (watch.does === "move" || !scope.isRegenerable(watch.path));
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
      this.#record.prediction.watches.push({ ...watch, deep });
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
    const search = this.#search(false);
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
      const after = await this.#read(search, path, isModeOnly(before) ? "mode" : { refusal });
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

  #search(isFirst: boolean): Search {
    const { prediction, skipped } = this.#record;
    const tracked = new TrackedPaths();
    let folders: Map<string | undefined, State> | undefined;
    return new Search(async (folder, stats, watch) => {
      if (skipped.includes(folder) && !removes(watch)) return "no";
      // A formatter that is given a whole project leaves git's records alone, while `rm -r` and `mv` do not.
      const isFollowedElsewhere = isFirst || prediction.reaches.some(({ root }) => isWithin(folder, root));
      if (isVantas(this.#tree, folder) || (nameOf(folder) === ".git" && !removes(watch) && isFollowedElsewhere)) {
        if (isFirst) skipped.push(folder);
        return "no";
      }
      if (!isFirst) {
        // A folder is followed as it was, under whatever name it has now.
        folders ??= new Map(this.baseline.map(({ before }) => [identityOf(before), before]));
        const earlier = folders.get(folderStateOf(stats).identity);
        if (earlier) return isRegenerable(earlier) ? "build" : "yes";
      }
      const isTop = folder === watch.path;
      // What someone takes the trouble to move is not mere output, whatever its name.
      if (watch.does === "move" && isTop) return "yes";
      const isBuild = isTop ? this.#tree.scope.isRegenerable(folder) : hasBuildName(this.#tree, folder);
      return isBuild && !isInGitFolder(folder) && !(await isWorthKeeping(this.#tree, folder, tracked))
        ? "build"
        : "yes";
    });
  }
}
