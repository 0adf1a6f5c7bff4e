// The builtins that change the shell itself. Those that only print, such as `echo`, are tables like any program.

import { isSecretVariable } from "../../core/scope/secrets.ts";
import { printsVariable } from "../programs/environment.ts";
import { ANY, concat, derive, literal, makeValue, NAME, show, unknown, type Value } from "../value.ts";
import { changeFolder } from "./cd.ts";
import { testWords } from "./conditions.ts";
import { splitFlags } from "./flags.ts";
import type { Builtin, Invocation } from "./interpreter.ts";
import { withOption } from "./options.ts";
import { formatted } from "./printf.ts";
import { type Exits, either, joined, union, withVariable } from "./state.ts";

function printEnvironment({ context, streams }: Invocation): void {
  printsVariable(context);
  streams.out.push(unknown("the environment", context.taint));
}

export function declare(invocation: Invocation): undefined {
  const { expander, context, name, args, node, streams } = invocation;
  const [flags, words] = splitFlags(args);
  const unexports = name === "export" ? flags.includes("n") : args.some(({ text }) => /^\+\w*x/.test(text));
  const exported = unexports ? false : name === "export" || flags.includes("x") || undefined;
  if (words.length === 0 && !/[fF]/.test(flags) && name !== "local") printEnvironment(invocation);
  else if (words.length === 0 || /[pfF]/.test(flags)) {
    const printed = words.flatMap(({ text }) => expander.lookUp(text));
    streams.out.push(unknown("declarations", concat(printed).taint));
  }
  const assignments = node?.args.filter((arg) => arg.type === "Assignment") ?? [];
  const locals = name === "export" || flags.includes("g") ? undefined : expander.shell.calls.at(-1)?.locals;
  for (const word of words) {
    const [, variable, subscript = "", value] = /^(\w+)(\[.*\])?(?:\+?=(.*))?$/s.exec(word.text) ?? [];
    const assignment = assignments.find((each) => each.name === word.text);
    if (variable === undefined) context.unreadable(`sets variables that are only known at run time: ${show(word)}`);
    if (variable === undefined) continue;
    locals?.add(variable);
    // Outside a function, bash refuses `local` and zsh does not.
    if (name === "local" && !locals) expander.shell.fixed.add(variable);
    if (assignment)
      expander.assignment(assignments.splice(assignments.indexOf(assignment), 1)[0] ?? assignment, exported);
    else if (value !== undefined) expander.assign(variable + subscript, [derive(word, value)], exported);
    else if (flags.includes("p") && isSecretVariable(variable)) printsVariable(context, variable);
    else if (exported !== undefined) expander.assign(variable, expander.lookUp(variable), exported);
    else if (locals) expander.assign(variable, []);
    if (name === "readonly" || flags.includes("r")) expander.shell.fixed.add(variable);
    if (word.text.includes("[")) expander.evaluatesAsPrompt(word);
    if (!/[aAinlu]/.test(flags) || name === "export") continue;
    const [current] = expander.lookUp(variable);
    if (current && assignment?.value.type !== "ArrayValue") expander.evaluatesAsNumber(current);
    // A reference changes another variable whenever it is assigned, which is not followed.
    if (flags.includes("n")) context.unreadable(`makes ${variable} a reference to another variable`);
    if (/[ilu]/.test(flags)) expander.assign(variable, [flags.includes("i") ? literal(NAME) : unknown(`$${variable}`)]);
  }
}

/** What one line of the input may be. */
function someLine(input: Value | undefined): Value {
  const lines = new Set(input?.text.split("\n", 100).filter(Boolean));
  return input && lines.size === 1 ? derive(input, [...lines][0] as string) : unknown(undefined, input?.taint);
}

export function read({ expander, args, streams, name }: Invocation): Exits {
  const [flags, names, values] = splitFlags(args, name === "read" ? "adinNptu" : "dnOsuCc");
  const input = values.u ? expander.state.variables.get(`<${values.u.text}`)?.values[0] : streams.stdin;
  if (values.C) expander.context().shell(values.C);
  const line = someLine(input);
  const targets = values.a ? [values.a] : names.length > 0 ? names : [literal(name === "read" ? "REPLY" : "MAPFILE")];
  const isWhole =
    targets.length === 1 &&
    !/[anN]/.test(flags) &&
    !values.d?.text &&
    (flags.includes("r") || !line.text.includes("\\"));
  for (const target of targets) {
    expander.evaluatesAsPrompt(target);
    expander.assign(target.text, [makeValue(isWhole ? line.text.trim() : ANY, `$${target.text}`, line.taint)]);
  }
  return either([expander.state]);
}

/** `eval` and `source` run in this very shell, so what they set stays set. */
function runHere({ expander, context, streams }: Invocation, text: string | undefined, args: Value[] = []): Exits {
  const { shell, state } = expander;
  if (text === undefined) {
    streams.out.push(unknown());
    return either([state]);
  }
  const entering = args.length > 0 ? withVariable(state, "@", { values: args }) : state;
  const outer = shell.left.function;
  const ended = shell.nested(undefined, context.frame.span, () => shell.text(text, [entering], streams), context.frame);
  return shell.left.function === outer ? ended : joined(ended, either(shell.left.function));
}

function source(invocation: Invocation): Exits {
  const { context, expander } = invocation;
  const [file, ...args] = splitFlags(invocation.args)[1];
  // A Python environment's script sets PATH and a prompt.
  if (!file || (/\/bin\/activate$/.test(file.text) && context.analysis.written.size === 0)) {
    if (file) context.read(file);
    return either([expander.state]);
  }
  expander.assign("BASH_SOURCE", [file]);
  return runHere(invocation, context.script(file, "shell"), args);
}

export function set(invocation: Invocation): undefined {
  const { expander, args } = invocation;
  if (args.length === 0) printEnvironment(invocation);
  const [flags, rest, values] = splitFlags(args, "o");
  const turnsOff = args.some(({ text }) => text.startsWith("+"));
  if (flags.includes("e") || values.o?.text === "errexit")
    expander.state = { ...expander.state, stopsOnError: !turnsOff };
  for (const [at, { text }] of args.entries()) {
    if (text === "--" || text === "-") break;
    if (/^[-+]\w*a/.test(text) || (/^[-+]\w*o$/.test(text) && args[at + 1]?.text === "allexport"))
      expander.state = withOption(expander.analysis, expander.state, "allexport", text[0] === "-");
  }
  if (rest.length > 0 || flags.endsWith("-")) expander.assign("@", rest);
}

const leave =
  (what: "loop" | "function" | "shell"): Builtin =>
  ({ expander: { shell, state } }) => {
    shell.left[what] = union(shell.left[what], [state]);
    // Outside a function or a loop, bash only complains.
    return what === "shell" || (what === "function" && shell.calls.length > 0) || (what === "loop" && shell.loops > 0)
      ? { ok: [], failed: [] }
      : either([state]);
  };

const TABLE: Record<string, Builtin> = {
  "cd pushd popd": changeFolder,
  "export declare typeset local readonly": declare,
  "read mapfile readarray": read,
  "source .": source,
  set,
  "break continue": leave("loop"),
  return: leave("function"),
  "exit logout": leave("shell"),
  eval: (invocation) =>
    runHere(
      invocation,
      invocation.context.code(
        concat(
          invocation.args.filter((arg, at) => at > 0 || arg.text !== "--"),
          " ",
        ),
        "shell",
      ),
    ),
  "test [": ({ expander, context, args, name }) =>
    testWords(expander, context, name === "[" ? args.slice(0, -1) : args),
  "command builtin noglob nocorrect"({ args, run, streams, expander }) {
    const [flags, argv] = splitFlags(args);
    if (!/[vV]/.test(flags)) return run(argv);
    streams.out.push(literal(`/usr/bin/${argv[0]?.text}\n`));
    return either([expander.state]);
  },
  exec: ({ args, run }) => (args.length > 0 ? run(splitFlags(args, "a")[1]) : undefined),
  unset({ expander, args }) {
    const [flags, names] = splitFlags(args);
    for (const name of names) {
      expander.evaluatesAsPrompt(name);
      const functions = new Map(expander.state.functions);
      if (functions.delete(name.text)) expander.state = { ...expander.state, functions };
      // To unset the local variable of a calling function brings back the value that it hid.
      const isGone =
        !name.text.includes("[") && !expander.shell.calls.slice(0, -1).some(({ locals }) => locals.has(name.text));
      if (!flags.includes("f")) expander.assign(name.text.replace(/\[.*/s, ""), isGone ? [] : [unknown(name.text)]);
    }
  },
  shift({ expander, args }) {
    const all = expander.lookUp("@");
    const count = Number(args[0]?.text ?? 1);
    const isCountable =
      Number.isInteger(count) && all.slice(0, count).every(({ text }) => text !== ANY || all.length > 1);
    expander.assign("@", isCountable ? all.slice(count) : [derive(concat(all), ANY)]);
  },
  let({ expander, args }) {
    for (const arg of args) {
      expander.evaluatesAsNumber(arg);
      for (const name of arg.text.match(/\w+(?=\s*(?:[-+*/]?=(?!=)|\+\+|--))/g) ?? [])
        expander.assign(name, [literal(NAME)]);
    }
    return either([expander.state]);
  },
  getopts({ expander, args }) {
    for (const name of [args[1]?.text ?? "", "OPTARG"]) expander.assign(name, [unknown(`$${name}`)]);
    return either([expander.state]);
  },
  printf({ expander, context, args, streams }) {
    const [variable, rest] = args[0]?.text === "-v" ? [args[1], args.slice(2)] : [undefined, args];
    const output = formatted(context, rest, variable === undefined);
    if (variable) expander.evaluatesAsPrompt(variable);
    if (variable) expander.assign(variable.text, [output]);
    else streams.out.push(output);
  },
  trap({ expander, context, args }) {
    const [script, ...signals] = splitFlags(args)[1];
    if (signals.some(({ text }) => /^debug$/i.test(text)) && script?.text !== "-")
      context.unreadable("sets a trap that runs before every command");
    if (script && args.length > 1 && script.text !== "-")
      expander.shell.traps.push({ script, span: context.frame.span, state: expander.state });
  },
  alias({ context, args }) {
    // What follows the alias where it is used is not known here, and must be taken to be anything.
    for (const arg of args)
      if (arg.text.includes("=")) context.shell(derive(arg, `${arg.text.slice(arg.text.indexOf("=") + 1)} "$@"`));
  },
  "hash enable"({ context, args, name }) {
    if (/[pf]/.test(splitFlags(args)[0]))
      context.unreadable(`uses ${name} to make a command's name run something else`);
  },
};

/** From a table whose keys each list several names. */
export const builtinsOf = (table: Record<string, Builtin>): ReadonlyMap<string, Builtin> =>
  new Map(
    Object.entries(table).flatMap(([names, builtin]) => names.split(" ").map((name) => [name, builtin] as const)),
  );

export const BUILTINS = builtinsOf(TABLE);
