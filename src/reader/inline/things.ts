// What an expression of inline code may come to, as far as that is known before it runs.
import { ANY, concat, literal, mergeTaint, NAME, type Taint, unknown, type Value } from "../value.ts";
import type { Code } from "./code.ts";

export interface Scope {
  variables: Map<string, { thing: Thing }>;
  outer?: Scope;
}

/** Text, a number, a path, or data of any other shape. */
export type Data = { kind: "data"; value: Value; isPath?: boolean };
/** In a loose list the items are what any item may be. */
export type List = { kind: "list"; items: Thing[]; isLoose?: boolean };
export type Fields = { kind: "record"; fields: Map<string, Thing> };
export type Closure = { kind: "function"; params: Code[]; body: Code; scope: Scope };
/**
 * Something that the code did not define: `os.path.join`, or `.replace` for a method of `self`. What a library returns
 * keeps the name of the call, and `origin` holds that call's arguments.
 */
export type Named = { kind: "named"; name: string; self?: Thing; origin?: Thing[] };
export type Thing =
  Data | List | Fields | Closure | Named | { kind: "environment" } | { kind: "choice"; options: Thing[] };

const MAX_CHOICES = 32;
const MAX_VAGUE = 2;
const MAX_LENGTH = 1 << 16;
const MAX_REACH = 256;

export const data = (value: Value | string, isPath?: boolean): Data => {
  const given = typeof value === "string" ? literal(value) : value;
  return { kind: "data", value: given.text.length > MAX_LENGTH ? unknown("a long text", given.taint) : given, isPath };
};
export const named = (name: string): Named => ({ kind: "named", name });
export const tuple = (...items: Thing[]): List => ({ kind: "list", items });
export const listOf = (...items: Thing[]): List => ({ kind: "list", items, isLoose: true });

export const UNKNOWN = data(unknown("‹value›"));
export const NUMBER = data(NAME);
export const ENVIRONMENT: Thing = { kind: "environment" };

export const optionsOf = (thing: Thing): Thing[] => (thing.kind === "choice" ? thing.options : [thing]);

/** The arguments, with the items of a list in its place. */
export const withItems = (args: readonly Thing[]): Thing[] =>
  args.flatMap((arg) => (arg.kind === "list" ? arg.items : arg));

/** The arguments, with the values of keywords or options in their place. */
export const withFields = (args: readonly Thing[]): Thing[] =>
  args.flatMap((arg) => (arg.kind === "record" ? [...arg.fields.values()] : arg));

export const lastPart = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

export const isNumber = (thing: Thing): boolean =>
  optionsOf(thing).every((option) => option.kind === "data" && /^[\d.\uFDD1]+$/.test(option.value.text));

export const isUnknown = (thing: Thing): boolean => thing.kind === "data" && thing.value.text === ANY;

function partsOf(thing: Thing): Thing[] {
  if (thing.kind === "list") return thing.items;
  if (thing.kind === "record") return [...thing.fields.values()];
  if (thing.kind === "named") return thing.self ? [thing.self] : (thing.origin ?? []);
  return thing.kind === "choice" ? thing.options : [];
}

/** The things and what they hold. Collections may hold themselves, so only so much of them is looked at. */
export function reachable(things: readonly Thing[]): Thing[] {
  const found = [...things];
  for (let at = 0; at < found.length && found.length < things.length + MAX_REACH; at++) {
    for (const part of partsOf(found[at] as Thing).slice(0, MAX_REACH)) found.push(part);
  }
  return found;
}

export function taintOf(things: readonly Thing[]): Taint | undefined {
  let taint: Taint | undefined;
  for (const thing of reachable(things)) {
    if (thing.kind === "data") taint = mergeTaint(taint, thing.value.taint);
    else if (thing.kind === "environment") taint = mergeTaint(taint, { secret: "the whole environment" });
  }
  return taint;
}

/** Something unknown that is computed from these. */
export function madeOf(things: readonly Thing[]): Data {
  const taint = taintOf(things);
  return taint ? data(unknown("‹value›", taint)) : UNKNOWN;
}

export const textOf = (thing: Thing | undefined): Value =>
  thing?.kind === "data" ? thing.value : madeOf(thing ? [thing] : []).value;

const isSame = (a: Thing, b: Thing): boolean =>
  a === b ||
  (a.kind === "data" && b.kind === "data" && a.value.text === b.value.text && a.value.taint === b.value.taint);

/** Texts that are only partly known multiply with every `+=`, and tell little, so few of them are kept apart. */
export function choice(things: readonly Thing[]): Thing {
  if (things.length === 1) return things[0] as Thing;
  const options: Thing[] = [];
  const dropped: Thing[] = [];
  let vague = 0;
  for (const thing of things) {
    for (const option of optionsOf(thing)) {
      if (options.some((earlier) => isSame(earlier, option))) continue;
      const isVague = option.kind === "data" && option.value.text.includes(ANY);
      (options.length >= MAX_CHOICES || (isVague && ++vague > MAX_VAGUE) ? dropped : options).push(option);
    }
  }
  if (dropped.length > 0) options.push(madeOf(dropped));
  if (dropped.some(({ kind }) => kind === "named" || kind === "function")) options.push(named("?"));
  return options.length > 1 ? { kind: "choice", options } : (options[0] ?? UNKNOWN);
}

/** Calls `use` for each way of settling the choices among `things`. Past a limit the later choices are unknown. */
export function forEachChoice(things: readonly Thing[], use: (settled: Thing[]) => Thing): Thing {
  if (!things.some(({ kind }) => kind === "choice")) return use([...things]);
  let ways: Thing[][] = [[]];
  for (const thing of things) {
    const options = ways.length * optionsOf(thing).length > 2 * MAX_CHOICES ? [madeOf([thing])] : optionsOf(thing);
    if (options.length === 1) for (const way of ways) way.push(...options);
    else ways = ways.flatMap((way) => options.map((option) => [...way, option]));
  }
  return choice(ways.map(use));
}

export const joined = (things: readonly Thing[], separator = ""): Thing =>
  forEachChoice(things, (parts) => data(concat(parts.map(textOf), separator)));

/** What a loop over it sees. */
export const itemOf = (thing: Thing): Thing =>
  forEachChoice([thing], ([one = UNKNOWN]) => {
    if (one.kind === "list") return choice(one.items);
    if (one.kind === "record") return choice([...one.fields.keys()].map((key) => data(key)));
    return one.kind === "named" && !one.self ? one : madeOf([one]);
  });

/** A keyword argument or an option, which both stand last. */
export function optionOf(args: readonly Thing[], ...names: string[]): Thing | undefined {
  const options = args.findLast((arg) => arg.kind === "record");
  return names.map((name) => options?.fields.get(name)).find(Boolean) ?? options?.fields.get(ANY);
}

/** An argument that may be given by position or by name. */
export function argument(args: readonly Thing[], at: number, ...names: string[]): Thing | undefined {
  const given = args[at];
  return given && given.kind !== "record" && given.kind !== "function" ? given : optionOf(args, ...names);
}

/** Whether an option may be on. */
export const isOn = (thing: Thing | undefined): boolean =>
  thing !== undefined && !/^(false|0|)$/i.test(textOf(thing).text);
