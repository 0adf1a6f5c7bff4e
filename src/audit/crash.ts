// Telling a crash from tampering. A crash can only spoil what the head does not yet vouch for.
import type { KeyObject } from "node:crypto";
import { lstatSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { follow } from "./chain.ts";
import type { Mark, Marks } from "./head.ts";
import { isUnfinished, linesOf, slicesOfSync } from "./lines.ts";
import { EVENTS, exists, segmentEndingAt } from "./segments.ts";

export const bootTime = (): number => Math.round(Date.now() / 1000 - uptime());

const rebooted = ({ boot }: Marks): boolean => Math.abs(bootTime() - boot) > 10;

/** The last line that must be there. Only the machine going down can lose what was written but not yet synced. */
export const vouchedFor = (marks: Marks): Mark => (rebooted(marks) ? marks.synced : marks.written);

/** After a power cut, the blocks of a file that never reached the disk read as zeros. */
export const isHole = (line: Buffer, marks: Marks): boolean => line.includes(0) && rebooted(marks);

export interface Tail {
  /** Where the chain goes on. */
  end: Mark;
  /** What a crash left after that, to be cut off. */
  debrisBytes: number;
}

/** Reads on from the head. Anything that a crash does not explain is left as it is, for `verify` to name. */
export function findTail(dir: string, key: KeyObject, marks: Marks): Tail {
  const path = join(dir, EVENTS);
  let end = vouchedFor(marks);
  // The kernel died in the middle of a roll.
  if (exists(segmentEndingAt(dir, end.seq).path)) end = { ...end, bytes: 0 };
  const size = lstatSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size <= end.bytes || !hasLineEndingAt(path, end)) return { end, debrisBytes: 0 };
  for (const slice of slicesOfSync(path, end.bytes)) {
    if (isUnfinished(slice)) break;
    for (const line of linesOf(slice)) {
      const link = follow(key, end, line);
      if (!link) return { end, debrisBytes: isHole(line, marks) ? size - end.bytes : 0 };
      end = { ...link, bytes: end.bytes + line.length + 1 };
    }
  }
  return { end, debrisBytes: size - end.bytes };
}

function hasLineEndingAt(path: string, { h, bytes }: Mark): boolean {
  if (bytes === 0) return true;
  const ending = `${h}"}\n`;
  const [slice] = slicesOfSync(path, bytes - ending.length);
  return slice?.toString("latin1") === ending;
}
