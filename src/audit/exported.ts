// How much of a log has been delivered to a backend. The exporter moves the position, and pruning stops at it.
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../platform/files.ts";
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
