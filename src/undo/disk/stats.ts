import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { parentOf } from "../../core/scope/paths.ts";
import type { FileState, FolderState, State } from "../state.ts";
import { unlessGone } from "./gone.ts";
import { decodeName, raw } from "./names.ts";

/** A file's clock runs behind the system's by up to this. */
export const CLOCK_TICK_MS = 12;
/** Some disks keep whole seconds, or even pairs of them. */
const COARSE_TICK_MS = 2000;

export const statsOf = (path: string): Stats | undefined =>
  unlessGone(() => lstatSync(raw(path), { throwIfNoEntry: false }));

/** Looks at paths without ever passing through a link. It remembers folders, so each serves one pass over the disk. */
export class DiskPass {
  readonly #folders = new Map<string, boolean>([["/", true]]);

  stats(path: string): Stats | undefined {
    return this.isFolder(parentOf(path)) ? statsOf(path) : undefined;
  }

  isFolder(path: string): boolean {
    const known = this.#folders.get(path) ?? this.stats(path)?.isDirectory() ?? false;
    this.#folders.set(path, known);
    return known;
  }
}

/** Changes whenever the file does. A file that has only just changed has none: it could change again within the tick. */
export function settledStamp({ ino, size, ctimeMs, mtimeMs }: Stats): string | undefined {
  const tick = ctimeMs % 1000 === 0 ? COARSE_TICK_MS : 2 * CLOCK_TICK_MS;
  return Math.abs(Date.now() - ctimeMs) > tick ? `${ino}:${size}:${ctimeMs}:${mtimeMs}` : undefined;
}

const fileIdentityOf = (ino: number, size: number, mtimeMs: number): string => `${ino}:${size}:${mtimeMs}`;

export const modifiedAtOf = ({ identity }: FileState): number => Number(identity?.split(":")[2]);

export const fileStateOf = ({ mode, size, ino, mtimeMs, nlink }: Stats): FileState => ({
  kind: "file",
  mode: mode & 0o7777,
  size,
  identity: fileIdentityOf(ino, size, mtimeMs),
  shared: nlink > 1 ? ino : undefined,
});

export const folderStateOf = ({ mode, ino, birthtimeMs }: Stats): FolderState => ({
  kind: "folder",
  mode: mode & 0o7777,
  identity: `${ino}:${birthtimeMs}`,
});

/** All that can be said of a path without reading a file's content. */
export function outlineOf(path: string, stats: Stats | undefined): State {
  if (!stats) return null;
  if (stats.isFile()) return fileStateOf(stats);
  if (stats.isDirectory()) return folderStateOf(stats);
  if (!stats.isSymbolicLink()) return { kind: "other" };
  const target = unlessGone(() => readlinkSync(raw(path), "buffer"));
  return target ? { kind: "link", target: decodeName(target) } : null;
}

/** For some milliseconds, a file that is being truncated shows its new size with its old times. */
export const isBeingTruncated = ({ ino, size, mtimeMs }: Stats, before: State): boolean =>
  before?.kind === "file" &&
  before.size !== undefined &&
  size < before.size &&
  before.identity === fileIdentityOf(ino, before.size, mtimeMs);

/**
 * When a path changed, given that it did after `since`. For one that is gone, the nearest folder that is left tells,
 * and for one that came with its folder, that folder does, if it is among those that `isFollowed`.
 */
export function changedAt(
  pass: DiskPass,
  path: string,
  since: number,
  isFollowed: (path: string) => boolean,
  before: State = null,
): number {
  const own = pass.stats(path);
  const time = Math.max(own?.ctimeMs ?? 0, (mayBeDatabase(own) && pass.stats(`${path}-wal`)?.ctimeMs) || 0);
  if (time >= since - CLOCK_TICK_MS) return Math.min(Math.max(time, since), Date.now());
  if (own && isBeingTruncated(own, before)) return Date.now();
  const climbs = path !== "/" && (!own || isFollowed(parentOf(path)));
  return climbs ? changedAt(pass, parentOf(path), since, isFollowed) : since;
}

/** A SQLite file is made of whole pages. */
const mayBeDatabase = (stats: Stats | undefined): boolean =>
  stats?.isFile() === true && stats.size > 0 && stats.size % 512 === 0;

/** As `settledStamp`, for a file's content. A database that has a log changes without its file. */
export function contentStamp(path: string, stats: Stats): string | undefined {
  const log = mayBeDatabase(stats) ? statsOf(`${path}-wal`) : undefined;
  const [own, ofLog] = [settledStamp(stats), log ? settledStamp(log) : ""];
  return own === undefined || ofLog === undefined ? undefined : own + ofLog;
}
