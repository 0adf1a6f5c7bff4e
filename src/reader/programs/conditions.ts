// The patterns of a table's `when` and `unless`: words, options and variables that a command must have.
import type { Patterns } from "../../catalog/table.ts";
import { verbsOf } from "../../catalog/verbs.ts";
import { matchesGlob } from "../../core/scope/glob.ts";
import { MARK, type Value } from "../value.ts";
import type { Call } from "./call.ts";

/** One alternative of `--force|-f`, `--output=json` or `$CI`. Both parts are globs. */
interface Setting {
  name: string;
  value: string | undefined;
}

interface Pattern {
  /** Undefined for `@looks`. */
  words: RegExp | undefined;
  settings: { isNegated: boolean; alternatives: Setting[] }[];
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
        .map((alternative): Setting => {
          const [name = "", value] = alternative.split(/=(.*)/s);
          return { name, value: value?.toLowerCase() };
        }),
    }));
  const pattern = {
    words: words[0] === "@looks" ? undefined : new RegExp(`^${words.map(wordExpression).join("")}`, "i"),
    settings,
  };
  compiled.set(text, pattern);
  return pattern;
}

/** The value of each time that an option or an exported variable is given. */
function givenValues(call: Call, name: string): (Value | undefined)[] {
  if (name[0] !== "$") {
    const fits = (spelling: string): boolean =>
      spelling === name || (name.includes("*") && matchesGlob(name, spelling));
    return call.options.filter(({ spellings }) => spellings.some(fits)).map(({ value }) => value);
  }
  const variables = [...call.frame.variables].filter(([key, { exported }]) => exported && matchesGlob(name, `$${key}`));
  return variables.map(([, { values }]) => values[0]);
}

/** The last value wins in most programs, so an earlier one never makes an exception hold. */
function isGiven(call: Call, { name, value }: Setting, onlyLast: boolean): boolean {
  const given = givenValues(call, name).slice(onlyLast ? -1 : 0);
  return given.some((each) => value === undefined || (each && matchesGlob(value, each.text.toLowerCase())));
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
export const lineOf = (words: readonly string[]): string =>
  words.map((word) => `${word.slice(0, 255).replace(/\s/g, "_")} `.replace(/^:/, "").replace(/:(?=\w)/g, " ")).join("");

/** How many words the first pattern that fits takes; undefined when none fits. */
export function match(call: Call, patterns: Patterns, line: string): number | undefined {
  for (const text of typeof patterns === "string" ? [patterns] : patterns) {
    const { words, settings } = compiled.get(text) ?? compile(text);
    const found = words?.exec(line);
    const count = words ? found && found[0].split(" ").length - 1 : wordsThatLook(line);
    if (typeof count !== "number") continue;
    const fits = settings.every(
      ({ isNegated, alternatives }) => alternatives.some((setting) => isGiven(call, setting, isNegated)) !== isNegated,
    );
    if (fits) return count;
  }
  return undefined;
}
