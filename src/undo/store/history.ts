import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { messageOf } from "../../platform/errors.ts";
import { readText, writeAtomic } from "../../platform/files.ts";
import type { State } from "../state.ts";
import type { Step, StepChange } from "../step.ts";
import { flushSoon } from "./flush.ts";
import { upgradeLine, upgradeStep } from "./format-1.ts";
import { appendLines, linesOf, parseLine, readLines, replaceLines } from "./lines.ts";

/** What was at a path that an action names, when the action was let through. Kept until it is closed. */
export interface Baseline {
  path: string;
  before: State;
}

/** Space that is given up when the disk is full, so that the journal can still say what has no copy. */
const RESERVE_BYTES = 32 * 1024;
const SPARE_LINES = 2000;

/** One project's steps: a journal of amendments to them, and beside it a file of each one's changes. */
export class History {
  readonly folder: string;
  readonly #journal: string;
  readonly #steps = new Map<number, Step>();
  #lastId = 0;
  #lines = 0;
  /** Set while the journal lacks something that could not be written. */
  #isBehind = false;
  #hasFolder = false;

  constructor(folder: string) {
    this.folder = folder;
    this.#journal = `${folder}/journal`;
    for (const line of readText(this.#journal)?.split("\n") ?? []) {
      const amendment = parseLine<Step & { dropped?: true }>(line);
      if (!amendment) continue;
      this.#lines++;
      this.#lastId = Math.max(this.#lastId, amendment.id);
      const step = { ...this.#steps.get(amendment.id), ...amendment };
      if (step.dropped) this.#steps.delete(step.id);
      else if (step.kind) this.#steps.set(step.id, step);
    }
    for (const step of this.#steps.values()) upgradeStep(step);
  }

  /** Oldest first. */
  get steps(): Step[] {
    return [...this.#steps.values()].sort((a, b) => a.id - b.id);
  }

  get size(): number {
    return this.#steps.size;
  }

  get lastId(): number {
    return this.#lastId;
  }

  readonly stepById = (id: number): Step | undefined => this.#steps.get(id);

  /** The steps that are taken back by an undo which is itself still in force, each with the newest such undo. */
  undone(): Map<number, Step> {
    const undone = new Map<number, Step>();
    for (const undo of this.steps.reverse()) {
      for (const id of undone.has(undo.id) ? [] : (undo.undoes ?? [])) if (!undone.has(id)) undone.set(id, undo);
    }
    return undone;
  }

  /** Never fails: a step that cannot be written is known at least for as long as the kernel runs. */
  add(facts: Omit<Step, "id" | "count" | "paths">): Step {
    const step: Step = { id: ++this.#lastId, count: 0, paths: [], ...facts };
    this.#steps.set(step.id, step);
    this.#note(step);
    return step;
  }

  amend(step: Step, amendment: Partial<Step>): void {
    Object.assign(step, amendment);
    if (this.#steps.has(step.id)) this.#note({ id: step.id, ...amendment });
  }

  drop(step: Step): void {
    this.#steps.delete(step.id);
    this.#note({ id: step.id, dropped: true });
    if (existsSync(this.fileOf(step))) rmSync(this.fileOf(step));
  }

  /** Drops a step that was never shown, so that its number can be used again. */
  discard(step: Step): void {
    this.drop(step);
    if (step.id === this.#lastId) this.#lastId--;
  }

  fileOf({ id }: Step): string {
    return `${this.folder}/${id}`;
  }

  append(step: Step, lines: (StepChange | Baseline)[]): Promise<void> {
    return appendLines(this.fileOf(step), lines);
  }

  replace(step: Step, changes: StepChange[]): Promise<void> {
    return replaceLines(this.fileOf(step), changes);
  }

  async read(step: Step): Promise<{ baseline: Baseline[]; changes: StepChange[] }> {
    const lines = (await readLines<StepChange | Baseline>(this.fileOf(step))).map((line) => upgradeLine(line, step));
    return { baseline: lines.filter((line) => !("claim" in line)), changes: lines.filter((line) => "claim" in line) };
  }

  #note(amendment: Partial<Step> & { dropped?: true }): void {
    const reserve = `${this.folder}/reserve`;
    try {
      if (!this.#hasFolder) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      if (this.#isBehind || this.#lines++ > 4 * this.size + SPARE_LINES) this.#rewrite();
      else appendFileSync(this.#journal, linesOf([amendment]), { mode: 0o600 });
      if (!this.#hasFolder && !existsSync(reserve))
        writeFileSync(reserve, Buffer.alloc(RESERVE_BYTES), { mode: 0o600 });
      this.#hasFolder = true;
      flushSoon(this.#journal, this.folder);
    } catch {
      this.#hasFolder = false;
      try {
        rmSync(reserve, { force: true });
        appendFileSync(this.#journal, linesOf([amendment]), { mode: 0o600 });
      } catch (error) {
        if (!this.#isBehind) console.error(`undo: its journal cannot be written: ${messageOf(error)}`);
        this.#isBehind = true;
      }
    }
  }

  #rewrite(): void {
    // The last id stays, so that a number that was once shown never comes to mean another step.
    writeAtomic(this.#journal, linesOf([{ id: this.#lastId }, ...this.steps]));
    this.#lines = this.size;
    this.#isBehind = false;
  }
}
