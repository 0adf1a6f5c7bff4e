// The command of a rule, and how it stands to the commands that an action runs. A rule that allows is read
// narrowly and one that restricts widely, so that neither can be turned by the way a command is spelled.
import type { RunEffect } from "../effect.ts";
import { nameOf } from "../scope/paths.ts";
import { expandHome, type Fit } from "./place.ts";

type Argv = RunEffect["argv"];

const SYSTEM_PROGRAM = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/(?=[^/]+$)/;
/** A command that names a script: what the script runs is part of it. */
const SCRIPT =
  /^\S*\/|^(?:npm|pnpm|yarn|bun) (?:run |run-script )?(?!(?:run|run-script|exec|dlx|x)\b)\w|^(?:make|just|(?:ba|z)?sh|python3?|node) [^-]/;

/** The words of a rule's command, without quotes, leading assignments and a trailing wildcard. */
export function wordsOf(command: string, home: string): string[] {
  const quoted = command.replace(/[ :]\*\s*$/, "").match(/(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\S)+/gs) ?? [];
  const words = quoted.map((word) =>
    expandHome(word, home).replace(
      /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
      (_, single?: string, double?: string, escaped = "") => single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped,
    ),
  );
  while (words.length > 1 && /^\w+=/.test(words[0] ?? "")) words.shift();
  return words;
}

/** One name for `/usr/bin/git`, `GIT`, `git.exe` and npx's `git@2`. */
export const programOf = (word: string): string =>
  nameOf(word)
    .normalize()
    .toLowerCase()
    .replace(/\.exe$|(?<=.)@.*/, "");

const installedName = (word: string): string => word.replace(SYSTEM_PROGRAM, "");

/** Whether the command starts with just these words. The last may go on as a path or an address does. */
export function startsWith(argv: Argv, words: string[], exact = false): boolean {
  if (exact && argv.length !== words.length) return false;
  return words.every((word, at) => {
    const actual = argv[at];
    if (actual === null || actual === undefined) return false;
    if (at === 0) return installedName(actual) === installedName(word);
    if (actual === word) return true;
    const goesOn = word.includes("/") && actual.startsWith(word.replace(/\/?$/, "/")) && !actual.includes("..");
    return goesOn && !exact && at === words.length - 1;
  });
}

/** Whether words that match an outer command also name an inner one: `sudo reboot` does, a bare `sudo` does not. */
export function reaches(words: string[], outer: Argv, inner: Argv): boolean {
  const start = outer.length - inner.length;
  if (start > 0 && inner.every((word, at) => word === outer[start + at])) return start < words.length;
  return SCRIPT.test([installedName(words[0] ?? ""), ...words.slice(1)].join(" "));
}

/** One spelling for `./café/` and `café`. */
export const bareWord = (word: string): string => word.replace(/^\.\/|(?<=.)\/$/g, "").normalize();

export const isOption = (word: string | null | undefined): boolean => /^-./.test(word ?? "");

function hasOption(args: Argv, option: string): boolean {
  if (args.some((arg) => arg === option || arg?.startsWith(`${option}=`))) return true;
  const letters = args.filter((arg) => /^-[a-z]+$/i.test(arg ?? "")).join("");
  return /^-[a-z]{1,3}$/i.test(option) && [...option.slice(1)].every((letter) => letters.includes(letter));
}

/** Whether the arguments hold the wanted ones: its options anywhere, its other words in order and before any others. */
function holdsArguments(args: Argv, wanted: string[], unknownFits: boolean): boolean {
  const mayBeAnything = unknownFits && args.includes(null);
  if (!mayBeAnything && !wanted.filter(isOption).every((option) => hasOption(args, option))) return false;
  const operands = wanted.filter((word) => !isOption(word)).map(bareWord);
  let found = 0;
  for (const [at, arg] of args.entries()) {
    const operand = operands[found];
    if (operand === undefined || (arg === null && unknownFits && !isOption(args[at - 1]))) return true;
    const bare = arg && bareWord(arg);
    if (bare === operand || (operand.includes("/") && bare?.startsWith(operand))) found++;
    // A word after an option may be its value, as in `git -C app push`.
    else if (!isOption(arg) && !isOption(args[at - 1]) && !arg?.startsWith("+")) return false;
  }
  return found === operands.length;
}

/** Whether a command is the one that the words name. `mayWrap`: its program is not known, and may run its arguments. */
export function resembles(argv: Argv, words: string[], mayWrap: boolean): Fit {
  const [program = "", ...wanted] = words;
  const name = programOf(program);
  const isAt = (at: number, unknownFits: boolean): boolean =>
    programOf(argv[at] ?? "") === name && holdsArguments(argv.slice(at + 1), wanted, unknownFits);
  if (isAt(0, false)) return "yes";
  return isAt(0, true) || (mayWrap && argv.slice(0, WRAPPER_WORDS).some((_, at) => isAt(at, true)))
    ? "maybe"
    : undefined;
}

/** How far into an unknown program's arguments a command is looked for. */
export const WRAPPER_WORDS = 8;
