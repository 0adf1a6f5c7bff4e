// Checks a log against its head. It changes nothing, needs no kernel, and may run while one appends.
import { createHash, type KeyObject } from "node:crypto";
import { closeSync } from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf } from "../platform/errors.ts";
import { stampOf } from "../platform/files.ts";
import { follow, type Link, parseEntry } from "./chain.ts";
import { isHole, vouchedFor } from "./crash.ts";
import { holdsEvents } from "./earlier.ts";
import type { ChainState } from "./event.ts";
import { type Facts, type Head, headFile, idOf, keyFile, type LogPlace, readKey } from "./head.ts";
import { isUnfinished, linesOf, slicesOf } from "./lines.ts";
import { spareOf } from "./moving.ts";
import { originOf } from "./origin.ts";
import { inTurns, referenceReader } from "./reference/load.ts";
import { EVENTS, exists, ID, openIfThere, readSegment, segmentsAfter } from "./segments.ts";

export const WAY_ON =
  ". Undo that if you can, or run `vanta audit restart`, which keeps these files and begins a new chain.";
const WAY_BACK = ". Vanta has a spare of this log, and goes on from that at the next action or `vanta doctor`.";

/** Where the chain stood after each segment that was found good, by its file's stamp and the link before it. */
export type Checked = Map<string, Link>;

export async function verifyLog(place: LogPlace, checked: Checked = new Map()): Promise<ChainState> {
  for (;;) {
    const before = shapeOf(place);
    try {
      return { intact: true, events: await countVerified(place, checked) };
    } catch (error) {
      // A roll, prune or restart at the wrong moment looks like damage, so look again.
      if (shapeOf(place) !== before) continue;
      const isRecoverable = !exists(join(place.dir, ID)) && exists(join(spareOf(place.stateDir), EVENTS));
      return { intact: false, problem: messageOf(error) + (isRecoverable ? WAY_BACK : WAY_ON) };
    }
  }
}

function shapeOf(place: LogPlace): string {
  const origin = originOf(place);
  const facts = origin.kind === "here" ? origin.head.facts : origin.kind;
  return JSON.stringify([facts, segmentsAfter(place.dir, 0).at(-1)]);
}

async function countVerified(place: LogPlace, checked: Checked): Promise<number> {
  const origin = originOf(place);
  if (origin.kind === "damaged") throw new Error(`the head, ${headFile(place.stateDir)}, is damaged`);
  if (!("head" in origin)) return countWithoutHead(place.dir);
  const { facts } = origin.head;
  if (facts.doubt) throw new Error(facts.doubt);
  const key = readKey(place.vantaHome);
  if (!key || idOf(key) !== facts.keyId) {
    throw new Error(`${keyFile(place.vantaHome)} is missing, or is not the key that this log was written with`);
  }
  const end = await walk(place.dir, key, origin.head, checked);
  if (facts.sealed) await checkSealed(place.dir, facts.sealed);
  return end.seq - facts.start.seq;
}

async function countWithoutHead(dir: string): Promise<number> {
  if (!holdsEvents(dir)) return 0;
  const unfit = await inTurns(referenceReader().whyNotInherited(dir));
  if (unfit) throw new Error(`${join(dir, EVENTS)} ${unfit}`);
  const reference = await inTurns(referenceReader().readReferenceLog(dir));
  if (reference.problem) throw new Error(`${join(dir, EVENTS)} ${reference.problem}`);
  if (reference.checked) return reference.events;
  throw new Error(`${join(dir, EVENTS)} has no audit.key to check it with; \`vanta doctor\` takes it in unchecked`);
}

async function walk(dir: string, key: KeyObject, { marks, facts }: Head, checked: Checked): Promise<Link> {
  const vouched = vouchedFor(marks);
  let link: Link = facts.start;

  /** Returns the number of good lines. */
  async function check(path: string, slices: AsyncIterable<Buffer>): Promise<number> {
    let number = 0;
    for await (const slice of slices) {
      // An append in progress, or one that a crash cut short.
      if (isUnfinished(slice) && link.seq >= vouched.seq && path.endsWith(EVENTS)) break;
      for (const line of linesOf(slice)) {
        const next = follow(key, link, line);
        if (!next && link.seq >= vouched.seq && isHole(line, marks)) return number;
        number++;
        if (!next) throw new Error(`${path} line ${number} ${diagnose(line, link.seq + 1)}`);
        if (next.seq === vouched.seq && next.h !== vouched.h) {
          throw new Error(
            `${path} line ${number} is not the line that the head records: this is another copy of the log`,
          );
        }
        link = next;
      }
    }
    return number;
  }

  // Opened first, so that a roll during the walk takes nothing away.
  const path = join(dir, EVENTS);
  const fd = openIfThere(path);
  try {
    for (const segment of segmentsAfter(dir, facts.start.seq)) {
      const name = exists(segment.path) ? segment.path : `${segment.path}.gz`;
      const stamp = `${stampOf(name)} ${link.h}`;
      link = checked.get(stamp) ?? link;
      if (checked.has(stamp)) continue;
      await check(name, readSegment(segment)).catch((error) => {
        throw codeOf(error) ? new Error(`${name} cannot be read after event ${link.seq}: ${messageOf(error)}`) : error;
      });
      if (link.seq !== segment.last) throw new Error(`${name} ends at event ${link.seq}: it was cut or renamed`);
      checked.set(stamp, link);
    }
  } catch (error) {
    if (fd !== undefined) closeSync(fd);
    throw error;
  }
  const lines = fd === undefined ? 0 : await check(path, slicesOf(fd, false));
  if (link.seq >= vouched.seq) return link;
  const cause = lines === 0 ? "the log was deleted or emptied" : "the tail was cut";
  throw new Error(`${path} line ${lines + 1} is missing: ${cause}, with ${range(link.seq + 1, vouched.seq)}`);
}

const range = (first: number, last: number): string =>
  first === last ? `event ${first}` : `events ${first} to ${last}`;

function diagnose(line: Buffer, expected: number): string {
  const text = line.toString();
  if (text.endsWith("\r") || text.startsWith("\ufeff")) return "was saved by an editor, with CRLF or a byte order mark";
  const seq = parseEntry(text)?.seq;
  if (seq === undefined) return text === "" ? "is blank" : "is not an event: it was damaged, cut short or inserted";
  if (seq === expected) return "was edited or forged";
  if (seq < expected) return `was inserted or moved: it is event ${seq}, where event ${expected} belongs`;
  return `is event ${seq}: ${range(expected, seq - 1)} should come before it, but went missing or moved`;
}

async function checkSealed(dir: string, { file, sha256, seq }: NonNullable<Facts["sealed"]>): Promise<void> {
  const fd = openIfThere(join(dir, file));
  const digest = createHash("sha256");
  if (fd !== undefined) for await (const slice of slicesOf(fd, false)) digest.update(slice);
  if (digest.digest("hex") === sha256) return;
  const reading = fd === undefined ? undefined : referenceReader().readReferenceLog(join(dir, file, ".."));
  const where = reading && (await inTurns(reading)).problem;
  throw new Error(`${join(dir, file)} was changed or deleted after event ${seq} sealed it${where ? `: ${where}` : ""}`);
}
