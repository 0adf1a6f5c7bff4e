// Whether a folder holds only what a build can make again.
import type { Facts } from "../../core/policy/facts.ts";
import type { FileAccess } from "../../core/scope/access.ts";
import { childOf, nameOf, parentOf } from "../../core/scope/paths.ts";
import { isToolMade, movedInto } from "./unsaved-search.ts";
import { byRepository } from "./unsaved-work.ts";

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
export function isBuildOutput(file: FileAccess, facts: Facts): boolean {
  const { world, scope } = facts;
  const { path, target } = file;
  if (!target || !scope.isRegenerable(path)) return false;
  if (!world.entry(target.path)) return true;
  return byRepository(target, facts).every((paths) => {
    if (movedInto(paths, facts).length > 0) return false;
    const repository = world.git.repositoryOf(paths.path);
    if (!repository) return looksBuilt(path, facts) || facts.unsavedWork(file.effect).goes === "none";
    // When git does not answer, something may be tracked.
    return repository.tracks(paths).value === false;
  });
}
