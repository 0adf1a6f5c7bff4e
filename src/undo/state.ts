// What can be at a path, and what a change to one is.

export interface FileState {
  kind: "file";
  mode: number;
  /** Absent when the content was not read: it is `unkept`, or only the mode was at stake. */
  hash?: string;
  size?: number;
  /** Stays the same while the file is only moved. */
  identity?: string;
  /** The inode of a file that has other names. */
  shared?: number;
  /** Why there is no copy of its content. */
  unkept?: string;
}

export interface FolderState {
  kind: "folder";
  mode: number;
  identity?: string;
  /** Why what is in it was not looked at. */
  unkept?: string;
  /** It is unkept because a build makes it again. */
  regenerable?: true;
}

export interface StashState {
  kind: "stash";
  oid: string;
  /** The rest of its line in git's list: who, when, and the message. */
  record: string;
  /** The stashes that are older, nearest first. */
  below: string[];
}

/** `entries` has a line for each stage, as `git ls-files --stage -v` prints it without the name. */
export type GitState = { kind: "ref"; oid: string } | { kind: "index"; entries: string } | StashState;

/** Null for nothing. `other` is a device, a pipe or a socket, which undo leaves alone. */
export type State = FileState | FolderState | { kind: "link"; target: string } | { kind: "other" } | GitState | null;

/** A difference between two looks at one path. */
export interface Difference {
  path: string;
  before: State;
  after: State;
  /** When it happened, as nearly as the disk tells. */
  at: number;
}

export const MEGABYTE = 2 ** 20;
const BLOCK = 4096;

export const onDisk = (size: number): number => Math.ceil(size / BLOCK) * BLOCK;

export const modeOf = (state: State): number | undefined => (state && "mode" in state ? state.mode : undefined);

export const hashOf = (state: State): string | undefined => (state?.kind === "file" ? state.hash : undefined);

export const whyUnkept = (state: State): string | undefined => (state && "unkept" in state ? state.unkept : undefined);

export const identityOf = (state: State): string | undefined =>
  state && "identity" in state ? state.identity : undefined;

export const isRegenerable = (state: State): boolean => state?.kind === "folder" && state.regenerable === true;

export const isModeOnly = (state: State): boolean => state?.kind === "file" && !state.hash && !state.unkept;

function contentOf(state: State): string | undefined {
  if (state?.kind === "link") return state.target;
  if (state?.kind === "index") return state.entries;
  return state && "oid" in state ? state.oid : undefined;
}

export function sameContent(a: State, b: State): boolean {
  if (a?.kind !== "file" || b?.kind !== "file") return a?.kind === b?.kind && contentOf(a) === contentOf(b);
  if (a.hash && b.hash) return a.hash === b.hash;
  return isModeOnly(a) || isModeOnly(b) || a.identity === b.identity;
}

export const same = (a: State, b: State): boolean => sameContent(a, b) && modeOf(a) === modeOf(b);

/** A file of which only the mode was noted takes its content from another look at it. */
export const withContent = (state: State, other: State): State =>
  state?.kind === "file" && isModeOnly(state) && other?.kind === "file" ? { ...other, mode: state.mode } : state;
