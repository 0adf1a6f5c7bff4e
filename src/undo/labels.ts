// How paths and parts of a repository are named to a person.
import { describeRef } from "../core/git-effect.ts";
import type { WorkTree } from "./context.ts";
import { printable } from "./disk/names.ts";
import { parseGitPath } from "./git/repository.ts";
import { ownershipOf } from "./ownership.ts";
import { isInGitFolder } from "./record/coverage.ts";
import { isRegenerable, type State, same } from "./state.ts";
import type { Step, StepChange } from "./step.ts";

const MAX_PATHS = 3;

export function labelOf({ scope, root }: WorkTree, path: string): string {
  const entry = parseGitPath(path);
  if (!entry) return printable(scope.show(path));
  const { gitFolder, part, name } = entry;
  const what = {
    ref: () => describeRef(name).replace(/^the /, ""),
    stash: () => `stash ${name.slice(0, 7)}`,
    index: () => `${name} in the index`,
  }[part]();
  return printable(gitFolder === `${root}/.git` ? what : `${what} (${scope.show(gitFolder)})`);
}

/** The paths that a person knows best come first. */
export function summaryOf(tree: WorkTree, paths: string[]): Pick<Step, "count" | "paths"> {
  const first = [...paths.filter((path) => !isInGitFolder(path)), ...paths.filter((path) => isInGitFolder(path))];
  return { count: paths.length, paths: first.slice(0, MAX_PATHS).map((path) => labelOf(tree, path)) };
}

/** The paths that a step has changed in the end, or may have. */
export function changedPaths({ history }: WorkTree, step: Step, changes: StepChange[]): string[] {
  const ends = new Map<string, [before: State, after: State]>();
  for (const change of changes) {
    if (ownershipOf(change, step, history.stepById).is === "other") continue;
    const [before] = ends.get(change.path) ?? [change.before];
    ends.set(change.path, [before, change.after]);
  }
  return [...ends].flatMap(([path, [before, after]]) =>
    same(before, after) || (!before && isRegenerable(after)) ? [] : path,
  );
}
