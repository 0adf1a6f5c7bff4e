// `find`, `fd` and `xargs`: programs that hand names to other programs.
import { nameOf } from "../../../core/scope/paths.ts";
import {
  ANY,
  asPaths,
  BELOW,
  concat,
  derive,
  literal,
  MARK,
  makeValue,
  markWildcards,
  NAME,
  STAR,
  unknown,
  type Value,
} from "../../value.ts";
import type { Call } from "../call.ts";

const MAX_ITEMS = 200;

/** The names that can reach a point in find's expression, as marked text. Undefined is every name. */
type Names = string[] | undefined;

const TAKES_VALUE =
  /^-(?:i?(?:l?name|path|wholename|regex)|x?type|[acmB](?:time|min|newer)|newer\w*|size|perm|user|group|[ug]id|links|inum|samefile|fstype|(?:max|min)depth|regextype|printf|used|context|flags)$/;
const SELECTS_NOTHING =
  /^-(?:(?:max|min)depth|regextype|depth|xdev|mount|follow|true|noleaf|daystart|prune|quit|a|and)$/;

/** Replaces a placeholder such as `{}` in each word of a command. */
const filledIn = (words: readonly Value[], placeholder: string, item: Value): Value[] =>
  words.map((word) =>
    word.text.includes(placeholder)
      ? derive(
          concat([word, item]),
          word.text.replaceAll(placeholder, () => item.text),
        )
      : word,
  );

/** Reads find's expression, and carries out each action on the names that can reach it. */
class Expression {
  private readonly call: Call;
  private readonly words: readonly Value[];
  private readonly starts: Value[];
  private readonly follows: boolean;
  private at = 0;
  private acts = false;

  constructor(call: Call, starts: Value[], words: readonly Value[]) {
    this.call = call;
    this.starts = starts;
    this.words = words;
    this.follows = call.args.some(({ text }) => /^-([HL]|follow)$/.test(text));
  }

  read(): void {
    let names = this.alternatives(undefined, 0);
    while (this.at++ < this.words.length) names = this.alternatives(undefined, 0);
    if (!this.acts) this.print(names);
  }

  private alternatives(entering: Names, depth: number): Names {
    let all = this.sequence(entering, depth);
    while (/^(-or?|,)$/.test(this.words[this.at]?.text ?? "")) {
      // What is pruned is the exception, and all else goes on.
      const passesAll = this.words[this.at - 1]?.text === "-prune" || this.words[this.at]?.text === ",";
      this.at++;
      const more = this.sequence(passesAll ? entering : (entering ?? [NAME]), depth);
      all = all && more && [...new Set([...all, ...more])];
    }
    return all;
  }

  private sequence(entering: Names, depth: number): Names {
    let names = entering;
    let negated = false;
    while (this.at < this.words.length && !/^(-or?|,|\))$/.test(this.words[this.at]?.text ?? "")) {
      const { text } = this.words[this.at++] as Value;
      if (text === "!" || text === "-not") {
        negated = !negated;
        continue;
      }
      const passing = text === "(" && depth < 50 ? this.group(names, depth) : this.primary(text, names);
      names = negated ? (names ?? [NAME]) : passing;
      negated = false;
    }
    return names;
  }

  private group(names: Names, depth: number): Names {
    const passing = this.alternatives(names, depth + 1);
    this.at++;
    return passing;
  }

  private primary(word: string, names: Names): Names {
    const { call } = this;
    const value =
      TAKES_VALUE.test(word) || /^-f(print|ls)/.test(word) ? (this.words[this.at++] ?? literal("")) : undefined;
    if (word === "-delete") for (const path of this.paths(names)) call.delete(path);
    else if (/^-(exec|ok)(dir)?$/.test(word)) this.execute(names);
    else if (/^-print0?$/.test(word)) this.print(names);
    else if (word === "-ls" || word === "-printf") call.print(unknown("what find prints"));
    else if (value && /^-f(print|ls)/.test(word)) call.write(value);
    else return this.narrowed(word, value, names);
    if (word === "-fprintf") this.at++;
    this.acts = true;
    return names;
  }

  private narrowed(word: string, value: Value | undefined, names: Names): Names {
    if (word[0] === ANY) this.call.unreadable("runs find with an expression that is only known at run time");
    if (SELECTS_NOTHING.test(word) || (word === "-type" && /^[fd,]+$/.test(value?.text ?? ""))) return names;
    if (!value || !/^-i?(name|path|wholename)$/.test(word)) return names ?? [NAME];
    if (/^(\.\/)?\*+$/.test(value.text)) return names;
    const name = markWildcards(nameOf(value.text).replaceAll(ANY, NAME));
    return name === STAR || name === "" ? (names ?? [NAME]) : [name];
  }

  private paths(names: Names): Value[] {
    const depth = this.words[this.words.findIndex(({ text }) => text === "-maxdepth") + 1]?.text;
    return this.starts.flatMap((start) => {
      const entry = this.call.entry(start, this.follows);
      if (entry === "file" || entry === "link" || depth === "0") return start;
      const folder = asPaths(start).replace(/\/$/, "");
      return names?.map((name) => derive(start, `${folder}/${BELOW}/${name}`)) ?? derive(start, `${folder}/${BELOW}`);
    });
  }

  private print(names: Names): void {
    for (const path of this.paths(names)) this.call.print(derive(path, `${path.text}\n`));
  }

  private execute(names: Names): void {
    const { words, at } = this;
    const end = words.findIndex(
      ({ text }, index) => index >= at && (text === ";" || (text === "+" && words[index - 1]?.text === "{}")),
    );
    this.at = end < 0 ? words.length : end + 1;
    for (const path of this.paths(names)) {
      this.call.print(this.call.run(filledIn(words.slice(at, end < 0 ? undefined : end), "{}", path), { stdin: null }));
    }
  }
}

export function find(call: Call): void {
  const args = call.args.filter(({ text }, at) => at > 3 || !/^-([HLPEXdsx]+|O\d|-)$/.test(text));
  const end = args.findIndex(({ text }) => /^(-.|[(!]$)/.test(text));
  const given = end < 0 ? args : args.slice(0, end);
  const starts = given.length > 0 ? given : [literal(".")];
  for (const start of starts) call.list(start, true);
  new Expression(call, starts, end < 0 ? [] : args.slice(end)).read();
}

export function fd(call: Call): void {
  const at = call.args.findIndex(({ text }) => /^(-[a-zA-Z]*[xX]|--exec(-batch)?)$/.test(text));
  // What follows -x is the command's, though the parser has taken some of it for operands.
  const [pattern, ...folders] = call.operands.filter((operand) => at < 0 || call.args.indexOf(operand) < at);
  const starts = [...folders, ...call.values("--search-path")];
  const extensions = call.values("-e").map(({ text }) => `${STAR}.${text}`);
  const plain = /^\^?((?:[\w-]|\\?\.)+)\$?$/.exec(pattern?.text ?? "")?.[1]?.replaceAll("\\", "");
  const named = call.has("-g") ? markWildcards(pattern?.text ?? "*") : plain && plain !== "." ? plain : NAME;
  const names = extensions.length > 0 ? extensions : [named];
  const command = (at < 0 ? [] : call.args.slice(at + 1))
    .filter(({ text }) => text !== ";")
    .map((word) => derive(word, word.text.replace(/\{[/.]+\}/g, "{}")));
  if (!command.some(({ text }) => text.includes("{}"))) command.push(literal("{}"));
  for (const start of starts.length > 0 ? starts : [literal(".")]) {
    call.list(start, true);
    for (const path of names.map((name) => derive(start, `${asPaths(start)}/${BELOW}/${name}`))) {
      if (at < 0) call.print(derive(path, `${path.text}\n`));
      else call.run(filledIn(command, "{}", path), { stdin: null });
    }
  }
}

/** The items in a stream, as xargs and parallel split it. */
function itemsOf(input: Value | undefined, byLine: boolean): Value[] {
  const texts = input?.text.replace(/["']/g, "").split(byLine ? /[\n\0]+/ : /[\s\0]+/, MAX_ITEMS + 1);
  if (!input || !texts || texts.length > MAX_ITEMS || input.text.includes("\\"))
    return [unknown("what it is given", input?.taint)];
  const source = input.source ?? "what it is given";
  return texts.filter(Boolean).map((text) => makeValue(text, MARK.test(text) ? source : undefined, input.taint));
}

export function xargs(call: Call): void {
  const file = call.value("-a");
  const placeholder = call.text("-I", "-J", "-i") || (call.has("-i") ? "{}" : undefined);
  const input = file ? call.read(file) : call.stdin;
  const delimiter = call.text("-d");
  const lines =
    input && delimiter && delimiter !== "\\n" ? derive(input, input.text.replaceAll(delimiter, "\n")) : input;
  const items = itemsOf(lines, placeholder !== undefined || call.has("-0", "-d"));
  const command = call.operands.length > 0 ? call.operands : [literal("echo")];
  const batches = placeholder === undefined && call.text("-n") !== "1" ? [items] : items.map((item) => [item]);
  for (const batch of batches.length > 0 ? batches : [[]]) {
    const argv = placeholder && batch[0] ? filledIn(command, placeholder, batch[0]) : [...command, ...batch];
    call.print(call.run(argv, { stdin: null }));
  }
}

export function parallel(call: Call): void {
  const at = call.words.findIndex((word) => /^:::+\+?$/.test(word));
  const isListed = call.words[at] === ":::";
  const items = isListed
    ? call.operands.slice(at + 1)
    : itemsOf(at < 0 && !call.has("-a") ? call.stdin : undefined, true);
  const command = concat(at < 0 ? call.operands : call.operands.slice(0, at), " ");
  const script = command.text.replace(/\{[\d/.#%]*\}/g, '"$1"');
  for (const item of items) {
    if (script === "") call.shell(item, { stdin: null });
    else
      call.shell(derive(command, script === command.text ? `${script} "$1"` : script), { stdin: null }, [
        literal("sh"),
        item,
      ]);
  }
}
