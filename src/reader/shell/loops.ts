import type { ArithmeticFor, For, While } from "unbash";
import { Context } from "../context.ts";
import { PastLimit } from "../limits.ts";
import { derive, known, literal, NAME } from "../value.ts";
import type { Expander, Shell, Streams } from "./interpreter.ts";
import { after, type Exits, either, isAmong, type States, union, widen } from "./state.ts";

const MAX_LINES = 30;
const MAX_TURNS = 20;
/** What ends a loop, or makes it wait between turns. */
const SLOWS_LOOP = /^(?:break|exit|return|wait|sleep|read|inotifywait|fswatch)$/;

export function forEach(
  shell: Shell,
  { name, wordlist, body }: Omit<For, "type">,
  expander: Expander,
  streams: Streams,
): Exits {
  const listed = wordlist?.flatMap((word) => expander.fields(word)) ?? expander.lookUp("@");
  const values = listed.length > 3 && listed.every(({ text }) => /^\d+$/.test(text)) ? [literal(NAME)] : listed;
  let states: States = [expander.state];
  if (values.length === 0) shell.deadCode(body, states);
  if (values.length > 1) shell.analysis.expectRepeats();
  for (const value of values) {
    const assigned = (cases: States): States =>
      cases.map((state) => {
        expander.state = state;
        expander.assign(name.value, [value]);
        return expander.state;
      });
    const turn = (entering: States, own: Streams): States => after(shell.node(body, assigned(entering), own));
    // A glob or a command's output stands for any number of values.
    const isOne = value.pattern === undefined && known(value) !== undefined;
    const next = isOne ? runTurn(shell, states, streams, turn) : loop(shell, assigned(states), streams, turn).ok;
    if (next.length > 0) states = next;
  }
  return either(states);
}

function runTurn(
  shell: Shell,
  states: States,
  streams: Streams,
  run: (states: States, streams: Streams) => States,
): States {
  const outer = shell.left.loop;
  shell.left.loop = [];
  shell.loops++;
  const ended = shell.analysis.conditionally(() => union(run(states, streams), shell.left.loop));
  // `break 2` leaves the loop around this one as well.
  shell.left.loop = --shell.loops > 0 ? union(outer, shell.left.loop) : outer;
  return ended;
}

/** Repeats a body until it leads to no new case. Whatever still changes after two turns becomes unknown. */
export function loop(
  shell: Shell,
  entering: States,
  streams: Streams,
  run: (states: States, streams: Streams) => States,
): Exits {
  let seen = entering;
  let fresh = entering;
  for (let turns = 0; fresh.length > 0; turns++) {
    if (turns > MAX_TURNS) throw new PastLimit("a loop keeps changing what its commands mean");
    if (turns > 0) shell.analysis.expectRepeats();
    if (turns > 1) seen = fresh = [widen(seen)];
    fresh = runTurn(shell, fresh, turns === 0 ? streams : { ...streams, out: [] }, run).filter(
      (state) => !isAmong(state, seen),
    );
    const before = seen;
    seen = union(seen, fresh);
    if (turns > 1 && isAmong(widen(seen), before)) break;
  }
  return either(seen);
}

/** Whether a loop's condition is one that never ends it: `while :`, `until false`, `while ((1))`. */
function isEndless({ kind, clause }: While): boolean {
  const last = clause.commands.at(-1)?.command;
  if (last?.type === "ArithmeticCommand")
    return last.expression?.type === "ArithmeticWord" && /^\d+$/.test(last.expression.value);
  if (last?.type === "TestCommand")
    return last.expression.type === "TestUnary" && /^\w+$/.test(last.expression.operand.text);
  const words = last?.type === "Command" ? [last.name, ...last.args].map((word) => word?.text).join(" ") : "";
  return kind === "until"
    ? /^\S*false$/.test(words)
    : /^(?::|\S*true|(?:\[|test) \w+(?: (?:=|-eq) \w+)?(?: \])?)$/.test(words);
}

/** Reads a loop. One that starts jobs, never waits and never ends floods the machine with them. */
export function watchingJobs(shell: Shell, node: While | ArithmeticFor, read: () => Exits): Exits {
  const { analysis, jobs, frame } = shell;
  const [earlierJobs, first] = [jobs.length, analysis.effects.length];
  const exits = read();
  if (jobs.length === earlierJobs || !(node.type === "While" ? isEndless(node) : !node.test)) return exits;
  const isSlowed = analysis.effects.some(
    (effect, at) =>
      at >= first &&
      effect.kind === "run" &&
      SLOWS_LOOP.test(effect.argv[0] ?? "") &&
      !jobs.some(({ start, end }) => at >= start && at < end),
  );
  if (!isSlowed)
    new Context(analysis, { ...frame, span: shell.spanOf(node) }).act(
      "change system",
      "starts background jobs without end",
    );
  return exits;
}

/** `while read` is followed for each line of its input in turn, when there are few. */
export function repeatWhile(shell: Shell, { clause, body }: While, entering: States, streams: Streams): Exits {
  const { stdin } = streams;
  const first = clause.commands[0]?.command;
  const head = first?.type === "AndOr" ? first.commands[0] : first;
  const lines =
    head?.type === "Command" && head.name?.text === "read" ? stdin?.text.trim().split(/\n+/, MAX_LINES) : undefined;
  const inputs =
    stdin && lines && lines.length > 1 && lines.length < MAX_LINES ? lines.map((line) => derive(stdin, line)) : [stdin];
  if (inputs.length > 1) shell.analysis.expectRepeats();
  let states = entering;
  for (const input of inputs) {
    states = loop(shell, states, { ...streams, stdin: input }, (turning, own) => {
      const tested = after(shell.node(clause, turning, own));
      return union(tested, after(shell.node(body, tested, own)));
    }).ok;
  }
  return either(states);
}
