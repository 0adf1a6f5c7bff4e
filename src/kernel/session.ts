// One agent's session: what the kernel remembers between its calls, whichever way they come.
import type { ToolCall } from "../core/action.ts";
import {
  emptyMemory,
  expect,
  type FileMemory,
  grant,
  type Lesson,
  learn,
  type Memory,
  teachesAnything,
} from "../core/memory.ts";
import type { Decision } from "../core/permissions/decision.ts";
import { sha256 } from "../platform/hash.ts";
import { RecentMap } from "../platform/recent.ts";

const MAX_PASSED = 256;
const MAX_RUNNING = 64;

/** An Ask that was handed to the host's own prompt, and whose outcome is not known yet. */
export interface PromptedAsk {
  key: string;
  text: string;
  tool: string;
  subagent?: string;
  /** The host has shown its prompt. Without one, a refusal is nobody's. */
  prompted?: true;
}

/** The part that outlives the kernel. */
export interface StoredSession {
  root: string;
  handed: PromptedAsk[];
  memory?: Omit<Memory, "files"> & { files: [path: string, file: FileMemory][] };
  hooksDone?: string[];
}

/** `now` is for what makes later verdicts stricter, and must not be lost in a crash. */
export type SaveSession = (session: Session, when: "now" | "soon") => void;

/** Ties a call to the report that it has run. Without the folder, which the call itself may have changed by then. */
export const callKeyOf = ({ tool, input }: ToolCall, callId?: string): string =>
  callId === undefined ? sha256(JSON.stringify([tool, input])) : `${callId} ${tool}`;

export class Session {
  /** Fixed by the first call, so that a later `cd` does not move the scope. */
  readonly root: string;
  /** Undefined for a call that names no session, and so has none to remember. */
  readonly memory: Memory | undefined;
  /** The `once` hooks that have run. */
  readonly hooksDone: Set<string>;
  /** The operator's environment, for hooks. It may hold secrets, so it is never stored. */
  hookEnvironment?: NodeJS.ProcessEnv;
  #prompted: PromptedAsk[];
  readonly #passed = new RecentMap<string, true>(MAX_PASSED);
  readonly #running = new RecentMap<string, Lesson>(MAX_RUNNING);
  readonly #save: SaveSession | undefined;

  constructor({ root, handed, memory, hooksDone }: StoredSession, save?: SaveSession) {
    this.root = root;
    this.memory = save && (memory ? { ...memory, files: new Map(memory.files) } : emptyMemory(Date.now()));
    this.hooksDone = new Set(hooksDone);
    this.#prompted = handed;
    this.#save = save;
  }

  /** The gate has let a call through, or handed it to the host's prompt. A yes at that prompt shows once the call has run. */
  expect(call: ToolCall, callId: string | undefined, next: Lesson | undefined, { layer, grants = [] }: Decision): void {
    if (!this.memory || !next) return;
    const lesson = { ...next, grants };
    if (!teachesAnything(lesson)) return;
    const isStricter = expect(this.memory, lesson);
    if (layer === "person") grant(this.memory, grants);
    this.#running.set(callKeyOf(call, callId), lesson);
    this.save(isStricter ? "now" : "soon");
  }

  /** The call is over. One that failed may have left any of its files as they were. */
  ran(call: ToolCall, callId: string | undefined, failed = false): void {
    if (!this.memory || this.#running.size === 0) return;
    const key = callKeyOf(call, callId);
    const lesson = this.#running.get(key);
    if (!lesson) return;
    this.#running.delete(key);
    learn(this.memory, lesson, { at: Date.now(), failed });
    this.save("soon");
  }

  hand(asks: PromptedAsk[]): void {
    this.#prompted.push(...asks);
    // The host need not wait for the disk: the Ask is in the log, and this only lets its outcome survive a restart.
    this.save("soon");
  }

  /** Takes out the prompted Asks that match. */
  settle(matches: (ask: PromptedAsk) => boolean): PromptedAsk[] {
    const settled = this.#prompted.filter(matches);
    if (settled.length === 0) return [];
    this.#prompted = this.#prompted.filter((ask) => !settled.includes(ask));
    this.save("now");
    return settled;
  }

  /** Remembers what the gate last said of these things, for the few moments until the host asks again. */
  note(subjects: string[], passed: boolean): void {
    for (const subject of subjects) {
      if (passed) this.#passed.set(subject, true);
      else this.#passed.delete(subject);
    }
  }

  hasPassed(subjects: string[]): boolean {
    return subjects.length > 0 && subjects.every((subject) => this.#passed.has(subject));
  }

  save(when: "now" | "soon"): void {
    this.#save?.(this, when);
  }

  toJSON(): StoredSession {
    const memory = this.memory && { ...this.memory, files: [...this.memory.files] };
    return { root: this.root, handed: this.#prompted, memory, hooksDone: [...this.hooksDone] };
  }
}
