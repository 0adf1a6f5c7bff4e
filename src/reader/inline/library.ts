// How a name that the code did not define is looked up and called, in either language.
import type { Context } from "../context.ts";
import { guess } from "../programs/guess.ts";
import { lookUp } from "../programs/program.ts";
import { MARK, show } from "../value.ts";
import {
  type AbstractValue,
  choice,
  forEachChoice,
  isNumber,
  itemOf,
  joined,
  lastPart,
  listOf,
  madeOf,
  type Named,
  NUMBER,
  named,
  reachable,
  UNKNOWN,
  withFields,
} from "./abstract-value.ts";
import { callClient, guessClient } from "./clients.ts";
import type { Behaviour, Evaluator, Library } from "./language.ts";
import { filledIn, joinPaths, variable } from "./values.ts";

const ENVIRONMENT_METHODS = /^(get|pop|setdefault|copy|items|keys|values|update|toObject|hasOwnProperty)$/;
const MAX_NAME = 200;

/** `requests.Session.post` is found as `requests.post` too. */
function find(library: Library, name: string): Behaviour | undefined {
  const last = lastPart(name);
  if (last === name) return lookUp(library, name)?.[1];
  const short = `${name.slice(0, name.indexOf("."))}.${last}`;
  return (lookUp(library, name) ?? lookUp(library, short) ?? lookUp(library, `*.${last}`))?.[1];
}

function globalName({ language, opened }: Evaluator, key: string): string {
  if (opened.length === 0) return key;
  const isListed = (name: string): boolean =>
    (find(language.functions, name) ?? find(language.properties, name)) !== undefined;
  return isListed(key) ? key : (opened.map((module) => `${module}.${key}`).find(isListed) ?? key);
}

/** A member that the code did not set, or without an owner, a global. */
export function libraryMember(evaluator: Evaluator, owner: AbstractValue | undefined, key: string): AbstractValue {
  const { context, language } = evaluator;
  if (owner?.kind === "environment" && !ENVIRONMENT_METHODS.test(key)) return variable(context, key);
  const isLibrary = owner?.kind === "named" && !owner.self;
  const part = MARK.test(key) || key.length > MAX_NAME ? "?" : key;
  let member: Named;
  if (!owner) member = named(language.canonical(globalName(evaluator, key)));
  else if (isLibrary) member = { ...owner, name: language.canonical(`${owner.name.slice(0, MAX_NAME)}.${part}`) };
  else if (part === "?" || /^\d+$/.test(key)) return madeOf([owner]);
  else member = { kind: "named", name: `.${part}`, self: owner.kind === "named" ? madeOf([owner]) : owner };
  const property = find(language.properties, member.name);
  return property?.({ evaluator, context, name: member.name, self: member.self ?? member, args: [] }) ?? member;
}

/** These go where they are not followed. If one of them can act, nobody can tell what it will do. */
export function loseSight({ context, language }: Evaluator, values: readonly AbstractValue[]): void {
  const lost = reachable(values).find(
    (value) => value.kind === "named" && !value.origin && language.acting.test(value.name),
  );
  if (lost?.kind === "named") {
    context.unreadableCode(`runs ${language.name} code that passes ${lost.name} on, to where it cannot be followed`);
  }
}

/** A function that is handed to another is called with the items of whatever comes with it. */
export function callBack(evaluator: Evaluator, args: readonly AbstractValue[], self?: AbstractValue): AbstractValue[] {
  const isCallable = (arg: AbstractValue): boolean =>
    arg.kind === "function" || (arg.kind === "named" && !arg.origin && !!find(evaluator.language.functions, arg.name));
  const given = withFields(args);
  const callbacks = given.filter(isCallable);
  if (callbacks.length === 0) return [];
  const source = self ?? given.find((arg) => arg.kind === "list");
  const rest = madeOf(args.filter((arg) => arg.kind !== "function"));
  const item = source ? itemOf(source) : rest;
  return callbacks.map((callback) => evaluator.call(callback, callback.kind === "named" ? [item] : [item, rest, rest]));
}

function guessAtCall(context: Context, callee: Named, args: AbstractValue[]): void {
  guessClient(context, callee, args);
  for (const arg of withFields(args)) {
    if (arg.kind === "data" && /^[\w.~/-][^\s]*$/.test(arg.value.text)) guess(context, arg.value);
  }
}

function callUnlisted(evaluator: Evaluator, callee: Named, args: AbstractValue[]): AbstractValue {
  const { context, language } = evaluator;
  const { name, self } = callee;
  if (callBack(evaluator, args, self).length === 0) loseSight(evaluator, args);
  if (self || language.pure.test(name)) return madeOf([...args, callee]);
  if (name.endsWith("?") || language.potent.test(name)) {
    context.unreadableCode(`runs ${language.name} code that calls ${show(name)}, which cannot be followed`);
  } else if (!callClient(context, callee, args)) {
    context.opaque(show(name));
    if (!context.frame.isCommitted?.()) guessAtCall(context, callee, args);
  }
  return { kind: "named", name, origin: callee.origin?.length ? callee.origin : args };
}

export function callLibrary(evaluator: Evaluator, callee: Named, args: AbstractValue[]): AbstractValue {
  const { context, language } = evaluator;
  const behaviour = find(language.functions, callee.name);
  context.analysis.spend(1 + (args.length >> 2));
  if (!behaviour) return callUnlisted(evaluator, callee, args);
  const result = forEachChoice(args, (settled) => {
    context.analysis.spend(1);
    const use = { evaluator, context, name: callee.name, self: callee.self ?? callee, args: settled };
    return behaviour(use) ?? madeOf([...settled, callee]);
  });
  // The last argument of Node's own functions gets an error and the result.
  const last = args.at(-1);
  if (!callee.self && last?.kind === "function") evaluator.call(last, [UNKNOWN, result]);
  return result;
}

export function operate(
  { language }: Evaluator,
  operator: string,
  left: AbstractValue,
  right: AbstractValue,
): AbstractValue {
  if (isNumber(left) && isNumber(right)) return NUMBER;
  if (operator === "+" && left.kind === "list") {
    const isShort = right.kind === "list" && left.items.length + right.items.length < 256;
    if (!isShort) return listOf(choice([itemOf(left), itemOf(right)]));
    return { kind: "list", items: [...left.items, ...right.items], isLoose: left.isLoose || right.isLoose };
  }
  if (operator === "+") return joined([left, right]);
  if (language.hasKeywords && operator === "/") return joinPaths([left, right]);
  if (language.hasKeywords && operator === "%" && left.kind === "data") {
    return filledIn(left.value, /%(?:\((\w+)\))?[-\d.]*[a-z]/g, right.kind === "list" ? right.items : [right]);
  }
  return madeOf([left, right]);
}
