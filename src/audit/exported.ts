// How much of a log has been delivered to a backend. The exporter moves the position, and pruning stops at it.
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readText, writeAtomic } from "../platform/files.ts";
import { readHead } from "./head.ts";

/** Holds `SEQ CHAIN ADDRESS`. Another chain or another backend starts from the oldest event that is kept. */
const positionFile = (stateDir: string): string => join(stateDir, "audit-exported");

export function backlogOf(stateDir: string, to: string): { sent: number; waiting: number } {
  const head = readHead(stateDir);
  if (typeof head !== "object") return { sent: 0, waiting: 0 };
  const [seq, chain, address] = readText(positionFile(stateDir))?.split(" ") ?? [];
  const saved = chain === head.facts.id && address === to ? Number(seq) || 0 : 0;
  const sent = Math.max(saved, head.facts.start.seq);
  return { sent, waiting: Math.max(0, head.marks.written.seq - sent) };
}

/** Not synced: losing it only means that some events are sent again. */
export function savePosition(stateDir: string, position: { seq: number; chain: string; address: string }): void {
  const file = positionFile(stateDir);
  writeFileSync(`${file}.tmp`, `${position.seq} ${position.chain} ${position.address}`, { mode: 0o600 });
  renameSync(`${file}.tmp`, file);
}

/** Events that a backend refused for good. The position has moved past them, but they do not count as delivered. */
export interface Rejected {
  count: number;
  /** The first event of the first batch that held one. */
  first: number;
  /** What the backend said of the latest. */
  message: string;
  chain: string;
  address: string;
}

const rejectedFile = (stateDir: string): string => join(stateDir, "audit-rejected.json");

export function rejectedBy(stateDir: string, to: string): Rejected | undefined {
  const text = readText(rejectedFile(stateDir));
  if (text === undefined) return undefined;
  const saved: Rejected = JSON.parse(text);
  const head = readHead(stateDir);
  return typeof head === "object" && saved.chain === head.facts.id && saved.address === to ? saved : undefined;
}

export function noteRejected(stateDir: string, latest: Rejected): void {
  const { count = 0, first = latest.first } = rejectedBy(stateDir, latest.address) ?? {};
  writeAtomic(rejectedFile(stateDir), JSON.stringify({ ...latest, count: count + latest.count, first }));
}

/** Moves the position back, so that all from the first rejected batch on is sent again. */
export function retryRejected(stateDir: string, to: string): void {
  const rejected = rejectedBy(stateDir, to);
  if (rejected) savePosition(stateDir, { ...rejected, seq: rejected.first - 1 });
  rmSync(rejectedFile(stateDir), { force: true });
}
