// Follows a script's control flow through every case of the shell's state.
import type { AndOr, Case, If, ParsedScript, Statement } from "unbash";
import type { Span } from "../../core/effect.ts";
import type { Analysis, Frame } from "../analysis.ts";
import { Context } from "../context.ts";
import { MAX_DEPTH, PastLimit } from "../limits.ts";
import { ANY, concat, unknown, type Value } from "../value.ts";
import { callFunction, runSimple } from "./command.ts";
import { testExits } from "./conditions.ts";
import { WordExpander } from "./expand.ts";
import type { Dialect, Expander, Node, Shell, Streams } from "./interpreter.ts";
import { forEach, loop, repeatWhile, watchingJobs } from "./loops.ts";
import { Redirections } from "./redirect.ts";
import type { Startup } from "./startup.ts";
import { after, type Exits, either, forDeadCode, joined, type State, type States, union } from "./state.ts";

const NOTHING: Exits = { ok: [], failed: [] };

export class Walker implements Shell {
  readonly analysis: Analysis;
  readonly dialect: Dialect;
  readonly startup: Startup | undefined;
  frame: Frame;
  offset: number | undefined;
  readonly left: Shell["left"] = { loop: [], function: [], shell: [] };
  readonly traps: Shell["traps"] = [];
  loops = 0;
  readonly jobs: Span[] = [];
  readonly calls: Shell["calls"] = [];
  readonly called = new Set<string>();
  readonly openAliases = new Set<string>();
  readonly fixed = new Set<string>();

  constructor(analysis: Analysis, dialect: Dialect, frame: Frame, offset: number | undefined, startup?: Startup) {
    this.analysis = analysis;
    this.dialect = dialect;
    this.startup = startup;
    this.frame = frame;
    this.offset = offset;
  }

  spanOf({ pos, end }: { pos: number; end: number }): Span | undefined {
    return this.offset === undefined ? this.frame.span : { start: this.offset + pos, end: this.offset + end };
  }

  nested<T>(offset: number | undefined, span: Span | undefined, read: () => T, frame = this.frame): T {
    if (this.frame.depth >= MAX_DEPTH) throw new PastLimit(`commands are nested more than ${MAX_DEPTH} deep`);
    const { frame: outerFrame, offset: outerOffset } = this;
    this.frame = { ...frame, span, depth: outerFrame.depth + 1 };
    this.offset = offset;
    const result = read();
    this.frame = outerFrame;
    this.offset = outerOffset;
    return result;
  }

  text(source: string, states: States, streams: Streams): Exits {
    const { openScripts } = this.analysis;
    if (openScripts.filter((open) => open === source).length > 1) {
      new Context(this.analysis, this.frame).unreadable("runs a script that keeps running itself");
      return either(states);
    }
    const { script, problem, unfollowed, isRespelled } = this.dialect.parse(this.analysis, source);
    const doubt = problem === undefined ? unfollowed : `has a syntax error: ${problem}`;
    if (doubt) new Context(this.analysis, this.frame).unreadable(doubt);
    openScripts.push(source);
    const read = (): Exits => this.list(script.commands, states, streams);
    const exits = isRespelled ? this.nested(undefined, this.spanOf({ pos: 0, end: source.length }), read) : read();
    openScripts.pop();
    return exits;
  }

  capture(script: ParsedScript, state: State, stdin: Value | undefined, span: Span | undefined): Value {
    const out: Value[] = [];
    const only = script.commands.length === 1 ? script.commands[0]?.command : undefined;
    this.nested(script.source === undefined ? this.offset : undefined, span, () => {
      if (only?.type === "Command" && !only.name && only.redirects[0]?.operator === "<") {
        const redirections = new Redirections(new WordExpander(this, state, span, stdin), only, { stdin, out });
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
      const text = new WordExpander(this, state, span, undefined).context().code(script, "shell");
      if (text !== undefined)
        this.nested(undefined, span, () => this.text(text, last.length > 0 ? last : [state], streams));
    }
    for (const state of this.offset === undefined ? [] : last) {
      for (const name of state.functions.keys())
        if (!this.called.has(name)) callFunction(this, state, name, [unknown("$1")], streams);
    }
  }

  node(node: Node, states: States, streams: Streams): Exits {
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
        return watchingJobs(this, node, () => repeatWhile(this, node, states, streams));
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
          this.withWords(node, new WordExpander(this, state, this.spanOf(node), own.stdin), own),
        );
    }
  }

  /** The compound commands that expand words of their own. */
  private withWords(node: Node, expander: Expander, streams: Streams): Exits {
    switch (node.type) {
      case "Redirected": {
        const redirections = new Redirections(expander, node, streams);
        const out: Value[] = [];
        const exits = this.node(node.command, [expander.state], { ...streams, stdin: redirections.stdin, out });
        streams.out.push(redirections.deliver(concat(out)));
        expander.feedConsumers(concat(out));
        return exits;
      }
      case "For":
      case "Select":
        return forEach(this, node, expander, streams);
      case "ArithmeticFor":
        for (const part of [node.initialize, node.test, node.update]) expander.arithmetic(part);
        return watchingJobs(this, node, () =>
          loop(this, [expander.state], streams, (entering, own) => after(this.node(node.body, entering, own))),
        );
      case "Case":
        return this.choices(node, expander, streams);
      case "TestCommand":
        return testExits(expander, node.expression);
      case "ArithmeticCommand":
        expander.arithmetic(node.expression);
        return either([expander.state]);
      default:
        throw new Error(`a ${node.type} has no words of its own`);
    }
  }

  private eachCase(states: States, streams: Streams, run: (state: State, streams: Streams) => Exits): Exits {
    if (states.length === 1) return run(states[0] as State, streams);
    this.analysis.expectRepeats();
    let exits = NOTHING;
    const outputs = states.map((state) => {
      const out: Value[] = [];
      exits = joined(exits, run(state, { ...streams, out }));
      return concat(out);
    });
    const isAgreed = outputs.every(({ text }) => text === outputs[0]?.text);
    streams.out.push({ ...concat(outputs), text: isAgreed ? (outputs[0]?.text ?? "") : ANY });
    return exits;
  }

  private list(statements: readonly Statement[], entering: States, streams: Streams): Exits {
    let exits: Exits = { ok: entering, failed: [] };
    let states = entering;
    for (const [at, { command, background }] of statements.entries()) {
      if (background) {
        const start = this.analysis.effects.length;
        this.subshell(() => this.node(command, states, { ...streams, forks: true }));
        this.jobs.push({ start, end: this.analysis.effects.length });
        exits = { ok: states, failed: [] };
      } else {
        exits = this.node(command, states, streams);
      }
      const next = this.stopsOnFailure(command, exits) ? exits.ok : after(exits);
      if (next.length > 0) {
        states = next;
        continue;
      }
      for (const rest of statements.slice(at + 1))
        states = [...after(this.deadCode(rest.command, states)), ...states].slice(0, 1);
      break;
    }
    return exits;
  }

  /** Under `set -e`, a failed `cd` or substitution ends the shell. Other failures are followed on all the same. */
  private stopsOnFailure(command: Node, { ok, failed }: Exits): boolean {
    if (command.type !== "Command" || this.calls.length > 0) return false;
    return failed.every((state) => state.stopsOnError && (ok.length > 0 ? state.cdFailed : !command.name));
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

  deadCode(node: Node, nearby: States): Exits {
    const read = (): Exits =>
      this.node(node, nearby.slice(0, 1).map(forDeadCode), { stdin: unknown("its input"), out: [] });
    return this.analysis.conditionally(() => this.subshell(read));
  }

  /** Runs a node in the cases that reach it. Unless all do, what it prints may or may not be there. */
  private branch(node: Node, reaching: States, passing: States, streams: Streams): Exits {
    if (reaching.length === 0) {
      this.deadCode(node, passing);
      return NOTHING;
    }
    if (passing.length === 0) return this.node(node, reaching, streams);
    const out: Value[] = [];
    const exits = this.analysis.conditionally(() => this.node(node, reaching, { ...streams, out }));
    if (out.some(({ text }) => text !== "")) streams.out.push(unknown(undefined, concat(out).taint));
    return exits;
  }

  private pipeline(commands: readonly Node[], states: States, streams: Streams): Exits {
    let flowing = streams.stdin;
    let last = NOTHING;
    for (const [at, node] of commands.entries()) {
      const out: Value[] = [];
      const pipe = { node, isFed: at > 0, feeds: at < commands.length - 1 };
      last = this.subshell(() => this.node(node, states, { stdin: flowing, out, forks: true, pipe }));
      flowing = concat(out);
    }
    if (flowing) streams.out.push(flowing);
    // zsh, and bash with `lastpipe`, run the last command in this very shell.
    return either(union(states, after(last)));
  }

  private andOr({ commands, operators }: AndOr, states: States, streams: Streams): Exits {
    let exits: Exits = { ok: states, failed: [] };
    // Were a command to fail against expectation, as `cd ..` might, it would leave things as they were before it.
    let before = states;
    const { effects, succeeded } = this.analysis;
    const earlierSuccesses = succeeded.length;
    for (const [at, command] of commands.entries()) {
      const { ok, failed } = exits;
      const start = effects.length;
      const operator = at > 0 ? operators[at - 1] : undefined;
      if (operator === "||") succeeded.splice(earlierSuccesses);
      if (ok.length + failed.length === 0) this.deadCode(command, states);
      else if (operator === "||")
        exits = joined({ ok, failed: [] }, this.branch(command, failed, failed.length > 0 ? ok : before, streams));
      else exits = joined(this.branch(command, ok, failed, streams), { ok: [], failed });
      if (ok.length > 0) before = ok;
      const run = operators[at] === "&&" && operator !== "||" ? this.runOf(command, start, states) : undefined;
      if (run !== undefined) succeeded.push(run);
    }
    succeeded.splice(earlierSuccesses);
    return exits;
  }

  /** The `run` effect of a program that has just been read, among the effects from `start` on. */
  private runOf(command: Node, start: number, states: States): number | undefined {
    const name = command.type === "Command" ? command.name?.value : undefined;
    if (name === undefined || states.some(({ functions }) => functions.has(name))) return undefined;
    const { effects } = this.analysis;
    // The commands of its substitutions come first.
    for (let at = effects.length - 1; at >= start; at--) {
      const effect = effects[at];
      if (effect?.kind === "run" && effect.by === this.frame.by) return effect.argv[0] === name ? at : undefined;
    }
    return undefined;
  }

  private branches(node: If, states: States, streams: Streams): Exits {
    let exits = NOTHING;
    let untaken = states;
    let taken: States = [];
    for (const { clause, then } of [node, ...node.elif]) {
      const { ok, failed } = this.branch(clause, untaken, taken, streams);
      const others = union(failed, taken);
      exits = joined(exits, this.branch(then, ok, ok.length + others.length > 0 ? others : states, streams));
      untaken = failed;
      taken = union(taken, ok);
    }
    const otherwise =
      node.else && this.branch(node.else, untaken, taken.length + untaken.length > 0 ? taken : states, streams);
    return joined(exits, otherwise ?? { ok: untaken, failed: [] });
  }

  private choices({ word, items }: Case, expander: Expander, streams: Streams): Exits {
    expander.single(word);
    for (const pattern of items.flatMap((item) => item.pattern)) expander.single(pattern);
    const entering = [expander.state];
    let exits = either(entering);
    let fallingThrough: States = [];
    for (const { body, terminator } of items) {
      const chosen = this.branch(body, union(entering, fallingThrough), entering, streams);
      fallingThrough = terminator === ";&" || terminator === ";;&" ? after(chosen) : [];
      exits = joined(exits, chosen);
    }
    return exits;
  }
}
