// zsh as a dialect of the walker: its grammar is respelled, and its expansions and builtins are its own.
import type { Analysis, Variable } from "../../analysis.ts";
import { concat, derive, literal } from "../../value.ts";
import { BUILTINS } from "../builtins.ts";
import type { Dialect, Expander } from "../interpreter.ts";
import { withVariable } from "../state.ts";
import { parseShell, type Syntax } from "../syntax.ts";
import { judgeAssignment } from "../variables.ts";
import { ZSH_BUILTINS } from "./builtins.ts";
import { expandGlob } from "./globs.ts";
import { addParameter } from "./parameter.ts";
import { respell } from "./respell.ts";

/** An array that is another view of a list with colons, and that list. */
const TIED = new Map([
  ["path", "PATH"],
  ["cdpath", "CDPATH"],
]);

/** To assign to one of these defines a command, sets an option, or has zsh run something later. */
const CHANGES_THE_SHELL =
  /^(?:(?:dis_)?(?:functions|[gs]?aliases|builtins|reswords)|commands|options|nameddirs|mapfile|dirstack|\w+_functions|module_path|MODULE_PATH|STTY)$/;

export const isSpecialVariable = (name: string): boolean =>
  TIED.has(name) || name === "argv" || CHANGES_THE_SHELL.test(name);

function parse(analysis: Analysis, source: string): Syntax {
  analysis.spend(source.length >> 4);
  const { text, problem } = respell(source);
  const syntax = parseShell(analysis, text);
  return { script: syntax.script, problem: problem ?? syntax.problem, isRespelled: text !== source };
}

function assigned(expander: Expander, name: string, { values }: Variable): void {
  const tie = (other: string, variable: Variable): void => {
    expander.state = withVariable(expander.state, other, variable);
  };
  if (name === "argv") tie("@", { values });
  else if (CHANGES_THE_SHELL.test(name))
    expander.context().unreadable(`sets ${name}, which changes what later commands mean in zsh`);
  for (const [array, list] of TIED) {
    const joined = values.length > 0 ? concat(values, ":") : literal("");
    if (name === list)
      tie(array, { values: joined.text.split(":").map((text) => derive(joined, text)), isArray: true });
    if (name !== array) continue;
    tie(list, { values: [joined], exported: true });
    judgeAssignment(() => expander.context(), list, joined);
  }
}

export const ZSH: Dialect = {
  parse,
  builtin: (name) => ZSH_BUILTINS.get(name) ?? BUILTINS.get(name),
  addParameter,
  glob: expandGlob,
  assigned,
  has: () => true,
};
