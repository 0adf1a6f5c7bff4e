// What an expression of inline code may come to, as far as that is known before it runs.
import { ANY, concat, literal, mergeTaint, NAME, type Taint, unknown, type Value } from "../value.ts";
import type { Code } from "./code.ts";

export interface Bindings {
  variables: Map<string, { value: AbstractValue }>;
  outer?: Bindings;
}

/** Text, a number, a path, or data of any other shape. */
export type Data = { kind: "data"; value: Value; isPath?: boolean };
/** In a loose list the items are what any item may be. */
export type List = { kind: "list"; items: AbstractValue[]; isLoose?: boolean };
export type RecordValue = { kind: "record"; fields: Map<string, AbstractValue> };
export type Closure = { kind: "function"; params: Code[]; body: Code; scope: Bindings };
/**
 * Something that the code did not define: `os.path.join`, or `.replace` for a method of `self`. What a library returns
 * keeps the name of the call, and `origin` holds that call's arguments.
 */
export type Named = { kind: "named"; name: string; self?: AbstractValue; origin?: AbstractValue[] };
export type AbstractValue =
  Data | List | RecordValue | Closure | Named | { kind: "environment" } | { kind: "choice"; options: AbstractValue[] };

const MAX_CHOICES = 32;
const MAX_VAGUE = 2;
const MAX_LENGTH = 1 << 16;
const MAX_REACH = 256;

export const data = (value: Value | string, isPath?: boolean): Data => {
  const given = typeof value === "string" ? literal(value) : value;
  return { kind: "data", value: given.text.length > MAX_LENGTH ? unknown("a long text", given.taint) : given, isPath };
};
export const named = (name: string): Named => ({ kind: "named", name });
export const tuple = (...items: AbstractValue[]): List => ({ kind: "list", items });
export const listOf = (...items: AbstractValue[]): List => ({ kind: "list", items, isLoose: true });

export const UNKNOWN = data(unknown("‹value›"));
export const NUMBER = data(NAME);
export const ENVIRONMENT: AbstractValue = { kind: "environment" };

export const optionsOf = (value: AbstractValue): AbstractValue[] => (value.kind === "choice" ? value.options : [value]);

/** The arguments, with the items of a list in its place. */
export const withItems = (args: readonly AbstractValue[]): AbstractValue[] =>
  args.flatMap((arg) => (arg.kind === "list" ? arg.items : arg));

/** The arguments, with the values of keywords or options in their place. */
export const withFields = (args: readonly AbstractValue[]): AbstractValue[] =>
  args.flatMap((arg) => (arg.kind === "record" ? [...arg.fields.values()] : arg));

export const lastPart = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

export const isNumber = (value: AbstractValue): boolean =>
  optionsOf(value).every((option) => option.kind === "data" && /^[\d.\uFDD1]+$/.test(option.value.text));

export const isUnknown = (value: AbstractValue): boolean => value.kind === "data" && value.value.text === ANY;

function partsOf(value: AbstractValue): AbstractValue[] {
  if (value.kind === "list") return value.items;
  if (value.kind === "record") return [...value.fields.values()];
  if (value.kind === "named") return value.self ? [value.self] : (value.origin ?? []);
  return value.kind === "choice" ? value.options : [];
}

/** The values and what they hold. Collections may hold themselves, so only so much of them is looked at. */
export function reachable(values: readonly AbstractValue[]): AbstractValue[] {
  const found = [...values];
  for (let at = 0; at < found.length && found.length < values.length + MAX_REACH; at++) {
    for (const part of partsOf(found[at] as AbstractValue).slice(0, MAX_REACH)) found.push(part);
  }
  return found;
}

export function taintOf(values: readonly AbstractValue[]): Taint | undefined {
  let taint: Taint | undefined;
  for (const value of reachable(values)) {
    if (value.kind === "data") taint = mergeTaint(taint, value.value.taint);
    else if (value.kind === "environment") taint = mergeTaint(taint, { secret: "the whole environment" });
  }
  return taint;
}

/** Something unknown that is computed from these. */
export function madeOf(values: readonly AbstractValue[]): Data {
  const taint = taintOf(values);
  return taint ? data(unknown("‹value›", taint)) : UNKNOWN;
}

export const textOf = (value: AbstractValue | undefined): Value =>
  value?.kind === "data" ? value.value : madeOf(value ? [value] : []).value;

const isSame = (a: AbstractValue, b: AbstractValue): boolean =>
  a === b ||
  (a.kind === "data" && b.kind === "data" && a.value.text === b.value.text && a.value.taint === b.value.taint);

/** Texts that are only partly known multiply with every `+=`, and tell little, so few of them are kept apart. */
export function choice(values: readonly AbstractValue[]): AbstractValue {
  if (values.length === 1) return values[0] as AbstractValue;
  const options: AbstractValue[] = [];
  const dropped: AbstractValue[] = [];
  let vague = 0;
  for (const value of values) {
    for (const option of optionsOf(value)) {
      if (options.some((earlier) => isSame(earlier, option))) continue;
      const isVague = option.kind === "data" && option.value.text.includes(ANY);
      (options.length >= MAX_CHOICES || (isVague && ++vague > MAX_VAGUE) ? dropped : options).push(option);
    }
  }
  if (dropped.length > 0) options.push(madeOf(dropped));
  if (dropped.some(({ kind }) => kind === "named" || kind === "function")) options.push(named("?"));
  return options.length > 1 ? { kind: "choice", options } : (options[0] ?? UNKNOWN);
}

/** Calls `use` for each way of settling the choices among `values`. Past a limit the later choices are unknown. */
export function forEachChoice(
  values: readonly AbstractValue[],
  use: (settled: AbstractValue[]) => AbstractValue,
): AbstractValue {
  if (!values.some(({ kind }) => kind === "choice")) return use([...values]);
  let ways: AbstractValue[][] = [[]];
  for (const value of values) {
    const options = ways.length * optionsOf(value).length > 2 * MAX_CHOICES ? [madeOf([value])] : optionsOf(value);
    if (options.length === 1) for (const way of ways) way.push(...options);
    else ways = ways.flatMap((way) => options.map((option) => [...way, option]));
  }
  return choice(ways.map(use));
}

export const joined = (values: readonly AbstractValue[], separator = ""): AbstractValue =>
  forEachChoice(values, (parts) => data(concat(parts.map(textOf), separator)));

/** What a loop over it sees. */
export const itemOf = (value: AbstractValue): AbstractValue =>
  forEachChoice([value], ([one = UNKNOWN]) => {
    if (one.kind === "list") return choice(one.items);
    if (one.kind === "record") return choice([...one.fields.keys()].map((key) => data(key)));
    return one.kind === "named" && !one.self ? one : madeOf([one]);
  });

/** A keyword argument or an option, which both stand last. */
export function optionOf(args: readonly AbstractValue[], ...names: string[]): AbstractValue | undefined {
  const options = args.findLast((arg) => arg.kind === "record");
  return names.map((name) => options?.fields.get(name)).find(Boolean) ?? options?.fields.get(ANY);
}

/** An argument that may be given by position or by name. */
export function argument(args: readonly AbstractValue[], at: number, ...names: string[]): AbstractValue | undefined {
  const given = args[at];
  return given && given.kind !== "record" && given.kind !== "function" ? given : optionOf(args, ...names);
}

/** Whether an option may be on. */
export const isOn = (value: AbstractValue | undefined): boolean =>
  value !== undefined && !/^(false|0|)$/i.test(textOf(value).text);
