// Finds the files and commits of which there is no other copy, and which the session did not make.

import type { Discard, GitPaths, WorkPart } from "../../core/git-effect.ts";
import { ownWork, recall } from "../../core/memory.ts";
import type { Facts } from "../../core/policy/facts.ts";
import { matchesGlob } from "../../core/scope/glob.ts";
import { childOf, isWithin, nameOf } from "../../core/scope/paths.ts";
import type { ChangedFile, Commit, Commits, Repository } from "../../platform/git/repository.ts";
import type { Fact } from "../../platform/git/run.ts";

/** Past this many files on disk, or this much unsaved work, the search ends. */
const MAX_LOOKS = 10_000;
export const MAX_FOUND = 100;
/** Lock files conflict often, and are large. */
const MAX_CONFLICT_BYTES = 8 << 20;

/** People also keep files of their own in folders with these names. */
const PLAIN_WORD = /\/(?:dist|_?build|out|target|obj|coverage|test-results|_site)(?=\/|$)/gi;

/** Whether the name alone shows that a tool made it, and can make it again. */
export function isToolMade(path: string, { scope }: Facts): boolean {
  const top = scope.rootOf(path)?.length ?? 0;
  return scope.isRegenerable(path.slice(0, top) + path.slice(top).replace(PLAIN_WORD, "/_"));
}

/** Whether a path is among those that a pattern names. A star is taken to cross folders, which only ever finds more. */
export function isAmong(path: string, { path: folder, glob }: GitPaths): boolean {
  if (!isWithin(path, folder)) return false;
  const [rest, pattern] = [path.slice(childOf(folder, "").length), glob?.replaceAll("**/", "*")];
  return pattern === undefined || matchesGlob(pattern, rest) || matchesGlob(`${pattern}/*`, rest);
}

/** Other people's work that the session has moved there. It is no build's output, whatever its new name. */
export function movedInto(paths: GitPaths, { memory, world }: Facts): string[] {
  const moved: string[] = [];
  for (const [path, { how }] of memory.files)
    if (how === "moved" && isAmong(path, paths) && world.entry(path)) moved.push(path);
  return moved;
}

export type Sought = Pick<Discard, "parts" | "source" | "sparesFolders" | "spares" | "stashed">;

export const ALL_PARTS: WorkPart[] = ["edits", "staged", "untracked", "ignored", "repositories", "submodules"];

/** One search for unsaved work. */
export class UnsavedSearch {
  /** What was found, in words for a reason. */
  readonly found = new Set<string>();
  /** Why there may be more. */
  doubt: string | undefined;
  readonly #facts: Facts;
  #looks = 0;

  constructor(facts: Facts) {
    this.#facts = facts;
  }

  /** Git's answer. Its failure becomes a doubt. */
  answer<T>(fact: Fact<T>): T | undefined {
    this.doubt ??= fact.failure;
    return fact.value;
  }

  /** All that is at these paths, as when they are deleted. */
  everythingAt(paths: GitPaths): void {
    if (!this.#facts.world.entry(paths.path)) return;
    const repository = this.#facts.world.git.repositoryOf(paths.path);
    if (!repository || isWithin(paths.path, repository.folders.common)) this.filesOnDisk(paths);
    else this.uncommitted(repository, [paths], { parts: ALL_PARTS });
    if (repository && isAmong(repository.folders.common, paths)) this.#history(repository);
  }

  /** Where git holds no copy, every file counts. */
  filesOnDisk(paths: GitPaths, path = paths.path): void {
    const { world } = this.#facts;
    const entry = world.entry(path);
    if (!entry || !this.#mayLook() || (path !== paths.path && isToolMade(path, this.#facts))) return;
    if (entry !== "folder") {
      if (isAmong(path, paths) && this.#ownWork(path) !== "made") this.#add(path);
    } else if (path !== paths.path && world.git.repositoryOf(path)?.root === path && isAmong(path, paths)) {
      this.everythingAt({ path });
    } else {
      for (const name of world.names(path)) this.filesOnDisk(paths, childOf(path, name));
    }
  }

  uncommitted(repository: Repository, paths: GitPaths[], sought: Sought): void {
    const { source, sparesFolders, stashed } = sought;
    const parts = sought.parts.filter((part) => !stashed?.includes(part));
    const takesUntracked = parts.includes("untracked") || parts.includes("ignored");
    const untracked = takesUntracked ? (sparesFolders ? "normal" : "all") : "no";
    const files = this.answer(repository.changedFiles(paths, untracked)) ?? [];
    const remakable = this.answer(repository.remakableContents(files));
    for (const file of files) {
      if (!this.#mayLook()) return;
      if (file.state === "untracked" || file.state === "ignored") this.#untracked(file, paths, { ...sought, parts });
      else if (!this.#holdsOnlyConflict(file.path, remakable?.get(file.path))) this.#tracked(repository, file, parts);
    }
    // What git does not see, it does not stash either.
    if (sought.parts.includes("edits")) this.#hiddenFromStatus(repository, paths, sought.parts);
    if (typeof source !== "string" || takesUntracked || stashed?.includes("untracked")) return;
    // What is on disk under a name that HEAD lacks is not committed.
    for (const path of this.answer(repository.filesAddedBy(source)) ?? []) {
      if (paths.some((each) => isAmong(path, each))) this.filesOnDisk({ path });
    }
  }

  /** `where` completes "2 commits on …". */
  commits(fact: Fact<Commits>, where: string): void {
    const { listed = [], isCut } = this.answer(fact) ?? {};
    if (listed.length === 0 || (!isCut && this.#areOwn(listed))) return;
    this.found.add(`${listed.length}${isCut ? " or more" : ""} commit${listed.length > 1 ? "s" : ""} only on ${where}`);
  }

  #tracked(repository: Repository, { path, state, committed, staged }: ChangedFile, parts: WorkPart[]): void {
    const losesStaged = parts.includes("staged") && staged !== undefined && staged !== committed;
    // A file that was only taken out of the index is still on disk, and may have been edited.
    const isEdited = state === "edited" || (state === "deleted" && this.#differsFrom(path, committed));
    if (!losesStaged && !(isEdited && parts.includes("edits"))) return;
    const own = this.#ownWork(path);
    if (own === undefined || !this.#beganClean(repository, path, own, losesStaged ? [committed] : [committed, staged]))
      this.#add(path);
  }

  /** Whether a file holds what a merge left in it, and at most the session's changes to that. */
  #holdsOnlyConflict(path: string, remakable: readonly string[] = []): boolean {
    if (remakable.length === 0) return false;
    const { world } = this.#facts;
    if (!world.entry(path) || remakable.includes(world.blobId(path, MAX_CONFLICT_BYTES) ?? "")) return true;
    const own = this.#ownWork(path);
    return typeof own === "object" && remakable.includes(own.since);
  }

  /** Whether git keeps all that a file held before the session changed it. */
  #beganClean(
    repository: Repository,
    path: string,
    own: "made" | { since: string },
    kept: (string | undefined)[],
  ): boolean {
    if (own === "made" || kept.includes(own.since)) return true;
    return this.answer(repository.hasReplaced(path, own.since, this.#facts.memory.startedAt)) === true;
  }

  #untracked(
    { path, state, isFolder }: ChangedFile,
    paths: GitPaths[],
    { parts, spares, sparesFolders }: Sought,
  ): void {
    const { scope } = this.#facts;
    const part = state === "ignored" ? "ignored" : "untracked";
    if (!parts.includes(part) || (isFolder && sparesFolders)) return;
    // Git names an untracked folder as a whole only when it is a repository.
    if (isFolder && part === "untracked" && !parts.includes("repositories")) return;
    if (part === "ignored" ? scope.isRegenerable(path) : isToolMade(path, this.#facts)) {
      for (const moved of movedInto({ path }, this.#facts))
        if (paths.some((each) => isAmong(moved, each))) this.#add(moved);
      return;
    }
    if (spares?.some((glob) => matchesGlob(glob, nameOf(path)) || matchesGlob(`*/${glob}/*`, path))) return;
    // Git names an ignored folder even when only something inside it was asked about.
    const inside = paths.filter((each) => isFolder && isWithin(each.path, path));
    if (inside.length > 0) for (const each of inside) this.filesOnDisk(each);
    else if (isFolder && this.#facts.world.git.repositoryOf(path)?.root === path) this.everythingAt({ path });
    else this.filesOnDisk({ path });
  }

  /** Edits in submodules, and in files that git was told not to watch. */
  #hiddenFromStatus(repository: Repository, paths: GitPaths[], parts: WorkPart[]): void {
    const { git } = this.#facts.world;
    for (const { path, id, isSubmodule } of this.answer(repository.hiddenEntries(paths)) ?? []) {
      if (!this.#mayLook()) return;
      if (!isSubmodule && this.#differsFrom(path, id)) this.#add(path);
      const inner = isSubmodule && parts.includes("submodules") ? git.repositoryOf(path) : undefined;
      if (inner?.root !== path) continue;
      if (parts.includes("repositories")) this.everythingAt({ path });
      else this.uncommitted(inner, [{ path }], { parts });
    }
  }

  /** What a repository holds beside its work tree. */
  #history(repository: Repository): void {
    const shown = this.#facts.scope.show(repository.root);
    const local = ["refs/heads/*", "refs/tags/*"];
    this.commits(repository.commitsOnlyOn(["HEAD", ...local], local, []), `the branches of ${shown}`);
    if (this.answer(repository.stashes())?.length) this.found.add(`the stash of ${shown}`);
  }

  /** Whether the commits are the session's, and hold nothing but its own changes. */
  #areOwn(commits: Commit[]): boolean {
    const { memory, world } = this.#facts;
    // Git counts in whole seconds.
    if (commits.some(({ time }) => time + 1000 <= memory.startedAt)) return false;
    // The oldest commit comes last, so each file keeps what it held before all of them.
    const before = new Map(commits.flatMap(({ files }) => files.map(({ path, before }) => [path, before] as const)));
    return [...before].every(([path, id]) => {
      // A file is not on disk while another branch is checked out.
      const [[, remembered] = []] = recall(memory, path);
      const own = ownWork(memory, path, world.changedAt(path) ?? remembered?.since ?? 0);
      return own === "made" || (own !== undefined && own.since === id);
    });
  }

  #differsFrom(path: string, id: string | undefined): boolean {
    const { world } = this.#facts;
    return world.entry(path) !== undefined && (id === undefined || world.blobId(path, 1 << 20) !== id);
  }

  #ownWork(path: string): ReturnType<typeof ownWork> {
    const { memory, world } = this.#facts;
    return memory.files.size === 0 ? undefined : ownWork(memory, path, world.changedAt(path) ?? 0);
  }

  #add(path: string): void {
    this.found.add(this.#facts.scope.show(path));
  }

  #mayLook(): boolean {
    if (++this.#looks > MAX_LOOKS) this.doubt ??= `there are more than ${MAX_LOOKS} files to look at`;
    return this.#looks <= MAX_LOOKS && this.found.size < MAX_FOUND;
  }
}
