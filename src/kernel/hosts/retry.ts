// Codex runs a command in its sandbox first, and asks to run it again outside once it has failed there. That is one
// action to the person, so their yes to the first attempt also holds for the second.
import type { ToolCall } from "../../core/action.ts";
import type { Effect } from "../../core/effect.ts";
import { readTurn } from "../../hosts/codex-turn.ts";
import { sha256 } from "../../platform/hash.ts";
import type { Session } from "../session.ts";
import { digestOf, type HookCall } from "./call.ts";

interface FirstAttempt {
  action: string;
  effects: string;
}

/** A session's latest call, if a person approved it and it then ran in Codex's sandbox. */
const firstAttempts = new WeakMap<Session, FirstAttempt>();

const actionKeyOf = ({ report }: HookCall, action: ToolCall): string =>
  `${report.turnId} ${action.cwd} ${digestOf([action])}`;
const effectsKeyOf = (effects: readonly Effect[]): string => sha256(JSON.stringify(effects));

export function noteApproved(call: HookCall, action: ToolCall, effects: readonly Effect[]): void {
  const turn = call.host.name === "codex" ? readTurn(call.report) : undefined;
  if (!turn || turn.escalates || turn.sandbox === "danger-full-access") return;
  firstAttempts.set(call.session, { action: actionKeyOf(call, action), effects: effectsKeyOf(effects) });
}

/** For the second attempt, a test of whether it still does what was approved. Any call uses the approval up. */
export function takeApproved(
  call: HookCall,
  [action]: ToolCall[],
): ((effects: readonly Effect[]) => boolean) | undefined {
  const first = firstAttempts.get(call.session);
  firstAttempts.delete(call.session);
  if (!first || !action || first.action !== actionKeyOf(call, action)) return undefined;
  const turn = readTurn(call.report);
  return turn?.escalates && turn.lastFailed ? (effects) => effectsKeyOf(effects) === first.effects : undefined;
}
