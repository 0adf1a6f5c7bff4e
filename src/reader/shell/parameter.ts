// `${name…}`: what each operator makes of a value, as far as that can be known.
import type { ParameterExpansionPart, ParameterOperation, Word } from "unbash";
import { matchesGlob, toGlob } from "../../core/scope/glob.ts";
import { ANY, asPaths, concat, derive, known, literal, MARK, makeValue, NAME, unknown, type Value } from "../value.ts";
import type { FieldBuilder } from "./fields.ts";
import type { Expander, ParameterPart, Quoting } from "./interpreter.ts";

const MAX_MATCHED = 512;

type Operation<Type> = Extract<ParameterOperation, { type: Type }>;

function remove(expander: Expander, text: string, { operator, operand }: Operation<"Remove">): string {
  const pattern = expander.single(operand);
  const glob = toGlob(asPaths(pattern));
  if (text.includes(ANY)) return operator === "##" && glob === "*/" ? NAME : ANY;
  if (known(pattern) === undefined || text.length > MAX_MATCHED || glob.length > MAX_MATCHED) return ANY;
  expander.analysis.spend((text.length * text.length * glob.length) >> 10);
  const fromStart = operator[0] === "#";
  for (let step = 0; step <= text.length; step++) {
    const length = operator.length === 1 ? step : text.length - step;
    const cut = fromStart ? length : text.length - length;
    const [head, tail] = [text.slice(0, cut), text.slice(cut)];
    if (matchesGlob(glob, fromStart ? head : tail)) return fromStart ? tail : head;
  }
  return text;
}

function replace(expander: Expander, text: string, operation: Operation<"Replace">): string {
  const pattern = expander.single(operation.pattern);
  const to = expander.single(operation.replacement).text;
  const from = pattern.pattern === undefined ? known(pattern) : undefined;
  // Since bash 5.2, `&` stands for what was matched.
  if (from === undefined || to.includes("&") || (MARK.test(text) && /\/|^\.*$/.test(to + from) && to !== "_"))
    return ANY;
  expander.analysis.spend((text.length * to.length) >> 8);
  if (operation.operator === "/#") return text.startsWith(from) ? to + text.slice(from.length) : text;
  if (operation.operator === "/%") return text.endsWith(from) ? text.slice(0, text.length - from.length) + to : text;
  if (from === "") return text;
  return operation.operator === "//" ? text.replaceAll(from, () => to) : text.replace(from, () => to);
}

/** The arguments for `slice`, when both are plain numbers. */
export function range(expander: Expander, { offset, length }: Operation<"Slice">): [number, number?] | undefined {
  // zsh's `${file:t}` is a slice to bash, from the variable `t`, which is 0 unless it is set.
  const numberOf = (word: Word): number =>
    /^[a-z]$/i.test(word.text) && !expander.state.variables.has(word.text)
      ? 0
      : Number(expander.arithmeticWord(word).text);
  const from = numberOf(offset);
  const count = length && numberOf(length);
  if (Number.isNaN(from) || Number.isNaN(count)) return undefined;
  return count === undefined ? [from] : [from, count < 0 ? count : from + count || (count === 0 ? 0 : undefined)];
}

export function transform(expander: Expander, text: string, operation: ParameterOperation): string {
  switch (operation.type) {
    case "Remove":
      return remove(expander, text, operation);
    case "Replace":
      return replace(expander, text, operation);
    case "Slice": {
      const ends = range(expander, operation);
      const isAllOrNothing = ends?.[0] === 0 && !ends[1];
      return ends && (isAllOrNothing || !MARK.test(text)) ? text.slice(...ends) : text === NAME ? NAME : ANY;
    }
    case "CaseModification": {
      if (operation.operand && expander.single(operation.operand).text !== "") return ANY;
      const changed = operation.operator[0] === "^" ? text.toUpperCase() : text.toLowerCase();
      return operation.operator.length === 2 ? changed : changed.slice(0, 1) + text.slice(1);
    }
    case "Transform":
      if (operation.operand.text === "P") expander.evaluatesAsPrompt(literal(text));
      return ANY;
    case "Unknown":
      expander.context().unreadable("uses a parameter expansion that bash does not have");
      return ANY;
    default:
      return ANY;
  }
}

export function withDefault(
  expander: Expander,
  name: string,
  values: readonly Value[],
  operation: Operation<"Default">,
): readonly Value[] {
  const { operator } = operation;
  const fallback = expander.single(operation.operand);
  const text = concat(values).text;
  const isSet = values.length > 0 && (operator[0] !== ":" || text !== "");
  if (operator.endsWith("?")) return isSet ? values : [unknown(`$${name}`)];
  if (text === ANY) {
    // Whether it is set is not known. `${TOKEN:+yes}` tells no more than that.
    if (operator.endsWith("+")) return [unknown(`$${name}`, fallback.taint)];
    const either = derive(concat([...values, fallback]), ANY);
    if (operator.endsWith("=")) expander.assign(name, [either]);
    return [either];
  }
  if (operator.endsWith("+")) return isSet ? [fallback] : [];
  if (!isSet && operator.endsWith("=")) expander.assign(name, [fallback]);
  return isSet ? values : [fallback];
}

function select(expander: Expander, { parameter, index, prefix }: ParameterExpansionPart): readonly Value[] {
  const isList = index ? index.text === "@" || index.text === "*" : parameter === "@" || parameter === "*";
  const all = expander.lookUp(parameter);
  const at = index && !isList ? expander.arithmeticWord(index).text : "0";
  if (prefix === "#") return [literal(NAME)];
  if (prefix === "!") {
    const name = known(all[0]);
    if (all[0]) expander.evaluatesAsNumber(all[0]);
    if (name !== undefined && !index && /^\w+$/.test(name)) return expander.lookUp(name).slice(0, 1);
    return [
      unknown(`\${!${parameter}}`, isList ? undefined : { variable: "a variable that is only named at run time" }),
    ];
  }
  if (isList) return all;
  // One element that is not fully known may stand for many, which moves the later ones.
  const isPlain = /^\d+$/.test(at) && (at === "0" || all.every((value) => !MARK.test(value.text)));
  return isPlain
    ? all.slice(Number(at), Number(at) + 1)
    : [all.length === 1 ? (all[0] as Value) : derive(concat(all), ANY)];
}

/** The values of `${…}`: several for a list, none when it is unset. */
function expandParameter(expander: Expander, part: ParameterExpansionPart): readonly Value[] {
  const values = select(expander, part);
  const { operation, parameter } = part;
  if (!operation) return values;
  if (operation.type === "Default")
    return withDefault(expander, part.index ? `${parameter}[]` : parameter, values, operation);
  if (operation.type === "Slice" && /^[@*]$/.test(part.index?.text ?? parameter)) {
    const ends = range(expander, operation);
    const list = part.index ? values : [...expander.lookUp("0"), ...values];
    return ends && !values.some(({ text }) => text === ANY) ? list.slice(...ends) : [unknown(part.text)];
  }
  return (values.length > 0 ? values : [literal("")]).map((value) =>
    makeValue(transform(expander, value.text, operation), part.text, value.taint),
  );
}

/** Adds `$name` or `${…}` to a word, as bash does. Returns the values that it stood for. */
export function addParameter(
  expander: Expander,
  fields: FieldBuilder,
  part: ParameterPart,
  quoting: Quoting,
): readonly Value[] {
  const values =
    part.type === "SimpleExpansion"
      ? expander.lookUp(part.text.slice(1)).slice(0, /[@*]/.test(part.text) ? undefined : 1)
      : expandParameter(expander, part);
  const keepsApart = quoting === "split" || /^\$\{?@|\[@\]/.test(part.text);
  for (const [at, value] of (keepsApart ? values : [concat(values, " ")]).entries()) {
    if (at > 0) fields.endField();
    if (quoting === "split") fields.addUnquoted(value, expander.separators());
    else fields.addQuoted(value);
  }
  return values;
}
