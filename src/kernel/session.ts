// One agent's session: what the kernel remembers between its calls, whichever way they come.
import type { ToolCall } from "../core/action.ts";
import {
  adopt,
  emptyMemory,
  expect,
  type FileMemory,
  type Grant,
  grant,
  type Lesson,
  learn,
  type Memory,
  type SeenWrite,
  teachesAnything,
} from "../core/memory.ts";
import { withRules } from "../core/permissions/decide.ts";
import type { Decision } from "../core/permissions/decision.ts";
import { describeRule } from "../core/permissions/describe.ts";
import type { OperatorPolicy } from "../core/permissions/operator-policy.ts";
import type { Rule } from "../core/permissions/shapes.ts";
import { sha256 } from "../platform/hash.ts";
import { RecentMap } from "../platform/recent.ts";
import { asWanted, type Opening } from "./containment/openings.ts";

const MAX_PASSED = 256;
const MAX_RULES = 200;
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

/** What a person has opened to one of the session's contained commands. */
type Opened = Opening & { command: string };

function grantOf(opened: Opened): Grant {
  const what = `what \`${opened.command}\` wanted of the sandbox: ${asWanted(opened, (path) => path)}`;
  return { id: what, what };
}

/** The part that outlives the kernel. */
export interface StoredSession {
  root: string;
  handed: PromptedAsk[];
  memory?: Omit<Memory, "files"> & { files: [path: string, file: FileMemory][] };
  hooksDone?: string[];
  rules?: Rule[];
  opened?: Opened[];
  /** The names that its caller gave. */
  agent?: string;
  id?: string;
}

/** `now` is for what makes later verdicts stricter, and must not be lost in a crash. */
export type SaveSession = (session: Session, when: "now" | "soon") => void;

/** Ties a call to the report that it has run. Without the folder, which the call itself may have changed by then. */
export const callKeyOf = ({ tool, input }: ToolCall, callId?: string): string =>
  callId === undefined ? sha256(JSON.stringify([tool, input])) : `${callId} ${tool}`;

/** All that a person has approved for the rest of a session. */
export const grantsIn = ({ memory, rules = [], opened = [] }: StoredSession): Grant[] => [
  ...(memory?.grants ?? []),
  ...rules.map((rule) => ({ id: describeRule(rule), what: describeRule({ ...rule, project: undefined }) })),
  ...opened.map(grantOf),
];

export class Session {
  /** Undefined for a call that names no session, and so has none to remember. */
  readonly key: string | undefined;
  /** Fixed by the first call, so that a later `cd` does not move the scope. */
  readonly root: string;
  readonly memory: Memory | undefined;
  /** The `once` hooks that have run. */
  readonly hooksDone: Set<string>;
  /** The operator's environment, for hooks. It may hold secrets, so it is never stored. */
  hookEnvironment?: NodeJS.ProcessEnv;
  readonly #names: Pick<StoredSession, "agent" | "id">;
  /** Allow rules that a person gave for this session alone. */
  #rules: Rule[];
  #opened: Opened[];
  #prompted: PromptedAsk[];
  readonly #passed = new RecentMap<string, true>(MAX_PASSED);
  readonly #running = new RecentMap<string, Lesson>(MAX_RUNNING);
  readonly #save: SaveSession | undefined;

  constructor(
    { root, handed, memory, hooksDone, rules = [], opened = [], agent, id }: StoredSession,
    key?: string,
    save?: SaveSession,
  ) {
    this.key = key;
    this.#names = { agent, id };
    this.#rules = rules;
    this.#opened = opened;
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

  adopt(writes: SeenWrite[]): void {
    if (!this.memory || writes.length === 0) return;
    for (const write of writes) adopt(this.memory, write);
    this.save("soon");
  }

  withOwnRules<Policy extends OperatorPolicy>(policy: Policy): Policy {
    return this.#rules.length === 0 ? policy : withRules(policy, this.#rules, "given for this session");
  }

  addRules(rules: Rule[]): void {
    this.#rules = [...this.#rules, ...rules].slice(-MAX_RULES);
    this.save("now");
  }

  openedFor(command: string): Opening[] {
    return this.#opened.flatMap(({ kind, what, command: own }) => (own === command ? { kind, what } : []));
  }

  open(command: string, openings: Opening[]): void {
    const all = [...this.#opened, ...openings.map(({ kind, what }) => ({ kind, what, command }))];
    this.#opened = [...new Map(all.map((each) => [grantOf(each).id, each])).values()].slice(-MAX_RULES);
    this.save("now");
  }

  /** Ends one grant or rule, or without an id all of them. */
  revoke(id?: string): void {
    const stays = (own: string): boolean => id !== undefined && own !== id;
    this.#rules = this.#rules.filter((rule) => stays(describeRule(rule)));
    this.#opened = this.#opened.filter((each) => stays(grantOf(each).id));
    if (this.memory) this.memory.grants = this.memory.grants.filter((each) => stays(each.id));
    // A call that is still running would bring its grants back.
    for (const lesson of this.#running.values()) lesson.grants = lesson.grants?.filter((each) => stays(each.id));
    this.save("now");
  }

  get openPrompts(): number {
    return this.#prompted.length;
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
    return {
      ...this.#names,
      root: this.root,
      rules: this.#rules,
      opened: this.#opened,
      handed: this.#prompted,
      memory,
      hooksDone: [...this.hooksDone],
    };
  }
}
