// The patterns of a table's `when` and `unless`: words, options and variables that a command must have.
import type { Clause, Patterns } from "../../catalog/table.ts";
import { verbsOf } from "../../catalog/verbs.ts";
import { matchesGlob } from "../../core/scope/glob.ts";
import { MARK, type Value } from "../value.ts";
import type { Call } from "./call.ts";

/** One alternative of `--force|-f`, `--output=json` or `$CI`. Both parts are globs. */
interface Requirement {
  name: string;
  value: string | undefined;
}

interface Pattern {
  /** Undefined when it says nothing of the words. */
  words: RegExp | "@looks" | undefined;
  settings: { isNegated: boolean; alternatives: Requirement[] }[];
}

const LOOKS = verbsOf("looks", "commandLooks");
const REPORTS = verbsOf("reports", "commandReports");
const CHANGES = verbsOf("writes", "changes", "destroys", "removes", "risks", "pushes", "publishes", "migrates");
// `release list` and `rollout status` only look, so these are no verbs here.
CHANGES.add("promote").delete("release");

const SETTING = /^!?(?:-|\$.)/;
const compiled = new Map<string, Pattern>();

function wordExpression(word: string): string {
  if (word === "**") return "(?:\\S+ )*?";
  return word === "$" ? word : `(?:${word.replace(/[.+?^$(){}[\]\\]/g, "\\$&").replaceAll("*", "\\S*")}) `;
}

function compile(text: string): Pattern {
  const parts = text.trim().split(/\s+/);
  const words = parts.filter((part) => !SETTING.test(part));
  const settings = parts
    .filter((part) => SETTING.test(part))
    .map((part) => ({
      isNegated: part[0] === "!",
      alternatives: part
        .replace(/^!/, "")
        .split("|")
        .map((alternative): Requirement => {
          const [name = "", value] = alternative.split(/=(.*)/s);
          return { name, value: value?.toLowerCase() };
        }),
    }));
  const expression = words.length > 0 ? new RegExp(`^${words.map(wordExpression).join("")}`, "i") : undefined;
  const pattern: Pattern = { words: words[0] === "@looks" ? "@looks" : expression, settings };
  compiled.set(text, pattern);
  return pattern;
}

const fits = (glob: string, text: string): boolean => glob === text || (glob.includes("*") && matchesGlob(glob, text));

/** The last value wins in most programs, so an earlier one never makes an exception hold. */
function isGiven(call: Call, { name, value }: Requirement, onlyLast: boolean): boolean {
  let isFound = false;
  const note = (given: Value | undefined): void => {
    const hasValue = value === undefined || (given !== undefined && fits(value, given.text.toLowerCase()));
    isFound = hasValue || (isFound && !onlyLast);
  };
  if (name[0] === "$") {
    for (const [key, { exported, values }] of call.frame.variables)
      if (exported && fits(name, `$${key}`)) note(values[0]);
  } else {
    for (const option of call.options)
      if (option.spellings.some((spelling) => fits(name, spelling))) note(option.value);
  }
  return isFound;
}

/** How many words it takes to tell that a command only looks, by its first verb; undefined when it may do more. */
function wordsThatLook(line: string): number | undefined {
  if (line === "") return 0;
  const words = line.split(" ").map((word) => (MARK.test(word) ? undefined : (word.split("-", 1)[0] as string)));
  const verb = words.findIndex((word) => word === undefined || LOOKS.has(word) || CHANGES.has(word));
  const report = words.findIndex((word) => word !== undefined && REPORTS.has(word));
  // An unknown word after `logs` or `status` is what it is asked about.
  if (report >= 0 && (verb < 0 || (report < verb && words[verb] === undefined))) return report + 1;
  return LOOKS.has(words[verb] ?? "") ? verb + 1 : undefined;
}

/** How many words lead up to the first verb that changes something, which are the ones that a reason quotes. */
export const wordsToVerb = (words: readonly string[]): number =>
  words.findIndex((word) => word.split(":").some((part) => CHANGES.has(part.split("-", 1)[0] as string))) + 1;

/** Words as patterns see them: each ends in a space, and the colon of `db:drop` counts as one. */
const lineOf = (words: readonly string[]): string =>
  words.map((word) => `${/[\s:]/.test(word) ? inParts(word.slice(0, 255)) : word.slice(0, 255)} `).join("");

const inParts = (word: string): string =>
  word
    .replace(/\s/g, "_")
    .replace(/^:/, "")
    .replace(/:(?=\w)/g, " ");

/** Matches patterns against one command. Most patterns are about options, so its words are joined only on demand. */
export class ClauseMatcher {
  readonly #call: Call;
  readonly #words: () => readonly string[];
  #line: string | undefined;

  constructor(call: Call, words: () => readonly string[]) {
    this.#call = call;
    this.#words = words;
  }

  /** How many words make the clause hold; undefined when it does not. */
  holds({ when, unless }: Clause): number | undefined {
    const count = when === undefined ? 0 : this.#any(when);
    return count === undefined || (unless !== undefined && this.#any(unless) !== undefined) ? undefined : count;
  }

  #any(patterns: Patterns): number | undefined {
    if (typeof patterns === "string") return this.#one(patterns);
    for (const pattern of patterns) {
      const count = this.#one(pattern);
      if (count !== undefined) return count;
    }
    return undefined;
  }

  #one(text: string): number | undefined {
    const { words, settings } = compiled.get(text) ?? compile(text);
    for (const { isNegated, alternatives } of settings)
      if (alternatives.some((setting) => isGiven(this.#call, setting, isNegated)) === isNegated) return undefined;
    if (words === undefined) return 0;
    this.#line ??= lineOf(this.#words());
    if (words === "@looks") return wordsThatLook(this.#line);
    const found = words.exec(this.#line);
    return found ? found[0].split(" ").length - 1 : undefined;
  }
}
