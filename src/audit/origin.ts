// Which head a log belongs to: this project's, or that of the project it was moved or copied from.
import { lstatSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { readText } from "../platform/files.ts";
import { parseEntry } from "./chain.ts";
import { type Head, type LogPlace, type Mark, randomId, readHead } from "./head.ts";
import { isUnfinished, lastLineOf, slicesOfSync } from "./lines.ts";
import { EVENTS, exists, ID } from "./segments.ts";

export type Origin =
  | { kind: "here"; head: Head }
  | { kind: "moved" | "copied"; head: Head; from: string; stateDir: string; reached: number }
  | { kind: "missing" | "damaged" };

/** Changes nothing. The id in the log's folder only says where to look: the chain must still fit the head found. */
export function originOf({ dir, stateDir }: LogPlace): Origin {
  const head = readHead(stateDir);
  if (typeof head === "object") return { kind: "here", head };
  const id = idIn(dir);
  if (head === "damaged" || id === undefined) return { kind: head };
  for (const project of readdirSync(dirname(stateDir), { withFileTypes: true })) {
    const otherState = join(dirname(stateDir), project.name);
    const other = project.isDirectory() ? readHead(otherState) : "missing";
    if (typeof other !== "object" || other.facts.id !== id || other.facts.dir === undefined) continue;
    const source = { from: other.facts.dir, stateDir: otherState, reached: other.marks.written.seq };
    // While the old project stands it keeps its head, so that carrying its log away shows there as a deleted log.
    if (!exists(dirname(source.from))) return { kind: "moved", head: other, ...source };
    const end = lastMark(dir) ?? { ...other.facts.start, bytes: 0 };
    const marks = { written: end, synced: end, boot: 0 };
    return { kind: "copied", head: { marks, facts: { ...other.facts, id: randomId() } }, ...source };
  }
  return { kind: "missing" };
}

export function idIn(dir: string): string | undefined {
  const stats = lstatSync(join(dir, ID), { throwIfNoEntry: false });
  return stats?.isFile() && stats.size < 128 ? readText(join(dir, ID))?.trim() : undefined;
}

function lastMark(dir: string): Mark | undefined {
  const path = join(dir, EVENTS);
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  let mark: Mark | undefined;
  let bytes = 0;
  for (const slice of slicesOfSync(path)) {
    bytes += slice.length;
    const entry = isUnfinished(slice) ? undefined : parseEntry(lastLineOf(slice));
    if (entry) mark = { seq: entry.seq, h: entry.h, bytes };
  }
  return mark;
}

/** True when the log in `dir` was written on this machine, for a project that has since been moved or copied here. */
export const cameFromAnotherProject = (place: LogPlace): boolean => "from" in originOf(place);
