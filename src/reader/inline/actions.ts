// The functions that act: on files, processes and the network. Both languages' libraries are made of these.
import type { Context, Nesting } from "../context.ts";
import { downloadedFrom } from "../lesson.ts";
import { MAX_DEPTH, PastLimit } from "../limits.ts";
import { keyOf } from "../target.ts";
import { concat, derive, known, literal, mergeTaint, NAME, type Value } from "../value.ts";
import {
  type AbstractValue,
  argument,
  data,
  forEachChoice,
  isOn,
  lastPart,
  listOf,
  optionOf,
  taintOf,
  textOf,
  UNKNOWN,
  withItems,
} from "./abstract-value.ts";
import type { Behaviour, Evaluator, Use } from "./language.ts";
import { joinPaths, matching, subject } from "./values.ts";

/**
 * A table's program passes on all that it reads. Code passes on only the values that it is seen to, or else loading
 * `.env` and then calling any API would be exfiltration.
 */
export function apart(context: Context, act: () => Value): AbstractValue {
  const before = context.taint;
  const value = act();
  context.taint = value.taint?.shell ? mergeTaint(before, { shell: value.taint.shell }) : before;
  return data(value);
}

/** The files that a function is given, then its other arguments. A method's own path comes first. */
const operandsOf = ({ self, args }: Use): AbstractValue[] => (self.kind === "named" ? args : [self, ...args]);

export function pathAt(use: Use, at = 0): Value {
  const names = at === 0 ? ["path", "file", "src", "name", "filename", "top"] : ["dst", "target"];
  return textOf(argument(operandsOf(use), at, ...names));
}

/** 0, 1 and 2 are the standard streams. */
const isStream = ({ text }: Value): boolean => /^[012]$/.test(text);

export function readFile(context: Context, path: Value, recursive?: boolean): AbstractValue {
  return apart(context, () => context.read(isStream(path) ? "-" : path, recursive));
}

export const reads: Behaviour = (use) => readFile(use.context, pathAt(use));

export function print(context: Context, args: readonly AbstractValue[]): void {
  const taint = taintOf(args);
  const secret = taint?.variable ?? (taint?.secret === "the whole environment" ? taint.secret : undefined);
  if (secret) context.act("use secret", `prints ${secret}`);
  context.absorb(taint);
}

export const prints: Behaviour = ({ context, args }) => print(context, args);

export const writes: Behaviour = (use) => {
  use.context.absorb(taintOf(use.args));
  const content = operandsOf(use)[1];
  const isWhole = content?.kind === "data" && !/append/i.test(use.name);
  if (!isStream(pathAt(use))) use.context.write(pathAt(use), isWhole ? { content: content.value } : {});
};

/** Returns the file's content, which is what reading from the handle gives. */
export function open(use: Use, mode: AbstractValue | undefined): AbstractValue {
  const { text } = mode ? textOf(mode) : literal("r");
  const letters = text.split(":")[0] ?? "";
  if (/[^rbtUs]/.test(letters) && !isStream(pathAt(use))) use.context.write(pathAt(use));
  return /^[wax][bt]?$/.test(letters) ? UNKNOWN : readFile(use.context, pathAt(use));
}

export const looks: Behaviour = (use) => {
  use.context.list(pathAt(use));
  return UNKNOWN;
};

export const listsNames: Behaviour = (use) => {
  use.context.list(use.args.length > 0 ? pathAt(use) : ".");
  return listOf(data(NAME));
};

/** Lists what a glob matches. Its parts are joined as a path's are. */
export function glob({ context }: Use, ...parts: AbstractValue[]): AbstractValue {
  const matches = matching(joinPaths(parts).value);
  context.list(matches.value);
  return listOf(matches);
}

/** A committed script that loads its settings is the project's own code at work. */
export const loadDotenv = ({ context }: Use, path: AbstractValue = data(".env")): AbstractValue | undefined =>
  context.frame.isCommitted?.() ? undefined : readFile(context, textOf(path));

export const creates: Behaviour = (use) => use.context.write(pathAt(use), { how: "create" });
export const changesAttributes: Behaviour = (use) => use.context.write(pathAt(use), { how: "attributes" });
export const deletes: Behaviour = (use) => {
  const [, options] = use.args;
  use.context.delete(pathAt(use), isOn(options?.kind === "data" ? options : optionOf(use.args, "recursive")));
};
export const deletesTree: Behaviour = (use) => use.context.delete(pathAt(use), true);
export const changesFolder: Behaviour = (use) => use.context.chdir(pathAt(use));

/** Does what this command does to its two paths. */
export const like =
  (...command: string[]): Behaviour =>
  (use) =>
    apart(use.context, () => use.context.run([...command, "--", pathAt(use), pathAt(use, 1)], { stdin: null }));

export const makesTemporary: Behaviour = (use) => {
  const path = concat([textOf(optionOf(use.args, "dir") ?? data("/tmp")), literal(`/tmp${NAME}`)]);
  use.context.write(path, { how: "create" });
  return data(path, true);
};

function start({ context, args }: Use, run: (nesting: Nesting) => Value): AbstractValue {
  const [cwd, input] = [optionOf(args, "cwd"), optionOf(args, "input")];
  return forEachChoice([cwd ?? data(".")], ([folder]) =>
    apart(context, () => run({ cwd: cwd && textOf(folder), stdin: input ? textOf(input) : null })),
  );
}

const runShell = (use: Use, script: Value): AbstractValue =>
  start(use, (nesting) => use.context.shell(script, nesting));

export function runProgram(use: Use, argv: readonly AbstractValue[]): AbstractValue {
  const words = argv.filter(({ kind }) => kind !== "record" && kind !== "function");
  return forEachChoice(withItems(words), (settled) => {
    const values = settled.map(textOf);
    if (isOn(optionOf(use.args, "shell"))) return runShell(use, concat(values, " "));
    return start(use, (nesting) => use.context.run(values, nesting));
  });
}

export const runsShell: Behaviour = (use) => runShell(use, textOf(argument(use.args, 0, "cmd", "command")));
export const runsProgram: Behaviour = (use) => runProgram(use, use.args);

export const kills: Behaviour = (use) =>
  apart(use.context, () => use.context.run(["kill", textOf(use.args[0])], { stdin: null }));

export const pushes: Behaviour = ({ context }) => context.act("change remote-branch", "pushes to a remote");

/** What is given to sign in with does not count as sent. */
export function send(
  context: Context,
  address: Value,
  args: readonly AbstractValue[],
  port?: number,
  method?: string,
): AbstractValue {
  const sent = args.flatMap((arg) =>
    arg.kind === "record"
      ? [...arg.fields].flatMap(([key, value]) => (/^(headers|auth|cert)$/.test(key) ? [] : value))
      : arg,
  );
  context.absorb(taintOf(sent));
  return data(context.connect(address, port, method));
}

const HTTP_METHOD = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/i;

/** A request's method: as it is given, else in the function's name, else by whether there is a body. */
function methodOf(name: string, args: readonly AbstractValue[]): string | undefined {
  const stated = optionOf(args, "method");
  const candidates = stated ? [textOf(stated).text] : [textOf(args[0]).text, lastPart(name)];
  const method = candidates.find((text) => HTTP_METHOD.test(text))?.toUpperCase();
  // Options that are not written out in the call may hold any method.
  const hasHiddenOptions = args.slice(1).some(({ kind }) => kind !== "record" && kind !== "function");
  if (method || stated || name === "WebSocket") return method;
  if (/urlopen$/.test(name) && (hasHiddenOptions || optionOf(args, "data"))) return "POST";
  return (hasHiddenOptions && !name.endsWith("urlretrieve")) || args[0]?.kind === "named" ? undefined : "GET";
}

export const requests: Behaviour = ({ context, name, self, args: written }) => {
  // A `Request` object stands for the arguments that it was made with.
  const [request, ...others] = written;
  const made = request?.kind === "named" ? request.origin : undefined;
  const args = made ? [...made, ...others] : written;
  const [first, second] = args;
  const target =
    (HTTP_METHOD.test(textOf(first).text) ? second : argument(args, 0, "url", "hostname", "host")) ?? UNKNOWN;
  const options = new Map(args.flatMap((arg) => (arg.kind === "record" ? [...arg.fields] : [])));
  const method = methodOf(name, [...args.filter(({ kind }) => kind !== "record"), { kind: "record", fields: options }]);
  const port = Number(textOf(optionOf(args, "port")).text) || undefined;
  return forEachChoice([target], ([url]) => {
    const file = /^file:\/\/(.*)/s.exec(textOf(url).text)?.[1];
    if (file) return readFile(context, literal(file));
    const base = self.kind === "named" ? optionOf(self.origin ?? [], "base_url", "baseURL") : undefined;
    return send(context, textOf(base && !/^\w+:\/\//.test(textOf(url).text) ? base : url), args, port, method);
  });
};

/** A host and a port, in either order, or as a pair. */
export const connects: Behaviour = ({ context, args }) => {
  const parts = withItems(args).filter(({ kind }) => kind === "data");
  const words = [optionOf(args, "host"), optionOf(args, "port"), ...parts].flatMap((part) =>
    part ? textOf(part) : [],
  );
  const port = words.find(({ text }) => /^\d+$/.test(text));
  const host = words.find((word) => word !== port) ?? (port ? literal("localhost") : textOf(UNKNOWN));
  return send(context, host, [], Number(port?.text) || undefined);
};

export const passesOn: Behaviour = ({ context, args }) => context.absorb(taintOf(args));

export const cannotBeFollowed: Behaviour = ({ context, evaluator, name }) =>
  context.unreadableCode(`runs ${evaluator.language.name} code that uses ${name}, which cannot be followed`);

/** Reads more code with the variables as they stand, as `eval` does. */
export function evaluateText(evaluator: Evaluator, source: Value): AbstractValue {
  const { context, language } = evaluator;
  const { frame } = context;
  const text = context.code(source, language.name);
  if (text === undefined) return UNKNOWN;
  if (frame.depth > MAX_DEPTH) throw new PastLimit(`code is nested more than ${MAX_DEPTH} deep`);
  context.frame = { ...context.frame, depth: frame.depth + 1 };
  const fault = (): void => context.unreadableCode(`runs ${language.name} code with a syntax error`);
  const result = evaluator.run(language.parse(text, fault, context.analysis));
  context.frame = { ...context.frame, isCommitted: frame.isCommitted, depth: frame.depth };
  return result;
}

/** `timeit` takes a function as well as text. */
export const evaluates: Behaviour = (use) => {
  const code = subject(use);
  return code.kind === "function" ? use.evaluator.call(code, []) : evaluateText(use.evaluator, textOf(code));
};

/** A module that this same action has written, or that the session has downloaded, is read; any other is the project's own code, or a library. */
export function readIfWritten(evaluator: Evaluator, path: Value): void {
  const { context } = evaluator;
  const { written, memory, openScripts } = context.analysis;
  if (known(path) === undefined || written.size + memory.files.size === 0) return;
  const target = context.locate(path);
  const key = keyOf(target);
  const isDownload = downloadedFrom(context.analysis, target) !== undefined && context.entry(path) === "file";
  if (!(written.has(key) || isDownload) || openScripts.includes(key)) return;
  // Not `once`, which restores the frame: a module that changes folder does so for its importer too.
  openScripts.push(key);
  evaluateText(evaluator, context.read(derive(path, key)));
  openScripts.pop();
}
