// The functions that compute text, paths and collections, where Python and JavaScript agree.

import { posix } from "node:path";
import { withHome } from "../../core/scope/paths.ts";
import type { Context } from "../context.ts";
import { absolute } from "../target.ts";
import { ANY, BELOW, concat, derive, known, MARK, makeValue, markWildcards, NAME, type Value } from "../value.ts";
import {
  type AbstractValue,
  choice,
  type Data,
  data,
  ENVIRONMENT,
  itemOf,
  joined,
  listOf,
  madeOf,
  NUMBER,
  optionOf,
  textOf,
  tuple,
  UNKNOWN,
} from "./abstract-value.ts";
import type { Behaviour, Library, Use } from "./language.ts";

export function variable(context: Context, name: string): AbstractValue {
  if (MARK.test(name)) return madeOf([ENVIRONMENT]);
  const usual = name === "HOME" ? context.world.home : name === "PWD" ? context.frame.cwd : undefined;
  return data(context.env(name) ?? usual ?? context.variable(name));
}

/** An absolute part starts afresh, as in Python's `join` and Node's `resolve`. */
export function joinPaths(parts: readonly AbstractValue[]): Data {
  const values = parts.filter(({ kind }) => kind !== "record").map(textOf);
  const start = values.findLastIndex(({ text }) => text[0] === "/");
  return data(values.length === 0 ? "." : concat(values.slice(Math.max(start, 0)), "/"), true);
}

/** Fills the fields of a format in order, or by the name or number that `field` captures. */
export function filledIn(format: Value, field: RegExp, args: AbstractValue[]): AbstractValue {
  let next = 0;
  const pieces = format.text.split(field).map((piece, at): AbstractValue => {
    if (at % 2 === 0) return data(derive(format, piece));
    return (piece ? (args[Number(piece)] ?? optionOf(args, piece)) : args[next++]) ?? UNKNOWN;
  });
  return joined(pieces);
}

/** A function's first argument, or what a method is called on. */
export const subject = ({ self, args }: Use): AbstractValue => (self.kind === "named" ? (args[0] ?? UNKNOWN) : self);

export const same: Behaviour = subject;
export const number: Behaviour = () => NUMBER;
/** Tells something about its arguments, and gives none of them away. */
export const fact: Behaviour = () => UNKNOWN;

const onPath =
  (change: (path: string, context: Context) => string): Behaviour =>
  (use) => {
    const path = textOf(subject(use));
    return data(derive(path, change(path.text, use.context)), true);
  };

export const absolutePath = onPath((path, { frame }) => absolute(path, frame.cwd));
export const expandHome = onPath((path, { world }) => withHome(path, world.home));
export const parentPath = onPath((path) => {
  if (path.endsWith(ANY)) return ANY;
  return /(^|\/)\.\.?$/.test(path) ? `${path}/..` : posix.dirname(path);
});
export const baseName = onPath((path) => posix.basename(path).replace(/.*[\uFDD0\uFDD2]/s, NAME));
export const home: Behaviour = ({ context }) => data(context.world.home, true);
export const workingFolder: Behaviour = ({ context }) => data(context.frame.cwd, true);
export const tempFolder: Behaviour = () => data("/tmp", true);
export const scriptPath: Behaviour = ({ evaluator: { argv }, context }) =>
  data(absolute(argv[0]?.text ?? "-", context.frame.cwd), true);

/** What a glob below a folder matches. */
export const matching = (pattern: Value): Data =>
  data(derive(pattern, markWildcards(pattern.text.replace(/(?<=^|\/)\*\*(?=\/|$)/g, BELOW))), true);

/** Decoded text is no more to be trusted as code than a download is. */
export function decoded(value: Value, encoding?: "base64" | "hex"): AbstractValue {
  const text = encoding && known(value) !== undefined ? Buffer.from(value.text, encoding).toString() : ANY;
  return data(makeValue(text, "decoded text", { ...value.taint, fetched: "decoded text" }));
}

/** A loose list of the same items, as sorting, slicing and filtering give. */
export const someItems: Behaviour = (use) => {
  const source = subject(use);
  if (source.kind === "environment" || source.kind === "data") return madeOf([source]);
  return listOf(itemOf(source));
};

export const entries: Behaviour = (use) => {
  const source = subject(use);
  if (source.kind === "list") return listOf(tuple(NUMBER, itemOf(source)));
  if (source.kind !== "record") return undefined;
  return listOf(...[...source.fields].map(([key, value]) => tuple(data(key), value)));
};

export const keys: Behaviour = (use) => (subject(use).kind === "record" ? listOf(itemOf(subject(use))) : UNKNOWN);

export const values: Behaviour = (use) => {
  const source = subject(use);
  return source.kind === "record" ? listOf(...source.fields.values()) : undefined;
};

export function replaced({ self, args: [from, to] }: Use, everywhere: boolean): AbstractValue | undefined {
  const [text, old] = [textOf(self), known(textOf(from))];
  if (self.kind !== "data" || !old || to?.kind !== "data" || text.text.length * to.value.text.length > 1 << 20)
    return undefined;
  const result = everywhere
    ? text.text.replaceAll(old, () => to.value.text)
    : text.text.replace(old, () => to.value.text);
  return data({ ...concat([text, to.value]), text: result });
}

function add({ self }: Use, items: AbstractValue[]): undefined {
  if (self.kind !== "list") return;
  if (self.items.length > 256) Object.assign(self, listOf(itemOf(self)));
  self.items.push(...items.slice(0, 256), ...(items.length > 256 ? [UNKNOWN] : []));
}

function fieldOrDefault({ evaluator, context, self, args: [key, fallback] }: Use): AbstractValue | undefined {
  if (self.kind === "data") return undefined;
  const name = textOf(key).text;
  const found = self.kind === "environment" ? variable(context, name) : evaluator.member(self, name);
  return fallback ? choice([found, fallback]) : found;
}

export const METHODS: Library = {
  ".append .push .add": (use) => add(use, use.args),
  ".extend": (use) =>
    add(
      use,
      use.args.flatMap((arg) => (arg.kind === "list" ? arg.items : itemOf(arg))),
    ),
  ".insert .unshift .splice .fill .reverse .shift .remove"({ self, args }) {
    if (self.kind !== "list") return undefined;
    Object.assign(self, listOf(itemOf(self), ...args));
    return itemOf(self);
  },
  ".update .set .setdefault"({ self, args }) {
    if (self.kind === "record") self.fields.set(ANY, choice([self.fields.get(ANY) ?? UNKNOWN, ...args]));
  },
  ".get .pop .at": fieldOrDefault,
  ".copy .toString .decode .encode .as_posix .toObject .valueOf": same,
  ".strip .rstrip .lstrip .trim .trimEnd .trimStart": ({ self, args }) =>
    self.kind === "data" && args.length === 0 ? data(derive(self.value, self.value.text.trim())) : undefined,
  ".items .entries": entries,
  ".keys": keys,
  ".values": values,
  ".join"({ self, args: [first] }) {
    const [list, separator] = self.kind === "list" ? [self, first ?? data(",")] : [first, self];
    return list?.kind === "list" && !list.isLoose ? joined(list.items, textOf(separator).text) : undefined;
  },
  ".split .splitlines"({ self, args: [separator] }) {
    const { text } = textOf(self);
    if (self.kind !== "data" || text.includes(ANY) || (separator && !known(textOf(separator)))) return undefined;
    const parts = separator ? text.split(textOf(separator).text, 257) : text.trim().split(/\s+/, 257);
    const items = parts.map((part) => data(derive(self.value, part)));
    return parts.length > 256 ? undefined : { kind: "list", items, isLoose: MARK.test(text) };
  },
  ".startswith .endswith .startsWith .endsWith .includes .has .test .hasOwnProperty": fact,
  ".count .index .indexOf .toFixed .hexdigest *.hexdigest *.strftime *.isoformat *.toISOString *.getTime": number,
};
