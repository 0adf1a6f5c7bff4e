// The host's side of the sandbox: the terms on which its commands are gated, and what it is told to run.
import type { ToolCall } from "../../core/action.ts";
import { fieldsOf } from "../../core/phrase.ts";
import { isContained } from "../../hosts/setup/records.ts";
import { textOf } from "../../hosts/tools.ts";
import { hasOwnSandbox, type Wrapping, wrappingOf } from "../../hosts/wrapping.ts";
import { unwrappedCommand } from "../containment/wrapper.ts";
import { actorOf, type HookCall, viewOf } from "./call.ts";

/** In a session's notes: the host's latest prompt was given in its plan mode. */
export const PLANNING = "planning";

export const commandOf = ({ tool, input }: ToolCall): string | undefined =>
  tool === "shell_cmd" ? textOf(fieldsOf(input).command) : undefined;

export function wrappingFor(call: HookCall, action: ToolCall): Wrapping {
  const { kernel, host, origin, session } = call;
  const command = commandOf(action);
  if (command === undefined || !call.isOwnHook || !isContained(kernel.vantaHome, host)) return undefined;
  const planning = session.hasPassed([PLANNING]);
  const answersPrompts = kernel.permissions.settings(call.checkout).hosts.answerPrompts;
  return wrappingOf(host, {
    ...viewOf(call),
    command,
    planning,
    answersPrompts,
    hasOtherPrefix: origin.hasOtherPrefix,
  });
}

export function runsInHostSandbox(call: HookCall, action: ToolCall): boolean {
  const command = commandOf(action);
  return command !== undefined && hasOwnSandbox(call.host, viewOf(call), command);
}

/** A host reports the result of a rewritten command under its new text. */
export function unwrapped(action: ToolCall): ToolCall {
  const command = commandOf(action);
  return command === undefined ? action : { ...action, input: { command: unwrappedCommand(command) } };
}

/** What the model has still to be told of the sandbox, once a command has run. */
export function sandboxRemark(call: HookCall, action: ToolCall, output: () => string): string | undefined {
  const { kernel, host, report } = call;
  const command = commandOf(action);
  if (command === undefined || !isContained(kernel.vantaHome, host)) return undefined;
  // A command in the background may not have started yet, and one that failed may have been refused by the host.
  if (!report.background && !report.failed) kernel.containment.checkWrapped(actorOf(call), command);
  const remark = kernel.containment.finished(actorOf(call), command, output());
  return remark && `Vanta: ${remark}`;
}
