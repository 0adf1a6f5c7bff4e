// One pass over the parts of a work tree that its checkpoint covers.
import type { Stats } from "node:fs";
import { childOf } from "../../core/scope/paths.ts";
import { orAbsent, VantaError } from "../../platform/errors.ts";
import type { WorkTree } from "../context.ts";
import type { FolderEvents } from "../disk/folder-events.ts";
import { namesIn } from "../disk/names.ts";
import { yieldToOthers } from "../disk/pace.ts";
import { databaseOf } from "../disk/sqlite.ts";
import { DiskPass, folderStateOf } from "../disk/stats.ts";
import { TrackedPaths } from "../git/repository.ts";
import type { FolderState, State } from "../state.ts";
import { buildFolderOf, hasBuildName, isGitStorage, isInGitFolder, isVantas, isWorthKeeping } from "./coverage.ts";

const MAX_ENTRIES = 250_000;
/** In one folder that git does not track, with all that is below it. */
const MAX_UNTRACKED = 100_000;

export interface Walked {
  path: string;
  stats: Stats;
  /** Set for a folder that was not entered. */
  unkept?: FolderState;
}

export interface WalkOptions {
  tree: WorkTree;
  events: FolderEvents;
  /** The repository's git folder, which need not be called `.git`. */
  gitFolder?: string;
  earlier(path: string): State | undefined;
}

export class Walk {
  readonly pass = new DiskPass();
  readonly tracked = new TrackedPaths();
  /** Folders come before what is in them. */
  readonly found: Walked[] = [];
  readonly #options: WalkOptions;
  readonly #untracked: Walked[] = [];

  constructor(options: WalkOptions) {
    this.#options = options;
  }

  /** Finds these paths and all that is below them. What git tracks comes first, so that the rest cannot crowd it out. */
  async run(paths: Iterable<string>): Promise<void> {
    for (const path of paths) await this.#visit(path);
    for (const folder of this.#untracked.splice(0)) {
      const start = this.found.length;
      if (await this.#enter(folder, Math.min(start + MAX_UNTRACKED, MAX_ENTRIES))) continue;
      for (const { path } of this.found.splice(start)) this.#options.events.unwatch(path);
      this.#options.events.unwatch(folder.path);
      folder.unkept = { ...folderStateOf(folder.stats), unkept: "it holds too many files for the checkpoint" };
    }
  }

  /** `limit` is set within an untracked folder. False when the count of entries has passed it. */
  async #visit(path: string, limit?: number): Promise<boolean> {
    const { tree, gitFolder, earlier } = this.#options;
    await yieldToOthers();
    // What the user may not see, a command run as that user cannot change either.
    const stats = orAbsent(() => this.pass.stats(path));
    if (!stats || isVantas(tree, path) || databaseOf(path)) return true;
    const isGits = isInGitFolder(path, gitFolder);
    if (isGits && isGitStorage(path)) return true;
    const before = earlier(path);
    const isFollowed = before !== undefined && !(before?.kind === "folder" && before.unkept);
    const isBuild =
      !isGits &&
      !isFollowed &&
      path !== tree.root &&
      hasBuildName(tree, path) &&
      !(await isWorthKeeping(tree, path, this.tracked));
    if (isBuild && !stats.isDirectory()) return true;
    const walked: Walked = { path, stats, unkept: isBuild ? buildFolderOf(stats) : undefined };
    if (this.found.push(walked) > (limit ?? MAX_ENTRIES)) {
      if (limit === undefined) throw new VantaError("too-large", `it has over ${MAX_ENTRIES} files`);
      return false;
    }
    if (isBuild || !stats.isDirectory()) return true;
    if (limit !== undefined || isGits || path === tree.root || (await this.tracked.has(path))) {
      return this.#enter(walked, limit);
    }
    this.#untracked.push(walked);
    return true;
  }

  async #enter(folder: Walked, limit?: number): Promise<boolean> {
    this.#options.events.watch(folder.path);
    let names: string[];
    try {
      names = namesIn(folder.path);
    } catch {
      folder.unkept = { ...folderStateOf(folder.stats), unkept: "it cannot be read" };
      return true;
    }
    for (const name of names) if (!(await this.#visit(childOf(folder.path, name), limit))) return false;
    return true;
  }
}
