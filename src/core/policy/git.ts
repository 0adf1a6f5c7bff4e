// The cases of the policy's rules that are about git.

import { describeGitChange, type GitEffect, type Push } from "../git-effect.ts";
import { describeLoss, type Facts } from "./facts.ts";
import { type Case, when, whenChanged } from "./rule.ts";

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
      (effect, facts) => `${does(effect, facts)}; ${describeLoss(facts.unsavedWork(effect))}${advice(effect)}`,
    ),
    unsaved: (effect: GitEffect, facts) => facts.unsavedWork(effect).goes,
  },
];

const losesWorkWholesale = (effect: GitEffect, facts: Facts): boolean =>
  "wholesale" in effect && effect.wholesale === true && facts.unsavedWork(effect).goes !== "none";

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

function otherWorkTreeOf(effect: GitEffect, facts: Facts): string | undefined {
  if (effect.git === "work-tree") return effect.how === "add" ? undefined : facts.otherWorkTreeAt(effect.path);
  // What all work trees share is no more one's than another's.
  return effect.git === "fetch" || effect.git === "push" ? undefined : facts.otherWorkTreeAt(effect.repository);
}

export const OTHER_WORK_TREE: Case[] = [
  whenChanged(
    ({ target }, facts) => facts.otherWorkTreeAt(target?.path),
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
    ({ otherRoot }, facts) => facts.otherWorkTreeAt(otherRoot),
    ({ what, otherRoot = "" }, { scope }) => `runs ${what} in ${scope.show(otherRoot)}, in another work tree`,
  ),
  when(
    "git",
    (effect, facts) => facts.anothersStash(effect),
    (effect, facts) => `${does(effect, facts)}, ${facts.anothersStash(effect)}`,
  ),
];
