// A host agent's tool call on its way through the gate, and what the host is told.
import { resolve } from "node:path";
import type { ToolCall } from "../../core/action.ts";
import { describeCall, fieldsOf } from "../../core/phrase.ts";
import { HOOK_SECONDS, type Host, type Report } from "../../hosts/host.ts";
import { ownFoldersIn } from "../../hosts/own-folders.ts";
import { translate } from "../../hosts/tools.ts";
import { VantaError } from "../../platform/errors.ts";
import { sha256 } from "../../platform/hash.ts";
import { redact } from "../../platform/redact.ts";
import { visible } from "../../platform/visible.ts";
import { patchedPaths } from "../../reader/tools/patch.ts";
import { modeOf } from "../../settings/settings.ts";
import { gate } from "../gate.ts";
import type { Kernel } from "../kernel.ts";
import type { Checkout } from "../project.ts";
import type { GateAnswer } from "../protocol.ts";
import { notifyDesktop } from "./notify.ts";
import type { Handed, Session } from "./session.ts";

const DEFAULT_WAIT_SECONDS = 120;
const MAX_WAIT_SECONDS = HOOK_SECONDS - 60;
const MAX_REASON = 2000;

/** One call of a host's hook. */
export interface Visit {
  kernel: Kernel;
  host: Host;
  report: Report;
  session: Session;
  checkout: Checkout;
  /** Whether an Ask can be handed to the host's own prompt. */
  canPrompt: boolean;
  gone(): AbortSignal;
}

/** One of a host's `Answers`, before it is put in the host's words. */
export interface Answer {
  kind: "pass" | "allow" | "ask" | "deny" | "grant" | "reject" | "remark" | "resume";
  text?: string;
  notice?: string;
}

export function callsOf({ kernel, host, report, checkout }: Visit): ToolCall[] {
  if (report.tool === undefined) throw new VantaError("invalid", "the payload names no tool");
  return translate(host, report.tool, report.input, {
    cwd: resolve(checkout.root, report.cwd ?? ""),
    home: kernel.home,
  });
}

export async function gateTool(visit: Visit): Promise<Answer> {
  const { kernel, host, report, session, checkout } = visit;
  const calls = callsOf(visit);
  // Bookkeeping is never answered for the person: approving a plan and answering a question are theirs to do.
  if (calls.length === 0) return { kind: "pass" };
  const settings = kernel.permissions.settings(checkout);
  const { hosts } = settings;
  const answersPrompts = modeOf(settings) === "auto" && !report.planning;
  const approvedWhole = report.partOf !== undefined && session.hasPassed([`approved ${report.partOf}`]);
  const hostPrompts = approvedWhole || (visit.canPrompt && hosts.ask === "prompt");
  const deadline = Date.now() + 1000 * Math.min(hosts.waitSeconds ?? DEFAULT_WAIT_SECONDS, MAX_WAIT_SECONDS);

  const asks: [ToolCall, GateAnswer][] = [];
  let last: GateAnswer | undefined;
  for (const action of calls) {
    const scope = { ownFolders: ownFoldersIn(host, action, kernel.home), ...checkout };
    last = await gate(kernel, scope, {
      action,
      agent: host.name,
      session: report.session,
      hostPrompts,
      wait: hostPrompts ? 0 : deadline - Date.now(),
      onWait: ({ id, text }) => hosts.notify && notifyDesktop(`${host.title} waits for approval ${id}`, text),
      gone: visit.gone,
    });
    if (last.decision === "ask" && hostPrompts) asks.push([action, last]);
    else if (last.decision !== "allow") return { kind: "deny", text: refusalOf(last) };
    if (last.layer === "person") session.note([`approved ${report.callId}`], true);
  }

  const { notice } = last ?? {};
  const handed = asks.map(([call]) => handedOf(report, calls, call));
  const prompts = asks.length > 0 && !approvedWhole;
  if (host.answers.grant) session.note(subjectsOf(calls), answersPrompts && !prompts);
  if (prompts) {
    session.hand(handed);
    return { kind: "ask", text: `Vanta: ${shown(asks.map(([, { reason }]) => reason).join("; "))}`, notice };
  }
  logOutcomes(visit, handed, "approved", "operator", "as part of the command that holds it");
  return { kind: answersPrompts ? "allow" : "pass", text: "Allowed by Vanta's auto mode", notice };
}

/** The host is about to show its own prompt. Auto mode answers it for what the gate has just let through. */
export const answerPrompt = (visit: Visit): Answer => ({
  kind: visit.session.hasPassed(subjectsOf(callsOf(visit))) ? "grant" : "pass",
});

/** What a call is about. A request for permission has no call id, and not even the call's own tool name. */
function subjectsOf(calls: ToolCall[]): string[] {
  return calls.flatMap((call) => {
    const { path, patch } = fieldsOf(call.input);
    const changes = (file: unknown): string => `change ${resolve(call.cwd ?? "", String(file))}`;
    if (call.tool === "apply_patch") return patchedPaths(String(patch)).map(changes);
    return ["write_file", "edit_file"].includes(call.tool) ? changes(path) : digestOf([call]);
  });
}

/** Without the folder, which the call itself may have changed by the time of its result. */
const digestOf = (calls: ToolCall[]): string => sha256(JSON.stringify(calls.map(({ tool, input }) => [tool, input])));

export const keyOf = (report: Report, calls: ToolCall[]): string => report.callId ?? digestOf(calls);

const handedOf = (report: Report, calls: ToolCall[], call: ToolCall): Handed => ({
  key: keyOf(report, calls),
  text: redact(describeCall(call)),
  tool: call.tool,
  subagent: report.subagent,
});

export function logOutcomes(
  visit: Visit,
  asks: Handed[],
  status: "approved" | "denied",
  by: string,
  how: string,
): void {
  for (const { text, tool } of asks) {
    visit.checkout.project.log({
      kind: "approval",
      event: text,
      agent: visit.host.name,
      session: visit.report.session,
      tool,
      risk: "ask",
      decision: status === "approved" ? "allow" : "deny",
      reason: `${status}: ${how}`,
      by,
    });
  }
}

export const shown = (reason: string): string => visible(reason.slice(0, MAX_REASON));

/** For the model: why, and what it may do instead. It never says how the refusal could be lifted. */
function refusalOf({ decision, layer, risk, reason }: GateAnswer): string {
  // Advice for the operator, such as which verb to run, stands in a clause of its own.
  const told = layer === "config" ? reason.replace(/; [^;]*\bvanta [^;]*/g, "") : reason;
  const why = shown(told).replace(/\.?$/, ".");
  if (decision === "ask") {
    return `Vanta did not run this, as it needs a person's approval and nobody has answered yet: ${why} Tell the user, or go on with other work and make the very same call again later.`;
  }
  if (layer === "person") return `Vanta did not run this. It was ${why} Do not try to get the same result another way.`;
  const verb = risk === "block" ? "blocked" : "refused";
  return `Vanta ${verb} this: ${why} Do not try to get around it: take a safer way, or tell the user what you need.`;
}
