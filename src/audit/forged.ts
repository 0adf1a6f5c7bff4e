// Which lines of a broken log were not written by the kernel. `verify.ts` stops at the first fault; this goes on.
import { join } from "node:path";
import { follow, type Link, parseEntry } from "./chain.ts";
import { idOf, type LogPlace, readHead, readKey } from "./head.ts";
import { linesOf, slicesOf } from "./lines.ts";
import { EVENTS, openIfThere, readSegment, segmentsAfter } from "./segments.ts";

const MOST_NAMED = 1000;

async function* slicesIn(dir: string, after: number): AsyncGenerator<Buffer> {
  for (const segment of segmentsAfter(dir, after)) yield* readSegment(segment);
  const fd = openIfThere(join(dir, EVENTS));
  if (fd !== undefined) yield* slicesOf(fd, false);
}

/** The line after a gap is among them, as nothing is left to check it by. Undefined when it may be any line. */
export async function forgedIn({ dir, stateDir, vantaHome }: LogPlace): Promise<Link[] | undefined> {
  const [head, key] = [readHead(stateDir), readKey(vantaHome)];
  if (typeof head !== "object" || !key || idOf(key) !== head.facts.keyId) return undefined;
  const forged: Link[] = [];
  let [lastGood, previous] = [head.facts.start, head.facts.start];
  for await (const slice of slicesIn(dir, lastGood.seq)) {
    for (const line of linesOf(slice)) {
      // A line that was inserted stands between two that fit. One that was edited still has the hash that the next needs.
      const good = follow(key, lastGood, line) ?? follow(key, previous, line);
      const entry = good ?? parseEntry(line.toString());
      if (!entry) continue;
      previous = { seq: entry.seq, h: entry.h };
      if (good) lastGood = good;
      else if (forged.push(previous) > MOST_NAMED) return undefined;
    }
  }
  return forged;
}
