// Applying a table's clauses: each of its `effects` that holds, and the first of its `commands` that does.
import type { Clause } from "../../catalog/table.ts";
import { derive, MARK, NAME, type Value } from "../value.ts";
import type { Call } from "./call.ts";
import { ClauseMatcher, wordsToVerb } from "./conditions.ts";
import { asksForHelp, hasOnlyHelpLetter, isDryRun } from "./conventions.ts";
import { guess, unknownProgram } from "./guess.ts";
import { reportAddedPackages } from "./installs.ts";
import { READERS } from "./readers/index.ts";
import { applyOperands, ROLES } from "./roles.ts";
import { plainWords, quote, state, type Wording, wordingOf } from "./statement.ts";
import { select } from "./targets.ts";

const MAX_COMMAND_WORDS = 12;

const ARGUMENTS: Record<string, (call: Call) => readonly (Value | string)[]> = {
  "{operands}": (call) => call.operands,
  "{rest}": (call) => call.operands.slice(1),
  "{arguments}": (call) => call.args,
  "{subcommands}": (call) => call.path,
  "{after --}": (call) => call.operands.slice(call.dashes ?? 0),
};

/** `{--file}` stands for that option's values. */
export const isPlaceholder = (word: string): boolean => Object.hasOwn(ARGUMENTS, word) || /^\{-\S+\}$/.test(word);

const argumentsFor = (call: Call, word: string): readonly (Value | string)[] =>
  isPlaceholder(word) ? (ARGUMENTS[word]?.(call) ?? call.values(word.slice(1, -1))) : [word];

export function runReader(call: Call, name: string | undefined): void {
  if (name !== undefined) (READERS[name] as (call: Call) => void)(call);
}

/** A rehearsal does all but what the clause says it `does`. */
function applyClause(call: Call, clause: Clause, isRehearsal: boolean, wording?: Wording): void {
  const { does, says, reveals, sends, run } = clause;
  const command = (): string => quote(call, reveals ? "use secret" : does, wording ?? wordingOf(call));
  const filled = (text: string): string =>
    text.replace(/\{(command|operands)\}/g, (_, name) => (name === "command" ? command() : call.shown)).trim();
  if (reveals) {
    const secret = filled(reveals === true ? "the secrets that {command} prints" : reveals);
    call.reveals(secret, does === "use secret" ? does : "use credentials");
  } else if (does && !isRehearsal) state(call, does, says && filled(says), wording);
  if (sends && !isRehearsal) call.sendsTo(filled(sends) || "another host");
  if (clause.decodes) call.absorb({ fetched: `what ${call.name} decodes` });
  if (clause.selects) select(call, clause.selects);
  if (clause.installs && !isDryRun(call)) reportAddedPackages(call, clause.installs);
  for (const [option, role] of clause.values ? Object.entries(clause.values) : [])
    for (const value of call.values(...option.split(" "))) ROLES[role](call, value);
  applyOperands(call, clause.operands);
  if (run) call.print(call.run(run.flatMap((word) => argumentsFor(call, word))));
  if (clause.prints !== undefined) call.print(clause.prints.replaceAll("{word}", NAME));
  if (clause.opaque) call.opaque(command());
  runReader(call, clause.reader);
}

/** `depth` is how many subcommands lead to the table that holds the clauses. Its patterns start after those. */
export function applyEffects(call: Call, clauses: readonly Clause[], depth: number): void {
  const matcher = new ClauseMatcher(call, () => [...call.path.slice(depth), ...call.words]);
  let anyHeld = false;
  for (const clause of clauses) {
    if ((clause.otherwise && anyHeld) || matcher.holds(clause) === undefined) continue;
    anyHeld = true;
    applyClause(call, clause, clause.does !== undefined && hasOnlyHelpLetter(call));
  }
}

interface Choice extends Wording {
  /** Undefined for a command that the table does not cover. */
  clause: Clause | undefined;
}

function choose(call: Call, clauses: readonly Clause[], words: string[]): Choice {
  const matcher = new ClauseMatcher(call, () => words);
  for (const clause of clauses) {
    const count = matcher.holds(clause);
    if (count !== undefined) return { clause, words, deciding: clause.when ? count : wordsToVerb(words) || 1 };
  }
  return { clause: undefined, words, deciding: 1 };
}

/** For choosing between two readings of one command. Words that fit nothing and hold no verb are no evidence. */
function gravity({ clause, words }: Choice): number {
  if (!clause?.does && !clause?.reveals) return 0;
  if (!clause.when && wordsToVerb(words) === 0 && !words.some((word) => MARK.test(word))) return 0;
  return clause.does?.startsWith("destroy ") ? 2 : 1;
}

/** Whether an unlisted flag takes the next word is not known, so the graver reading counts. */
function chooseCommand(call: Call, clauses: readonly Clause[]): Choice {
  const all = [...call.path, ...call.words.slice(0, MAX_COMMAND_WORDS)];
  const plain = plainWords(call);
  if (plain.length === all.length || plain.length === call.path.length) return choose(call, clauses, all);
  const [likely, possible] = [choose(call, clauses, plain), choose(call, clauses, all)];
  return gravity(possible) > gravity(likely) ? possible : likely;
}

/** Among the words that a signed-in tool takes, an address names a thing and is not visited. */
function guessFiles(call: Call, values: readonly Value[], onlyLooks: boolean): void {
  for (const value of values) {
    // What a query names with a leading slash is a remote thing, such as a log group.
    if (onlyLooks && value.text[0] === "/" && !call.entry(value)) continue;
    const text = value.text.replace(/^fileb:/, "file:");
    if (!/[a-z]:\/\/./i.test(text.replace("file://", "")))
      guess(call, text === value.text ? value : derive(value, text));
  }
}

function guessArguments(call: Call, { does, opaque, operands, reveals, run, reader }: Clause): void {
  if (operands || reveals || run || reader || call.table.operands) return;
  const values = [...call.operands, ...call.options.flatMap(({ role, value }) => (!role && value) || [])];
  if (opaque) for (const value of values) guess(call, value);
  else guessFiles(call, values, !does);
}

export function applyCommands(call: Call, clauses: readonly Clause[], areTasks: boolean): void {
  if (asksForHelp(call) || hasOnlyHelpLetter(call)) return;
  const choices =
    areTasks && call.operands.length > 0
      ? call.words.map((word) => choose(call, clauses, [word]))
      : [chooseCommand(call, clauses)];
  const [first] = call.operands;
  if (first && MARK.test(first.text) && call.path.length === 0 && !choices[0]?.clause?.does) state(call, "unreadable");
  if (choices.some(({ clause }) => !clause)) unknownProgram(call);
  else guessArguments(call, choices[0]?.clause as Clause);
  for (const choice of choices) {
    const { clause } = choice;
    if (!clause) continue;
    const isRehearsal = clause.does !== undefined && isDryRun(call);
    applyClause(call, clause, isRehearsal, choice);
    if (!isRehearsal && (clause.does === "change forge" || clause.does === "change registry"))
      call.sendsTo(`where ${quote(call, clause.does, choice)} puts it`);
  }
}
