import { describeCall } from "../core/phrase.ts";
import { messageOf, VantaError } from "../platform/errors.ts";
import { findHomes } from "../platform/home.ts";
import { readsSecret } from "../secrets/revealed.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { type Gatekeeper, PauseRefusal, Refusal } from "./gatekeeper.ts";
import { clip } from "./history.ts";
import type { Lifecycle } from "./lifecycle.ts";
import type { Bus } from "./plugins/bus.ts";
import type { Surface } from "./surface.ts";
import type { Plan, Tool, ToolResult } from "./tools/tool.ts";
import type { UndoNotes } from "./undo-notes.ts";

export interface ToolOutcome extends ToolResult {
  /** The action, and why the gate did not allow it. */
  refusal?: string;
  /** It was not run because the agent is paused, which is no `refusal`. */
  metPause?: boolean;
  changedFiles?: boolean;
  /** It was approved as the read of a secret, so the model is meant to see the values. */
  revealsSecret?: boolean;
}

export interface ToolboxParts {
  root: string;
  tools: Tool[];
  gatekeeper: Gatekeeper;
  lifecycle: Lifecycle;
  undo: UndoNotes;
  bus: Bus;
  surface: Surface;
  /** The most characters that one result may have. */
  outputLimit: number;
}

/** The only place where a tool is run, and it is run only with the gate's Allow in hand. */
export class Toolbox {
  readonly #parts: ToolboxParts;

  constructor(parts: ToolboxParts) {
    this.#parts = parts;
  }

  get schemas(): Tool["schema"][] {
    return this.#parts.tools.map(({ schema }) => schema);
  }

  /** Every failure is a result that the model can learn from. Only an interruption is thrown. */
  async use(name: string, input: unknown, signal: AbortSignal): Promise<ToolOutcome> {
    const { surface, outputLimit } = this.#parts;
    const action = describeCall({ tool: name, input }).trim() || name;
    surface.toolStarted(action);
    const outcome: ToolOutcome = await this.#run(name, input, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      const output = messageOf(error);
      if (error instanceof PauseRefusal) return { ok: false, output, metPause: true };
      return { ok: false, output, refusal: error instanceof Refusal ? `${action}: ${output}` : undefined };
    });
    surface.toolEnded(name, outcome);
    const output = outcome.revealsSecret ? outcome.output : this.#masked(outcome.output);
    return { ...outcome, output: clip(output, outputLimit) };
  }

  #masked(output: string): string {
    return secretsOf({ root: this.#parts.root, home: findHomes().home }).refresh().mask(output);
  }

  #plan(name: string, input: unknown): Plan {
    const tool = this.#parts.tools.find(({ schema }) => schema.name === name);
    const names = this.schemas.map((schema) => schema.name).join(", ");
    if (!tool) throw new VantaError("missing", `There is no tool ${name}. There are: ${names}.`);
    if (typeof input !== "object" || input === null || Array.isArray(input)) {
      throw new VantaError("invalid", "The arguments are not a valid JSON object. Send the call again.");
    }
    return tool.plan(input);
  }

  async #run(tool: string, input: unknown, signal: AbortSignal): Promise<ToolOutcome> {
    const { root, gatekeeper, lifecycle, undo, bus, surface, outputLimit } = this.#parts;
    const plan = this.#plan(tool, input);
    const args = plan.input;
    const call = { tool, input: args, cwd: root };
    const permit = await gatekeeper.pass(call, signal, plan);
    await bus.emit("pre_tool_call", { tool, args }, signal);
    signal.throwIfAborted();
    surface.busy("running");

    let performed: ToolResult;
    try {
      performed = await plan.perform({ root, permit, signal, gate: (step) => gatekeeper.pass(step, signal) });
    } catch (error) {
      if (error instanceof Refusal || signal.aborted) throw error;
      performed = { ok: false, output: messageOf(error) };
    } finally {
      await undo.done(call, permit);
    }
    const result = { ok: performed.ok, output: clip(performed.output, outputLimit) };
    await bus.emit("post_tool_call", { tool, args, result }, signal);
    const { blocked, additionalContext } = await lifecycle.fire({ event: "PostToolUse", tool, args, result }, signal);
    if (blocked !== undefined) return { ok: false, output: `The tool ran, but a PostToolUse hook objects: ${blocked}` };
    const writes = permit.effects.some(({ kind }) => kind === "write" || kind === "delete");
    const changedFiles = writes && performed.ok && performed.diff !== "";
    return {
      ...performed,
      changedFiles,
      revealsSecret: readsSecret(permit),
      output: [performed.output, additionalContext].filter(Boolean).join("\n"),
    };
  }
}
