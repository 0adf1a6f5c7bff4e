// Keeps a copy of all that the moves replace, as a step of its own, and then makes them.
import { messageOf, VantaError } from "../../platform/errors.ts";
import { gitFoldersOf } from "../../platform/project.ts";
import { holdCopy, keepFile, type WorkTree } from "../context.ts";
import { yieldToOthers } from "../disk/pace.ts";
import { branchIn, isGitFolder } from "../git/repository.ts";
import { labelOf, summaryOf } from "../labels.ts";
import { MEGABYTE, type State, same, sameContent } from "../state.ts";
import type { Step, StepChange } from "../step.ts";
import { putFiles } from "./files.ts";
import { assertGitIsIdle, emptyRepositories, gitFoldersIn, putGitState } from "./git.ts";
import { gitFoldersThat, type Move } from "./move.ts";

export interface Restoration {
  moves: Move[];
  text: string;
  undone: Step[];
  /** Some changes of those steps are left. */
  partly: boolean;
  /** Paths that may be other names of the files that are put back. */
  otherNames: string[];
}

async function keepForRedo(tree: WorkTree, { path, stats, now, to, isCarried }: Move): Promise<State> {
  if (isCarried && now?.kind === "file") return { ...now, hash: undefined, unkept: "it was only moved" };
  if (isCarried && now?.kind === "folder") return { ...now, unkept: "it was only moved" };
  if (!stats?.isFile()) return now;
  if (sameContent(now, to)) return { kind: "file", mode: stats.mode & 0o7777 };
  const kept = await keepFile(tree, path, stats);
  if (!same(kept, now)) throw new VantaError("conflict", `${labelOf(tree, path)} is changing`);
  return kept;
}

/** Gives the step that takes it back. */
export async function apply(tree: WorkTree, { moves, text, undone, partly, otherNames }: Restoration): Promise<Step> {
  const { store, history, root, projectId, limits } = tree;
  assertGitIsIdle(moves);
  // Making room may drop the very step that is being undone.
  for (const { to } of moves) holdCopy(tree, to);
  const pins = store.pins(projectId);
  const changes: StepChange[] = [];
  const step = history.add({ kind: "undo", at: Date.now(), root, text });
  try {
    for (const move of moves) {
      changes.push({
        path: move.path,
        before: await keepForRedo(tree, move),
        after: move.to,
        at: step.at,
        claim: "named",
      });
      await yieldToOthers();
    }
    for (const folder of gitFoldersIn(moves).filter(isGitFolder)) {
      // Commits that cannot be pinned stay in the repository until git prunes them.
      await pins.add(folder, (limits.maxStoreMegabytes * MEGABYTE) / 2).catch(() => {});
    }
    await history.append(step, changes);
  } catch (error) {
    history.discard(step);
    throw new VantaError(
      "conflict",
      `nothing was restored, as what it replaces could not be kept: ${messageOf(error)}`,
    );
  }
  history.amend(
    step,
    summaryOf(
      tree,
      moves.map(({ path }) => path),
    ),
  );

  const coming = gitFoldersThat("come", moves);
  await emptyRepositories(moves);
  const files = moves.filter(({ git }) => !git);
  const failures = [...(await putFiles(tree, files, otherNames)).values()];
  await putGitState(pins, moves, coming).catch((error: unknown) => failures.push(messageOf(error)));
  if (failures.length > 0) {
    const advice = `Run the same undo again, or take back what it did with undo ${step.id}`;
    throw new VantaError("conflict", `not all was restored: ${failures.slice(0, 3).join("; ")}. ${advice}`);
  }
  const branch = branchIn(gitFoldersOf(root)?.own);
  history.amend(step, { undoes: undone.map(({ id }) => id), partly: partly || undefined, branch });
  return step;
}
