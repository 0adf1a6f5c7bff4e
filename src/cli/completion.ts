// What may follow on a command line. It is read from the verbs' help, so that there is no second list to keep.
import { HOSTS } from "../hosts/index.ts";

/** What the help's placeholders stand for, where that is a short list. */
const CHOICES: Record<string, string[]> = { "HOST...": Object.keys(HOSTS), MODE: ["default", "auto"] };
const WORDS = /^[a-z][\w-]*(?:\|[a-z][\w-]*)*$/;

const tokensIn = (usage: string): string[] =>
  (usage.trim().split(/ {2}/)[0] ?? "")
    .replace(/ \| (?=[a-z])/g, "|")
    .replace(/[[\],]/g, "")
    .split(" ");

const choicesFor = (token = ""): string[] => (WORDS.test(token) ? token.split("|") : (CHOICES[token] ?? []));
const flagsIn = (tokens: string[]): string[] => tokens.filter((token) => /^--[a-z][\w-]*$/.test(token));

/** The help's forms, such as `vanta loops run ID [--once]`, as their tokens after the verb; and its list of flags. */
function readHelp(verb: string, help: string): { forms: string[][]; listed: string[][] } {
  const lines = help.replace(/\n +(?=\[-)/g, " ").split("\n");
  const lead = verb === "agent" ? /^vanta(?= [[-])/ : new RegExp(`^vanta ${verb}(?= |$)`);
  return {
    forms: lines.filter((line) => lead.test(line)).map((line) => tokensIn(`_${line.replace(lead, "")}`).slice(1)),
    listed: lines.filter((line) => /^ +-/.test(line)).map(tokensIn),
  };
}

/** `before` are the words between the verb and `current`. With no answer, the shell offers file names. */
export function completionsIn(verb: string, help: string, before: string[], current: string): string[] {
  if (before.includes("--")) return [];
  const { forms, listed } = readHelp(verb, help);
  const valueAfter = (flag: string | undefined): string | undefined =>
    [...forms, ...listed]
      .flatMap((tokens) =>
        flag?.startsWith("-") && tokens.includes(flag) ? (tokens[tokens.indexOf(flag) + 1] ?? []) : [],
      )
      .find((token) => /^\w/.test(token));
  const value = valueAfter(before.at(-1));
  if (value && !current.startsWith("-") && !/^(?:TEXT|INSTRUCTION|PATH)$/.test(value)) return choicesFor(value);

  const words = before.filter((word, at) => !word.startsWith("-") && !valueAfter(before[at - 1]));
  const namesOf = (form: string[]): string[] => {
    const end = form.findIndex((token) => !WORDS.test(token));
    return end < 0 ? form : form.slice(0, end);
  };
  const fitting = forms.filter((form) =>
    namesOf(form).every((names, at) => words[at] === undefined || choicesFor(names).includes(words[at])),
  );
  if (current.startsWith("-")) return [...flagsIn([...fitting, ...listed].flat()), "--help"];
  return fitting.flatMap((form) => {
    const names = namesOf(form);
    const operand = form[names.length] ?? "";
    return choicesFor(names[words.length] ?? (operand.endsWith("...") ? operand : ""));
  });
}
