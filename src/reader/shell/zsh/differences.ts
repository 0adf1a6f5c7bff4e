// Where the shell is not known, a text is read as bash first. This notes on the way whether zsh could read it otherwise.
import type { SyntaxNode } from "unbash";
import type { Analysis, Variable } from "../../analysis.ts";
import { BUILTINS } from "../builtins.ts";
import type { FieldBuilder } from "../fields.ts";
import type { Builtin, Dialect, Expander, ParameterPart, Quoting } from "../interpreter.ts";
import { addParameter } from "../parameter.ts";
import { parseShell, type Syntax } from "../syntax.ts";
import { isZshOnly, ZSH_BUILTINS } from "./builtins.ts";
import { HOOK, isSpecialVariable, ZSH } from "./zsh.ts";

/** `$=x`, `$#x`, `$10`, `$a[1]`, `$file:t`, `${a[1]}`, `${file:t}`. A match in quoted text costs only time. */
const ZSH_DOLLAR =
  /\$(?:[=~^+]|#[\w@*]|\d\d|[\w@*]+(?:\[|:[aAcehlPqQrstugwfFW&])|\{(?:[^\w}]|\w+(?:\[|:[^-=+?\d]|[^}$]*\()))/;
/** `{ls}`, `1=x`, `repeat 3 ls`. In zsh, `{a,b}` and `{a}/b` are no commands at all. */
const ZSH_COMMAND = /^(?:\{(?!\S*,\S*\}|\w+\}\/)|\d+=|(?:repeat|nocorrect|noglob)$)/;

/** Whether something that bash parses without complaint means something else to zsh. */
function meansOtherwise(node: SyntaxNode): boolean {
  switch (node.type) {
    case "Word":
      return node.text[0] === "=" && /^=[\w"'$]/.test(node.text);
    case "Command":
      return node.name ? ZSH_COMMAND.test(node.name.text) : node.redirects.length > 0;
    case "Redirect":
      // `>! file`, and the glob `<1-9>`.
      return /^(?:!|\d*-\d*$)/.test(node.target?.text ?? "") && node.operator !== "<&";
    case "Glob":
      return node.text.startsWith("***");
    case "BraceExpansion":
      return /^\{(?:\W\.\..|.\.\.\W)\}$/.test(node.text);
    case "Function":
      return HOOK.test(node.name.text);
    default:
      return node.type === "ExtendedGlob";
  }
}

/** `${=x}`, `${(f)x}`, `${${x}:t}`, `${x:#a}`, `${x:s/a/b/}`. Bash stops at these with an error. */
const ZSH_PARAMETER = /^\$\{(?:[(=~^+:"]|\$[{(]|\w+(?:\[.*\])?:(?:[#|*^:]|g?s\W))/;

export class BashBesideZsh implements Dialect {
  differs = false;

  parse(analysis: Analysis, source: string): Syntax {
    const syntax = parseShell(analysis, source, (node) => {
      this.differs ||= meansOtherwise(node);
    });
    if (syntax.problem === undefined) {
      this.differs ||= source.includes("$") && ZSH_DOLLAR.test(source);
      return syntax;
    }
    if (ZSH.parse(analysis, source).problem !== undefined) return syntax;
    // It is syntax that only zsh has. Bash would still run the lines before it.
    this.differs = true;
    const errorAt = syntax.script.errors?.[0]?.pos;
    const end = errorAt === undefined ? source.length : source.lastIndexOf("\n", errorAt);
    const commands = syntax.script.commands.filter((statement) => statement.end <= end);
    return { script: { ...syntax.script, commands }, problem: undefined };
  }

  builtin(name: string): Builtin | undefined {
    const inBash = BUILTINS.get(name);
    const inZsh = ZSH_BUILTINS.get(name);
    if (!inZsh) return inBash;
    if (!inBash) {
      this.differs = true;
      return undefined;
    }
    return (invocation) => {
      this.differs ||= isZshOnly(invocation);
      return inBash(invocation);
    };
  }

  addParameter(expander: Expander, fields: FieldBuilder, part: ParameterPart, quoting: Quoting): void {
    if (part.type === "ParameterExpansion" && (part.operation?.type === "Unknown" || ZSH_PARAMETER.test(part.text))) {
      this.differs = true;
      ZSH.addParameter(expander, fields, part, quoting);
      return;
    }
    const values = addParameter(expander, fields, part, quoting);
    const name = part.type === "SimpleExpansion" ? part.text.slice(1) : part.parameter;
    const { variables } = expander.state;
    // zsh neither splits a value nor matches it against file names.
    const isSplit = quoting === "split" && (variables.has("IFS") || values.some(({ text }) => /[\s*?[]/.test(text)));
    this.differs ||= isSplit || name === "argv" || variables.get(name)?.isArray === true;
  }

  assigned(_: Expander, name: string, variable: Variable): void {
    this.differs ||= isSpecialVariable(name, variable);
  }

  has(): boolean {
    this.differs = true;
    return false;
  }
}
