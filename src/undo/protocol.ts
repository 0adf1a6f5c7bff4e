// The JSON of the undo routes. Types only, so that the cockpit can import it.

/** Whose turn or action it is. */
export interface Actor {
  agent?: string;
  session?: string;
}

/** Something that can be taken back: one action, all that followed one prompt, or an earlier undo. */
export interface UndoStep extends Actor {
  /** Counts within a project. */
  id: number;
  kind: "action" | "turn" | "undo";
  /** Unix milliseconds. */
  at: number;
  /** The action or the prompt, with secrets masked. */
  text: string;
  /** The turn that an action belongs to. */
  turn?: number;
  /** How many of a turn's actions changed something. */
  actions?: number;
  /** How many paths it changed, and the first few. A turn's are counted with its actions. */
  count: number;
  paths: string[];
  undone: boolean;
  /** The undo that took it back. Taking that back is a redo. */
  undoneBy?: number;
  /** That undo left some of its changes. */
  partly?: true;
  /** An undo that took back an undo. */
  isRedo?: true;
  /** What of it cannot be taken back, and why. */
  gap?: string;
}

/** Which steps to list. Without `turn` or `top`, the steps of every kind come with the turns that they belong to. */
export interface UndoQuery {
  /** Only the actions of this turn. */
  turn?: number;
  /** Only the steps that belong to no turn, and the turns themselves. */
  top?: boolean;
  /** Only steps with a lower id. */
  before?: number;
  limit?: number;
}

/** A step's id, or the newest action, turn or undo that is still in force. */
export type UndoChoice = number | "last" | "turn" | "redo";

/** What to restore of a step. `agent` and `session` narrow what `last` and `turn` mean. */
export interface UndoRequest extends Actor {
  /** What to do with paths that hold later work. By default nothing at all is restored, and the answer is 409. */
  later?: "refuse" | "keep" | "overwrite";
  /** What to do with changes that may be someone else's. They are left, unless later work is overwritten too. */
  uncertain?: "leave" | "restore";
  /** Paths, as a plan shows them, to restore or to leave whatever the two choices above say. */
  include?: string[];
  exclude?: string[];
  /** A plan's `fingerprint`. If a path has changed since that plan, nothing is restored, and the answer is 409. */
  expect?: string;
}

/** One side of a change. */
export interface UndoSide {
  kind: "file" | "folder" | "link" | "git";
  /** Permission bits. */
  mode?: number;
  /** A file's text, a link's target, or what a ref, a stash or an index entry holds. */
  text?: string;
  /** Why a file has no `text`. */
  withheld?: "binary" | "large" | "secret";
}

/** What a restore does to one path. A side that is left out means that nothing is there. */
export interface UndoChange {
  /** From the root, from `~`, or whole. A part of a repository is named in words: `branch main`. */
  path: string;
  /** It is a part of a repository, or one of git's own files. */
  isGit?: true;
  now?: UndoSide;
  restored?: UndoSide;
  /** It is put back by moving it from there. */
  movedFrom?: string;
  /** No effect named it: it changed while this command's unread code was running. */
  during?: string;
  /** Why restoring this path would overwrite work that the step did not do. */
  conflict?: string;
  /** Why the change, or an earlier one to the same path, may be someone else's. */
  uncertain?: string;
  /** Why no choice restores it. */
  blocked?: string;
  /** With the choices made, it is left as it is. */
  stays: boolean;
}

/** What a restore leaves undone, and what else is worth knowing. */
export interface UndoShortfall {
  /** A sentence for each thing that stays changed. A long list is cut. Empty when the step is taken back whole. */
  uncovered: string[];
  notes: string[];
}

export interface UndoPlan extends UndoShortfall {
  step: UndoStep;
  /** Those that need a choice come first. A long list is cut, and the counts are of them all. */
  changes: UndoChange[];
  total: number;
  conflicts: number;
  uncertain: number;
  /** How many are restored with the choices made. */
  restores: number;
  fingerprint: string;
}

export interface UndoResult extends UndoShortfall {
  step: UndoStep;
  /** At least one: a restore that can change nothing fails. */
  restored: number;
  /** Paths that were left as they are. */
  kept: string[];
  /** The step that takes this restore back. */
  redo: number;
}
