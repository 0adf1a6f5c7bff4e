// What undo looks after, and what it leaves to builds, git and editors.
import type { Stats } from "node:fs";
import { childOf, isBelow, isWithin, nameOf, parentOf } from "../../core/scope/paths.ts";
import { askGitLater } from "../../platform/git/run.ts";
import type { WorkTree } from "../context.ts";
import { folderStateOf } from "../disk/stats.ts";
import { isGitFolder, type TrackedPaths } from "../git/repository.ts";
import type { FolderState } from "../state.ts";

/** What git keeps of refs, the index and objects, which undo follows by their meaning, and git's own scratch files. */
const GIT_STORAGE =
  /^(?:objects|refs|reftable|logs|packed-refs|index|sharedindex\..*|lfs|annex|rr-cache|(?:FETCH|ORIG)_HEAD|AUTO_MERGE|\w+_EDITMSG|gc\.\w+|fsmonitor.*|gitk\.cache|.*\.(?:lock|new))$/;

/** `gitFolder` is the repository's own, which need not be called `.git`. */
export const isInGitFolder = (path: string, gitFolder?: string): boolean =>
  /\/\.git(?:\/|$)/.test(path) || (gitFolder !== undefined && isWithin(path, gitFolder));

export const isGitStorage = (path: string): boolean =>
  path.endsWith("/info/refs") ||
  (GIT_STORAGE.test(nameOf(path)) && (nameOf(parentOf(path)) === ".git" || isGitFolder(parentOf(path))));

/** By its own name: what is in `out` is not build output when `out` itself is being moved. */
export const hasBuildName = ({ root, scope }: WorkTree, path: string): boolean =>
  isBelow(path, root)
    ? scope.isRegenerable(childOf(root, nameOf(path)))
    : scope.isRegenerable(path) && !scope.isRegenerable(parentOf(path));

/** These are ordinary words too, and a folder of source or of results may have one for its name. */
const AMBIGUOUS_NAME = /\/(?:build|dist|out|target|obj|coverage)(?=\/|$)/gi;

/** For a path that has the name of build output, or is in such a folder: whether it holds work all the same. */
export async function isWorthKeeping(
  { home, root, scope }: WorkTree,
  path: string,
  tracked: TrackedPaths,
): Promise<boolean> {
  if (await tracked.has(path)) return true;
  const top = isBelow(path, root) ? root.length : 0;
  const renamed = path.slice(0, top) + path.slice(top).replace(AMBIGUOUS_NAME, "/_");
  if (renamed === path || scope.isRegenerable(renamed)) return false;
  const folder = await tracked.rootOf(path);
  return !folder || (await askGitLater({ folder, home, args: ["check-ignore", "--", path] })).failure !== undefined;
}

export const buildFolderOf = (stats: Stats): FolderState => ({
  ...folderStateOf(stats),
  unkept: "undo keeps no build output or installed packages",
  regenerable: true,
});

/** No copy of undo's own store, or of a project's ledgers, may ever be put back. */
export const isVantas = ({ store }: WorkTree, path: string): boolean =>
  nameOf(path) === ".vanta" || path === parentOf(store.folder);
