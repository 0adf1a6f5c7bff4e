import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Action, type ToolCall, toCall } from "../core/action.ts";
import { type FileEffect, hasUnnamedChanges, isChange } from "../core/effect.ts";
import { describeCall, fieldsOf } from "../core/phrase.ts";
import { Scope } from "../core/scope/scope.ts";
import { messageOf } from "../platform/errors.ts";
import { sha256 } from "../platform/hash.ts";
import { edited } from "../reader/tools/known.ts";
import type { Place } from "../undo/place.ts";
import type { Actor } from "../undo/protocol.ts";
import { Looker } from "../undo/state.ts";
import { Steps } from "../undo/steps.ts";
import { isExpired, type Limits, Store } from "../undo/store.ts";
import { type Origin, Tracker } from "../undo/tracker.ts";
import type { Judged } from "./judge.ts";
import type { Kernel } from "./kernel.ts";
import type { Checkout, Project } from "./project.ts";

/** How long a prompt waits for its checkpoint, which then goes on in the background. */
const CHECKPOINT_WAIT_MS = 1500;
const SWEEP_EVERY_MS = 3_600_000;
const MAX_FORESEEN = 128 * 1024;

const originOf = ({ root }: Checkout, { agent, session }: Actor): Origin => ({ root, agent, session });

/** A file tool says what it will leave, which tells that from later work even if nobody reports back. */
function writtenHash({ tool, input }: ToolCall, [change]: FileEffect[]): string | undefined {
  const fields = fieldsOf(input);
  let content = tool === "write_file" ? fields.content : undefined;
  if (tool === "edit_file" && change?.target.kind === "path") {
    const { path } = change.target;
    const stats = new Looker().stats(path);
    if (stats?.isFile() && stats.size <= MAX_FORESEEN) content = edited(readFileSync(path, "utf8"), fields);
  }
  return typeof content === "string" ? sha256(content) : undefined;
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

export interface WayBack {
  /** Why something that the action is known to destroy could not be brought back. */
  missing?: string;
  /** Why something that its unread code might destroy could not. */
  partial?: string;
  /** Tells undo the gate's answer. `prompts` is an Ask that goes to the host's own prompt. */
  settle(answer: "runs" | "prompts" | "stopped"): void;
}

/** What the gate, the hosts and the routes ask of undo. */
export class Undo {
  readonly #kernel: Kernel;
  readonly #store: Store;
  readonly #trackers = new Map<Project, Tracker>();

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    this.#store = new Store(join(kernel.vantaHome, "undo"));
    setInterval(() => this.#sweep(), SWEEP_EVERY_MS).unref();
  }

  /** What can be taken back in a project, once all that is too old has gone. */
  async steps({ project, root }: Checkout): Promise<Steps> {
    const [oldest] = this.#store.history(project.id).steps;
    if (oldest && isExpired(oldest.at, this.#limits())) await this.#sweep();
    const tracker = this.#tracker(project);
    await tracker.update();
    return new Steps(tracker, root);
  }

  #tracker(project: Project): Tracker {
    const tracker =
      this.#trackers.get(project) ??
      new Tracker(this.#store.history(project.id), (root) => this.#place({ project, root }));
    this.#trackers.set(project, tracker);
    return tracker;
  }

  async prepare(judged: Judged, caller: Caller): Promise<WayBack> {
    return { missing: await this.keepCopy(judged, caller), settle() {} };
  }

  /** Called when a host is about to show its own prompt for the session's newest call. */
  notePrompt(_checkout: Checkout, _actor: Actor): void {}

  /** Keeps a copy of what the action deletes or overwrites, and gives the reason when it cannot. */
  async keepCopy(judged: Judged, actor: Actor): Promise<string | undefined> {
    const { project, call, text } = judged;
    const { effects } = judged.verdict;
    const origin = originOf(judged, actor);
    const changes = effects.filter(isChange);
    let gap: string | undefined;
    try {
      const isUnread = effects.some(hasUnnamedChanges);
      const tracker = isUnread ? this.#tracker(project) : this.#trackers.get(project);
      if (isUnread || effects.some(({ kind }) => kind === "run")) tracker?.noteCommand(origin, text, isUnread);
      if (changes.length === 0) return undefined;
      gap = await this.#tracker(project).keep(origin, text, changes, writtenHash(call, changes));
      if (this.#store.needsSweep(this.#store.history(project.id))) void this.#sweep();
    } catch (error) {
      gap = changes.length > 0 ? messageOf(error) : undefined;
    }
    return gap && `no copy can be kept for undo: ${gap}`;
  }

  /** Called when an action that the gate let through has run or failed. */
  finish(checkout: Checkout, action: Action, actor: CallReport): Promise<void> {
    return logFailure(() =>
      this.#tracker(checkout.project).finish(originOf(checkout, actor), describeCall(toCall(action))),
    );
  }

  /** Called at each user prompt. */
  async startTurn(checkout: Checkout, turn: Actor & { prompt: string }): Promise<void> {
    const started = logFailure(() => this.#tracker(checkout.project).startTurn(originOf(checkout, turn), turn.prompt));
    await Promise.race([started, sleep(CHECKPOINT_WAIT_MS, undefined, { ref: false })]);
  }

  /** Called when the agent has answered. */
  endTurn(checkout: Checkout, actor: Actor): void {
    void logFailure(() => this.#tracker(checkout.project).endTurn(originOf(checkout, actor)));
  }

  #sweep(): Promise<void> {
    return logFailure(() => this.#store.sweep(this.#limits()));
  }

  /** All projects share the store, so only the operator's own settings count. */
  #limits(): Limits {
    const { permissions, home } = this.#kernel;
    return permissions.files.settingsOf(home, home).undo;
  }

  #place(checkout: Checkout): Place {
    const world = this.#kernel.assessor.worldOf(checkout);
    const store = this.#store;
    return {
      store,
      history: store.history(checkout.project.id),
      limits: this.#limits(),
      world,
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
