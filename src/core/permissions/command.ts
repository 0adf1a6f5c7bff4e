// The command of a rule, and how it stands to the commands that an action runs. Both are parsed by the program's table.
// A rule that allows is read narrowly and one that restricts widely, so that no spelling can turn either.
import type { ParsedCommand, ParsedOption, RunEffect } from "../effect.ts";
import { matchesStars } from "../scope/glob.ts";
import { expandHome, nameOf } from "../scope/paths.ts";
import type { Anchors, Fit } from "./place.ts";

type Word = string | null;

export interface RuleCommand {
  /** As it was typed, without quotes, leading assignments and a trailing wildcard. */
  typed: string[];
  parsed: ParsedCommand;
  /** Whether a `*` in it stands for any text. */
  hasWildcards: boolean;
}

const SYSTEM_PROGRAM = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/(?=[^/]+$)/;
/** A command that names a script: what the script runs is part of it. */
const SCRIPT =
  /^\S*\/|^(?:npm|pnpm|yarn|bun) (?:run |run-script )?(?!(?:run|run-script|exec|dlx|x)\b)\w|^(?:make|just|(?:ba|z)?sh|python3?|node) [^-]/;
export const QUOTED = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs;
/** How far into an unknown program's arguments a command is looked for. */
export const WRAPPER_WORDS = 8;

export const unquoted = (text: string): string =>
  text.replace(
    QUOTED,
    (_, single?: string, double?: string, escaped = "") => single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped,
  );

export function ruleCommand(text: string, { home, parse }: Anchors, exact = false): RuleCommand {
  const quoted = text.replace(/[ :]\*\s*$/, "").match(/(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\S)+/gs) ?? [];
  const typed = quoted.map((word) => unquoted(expandHome(word, home)));
  while (typed.length > 1 && /^\w+=/.test(typed[0] ?? "")) typed.shift();
  const hasWildcards = !exact && quoted.some((word) => word.replace(QUOTED, "").includes("*"));
  return { typed, parsed: parse(typed), hasWildcards };
}

/** One name for `/usr/bin/git`, `GIT`, `git.exe` and npx's `git@2`. */
export const programOf = (word: Word | undefined): string =>
  nameOf(word ?? "")
    .normalize()
    .toLowerCase()
    .replace(/\.exe$|(?<=.)@.*/, "");

/** One spelling for `./café/` and `café`, and for the modes `0777` and `777`. */
export const bareWord = (word: string): string => word.replace(/^\.\/|(?<=.)\/$|^0(?=[0-7]{3}$)/g, "").normalize();

const installedName = (word: Word | undefined): string => (word ?? "").replace(SYSTEM_PROGRAM, "");
const isOption = (word: Word | undefined): boolean => /^-./.test(word ?? "");

const isWord = ({ hasWildcards }: RuleCommand, wanted: string, actual: string): boolean =>
  wanted === actual || (hasWildcards && matchesStars(wanted, actual));

function hasOption(rule: RuleCommand, { options }: ParsedCommand, wanted: ParsedOption): Fit {
  const named = options.filter(({ name }) => isWord(rule, wanted.name, name));
  if (
    named.some(
      ({ value }) =>
        typeof wanted.value !== "string" || (typeof value === "string" && isWord(rule, wanted.value, value)),
    )
  )
    return "yes";
  return named.some(({ value }) => value === null) ? "maybe" : undefined;
}

/** A later value wins, so `--context staging --context prod` is not the rule's `--context staging`. */
const overridesOption = (rule: RuleCommand, { options }: ParsedCommand): boolean =>
  options.some(({ name, value }) => {
    const wanted = rule.parsed.options.flatMap((option) => (option.name === name ? (option.value ?? []) : []));
    return wanted.length > 0 && !wanted.some((each) => typeof value === "string" && isWord(rule, each, value));
  });

/** For a rule that allows: whether the command is the rule's own, or starts with it. */
export function extentOf(rule: RuleCommand, { argv, command }: RunEffect): "whole" | "start" | undefined {
  const { typed, parsed } = rule;
  if (!isWord(rule, installedName(typed[0]), installedName(argv[0]))) return undefined;
  if (command && overridesOption(rule, command)) return undefined;
  const startsWith = (wanted: Word[], actual: Word[]): boolean =>
    wanted.every((word, at) => {
      const own = actual[at];
      if (at === 0 || word === own) return own !== null;
      if (word === null || typeof own !== "string" || own.includes("..") || isOption(own) !== isOption(word))
        return false;
      // The last word may go on as a path or an address does.
      const goesOn = at === wanted.length - 1 && word.includes("/") && own.startsWith(word.replace(/\/?$/, "/"));
      return goesOn || isWord(rule, word, own);
    });
  const isSame = (wanted: Word[], actual: Word[]): boolean =>
    wanted.length === actual.length && wanted.every((word, at) => at === 0 || word === actual[at]);
  if (startsWith(typed, argv)) return isSame(typed, argv) ? "whole" : "start";
  // An option that the rule does not have may not slip in before its last word, as in `git -C elsewhere push`.
  const isAlike = command && typed.every((word, at) => isOption(word) === isOption(argv[at]));
  if (!isAlike || !startsWith(parsed.words, command.words)) return undefined;
  if (!parsed.options.every((option) => hasOption(rule, command, option) === "yes")) return undefined;
  return isSame(parsed.words, command.words) && parsed.options.length === command.options.length ? "whole" : "start";
}

/** Whether a rule that matches an outer command also names an inner one: `sudo reboot` does, a bare `sudo` does not. */
export function reaches({ typed }: RuleCommand, outer: Word[], inner: Word[]): boolean {
  const start = outer.length - inner.length;
  if (start > 0 && inner.every((word, at) => word === outer[start + at])) return start < typed.length;
  return SCRIPT.test([installedName(typed[0]), ...typed.slice(1)].join(" "));
}

export const bestFit = (fits: Fit[]): Fit => (fits.includes("yes") ? "yes" : fits.find(Boolean));
export const worstFit = (fits: Fit[]): Fit =>
  fits.includes(undefined) ? undefined : fits.includes("maybe") ? "maybe" : "yes";

/**
 * Whether the words hold the rule's, in order. `git stash push` is no `git push`, so a first word that may be a
 * subcommand must come first. `mayBeValue` tells the words that follow an option which no table lists.
 */
function holdsWords(rule: RuleCommand, words: Word[], mayBeValue: (word: Word) => boolean): Fit {
  const wanted = rule.parsed.words.slice(1).map((word) => bareWord(word ?? ""));
  let found = 0;
  let hasSkipped = false;
  let fit: Fit = "yes";
  for (const word of words.slice(1)) {
    const next = wanted[found];
    if (next === undefined) break;
    const namesFile = /[/.]/.test(next);
    if (word === null) {
      if (!mayBeValue(word)) return "maybe";
    } else if (isWord(rule, next, bareWord(word)) || (next.includes("/") && bareWord(word).startsWith(next))) {
      if (hasSkipped && !namesFile && mayBeValue(word)) continue;
      if (hasSkipped && !namesFile) fit = "maybe";
      found++;
    } else if (!mayBeValue(word) && !word.startsWith("+")) {
      if (found === 0 && !namesFile) return undefined;
      hasSkipped = true;
    }
  }
  return found === wanted.length ? fit : undefined;
}

/** For a rule that restricts: whether a command is the one that it names, in any spelling and with any more arguments. */
export function resembles(rule: RuleCommand, argv: Word[], command: ParsedCommand): Fit {
  if (!isWord(rule, programOf(rule.parsed.words[0]), programOf(command.words[0]))) return undefined;
  // The table cannot respell a word with a wildcard, as in `npm test*`.
  if (
    rule.hasWildcards &&
    rule.typed.every((word, at) => at === 0 || (typeof argv[at] === "string" && isWord(rule, word, argv[at])))
  )
    return "yes";
  const hasUnlisted = command.options.some(({ unlisted }) => unlisted);
  const mayBeValue = (word: Word): boolean =>
    hasUnlisted && argv.some((each, at) => each === word && isOption(argv[at - 1]) && !argv[at - 1]?.includes("="));
  const orUnknown = (fit: Fit): Fit => fit ?? (command.words.includes(null) ? "maybe" : undefined);
  const options = rule.parsed.options.map((option) => orUnknown(hasOption(rule, command, option)));
  return worstFit([...options, holdsWords(rule, command.words, mayBeValue)]);
}

/** The rule as a wrapper and the command that it wraps, in each way that it can be cut: `sudo` and `rm -r`. */
export const cutsOf = (rule: RuleCommand, { parse }: Anchors): [outer: RuleCommand, inner: RuleCommand][] =>
  rule.typed.slice(0, WRAPPER_WORDS).flatMap((word, at) => {
    const part = (typed: string[]): RuleCommand => ({ ...rule, typed, parsed: parse(typed) });
    return at === 0 || isOption(word) ? [] : [[part(rule.typed.slice(0, at)), part(rule.typed.slice(at))]];
  });
