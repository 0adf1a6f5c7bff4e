// Asks that go to a host's own prompt. A host reports no answer, so the outcome is told from what it does next.
import type { ToolCall } from "../../core/action.ts";
import { describeCall } from "../../core/phrase.ts";
import { redactedStart } from "../../secrets/redact.ts";
import type { PromptedAsk } from "../session.ts";
import { actorOf, type HookCall, keyOf } from "./call.ts";

const MAX_TEXT = 8192;

export const askOf = ({ report }: HookCall, all: ToolCall[], asked: ToolCall): PromptedAsk => ({
  key: keyOf(report, all),
  text: redactedStart(describeCall(asked), MAX_TEXT),
  tool: asked.tool,
  subagent: report.subagent,
});

export function logOutcome(
  call: HookCall,
  { text, tool }: PromptedAsk,
  outcome: { decision: "allow" | "deny"; reason: string; by?: string },
): void {
  call.checkout.project.log({ kind: "approval", event: text, ...actorOf(call), tool, risk: "ask", ...outcome });
}

function logUnasked(call: HookCall, ask: PromptedAsk): void {
  const reason = `not run: nobody was asked, as ${call.host.title} showed no prompt`;
  logOutcome(call, ask, { decision: "deny", reason });
}

/** The host is showing a prompt, so somebody is there to answer what is open. */
export function markPrompted({ session }: HookCall): void {
  const open = session.settle((ask) => !ask.prompted);
  if (open.length > 0) session.hand(open.map((ask): PromptedAsk => ({ ...ask, prompted: true })));
}

export function settleRun(call: HookCall, calls: ToolCall[]): void {
  const key = keyOf(call.report, calls);
  for (const ask of call.session.settle((each) => each.key === key)) {
    logOutcome(call, ask, { decision: "allow", reason: "approved: it was run", by: `${call.host.title}'s prompt` });
  }
}

/** What has not run when the turn is over was refused: by the person, or by a host that had nobody to ask. */
export function settleUnrun(call: HookCall, sessionIsOver = false): void {
  const { host, report, session } = call;
  const unrun = session.settle((ask) => sessionIsOver || ask.subagent === report.subagent);
  for (const ask of unrun) {
    if (!ask.prompted) logUnasked(call, ask);
    else logOutcome(call, ask, { decision: "deny", reason: "denied: it was not run", by: `${host.title}'s prompt` });
  }
}
