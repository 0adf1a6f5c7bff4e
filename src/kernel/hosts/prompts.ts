// Whether Vanta answers a host's own prompt. That must never leave the host less safe than the user set it up to be.
import { resolve } from "node:path";
import type { ToolCall } from "../../core/action.ts";
import { type Effect, runsUnreadCode } from "../../core/effect.ts";
import { patchedPaths } from "../../core/patch.ts";
import { describeCall, fieldsOf } from "../../core/phrase.ts";
import { codexRules } from "../../hosts/command-rules.ts";
import { restraintsOf } from "../../hosts/restraints.ts";
import { hostFolder } from "../../hosts/setup/records.ts";
import { wrapperPath } from "../containment/wrapper.ts";
import { watchForSavedRules } from "../host-choices/saved-rules.ts";
import type { GateAnswer } from "../protocol.ts";
import { markPrompted } from "./asks.ts";
import { actorOf, digestOf, type HookAnswer, type HookCall, PASS, toolCallsOf, viewOf } from "./call.ts";
import { commandOf, unwrapped } from "./containing.ts";

/** What the gate has found of a call. */
interface Clearance {
  allowed: boolean;
  /** A person has said yes to this very call. */
  approved: boolean;
  readOrContained: boolean;
  onlyReads: boolean;
}

const LOOKING: ReadonlySet<Effect["kind"]> = new Set(["list", "read", "run", "service"]);

export const onlyLooks = (effects: Effect[]): boolean => effects.every(({ kind }) => LOOKING.has(kind));

export const clearanceOf = (allowed: boolean, answers: GateAnswer[]): Clearance => ({
  allowed,
  approved: false,
  readOrContained: answers.every(({ effects, contained }) => contained || !effects.some(runsUnreadCode)),
  onlyReads: answers.every(({ effects }) => onlyLooks(effects)),
});

/** Why the prompt stays the person's; undefined when Vanta answers it. */
function whyLeft(call: HookCall, clearance: Clearance): string | undefined {
  const { allowed, readOrContained, onlyReads } = clearance;
  const { kernel, host, checkout } = call;
  // Codex cannot show Vanta's question, so the person would otherwise be asked a second time.
  const approved = clearance.approved && host.name === "codex";
  if (!approved && !kernel.permissions.settings(checkout).hosts.answerPrompts)
    return "Vanta does not answer the hosts' prompts";
  if (!allowed) return "Vanta has not allowed it";
  const restraints = restraintsOf(host, viewOf(call));
  if (restraints.ownRules) return `${host.title} has rules of its own that an answer would override`;
  if (restraints.readOnly && !onlyReads && !approved)
    return `it makes changes, and ${host.title} may be in a read-only mode`;
  const isUnread = !readOrContained || restraints.hiddenProgram;
  return restraints.sandboxed && isUnread ? "it runs code that Vanta has not read" : undefined;
}

function logEscalation(call: HookCall, calls: ToolCall[], why: string | undefined): void {
  const { host, report, checkout } = call;
  const event =
    calls.map(unwrapped).map(describeCall).join("; ") || describeCall({ tool: report.tool ?? "", input: report.input });
  const outcome = why === undefined ? "Vanta said yes" : `left to ${host.title} and the person: ${why}`;
  checkout.project.log({
    kind: "sandbox",
    event,
    ...actorOf(call),
    tool: calls[0]?.tool ?? report.tool,
    decision: why === undefined ? "allow" : "ask",
    reason: `escalation: it asks to leave ${host.title}'s sandbox; ${outcome}`,
  });
}

/** What a call is about. A request for permission has no call id, and not even the call's own tool name. */
function subjectsOf(calls: ToolCall[], fact: keyof Clearance): string[] {
  const subjects = calls.flatMap((call) => {
    const { path, patch } = fieldsOf(call.input);
    const changes = (file: unknown): string => `change ${resolve(call.cwd ?? "", String(file))}`;
    if (call.tool === "apply_patch") return patchedPaths(String(patch)).map(changes);
    return ["write_file", "edit_file"].includes(call.tool) ? changes(path) : `${digestOf([call])} ${call.cwd}`;
  });
  return subjects.map((subject) => `${fact} ${subject}`);
}

/** Before a tool call: whether the host is told to skip its prompt. A host that asks later is answered then. */
export function skipsPrompt(call: HookCall, calls: ToolCall[], clearance: Clearance): boolean {
  const { host, report, session } = call;
  const why = host.answers.allow ? whyLeft(call, clearance) : "Vanta cannot answer this for the person";
  const allowed = host.answers.allow ? why === undefined : clearance.allowed;
  for (const [fact, holds] of host.answers.grant ? Object.entries({ ...clearance, allowed }) : []) {
    session.note(subjectsOf(calls, fact as keyof Clearance), holds);
  }
  if (report.escalates) logEscalation(call, calls, why);
  return why === undefined;
}

/** "Don't ask again" makes Codex save a wrapped command with its ticket, which no later one has. So Vanta heeds that rule. */
function isSavedForGood({ kernel, host }: HookCall, [action]: ToolCall[]): boolean {
  const command = action && commandOf(unwrapped(action));
  if (host.name !== "codex" || !action || command === commandOf(action)) return false;
  return codexRules(hostFolder(kernel, host)).some(({ start, allows }) => {
    const [program, , , saved] = start.flat();
    return allows && program === wrapperPath(kernel.vantaHome) && saved === command;
  });
}

/** The host is about to show its own prompt, for what the gate has just seen. */
export function answerPrompt(call: HookCall): HookAnswer {
  const calls = toolCallsOf(call);
  const holds = (fact: keyof Clearance): boolean => call.session.hasPassed(subjectsOf(calls, fact));
  const why = whyLeft(call, {
    allowed: holds("allowed"),
    approved: holds("approved") || (holds("allowed") && isSavedForGood(call, calls)),
    readOrContained: holds("readOrContained"),
    onlyReads: holds("onlyReads"),
  });
  if (call.report.escalates) logEscalation(call, calls, why);
  return why === undefined ? { kind: "grant" } : notePrompt(call);
}

export function notePrompt(call: HookCall): HookAnswer {
  markPrompted(call);
  watchForSavedRules(call);
  call.kernel.undo.notePrompt(call.checkout, actorOf(call));
  return PASS;
}
