import type { Analysis, Frame } from "../analysis.ts";
import { MARK, show, type Value } from "../value.ts";
import { Call } from "./call.ts";
import { guess, unknownProgram } from "./guess.ts";
import { commandOf, parseArguments } from "./options.ts";
import type { Program, Role } from "./program.ts";

/** Stands in for the table of a program in the project, which is judged by its arguments and not by its name. */
export const OWN_CODE: Program = {};

const ROLES: Record<Role, (call: Call, value: Value) => void> = {
  text: () => {},
  list: (call, value) => call.list(value),
  read: (call, value) => call.read(value),
  "read-tree": (call, value) => call.read(value, true),
  write: (call, value) => value.text === "-" || call.write(value),
  "write-tree": (call, value) => call.write(value, { recursive: true }),
  edit(call, value) {
    call.read(value);
    call.write(value);
  },
  create: (call, value) => call.write(value, { how: "create" }),
  delete: (call, value) => call.delete(value),
  "delete-tree": (call, value) => call.delete(value, true),
  folder: (call, value) => call.chdir(value),
  key: (call, value) => call.signInWith(value),
  credential: (call, value) => call.signsInBy(value),
  url: (call, value) => call.connect(value),
  shell: (call, value) => call.shell(value),
  guess: (call, value) => guess(call, value),
};

function applyOperands(call: Call, { operands: roles = "text" }: Program): void {
  for (const [at, operand] of call.operands.entries()) {
    const role = typeof roles === "string" ? roles : (roles[at] ?? roles.at(-1) ?? "text");
    if (role === "command") {
      call.print(call.run(call.operands.slice(at)));
      return;
    }
    ROLES[role](call, operand);
  }
}

/** `--help` among other arguments proves nothing: BSD's `rm -rf ~ --help` takes it for one more file. */
function onlyAsksForHelp({ args, path }: Call): boolean {
  const last = args.at(-1)?.text;
  return (
    args.length === path.length + 1 &&
    (last === "--help" || last === "-help" || (last === "--version" && path.length === 0))
  );
}

/** Judges one run of a program by its table, or without one, and returns what it prints. */
export function applyProgram(
  analysis: Analysis,
  frame: Frame,
  name: string,
  args: readonly Value[],
  program?: Program,
): Value {
  const parsed = parseArguments(program ?? OWN_CODE, args);
  const call = new Call(analysis, frame, name, args, parsed);
  const run = analysis.effects[frame.by ?? -1];
  if (run?.kind === "run") run.command ??= commandOf(name, parsed);
  if (program && onlyAsksForHelp(call)) return call.finish();
  const chosen = parsed.chain.at(-1) as Program;
  const [first] = call.operands;
  const isUnlisted =
    chosen.subcommands !== undefined && first !== undefined && !chosen.does && !chosen.operands && !chosen.act;
  const isUnknown = !program || program === OWN_CODE || isUnlisted;

  for (const { role, value } of call.options) if (role === "folder" && value) call.chdir(value);
  for (const level of parsed.chain) level.before?.(call);
  const service = parsed.chain.findLast((level) => level.service)?.service;
  if (service) call.service(service);
  for (const { role, value } of call.options) {
    if (!value || role === "folder" || role === "flag" || role === "attached") continue;
    if (role !== undefined) ROLES[role](call, value);
    else if (isUnknown || chosen.opaque) guess(call, value);
  }
  const choseByWord = chosen.subcommands !== undefined || parsed.chain.at(-2)?.subcommands?.["*"] === chosen;
  if (choseByWord && first && MARK.test(first.text) && !chosen.operands) {
    call.unreadable(`runs ${call.title} with a subcommand that is only known at run time: ${show(first)}`);
  }
  if (isUnknown) {
    unknownProgram(call, !program && !analysis.isSentence);
    return call.finish();
  }
  applyOperands(call, chosen);
  if (chosen.act) call.state(chosen.act[0], chosen.act[1].replace("{}", () => call.shown).trim());
  if (chosen.opaque) call.opaque(call.title);
  chosen.does?.(call);
  return call.finish();
}
