// The parts of the shell reader, as they see one another. Commands hold words and words hold commands, so the walker,
// the expander, the builtins and the dialects all meet here, and none has to import another in a circle.
import type {
  AndOr,
  ArithmeticExpression,
  Assignment,
  Command,
  CompoundList,
  HereDoc,
  ParameterExpansionPart,
  ParsedScript,
  PipelineNode,
  SimpleExpansionPart,
  Word,
} from "unbash";
import type { Span } from "../../core/effect.ts";
import type { Analysis, Frame, Variable } from "../analysis.ts";
import type { Context } from "../context.ts";
import type { Value } from "../value.ts";
import type { FieldBuilder } from "./fields.ts";
import type { Startup } from "./startup.ts";
import type { Exits, State, States } from "./state.ts";
import type { Syntax } from "./syntax.ts";

export type Node = PipelineNode | AndOr | CompoundList;
export type ParameterPart = SimpleExpansionPart | ParameterExpansionPart;

/** `split` is an unquoted place in a command's word; `whole` is one that is never split, such as an assignment. */
export type Quoting = "quoted" | "split" | "whole";

/** What one shell of the Bourne family does in its own way. The walker does all the rest. */
export interface Dialect {
  parse(analysis: Analysis, source: string): Syntax;
  builtin(name: string): Builtin | undefined;
  addParameter(expander: Expander, fields: FieldBuilder, part: ParameterPart, quoting: Quoting): void;
  /** The fields of a word that has a glob of the dialect's own; undefined for any other word. */
  glob?(expander: Expander, word: Word, splits: boolean): Value[] | undefined;
  /** Follows an assignment to a variable that means something to the shell. */
  assigned?(expander: Expander, name: string, variable: Variable): void;
  /**
   * `multios`: a stream that is redirected twice uses both places. `whole-arrays`: an array's bare name stands for all
   * of it. `named-folders`: `~name` is the folder in that variable. Each is asked only where it makes a difference.
   */
  has(feature: "multios" | "whole-arrays" | "named-folders"): boolean;
}

/** A command's input, and the list to which it adds what it prints. */
export interface Streams {
  stdin: Value | undefined;
  out: Value[];
  /** Whether the command runs beside others: in a pipeline or in the background. */
  forks?: boolean;
  /** The part of a pipeline that is being read, and whether a pipe leads into and out of it. */
  pipe?: { node: Node; isFed: boolean; feeds: boolean };
}

/** One shell process. */
export interface Shell {
  readonly analysis: Analysis;
  readonly dialect: Dialect;
  /** What it has taken from the user's start-up files. */
  readonly startup: Startup | undefined;
  readonly frame: Frame;
  /** Where the text being read starts in the action; undefined when it is not part of the action's own text. */
  readonly offset: number | undefined;
  /** The cases that leave early by `break` or `continue`, by `return` and by `exit`. */
  readonly left: Record<"loop" | "function" | "shell", States>;
  readonly traps: { script: Value; span: Span | undefined; state: State }[];
  /** How many loops are being run. */
  loops: number;
  /** For each job that was put in the background, where its effects are among the action's. */
  readonly jobs: Span[];
  /** The functions being run, each with the variables that it has made local. */
  readonly calls: { name: string; locals: Set<string> }[];
  readonly called: Set<string>;
  /** The aliases being expanded, which do not expand again within themselves. */
  readonly openAliases: Set<string>;
  /** Variables that the shell may refuse to assign, or whose values it changes as they are assigned. */
  readonly fixed: Set<string>;
  spanOf(node: { pos: number; end: number }): Span | undefined;
  /** Reads text from another place one level deeper. */
  nested<T>(offset: number | undefined, span: Span | undefined, read: () => T, frame?: Frame): T;
  /** Reads text as commands of this very shell. What parses is judged even when the rest does not. */
  text(source: string, states: States, streams: Streams): Exits;
  /** What a substitution prints. */
  capture(script: ParsedScript, state: State, stdin: Value | undefined, span: Span | undefined): Value;
  node(node: Node, states: States, streams: Streams): Exits;
  /** Reads code that no case reaches. */
  deadCode(node: Node, nearby: States): Exits;
}

/** Expands the words of one command in one case. Expansion can assign variables, so `state` moves on. */
export interface Expander {
  readonly shell: Shell;
  readonly analysis: Analysis;
  state: State;
  /** Whether the last substitution is the one that this reading takes to fail. */
  readonly hasFailed: boolean;
  frame(stdin?: Value): Frame;
  context(): Context;
  /** The fields that a word becomes. */
  fields(word: Word): Value[];
  /** The fields of words that are given as shell text. */
  fieldsOf(words: string): Value[];
  /** A word where no splitting is done, as in an assignment. */
  single(word: Word): Value;
  heredoc(node: HereDoc): Value;
  /** A variable's values: several for an array, none when it is unset. */
  lookUp(name: string): readonly Value[];
  /** What an unquoted expansion is split at. */
  separators(): RegExp | undefined;
  assign(name: string, values: readonly Value[], exported?: boolean): void;
  assignArray(name: string, values: readonly Value[], exported?: boolean): void;
  assignment(node: Assignment, exported?: boolean): void;
  arithmetic(node: ArithmeticExpression | undefined): void;
  /** A subscript or an offset. */
  arithmeticWord(word: Word): Value;
  /** Arithmetic follows variables by name, and runs any substitution that it finds in a subscript, quoted or not. */
  evaluatesAsNumber(value: Value): void;
  /** Text that the shell expands a second time. */
  evaluatesAsPrompt(value: Value): void;
  /** Reads the scripts of `>(…)`, once it is known what they are given. */
  feedConsumers(output: Value): void;
}

/** One run of a builtin. */
export interface Invocation {
  name: string;
  args: Value[];
  expander: Expander;
  context: Context;
  streams: Streams;
  /** The command as written, unless another builtin runs this one. */
  node: Command | undefined;
  run(argv: Value[]): Exits;
}

/** Returns nothing when it is sure to succeed. */
export type Builtin = (invocation: Invocation) => Exits | undefined;
