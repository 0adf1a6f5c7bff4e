import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { messageOf, VantaError } from "../platform/errors.ts";
import { makePrivateFolder, readEditedText, writeAtomic } from "../platform/files.ts";
import { isAlive } from "../platform/process.ts";

const ID = /^[a-z0-9-]{1,64}$/;
const DEFAULT_STOP = { maxIterations: 10, noProgressWakes: 3 };
const KEPT_HISTORY = 100;

export const LOOP_AGENTS = ["vanta", "claude", "codex"] as const;

export type LoopAgent = (typeof LOOP_AGENTS)[number];
export type LoopHost = Exclude<LoopAgent, "vanta">;

// Loose objects, because fields that we do not know must survive a rewrite.
const definitionSchema = v.looseObject({
  goal: v.string(),
  status: v.picklist(["active", "paused", "done", "killed"]),
  agent: v.optional(v.string()),
  trigger: v.optional(v.looseObject({ kind: v.string() }), { kind: "manual" }),
  stages: v.optional(v.array(v.looseObject({ prompt: v.optional(v.string()), gate: v.optional(v.string()) }))),
  stop: v.optional(v.looseObject({ maxIterations: v.optional(v.number()), noProgressWakes: v.optional(v.number()) })),
});
const escalationSchema = v.looseObject({
  id: v.string(),
  raisedAt: v.optional(v.string()),
  reason: v.string(),
  status: v.picklist(["open", "cleared"]),
  clearedAt: v.nullish(v.string(), null),
});
const stateSchema = v.looseObject({
  iterations: v.optional(v.number(), 0),
  lastScore: v.nullish(v.number(), null),
  bestScore: v.nullish(v.number(), null),
  lastRunAt: v.nullish(v.string(), null),
  inProgress: v.optional(v.boolean(), false),
  escalations: v.optional(v.array(escalationSchema), () => []),
  history: v.optional(v.array(v.unknown()), () => []),
  /** The process that runs it, so that a run which was killed does not count as in progress for ever. */
  runnerPid: v.optional(v.number()),
  /** The time that this process waits for, between two runs. */
  nextRunAt: v.optional(v.string()),
});

type Definition = v.InferOutput<typeof definitionSchema>;
type State = v.InferOutput<typeof stateSchema>;

export type LoopStatus = Definition["status"];

export interface LoopSummary
  extends Pick<Definition, "goal" | "status" | "trigger">,
    Pick<State, "iterations" | "lastScore" | "bestScore" | "lastRunAt" | "inProgress" | "escalations"> {
  id: string;
  agent: string;
  /** Null unless a `vanta loops run` waits for the trigger. */
  nextRunAt: string | null;
}

export interface NewLoop {
  /** By default, the goal's first words. */
  id?: string;
  goal: string;
  check: string;
  maxIterations?: number;
  agent?: LoopAgent;
  trigger?: Definition["trigger"];
}

/** What a run needs to know. The checks are commands from the project's folder, so they are gated like any other. */
export interface LoopPlan {
  goal: string;
  prompts: string[];
  checks: string[];
  maxIterations: number;
  /** This many iterations in a row that change neither a file nor the check's output count as stuck. */
  noProgressWakes: number;
}

/** How a run ends. With neither field the loop stays as it is. */
export interface LoopEnding {
  done?: boolean;
  escalation?: string;
}

const slugOf = (goal: string): string =>
  goal
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.slice(0, 4)
    .join("-")
    .slice(0, 48) ?? "loop";

const checksIn = (stages: Definition["stages"] = []): string[] => stages.flatMap(({ gate }) => gate?.trim() || []);

const isRunning = ({ inProgress, runnerPid }: State): boolean =>
  inProgress && (runnerPid === undefined || isAlive(runnerPid));

/** Such a loop is never done: its check has to pass again at the next run. */
export const isScheduled = ({ kind }: Definition["trigger"]): boolean => kind === "cron" || kind === "heartbeat";

/** `loops/ID.json` says what a loop does; `loops/ID.state.json`, how far it has come. */
export class LoopLedger {
  readonly #dir: string;

  constructor(dataDir: string) {
    this.#dir = join(dataDir, "loops");
  }

  /** Sorted by id. A loop that cannot be read is left out, and named in `problems`. */
  list(): { loops: LoopSummary[]; problems: string[] } {
    const loops: LoopSummary[] = [];
    const problems: string[] = [];
    for (const id of this.#ids()) {
      try {
        loops.push(this.summary(id));
      } catch (error) {
        problems.push(messageOf(error));
      }
    }
    return { loops, problems };
  }

  summary(id: string): LoopSummary {
    const { goal, status, trigger, agent = "vanta" } = this.#definition(id);
    const state = this.#state(id);
    const { iterations, lastScore, bestScore, lastRunAt, escalations, runnerPid } = state;
    const inProgress = isRunning(state);
    const isAwaited = status === "active" && runnerPid !== undefined && isAlive(runnerPid);
    const nextRunAt = (isAwaited && state.nextRunAt) || null;
    const progress = { iterations, lastScore, bestScore, lastRunAt, nextRunAt, inProgress, escalations };
    return { id, goal, agent, status, trigger, ...progress };
  }

  add({ id: chosen, goal, check, agent, trigger, maxIterations = DEFAULT_STOP.maxIterations }: NewLoop): LoopSummary {
    const taken = this.#ids();
    let id = chosen ?? slugOf(goal);
    if (!ID.test(id)) throw new VantaError("invalid", "a loop's id is up to 64 small letters, digits and hyphens");
    if (chosen && taken.includes(id)) throw new VantaError("conflict", `there is already a loop "${id}"`);
    for (let copy = 2; taken.includes(id); copy++) id = `${slugOf(goal)}-${copy}`;
    this.#save(id, v.parse(stateSchema, {}));
    this.#write(`${id}.json`, {
      id,
      goal,
      agent,
      trigger: trigger ?? { kind: "manual" },
      stages: [{ name: "work", prompt: goal, gate: check }],
      rubric: { items: [], passScore: 1 },
      stop: { ...DEFAULT_STOP, maxIterations },
      status: "active",
      createdAt: new Date().toISOString(),
    });
    return this.summary(id);
  }

  /** Claims the loop for a process that waits for its trigger. */
  wait(id: string, runnerPid: number, nextRunAt: string): void {
    this.#save(id, { ...this.#claim(id, runnerPid), inProgress: false, nextRunAt });
  }

  /** Claims the loop for a process that runs it now. */
  begin(id: string, runnerPid: number): LoopPlan {
    const { goal, stages = [], stop } = this.#definition(id);
    const now = new Date().toISOString();
    // A run whose check passes at once makes no iteration, and has still run.
    const started = { inProgress: true, runStartedAt: now, lastRunAt: now, nextRunAt: undefined };
    this.#save(id, { ...this.#claim(id, runnerPid), ...started });
    return {
      goal,
      prompts: stages.flatMap(({ prompt }) => (prompt && prompt !== goal ? prompt : [])),
      checks: checksIn(stages),
      maxIterations: stop?.maxIterations ?? DEFAULT_STOP.maxIterations,
      noProgressWakes: stop?.noProgressWakes ?? DEFAULT_STOP.noProgressWakes,
    };
  }

  /** Notes one iteration. Its score is 1 when the check passed, and 0 when not. */
  record(id: string, passed: boolean, note: string): void {
    const state = this.#state(this.summary(id).id);
    const at = new Date().toISOString();
    const score = Number(passed);
    this.#save(id, {
      ...state,
      iterations: state.iterations + 1,
      lastScore: score,
      bestScore: Math.max(score, state.bestScore ?? 0),
      lastRunAt: at,
      history: [...state.history, { at, score, note }].slice(-KEPT_HISTORY),
    });
  }

  /** An escalation pauses the loop. A pause or a kill that came first stands. */
  end(id: string, { done, escalation: reason }: LoopEnding): void {
    const { status, trigger } = this.#definition(id);
    const state = this.#state(id);
    if (reason !== undefined) {
      const numbers = state.escalations.map((each) => Number(/^esc-(\d+)$/.exec(each.id)?.[1] ?? 0));
      const raisedAt = new Date().toISOString();
      state.escalations.push({
        id: `esc-${Math.max(0, ...numbers) + 1}`,
        raisedAt,
        reason,
        status: "open",
        clearedAt: null,
      });
    }
    this.#save(id, { ...state, inProgress: false, runnerPid: undefined, runStartedAt: null });
    if (status !== "active") return;
    if (reason !== undefined) this.setStatus(id, "paused");
    else if (done && !isScheduled(trigger)) this.setStatus(id, "done");
  }

  setStatus(id: string, status: LoopStatus): void {
    const definition = this.#definition(id);
    if (status === "paused" && (definition.status === "killed" || definition.status === "done")) {
      throw new VantaError("conflict", `loop ${id} is ${definition.status}, so there is nothing to pause`);
    }
    this.#write(`${id}.json`, { ...definition, status });
  }

  /** Clearing the last open escalation resumes a paused loop. */
  clear(id: string, escalationId: string): { resumed: boolean } {
    const { status } = this.#definition(id);
    const state = this.#state(id);
    const escalation = state.escalations.find((each) => each.id === escalationId && each.status === "open");
    if (!escalation) throw new VantaError("missing", `loop ${id} has no open escalation "${escalationId}"`);
    Object.assign(escalation, { status: "cleared", clearedAt: new Date().toISOString() });
    this.#save(id, state);
    const resumed = status === "paused" && state.escalations.every((each) => each.status !== "open");
    if (resumed) this.setStatus(id, "active");
    return { resumed };
  }

  /** The state with `runnerPid` as its runner. Throws when the loop cannot run, or another process has it. */
  #claim(id: string, runnerPid: number): State {
    const { status, stages } = this.#definition(id);
    const state = this.#state(id);
    const open = state.escalations.find((each) => each.status === "open");
    const refusal = (why: string): Error => new VantaError("conflict", `loop ${id} ${why}`);
    if (status === "paused" && open)
      throw refusal(`waits for you: ${open.reason}\nThen: vanta loops clear ${id} ${open.id}`);
    if (status !== "active") throw refusal(`is ${status}; to run it again: vanta loops resume ${id}`);
    const holder = state.runnerPid;
    if (holder && holder !== runnerPid && isAlive(holder)) throw refusal(`is already running, in process ${holder}`);
    if (checksIn(stages).length === 0) throw refusal('has no check command: give one of its stages a "gate"');
    return { ...state, runnerPid };
  }

  #ids(): string[] {
    if (!lstatSync(this.#dir, { throwIfNoEntry: false })?.isDirectory()) return [];
    const names = readdirSync(this.#dir).flatMap((name) => (name.endsWith(".json") ? name.slice(0, -5) : []));
    return names.filter((name) => ID.test(name)).sort();
  }

  #definition(id: string): Definition {
    if (!ID.test(id) || !lstatSync(join(this.#dir, `${id}.json`), { throwIfNoEntry: false })) {
      throw new VantaError("missing", `there is no loop "${id}"; see vanta loops list`);
    }
    return this.#read(`${id}.json`, definitionSchema);
  }

  #state(id: string): State {
    return this.#read(`${id}.state.json`, stateSchema);
  }

  #save(id: string, state: State): void {
    this.#write(`${id}.state.json`, { id, ...state });
  }

  #read<Schema extends v.GenericSchema>(name: string, schema: Schema): v.InferOutput<Schema> {
    const path = join(makePrivateFolder(this.#dir), name);
    try {
      return v.parse(schema, JSON.parse(readEditedText(path) ?? "{}"));
    } catch (error) {
      throw new VantaError("conflict", `${path} cannot be read: ${messageOf(error)}`);
    }
  }

  #write(name: string, value: object): void {
    writeAtomic(join(makePrivateFolder(this.#dir), name), `${JSON.stringify(value, null, 2)}\n`);
  }
}
