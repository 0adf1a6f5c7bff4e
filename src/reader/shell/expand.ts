import type { ArithmeticExpression, Assignment, HereDoc, ParsedScript, Word, WordPart } from "unbash";
import type { Span } from "../../core/effect.ts";
import { childOf, nameOf, parentOf } from "../../core/scope/paths.ts";
import type { Analysis, Frame } from "../analysis.ts";
import { Context } from "../context.ts";
import { ANY, asPaths, concat, derive, known, literal, MARK, makeValue, NAME, unknown, type Value } from "../value.ts";
import { braceChoices } from "./braces.ts";
import { Fields } from "./fields.ts";
import { expandParameter } from "./parameter.ts";
import { type State, withVariable } from "./state.ts";
import { isPlain, parseShell } from "./syntax.ts";
import { judgeAssignment, standardVariable } from "./variables.ts";
import type { Shell } from "./walk.ts";

const BLANKS = /[ \t\n]+/;
const SUBSTITUTION = /\$\(|`/;

/** Expands the words of one command in one case. Expansion can assign variables, so `state` moves on. */
export class Expander {
  readonly shell: Shell;
  state: State;
  /** The scripts of `>(…)`, which are read once it is known what they are given. */
  private consumers: ParsedScript[] | undefined;
  private readonly span: Span | undefined;
  private readonly stdin: Value | undefined;

  constructor(shell: Shell, state: State, span: Span | undefined, stdin: Value | undefined) {
    this.shell = shell;
    this.state = state;
    this.span = span;
    this.stdin = stdin;
  }

  get analysis(): Analysis {
    return this.shell.analysis;
  }

  frame(stdin = this.stdin): Frame {
    const { by, elsewhere, isCommitted, depth } = this.shell.frame;
    const { cwd, variables, cdFailed } = this.state;
    return { cwd, variables, stdin, span: this.span, by, elsewhere, isCommitted, cdFailed, depth };
  }

  context(): Context {
    return new Context(this.analysis, this.frame());
  }

  /** The fields that a word becomes. */
  fields(word: Word): Value[] {
    if (isPlain(word.text)) return [literal(word.value)];
    const { parts } = word;
    const braced = parts?.some(({ type }) => type === "BraceExpansion") ? this.braces(word, parts) : undefined;
    return braced ?? this.build(word, true);
  }

  /** A word where no splitting is done, as in an assignment. */
  single(word: Word): Value {
    return this.build(word, false)[0] ?? literal("");
  }

  heredoc({ body, delimiter, operator }: HereDoc): Value {
    const fields = new Fields();
    if (body.parts) for (const part of body.parts) this.addPart(fields, part, "quoted");
    else fields.addText(delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])|\\\n/g, "$1"));
    const value = concat(fields.finish(), " ");
    return operator === "<<-" ? derive(value, value.text.replace(/^\t+/gm, "")) : value;
  }

  /** A variable's values: several for an array, none when it is unset. */
  lookUp(name: string): readonly Value[] {
    const { variables } = this.state;
    const set = variables.get(name === "*" ? "@" : name);
    if (set) return set.values;
    const args = /^\d+$/.test(name) ? variables.get("@")?.values : undefined;
    if (!args || name === "0") return [standardVariable(this.context(), name)];
    const before = args.slice(0, Number(name));
    const last = before.at(-1);
    if (before.length === Number(name)) return before.slice(-1);
    return last && MARK.test(last.text) ? [last] : [];
  }

  /** One value replaces only an array's first element. */
  assign(name: string, values: readonly Value[], exported?: boolean): void {
    const others = values.length === 1 && name !== "@" ? this.state.variables.get(name)?.values.slice(1) : undefined;
    this.assignList(name, others?.length ? [...values, ...others] : values, exported);
  }

  private assignList(name: string, values: readonly Value[], exported?: boolean): void {
    const { variables } = this.state;
    this.analysis.spend(1 + (variables.size >> 3));
    // A glob in a list stands for one of its matches from here on.
    const stored = values.map((value) => (value.pattern === undefined ? value : derive(value, asPaths(value))));
    const before = variables.get(name);
    const isInDoubt = before && this.shell.fixed.has(name) && concat(before.values).text !== concat(stored).text;
    this.state = withVariable(this.state, name, {
      values: isInDoubt ? [unknown(`$${name}`, concat([...before.values, ...stored]).taint)] : stored,
      exported: exported ?? before?.exported,
    });
    if (stored[0]) judgeAssignment(() => this.context(), name, stored[0]);
  }

  assignment({ name, value, append, index }: Assignment, exported?: boolean): void {
    if (index) this.arithmeticWord(index);
    const earlier = append || index ? this.lookUp(name) : [];
    if (value.type === "ArrayValue") {
      const elements = value.elements.flatMap((element) => this.fields(element));
      const isKeyed = value.elements.some(({ text }) => text.startsWith("["));
      if (isKeyed) for (const element of elements) this.evaluatesAsNumber(element);
      this.assignList(name, isKeyed ? [derive(concat(elements), ANY)] : [...earlier, ...elements], exported);
      return;
    }
    const given: Value = { ...this.single(value), pattern: undefined };
    if (index) this.assign(name, [unknown(`$${name}`, concat([...earlier, given]).taint)], exported);
    else this.assign(name, [append ? concat([...earlier.slice(0, 1), given]) : given], exported);
  }

  arithmetic(node: ArithmeticExpression | undefined): void {
    if (!node) return;
    if (node.type === "ArithmeticWord") {
      this.evaluatesAsNumber(
        node.parts ? this.single({ ...node, type: "Word", text: "", parts: node.parts }) : literal(node.value),
      );
    } else if (node.type === "ArithmeticCommandExpansion") {
      this.evaluatesAsNumber(this.substitute(node.script, node.text));
    } else if (node.type === "ArithmeticGroup") {
      this.arithmetic(node.expression);
    } else if (node.type === "ArithmeticTernary") {
      for (const child of [node.test, node.consequent, node.alternate]) this.arithmetic(child);
    } else {
      const children = node.type === "ArithmeticUnary" ? [node.operand] : [node.left, node.right];
      for (const child of children) this.arithmetic(child);
      const assigns = /^(\+\+|--|([-+*/%&^|]|<<|>>)?=)$/.test(node.operator);
      if (assigns && children[0]?.type === "ArithmeticWord") this.assign(children[0].value, [literal(NAME)]);
    }
  }

  feedConsumers(output: Value): void {
    for (const script of this.consumers ?? []) this.shell.capture(script, this.state, output, this.span);
  }

  /** A subscript or an offset. */
  arithmeticWord(word: Word): Value {
    const value = this.single(word);
    this.evaluatesAsNumber(value);
    return value;
  }

  /** Arithmetic follows variables by name, and runs any substitution that it finds in a subscript, quoted or not. */
  evaluatesAsNumber(value: Value, seen = new Set<string>()): void {
    this.evaluatesAsPrompt(value);
    for (const name of value.text.match(/[a-z_]\w*/gi) ?? []) {
      const named = seen.has(name) ? undefined : this.state.variables.get(name);
      seen.add(name);
      for (const inner of named?.values ?? []) this.evaluatesAsNumber(inner, seen);
    }
  }

  /** Text that bash expands a second time. */
  evaluatesAsPrompt({ text }: Value): void {
    if (!SUBSTITUTION.test(text)) return;
    const context = this.context();
    context.unreadable("hides a command in text that bash expands a second time");
    context.shell(`: <<${NAME}\n${text.replaceAll(ANY, NAME + NAME)}\n${NAME}`);
  }

  private build(word: Word, splits: boolean): Value[] {
    const fields = new Fields();
    const parts: readonly WordPart[] = word.parts ?? [
      { type: "Literal", text: word.text, value: word.value, pos: 0, end: 0 },
    ];
    for (const [at, part] of parts.entries()) {
      if (at === 0 && part.type === "Literal")
        fields.addText(this.withTilde(part.text, part.value, parts.length === 1));
      else this.addPart(fields, part, splits ? "split" : "whole");
    }
    const built = fields.finish();
    this.analysis.spend(built.length + ((built[0]?.text.length ?? 0) >> 6));
    return splits || built.length <= 1 ? built : [concat(built, " ")];
  }

  /** Bash also expands a tilde in an argument that looks like an assignment: `dd of=~/x`. */
  private withTilde(raw: string, value: string, endsWord: boolean): string {
    const [prefix, name = "", user = ""] =
      (endsWord ? /^(\w+=)?~([\w.+-]*)(?=\/|$)/ : /^(\w+=)?~([\w.+-]*)(?=\/)/).exec(raw) ?? [];
    if (prefix === undefined) return value;
    const { home } = this.analysis.world;
    const variable = user === "" ? "HOME" : user === "+" ? "PWD" : user === "-" ? "OLDPWD" : undefined;
    const others =
      user === nameOf(home)
        ? home
        : user === "root"
          ? "/root"
          : childOf(parentOf(home) === "/" ? "/home" : parentOf(home), user);
    return name + (variable ? (this.lookUp(variable)[0]?.text ?? home) : others) + value.slice(prefix.length);
  }

  private addPart(fields: Fields, part: WordPart, mode: "quoted" | "split" | "whole"): void {
    switch (part.type) {
      case "Literal":
      case "SingleQuoted":
        fields.addText(part.value);
        break;
      case "AnsiCQuoted":
        // Bash's strings end at a NUL.
        fields.addText((part.value.split("\0", 1)[0] as string).replace(new RegExp(MARK, "g"), ANY));
        break;
      case "DoubleQuoted":
      case "LocaleString":
        if (part.parts.length === 0) fields.addText("");
        for (const child of part.parts) this.addPart(fields, child, "quoted");
        break;
      case "Glob":
        if (part.parts?.some(({ type }) => type !== "Literal")) this.addInner(fields, "[", part.parts, "]");
        else fields.addGlob(part.value);
        break;
      case "ExtendedGlob":
        this.addInner(new Fields(), "", part.parts ?? [], "");
        fields.addGlob(part.operator === "!" ? "*" : "?*");
        break;
      case "BraceExpansion":
        if (part.parts) this.addInner(fields, "{", part.parts, "}");
        else fields.addText(part.text);
        break;
      case "ArithmeticExpansion":
        this.arithmetic(part.expression);
        fields.addText(NAME);
        break;
      case "ProcessSubstitution":
        fields.addText(this.processSubstitution(part.script, part.operator, part.text, part.pos));
        break;
      default:
        this.addExpansion(fields, part, mode);
    }
  }

  private addInner(fields: Fields, open: string, parts: readonly WordPart[], close: string): void {
    fields.addText(open);
    for (const part of parts) this.addPart(fields, part, "whole");
    fields.addText(close);
  }

  private addExpansion(
    fields: Fields,
    part: Extract<WordPart, { type: `${"Simple" | "Parameter" | "Command"}Expansion` }>,
    mode: string,
  ): void {
    let values: readonly Value[];
    if (part.type === "CommandExpansion") values = [this.substitute(part.script, part.text)];
    else if (part.type === "SimpleExpansion")
      values = this.lookUp(part.text.slice(1)).slice(0, /[@*]/.test(part.text) ? undefined : 1);
    else values = expandParameter(this, part);
    // In a heredoc or double quotes, single quotes inside ${…} do not stop a substitution.
    if (part.type === "ParameterExpansion" && mode === "quoted" && part.text.includes("'")) {
      const operand = part.operation && "operand" in part.operation ? part.operation.operand : undefined;
      for (const inner of operand?.parts ?? [])
        if (inner.type === "SingleQuoted") this.evaluatesAsPrompt(literal(inner.value));
    }
    const keepsApart = part.type !== "CommandExpansion" && /^\$\{?@|\[@\]/.test(part.text);
    if (mode !== "split" && !keepsApart) values = [concat(values, " ")];
    for (const [at, value] of values.entries()) {
      if (at > 0) fields.endField();
      if (mode === "split") fields.addUnquoted(value, this.separators());
      else fields.addQuoted(value);
    }
  }

  private separators(): RegExp | undefined {
    const set = this.state.variables.get("IFS")?.values[0];
    const characters = set && known(set);
    if (characters === undefined) return BLANKS;
    return characters === "" ? undefined : new RegExp(`[${characters.replace(/[\\\]^-]/g, "\\$&")}]+`);
  }

  private substitute(script: ParsedScript | undefined, source: string): Value {
    const output = script ? this.shell.capture(script, this.state, this.stdin, this.span) : unknown();
    let end = output.text.length;
    while (output.text[end - 1] === "\n") end--;
    return makeValue(output.text.slice(0, end), source.slice(0, 60), output.taint, output.file);
  }

  private processSubstitution(script: ParsedScript | undefined, operator: string, source: string, at: number): string {
    const path = `/dev/fd/${100 + at}`;
    if (operator === "<") this.analysis.written.set(path, { ...this.substitute(script, source), source });
    else if (script) this.consumers = [...(this.consumers ?? []), script];
    return path;
  }

  /** Bash expands braces in the word's text, before all else, and so does this. */
  private braces(word: Word, parts: readonly WordPart[]): Value[] | undefined {
    for (const { type, text, pos, end } of parts) {
      const choices = type === "BraceExpansion" ? braceChoices(text) : undefined;
      if (!choices) continue;
      const [before, rest] = [word.text.slice(0, pos - word.pos), word.text.slice(end - word.pos)];
      this.analysis.spend(choices.length * (4 + (word.text.length >> 4)));
      const { script } = parseShell(
        this.analysis,
        `: ${choices.map((choice) => (before + choice + rest).replace(/^#/, "\\#")).join(" ")}`,
      );
      const command = script.commands[0]?.command;
      const words = command?.type === "Command" ? command.args : [];
      return this.shell.nested(undefined, this.span, () =>
        words.flatMap((each) => (each.type === "Word" ? this.fields(each) : [])),
      );
    }
    return undefined;
  }
}
