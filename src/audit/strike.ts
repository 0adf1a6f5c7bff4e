// Striking a value from a log. Every line is checked as it is copied, so a strike cannot launder an edit. The copy is
// chained anew with the same key and numbers, and ends in an event that records the strike.
import { createHash, type KeyObject } from "node:crypto";
import { readdirSync, renameSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { gunzipSync, gzip, gzipSync } from "node:zlib";
import { VantaError } from "../platform/errors.ts";
import { makePrivateFolder, readPlain, syncFolder, writeAtomic } from "../platform/files.ts";
import { encodingsOf } from "../secrets/value-index.ts";
import { extend, follow, type Link } from "./chain.ts";
import { bootTime } from "./crash.ts";
import type { AuditEntry } from "./event.ts";
import { formatHead, type Head, headFile, type LogPlace } from "./head.ts";
import { linesOf, slicesOfSync } from "./lines.ts";
import { EVENTS, exists, readSegment, SEGMENTS, type Segment } from "./segments.ts";
import { dated } from "./writer.ts";

const DRAFTS = "audit-striking";
const SEALED_DRAFT = "sealed";
/** Once this exists the strike is decided, and whoever next opens the log finishes it. */
const nextHeadFile = (stateDir: string): string => `${headFile(stateDir)}.struck`;

type Striker = (text: string) => string;

function strikerOf(value: string): Striker {
  const forms = [...new Set([value, ...encodingsOf(value)])];
  return (text) => forms.reduce((struck, form) => struck.replaceAll(form, "*".repeat(form.length)), text);
}

/** Gives a file's bytes without the value, or undefined when they do not hold it. Bytes that are not UTF-8 stay. */
function struckBytes(path: string, value: string): Buffer | undefined {
  const stored = readPlain(path);
  const isPacked = path.endsWith(".gz");
  const text = stored && (isPacked ? gunzipSync(stored) : stored).toString("latin1");
  const struck =
    text && strikerOf(value)(text).replaceAll(Buffer.from(value).toString("latin1"), "*".repeat(value.length));
  if (struck === undefined || struck === text) return undefined;
  return isPacked ? gzipSync(Buffer.from(struck, "latin1")) : Buffer.from(struck, "latin1");
}

/** For files that no chain covers. Returns whether it held the value. */
export function strikeFromFile(path: string, value: string): boolean {
  const bytes = struckBytes(path, value);
  if (bytes) writeAtomic(path, bytes);
  return bytes !== undefined;
}

export class Strike {
  /** How many events held the value. */
  events = 0;
  readonly #place: LogPlace;
  readonly #key: KeyObject;
  readonly #value: string;
  readonly #strike: Striker;
  readonly #drafts: string;
  #old: Link;
  #new: Link;

  constructor(place: LogPlace, key: KeyObject, start: Link, value: string) {
    this.#place = place;
    this.#key = key;
    this.#value = value;
    this.#strike = strikerOf(value);
    this.#old = this.#new = start;
    this.#drafts = join(place.dir, DRAFTS);
    this.discard();
    makePrivateFolder(this.#drafts);
  }

  /** The last event that has been copied. */
  get reached(): number {
    return this.#old.seq;
  }

  async copySegment(segment: Segment): Promise<void> {
    let lines = "";
    for await (const slice of readSegment(segment)) lines += this.#rechained(slice);
    if (this.events === 0) return;
    const draft = join(this.#drafts, `${basename(segment.path)}.gz`);
    await writeFile(draft, await promisify(gzip)(lines), { mode: 0o600, flush: true });
  }

  /** Copies the rest and decides the strike, with no pause, so nothing is appended in between. The log must be closed. */
  commit({ marks, facts }: Head, by: string): void {
    const { dir, stateDir } = this.#place;
    let lines = "";
    for (const slice of slicesOfSync(join(dir, EVENTS))) lines += this.#rechained(slice);
    if (this.#old.h !== marks.written.h) throw this.#broken();
    const sealedBytes = facts.sealed && struckBytes(join(dir, facts.sealed.file), this.#value);
    if (this.events === 0 && !sealedBytes) return;

    let { sealed } = facts;
    let event = `struck a value from ${this.events} events; until then the chain ended at event ${this.#old.seq} with the hash ${this.#old.h}`;
    if (sealed && sealedBytes) {
      sealed = { ...sealed, sha256: createHash("sha256").update(sealedBytes).digest("hex") };
      event += `; ${sealed.file} held it too, and now has the SHA-256 ${sealed.sha256}`;
      writeAtomic(join(this.#drafts, SEALED_DRAFT), sealedBytes);
    }
    const [{ seq, h }, record] = extend(this.#key, this.#new, ...dated({ kind: "log", event, by }));
    writeAtomic(join(this.#drafts, EVENTS), lines + record);
    const end = { seq, h, bytes: Buffer.byteLength(lines + record) };
    const head = { marks: { written: end, synced: end, boot: bootTime() }, facts: { ...facts, sealed } };
    writeAtomic(nextHeadFile(stateDir), formatHead(head));
  }

  /** Removes the drafts of a strike that was not decided. */
  discard(): void {
    if (!exists(nextHeadFile(this.#place.stateDir))) rmSync(this.#drafts, { recursive: true, force: true });
  }

  #rechained(slice: Buffer): string {
    let lines = "";
    for (const line of linesOf(slice)) {
      const link = follow(this.#key, this.#old, line);
      if (!link) throw this.#broken();
      this.#old = link;
      const { ts, seq: _seq, h: _h, ...event }: AuditEntry = JSON.parse(line.toString());
      const fields = Object.entries(event);
      const struck = fields.map(([name, value]) => [
        name,
        typeof value === "string" && name !== "kind" ? this.#strike(value) : value,
      ]);
      if (struck.some(([, value], at) => value !== fields[at]?.[1])) this.events++;
      const [entry, text] = extend(this.#key, this.#new, ts, Object.fromEntries(struck));
      this.#new = entry;
      lines += text;
    }
    return lines;
  }

  #broken(): Error {
    return new VantaError(
      "conflict",
      `the log changed after event ${this.#old.seq} while it was being read; nothing was struck`,
    );
  }
}

/** Puts the drafts of a decided strike in place. Cut short at any point, it can be run again. */
export function finishStrike({ dir, stateDir }: LogPlace): void {
  const nextHead = readPlain(nextHeadFile(stateDir))?.toString();
  if (nextHead === undefined) return;
  const drafts = join(dir, DRAFTS);
  const { sealed }: Head["facts"] = JSON.parse(nextHead.split("\n")[1] ?? "");
  for (const name of exists(drafts) ? readdirSync(drafts) : []) {
    const place = name === EVENTS ? EVENTS : name === SEALED_DRAFT && sealed ? sealed.file : join(SEGMENTS, name);
    if (name.endsWith(".gz")) rmSync(join(dir, place.slice(0, -3)), { force: true });
    renameSync(join(drafts, name), join(dir, place));
  }
  for (const folder of [join(dir, SEGMENTS), dir]) if (exists(folder)) syncFolder(folder);
  renameSync(nextHeadFile(stateDir), headFile(stateDir));
  rmSync(drafts, { recursive: true, force: true });
}
