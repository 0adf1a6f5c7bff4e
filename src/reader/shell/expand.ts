import type {
  ArithmeticExpression,
  Assignment,
  HereDoc,
  ParameterExpansionPart,
  ParsedScript,
  Word,
  WordPart,
} from "unbash";
import type { Span } from "../../core/effect.ts";
import { homeOf } from "../../core/scope/paths.ts";
import type { Analysis, Frame } from "../analysis.ts";
import { Context } from "../context.ts";
import {
  ANY,
  asPaths,
  concat,
  derive,
  known,
  literal,
  MARK,
  makeValue,
  NAME,
  show,
  unknown,
  type Value,
} from "../value.ts";
import { braceChoices } from "./braces.ts";
import { fails, mayFail } from "./failures.ts";
import { FieldBuilder } from "./fields.ts";
import type { Expander, Quoting, Shell } from "./interpreter.ts";
import { hasOption, type State, withVariable } from "./state.ts";
import { isPlain, parseWords } from "./syntax.ts";
import { judgeAssignment, standardVariable } from "./variables.ts";

const BLANKS = /[ \t\n]+/;
const TILDE_VARIABLES = new Map([
  ["", "HOME"],
  ["+", "PWD"],
  ["-", "OLDPWD"],
]);
const SUBSTITUTION = /\$\(|`/;

export class WordExpander implements Expander {
  readonly shell: Shell;
  state: State;
  hasFailed = false;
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

  fields(word: Word): Value[] {
    if (isPlain(word.text) && !hasOption(this.state, "extendedglob")) return [literal(word.value)];
    const { parts } = word;
    const braced = parts?.some(({ type }) => type === "BraceExpansion") ? this.braces(word, parts) : undefined;
    return braced ?? this.shell.dialect.glob?.(this, word, true) ?? this.build(word, true);
  }

  fieldsOf(text: string): Value[] {
    const words = parseWords(this.analysis, text);
    if (!words) this.context().unreadable(`has words that cannot be read: ${show(text)}`);
    return this.shell.nested(
      undefined,
      this.span,
      () => words?.flatMap((word) => this.fields(word)) ?? [unknown(text)],
    );
  }

  single(word: Word): Value {
    return (this.shell.dialect.glob?.(this, word, false) ?? this.build(word, false))[0] ?? literal("");
  }

  heredoc({ body, delimiter, operator }: HereDoc): Value {
    const fields = new FieldBuilder();
    if (body.parts) for (const part of body.parts) this.addPart(fields, part, "quoted");
    else fields.addText(delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])|\\\n/g, "$1"));
    const value = concat(fields.finish(), " ");
    return operator === "<<-" ? derive(value, value.text.replace(/^\t+/gm, "")) : value;
  }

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

  /** In bash, one value replaces only an array's first element. */
  assign(name: string, values: readonly Value[], exported?: boolean): void {
    if (name.endsWith("]")) {
      this.assignElement(name.replace(/\[.*/s, ""), values, exported);
      return;
    }
    const others = values.length === 1 && name !== "@" ? this.state.variables.get(name)?.values.slice(1) : undefined;
    if (others?.length && !this.shell.dialect.has("whole-arrays"))
      this.assignArray(name, [...values, ...others], exported);
    else this.store(name, values, exported, false);
  }

  assignArray(name: string, values: readonly Value[], exported?: boolean): void {
    this.store(name, values, exported, true);
  }

  /** Which element changes is not followed, so the array may then hold anything besides what it did. */
  private assignElement(name: string, values: readonly Value[], exported?: boolean): void {
    const earlier = this.state.variables.get(name)?.values ?? [];
    this.assignArray(
      name,
      [unknown(`$${name}`, concat([...earlier, ...values]).taint), ...earlier.slice(1), ...values],
      exported,
    );
  }

  private store(name: string, values: readonly Value[], exported: boolean | undefined, isArray: boolean): void {
    const { variables } = this.state;
    this.analysis.spend(1 + (variables.size >> 3));
    // A glob in a list stands for one of its matches from here on.
    const stored = values.map((value) => (value.pattern === undefined ? value : derive(value, asPaths(value))));
    const before = variables.get(name);
    const isInDoubt = before && this.shell.fixed.has(name) && concat(before.values).text !== concat(stored).text;
    const variable = {
      values: isInDoubt ? [unknown(`$${name}`, concat([...before.values, ...stored]).taint)] : stored,
      exported: exported ?? ((variables.has("-allexport") && name !== "@") || before?.exported),
      isArray,
    };
    this.state = withVariable(this.state, name, variable);
    this.shell.dialect.assigned?.(this, name, variable);
    if (stored[0]) judgeAssignment(() => this.context(), name, stored[0]);
  }

  assignment({ name, value, append, index }: Assignment, exported?: boolean): void {
    if (index) this.arithmeticWord(index);
    const earlier = append ? this.lookUp(name) : [];
    if (value.type === "ArrayValue") {
      const elements = value.elements.flatMap((element) => this.fields(element));
      const isKeyed = value.elements.some(({ text }) => text.startsWith("["));
      if (isKeyed) for (const element of elements) this.evaluatesAsNumber(element);
      this.assignArray(name, isKeyed ? [derive(concat(elements), ANY)] : [...earlier, ...elements], exported);
      return;
    }
    const given: Value = { ...this.single(value), pattern: undefined };
    if (index) this.assignElement(name, [given], exported);
    else if (append && this.state.variables.get(name)?.isArray && this.shell.dialect.has("whole-arrays"))
      this.assignArray(name, [...earlier, given], exported);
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

  arithmeticWord(word: Word): Value {
    const value = this.single(word);
    this.evaluatesAsNumber(value);
    return value;
  }

  evaluatesAsNumber(value: Value, seen = new Set<string>()): void {
    this.evaluatesAsPrompt(value);
    for (const name of value.text.match(/[a-z_]\w*/gi) ?? []) {
      const named = seen.has(name) ? undefined : this.state.variables.get(name);
      seen.add(name);
      for (const inner of named?.values ?? []) this.evaluatesAsNumber(inner, seen);
    }
  }

  evaluatesAsPrompt({ text }: Value): void {
    if (!SUBSTITUTION.test(text)) return;
    const context = this.context();
    context.unreadable("hides a command in text that the shell expands a second time");
    context.shell(`: <<${NAME}\n${text.replaceAll(ANY, NAME + NAME)}\n${NAME}`);
  }

  private build(word: Word, splits: boolean): Value[] {
    const fields = new FieldBuilder();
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
    const variable =
      TILDE_VARIABLES.get(user) ?? (this.state.variables.has(user) && this.shell.dialect.has("named-folders") && user);
    const folder = /^[-+]?\d+$/.test(user) ? ANY : variable ? this.lookUp(variable)[0]?.text : undefined;
    return name + (folder ?? homeOf(this.analysis.world.home, user)) + value.slice(prefix.length);
  }

  private addPart(fields: FieldBuilder, part: WordPart, quoting: Quoting): void {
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
        this.addInner(new FieldBuilder(), "", part.parts ?? [], "");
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
      case "CommandExpansion": {
        const output = this.substitute(part.script, part.text);
        if (quoting === "split") fields.addUnquoted(output, this.separators());
        else fields.addQuoted(output);
        break;
      }
      default:
        this.shell.dialect.addParameter(this, fields, part, quoting);
        if (part.type === "ParameterExpansion" && quoting === "quoted") this.readQuotedOperand(part);
    }
  }

  private addInner(fields: FieldBuilder, open: string, parts: readonly WordPart[], close: string): void {
    fields.addText(open);
    for (const part of parts) this.addPart(fields, part, "whole");
    fields.addText(close);
  }

  /** In a heredoc or double quotes, single quotes inside ${…} do not stop a substitution. */
  private readQuotedOperand({ text, operation }: ParameterExpansionPart): void {
    if (!text.includes("'") || !operation || !("operand" in operation)) return;
    for (const inner of operation.operand?.parts ?? [])
      if (inner.type === "SingleQuoted") this.evaluatesAsPrompt(literal(inner.value));
  }

  separators(): RegExp | undefined {
    const set = this.state.variables.get("IFS")?.values[0];
    const characters = set && known(set);
    if (characters === undefined) return BLANKS;
    return characters === "" ? undefined : new RegExp(`[${characters.replace(/[\\\]^-]/g, "\\$&")}]+`);
  }

  private substitute(script: ParsedScript | undefined, source: string): Value {
    const output = script ? this.shell.capture(script, this.state, this.stdin, this.span) : unknown();
    const isFollowed = script !== undefined && output.text !== ANY && mayFail(script);
    this.hasFailed = isFollowed && fails(this.analysis, this.shell.frame, source, script.pos);
    let end = this.hasFailed ? 0 : output.text.length;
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
      return this.fieldsOf(choices.map((choice) => (before + choice + rest).replace(/^#/, "\\#")).join(" "));
    }
    return undefined;
  }
}
