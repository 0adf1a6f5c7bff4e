// How much a deletion takes.

import type { FileAccess } from "../scope/access.ts";
import { isWithin } from "../scope/paths.ts";
import { describeLoss, type Facts } from "./facts.ts";
import { type Case, whenDeleted } from "./rule.ts";

const GIT_HISTORY = /^\/\.git(?:\/(?:objects|refs)(?:\/(?:pack|heads))?)?$/;

/** Whether it deletes a folder's content or what a wildcard matches, and not files that it names. */
export const deletesMany = ({ effect, target }: FileAccess): boolean =>
  effect.kind === "delete" &&
  effect.how !== "move" &&
  target !== undefined &&
  (effect.recursive || target.kind === "within");

/** Why a deletion would be ruinous, if it would. */
export function ruinOf(file: FileAccess, facts: Facts): string | undefined {
  const { scope, world } = facts;
  const { tree, path, target } = file;
  if (tree === undefined || !deletesMany(file)) return undefined;
  const isTemp = scope.isTemp(path);
  const vital = scope.vital(tree);
  if (vital && !(isTemp && target?.kind === "within" && !isWithin(world.root, tree))) return vital;
  const root = scope.rootOf(tree);
  if (root !== undefined && GIT_HISTORY.test(scope.fold(tree).slice(root.length))) return "the project's history";
  const isOutside = root === undefined || scope.isBoundless;
  const isExpendable = !isOutside || isTemp || scope.isRegenerable(path) || facts.holdsOnlyOwnWork(tree, file.effect);
  return isExpendable ? undefined : "a whole folder outside the project";
}

export const BULK_DELETION: Case[] = [
  {
    ...whenDeleted(
      (file, facts) =>
        deletesMany(file) &&
        facts.scope.rootOf(file.target?.path ?? "") !== undefined &&
        !ruinOf(file, facts) &&
        !facts.isBuildOutput(file),
      ({ does, effect, path }, facts) => {
        const why = facts.scope.isRegenerable(path) ? "may hold more than a build's output" : "cannot be built again";
        return `${does}, which ${why}; ${describeLoss(facts.unsavedWork(effect))}`;
      },
    ),
    unsaved: ({ effect }: FileAccess, facts) => facts.unsavedWork(effect).goes,
  },
];
