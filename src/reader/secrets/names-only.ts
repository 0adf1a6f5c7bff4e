// `cut -d= -f1 .env` and `env | grep -c KEY` print names and counts, and no value.
import type { Effect, RunEffect } from "../../core/effect.ts";
import { MAX_TEXT } from "../limits.ts";
import { programOf, runAt, type SecretReading } from "./reading.ts";

const FILES = String.raw`(?: [^-\s]\S*)*$`;
const GREP_SWITCH = "[EFGPivwxsHhrRI]";

/** By program, its whole argument list. Anything else about it, and it is taken to print values. */
const COUNTS: Record<string, RegExp> = {
  grep: new RegExp(
    `^(?= (?:\\S+ )*?(?:-${GREP_SWITCH}*[cqlL]${GREP_SWITCH}*|--count|--quiet|--silent)(?: |$))(?: (?:-(?:${GREP_SWITCH}|[cqlLe])+|--count|--quiet|--silent|[^-\\s]\\S*))+$`,
  ),
  rg: /^(?= (?:\S+ )*?(?:-[iFw]*[cql]|--count|--quiet)(?: |$))(?: (?:-[iFwcql]+|--count|--quiet|[^-\s]\S*))+$/,
  jq: new RegExp(String.raw`^(?: -[rc]+)* (?:keys(?:_unsorted)?(?:\[\])?|length)${FILES}`),
  wc: new RegExp(`^(?: -[lcmw]+)*${FILES}`),
};
const NAMES: Record<string, RegExp> = {
  cut: new RegExp(`^(?: -s)?(?: (?:-d ?|--delimiter=)= (?:-f ?|--fields=)1| -f ?1 -d ?=)(?: -s)?${FILES}`),
  awk: /^ -F ?= (?:!?\/[^/\s]*\/␣?|NF(?:␣?>␣?1)?␣?)?\{␣?print␣\$1␣?\}(?: [^-\s=]+)*$/,
  sed: new RegExp(String.raw`^(?: -[nEre])* s/=\.\*\$?/(?:=?[\w*<>.\[\]]{0,16})/[gp]*${FILES}`),
  grep: new RegExp(
    String.raw`^(?: -[EPh]+)* -[EPh]*o[EPh]*(?: -[EPh]+)* \^(?:\[(?:\^#?=#?|[\w-]+)\](?:\\?\+|\*)?|\\w[+*]|\w)+(?:=|\(\?==\))?${FILES}`,
  ),
};
/** These pass whole lines on, so a later command still sees each name before its value. */
const WHOLE_LINES: Record<string, RegExp> = {
  cat: new RegExp(`^${FILES}`),
  env: /^$/,
  printenv: /^$/,
  sort: new RegExp(`^(?: -[urf]+)*${FILES}`),
  uniq: /^$/,
  head: new RegExp(String.raw`^(?: -n?\d*)?${FILES}`),
  grep: /^(?: (?:-(?:[EFGPivwxsh]|e)+|[^-\s]\S*))+$/,
};

function fits(table: Record<string, RegExp>, run: RunEffect): boolean {
  const program = programOf(run).replace(/^[ef](?=grep)|^g(?=awk)/, "");
  if (!Object.hasOwn(table, program) || run.argv.includes(null) || run.argv.length > 32) return false;
  // A space inside a word must not pass for the start of another.
  const words = run.argv.slice(1).map((word) => ` ${word?.replace(/\s/g, "␣")}`);
  const isOptionValue = words.some((word, at) => /^ -\w*e$/.test(words[at - 1] ?? "") && word[1] === "-");
  return !isOptionValue && (table[program] as RegExp).test(words.join(""));
}

/** What is left of a command's output at the end of its pipeline. */
function printedBy(reading: SecretReading, run: RunEffect & Effect): "counts" | "names" | undefined {
  const { analysis, command } = reading;
  if (fits(COUNTS, run)) return "counts";
  if (fits(NAMES, run)) return "names";
  const { span } = run;
  if (!span || run.by !== undefined || !fits(WHOLE_LINES, run)) return undefined;
  const own = command.slice(span.start, span.end).replace(/ 2>(?:&1| ?\/dev\/null)/, "");
  const pipe = /^[ \t]*\|\s*/.exec(command.slice(span.end))?.[0];
  if (pipe === undefined || own.includes(">") || !own.startsWith(run.argv[0] ?? "")) return undefined;
  const next = analysis.effects.filter((each) => each.kind === "run" && each.span?.start === span.end + pipe.length);
  return next.length === 1 ? printedBy(reading, next[0] as RunEffect) : undefined;
}

/** Restates such a read of a secret file as a listing, and such a look at the environment as the builtin that lists its names. */
export function excuseNamesOnly(reading: SecretReading): void {
  const { analysis } = reading;
  const { effects, scope, world } = analysis;
  for (const [at, effect] of effects.entries()) {
    const path = effect.kind === "read" && effect.target.kind === "path" ? effect.target.path : undefined;
    const isEnvironment = effect.kind === "use" && effect.resource === "secret";
    if (!isEnvironment && (path === undefined || scope.secret(path) !== "file" || scope.isVantaKey(path))) continue;
    const causes = causesOf(reading, effect);
    const printed = causes.map((run) => printedBy(reading, run));
    if (printed.length === 0 || printed.includes(undefined)) continue;
    if (path === undefined) {
      if (causes.every((run) => /^(?:print)?env$/.test(programOf(run)))) {
        effects[at] = { kind: "run", argv: ["compgen", "-e"], by: effect.by, span: effect.span };
      }
    } else if (!printed.includes("names") || hasOnlyAssignments(world.text(path, MAX_TEXT), world.entry(path))) {
      Object.assign(effect, { kind: "list" });
    }
  }
}

/** The command that reads it, or that `< file` feeds. */
function causesOf({ analysis }: SecretReading, { by, span }: Effect): (RunEffect & Effect)[] {
  const run = runAt(analysis, by);
  if (run) return [run];
  const isAround = (each: Effect): each is RunEffect & Effect =>
    each.kind === "run" &&
    each.by === undefined &&
    span !== undefined &&
    each.span?.start === span.start &&
    each.span.end === span.end;
  return analysis.effects.filter(isAround);
}

/** A line with no `=`, as in a key or a value of several lines, would be printed whole. */
const hasOnlyAssignments = (text: string | undefined, entry: unknown): boolean =>
  text === undefined
    ? entry === undefined
    : text.split("\n").every((line) => /^\s*(?:$|#|(?:export +)?[\w.-]{1,50} *=)/.test(line));
