// How much a deletion takes.
import type { FileAccess } from "../scope/access.ts";
import { isWithin } from "../scope/paths.ts";
import { type Case, type Facts, whenFile } from "./rule.ts";

const GIT_HISTORY = /^\/\.git(?:\/(?:objects|refs)(?:\/(?:pack|heads))?)?$/;

/** Whether it deletes a folder's content or what a wildcard matches, and not files that it names. */
export const deletesMany = ({ effect, target }: FileAccess): boolean =>
  effect.kind === "delete" &&
  effect.how !== "move" &&
  target !== undefined &&
  (effect.recursive || target.kind === "within");

/** Why a deletion would be ruinous, if it would. */
export function ruinOf(file: FileAccess, { scope, world }: Facts): string | undefined {
  const { tree, path, target } = file;
  if (tree === undefined || !deletesMany(file)) return undefined;
  const isTemp = scope.isTemp(path);
  const vital = scope.vital(tree);
  if (vital && !(isTemp && target?.kind === "within" && !isWithin(world.root, tree))) return vital;
  const root = scope.rootOf(tree);
  if (root !== undefined && GIT_HISTORY.test(scope.fold(tree).slice(root.length))) return "the project's history";
  const isOutside = root === undefined || scope.isBoundless;
  return isOutside && !isTemp && !scope.isRegenerable(path) ? "a whole folder outside the project" : undefined;
}

/** Whether it is a build's output: named like one, with nothing in it that git tracks. */
export function isBuildOutput({ path, target }: FileAccess, { scope, world }: Facts): boolean {
  if (!target || !scope.isRegenerable(path)) return false;
  return !(
    world.entry(target.path) && world.git.tracks(target.path, target.kind === "within" ? target.glob : undefined)
  );
}

export const BULK_DELETION: Case[] = [
  whenFile(
    (file, facts) =>
      deletesMany(file) &&
      facts.scope.rootOf(file.target?.path ?? "") !== undefined &&
      !ruinOf(file, facts) &&
      !isBuildOutput(file, facts),
    ({ does }) => `${does}, which cannot be built again`,
  ),
];
