import type { Stats } from "node:fs";
import type { GitPath } from "../git/repository.ts";
import type { UndoChange } from "../protocol.ts";
import type { State } from "../state.ts";
import type { Reversal } from "./reversals.ts";

/** One path to be put back. */
export interface Move extends Pick<UndoChange, "conflict" | "uncertain" | "blocked" | "stays"> {
  path: string;
  /** Set for a ref, a stash or an index entry. */
  git?: GitPath;
  stats?: Stats;
  now: State;
  to: State;
  /** Absent for a move that is only made for the sake of another. */
  reversal?: Reversal;
  /** It has no copy, but is still whole at that move's path, and is renamed back from there. */
  source?: Move;
  /** What is here now is renamed away by another move. */
  isCarried?: boolean;
  /** It is restored as far as that is certain, and an earlier change to it stays. */
  isPartial?: boolean;
}

/** The git folders that these moves bring into being, or that they remove. */
export function gitFoldersThat(verb: "come" | "go", moves: Move[]): string[] {
  return moves.flatMap(({ path, now, to }) => {
    const [, folder] = /^(.*\/\.git(?:\/(?:modules\/.+|worktrees\/[^/]+))?)\/HEAD$/s.exec(path) ?? [];
    const isOwnHead = folder !== undefined && !/\/(?:logs|refs\/remotes\/.+)$/.test(folder);
    return isOwnHead && (verb === "come" ? now === null : to === null) ? folder : [];
  });
}
