// Which agents the operator has paused, and whether the operator is away. Both outlive the kernel.
import { join } from "node:path";
import * as v from "valibot";
import { messageOf } from "../platform/errors.ts";
import { readText, writeAtomic } from "../platform/files.ts";
import type { Checkout } from "./project.ts";
import type { Pause, PauseScope, Standing } from "./protocol.ts";

const standingSchema = v.object({
  pauses: v.array(
    v.object({
      project: v.optional(v.string()),
      projectId: v.optional(v.string()),
      session: v.optional(v.string()),
      at: v.number(),
      note: v.optional(v.string()),
    }),
  ),
  awaySince: v.optional(v.number()),
});

const isSameScope = (a: PauseScope, b: PauseScope): boolean => a.projectId === b.projectId && a.session === b.session;

export class Pauses {
  readonly #path: string;
  readonly #listeners: (() => void)[] = [];
  #standing: Standing;

  constructor(vantaHome: string) {
    this.#path = join(vantaHome, "paused.json");
    try {
      this.#standing = v.parse(standingSchema, JSON.parse(readText(this.#path) ?? '{"pauses":[]}'));
    } catch (error) {
      // Nobody can tell who was paused, so everybody is.
      this.#standing = { pauses: [{ at: Date.now(), note: `${this.#path} cannot be read: ${messageOf(error)}` }] };
    }
  }

  get standing(): Standing {
    return this.#standing;
  }

  /** The pause that holds an agent, if one does. */
  holding({ project }: Pick<Checkout, "project">, session: string | undefined): Pause | undefined {
    return this.#standing.pauses.find((pause) =>
      pause.session === undefined ? (pause.projectId ?? project.id) === project.id : pause.session === session,
    );
  }

  /** It holds at once, even where it then cannot be saved. */
  pause(scope: PauseScope, note?: string): void {
    const others = this.#standing.pauses.filter((pause) => !isSameScope(pause, scope));
    this.#take({ ...this.#standing, pauses: [...others, { ...scope, at: Date.now(), note }] });
    this.#save(this.#standing);
  }

  /** Without a project or a session, ends every pause. Returns those that it ended. */
  resume(scope: PauseScope): Pause[] {
    const isAll = isSameScope(scope, {});
    const ended = this.#standing.pauses.filter((pause) => isAll || isSameScope(pause, scope));
    const after = { ...this.#standing, pauses: this.#standing.pauses.filter((pause) => !ended.includes(pause)) };
    this.#save(after);
    this.#take(after);
    return ended;
  }

  setAway(isAway: boolean): void {
    const after = { ...this.#standing, awaySince: isAway ? (this.#standing.awaySince ?? Date.now()) : undefined };
    this.#save(after);
    this.#take(after);
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  #take(standing: Standing): void {
    this.#standing = standing;
    for (const listener of this.#listeners) listener();
  }

  #save(standing: Standing): void {
    writeAtomic(this.#path, JSON.stringify(standing));
  }
}

/** For the model, as the reason of a refusal. */
export const describePause = ({ note }: Pause): string =>
  `the user has paused this agent${note ? ` (${note})` : ""}. Stop now, make no more tool calls, and wait for the user`;
