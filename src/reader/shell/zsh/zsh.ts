// zsh as a dialect of the walker: its grammar is respelled, and its expansions and builtins are its own.
import type { Analysis, Variable } from "../../analysis.ts";
import { concat, derive, known, literal } from "../../value.ts";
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

/** To assign to one of these arrays defines a command, sets an option, or has zsh run something later. */
const CHANGES_THE_SHELL =
  /^(?:(?:dis_)?(?:functions|[gs]?aliases|builtins|reswords)|commands|options|nameddirs|mapfile|dirstack|(?:chpwd|zshexit|zsh_directory_name)_functions|module_path)$/;

const CHANGES_AS_TEXT = /^(?:MODULE_PATH|STTY)$/;

/** zsh calls these functions by itself. */
export const HOOK = /^(?:TRAP[A-Z\d]+|chpwd|zshexit|command_not_found_handler|zsh_directory_name)$/;

function changesTheShell(name: string, { values, isArray }: Variable): boolean {
  if (!isArray) return CHANGES_AS_TEXT.test(name);
  // Bash scripts often keep lists under these two names, whose items are no option's name and no program's path.
  if (name === "options") return values.some((value) => /^(?:on|off)$/.test(known(value) ?? "on"));
  if (name === "commands") return !values.every(({ text }) => text.includes(" "));
  return CHANGES_THE_SHELL.test(name);
}

export const isSpecialVariable = (name: string, variable: Variable): boolean =>
  TIED.has(name) || name === "argv" || changesTheShell(name, variable);

function parse(analysis: Analysis, source: string): Syntax {
  analysis.spend(source.length >> 4);
  const { text, problem } = respell(source);
  let unfollowed: string | undefined;
  const syntax = parseShell(analysis, text, (node) => {
    if (node.type === "Function" && HOOK.test(node.name.text))
      unfollowed ??= `defines ${node.name.text}, which zsh calls at times that are not followed`;
  });
  return { script: syntax.script, problem: problem ?? syntax.problem, unfollowed, isRespelled: text !== source };
}

function assigned(expander: Expander, name: string, variable: Variable): void {
  const { values } = variable;
  const tie = (other: string, view: Variable): void => {
    expander.state = withVariable(expander.state, other, view);
  };
  if (name === "argv") tie("@", { values });
  else if (changesTheShell(name, variable))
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
