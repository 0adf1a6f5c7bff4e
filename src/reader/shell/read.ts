// From a shell's name to the way in which its text is read.
import type { HostShell } from "../../core/action.ts";
import { nameOf } from "../../core/scope/paths.ts";
import type { Analysis, Frame, Variable } from "../analysis.ts";
import type { Context } from "../context.ts";
import { asPaths, concat, derive, MARK, show, type Value } from "../value.ts";
import { BASH } from "./bash.ts";
import { readFailures } from "./failures.ts";
import type { Dialect, Streams } from "./interpreter.ts";
import { withOption } from "./options.ts";
import { readStartup, type Startup } from "./startup.ts";
import { after, type State } from "./state.ts";
import { Walker } from "./walk.ts";
import { BashBesideZsh } from "./zsh/differences.ts";
import { ZSH } from "./zsh/zsh.ts";

/** Text for a shell of its own. */
interface Script {
  source: string;
  /** They start with `$0`. */
  args: readonly Value[];
  /** Where it starts in the action's own text. */
  offset?: number;
  startup?: Startup;
}

/** States a script's effects, and returns what it prints. */
type ScriptReader = (analysis: Analysis, frame: Frame, script: Script) => Value;

const NO_FUNCTIONS: State["functions"] = new Map();

function walk(dialect: Dialect, analysis: Analysis, frame: Frame, { source, args, offset, startup }: Script): Value {
  const variables = new Map<string, Variable>();
  for (const [name, variable] of frame.variables) if (variable.exported) variables.set(name, variable);
  if (args[0]) {
    variables.set("@", { values: args.slice(1).map((arg) => derive(arg, asPaths(arg))) });
    for (const name of ["0", "BASH_SOURCE"]) variables.set(name, { values: [args[0]] });
  }
  let state: State = {
    cwd: frame.cwd,
    variables,
    functions: NO_FUNCTIONS,
    cdFailed: frame.cdFailed,
    stopsOnError: false,
  };
  for (const option of startup?.options ?? []) state = withOption(analysis, state, option, true);
  const shell = new Walker(analysis, dialect, frame, offset, startup);
  const streams: Streams = { stdin: frame.stdin, out: [] };
  shell.finish(after(shell.text(source, [state], streams)), streams);
  return concat(streams.out);
}

const readBash: ScriptReader = (analysis, frame, script) => walk(BASH, analysis, frame, script);
const readZsh: ScriptReader = (analysis, frame, script) => walk(ZSH, analysis, frame, script);

/** The effects of both readings. Nearly every command means the same to both shells, and is then read once. */
const readBashOrZsh: ScriptReader = (analysis, frame, script) => {
  const bash = new BashBesideZsh();
  const output = walk(bash, analysis, frame, script);
  if (!bash.differs) return output;
  const again = analysis.fork();
  try {
    return { ...output, taint: concat([output, readZsh(again, { ...frame, by: undefined }, script)]).taint };
  } finally {
    analysis.join(again);
  }
};

/**
 * A shell of the Bourne family is a `Dialect` of the walker. One with another grammar, such as PowerShell, brings a
 * reader of its own. `$SHELL` is the user's, when its name is not known.
 */
const READERS: ReadonlyMap<string, ScriptReader> = new Map([
  ...["bash", "sh", "dash"].map((name) => [name, readBash] as const),
  ["zsh", readZsh],
  ["$SHELL", readBashOrZsh],
]);

/** Options that make zsh read some things as bash does. */
const LIKE_BASH = /^(?:ksh(?:arrays|glob|zerosubscript)|sh(?:glob|nullcmd|wordsplit)|globsubst|posix\w+|nomultios)$/;

const readerOf = (program: string): ScriptReader | undefined => READERS.get(nameOf(program).replace(/-?[\d.]+$/, ""));

/** Reads a script that a command hands to a shell. Bash stands in for the lesser shells, such as ksh. */
export const readScript = (
  analysis: Analysis,
  frame: Frame,
  source: string,
  args: readonly Value[],
  program: string,
): Value => (readerOf(program) ?? readBash)(analysis, frame, { source, args });

/** Reads a command that starts at `offset` in the action's own text. */
export function readCommand(context: Context, source: string, offset: number | undefined, shell?: HostShell): void {
  const { analysis, frame } = context;
  if (source.includes("\0") || MARK.test(source)) context.unreadable("holds a NUL or a Unicode noncharacter");
  const named = shell?.name === undefined ? readBashOrZsh : readerOf(shell.name);
  if (!named) context.unreadable(`is a command for ${show(shell?.name ?? "")}, whose language is not read`);
  analysis.inherited = shell?.variables;
  const startup = shell?.startupFiles && readStartup(analysis, shell.startupFiles);
  const read = startup?.options.some((option) => LIKE_BASH.test(option)) ? readBashOrZsh : (named ?? readBash);
  const script = { source, args: [], offset, startup };
  read(analysis, frame, script);
  readFailures(analysis, (again) => read(again, frame, script));
}
