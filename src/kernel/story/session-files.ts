// One project's sessions on disk: an index in which a session's last line counts, and each session's prompts.
import { appendFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { strikeFromFile } from "../../audit/strike.ts";
import { makePrivateFolder, readText, writeAtomic } from "../../platform/files.ts";
import { sha256 } from "../../platform/hash.ts";
import type { SessionRecord } from "./protocol.ts";

const KEPT_MS = 90 * 24 * 3_600_000;
/** The index is rewritten once it has this many outdated lines. */
const MAX_OUTDATED = 2000;

export interface TurnStart {
  at: number;
  /** The number of the log's last event before it. */
  seq: number;
  prompt: string;
}

export const recordKeyOf = (agent: string | undefined, id: string): string => `${agent ?? ""} ${id}`;

/** Each row starts a line of its own, so half a row that a crash left spoils no other. */
const linesOf = (rows: object[]): string => rows.map((row) => `\n${JSON.stringify(row)}`).join("");

function rowsIn<Row>(path: string): Row[] {
  return (readText(path) ?? "").split("\n").flatMap((line) => {
    try {
      return line === "" ? [] : [JSON.parse(line)];
    } catch {
      return [];
    }
  });
}

export class SessionFiles {
  readonly records = new Map<string, SessionRecord>();
  readonly #dir: string;
  readonly #unsaved = new Set<SessionRecord>();
  #lines = 0;

  constructor(stateDir: string) {
    this.#dir = join(stateDir, "sessions");
    this.#load();
  }

  changed(record: SessionRecord): void {
    this.#unsaved.add(record);
  }

  save(): void {
    if (this.#unsaved.size === 0) return;
    const rows = [...this.#unsaved];
    this.#unsaved.clear();
    this.#append(this.#index, rows);
    this.#lines += rows.length;
    if (this.#lines > this.records.size + MAX_OUTDATED) this.#compact();
  }

  addTurn(record: SessionRecord, turn: TurnStart): void {
    this.#append(this.#turnsFile(record), [turn]);
  }

  turnsOf(record: SessionRecord): TurnStart[] {
    return rowsIn(this.#turnsFile(record));
  }

  /** Returns whether any prompt held the value. */
  strike(value: string): boolean {
    this.save();
    const held = readdirSync(makePrivateFolder(this.#dir)).filter((name) =>
      strikeFromFile(join(this.#dir, name), value),
    );
    this.#load();
    return held.length > 0;
  }

  get #index(): string {
    return join(this.#dir, "index.jsonl");
  }

  #turnsFile({ agent, id }: SessionRecord): string {
    return join(this.#dir, `${sha256(recordKeyOf(agent, id)).slice(0, 32)}.jsonl`);
  }

  #append(path: string, rows: object[]): void {
    makePrivateFolder(this.#dir);
    appendFileSync(path, linesOf(rows), { mode: 0o600 });
  }

  #load(): void {
    const rows = rowsIn<SessionRecord>(this.#index);
    this.#lines = rows.length;
    this.records.clear();
    for (const record of rows) this.records.set(recordKeyOf(record.agent, record.id), record);
    if ([...this.records.values()].some(isOld)) this.#compact();
  }

  #compact(): void {
    for (const [key, record] of this.records) {
      if (!isOld(record)) continue;
      rmSync(this.#turnsFile(record), { force: true });
      this.records.delete(key);
    }
    writeAtomic(this.#index, linesOf([...this.records.values()]));
    this.#lines = this.records.size;
  }
}

const isOld = ({ lastAt }: SessionRecord): boolean => lastAt < Date.now() - KEPT_MS;
