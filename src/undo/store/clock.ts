import { readText, writeAtomic } from "../../platform/files.ts";
import { parseLine } from "./lines.ts";

export const DAY_MS = 86_400_000;
/** A longer gap since the store was last used may be a wrong clock. */
const LONGEST_PLAIN_GAP_MS = 3 * DAY_MS;

interface Reading {
  trusted: number;
  /** What the clock said when it was first seen to have jumped. */
  jumpedTo?: number;
}

/**
 * The time by which steps expire. A clock that has jumped ahead is believed only once it has run on for a day, so that
 * one which is put right erases nothing. `lastUsedAt` stands in for a store that has noted no time yet.
 */
export function advanceTrustedTime(file: string, lastUsedAt: number): number {
  const now = Date.now();
  const last = parseLine<Reading>(readText(file) ?? "") ?? { trusted: lastUsedAt };
  const sinceJump = now - (last.jumpedTo ?? now);
  const isBelieved = now - last.trusted <= LONGEST_PLAIN_GAP_MS || sinceJump >= DAY_MS;
  const next: Reading = isBelieved ? { trusted: now } : { ...last, jumpedTo: Math.min(now, last.jumpedTo ?? now) };
  try {
    writeAtomic(file, JSON.stringify(next));
  } catch {
    // A full disk must not keep the sweep from making room.
  }
  return next.trusted;
}
