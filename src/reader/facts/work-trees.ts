// Which of a repository's work trees a path or a stash belongs to.

import { describeStash, type GitEffect } from "../../core/git-effect.ts";
import type { Facts } from "../../core/policy/facts.ts";
import { isWithin } from "../../core/scope/paths.ts";
import type { Repository, Stash } from "../../platform/git/repository.ts";
import { effectsBefore, repositoryOf } from "./unsaved-work.ts";

/** The other work tree that holds a path, when the session began in a linked one. */
export function otherWorkTreeAt(path: string | null | undefined, { world }: Facts): string | undefined {
  if (!path || isWithin(path, world.root)) return undefined;
  const own = world.git.repositoryOf(world.root);
  if (!own?.isLinked || isWithin(path, own.folders.own)) return undefined;
  // A linked work tree may lie inside the main one.
  return own
    .otherWorkTrees()
    .sort()
    .findLast((root) => isWithin(path, root));
}

/** Git keeps one list of stashes for all work trees, and notes only the branch that each was made on. */
function isAnothers({ branch }: Stash, repository: Repository, { world }: Facts): boolean {
  const trees = [repository, ...repository.otherWorkTrees().flatMap((root) => world.git.repositoryOf(root) ?? [])];
  // A session may carry its work from the tree that it began in to another.
  const isOwn = (tree: Repository): boolean => tree === repository || tree.root === world.root;
  const isOn = trees.filter((tree) => tree.branch().value === branch);
  const makers = isOn.length > 0 ? isOn : trees.filter((tree) => branch && tree.earlierBranches().includes(branch));
  // Any work tree can have a detached HEAD, so that tells nothing.
  if (makers.length > 0) return branch === undefined ? !makers.every(isOwn) : !makers.some(isOwn);
  return trees.some((tree) => tree.root === world.root && tree.isLinked);
}

/** Whose stash the effect takes, when that is or may be another work tree's. */
export function anothersStash(effect: GitEffect, facts: Facts): string | undefined {
  if (effect.git !== "stash" || effect.how === "push" || effect.how === "pop") return undefined;
  const repository = repositoryOf(effect, facts);
  if (!repository || repository.otherWorkTrees().length === 0) return undefined;
  const { value: stashes, failure } = repository.stashes();
  if (!stashes) return `which may be another work tree's, since ${failure}`;
  if (!stashes.some((stash) => isAnothers(stash, repository, facts))) return undefined;
  const list = stashesAtRunTime(effect, stashes, repository, facts);
  const taken = typeof effect.entry === "number" ? list.slice(effect.entry, effect.entry + 1) : list;
  const stash = taken.find((each) => each && isAnothers(each, repository, facts));
  return stash && `and ${describeStash(stashes.indexOf(stash))} (${stash.message.slice(0, 60)}) is another work tree's`;
}

/** The list after the action's earlier commands, with a gap for each stash that they make. */
function stashesAtRunTime(
  effect: GitEffect,
  stashes: Stash[],
  repository: Repository,
  facts: Facts,
): (Stash | undefined)[] {
  const list: (Stash | undefined)[] = [...stashes];
  for (const earlier of effectsBefore(effect, facts)) {
    if (earlier.kind !== "git" || earlier.git !== "stash") continue;
    if (earlier.how === "pop" || earlier.how === "drop") list.splice(earlier.entry ?? 0, 1);
    if (earlier.how !== "push") continue;
    // With nothing to stash git makes no entry, and a pop after it takes whatever is on top.
    const tree = repositoryOf(earlier, facts) ?? repository;
    const changed = tree.changedFiles([{ path: tree.root }], earlier.takes?.includes("untracked") ? "normal" : "no");
    if (changed.value?.some(({ state }) => state !== "ignored")) list.unshift(undefined);
  }
  return list;
}
