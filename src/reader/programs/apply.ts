// Reading one run of a program by its table.
import type { Analysis, Frame } from "../analysis.ts";
import { derive, MARK, show, type Value } from "../value.ts";
import { Call } from "./call.ts";
import { applyCommands, applyEffects, runReader } from "./clauses.ts";
import { onlyAsksForHelp } from "./conventions.ts";
import { guess, judgeVerb, unknownProgram } from "./guess.ts";
import { type Found, NO_TABLE } from "./library.ts";
import { commandOf, parseArguments } from "./options.ts";
import type { Program } from "./program.ts";
import { applyOperands, ROLES } from "./roles.ts";
import { reachService } from "./settings-files.ts";

/** The options that the command's variables add, as `TAR_OPTIONS` does. They come first, so the command's own win. */
function takeOptionsFromVariables(call: Call, program: Program): void {
  for (const name of program.optionsFrom ?? []) {
    const value = call.env(name);
    const words = value?.text.replace(/["']/g, "").match(/\S+/g) ?? [];
    const given = words.map((word) => derive(value as Value, word));
    call.options.unshift(...parseArguments({ ...program, subcommands: undefined }, given).options);
  }
}

/** A group of subcommands leaves the words that it does not list to the `commands` of a table above it. */
function commandsOf(chain: Program[], table: Program): Program | undefined {
  if (table.commands) return table;
  const isGroup = table.subcommands && !table.operands && !table.reader && !table.does;
  return isGroup ? chain.findLast(({ commands }) => commands) : undefined;
}

export function applyTable(call: Call): void {
  const { chain, table }: { chain: Program[]; table: Program } = call;
  const [first] = call.operands;
  const listing = commandsOf(chain, table);
  const takesWords =
    listing || table.does || table.reader || table.operands || table.effects?.some(({ operands }) => operands);
  const isUnknown = table === NO_TABLE || (table.subcommands !== undefined && first !== undefined && !takesWords);

  for (const { role, value } of call.options) if (role === "folder" && value) call.chdir(value);
  for (const level of chain) level.before?.(call);
  const service = chain.findLast((level) => level.service)?.service;
  if (service) reachService(call, service);
  for (const { role, value } of call.options) {
    if (!value || role === "folder" || role === "flag" || role === "attached") continue;
    if (role !== undefined) ROLES[role](call, value);
    else if (isUnknown || table.opaque) guess(call, value);
  }
  for (const level of chain) if (level.effects) applyEffects(call, level.effects, chain.indexOf(level));
  const choseByWord = table.subcommands !== undefined || chain.at(-2)?.subcommands?.["*"] === table;
  if (choseByWord && first && MARK.test(first.text) && !table.operands) {
    call.unreadable(`runs ${call.title} with a subcommand that is only known at run time: ${show(first)}`);
  }
  if (isUnknown) {
    unknownProgram(call);
    return;
  }
  applyOperands(call, table.operands);
  if (table.opaque) call.opaque(call.title);
  if (listing?.commands) applyCommands(call, listing.commands, listing.tasks === true);
  runReader(call, table.reader);
  table.does?.(call);
}

/** Judges one run of a program by one table, or without any, and returns what it prints. */
export function applyProgram(
  analysis: Analysis,
  frame: Frame,
  name: string,
  args: readonly Value[],
  found?: Found,
): Value {
  const program = found?.program ?? NO_TABLE;
  const parsed = parseArguments(program, args);
  const call = new Call(analysis, frame, name, args, parsed);
  call.program = found?.name ?? name;
  const run = analysis.effects[frame.by ?? -1];
  if (run?.kind === "run") run.command ??= commandOf(call.program, parsed, true);
  if (found && onlyAsksForHelp(call)) return call.finish();
  if (program.optionsFrom) takeOptionsFromVariables(call, program);
  applyTable(call);
  // An installed program's name can be its verb: `aws-nuke`.
  if (!found) judgeVerb(call, name, name);
  return call.finish();
}
