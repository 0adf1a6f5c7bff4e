// One simple command: its words, assignments and redirections, then the function, builtin or program that it names.

import type { Assignment, Command } from "unbash";
import { SHELLS } from "../../catalog/index.ts";
import { nameOf } from "../../core/scope/paths.ts";
import { Context } from "../context.ts";
import { runCommand, startCommand } from "../programs/dispatch.ts";
import { asPaths, concat, derive, literal, unknown, type Value } from "../value.ts";
import { runUserDefined } from "./aliases.ts";
import { WordExpander } from "./expand.ts";
import type { Expander, Shell, Streams } from "./interpreter.ts";
import { Redirections } from "./redirect.ts";
import { type Exits, either, joined, type State, succeeds, withVariable } from "./state.ts";

/** Puts variables back as they were before a function or a command with assignments of its own. */
function restored({ ok, failed }: Exits, before: State, names: Iterable<string>): Exits {
  const restore = (state: State): State => {
    let back = state;
    for (const name of names) back = withVariable(back, name, before.variables.get(name));
    return back;
  };
  return ok === failed ? either(ok.map(restore)) : { ok: ok.map(restore), failed: failed.map(restore) };
}

export function callFunction(
  shell: Shell,
  state: State,
  name: string,
  args: readonly Value[],
  streams: Streams,
): Exits {
  const definition = state.functions.get(name);
  if (!definition) return either([state]);
  const { node, offset } = definition;
  const running = shell.calls.filter((call) => call.name === name).length;
  if (running > 0 && streams.forks && args.length === 0) {
    const context = new Context(shell.analysis, shell.frame);
    context.act("destroy disk", `starts copies of ${name} without end, a fork bomb`);
  }
  // Twice with the arguments as they are, and once more with any that deeper calls could get.
  if (running > 2) return either([state]);
  const values = running === 2 ? [unknown("$1", concat(args).taint)] : args.map((arg) => derive(arg, asPaths(arg)));
  if (shell.called.has(name)) shell.analysis.expectRepeats();
  shell.called.add(name);

  const locals = new Set(["@"]);
  const outer = shell.left.function;
  shell.left.function = [];
  shell.calls.push({ name, locals });
  const entering = withVariable(state, "@", { values });
  const ended = shell.nested(offset, shell.frame.span, () =>
    shell.node(node.body, [entering], { ...streams, forks: false }),
  );
  const exits = joined(ended, either(shell.left.function));
  shell.calls.pop();
  shell.left.function = outer;
  return restored(exits, state, locals);
}

/** Runs a builtin or a program, as `command` does: functions are passed over. */
export function runWords(expander: Expander, argv: Value[], streams: Streams, node?: Command): Exits {
  const frame = expander.frame(streams.stdin);
  const builtin = argv[0] && expander.shell.dialect.builtin(argv[0].text);
  if (!builtin) {
    streams.out.push(runCommand(expander.analysis, frame, argv));
    return either([expander.state]);
  }
  const context = new Context(expander.analysis, startCommand(expander.analysis, frame, argv));
  const run = (words: Value[]): Exits => runWords(expander, words, streams);
  return (
    builtin({ name: argv[0]?.text ?? "", args: argv.slice(1), expander, context, streams, node, run }) ??
    succeeds(expander.state)
  );
}

/** `export` and its kin carry out their assignments themselves. For `alias`, one is a word like any other. */
function asArgument(expander: Expander, { name, value }: Assignment, command: string | undefined): Value {
  if (command !== "alias" || value.type !== "Word") return literal(name);
  return concat([literal(`${name}=`), expander.single(value)]);
}

/** An assignment's status is that of its last substitution. */
function assignmentExits({ state, hasFailed }: Expander, { prefix }: Command): Exits {
  if (hasFailed) return { ok: [], failed: [state] };
  return prefix.some((part) => part.type !== "Assignment" || /\$\(|`/.test(part.text))
    ? either([state])
    : succeeds(state);
}

export function runSimple(shell: Shell, node: Command, state: State, streams: Streams): Exits {
  const span = shell.spanOf(node);
  const expander = new WordExpander(shell, state, span, streams.stdin);
  const argv = node.name ? expander.fields(node.name) : [];
  for (const arg of node.suffix) {
    if (arg.type === "Word") for (const field of expander.fields(arg)) argv.push(field);
    else if (arg.type === "Assignment") argv.push(asArgument(expander, arg, argv[0]?.text));
  }
  const name = argv[0]?.text;
  const redirections = new Redirections(expander, node, streams, name === "exec" && argv.length === 1);
  const before = expander.state;
  const assigned: string[] = [];
  for (const prefix of node.prefix) {
    if (prefix.type !== "Assignment") continue;
    expander.assignment(prefix, name === undefined ? undefined : true);
    assigned.push(prefix.name);
  }
  if (redirections.usesSocket && SHELLS.has(nameOf(name ?? ""))) {
    expander.context().act("send shell", "connects a shell to another host");
  }

  const own: Streams = { stdin: redirections.stdin, out: [], forks: streams.forks };
  const run = (): Exits => {
    if (name === undefined) return assignmentExits(expander, node);
    if (!state.functions.has(name)) return runWords(expander, argv, own, node);
    return shell.nested(shell.offset, span, () => callFunction(shell, expander.state, name, argv.slice(1), own));
  };
  const exits = shell.startup && node.name ? runUserDefined(expander, node.name.text, argv, own, run) : run();
  const output = concat(own.out);
  expander.state = before;
  streams.out.push(redirections.deliver(output));
  expander.feedConsumers(unknown("a command's output", output.taint));
  return name === undefined || assigned.length === 0 ? exits : restored(exits, before, assigned);
}
