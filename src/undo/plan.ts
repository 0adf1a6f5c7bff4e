// What a restore would do, given what is on the disk now.

import { isUtf8 } from "node:buffer";
import { closeSync, constants, existsSync, fstatSync, readFileSync, type Stats } from "node:fs";
import { parentOf } from "../core/scope/paths.ts";
import { openPlain } from "../platform/files.ts";
import { breathe } from "./pace.ts";
import type { Place } from "./place.ts";
import type { UndoChange, UndoSide } from "./protocol.ts";
import { type Change, hashOf, Looker, modeOf, type State, same, sameContent } from "./state.ts";

/** One path to be put back. */
export interface Move extends Pick<UndoChange, "conflict" | "blocked"> {
  path: string;
  stats?: Stats;
  now: State;
  to: State;
}

const MAX_SHOWN = 500;
const MAX_TEXT = 256 * 1024;
const MAX_TEXT_IN_ALL = 4 * 2 ** 20;

function conflictOf({ before, left }: Change, now: State): string | undefined {
  if (left.some((state) => same(state, now))) return undefined;
  // These are also what a restore that was cut short leaves behind.
  if (now?.kind === "folder" && before?.kind === "folder") return undefined;
  if (now === null && left.length > 0 && left.every((state) => state?.kind !== before?.kind)) return undefined;
  if (left.length === 0) return "it was changed while none of the agent's actions was running";
  if (now?.kind === "link") return "a link has appeared here since";
  return now ? "it has changed since" : "it has been deleted since";
}

/** Parents come before what is in them. */
export async function planMoves({ store, scope }: Place, changes: Change[]): Promise<Move[]> {
  const looker = new Looker();
  const moves = new Map<string, Move>();

  /** Makes sure that a folder will be there, or says what is in its way. */
  function obstacleAt(folder: string): Pick<Move, "conflict" | "blocked"> | undefined {
    const planned = moves.get(folder);
    if (looker.isFolder(folder)) return undefined;
    if (planned?.to?.kind === "folder")
      return planned.conflict ? { conflict: planned.conflict, blocked: planned.blocked } : undefined;
    const stats = looker.stats(folder);
    if (stats)
      return {
        conflict: `${scope.show(folder)} is now a ${stats.isSymbolicLink() ? "link" : "file"}, not a folder`,
        blocked: true,
      };
    const obstacle = obstacleAt(parentOf(folder));
    if (!obstacle) moves.set(folder, { path: folder, now: null, to: { kind: "folder", mode: 0o755 } });
    return obstacle;
  }

  for (const change of changes.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    await breathe();
    const { path, before: to } = change;
    const stats = looker.stats(path);
    const modeOnly = to?.kind === "file" && !to.hash;
    const now = await store.objects.stateOf(path, stats, modeOnly ? "skip" : "hash");
    if (same(now, to) || to?.kind === "other") continue;
    const hash = hashOf(to);
    const isLost =
      !sameContent(now, to) && (modeOnly || (hash !== undefined && !existsSync(store.objects.pathOf(hash))));
    const obstacle = isLost
      ? { conflict: "there is no copy of its content", blocked: true as const }
      : to && obstacleAt(parentOf(path));
    moves.set(path, { path, stats, now, to, conflict: conflictOf(change, now), ...obstacle });
  }
  return [...moves.values()];
}

function textOf(path: string): Pick<UndoSide, "text" | "withheld"> {
  const fd = openPlain(path, constants.O_RDONLY);
  try {
    if (fstatSync(fd).size > MAX_TEXT) return { withheld: "large" };
    const bytes = readFileSync(fd);
    return isUtf8(bytes) && !bytes.includes(0) ? { text: bytes.toString() } : { withheld: "binary" };
  } finally {
    closeSync(fd);
  }
}

/** The moves as a person is shown them. */
export async function showMoves({ store, scope }: Place, moves: Move[]): Promise<UndoChange[]> {
  const shown: UndoChange[] = [];
  let length = 0;
  const ordered = [...moves.filter(({ conflict }) => conflict), ...moves.filter(({ conflict }) => !conflict)];
  for (const { path, now, to, conflict, blocked } of ordered.slice(0, MAX_SHOWN)) {
    const sideOf = (state: State, file: string): UndoSide | undefined => {
      if (!state) return undefined;
      if (state.kind === "link") return { kind: "link", text: state.target };
      const side = { kind: state.kind === "folder" ? state.kind : "file", mode: modeOf(state) } as const;
      if (!hashOf(state) || sameContent(now, to) || !existsSync(file)) return side;
      if (scope.secret(path)) return { ...side, withheld: "secret" };
      const content = length > MAX_TEXT_IN_ALL ? { withheld: "large" as const } : textOf(file);
      length += content.text?.length ?? 0;
      return { ...side, ...content };
    };
    const restored = sideOf(to, store.objects.pathOf(hashOf(to) ?? ""));
    shown.push({ path: scope.show(path), now: sideOf(now, path), restored, conflict, blocked });
    await breathe();
  }
  return shown;
}
