// The JSON of the undo routes. Types only, so that the cockpit can import it.

/** Something that can be taken back: one action, all that followed one prompt, or an earlier undo. */
export interface UndoStep {
  /** Counts within a project. */
  id: number;
  kind: "action" | "turn" | "undo";
  /** Unix milliseconds. */
  at: number;
  /** The action or the prompt, with secrets masked. */
  text: string;
  agent?: string;
  session?: string;
  /** The turn that an action belongs to. */
  turn?: number;
  /** How many paths it changed, and the first few. A turn counts those that its actions did not name. */
  count: number;
  paths: string[];
  undone: boolean;
  /** What of it cannot be taken back, and why. */
  gap?: string;
}

/** A step's id, or the newest action, turn or undo that is still in force. */
export type UndoChoice = number | "last" | "turn" | "redo";

/** One side of a change. */
export interface UndoSide {
  kind: "file" | "folder" | "link";
  /** Permission bits. */
  mode?: number;
  /** A file's text or a link's target. */
  text?: string;
  /** Why a file has no `text`. */
  withheld?: "binary" | "large" | "secret";
}

/** What a restore does to one path. A side that is left out means that nothing is there. */
export interface UndoChange {
  /** From the root, from `~`, or whole. */
  path: string;
  now?: UndoSide;
  restored?: UndoSide;
  /** Why restoring this path would overwrite work that the step did not do. */
  conflict?: string;
  /** Not even `overwrite` restores it: the way to it now leads through a link or a file. */
  blocked?: true;
}

export interface UndoPlan {
  step: UndoStep;
  /** Conflicts first. A long list is cut: `total` and `conflicts` count them all. */
  changes: UndoChange[];
  total: number;
  conflicts: number;
}

export interface UndoRequest {
  /** What to do with paths that hold later work. By default nothing at all is restored, and the answer is 409. */
  later?: "refuse" | "keep" | "overwrite";
}

export interface UndoResult {
  step: UndoStep;
  restored: number;
  /** Paths that were left as they are. */
  kept: string[];
  /** The step that takes this restore back; absent when nothing changed. */
  redo?: number;
}

/** Whose turn or action it is. */
export interface Actor {
  agent?: string;
  session?: string;
}
