// Follows a script's control flow through every case of the shell's state.
import type { AndOr, Case, CompoundList, If, ParsedScript, PipelineNode, Statement } from "unbash";
import type { Span } from "../../core/effect.ts";
import type { Analysis, Frame } from "../analysis.ts";
import { Context } from "../context.ts";
import { MAX_DEPTH, PastLimit } from "../limits.ts";
import { ANY, concat, unknown, type Value } from "../value.ts";
import { callFunction, runSimple } from "./command.ts";
import { testOutcome } from "./conditions.ts";
import { Expander } from "./expand.ts";
import { forEach, loop, repeatWhile } from "./loops.ts";
import { Redirections } from "./redirect.ts";
import { after, either, forDeadCode, joined, type Outcome, type State, union } from "./state.ts";
import { parseShell } from "./syntax.ts";

/** A command's input, and the list to which it adds what it prints. */
export interface Streams {
  stdin: Value | undefined;
  out: Value[];
  /** Whether the command runs beside others: in a pipeline or in the background. */
  forks?: boolean;
}

type Node = PipelineNode | AndOr | CompoundList;
type States = readonly State[];

const NOTHING: Outcome = { ok: [], failed: [] };

/** One shell process. */
export class Shell {
  readonly analysis: Analysis;
  frame: Frame;
  /** Where the text being read starts in the action; undefined when it is not part of the action's own text. */
  offset: number | undefined;
  /** The cases that leave early by `break` or `continue`, by `return` and by `exit`. */
  readonly left: Record<"loop" | "function" | "shell", States> = { loop: [], function: [], shell: [] };
  readonly traps: { script: Value; span: Span | undefined; state: State }[] = [];
  loops = 0;
  /** The functions being run, each with the variables that it has made local. */
  readonly calls: { name: string; locals: Set<string> }[] = [];
  readonly called = new Set<string>();
  /** Variables that the shell may refuse to assign, and then goes on with their old value. */
  readonly fixed = new Set<string>();

  constructor(analysis: Analysis, frame: Frame, offset: number | undefined) {
    this.analysis = analysis;
    this.frame = frame;
    this.offset = offset;
  }

  spanOf({ pos, end }: { pos: number; end: number }): Span | undefined {
    return this.offset === undefined ? this.frame.span : { start: this.offset + pos, end: this.offset + end };
  }

  /** Reads text from another place one level deeper. */
  nested<T>(offset: number | undefined, span: Span | undefined, read: () => T, frame = this.frame): T {
    if (this.frame.depth >= MAX_DEPTH) throw new PastLimit(`commands are nested more than ${MAX_DEPTH} deep`);
    const outer = { frame: this.frame, offset: this.offset };
    this.frame = { ...frame, span, depth: outer.frame.depth + 1 };
    this.offset = offset;
    const result = read();
    Object.assign(this, outer);
    return result;
  }

  /** Reads text as commands of this very shell. What parses is judged even when the rest does not. */
  text(source: string, states: States, streams: Streams): Outcome {
    const { openScripts } = this.analysis;
    if (openScripts.filter((open) => open === source).length > 1) {
      new Context(this.analysis, this.frame).unreadable("runs a script that keeps running itself");
      return either(states);
    }
    const { script, problem } = parseShell(this.analysis, source);
    if (problem !== undefined) new Context(this.analysis, this.frame).unreadable(`has a syntax error: ${problem}`);
    openScripts.push(source);
    const outcome = this.list(script.commands, states, streams);
    openScripts.pop();
    return outcome;
  }

  /** What a substitution prints. */
  capture(script: ParsedScript, state: State, stdin: Value | undefined, span: Span | undefined): Value {
    const out: Value[] = [];
    const only = script.commands.length === 1 ? script.commands[0]?.command : undefined;
    this.nested(script.source === undefined ? this.offset : undefined, span, () => {
      if (only?.type === "Command" && !only.name && only.redirects[0]?.operator === "<") {
        const redirections = new Redirections(new Expander(this, state, span, stdin), only.redirects, stdin);
        if (only.prefix.length === 1 && only.suffix.length === 0) return out.push(redirections.stdin ?? unknown());
      }
      return this.subshell(() => this.list(script.commands, [state], { stdin, out }));
    });
    return concat(out);
  }

  /** Runs what is left for the end: traps, and in the action's own text, functions that a later action could call. */
  finish(states: States, streams: Streams): void {
    const last = union(states, this.left.shell);
    for (const { script, span, state } of this.traps.splice(0)) {
      this.analysis.expectRepeats();
      const text = new Expander(this, state, span, undefined).context().code(script, "shell");
      if (text !== undefined)
        this.nested(undefined, span, () => this.text(text, last.length > 0 ? last : [state], streams));
    }
    for (const state of this.offset === undefined ? [] : last) {
      for (const name of state.functions.keys())
        if (!this.called.has(name)) callFunction(this, state, name, [unknown("$1")], streams);
    }
  }

  node(node: Node, states: States, streams: Streams): Outcome {
    this.analysis.spend(1);
    switch (node.type) {
      case "Command":
        return this.eachCase(states, streams, (state, own) => runSimple(this, node, state, own));
      case "CompoundList":
        return this.list(node.commands, states, streams);
      case "BraceGroup":
        return this.node(node.body, states, streams);
      case "Subshell":
      case "Coproc":
        this.subshell(() => this.node(node.body, states, streams));
        return either(states);
      case "Pipeline": {
        const [only] = node.commands;
        if (node.commands.length !== 1 || !only) return this.pipeline(node.commands, states, streams);
        const { ok, failed } = this.node(only, states, streams);
        return node.prefixes.filter(({ type }) => type === "Negation").length % 2
          ? { ok: failed, failed: ok }
          : { ok, failed };
      }
      case "AndOr":
        return this.andOr(node, states, streams);
      case "If":
        return this.branches(node, states, streams);
      case "While":
        return repeatWhile(this, node, states, streams);
      case "Function": {
        const definition = { node, offset: this.offset };
        const define = (state: State): State =>
          state.functions.get(node.name.value)?.node === node
            ? state
            : { ...state, functions: new Map(state.functions).set(node.name.value, definition) };
        this.analysis.spend((states[0]?.functions.size ?? 0) >> 2);
        return { ok: states.map(define), failed: [] };
      }
      default:
        return this.eachCase(states, streams, (state, own) =>
          this.withWords(node, new Expander(this, state, this.spanOf(node), own.stdin), own),
        );
    }
  }

  /** The compound commands that expand words of their own. */
  private withWords(node: Node, expander: Expander, streams: Streams): Outcome {
    switch (node.type) {
      case "Redirected": {
        const redirections = new Redirections(expander, node.redirects, streams.stdin);
        const out: Value[] = [];
        const outcome = this.node(node.command, [expander.state], { ...streams, stdin: redirections.stdin, out });
        streams.out.push(redirections.deliver(concat(out)));
        expander.feedConsumers(concat(out));
        return outcome;
      }
      case "For":
      case "Select":
        return forEach(this, node, expander, streams);
      case "ArithmeticFor":
        for (const part of [node.initialize, node.test, node.update]) expander.arithmetic(part);
        return loop(this, [expander.state], streams, (entering, own) => after(this.node(node.body, entering, own)));
      case "Case":
        return this.choices(node, expander, streams);
      case "TestCommand":
        return testOutcome(expander, node.expression);
      case "ArithmeticCommand":
        expander.arithmetic(node.expression);
        return either([expander.state]);
      default:
        throw new Error(`a ${node.type} has no words of its own`);
    }
  }

  private eachCase(states: States, streams: Streams, run: (state: State, streams: Streams) => Outcome): Outcome {
    if (states.length === 1) return run(states[0] as State, streams);
    this.analysis.expectRepeats();
    let outcome = NOTHING;
    const outputs = states.map((state) => {
      const out: Value[] = [];
      outcome = joined(outcome, run(state, { ...streams, out }));
      return concat(out);
    });
    const isAgreed = outputs.every(({ text }) => text === outputs[0]?.text);
    streams.out.push({ ...concat(outputs), text: isAgreed ? (outputs[0]?.text ?? "") : ANY });
    return outcome;
  }

  private list(statements: readonly Statement[], entering: States, streams: Streams): Outcome {
    let outcome: Outcome = { ok: entering, failed: [] };
    let states = entering;
    for (const [at, { command, background }] of statements.entries()) {
      if (background) {
        this.subshell(() => this.node(command, states, { ...streams, forks: true }));
        outcome = { ok: states, failed: [] };
      } else {
        outcome = this.node(command, states, streams);
      }
      const canStop = command.type === "Command" && this.calls.length === 0 && outcome.ok.length > 0;
      const next =
        canStop && outcome.failed.every((state) => state.stopsOnError && state.cdFailed) ? outcome.ok : after(outcome);
      if (next.length > 0) {
        states = next;
        continue;
      }
      for (const rest of statements.slice(at + 1))
        states = [...after(this.deadCode(rest.command, states)), ...states].slice(0, 1);
      break;
    }
    return outcome;
  }

  private subshell<T>(run: () => T): T {
    const { left } = this;
    const { loop: leftLoop, function: leftFunction, shell: leftShell } = left;
    const result = run();
    left.loop = leftLoop;
    left.function = leftFunction;
    // A trap that is set in a subshell is read with the cases in which that exits.
    if (this.traps.length === 0) left.shell = leftShell;
    return result;
  }

  deadCode(node: Node, nearby: States): Outcome {
    const read = (): Outcome =>
      this.node(node, nearby.slice(0, 1).map(forDeadCode), { stdin: unknown("its input"), out: [] });
    return this.analysis.conditionally(() => this.subshell(read));
  }

  /** Runs a node in the cases that reach it. Unless all do, what it prints may or may not be there. */
  private branch(node: Node, reaching: States, passing: States, streams: Streams): Outcome {
    if (reaching.length === 0) {
      this.deadCode(node, passing);
      return NOTHING;
    }
    if (passing.length === 0) return this.node(node, reaching, streams);
    const out: Value[] = [];
    const outcome = this.analysis.conditionally(() => this.node(node, reaching, { ...streams, out }));
    if (out.some(({ text }) => text !== "")) streams.out.push(unknown(undefined, concat(out).taint));
    return outcome;
  }

  private pipeline(commands: readonly Node[], states: States, streams: Streams): Outcome {
    let flowing = streams.stdin;
    let last = NOTHING;
    for (const command of commands) {
      const out: Value[] = [];
      last = this.subshell(() => this.node(command, states, { stdin: flowing, out, forks: true }));
      flowing = concat(out);
    }
    if (flowing) streams.out.push(flowing);
    // zsh, and bash with `lastpipe`, run the last command in this very shell.
    return either(union(states, after(last)));
  }

  private andOr({ commands, operators }: AndOr, states: States, streams: Streams): Outcome {
    let outcome: Outcome = { ok: states, failed: [] };
    // Were a command to fail against expectation, as `cd ..` might, it would leave things as they were before it.
    let before = states;
    for (const [at, command] of commands.entries()) {
      const { ok, failed } = outcome;
      if (ok.length + failed.length === 0) this.deadCode(command, states);
      else if (operators[at - 1] === "||")
        outcome = joined({ ok, failed: [] }, this.branch(command, failed, failed.length > 0 ? ok : before, streams));
      else outcome = joined(this.branch(command, ok, failed, streams), { ok: [], failed });
      if (ok.length > 0) before = ok;
    }
    return outcome;
  }

  private branches(node: If, states: States, streams: Streams): Outcome {
    let outcome = NOTHING;
    let untaken = states;
    let taken: States = [];
    for (const { clause, then } of [node, ...node.elif]) {
      const { ok, failed } = this.branch(clause, untaken, taken, streams);
      const others = union(failed, taken);
      outcome = joined(outcome, this.branch(then, ok, ok.length + others.length > 0 ? others : states, streams));
      untaken = failed;
      taken = union(taken, ok);
    }
    const otherwise =
      node.else && this.branch(node.else, untaken, taken.length + untaken.length > 0 ? taken : states, streams);
    return joined(outcome, otherwise ?? { ok: untaken, failed: [] });
  }

  private choices({ word, items }: Case, expander: Expander, streams: Streams): Outcome {
    expander.single(word);
    for (const pattern of items.flatMap((item) => item.pattern)) expander.single(pattern);
    const entering = [expander.state];
    let outcome = either(entering);
    let fallingThrough: States = [];
    for (const { body, terminator } of items) {
      const chosen = this.branch(body, union(entering, fallingThrough), entering, streams);
      fallingThrough = terminator === ";&" || terminator === ";;&" ? after(chosen) : [];
      outcome = joined(outcome, chosen);
    }
    return outcome;
  }
}
