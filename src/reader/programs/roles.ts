// What each role that a table gives to an argument does with it.

import { COMMAND_ROLES, type OperandRole, type Role, type Table } from "../../catalog/table.ts";
import { readSql } from "../inline/sql.ts";
import { concat, derive, globbed, MARK, type Value } from "../value.ts";
import type { Call } from "./call.ts";
import { guess } from "./guess.ts";
import { storeOf } from "./targets.ts";

function keepOutOfLog({ analysis }: Call, secret: string): void {
  if (secret !== "" && !MARK.test(secret)) analysis.secretArguments.push(secret);
}

export const ROLES: Record<Role, (call: Call, value: Value) => void> = {
  text: () => {},
  list: (call, value) => call.list(value),
  "list-tree": (call, value) => call.list(value, true),
  read: (call, value) => call.read(value),
  "read-tree": (call, value) => call.read(value, true),
  write: (call, value) => value.text === "-" || call.write(value),
  "write-tree": (call, value) => call.write(value, { recursive: true }),
  edit(call, value) {
    call.read(value);
    call.write(value);
  },
  create: (call, value) => call.write(value, { how: "create" }),
  attributes: (call, value) => call.write(value, { how: "attributes" }),
  "attributes-tree": (call, value) => call.write(value, { how: "attributes", recursive: true }),
  delete: (call, value) => call.delete(value),
  "delete-tree": (call, value) => call.delete(value, true),
  "delete-glob": (call, value) => call.delete(globbed(value), true),
  "move-away": (call, value) => call.touch(value, { kind: "delete", how: "move", recursive: true }),
  folder: (call, value) => call.chdir(value),
  key: (call, value) => call.signInWith(value),
  credential(call, value) {
    call.signsInBy(value);
    // Of `user:password`, the user's name is no secret.
    keepOutOfLog(call, value.text.replace(/^[^:]*:/, ""));
  },
  secret: (call, value) => keepOutOfLog(call, value.text.replace(/^[\w.-]+=(?=[^=])/, "")),
  url: (call, value) => call.connect(value),
  shell: (call, value) => call.shell(value),
  "remote-shell": (call, value) =>
    call.remotely((there) => there.shell(value, { elsewhere: `the hosts of ${call.name}`, shell: "$SHELL" })),
  sql: (call, value) => readSql(call, value.text, storeOf(call)),
  script: (call, value) => call.shell(call.read(value)),
  guess: (call, value) => guess(call, value),
  "guess-read": (call, value) => guess(call, value, "read"),
  load(call, value) {
    guess(call, value);
    // Pytest names one test as `file::name`.
    call.loads(derive(value, value.text.replace(/::.*/s, "")));
  },
};

const takesRest = (role: OperandRole): role is (typeof COMMAND_ROLES)[number] =>
  (COMMAND_ROLES as readonly string[]).includes(role);

/** Joins words into one line for a shell, as `watch` and `tmux` do. */
export function runAsLine(call: Call, words: readonly Value[]): void {
  if (words.length > 0) call.print(call.shell(concat(words, " ")));
}

export function applyOperands(call: Call, roles: Table["operands"]): void {
  if (roles === undefined) return;
  for (const [at, operand] of call.operands.entries()) {
    const role = typeof roles === "string" ? roles : (roles[at] ?? roles.at(-1) ?? "text");
    if (!takesRest(role)) {
      ROLES[role](call, operand);
      continue;
    }
    const rest = call.operands.slice(at);
    if (role === "line" || (role === "command-or-line" && rest.length === 1)) runAsLine(call, rest);
    else call.print(call.run(rest));
    return;
  }
}
