// `${(flags)name[subscript]:operation}`. Unlike bash, zsh does not split a value or match it against file names unless
// it is told to, takes an array's name for all of its elements, and counts them from 1.
import { withHome } from "../../../core/scope/paths.ts";
import { ANY, asPaths, concat, derive, known, literal, MARK, NAME, show, unknown, type Value } from "../../value.ts";
import type { FieldBuilder } from "../fields.ts";
import type { Expander, ParameterPart, Quoting } from "../interpreter.ts";
import { range, transform, withDefault } from "../parameter.ts";
import { hasOption } from "../state.ts";
import { parseWords } from "../syntax.ts";
import { modified, startsWithModifier } from "./modifiers.ts";

interface Expansion {
  values: readonly Value[];
  isArray: boolean;
  /** Whether its elements stay words of their own within double quotes, as those of `"$@"` do. */
  staysApart?: boolean;
  /** `${~x}`. */
  isGlob?: boolean;
  /** `${^x}`: the rest of the word is put around each element. */
  combines?: boolean;
}

const HEAD = /^(?:\(((?:[sj]([^\w\s()])(?:(?!\2).)*\2|[^)])*)\))?([=~^]*)([#+](?=[\w@*$"]))?/s;
const FLAG = /([sj])([^\w\s()])((?:(?!\2).)*)\2|./gs;
const NAME_OR_SIGN = /^(?:\w+|[@*#?!-]|\$(?![{(]))?/;
/** These change a value in a way that is not followed, and do nothing else. */
const RESHAPES = /[CDQVqboOniauzkvtwWcMRBENS]/;
const MAX_COMBINATIONS = 64;

const scalar = (value: Value): Expansion => ({ values: [value], isArray: false });
const unknownLike = (values: readonly Value[], source: string): Value => unknown(source, concat(values).taint);

/** The length of the bracketed or quoted text at the start. */
function enclosedLength(text: string, open: string, close: string): number {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/\\.|'[^']*'|./gs)) {
    if (token === close && depth > 0 && --depth === 0) return index + 1;
    if (token === open) depth++;
  }
  return text.length;
}

function unreadable(expander: Expander, source: string): Expansion {
  expander.context().unreadable(`uses ${show(source)}, a zsh expansion that is not followed`);
  return scalar(unknown(source));
}

function variable(expander: Expander, name: string): Expansion {
  const { variables } = expander.state;
  if (/^(?:[@*]|argv)$/.test(name)) return { values: expander.lookUp("@"), isArray: true, staysApart: name === "@" };
  const values = name === "" ? [] : expander.lookUp(name);
  return { values, isArray: variables.get(name)?.isArray === true };
}

/** A parameter, or in its place another expansion. Returns the text after it too. */
function subject(expander: Expander, text: string, quoting: Quoting): [Expansion, name: string, rest: string] {
  const name = NAME_OR_SIGN.exec(text)?.[0] ?? "";
  if (name !== "" || !/^["$]/.test(text)) return [variable(expander, name), name, text.slice(name.length)];
  const [open = "", close = ""] = text[0] === '"' ? '""' : text[1] === "{" ? "{}" : "()";
  const inner = text.slice(0, enclosedLength(text, open, close));
  const rest = text.slice(inner.length);
  if (open === "{") return [expand(expander, inner, quoting), "", rest];
  const isWhole = open === '"' || quoting !== "split";
  const values = expander.fieldsOf(open === "(" && isWhole ? `"${inner}"` : inner);
  return [{ values, isArray: !isWhole || values.length > 1 }, "", rest];
}

function subscripted(expander: Expander, from: Expansion, subscript: string, source: string): Expansion {
  const { values, isArray } = from;
  if (subscript === "@" || subscript === "*") return { ...from, staysApart: subscript === "@" };
  const index = concat(expander.fieldsOf(`"${subscript.replaceAll('"', "")}"`));
  expander.evaluatesAsNumber(index);
  const [, first, last] = /^(-?\d+)(?:,(-?\d+))?$/.exec(index.text) ?? [];
  // One element that is not fully known may stand for many, which moves the later ones.
  if (first === undefined || values.some(({ text }) => MARK.test(text))) {
    return scalar(isArray && values.length === 1 && values[0] ? values[0] : unknownLike(values, source));
  }
  const items = isArray ? values : [...(values[0]?.text ?? "")].map((text) => derive(concat(values), text));
  const place = (written: string): number => (written[0] === "-" ? items.length + 1 : 0) + Number(written);
  const chosen = items.slice(Math.max(place(first) - 1, 0), Math.max(place(last ?? first), 0));
  return isArray && last !== undefined
    ? { values: chosen, isArray }
    : { values: chosen.length > 0 ? [concat(chosen)] : [], isArray: false };
}

/** Modifiers, and the operators that zsh shares with bash. */
function operated(expander: Expander, from: Expansion, name: string, rest: string, source: string): Expansion {
  const { values } = from;
  const each = (change: (text: string) => string): Expansion => ({
    ...from,
    values: (values.length > 0 || from.isArray ? values : [literal("")]).map((value) => ({
      ...derive(value, change(value.text)),
      source,
    })),
  });
  if (startsWithModifier(rest)) {
    if (/\$[({]|`/.test(rest)) return unreadable(expander, source);
    return each((text) => modified(expander, text, rest));
  }
  // `:#pattern` leaves out elements, so each of them may be left. Its pattern is read as that of `#`.
  const filters = rest.startsWith(":#");
  const part = parseWords(expander.analysis, `\${_${rest.slice(filters ? 1 : 0)}}`)?.[0]?.parts?.[0];
  const operation = part?.type === "ParameterExpansion" ? part.operation : undefined;
  if (!operation || operation.type === "Unknown" || /^:[|*^:/]/.test(rest)) return unreadable(expander, source);
  const hasGroup = /[(<]/.test(rest.replace(/\$[({].*[)}]|\\.|'[^']*'|"[^"]*"/gs, ""));
  if (operation.type === "Default") {
    if (hasGroup) return unreadable(expander, source);
    const chosen = withDefault(expander, name || "_", values, operation);
    return chosen === values ? from : { values: chosen.map((value) => derive(value, asPaths(value))), isArray: false };
  }
  if (operation.type === "Slice" && from.isArray) {
    const ends = range(expander, operation);
    const list = /^[@*]$/.test(name) ? [...expander.lookUp("0"), ...values] : values;
    return {
      ...from,
      values: ends && !MARK.test(concat(values).text) ? list.slice(...ends) : [unknownLike(values, source)],
    };
  }
  // The operand is expanded even when the array is empty.
  if (values.length === 0) transform(expander, "", operation);
  const changed = each((text) => transform(expander, text, operation));
  return filters ? from : hasGroup ? each(() => ANY) : changed;
}

function split(from: Expansion, at: string | RegExp | undefined): Expansion {
  const pieces = (value: Value): Value[] =>
    at === undefined ? [value] : value.text.split(at).flatMap((text) => (text ? derive(value, text) : []));
  return { values: from.values.flatMap(pieces), isArray: true, staysApart: true };
}

function flagged(expander: Expander, from: Expansion, flags: string, source: string): Expansion {
  let result = from;
  const all = [...flags.matchAll(FLAG)];
  // zsh joins before it splits, in whichever order the flags are written.
  for (const [flag, letter = flag, , text] of all.sort(
    (a, b) => Number(/^[jF]/.test(b[0])) - Number(/^[jF]/.test(a[0])),
  )) {
    const { values } = result;
    if (letter === "j" || letter === "F") result = scalar(concat(values, text ?? "\n"));
    else if (/[sf0]/.test(letter)) result = split(scalar(concat(values, " ")), text ?? (letter === "f" ? "\n" : "\0"));
    else if (letter === "U" || letter === "L")
      result = {
        ...result,
        values: values.map((value) => derive(value, modified(expander, value.text, `:${letter.toLowerCase()}`))),
      };
    else if (RESHAPES.test(letter)) result = { ...result, values: [unknownLike(values, source)] };
    else if (letter !== "@" && letter !== "P") return unreadable(expander, source);
  }
  return result;
}

/** `${(P)name}` is the variable that `name` names. */
function indirect(expander: Expander, { values }: Expansion, source: string): Expansion {
  const name = known(values[0]);
  if (values[0]) expander.evaluatesAsNumber(values[0]);
  if (name !== undefined && /^\w+$/.test(name)) return variable(expander, name);
  return scalar(unknown(source, { variable: "a variable that is only named at run time" }));
}

function expand(expander: Expander, source: string, quoting: Quoting): Expansion {
  expander.analysis.spend(1 + (source.length >> 4));
  const inside = source[1] === "{" ? source.slice(2, -1) : source.slice(1);
  // Bash's `${!name}` is an error in zsh, and the command does not run.
  if (/^!\w/.test(inside)) return scalar(literal(NAME));
  const [head = "", flags = "", , signs = "", asks] = HEAD.exec(inside) ?? [];
  const letters = flags.replace(FLAG, (flag, letter) => letter ?? flag);
  let [result, name, rest] = subject(expander, inside.slice(head.length), quoting);
  while (rest[0] === "[") {
    const length = enclosedLength(rest, "[", "]");
    result = subscripted(expander, result, rest.slice(1, length - 1), source);
    name &&= `${name}[]`;
    rest = rest.slice(length);
  }
  if (letters.includes("P")) result = indirect(expander, result, source);
  if (letters.includes("@")) result = { ...result, staysApart: true };
  const isJoined = quoting === "quoted" && result.isArray && !result.staysApart && !/[jF]/.test(letters);
  const joined = ({ values }: Expansion): Expansion => scalar(concat(values, expander.lookUp("IFS")[0]?.text[0] ?? ""));
  // Within quotes, a slice takes elements, and every other operation works on them joined.
  if (isJoined && !/^:[\d\s($]/.test(rest)) result = joined(result);
  if (rest !== "") result = operated(expander, result, name, rest, source);
  if (isJoined) result = joined(result);
  if (asks) return scalar(literal(NAME));
  result = flagged(expander, result, flags, source);
  // A sign switches its option on, and a doubled one switches it off.
  const isOn = (sign: string, option: string, applies = true): boolean =>
    signs.includes(sign) ? !signs.includes(sign + sign) : applies && hasOption(expander.state, option);
  if (isOn("=", "shwordsplit", quoting === "split")) result = split(result, expander.separators());
  return { ...result, isGlob: result.isGlob || isOn("~", "globsubst"), combines: isOn("^", "rcexpandparam") };
}

/** Adds the text of `${~x}`, which may hold a `~`, wildcards, and qualifiers that run code. */
function addAsGlob(expander: Expander, fields: FieldBuilder, value: Value, source: string): void {
  if (value.text.includes(ANY) || /[(<]|^=/.test(value.text)) unreadable(expander, source);
  fields.addUnquoted(derive(value, withHome(value.text, expander.analysis.world.home)), undefined);
}

export function addParameter(
  expander: Expander,
  fields: FieldBuilder,
  { text }: ParameterPart,
  quoting: Quoting,
): void {
  const { values, staysApart, isGlob, combines } = expand(expander, text, quoting);
  const isApart = quoting === "split" || (quoting === "quoted" && staysApart);
  const words = isApart ? values.filter((value) => quoting === "quoted" || value.text !== "") : [concat(values, " ")];
  if (combines && words.length > 1) {
    if (isGlob || words.length > MAX_COMBINATIONS) unreadable(expander, text);
    expander.analysis.spend(fields.addEach(words.slice(0, MAX_COMBINATIONS)));
    return;
  }
  for (const [at, value] of words.entries()) {
    if (at > 0) fields.endField();
    if (isGlob && quoting === "split") addAsGlob(expander, fields, value, text);
    else fields.addQuoted(value);
  }
}
