import type { KeyObject } from "node:crypto";
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, VantaError } from "../platform/errors.ts";
import { RecentMap } from "../platform/recent.ts";
import { setAside } from "./earlier.ts";
import type { AuditEntry, AuditEvent, ChainState } from "./event.ts";
import { createKey, type LogPlace, newHead, readHead, readKey, writeHead } from "./head.ts";
import { keepSpare } from "./moving.ts";
import { openLog } from "./opening.ts";
import { entriesIn, extentOf, partsOf, type ReadableLog } from "./read.ts";
import { inTurns, referenceReader } from "./reference/load.ts";
import { compress, exists, removeSegment, segmentsAfter } from "./segments.ts";
import { Strike } from "./strike.ts";
import { forgetSummaries, talliesOf } from "./summary.ts";
import { type Checked, verifyLog, WAY_ON } from "./verify.ts";
import { dated, type Writer } from "./writer.ts";

/** Each open log takes two descriptors. One that is closed opens again when it is next written. */
const openLogs = new RecentMap<AuditLog, true>(32, (_, log) => log.close());

/** A project's audit log. Only the kernel opens one; `docs/audit.md` describes the files. */
export class AuditLog implements ReadableLog {
  readonly place: LogPlace;
  /** Kept after it is closed, for what it knows of the head. */
  #writer: Writer | undefined;
  #chores: Promise<void> = Promise.resolve();
  #importing: Promise<void> = Promise.resolve();
  #stopChores = new AbortController();
  #striking: Promise<unknown> = Promise.resolve();
  #verifying: Promise<unknown> = Promise.resolve();
  readonly #checked: Checked = new Map();

  constructor(place: LogPlace) {
    this.place = place;
    try {
      this.#open();
    } catch {
      // Each append tries again, and is refused with the cause.
    }
  }

  get extent(): ReadableLog["extent"] {
    // Without a writer, as on a read-only disk, the log can still be read.
    return extentOf(this.#writer?.head ?? readHead(this.place.stateDir));
  }

  /** The events kept, by the head's account. */
  get count(): number {
    const { first, last } = this.extent;
    return last - first + 1;
  }

  /** Settles once a log that was found here has been taken in. Appending need not wait for that. */
  imported(): Promise<void> {
    return this.#importing;
  }

  append(event: AuditEvent): AuditEntry {
    return this.appendAll([event])[0] as AuditEntry;
  }

  /** Returns once the events are written. When it throws, none was, and the caller must refuse. */
  appendAll(events: AuditEvent[]): AuditEntry[] {
    try {
      return this.#open().appendAll(events.map(dated));
    } catch (error) {
      throw new VantaError("unavailable", `the audit log in ${this.place.dir} cannot be written: ${messageOf(error)}`);
    }
  }

  /** Checks take turns, and each skips the segments that are unchanged since an earlier one. */
  verify(): Promise<ChainState> {
    const state = this.#verifying.then(() => this.#importing).then(() => verifyLog(this.place, this.#checked));
    this.#verifying = state.catch(() => {});
    return state;
  }

  /** Deletes the oldest segments whose events are all older than `before`, up to event `limit`. Returns their count. */
  async prune(before: number, by: string, limit = Infinity): Promise<number> {
    await this.#chores;
    const { id, first } = this.extent;
    const state = await this.verify();
    if (!state.intact)
      throw new VantaError("conflict", `pruning would hide that the chain is broken: ${state.problem}`);
    let last: AuditEntry | undefined;
    for (const part of partsOf(this)) {
      if (!part.segment || part.last > limit) break;
      let newest = 0;
      let final = last;
      for await (const entries of entriesIn(this.place.dir, part)) {
        newest = Math.max(newest, ...entries.map(({ ts }) => ts));
        final = entries.at(-1) ?? final;
      }
      if (newest >= before) break;
      last = final;
    }
    if (!last || this.extent.id !== id || this.extent.first !== first) return 0;

    const { seq, h } = last;
    this.append({ kind: "log", event: `pruned events ${first} to ${seq}, the last of which had the hash ${h}`, by });
    const writer = this.#open();
    const { sealed } = writer.head.facts;
    const unsealed = sealed && sealed.seq <= seq;
    writer.amend({ start: { seq, h }, sealed: unsealed ? undefined : sealed });
    if (unsealed) rmSync(dirname(join(this.place.dir, sealed.file)), { recursive: true, force: true });
    for (const segment of segmentsAfter(this.place.dir, 0)) if (segment.last <= seq) removeSegment(segment);
    forgetSummaries(this, seq);
    keepSpare(this.place);
    return seq - first + 1;
  }

  /** Masks a value in every event, and logs that. Returns the number of events that held it. */
  strike(value: string, by: string): Promise<number> {
    const struck = this.#striking.then(() => this.#strike(value, by));
    this.#striking = struck.catch(() => {});
    return struck;
  }

  async #strike(value: string, by: string): Promise<number> {
    const state = await this.verify();
    if (!state.intact)
      throw new VantaError("conflict", `a strike would hide that the chain is broken: ${state.problem}`);
    const { start, id } = this.#open().head.facts;
    const strike = new Strike(this.place, readKey(this.place.vantaHome) as KeyObject, start, value);
    try {
      for (
        let next = segmentsAfter(this.place.dir, start.seq)[0];
        next;
        next = segmentsAfter(this.place.dir, strike.reached)[0]
      ) {
        await strike.copySegment(next);
      }
      const { head } = this.#open();
      if (head.facts.id !== id || head.facts.start.seq !== start.seq) {
        throw new VantaError("conflict", "the log was pruned or started again meanwhile; nothing was struck");
      }
      this.close();
      strike.commit(head, by);
    } finally {
      strike.discard();
    }
    this.#open();
    forgetSummaries(this, Infinity);
    return strike.events;
  }

  /** Sets the log's files aside and begins a new chain, whose first event says so. The numbering goes on. */
  async restart(by: string): Promise<AuditEntry> {
    const state = await this.verify();
    const { dir, stateDir, vantaHome } = this.place;
    const key = readKey(vantaHome) ?? createKey(vantaHome);
    const { last } = this.extent;
    this.close();
    forgetSummaries(this, Infinity);
    const folder = setAside(dir);
    writeHead(stateDir, newHead(key, last));
    const was = state.intact ? "was intact" : `was broken: ${state.problem.replace(WAY_ON, "")}`;
    const kept = folder ? `, and is kept in ${folder}` : "";
    return this.append({
      kind: "log",
      event: `started the log again; the one before ended at event ${last}${kept}. It ${was}`,
      by,
    });
  }

  close(): void {
    this.#stopChores.abort();
    this.#writer?.close();
    openLogs.delete(this);
  }

  #open(): Writer {
    if (!this.#writer?.isCurrent()) {
      this.close();
      this.#stopChores = new AbortController();
      this.#writer = openLog(this.place, () => this.#tidySegments());
      // An import that fails, as on a full disk, goes on at the next opening.
      this.#importing = this.#importFound(this.#writer, this.#stopChores.signal).catch(() => {});
      this.#tidySegments();
    }
    openLogs.set(this, true);
    return this.#writer;
  }

  async #importFound(writer: Writer, signal: AbortSignal): Promise<void> {
    const { importFrom } = writer.head.facts;
    if (importFrom === undefined) return;
    let copied = 0;
    for (const part of partsOf(this).filter(({ last }) => last > importFrom)) {
      for await (const entries of entriesIn(this.place.dir, { ...part, first: Math.max(part.first, importFrom + 1) })) {
        copied += entries.filter(({ inherited }) => inherited).length;
      }
    }
    await inTurns(referenceReader().importFound(this.place.dir, writer, copied), signal);
    keepSpare(this.place);
  }

  /** Counts and compresses new segments in the background. One that fails stays whole, for the next try. */
  #tidySegments(): void {
    const { signal } = this.#stopChores;
    keepSpare(this.place);
    const tidy = async (): Promise<void> => {
      for (const part of partsOf(this)) {
        if (signal.aborted || !part.segment || !exists(part.segment.path)) continue;
        await talliesOf(this, part);
        await compress(part.segment, signal);
        keepSpare(this.place);
      }
    };
    this.#chores = this.#chores.then(tidy).catch(() => {});
  }
}
