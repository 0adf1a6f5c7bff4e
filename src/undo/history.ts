import {
  appendFileSync,
  closeSync,
  createReadStream,
  existsSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createInterface } from "node:readline";
import { readText, writeAtomic } from "../platform/files.ts";
import type { Checkpoint } from "./checkpoints.ts";
import { flushSoon } from "./flush.ts";
import { breathe } from "./pace.ts";
import type { UndoStep } from "./protocol.ts";
import type { Change } from "./state.ts";
import type { Watch } from "./watch.ts";

/** What is known of a step, apart from its changes. */
export interface Step extends Omit<UndoStep, "undone"> {
  root: string;
  /** An action's, until it is known what it left. */
  watching?: Watching | null;
  /** Set once an action's changes are written down: true if nobody reported it and it was not seen to change anything. */
  unconfirmed?: boolean;
  /** A turn's, until it has ended. */
  checkpoint?: Checkpoint | null;
  /** A turn whose first action came before its checkpoint was complete. */
  late?: boolean;
  /** A turn in which code ran that the kernel had not read. */
  ranUnread?: boolean;
  /** When a turn's commands were running. */
  busy?: Span[];
  /** The steps that an undo took back, written once it is complete. */
  undoes?: number[];
}

export type Span = [from: number, to: number];

export interface Watching {
  watches: Watch[];
  /** Folders that were not copied. */
  skipped: string[];
  /** The hash of what the action writes, where it writes one file with known content. */
  writes?: string;
  /** Becomes the step's once the action is known to have run. */
  gap?: string;
}

const LINES_PER_WRITE = 256;

function parsed<T>(line: string): T | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** One project's steps: a journal of amendments to them, and beside it a file of each one's changes. */
export class History {
  readonly #folder: string;
  readonly #journal: string;
  readonly #steps = new Map<number, Step>();
  #lastId = 0;

  constructor(folder: string) {
    this.#folder = folder;
    this.#journal = `${folder}/journal`;
    // A line that a crash cut short is passed over, as if it had not been begun.
    for (const line of readText(this.#journal)?.split("\n") ?? []) {
      const amendment = parsed<Step>(line);
      if (!amendment) continue;
      this.#lastId = Math.max(this.#lastId, amendment.id);
      const step = { ...this.#steps.get(amendment.id), ...amendment };
      if (step.kind) this.#steps.set(step.id, step);
    }
  }

  /** Oldest first. */
  get steps(): Step[] {
    return [...this.#steps.values()].sort((a, b) => a.id - b.id);
  }

  get size(): number {
    return this.#steps.size;
  }

  /** The ids of the steps that are taken back by an undo which is itself still in force. */
  undone(): Set<number> {
    const ids = new Set<number>();
    for (const { id, undoes = [] } of this.steps.reverse()) if (!ids.has(id)) for (const each of undoes) ids.add(each);
    return ids;
  }

  async add(facts: Omit<Step, "id" | "count" | "paths">, changes: Change[] = []): Promise<Step> {
    if (!existsSync(this.#folder)) mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const step: Step = { id: ++this.#lastId, count: 0, paths: [], ...facts };
    await this.#write(step, changes);
    this.#append(step);
    this.#steps.set(step.id, step);
    return step;
  }

  amend(step: Step, amendment: Partial<Step>): void {
    Object.assign(step, amendment);
    if (this.#steps.has(step.id)) this.#append({ id: step.id, ...amendment });
  }

  async replaceChanges(step: Step, changes: Change[]): Promise<void> {
    if (this.#steps.has(step.id)) await this.#write(step, changes);
  }

  async changesOf(step: Step): Promise<Change[]> {
    const changes: Change[] = [];
    if (!existsSync(this.fileOf(step))) return changes;
    // Opened at once, before anything can replace it.
    const input = createReadStream("", { fd: openSync(this.fileOf(step), "r") });
    for await (const line of createInterface({ input })) {
      const change = parsed<Change>(line);
      if (change) changes.push(change);
    }
    return changes;
  }

  fileOf({ id }: Step): string {
    return `${this.#folder}/${id}`;
  }

  async drop(steps: Step[]): Promise<void> {
    for (const step of steps) {
      this.#steps.delete(step.id);
      rmSync(this.fileOf(step), { force: true });
      await breathe();
    }
    // The last id stays, so that a number that was once shown never comes to mean another step.
    writeAtomic(this.#journal, [{ id: this.#lastId }, ...this.steps].map((line) => JSON.stringify(line)).join("\n"));
  }

  #append(amendment: Partial<Step>): void {
    appendFileSync(this.#journal, `\n${JSON.stringify(amendment)}`, { mode: 0o600 });
  }

  async #write(step: Step, changes: Change[]): Promise<void> {
    const file = this.fileOf(step);
    if (changes.length === 0) return rmSync(file, { force: true });
    const fd = openSync(`${file}.draft`, "w", 0o600);
    try {
      for (let start = 0; start < changes.length; start += LINES_PER_WRITE) {
        if (start > 0) await breathe();
        const batch = changes.slice(start, start + LINES_PER_WRITE);
        writeFileSync(fd, batch.map((change) => `${JSON.stringify(change)}\n`).join(""));
      }
    } finally {
      closeSync(fd);
    }
    renameSync(`${file}.draft`, file);
    flushSoon(file, this.#journal, this.#folder);
  }
}
