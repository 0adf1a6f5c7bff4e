import type { Description } from "../../catalog/table.ts";
import type { Act } from "../../core/effect.ts";
import type { Analysis, Frame } from "../analysis.ts";
import { Context } from "../context.ts";
import { known, mergeTaint, show, type Taint, type Value } from "../value.ts";
import { postOf } from "./forge-posts.ts";
import type { GivenOption, Parsed } from "./options.ts";

/** One run of a program, with its arguments parsed by its table. */
export class Call extends Context {
  /** The program's name, without its folder. */
  readonly name: string;
  /** The name that its table knows it by: `zsh` for `ZSH` and `zsh-5.9`. */
  program: string;
  readonly args: readonly Value[];
  /** The subcommands that were chosen, as written. */
  readonly path: string[];
  /** The same, each in its first spelling. */
  readonly subcommands: string[];
  /** The program's table, then each chosen subcommand's. */
  readonly chain: Description[];
  /** The whole name of the MCP server's tool, when that is what is called. */
  tool: string | undefined;
  readonly options: GivenOption[];
  readonly operands: Value[];
  /** How many operands came before `--`; undefined when there is none. */
  readonly dashes: number | undefined;
  /** Arguments that only sign in, whose taint is therefore not carried. */
  readonly credentials: (Value | undefined)[] = [];
  private answered: Taint | undefined;

  constructor(analysis: Analysis, frame: Frame, name: string, args: readonly Value[], parsed: Parsed) {
    super(analysis, frame);
    this.name = name;
    this.program = name;
    this.args = args;
    this.path = parsed.path;
    this.subcommands = parsed.subcommands;
    this.chain = parsed.chain;
    this.options = parsed.options;
    this.operands = parsed.operands;
    this.dashes = parsed.dashes;
  }

  /** The table of the last subcommand that was chosen. */
  get table(): Description {
    return this.chain.at(-1) as Description;
  }

  /** The program and its subcommands: "git stash drop". */
  get title(): string {
    return this.path.length === 0 ? this.name : `${this.name} ${this.path.join(" ")}`;
  }

  /** The operands' texts. An unknown part is a mark, which equals no word that a table looks for. */
  get words(): string[] {
    return this.operands.map((operand) => operand.text);
  }

  /** The operands, for a reason. */
  get shown(): string {
    return show(this.operands.slice(0, 6).map(show).join(" "));
  }

  /** Whether any of these options is given. One name in a row of the table stands for all. */
  has(...names: string[]): boolean {
    return this.options.some((option) => isNamed(option, names));
  }

  values(...names: string[]): Value[] {
    const values: Value[] = [];
    for (const option of this.options) if (option.value && isNamed(option, names)) values.push(option.value);
    return values;
  }

  /** The last value given for an option. */
  value(...names: string[]): Value | undefined {
    return this.options.findLast((option) => isNamed(option, names))?.value;
  }

  /** As `value`, when it is fully known. */
  text(...names: string[]): string | undefined {
    return known(this.value(...names));
  }

  /** An option's value only signs in, as a token in an auth header does, so it does not count as sent. */
  signsInBy(value: Value): void {
    this.credentials.push(this.options.find((option) => option.value === value)?.word ?? value);
  }

  override act(act: Act, what: string, details?: Parameters<Context["act"]>[2]): void {
    super.act(act, what, act === "change forge" ? { post: postOf(this), ...details } : details);
  }

  /** Reads what it runs on the other side. What that prints flows back from there, and is not sent there. */
  remotely(read: (there: Context) => Value): void {
    this.answered = mergeTaint(this.answered, read(new Context(this.analysis, this.frame)).taint);
  }

  override finish(): Value {
    for (const arg of this.args) if (arg.taint && !this.credentials.includes(arg)) this.absorb(arg.taint);
    const output = super.finish();
    return this.answered ? { ...output, taint: mergeTaint(output.taint, this.answered) } : output;
  }
}

const isNamed = (option: GivenOption, names: string[]): boolean => option.names.some((name) => names.includes(name));
