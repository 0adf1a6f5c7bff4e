// Puts files back. Each changes in one step, so that after a crash the same undo can simply be run again.
import {
  chmodSync,
  closeSync,
  constants,
  lchownSync,
  linkSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { childOf, isWithin, parentOf } from "../../core/scope/paths.ts";
import { messageOf, VantaError } from "../../platform/errors.ts";
import type { WorkTree } from "../context.ts";
import { raw } from "../disk/names.ts";
import { yieldToOthers } from "../disk/pace.ts";
import { isDatabase, SIDECARS } from "../disk/sqlite.ts";
import { DiskPass, statsOf } from "../disk/stats.ts";
import { labelOf } from "../labels.ts";
import { type FileState, same, sameContent } from "../state.ts";
import type { Move } from "./move.ts";

/** Always the same name, so that a second run clears away what a crash left. */
const DRAFT = ".vanta-undo.tmp";

/** Checked again at the last moment: the plan may be seconds old. */
function assertUnmoved({ path, stats, now, to }: Move): void {
  const disk = new DiskPass();
  if (!disk.isFolder(parentOf(path))) throw new VantaError("conflict", "it is no longer in a plain folder");
  const current = disk.stats(path);
  const isFolder = now?.kind === "folder";
  const isSame = isFolder ? current?.isDirectory() : current?.ino === stats?.ino && current?.size === stats?.size;
  // Writing one name of a file changes the others.
  const isShared = to?.kind === "file" && to.shared !== undefined && to.shared === current?.ino;
  if (!isShared && (!isSame || (!isFolder && current?.mtimeMs !== stats?.mtimeMs))) {
    throw new VantaError("conflict", "it changed during the restore");
  }
}

/** A copy holds what was in the database's log, and a later log would be applied on top of it. */
function removeSidecars(path: string): void {
  if (isDatabase(path)) for (const ending of SIDECARS) rmSync(raw(path + ending), { force: true });
}

class FileRestorer {
  readonly #tree: WorkTree;
  /** For each inode that had several names, one that holds the restored content. */
  readonly #names = new Map<number, string>();
  readonly #nameCounts = new Map<number, number>();

  constructor(tree: WorkTree, otherNames: string[]) {
    this.#tree = tree;
    for (const path of otherNames) {
      const inode = statsOf(path)?.ino ?? 0;
      this.#names.set(inode, path);
      this.#nameCounts.set(inode, (this.#nameCounts.get(inode) ?? 0) + 1);
    }
  }

  remove(move: Move): void {
    assertUnmoved(move);
    if (move.now?.kind === "folder") rmdirSync(raw(move.path));
    else {
      removeSidecars(move.path);
      unlinkSync(raw(move.path));
    }
    Object.assign(move, { now: null, stats: undefined });
  }

  async put(move: Move): Promise<void> {
    const { path, now, to, source } = move;
    assertUnmoved(move);
    if (source) {
      assertUnmoved(source);
      renameSync(raw(source.path), raw(path));
      Object.assign(source, { now: null, stats: undefined });
    } else if (to?.kind === "folder") {
      if (now?.kind !== "folder") mkdirSync(raw(path), to.mode | 0o700);
    } else if (to?.kind === "file" && sameContent(now, to)) {
      chmodSync(raw(path), to.mode);
    } else {
      const draft = raw(childOf(parentOf(path), DRAFT));
      rmSync(draft, { force: true });
      try {
        if (to?.kind === "link") symlinkSync(raw(to.target), draft);
        if (to?.kind !== "file" || (await this.#draftFile(move, to, draft))) renameSync(draft, raw(path));
      } finally {
        rmSync(draft, { force: true });
      }
    }
  }

  /** False when the file has been written in place, and the draft is not needed. */
  async #draftFile(move: Move, to: FileState, draft: string | Buffer): Promise<boolean> {
    const { path, stats } = move;
    const { objects } = this.#tree.store;
    // A name outside the project was changed too, which a new file in the place of this one would not undo.
    const isInPlace =
      stats !== undefined && stats.ino === to.shared && stats.nlink > (this.#nameCounts.get(stats.ino) ?? 0);
    const other = to.shared === undefined || isInPlace ? undefined : this.#names.get(to.shared);
    const otherStats = other === undefined ? undefined : statsOf(other);
    if (other && otherStats?.isFile() && same(await objects.identify(other, otherStats), to)) {
      linkSync(raw(other), draft);
      return true;
    }
    const fd = openSync(draft, constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL, 0o600);
    try {
      for (const piece of objects.read(to.hash ?? "")) {
        writeFileSync(fd, piece);
        await yieldToOthers();
      }
    } finally {
      closeSync(fd);
    }
    assertUnmoved(move);
    removeSidecars(path);
    if (isInPlace) await copyFile(draft, raw(path));
    const written = isInPlace ? raw(path) : draft;
    const owner = stats ?? statsOf(parentOf(path));
    if (owner && process.getuid?.() === 0) lchownSync(written, owner.uid, owner.gid);
    chmodSync(written, to.mode);
    if (to.shared !== undefined) this.#names.set(to.shared, path);
    return !isInPlace;
  }
}

/** Gives a sentence for each path that failed. */
export async function putFiles(tree: WorkTree, moves: Move[], otherNames: string[]): Promise<Map<Move, string>> {
  const restorer = new FileRestorer(tree, otherNames);
  const failures = new Map<Move, string>();
  async function each(order: Move[], work: (move: Move) => unknown): Promise<void> {
    for (const move of order) {
      try {
        if (!failures.has(move)) await work(move);
      } catch (error) {
        for (const failed of move.source ? [move, move.source] : [move]) {
          failures.set(failed, `${labelOf(tree, failed.path)}: ${messageOf(error)}`);
        }
      }
      await yieldToOthers();
    }
  }
  const setMode = (path: string, mode: number): unknown => new DiskPass().isFolder(path) && chmodSync(raw(path), mode);
  const changesKind = ({ now, to }: Move): boolean =>
    now !== null && (now.kind === "folder") !== (to?.kind === "folder");
  const deepestFirst = moves.toReversed();
  const carried = moves.filter(({ isCarried }) => isCarried);
  const holdsCarried = ({ path }: Move): boolean => carried.some((move) => isWithin(move.path, path));
  const goes = (move: Move): boolean => move.now !== null && (move.to === null || changesKind(move));
  const remove = (move: Move): void => restorer.remove(move);
  const put = (move: Move): Promise<void> => restorer.put(move);

  // A folder's own mode comes last, since it may forbid changing what is in it.
  await each(moves, ({ path, now }) => now?.kind === "folder" && setMode(path, now.mode | 0o700));
  await each(
    deepestFirst.filter((move) => goes(move) && !holdsCarried(move)),
    remove,
  );
  const comesFirst = (move: Move): boolean =>
    move.source !== undefined || (move.to?.kind === "folder" && !move.isCarried);
  await each(moves.filter(comesFirst), put);
  await each(
    deepestFirst.filter((move) => goes(move) && holdsCarried(move)),
    remove,
  );
  await each(
    moves.filter((move) => move.to && !comesFirst(move)),
    put,
  );
  await each(deepestFirst, ({ path, to }) => to?.kind === "folder" && setMode(path, to.mode));
  return failures;
}
