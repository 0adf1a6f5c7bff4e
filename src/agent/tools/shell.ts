import { stripVTControlCharacters } from "node:util";
import * as v from "valibot";
import type { Runner } from "../../sandbox/runner.ts";
import { count, defineTool, type Tool, text } from "./tool.ts";

const DEFAULT_SECONDS = 120;
export const MAX_SECONDS = 3600;
const KEPT_CHARACTERS = 100_000;
/** Nobody can answer a pager, an editor or a password prompt. */
const UNATTENDED = { PAGER: "cat", GIT_PAGER: "cat", GIT_EDITOR: "true", GIT_TERMINAL_PROMPT: "0", NO_COLOR: "1" };

/** Holds both ends of an output of any length. */
class Output {
  #head = "";
  #tail = "";

  add(piece: string): void {
    if (this.#head.length < KEPT_CHARACTERS) this.#head += piece;
    else this.#tail = (this.#tail + piece).slice(-KEPT_CHARACTERS);
  }

  toString(): string {
    return stripVTControlCharacters(this.#head + this.#tail).trimEnd();
  }
}

export const shellTool = (runner: Runner): Tool =>
  defineTool(
    "shell_cmd",
    "Run a bash command in the project's root. It gets no input, and what it starts in the background runs until the session ends.",
    {
      command: text("The command line"),
      timeout_seconds: v.optional(count(`${DEFAULT_SECONDS} by default, ${MAX_SECONDS} at most`)),
    },
    ({ command, timeout_seconds }) => ({
      input: { command },
      async perform({ root, permit, signal }) {
        const seconds = Math.min(timeout_seconds || DEFAULT_SECONDS, MAX_SECONDS);
        const overdue = AbortSignal.timeout(seconds * 1000);
        const output = new Output();
        const { code, told } = await runner.run({
          command,
          cwd: root,
          env: { ...process.env, ...UNATTENDED },
          ticket: permit.ticket,
          signal: AbortSignal.any([signal, overdue]),
          onOutput: (piece) => output.add(piece),
        });
        signal.throwIfAborted();
        const failure = overdue.aborted ? `[Stopped after ${seconds} s.]` : code !== 0 && `[Exit code ${code}]`;
        return { ok: !failure, output: [String(output), told, failure].filter(Boolean).join("\n") };
      },
    }),
  );
