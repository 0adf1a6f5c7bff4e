// The table of a tool with many commands, such as a cloud's client: its commands are listed by what comes of them.
import type { Act } from "../../../core/effect.ts";
import { derive, MARK, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { guess, unknownProgram } from "../guess.ts";
import { lookUp, type Program } from "../program.ts";
import { isDryRun, trip } from "./shapes.ts";

/** Besides tripping a rule, a command may only read, build the project, print secrets, or be judged as unknown. */
export type Outcome = Act | "unreadable" | "reads" | "builds" | "reveals" | "unknown";

/**
 * Patterns for each outcome, separated by commas; the first that matches decides. A pattern gives the first words of
 * a command, where a colon counts as a space. `a|b` is either word, `*` any part of a word, `**` any number of words
 * and `$` the end. `--flag` or `--flag=value` must be given, and `!--flag` must not.
 */
export type Commands = Partial<Record<Outcome, string>>;

interface Pattern {
  outcome: Outcome;
  words: RegExp;
  flags: string[];
}

type Sense = "reads" | "names" | "changes";

/** By the first part of a word: `describe-instances` reads. What `names` may be a group too, as in `versions delete`. */
const VERBS: Record<string, Sense> = {
  [`list ls get describe show view inspect tail find scan lookup cat diff preview validate verify explain whoami wait
    exists count print`]: "reads",
  [`status info log logs search query head stat stats top plan check lint history events version versions help doc docs
    completion completions doctor watch usage current`]: "names",
  [`create add new put set unset update edit patch modify apply import upload delete del destroy remove rm purge drop
    reset revoke cancel start stop restart reload reboot kill scale enable disable mask install uninstall upgrade
    rollback restore rename move mv exec ssh invoke send publish push write close merge approve reject suspend resume
    pause resize attach detach promote rotate flush clear clean prune wipe truncate erase trigger retry rerun abort lock
    unlock archive transfer grant register deregister replace copy cp sync submit execute shutdown terminate drain
    forget assign link unlink change migrate downgrade stamp`]: "changes",
};
/** Flags that take no value in any tool. The word after another unlisted flag may be its value. */
const BARE_FLAG = /^-(?:y|q|-(?:yes|force|quiet|verbose|debug|json|all|recursive|prod|global|no-.*))$|=/;
const NOT_A_NAME = /[=@\s]/;

const isEffect = (outcome: Outcome): boolean => outcome.includes(" ") || outcome === "unreadable";

function compile(commands: Commands): Pattern[] {
  return Object.entries(commands).flatMap(([outcome, patterns]) =>
    patterns.split(",").map((pattern) => {
      const parts = pattern.trim().split(/\s+/);
      const flags = parts.filter((part) => /^!?-/.test(part));
      const words = parts
        .filter((part) => !flags.includes(part))
        .map((part) => {
          if (part === "**") return "(?:\\S+ )*?";
          return part === "$" ? part : `(?:${part.replace(/[.+]/g, "\\$&").replaceAll("*", "\\S*")}) `;
        });
      return { outcome: outcome as Outcome, words: new RegExp(`^${words.join("")}`, "i"), flags };
    }),
  );
}

function meets(call: Call, flags: string): boolean {
  if (flags[0] === "!") return !meets(call, flags.slice(1));
  return flags.split("|").some((flag) => {
    const [name = "", value] = flag.split("=");
    return value === undefined ? call.has(name) : call.text(name) === value;
  });
}

/** An outcome, and how many of the words decided it. */
type Match = [outcome: Outcome, words: number];

function match(call: Call, patterns: Pattern[], otherwise: Outcome, words: string[]): Match | undefined {
  const line = words
    .map((word) => `${word.slice(0, 80).replace(/\s/g, "_")} `.replace(/^:/, "").replace(/:(?=\w)/g, " "))
    .join("");
  for (const { outcome, words: pattern, flags } of patterns) {
    const found = pattern.exec(line);
    if (found && flags.every((flag) => meets(call, flag))) return [outcome, found[0].split(" ").length - 1];
  }
  if (!isEffect(otherwise)) return undefined;
  const senses = line
    .split(" ")
    .map((word) => (MARK.test(word) ? "changes" : lookUp(VERBS, word.split("-", 1)[0] ?? "")?.[1]));
  const verb = senses.findIndex((sense) => sense === "reads" || sense === "changes");
  const noun = senses.indexOf("names");
  // An unknown word after `logs` or `status` is what it is asked about.
  const isSubject = noun >= 0 && noun < verb && MARK.test(line.split(" ")[verb] ?? "");
  if (verb >= 0 && !isSubject) return [senses[verb] === "reads" ? "reads" : otherwise, verb + 1];
  return noun < 0 ? undefined : ["reads", noun + 1];
}

const blocks = (outcome: Outcome): boolean => /^(destroy|send) |guard$/.test(outcome);

const gravity = (found: Match | undefined): number =>
  found === undefined || found[0] === "reads" ? 0 : blocks(found[0]) ? 2 : 1;

/** Whether an argument may be the value of an option that the table does not list. */
export function followsFlag(call: Call, at: number): boolean {
  const before = call.args[at - 1]?.text ?? "";
  if (before[0] !== "-" || before === "--" || BARE_FLAG.test(before)) return false;
  return call.options.some(({ names, role }) => role === undefined && names[0]?.endsWith(before.slice(-1)));
}

type Decide = (call: Call, patterns: Pattern[], otherwise: Outcome) => [Outcome, shown: string];

const asOneCommand: Decide = (call, patterns, otherwise) => {
  const operands = call.operands.slice(0, 12);
  const all = [...call.path, ...operands.map(({ text }) => text)];
  const plain = operands.filter((operand) => !followsFlag(call, call.args.indexOf(operand)));
  const certain = plain.length === 0 ? all : [...call.path, ...plain.map(({ text }) => text)];
  // Whether an unlisted flag takes the next word is not known, so the graver reading counts.
  const likely = match(call, patterns, otherwise, certain);
  const possible = certain.length < all.length ? match(call, patterns, otherwise, all) : undefined;
  const isGraver = gravity(possible) > gravity(likely) && possible?.[0] !== "builds";
  const [outcome, count] = (isGraver ? possible : likely) ?? [all.length > 0 ? otherwise : "reads", 1];
  const isAboutSecrets = outcome === "use credentials" || outcome === "reveals";
  const shown = (isGraver ? all : certain).slice(0, isAboutSecrets ? count : count + 1);
  return [outcome, show(shown.filter((word) => !NOT_A_NAME.test(word)).join(" "))];
};

const asTasks: Decide = (call, patterns, otherwise) => {
  const tasks = call.words.map((word): [Outcome, string] => [
    match(call, patterns, otherwise, [word])?.[0] ?? otherwise,
    show(word),
  ]);
  const stopped = tasks.filter(([outcome]) => isEffect(outcome) || outcome === "reveals");
  const unlisted = tasks.find(([outcome]) => outcome === "unknown");
  return stopped.find(([outcome]) => blocks(outcome)) ?? stopped[0] ?? unlisted ?? tasks[0] ?? ["reads", ""];
};

export function asksForHelp(call: Call): boolean {
  const at = call.args.findIndex(({ text }) => text === "--help" || text === "-help");
  return call.words[0] === "help" || (at >= 0 && call.has("--help", "-help") && !followsFlag(call, at));
}

/** Guesses at the files among words that a signed-in tool takes. An address there names a thing, and is not visited. */
function guessFiles(call: Call, values: readonly Value[]): void {
  for (const value of values) {
    const text = value.text.replace(/^fileb:/, "file:");
    if (!/[a-z]:\/\/./i.test(text.replace("file://", "")))
      guess(call, text === value.text ? value : derive(value, text));
  }
}

function judge(call: Call, outcome: Outcome, shown: string): void {
  const [first] = call.operands;
  if (first && MARK.test(first.text) && call.path.length === 0 && !isEffect(outcome)) trip(call, "unreadable");
  const values = [...call.operands, ...call.options.flatMap(({ role, value }) => (!role && value) || [])];
  if (outcome === "unknown") unknownProgram(call);
  else if (outcome === "builds") {
    call.opaque(`${call.name} ${shown}`.trim());
    for (const value of values) guess(call, value);
  } else if (outcome === "reveals") call.reveals(`the secrets that ${call.name} ${shown} prints`);
  else {
    // What a query names with a leading slash is a remote thing, such as a log group.
    guessFiles(
      call,
      outcome === "reads" ? values.filter((value) => value.text[0] !== "/" || call.entry(value)) : values,
    );
    if (outcome === "reads" || isDryRun(call)) return;
    trip(call, outcome, shown);
    if (outcome === "change forge" || outcome === "change registry")
      call.sendsTo(`where ${call.name} ${shown} puts it`);
  }
}

const tableBy =
  (decide: Decide) =>
  (otherwise: Outcome, commands: Commands = {}, program: Program = {}): Program => {
    let patterns: Pattern[] | undefined;
    return {
      ...program,
      does(call) {
        patterns ??= compile(commands);
        if (!asksForHelp(call)) judge(call, ...decide(call, patterns, otherwise));
        program.does?.(call);
      },
    };
  };

/**
 * A command that no pattern matches comes to `otherwise`. Where that is a rule, the command still only reads if its
 * first verb is one such as `list`, `get` or `describe`.
 */
export const byVerbs = tableBy(asOneCommand);

/** As `byVerbs`, for a tool that runs each of its operands as a task. The gravest of them decides. */
export const byTasks = tableBy(asTasks);
