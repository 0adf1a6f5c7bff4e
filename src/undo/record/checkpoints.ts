// The checkpoints of one project's work trees, and the answer to "is the way back in hand?".
import type { GitEffect } from "../../core/git-effect.ts";
import { isWithin } from "../../core/scope/paths.ts";
import type { WorkTree } from "../context.ts";
import { TrackedPaths } from "../git/repository.ts";
import { labelOf } from "../labels.ts";
import { Checkpoint } from "./checkpoint.ts";

/** Each holds watches on all its folders, of which the system has only so many. */
const MAX_IN_MEMORY = 8;
const inMemory = new Map<Checkpoint, () => void>();

export interface Coverage {
  /** Why a checkpoint is missing altogether. */
  problem?: string;
  /** Why work that git is about to lose has no copy. */
  missing?: string;
  /** Why some file has none. */
  partial?: string;
}

async function mayLose(effect: GitEffect, path: string, tracked: TrackedPaths): Promise<boolean> {
  if (effect.git !== "discard" && effect.git !== "submodules") return false;
  if (effect.paths && !effect.paths.some((each) => isWithin(path, each.path))) return false;
  const takesUntracked =
    effect.git === "submodules" || effect.parts.some((part) => part === "untracked" || part === "ignored");
  const takesTracked =
    effect.git === "submodules" || effect.parts.some((part) => part === "edits" || part === "staged");
  return (await tracked.has(path)) ? takesTracked : takesUntracked;
}

export class Checkpoints {
  readonly #byRoot = new Map<string, Checkpoint>();
  readonly #listener: { isBusy(root: string): boolean; onEvent(): void };

  constructor(listener: { isBusy(root: string): boolean; onEvent(): void }) {
    this.#listener = listener;
  }

  /** A root as wide as the home folder is no project. */
  suits({ scope, root }: WorkTree): boolean {
    return !scope.isBoundless && !scope.isTempFolderItself(root);
  }

  at(root: string): Checkpoint | undefined {
    const checkpoint = this.#byRoot.get(root);
    return checkpoint?.isReleased ? undefined : checkpoint;
  }

  open(tree: WorkTree): Checkpoint {
    const { root, store } = tree;
    const { isBusy, onEvent } = this.#listener;
    const checkpoint = this.at(root) ?? new Checkpoint(tree, { isBusy: () => isBusy(root), onEvent });
    this.#byRoot.set(root, checkpoint);
    store.holders.set(checkpoint.file, checkpoint);
    inMemory.delete(checkpoint);
    inMemory.set(checkpoint, () => {
      checkpoint.release();
      inMemory.delete(checkpoint);
      if (this.#byRoot.get(root) !== checkpoint) return;
      this.#byRoot.delete(root);
      store.holders.delete(checkpoint.file);
    });
    for (const [each, unload] of inMemory) {
      if (each.isReleased || (inMemory.size > MAX_IN_MEMORY && each !== checkpoint && !each.isBusy())) unload();
    }
    return checkpoint;
  }

  releaseAll(): void {
    for (const checkpoint of this.#byRoot.values()) inMemory.get(checkpoint)?.();
  }

  async coverageOf(trees: WorkTree[], losses: GitEffect[]): Promise<Coverage> {
    const coverage: Coverage = {};
    for (const tree of trees) {
      const checkpoint = this.at(tree.root);
      const unfinished = this.suits(tree) ? "it is still being taken" : "that folder is too wide for one";
      const why = checkpoint?.problem ?? (checkpoint?.isComplete ? undefined : unfinished);
      if (why) coverage.problem ??= `there is no whole checkpoint of ${tree.scope.show(tree.root)}: ${why}`;
      const tracked = new TrackedPaths();
      for (const [path, reason] of checkpoint?.unkept() ?? []) {
        coverage.partial ??= `${labelOf(tree, path)} has no copy: ${reason}`;
        if (losses.length === 0 || coverage.missing) break;
        for (const loss of losses)
          if (await mayLose(loss, path, tracked)) coverage.missing = `${labelOf(tree, path)}: ${reason}`;
      }
    }
    const { problem, missing, partial } = coverage;
    return { problem, missing: missing ?? (losses.length > 0 ? problem : undefined), partial: problem ?? partial };
  }
}
