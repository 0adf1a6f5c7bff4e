// The one option parser: it splits a program's arguments by its table.

import type { Description, OptionRole } from "../../catalog/table.ts";
import type { ParsedCommand } from "../../core/effect.ts";
import { derive, known, type Value } from "../value.ts";
import { indexOf, type Listing, lookUp } from "./names.ts";

export interface GivenOption {
  /** The names in its row of the table, which a reader treats alike. */
  names: string[];
  /** Its own spellings among those. */
  spellings: string[];
  /** Undefined for an option that the table does not list. */
  role: OptionRole | undefined;
  value?: Value;
  /** The argument that holds the value. */
  word?: Value;
}

export interface Parsed {
  /** The program, then each subcommand that was chosen. */
  chain: Description[];
  /** The subcommands as they were written. */
  path: string[];
  /** The same, each in its first spelling. */
  subcommands: string[];
  options: GivenOption[];
  operands: Value[];
  /** How many operands came before `--`; undefined when there is none. */
  dashes: number | undefined;
}

type Listed = Listing<OptionRole>;

const unlisted = (name: string): Listing<undefined> => [[name], undefined, [name]];

function listed(chain: Description[], name: string): Listed | undefined {
  for (let level = chain.length - 1; level >= 0; level--) {
    const { options, ownOptions } = chain[level] as Description;
    const found = options && (!ownOptions || level === chain.length - 1) && lookUp(options, name);
    if (found) return found;
  }
  return undefined;
}

export const optionNamed = (chain: Description[], name: string): Listing<OptionRole | undefined> =>
  listed(chain, name) ?? unlisted(name);

/**
 * Most programs take `--rec` for `--recursive`. An unlisted flag can be a prefix of a listed option too, so a short
 * form never swallows the next word as mere text.
 */
function abbreviated(chain: Description[], name: string, hasValue: boolean): Listed | undefined {
  const options = chain.at(-1)?.options;
  for (const [full, found] of options ? indexOf(options) : []) {
    if (full.startsWith(name) && full[name.length] !== "-" && (hasValue || found[1] !== "text")) return found;
  }
  return undefined;
}

function negated(chain: Description[], name: string): Listed | undefined {
  if (!name.startsWith("--no-")) return undefined;
  const plain = name.replace(/^--no-(?=.$)/, "-").replace("--no-", "--");
  // A short form only ever undoes a dry run: to undo `--force` by a guess would hide it.
  return listed(chain, plain.length > 2 && "--dry-run".startsWith(plain) ? "--dry-run" : plain);
}

const takesValue = (role: OptionRole | undefined): boolean =>
  role !== undefined && role !== "flag" && role !== "attached";

/** Reads the options in one word, and returns whether they took the next word too. */
function readOption(parsed: Parsed, word: Value, next: Value | undefined, whole: boolean): boolean {
  const { chain, options } = parsed;
  const { text } = word;
  const add = ([names, role, spellings]: Listing<OptionRole | undefined>, attached: string | undefined): boolean => {
    const takesNext = attached === undefined && takesValue(role);
    if (takesNext) options.push({ names, spellings, role, value: next, word: next });
    else if (attached === undefined) options.push({ names, spellings, role, value: undefined, word: undefined });
    else options.push({ names, spellings, role, value: derive(word, attached), word });
    return takesNext;
  };

  const equals = text.indexOf("=");
  const name = equals < 0 ? text : text.slice(0, equals);
  const attached = equals < 0 ? undefined : text.slice(equals + 1);
  const exact = listed(chain, name);
  // `--dry-run=false` and `--no-dry-run` undo an earlier `--dry-run`. A program that knows neither refuses to run.
  const undone = exact ? attached === "false" && exact : negated(chain, name);
  if (undone && undone[1] === "flag") {
    parsed.options = options.filter((option) => option.spellings !== undone[2]);
    return false;
  }
  if (exact) return add(exact, attached);
  if (text[1] === "-" || whole) {
    // Programs that take `-word` take `--word` too.
    const respelled = whole
      ? listed(chain, text[1] === "-" ? name.slice(1) : `-${name}`)
      : abbreviated(chain, name, equals >= 0);
    return add(respelled ?? unlisted(name), attached);
  }
  for (let at = 1; at < Math.min(text.length, 64); at++) {
    const letter = `-${text[at]}`;
    const found = listed(chain, letter);
    if (found && found[1] !== "flag") return add(found, text.slice(at + 1) || undefined);
    if (letter === "-=" || letter === "-/") return add(unlisted(name), text.slice(letter === "-=" ? at + 1 : at));
    add(found ?? unlisted(letter), undefined);
  }
  return false;
}

/** The one subcommand that starts with this text, or else the text. */
function completed(subcommands: Record<string, Description>, text: string): string {
  if (lookUp(subcommands, text)) return text;
  const meant = [...indexOf(subcommands)].flatMap(([name, [, , [first]]]) => (name.startsWith(text) && first) || []);
  return (new Set(meant).size === 1 && meant[0]) || text;
}

const wraps = ({ operands }: Description): boolean =>
  operands === "command" || (Array.isArray(operands) && operands.includes("command"));

export function parseArguments(program: Description, args: readonly Value[]): Parsed {
  const parsed: Parsed = { chain: [program], path: [], subcommands: [], options: [], operands: [], dashes: undefined };
  let current = program;
  let optionsEnded = program.syntax === "none";
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as Value;
    if (!optionsEnded && word.text === "--") {
      optionsEnded = true;
      parsed.dashes = parsed.operands.length;
    } else if (!optionsEnded && word.text[0] === "-" && word.text.length > 1) {
      if (readOption(parsed, word, args[at + 1], (current.syntax ?? program.syntax) === "words")) at++;
    } else {
      const subcommands = parsed.operands.length === 0 ? current.subcommands : undefined;
      const name = subcommands && current.abbreviates ? completed(subcommands, word.text) : word.text;
      const named = subcommands && name !== "*" ? lookUp(subcommands, name) : undefined;
      const chosen = named?.[1] ?? subcommands?.["*"];
      if (chosen) {
        current = chosen;
        parsed.chain.push(chosen);
        if (chosen.syntax) optionsEnded = chosen.syntax === "none" || parsed.dashes !== undefined;
      }
      if (named) {
        parsed.path.push(name);
        parsed.subcommands.push(named[2][0] as string);
      } else parsed.operands.push(word);
      optionsEnded ||= !named && (current.syntax === "leading" || wraps(current));
    }
  }
  return parsed;
}

type Aliases = NonNullable<Description["aliases"]>;
type Words = ParsedCommand["words"];

/**
 * Rewrites the first words of a command that the table knows by another name: `container ls` to `ps`. A rule's words
 * are only the start of a command, so they have no end for a `$` to fit.
 */
function unaliased(words: Words, aliases: Aliases, { subcommands }: Parsed, isWhole: boolean): Words {
  const fits = (parts: string[]): boolean =>
    parts.length === 1 && parts[0] === "*"
      ? subcommands.length === 0 && words.length > 0
      : parts.every((part, at) => (part === "$" ? isWhole && at === words.length : part === "*" || part === words[at]));
  const mayFit = (other: string): boolean => other[0] === "*" || other[0] === words[0]?.[0];
  for (const [meaning, others] of Object.entries(aliases)) {
    const alias = others
      .filter(mayFit)
      .map((other) => other.split(" "))
      .find(fits);
    if (!alias) continue;
    const any = words[alias.indexOf("*")] ?? null;
    return [...meaning.split(" ").map((part) => (part === "*" ? any : part)), ...words.slice(alias.length)];
  }
  return words;
}

/** `git branch -D` is `-d -f`. */
function optionsMeantBy(name: string, { aliases }: Description): string[] {
  const meaning = aliases && Object.keys(aliases).find((key) => key[0] === "-" && aliases[key]?.includes(name));
  return meaning ? meaning.split(" ") : [name];
}

/** The command in the one spelling that rules are matched in. `isWhole` is false for a rule's own. */
export function commandOf(name: string, parsed: Parsed, isWhole: boolean): ParsedCommand {
  const { chain, subcommands, operands, options } = parsed;
  const words: Words = [...subcommands];
  const { aliases, subcommandOf, separator } = chain[0] as Description;
  for (const operand of operands) {
    const text = known(operand) ?? null;
    const parts = separator ? text?.split(separator) : undefined;
    if (parts?.length === 2 && parts.every(Boolean)) words.push(...parts);
    else words.push(text);
  }
  const program = subcommandOf ? name.split("-") : [name];
  const command: ParsedCommand = {
    words: [...program, ...(aliases ? unaliased(words, aliases, parsed, isWhole) : words)],
    options: [],
  };
  for (const { spellings, role, value } of options) {
    for (const meant of optionsMeantBy(spellings[0] ?? "", chain.at(-1) as Description))
      command.options.push({
        name: meant,
        value: value && (known(value) ?? null),
        unlisted: role === undefined || undefined,
      });
  }
  return command;
}
