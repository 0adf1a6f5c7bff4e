// Reading entries by number, whichever file holds them. Nothing here checks the chain: `verify.ts` does.
import { join } from "node:path";
import { codeOf, VantaError } from "../platform/errors.ts";
import { parseEntry } from "./chain.ts";
import type { AuditEntry } from "./event.ts";
import type { LogPlace, readHead } from "./head.ts";
import { lastLineOf, slicesOf } from "./lines.ts";
import { EVENTS, openIfThere, readSegment, type Segment, segmentsAfter } from "./segments.ts";

/** The events numbered `first` to `last`, both included. */
export interface Range {
  first: number;
  last: number;
}

/** What a reader needs of an open log. */
export interface ReadableLog {
  readonly place: LogPlace;
  /** The chain's id, and the events that are kept. */
  readonly extent: Range & { id: string };
}

export const extentOf = (head: ReturnType<typeof readHead>): ReadableLog["extent"] =>
  typeof head === "object"
    ? { id: head.facts.id, first: head.facts.start.seq + 1, last: head.marks.written.seq }
    : { id: "", first: 1, last: 0 };

/** One file of a log; without a segment, it is `events.jsonl`. */
export interface Part extends Range {
  segment?: Segment;
}

/** Oldest first. True only until the next append, which may roll: read a part at once, or ask again. */
export function partsOf({ place, extent }: ReadableLog): Part[] {
  let { first } = extent;
  const parts: Part[] = [];
  for (const segment of segmentsAfter(place.dir, first - 1).filter(({ last }) => last <= extent.last)) {
    parts.push({ first, last: segment.last, segment });
    first = segment.last + 1;
  }
  return first > extent.last ? parts : [...parts, { first, last: extent.last }];
}

export const partHolding = (log: ReadableLog, seq: number): Part | undefined =>
  partsOf(log).find(({ first, last }) => first <= seq && seq <= last);

/**
 * A part's entries, oldest first, a slice at a time. Only lines that match every clue are parsed. A file that is
 * missing or damaged gives what it can, so that the rest of the log stays readable.
 */
export async function* entriesIn(dir: string, part: Part, clues: RegExp[] = []): AsyncGenerator<AuditEntry[]> {
  try {
    for await (const slice of slicesIn(dir, part)) {
      const reached = parseEntry(lastLineOf(slice))?.seq;
      if (reached !== undefined && reached < part.first) continue;
      const entries = linesMatching(slice, clues).map(parseEntry);
      yield entries.filter(
        (entry): entry is AuditEntry => !!entry && entry.seq >= part.first && entry.seq <= part.last,
      );
      if (reached !== undefined && reached >= part.last) return;
    }
  } catch (error) {
    if (!isDamage(error)) throw error;
  }
}

const isDamage = (error: unknown): boolean => error instanceof VantaError || /^(Z_|ENOENT)/.test(codeOf(error) ?? "");

async function* slicesIn(dir: string, { segment }: Part): AsyncGenerator<Buffer> {
  if (segment) return yield* readSegment(segment);
  const fd = openIfThere(join(dir, EVENTS));
  if (fd !== undefined) yield* slicesOf(fd, false);
}

function linesMatching(slice: Buffer, clues: RegExp[]): string[] {
  // Latin-1 is decoded by a plain copy, and will do for the clues.
  const bytes = clues.length > 0 ? slice.toString("latin1") : "";
  if (!clues.every((clue) => clue.test(bytes))) return [];
  return slice
    .toString()
    .split("\n")
    .filter((line) => line !== "" && clues.every((clue) => clue.test(line)));
}
