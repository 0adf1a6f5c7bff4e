import type { Client } from "../client/client.ts";
import type { ToolCall } from "../core/action.ts";
import { hasUnnamedChanges, isChange } from "../core/effect.ts";
import type { Verdict } from "../core/verdict.ts";
import { messageOf } from "../platform/errors.ts";
import type { Actor } from "../undo/protocol.ts";

/** Tells the undo store where turns and actions end, so that it can tell the agent's changes from later work. */
export class UndoNotes {
  readonly #client: Client;
  readonly #actor: Actor;
  readonly #warn: (text: string) => void;

  constructor(client: Client, actor: Actor, warn: (text: string) => void) {
    this.#client = client;
    this.#actor = actor;
    this.#warn = warn;
  }

  startTurn(prompt: string): Promise<void> {
    return this.#tell("turn", { prompt, pid: process.pid });
  }

  endTurn(): Promise<void> {
    return this.#tell("turn/end", {});
  }

  async done(call: ToolCall, { effects }: Verdict): Promise<void> {
    if (effects.some((effect) => isChange(effect) || hasUnnamedChanges(effect))) await this.#tell("done", call);
  }

  async #tell(route: string, fields: object): Promise<void> {
    await this.#client
      .post(`/api/undo/${route}`, { ...fields, ...this.#actor })
      .catch((error: unknown) => this.#warn(`undo may miss this turn's changes: ${messageOf(error)}`));
  }
}
