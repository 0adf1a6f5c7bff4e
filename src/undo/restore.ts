// Puts paths back. Each changes in one step, so that after a crash the same undo can simply be run again.
import {
  chmodSync,
  constants,
  lchownSync,
  lstatSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { childOf, parentOf } from "../core/scope/paths.ts";
import { codeOf, messageOf, VantaError } from "../platform/errors.ts";
import type { Step } from "./history.ts";
import type { Objects } from "./objects.ts";
import { breathe } from "./pace.ts";
import { type Place, summaryOf } from "./place.ts";
import type { Move } from "./plan.ts";
import { type Change, type FileState, hashOf, Looker, same, sameContent } from "./state.ts";

/** Always the same name, so that a second run clears away what a crash left. */
const DRAFT = ".vanta-undo.tmp";

/** Checked again at the last moment: the plan may be seconds old. */
function assertUnmoved({ path, stats, now, to }: Move): void {
  const looker = new Looker();
  if (!looker.isFolder(parentOf(path))) throw new VantaError("conflict", "it is no longer in a plain folder");
  const current = looker.stats(path);
  const isFolder = now?.kind === "folder";
  const isSame = isFolder ? current?.isDirectory() : current?.ino === stats?.ino && current?.size === stats?.size;
  // Writing one name of a file changes the others.
  const isShared = to?.kind === "file" && to.shared !== undefined && to.shared === current?.ino;
  if (!isShared && (!isSame || (!isFolder && current?.mtimeMs !== stats?.mtimeMs))) {
    throw new VantaError("conflict", "it changed during the restore");
  }
}

async function putFile(objects: Objects, move: Move, to: FileState): Promise<void> {
  const { path, stats, now } = move;
  if (sameContent(now, to)) return chmodSync(path, to.mode);
  const draft = childOf(parentOf(path), DRAFT);
  rmSync(draft, { force: true });
  try {
    await copyFile(objects.pathOf(to.hash ?? ""), draft, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    if (!sameContent(await objects.stateOf(draft, lstatSync(draft), "hash"), to)) {
      throw new VantaError("unavailable", "its copy is damaged");
    }
    assertUnmoved(move);
    // A file with several names was changed under all of them, which a new file in its place would not undo.
    const inPlace = to.shared !== undefined && to.shared === stats?.ino;
    if (inPlace) await copyFile(draft, path);
    const written = inPlace ? path : draft;
    chmodSync(written, to.mode);
    if (stats && process.getuid?.() === 0) lchownSync(written, stats.uid, stats.gid);
    if (!inPlace) renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

async function put(objects: Objects, move: Move): Promise<void> {
  const { path, now, to } = move;
  assertUnmoved(move);
  if (to?.kind === "file") return putFile(objects, move, to);
  if (to?.kind === "link") {
    const draft = childOf(parentOf(path), DRAFT);
    rmSync(draft, { force: true });
    symlinkSync(to.target, draft);
    renameSync(draft, path);
  } else if (to?.kind === "folder" && now?.kind !== "folder") {
    mkdirSync(path, to.mode | 0o700);
  }
}

/** Gives the paths that stay because they are folders with other files in them. Throws if any other failed. */
async function apply({ store, scope }: Place, moves: Move[]): Promise<string[]> {
  const occupied: string[] = [];
  const failures: string[] = [];
  const pending = new Set(moves);
  async function each(order: Move[], work: (move: Move) => unknown): Promise<void> {
    for (const move of order) {
      try {
        if (pending.has(move)) await work(move);
      } catch (error) {
        pending.delete(move);
        if (codeOf(error) === "ENOTEMPTY") occupied.push(move.path);
        else failures.push(`${scope.show(move.path)}: ${messageOf(error)}`);
      }
      await breathe();
    }
  }
  const remove = (move: Move): void => {
    assertUnmoved(move);
    if (move.now?.kind === "folder") rmdirSync(move.path);
    else unlinkSync(move.path);
    Object.assign(move, { now: null, stats: undefined });
  };
  const isInTheWay = ({ now, to }: Move): boolean =>
    now !== null && (to === null || (now.kind === "folder") !== (to.kind === "folder"));
  const setMode = (path: string, mode: number): unknown => new Looker().isFolder(path) && chmodSync(path, mode);
  const deepestFirst = moves.toReversed();
  // A folder's own mode comes last, since it may forbid changing what is in it.
  await each(moves, ({ path, now }) => now?.kind === "folder" && setMode(path, now.mode | 0o700));
  await each(deepestFirst.filter(isInTheWay), remove);
  await each(
    moves.filter(({ to }) => to),
    (move) => put(store.objects, move),
  );
  await each(deepestFirst, ({ path, to }) => to?.kind === "folder" && setMode(path, to.mode));
  if (failures.length > 0) {
    throw new VantaError(
      "conflict",
      `${failures.length} of ${moves.length} paths were not restored: ${failures.slice(0, 3).join("; ")}`,
    );
  }
  return occupied;
}

/** Keeps a copy of all that the moves replace, as a step of its own, and then makes them. */
export async function restore(
  place: Place,
  moves: Move[],
  text: string,
  undone: Step[],
): Promise<{ redo: number; occupied: string[] }> {
  const { store, history, limits, world } = place;
  const replaced = moves.filter(({ now, to }) => !sameContent(now, to));
  const bytes = await store.costOf(replaced.map(({ path, stats }) => [path, stats]));
  return store.withRoom(
    limits,
    bytes,
    async (kept) => {
      const changes: Change[] = [];
      for (const { path, stats, now, to } of moves) {
        const before = await store.objects.stateOf(path, stats, sameContent(now, to) ? "skip" : kept);
        if (!same(before, now)) throw new VantaError("conflict", `${path} is changing; nothing was restored`);
        changes.push({ path, before, left: [to] });
        await breathe();
      }
      const step = await history.add({ kind: "undo", at: Date.now(), root: world.root, text }, changes);
      history.amend(step, summaryOf(place, changes));
      const occupied = await apply(place, moves);
      history.amend(step, { undoes: undone.map(({ id }) => id) });
      return { redo: step.id, occupied };
    },
    // Making room may drop the very step that is being undone.
    new Set(moves.flatMap(({ to }) => hashOf(to) ?? [])),
  );
}
