// The cases of the policy's rules that are about git.
import type { Repository, Stash } from "../../platform/git/repository.ts";
import { describeGitChange, describeStash, type GitEffect, type Push } from "../git-effect.ts";
import { describeLoss, effectsBefore, lossOf, repositoryOf } from "../git-unsaved.ts";
import { isWithin } from "../scope/paths.ts";
import { type Case, type Facts, when, whenChanged } from "./rule.ts";

const does = (effect: GitEffect, { scope, world }: Facts): string =>
  describeGitChange(effect, (path) => (path === world.root ? "the project" : scope.show(path)));

const pushes = (how: Push["how"], advice = ""): Case[] => [
  when(
    "git",
    (effect) => effect.git === "push" && effect.how === how,
    (effect, facts) => does(effect, facts) + advice,
  ),
];

export const FORCED_PUSH = pushes("force", ", over whatever is there; use --force-with-lease");
export const PLAIN_PUSH = pushes("advance");
export const LEASED_PUSH = pushes("lease");
export const BRANCH_DELETING_PUSH = pushes("delete");

/** The reason names the unsaved work that goes. */
const mayLoseWork = (
  applies: (effect: GitEffect, facts: Facts) => unknown,
  advice = (_: GitEffect): string => "",
): Case[] => [
  {
    ...when(
      "git",
      applies,
      (effect, facts) => `${does(effect, facts)}; ${describeLoss(lossOf(effect, facts))}${advice(effect)}`,
    ),
    unsaved: (effect: GitEffect, facts) => lossOf(effect, facts).goes,
  },
];

const losesWorkWholesale = (effect: GitEffect, facts: Facts): boolean =>
  "wholesale" in effect && effect.wholesale === true && lossOf(effect, facts).goes !== "none";

function saferWay(effect: GitEffect): string {
  if (effect.git !== "discard") return "; git branch NAME first would keep it";
  if (effect.parts.includes("ignored")) return "; name the folders that should go";
  return effect.parts.includes("edits")
    ? "; git reset --keep or git stash -u would keep it"
    : "; git stash -u would keep it";
}

const discards = (effect: GitEffect): boolean =>
  effect.git === "discard" ||
  effect.git === "prune" ||
  (effect.git === "stash" && (effect.how === "drop" || effect.how === "clear")) ||
  ("forced" in effect && effect.forced === true);

export const WHOLESALE_DISCARD = mayLoseWork(losesWorkWholesale, saferWay);
export const NAMED_DISCARD = mayLoseWork((effect, facts) => discards(effect) && !losesWorkWholesale(effect, facts));
export const REWRITE = mayLoseWork((effect) => effect.git === "ref" && effect.how === "rewrite");

export const SKIPPED_HOOKS: Case[] = [when("git", (effect) => effect.git === "bypass-hooks", does)];

/** The other work tree that holds a path, when the session began in a linked one. */
function otherWorkTreeAt(path: string | null | undefined, { world }: Facts): string | undefined {
  if (!path || isWithin(path, world.root)) return undefined;
  const own = world.git.repositoryOf(world.root);
  if (!own?.isLinked || isWithin(path, own.folders.own)) return undefined;
  // A linked work tree may lie inside the main one.
  return own
    .otherWorkTrees()
    .sort()
    .findLast((root) => isWithin(path, root));
}

function otherWorkTreeOf(effect: GitEffect, facts: Facts): string | undefined {
  if (effect.git === "work-tree") return effect.how === "add" ? undefined : otherWorkTreeAt(effect.path, facts);
  // What all work trees share is no more one's than another's.
  return effect.git === "fetch" || effect.git === "push" ? undefined : otherWorkTreeAt(effect.repository, facts);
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
function anothersStash(effect: GitEffect, facts: Facts): string | undefined {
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

export const OTHER_WORK_TREE: Case[] = [
  whenChanged(
    ({ target }, facts) => otherWorkTreeAt(target?.path, facts),
    (file) => `${file.does}, in another work tree than the one that the session began in`,
  ),
  when(
    "git",
    otherWorkTreeOf,
    (effect, facts) =>
      `${does(effect, facts)}, in the other work tree ${facts.scope.show(otherWorkTreeOf(effect, facts) ?? "")}`,
  ),
  when(
    "opaque",
    ({ otherRoot }, facts) => otherWorkTreeAt(otherRoot, facts),
    ({ what, otherRoot = "" }, { scope }) => `runs ${what} in ${scope.show(otherRoot)}, in another work tree`,
  ),
  when("git", anothersStash, (effect, facts) => `${does(effect, facts)}, ${anothersStash(effect, facts)}`),
];
