// From an action's effects to the paths that undo must look at, before and after.
import { existsSync, readdirSync, realpathSync, type Stats } from "node:fs";
import type { FileEffect } from "../core/effect.ts";
import { matchesGlob } from "../core/scope/glob.ts";
import { childOf, isBelow, parentOf } from "../core/scope/paths.ts";
import { VantaError } from "../platform/errors.ts";
import { breathe } from "./pace.ts";
import type { Looker } from "./state.ts";

export interface Watch {
  path: string;
  /** Stands for what matches below `path`. */
  glob?: string;
  /** Whether a folder's content counts too. */
  deep: boolean;
  /** `mode` leaves the content of existing files alone. */
  does: "write" | "mode" | "delete" | "move";
}

export type Covers = (path: string) => boolean;

const MAX_ENTRIES = 200_000;
const NOT_FILES = /^\/(?:proc|sys|dev(?!\/shm))(?:\/|$)/;

export function watchOf({ kind, target, recursive = false, how }: FileEffect): Watch | undefined {
  if (target.kind === "unknown" || NOT_FILES.test(target.path)) return undefined;
  const glob = target.kind === "within" ? (target.glob ?? "**") : undefined;
  const keepsContent = how === "create" || how === "attributes";
  const does = kind === "delete" ? (how === "move" ? "move" : "delete") : keepsContent ? "mode" : "write";
  return { path: target.path, glob, deep: recursive && how !== "maybe", does };
}

/** Gives a test of whether these watches may see a path. For a glob it errs towards yes. */
export function coverageOf(watches: Watch[]): Covers {
  const named = new Set<string>();
  const trees = new Set<string>();
  const globs: { folder: string; glob: string }[] = [];
  for (const { path, glob, deep } of watches) {
    if (glob === undefined) (deep ? trees : named).add(path);
    else globs.push({ folder: path, glob: glob.replaceAll("**/", "*") });
  }
  const isTree = (path: string): boolean =>
    trees.has(path) ||
    globs.some(
      ({ folder, glob }) => isBelow(path, folder) && matchesGlob(glob, path.slice(childOf(folder, "").length)),
    ) ||
    (path !== "/" && isTree(parentOf(path)));
  return (path) => named.has(path) || isTree(path);
}

/** Finds what watches stand for on the disk. */
export class Finder {
  readonly #looker: Looker;
  readonly #skips: (folder: string) => boolean;
  #seen = 0;

  /** `skips` is asked about the folders that a watch reaches without naming them. */
  constructor(looker: Looker, skips: (folder: string) => boolean) {
    this.#looker = looker;
    this.#skips = skips;
  }

  async find(watch: Watch, found = new Map<string, Stats | undefined>()): Promise<Map<string, Stats | undefined>> {
    const take = async (path: string, deep: boolean): Promise<void> => {
      const stats = this.#looker.stats(path);
      found.set(path, stats);
      if (deep && stats?.isDirectory()) for (const child of await this.#children(path)) await take(child, true);
      await breathe();
    };
    const match = async (folder: string, [part, ...rest]: string[]): Promise<void> => {
      if (part === undefined || !this.#looker.isFolder(folder)) return;
      if (part === "**" && rest.length > 0) await match(folder, rest);
      for (const child of await this.#children(folder, part)) {
        if (part === "**") await (rest.length > 0 ? match(child, [part, ...rest]) : take(child, true));
        else if (rest.length > 0) await match(followed(child), rest);
        else await take(child, watch.deep);
        // The shell hands a program the link, and the program writes through it.
        const isLink = found.get(child)?.isSymbolicLink();
        if (isLink && (watch.does === "write" || watch.does === "mode")) await take(followed(child), false);
      }
    };
    await (watch.glob === undefined
      ? take(watch.path, watch.deep)
      : match(watch.path, watch.glob.split("/").filter(Boolean)));
    return found;
  }

  async #children(folder: string, glob = "*"): Promise<string[]> {
    const children: string[] = [];
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (++this.#seen > MAX_ENTRIES) throw new VantaError("too-large", `it reaches over ${MAX_ENTRIES} files`);
      if (this.#seen % 64 === 0) await breathe();
      if (!matchesGlob(glob, entry.name)) continue;
      const path = childOf(folder, entry.name);
      if (entry.name.includes("\uFFFD") && !this.#looker.stats(path)) {
        throw new VantaError("invalid", `the name of ${path} is not UTF-8`);
      }
      if (!entry.isDirectory() || !this.#skips(path)) children.push(path);
    }
    return children;
  }
}

const followed = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);
