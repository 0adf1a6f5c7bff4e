import type { Analysis, Frame } from "../analysis.ts";
import type { Context } from "../context.ts";
import { asPaths, concat, derive, MARK, type Value } from "../value.ts";
import { after, type State } from "./state.ts";
import { Shell, type Streams } from "./walk.ts";

/** Reads a script in a shell of its own, and returns what it prints. `args` start with `$0`. */
export function readShell(
  analysis: Analysis,
  frame: Frame,
  source: string,
  args: readonly Value[],
  offset?: number,
): Value {
  const variables = new Map(frame.variables);
  for (const [name, { exported }] of frame.variables) if (!exported) variables.delete(name);
  if (args[0]) {
    variables.set("@", { values: args.slice(1).map((arg) => derive(arg, asPaths(arg))) });
    for (const name of ["0", "BASH_SOURCE"]) variables.set(name, { values: [args[0]] });
  }
  const state: State = {
    cwd: frame.cwd,
    variables,
    functions: new Map(),
    cdFailed: frame.cdFailed,
    stopsOnError: false,
  };
  const shell = new Shell(analysis, frame, offset);
  const streams: Streams = { stdin: frame.stdin, out: [] };
  shell.finish(after(shell.text(source, [state], streams)), streams);
  return concat(streams.out);
}

/** Reads a command that starts at `offset` in the action's own text. */
export function readCommand(context: Context, command: string, offset: number | undefined): void {
  if (command.includes("\0") || MARK.test(command)) context.unreadable("holds a NUL or a Unicode noncharacter");
  readShell(context.analysis, context.frame, command, [], offset);
}
