import { lstatSync, type Stats } from "node:fs";
import { parentOf } from "../core/scope/paths.ts";

export interface FileState {
  kind: "file";
  mode: number;
  /** Absent when an action could change only the mode, so that the content was not read. */
  hash?: string;
  /** The inode of a file that has other names. */
  shared?: number;
}

/** What is at a path; null for nothing. `other` is a device, a pipe or a socket, which undo leaves alone. */
export type State =
  FileState | { kind: "folder"; mode: number } | { kind: "link"; target: string } | { kind: "other" } | null;

/** What a step did to one path. */
export interface Change {
  path: string;
  before: State;
  /** What the step is known to have left. Anything else there is later work. */
  left: State[];
}

export function sameContent(a: State, b: State): boolean {
  if (a?.kind === "file" && b?.kind === "file") return !a.hash || !b.hash || a.hash === b.hash;
  return a?.kind === "link" && b?.kind === "link" ? a.target === b.target : a?.kind === b?.kind;
}

export const modeOf = (state: State): number | undefined => (state && "mode" in state ? state.mode : undefined);

export const same = (a: State, b: State): boolean => sameContent(a, b) && modeOf(a) === modeOf(b);

export const isChanged = ({ before, left }: Change): boolean => !left.some((state) => same(state, before));

export const hashOf = (state: State): string | undefined => (state?.kind === "file" ? state.hash : undefined);

/** Looks at paths without ever passing through a link. It remembers folders, so each serves one pass over the disk. */
export class Looker {
  readonly #folders = new Map<string, boolean>([["/", true]]);

  stats(path: string): Stats | undefined {
    return this.isFolder(parentOf(path)) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
  }

  isFolder(path: string): boolean {
    const known = this.#folders.get(path) ?? this.stats(path)?.isDirectory() ?? false;
    this.#folders.set(path, known);
    return known;
  }
}

export const MEGABYTE = 2 ** 20;
export const BLOCK = 4096;

export const onDisk = (size: number): number => Math.ceil(size / BLOCK) * BLOCK;
