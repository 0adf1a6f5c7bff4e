// How much a deletion takes.

import type { FileEffect } from "../effect.ts";
import { byRepository, describeLoss, lossOf } from "../git-unsaved.ts";
import { isToolMade, movedInto, UnsavedSearch } from "../git-unsaved-files.ts";
import { recall } from "../memory.ts";
import type { FileAccess } from "../scope/access.ts";
import { childOf, isWithin, nameOf, parentOf } from "../scope/paths.ts";
import { type Case, type Facts, whenDeleted } from "./rule.ts";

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
  const isExpendable = !isOutside || isTemp || scope.isRegenerable(path) || holdsOnlyOwnWork(tree, file.effect, facts);
  return isExpendable ? undefined : "a whole folder outside the project";
}

/** Whether the session made a folder, and all that is in it now. */
export function holdsOnlyOwnWork(folder: string, effect: FileEffect, facts: Facts): boolean {
  const [[, remembered] = []] = recall(facts.memory, folder);
  if (remembered?.how !== "made") return false;
  const search = new UnsavedSearch(facts);
  search.filesOnDisk({ path: folder });
  return search.found.size === 0 && search.doubt === undefined && lossOf(effect, facts).goes === "none";
}

/** Files that a build leaves in the folder that it fills. */
const BUILD_MARKERS = [
  "CACHEDIR.TAG",
  "CMakeCache.txt",
  "build.ninja",
  ".rustc_info.json",
  "maven-status",
  "project.assets.json",
];

/** Without git, a folder such as `build` is taken for output only when something besides its name says so. */
function looksBuilt(path: string, facts: Facts): boolean {
  const { world, scope } = facts;
  if (isToolMade(path, facts)) return true;
  for (let folder = path; scope.isRegenerable(folder); folder = parentOf(folder)) {
    if (BUILD_MARKERS.some((name) => world.entry(childOf(folder, name)))) return true;
    const lists = [parentOf(folder), world.root].map(
      (place) => world.text(childOf(place, ".gitignore"), 1 << 16) ?? "",
    );
    const ignored = lists
      .flatMap((list) => list.split("\n"))
      .map((line) => line.trim().replace(/^(?:\*\*)?\/|\/\**$/g, ""));
    if (ignored.includes(nameOf(folder))) return true;
  }
  return false;
}

/** Whether it is a build's output: named like one, with nothing in it that git tracks or that was moved there. */
function isBuildOutput(file: FileAccess, facts: Facts): boolean {
  const { world, scope } = facts;
  const { path, target } = file;
  if (!target || !scope.isRegenerable(path)) return false;
  if (!world.entry(target.path)) return true;
  return byRepository(target, facts).every((paths) => {
    if (movedInto(paths, facts).length > 0) return false;
    const repository = world.git.repositoryOf(paths.path);
    if (!repository) return looksBuilt(path, facts) || lossOf(file.effect, facts).goes === "none";
    // When git does not answer, something may be tracked.
    return repository.tracks(paths).value === false;
  });
}

export const BULK_DELETION: Case[] = [
  {
    ...whenDeleted(
      (file, facts) =>
        deletesMany(file) &&
        facts.scope.rootOf(file.target?.path ?? "") !== undefined &&
        !ruinOf(file, facts) &&
        !isBuildOutput(file, facts),
      ({ does, effect, path }, facts) => {
        const why = facts.scope.isRegenerable(path) ? "may hold more than a build's output" : "cannot be built again";
        return `${does}, which ${why}; ${describeLoss(lossOf(effect, facts))}`;
      },
    ),
    unsaved: ({ effect }: FileAccess, facts) => lossOf(effect, facts).goes,
  },
];
