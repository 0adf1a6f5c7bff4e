import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Action, type ToolCall, toCall } from "../core/action.ts";
import { type Effect, hasUnnamedChanges, isChange } from "../core/effect.ts";
import type { SeenWrite } from "../core/memory.ts";
import { fieldsOf } from "../core/phrase.ts";
import { Scope } from "../core/scope/scope.ts";
import { messageOf } from "../platform/errors.ts";
import { sha256 } from "../platform/hash.ts";
import type { World } from "../platform/world.ts";
import { edited } from "../reader/tools/known.ts";
import type { WorkTree } from "../undo/context.ts";
import { DiskPass } from "../undo/disk/stats.ts";
import type { Actor } from "../undo/protocol.ts";
import { undoFolderIn } from "../undo/purge.ts";
import type { CommandLine } from "../undo/record/processes.ts";
import { type Origin, Recorder, type WayBack } from "../undo/record/recorder.ts";
import { seenWritesOf } from "../undo/record/seen-writes.ts";
import { Steps } from "../undo/steps.ts";
import { moveProject, type ProjectPlace } from "../undo/store/project-move.ts";
import { type Limits, Store } from "../undo/store/store.ts";
import { startsHooks } from "./containment/git-hooks.ts";
import type { Checkout } from "./project.ts";

export type { WayBack };

/** How long a prompt waits for its checkpoint, which then goes on in the background. */
const CHECKPOINT_WAIT_MS = 1500;
const SWEEP_EVERY_MS = 3_600_000;
const MAX_FORESEEN = 128 * 1024;
const MAX_IDLE_PROJECTS = 32;
export const NOTHING_AT_STAKE: WayBack = { settle() {} };

/** The parts of the kernel that undo uses. */
export interface UndoParts {
  home: string;
  vantaHome: string;
  permissions: { files: { settingsOf(root: string, mainRoot: string): { undo: Limits } } };
  assessor: { worldOf(checkout: Checkout): World };
}

/** An action with its effects, as the gate has them. */
export interface AssessedCall extends Checkout {
  call: ToolCall & { cwd: string };
  text: string;
  verdict: { effects: Effect[] };
}

/** Who makes a call, and how its later report will name it. */
export interface Caller extends Actor {
  /** Without one, a report is matched by the call's tool and input. */
  callId?: string;
  /** Set for a host agent, which reports every call that ran and may show a prompt of its own first. */
  viaHost?: boolean;
}

/** What the caller knows of how a call ran. */
export interface CallReport extends Caller {
  /** How long it ran, without the time at a prompt. */
  durationMs?: number;
  /** It was only started, and goes on after this report. */
  background?: boolean;
}

const originOf = ({ root }: Checkout, { agent, session }: Actor): Origin => ({ root, agent, session });

/** Without the folder, which the call itself may have changed by the time of its report. */
const callIdOf = ({ tool, input }: ToolCall, { callId }: Caller): string =>
  callId ?? sha256(JSON.stringify([tool, Object.entries(fieldsOf(input)).sort(([a], [b]) => (a < b ? -1 : 1))]));

/** A file tool says what it will leave, which tells its work from anyone else's. */
function writtenHash({ tool, input }: ToolCall, effects: Effect[]): string | undefined {
  const fields = fieldsOf(input);
  const target = effects.find(isChange)?.target;
  let content = tool === "write_file" ? fields.content : undefined;
  if (tool === "edit_file" && target?.kind === "path") {
    const stats = new DiskPass().stats(target.path);
    if (stats?.isFile() && stats.size <= MAX_FORESEEN) content = edited(readFileSync(target.path, "utf8"), fields);
  }
  return typeof content === "string" ? sha256(content) : undefined;
}

function commandLineOf({ call, root, verdict }: AssessedCall): CommandLine | undefined {
  const { command } = fieldsOf(call.input);
  if (call.tool !== "shell_cmd" || typeof command !== "string") return undefined;
  const known = (argv: (string | null)[]): string[] =>
    argv.slice(0, argv.includes(null) ? argv.indexOf(null) : undefined).map(String);
  const programs = verdict.effects.flatMap((effect) =>
    effect.kind === "run" && effect.argv[0] ? [known(effect.argv)] : [],
  );
  return { text: command, programs, folders: [root, call.cwd] };
}

/** What the gate, the hosts and the routes ask of undo. */
export class Undo {
  readonly #parts: UndoParts;
  readonly #store: Store;
  /** By project, the one that was used last at the end. */
  readonly #recorders = new Map<string, Recorder>();

  constructor(parts: UndoParts) {
    this.#parts = parts;
    this.#store = new Store(undoFolderIn(parts.vantaHome), (id) => this.#recorders.has(id));
    setInterval(() => this.#sweep(), SWEEP_EVERY_MS).unref();
  }

  /** What can be taken back in a project, once all that is too old has gone. */
  async steps(checkout: Checkout): Promise<Steps> {
    const recorder = this.#recorder(checkout);
    await logFailure(() => this.#store.expire(recorder.history, this.#limits()));
    return new Steps(recorder, checkout.root);
  }

  /** Keeps a copy of what an action can destroy, and says whether that is the whole way back. Never throws. */
  async prepare(assessed: AssessedCall, caller: Caller): Promise<WayBack> {
    const { call, text } = assessed;
    const effects = [...assessed.verdict.effects, ...this.#effectsOfHooks(assessed)];
    if (!effects.some((effect) => isChange(effect) || hasUnnamedChanges(effect))) return NOTHING_AT_STAKE;
    const explained = (why?: string): string | undefined => why && `no copy can be kept for undo: ${why}`;
    try {
      const recorder = this.#recorder(assessed);
      const wayBack = await this.#store.use(() =>
        recorder.begin({
          ...originOf(assessed, caller),
          ...{ text, effects, viaHost: caller.viaHost, callId: callIdOf(call, caller) },
          writes: writtenHash(call, effects),
          command: commandLineOf(assessed),
        }),
      );
      if (this.#store.needsSweep(recorder.history)) void this.#sweep();
      return { ...wayBack, missing: explained(wayBack.missing) };
    } catch (error) {
      return { ...NOTHING_AT_STAKE, missing: explained(messageOf(error)) };
    }
  }

  /** Called when a host is about to show its own prompt for the session's newest call. */
  notePrompt(checkout: Checkout, actor: Actor): void {
    this.#recorders.get(checkout.project.id)?.notePrompt(originOf(checkout, actor));
  }

  /** Called when an action that the gate let through has run or failed. Gives what it surely wrote. */
  async finish(checkout: Checkout, action: Action, report: CallReport): Promise<SeenWrite[]> {
    const { durationMs, background } = report;
    const ran = { at: Date.now(), durationMs, background };
    const writes: SeenWrite[] = [];
    await logFailure(async () => {
      const recorder = this.#recorder(checkout);
      const ended = await recorder.finish(originOf(checkout, report), () => callIdOf(toCall(action), report), ran);
      for (const each of ended) writes.push(...(await seenWritesOf(each)));
    });
    return writes;
  }

  /** Called at each user prompt. */
  async startTurn(checkout: Checkout, turn: Actor & { prompt: string }): Promise<void> {
    const started = logFailure(() => this.#recorder(checkout).startTurn(originOf(checkout, turn), turn.prompt));
    await Promise.race([started, sleep(CHECKPOINT_WAIT_MS, undefined, { ref: false })]);
  }

  /** Called when the agent has answered, and when its session ends. */
  endTurn(checkout: Checkout, actor: Actor): void {
    void logFailure(() => this.#recorder(checkout).endTurn(originOf(checkout, actor)));
  }

  /** The project's folder was renamed: its steps follow, with every path under the old root. */
  followMove(from: ProjectPlace, to: ProjectPlace): void {
    for (const { id } of [from, to]) this.#unload(id);
    moveProject(this.#store.folder, from, to);
  }

  /** A hook of git is unread code, and often a formatter. */
  #effectsOfHooks(assessed: AssessedCall): Effect[] {
    const world = this.#parts.assessor.worldOf(assessed);
    const runsHooks = assessed.verdict.effects.some((effect) => startsHooks(effect, world));
    return runsHooks ? [{ kind: "opaque", what: "git's hooks" }] : [];
  }

  #recorder({ project }: Checkout): Recorder {
    const { id } = project;
    const recorder =
      this.#recorders.get(id) ?? new Recorder(this.#store.history(id), (root) => this.#workTree({ project, root }));
    this.#recorders.delete(id);
    for (const [other, { isIdle }] of this.#recorders) {
      if (this.#recorders.size < MAX_IDLE_PROJECTS) break;
      if (isIdle) this.#unload(other);
    }
    this.#recorders.set(id, recorder);
    return recorder;
  }

  #unload(projectId: string): void {
    this.#recorders.get(projectId)?.stop();
    this.#recorders.delete(projectId);
    this.#store.forget(projectId);
  }

  #sweep(): Promise<void> {
    return logFailure(() => this.#store.sweep(this.#limits()));
  }

  /** All projects share the store, so only the operator's own settings count. */
  #limits(): Limits {
    const { permissions, home } = this.#parts;
    return permissions.files.settingsOf(home, home).undo;
  }

  #workTree(checkout: Checkout): WorkTree {
    const world = this.#parts.assessor.worldOf(checkout);
    const [store, projectId] = [this.#store, checkout.project.id];
    const { root, home } = world;
    return {
      root,
      home,
      projectId,
      store,
      history: store.history(projectId),
      limits: this.#limits(),
      scope: new Scope(world),
    };
  }
}

/** For work that no caller can do anything about. */
async function logFailure(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    console.error(`undo: ${messageOf(error)}`);
  }
}
