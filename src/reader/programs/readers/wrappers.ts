// Programs whose work is to run another command.

import { concat, literal, show } from "../../value.ts";
import type { Call } from "../call.ts";
import { runAsLine } from "../roles.ts";
import { runWithAssignments, shellOnInput } from "./shells.ts";

export function asAnotherUser(call: Call): void {
  const what = call.value("-c") ?? concat(call.operands.slice(0, 4), " ");
  call.act("use privilege", `runs ${show(what) || "a shell"} with another user's rights`);
}

export function sudo(call: Call): void {
  if (call.has("-e") || call.name === "sudoedit") for (const file of call.operands) call.write(file);
  else if (!runWithAssignments(call, call.operands) && call.has("-s")) shellOnInput(call);
}

export function flock(call: Call): void {
  const [lock, ...command] = call.operands;
  if (lock && !/^\d+$/.test(lock.text)) call.write(lock, { how: "create" });
  if (/^(-c|--command)$/.test(command[0]?.text ?? "")) runAsLine(call, command.slice(1));
  else call.print(call.run(command));
}

export function recordSession(call: Call): void {
  const [log = literal("typescript"), ...command] = call.operands;
  call.write(log);
  if (/^-\w*c$/.test(command[0]?.text ?? "")) runAsLine(call, command.slice(1, 2));
  else if (command.length > 0) call.run(command);
  else if (!call.has("-c")) shellOnInput(call);
}

export function sendKeys(call: Call): void {
  runAsLine(
    call,
    call.operands.filter(({ text }) => !/^(Enter|Escape|Tab|Up|Down|[CM]-.)$/.test(text)),
  );
  call.unreadable("types into a terminal whose state cannot be seen");
}
