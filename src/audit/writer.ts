// The open end of a chain. Each line is written before `write` returns, then the head; both are synced in groups.
import type { KeyObject } from "node:crypto";
import {
  closeSync,
  constants,
  fdatasync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  lstatSync,
  readSync,
  renameSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { makePrivateFolder, openPlain, syncFolder } from "../platform/files.ts";
import { extend, type Link } from "./chain.ts";
import { fitForLog } from "./contents.ts";
import { bootTime, findTail } from "./crash.ts";
import type { AuditEntry, AuditEvent, DatedEvent } from "./event.ts";
import { type Facts, type Head, headFile, type LogPlace, type Mark, type Marks, marksLine, writeHead } from "./head.ts";
import { NEWLINE } from "./lines.ts";
import { EVENTS, SEGMENTS, segmentEndingAt } from "./segments.ts";

const SEGMENT_BYTES = 8 * 1024 * 1024;
const SYNC_DELAY_MS = 50;

const sync = promisify(fdatasync);

export const dated = (event: AuditEvent): DatedEvent => [Math.floor(Date.now() / 1000), event];

export class Writer {
  #facts: Facts;
  readonly #place: LogPlace;
  readonly #key: KeyObject;
  readonly #path: string;
  readonly #onRoll: () => void;
  #marks: Marks;
  #events = -1;
  #inode = 0;
  #unexpectedSize: number | undefined;
  #head = -1;
  #syncTimer: NodeJS.Timeout | undefined;
  /** Descriptors wait for this before they close, or a sync in flight could meet another file under the same number. */
  #syncing: Promise<void> | undefined;
  #syncFailed = false;
  #closed = false;

  /** Always goes on from the head, whatever the file holds: that is why appending cannot heal a cut or an edit. */
  constructor(place: LogPlace, key: KeyObject, { marks, facts }: Head, onRoll: () => void) {
    this.#place = place;
    this.#key = key;
    this.#path = join(place.dir, EVENTS);
    this.#onRoll = onRoll;
    this.#facts = facts;
    this.#marks = marks;
    try {
      this.#openEvents();
      this.#head = openPlain(headFile(place.stateDir), constants.O_WRONLY);
      this.#recover();
    } catch (error) {
      this.#release(this.#events, this.#head);
      throw error;
    }
  }

  get end(): Mark {
    return this.#marks.written;
  }

  get head(): Head {
    return { marks: this.#marks, facts: this.#facts };
  }

  /** False once something else has replaced, cut, extended or deleted the file, or the disk has failed to sync it. */
  isCurrent(): boolean {
    const stats = lstatSync(this.#path, { throwIfNoEntry: false });
    return (
      stats?.ino === this.#inode &&
      stats.size === (this.#unexpectedSize ?? this.end.bytes) &&
      !this.#syncFailed &&
      !this.#closed
    );
  }

  append(event: AuditEvent): AuditEntry {
    return this.appendAll([dated(event)])[0] as AuditEntry;
  }

  /** Writes all of the events or none. */
  appendAll(events: DatedEvent[]): AuditEntry[] {
    if (this.#unexpectedSize !== undefined) this.#noteChange(this.#unexpectedSize);
    const entries: AuditEntry[] = [];
    let lines = "";
    for (const [ts, event] of events) {
      const [entry, line] = extend(this.#key, entries.at(-1) ?? this.end, ts, fitForLog(event));
      entries.push(entry);
      lines += line;
    }
    const last = entries.at(-1);
    if (last) this.#write(lines, last);
    return entries;
  }

  /** Changes what the head says of the chain, once every event so far is on disk. */
  amend(changes: Partial<Facts>): void {
    fdatasyncSync(this.#events);
    const head = { marks: { ...this.#marks, synced: this.end }, facts: { ...this.#facts, ...changes } };
    writeHead(this.#place.stateDir, head);
    const replaced = this.#head;
    this.#head = openPlain(headFile(this.#place.stateDir), constants.O_WRONLY);
    this.#release(replaced);
    this.#marks = head.marks;
    this.#facts = head.facts;
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#syncTimer);
    try {
      if (this.end.seq > this.#marks.synced.seq) this.#syncNow();
    } catch {
      // The head goes on saying that these events may not have reached the disk, which is true.
    }
    this.#release(this.#events, this.#head);
  }

  #openEvents(): void {
    const previous = this.#events;
    this.#events = openPlain(this.#path, constants.O_RDWR | constants.O_APPEND | constants.O_CREAT);
    this.#inode = fstatSync(this.#events).ino;
    this.#release(previous);
  }

  #recover(): void {
    const { written, synced } = this.#marks;
    const { end, debrisBytes } = findTail(this.#place.dir, this.#key, this.#marks);
    if (debrisBytes > 0) ftruncateSync(this.#events, end.bytes);
    this.#marks = { written: end, synced, boot: bootTime() };
    const { size } = fstatSync(this.#events);
    if (size !== end.bytes) this.#unexpectedSize = size;
    const lost = Math.max(0, written.seq - end.seq);
    if (debrisBytes > 0 || lost > 0) {
      const event = `recovered from a crash: removed ${debrisBytes} unfinished bytes; ${lost} events had not reached the disk`;
      this.append({ kind: "log", event });
    }
    if (this.end.seq > synced.seq || this.end.bytes !== synced.bytes) this.#syncNow();
  }

  /** Left until the next event, so that a change which is undone before then leaves the log whole. */
  #noteChange(size: number): void {
    const event = `${EVENTS} was changed from outside: it had ${this.end.bytes} bytes, and was found with ${size}`;
    const lastByte = Buffer.of(NEWLINE);
    if (size > 0) readSync(this.#events, lastByte, 0, 1, size - 1);
    const added = lastByte[0] === NEWLINE ? 0 : writeSync(this.#events, "\n");
    this.#marks = { ...this.#marks, written: { ...this.end, bytes: size + added } };
    this.#unexpectedSize = undefined;
    this.append({ kind: "log", event });
  }

  #write(lines: string, { seq, h }: Link): void {
    if (this.end.bytes >= SEGMENT_BYTES) this.#roll();
    const before = this.end.bytes;
    try {
      writeFileSync(this.#events, lines);
      this.#mark({ ...this.#marks, written: { seq, h, bytes: before + Buffer.byteLength(lines) } });
    } catch (error) {
      ftruncateSync(this.#events, before);
      throw error;
    }
    this.#syncSoon();
  }

  #mark(marks: Marks): void {
    writeSync(this.#head, marksLine(marks), 0);
    this.#marks = marks;
  }

  #roll(): void {
    const { dir } = this.#place;
    const folder = makePrivateFolder(join(dir, SEGMENTS));
    this.#syncNow();
    renameSync(this.#path, segmentEndingAt(dir, this.end.seq).path);
    this.#openEvents();
    for (const path of [folder, dir]) syncFolder(path);
    this.#marks = { ...this.#marks, written: { ...this.end, bytes: 0 } };
    this.#syncNow();
    this.#onRoll();
  }

  #syncNow(): void {
    fdatasyncSync(this.#events);
    this.#mark({ ...this.#marks, synced: this.end });
    fdatasyncSync(this.#head);
  }

  #syncSoon(): void {
    this.#syncTimer ??= setTimeout(() => {
      this.#syncing = this.#syncGroup()
        .catch(() => {
          this.#syncFailed = true;
        })
        .finally(() => {
          this.#syncing = undefined;
        });
    }, SYNC_DELAY_MS).unref();
  }

  async #syncGroup(): Promise<void> {
    const synced = this.end;
    await sync(this.#events);
    if (this.#closed) return;
    if (synced.seq > this.#marks.synced.seq) this.#mark({ ...this.#marks, synced, boot: bootTime() });
    await sync(this.#head);
    this.#syncTimer = undefined;
    if (!this.#closed && this.end.seq > this.#marks.synced.seq) this.#syncSoon();
  }

  #release(...descriptors: number[]): void {
    for (const fd of descriptors.filter((each) => each >= 0)) {
      if (this.#syncing) this.#syncing.then(() => closeSync(fd)).catch(() => {});
      else closeSync(fd);
    }
  }
}
