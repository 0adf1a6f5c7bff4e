// The format of a line, and how it is tied to the line before it.
import { createHmac, type KeyObject } from "node:crypto";
import type { AuditEntry, AuditEvent } from "./event.ts";

/** A point in the chain: an entry's number and hash. */
export interface Link {
  seq: number;
  h: string;
}

const endingOf = (h: string): string => `,"h":"${h}"}`;
const ENDING_BYTES = endingOf("").length + 64;

const hashOf = (key: KeyObject, previous: Link, body: string | Buffer): string =>
  createHmac("sha256", key).update(previous.h).update(body).digest("hex");

/** The entry that follows `previous`, and its line. */
export function extend(key: KeyObject, previous: Link, ts: number, what: AuditEvent): [AuditEntry, string] {
  const { event, kind, ...details } = what;
  const entry = { ts, event, seq: previous.seq + 1, kind, ...details } as AuditEntry;
  const body = JSON.stringify(entry).slice(0, -1);
  entry.h = hashOf(key, previous, body);
  return [entry, `${body}${endingOf(entry.h)}\n`];
}

/** The line's own link, when it is the very line that followed `previous`. */
export function follow(key: KeyObject, previous: Link, line: Buffer): Link | undefined {
  const bodyBytes = line.length - ENDING_BYTES;
  if (bodyBytes < 0) return undefined;
  const h = hashOf(key, previous, line.subarray(0, bodyBytes));
  return line.toString("latin1", bodyBytes) === endingOf(h) ? { seq: previous.seq + 1, h } : undefined;
}

/** Reads a line without checking its hash. A damaged one gives undefined, and costs no other line. */
export function parseEntry(line: string): AuditEntry | undefined {
  try {
    const entry = JSON.parse(line);
    const texts = typeof entry.event === "string" && typeof entry.kind === "string" && typeof entry.h === "string";
    return texts && Number.isSafeInteger(entry.seq) && isTime(entry.ts) ? entry : undefined;
  } catch {
    return undefined;
  }
}

export const isTime = (ts: unknown): ts is number =>
  typeof ts === "number" && Number.isInteger(ts) && ts >= 0 && ts < 2 ** 33;
