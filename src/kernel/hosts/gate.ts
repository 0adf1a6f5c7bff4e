// A host agent's tool call on its way through the gate, and what the host is told.
import type { ToolCall } from "../../core/action.ts";
import { HOOK_SECONDS } from "../../hosts/host.ts";
import { ownFoldersIn } from "../../hosts/own-folders.ts";
import { shellOf } from "../../hosts/shells.ts";
import { gate } from "../gate.ts";
import type { GateAnswer } from "../protocol.ts";
import { askOf, logOutcome, logUnasked } from "./asks.ts";
import { type HookAnswer, type HookCall, shown, toolCallsOf } from "./call.ts";
import { notifyDesktop } from "./notify.ts";
import { clearanceOf, skipsPrompt } from "./prompts.ts";

const DEFAULT_WAIT_SECONDS = 120;
const MAX_WAIT_SECONDS = HOOK_SECONDS - 60;
/**
 * Run headless in any other mode, Claude Code drops a hook's Ask whenever it has a doubt of its own, as about `a & b`
 * or a write to `.mcp.json`, and then runs the call.
 */
const HEADLESS_ASKING_MODES = ["default", "acceptEdits", "dontAsk"];

export async function gateTool(call: HookCall): Promise<HookAnswer> {
  const { kernel, host, report, session, checkout } = call;
  const actions = toolCallsOf(call);
  const { hosts } = kernel.permissions.settings(checkout);
  const approvedWhole = report.partOf !== undefined && session.hasPassed([`approved ${report.partOf}`]);
  const wantsPrompt = call.canPrompt && hosts.ask === "prompt";
  const isUnattended = wantsPrompt && call.origin.headless && !HEADLESS_ASKING_MODES.includes(report.mode ?? "");
  const hostPrompts = approvedWhole || (wantsPrompt && !isUnattended);
  const deadline = Date.now() + 1000 * Math.min(hosts.waitSeconds ?? DEFAULT_WAIT_SECONDS, MAX_WAIT_SECONDS);

  const answers: GateAnswer[] = [];
  const asked: ToolCall[] = [];
  let refusal: string | undefined;
  for (const action of actions) {
    const scope = { ownFolders: ownFoldersIn(host, action, kernel.home), ...checkout };
    const request = {
      action: action.tool === "shell_cmd" ? { shell: shellOf(host, kernel, call.origin.shell), ...action } : action,
      agent: host.name,
      session: report.session,
      callId: report.callId,
      hostSession: session,
      hostPrompts,
      queue: !isUnattended,
      wait: hostPrompts ? 0 : deadline - Date.now(),
      onWait: ({ id, text }: { id: number; text: string }) =>
        hosts.notify && notifyDesktop(`${host.title} waits for approval ${id}`, text),
      gone: call.gone,
    };
    const answer = await gate(kernel, scope, request);
    answers.push(answer);
    if (answer.decision === "ask" && hostPrompts) asked.push(action);
    else if (answer.decision !== "allow") {
      const isUnasked = answer.decision === "ask" && isUnattended;
      if (isUnasked) logUnasked(call, askOf(call, actions, action));
      refusal = isUnasked ? `${questionOf(call, answers)} Nobody is here to ask, so tell the user.` : refusalOf(answer);
      break;
    }
    if (answer.layer === "person") session.note([`approved ${report.callId}`], true);
  }

  const prompts = asked.length > 0 && !approvedWhole;
  // Bookkeeping is never answered for the person: approving a plan and answering a question are theirs to do.
  const isAllowed = actions.length > 0 && refusal === undefined && !prompts;
  const effects = answers.flatMap((answer) => answer.effects);
  const skips = skipsPrompt(call, actions, clearanceOf(isAllowed, effects));
  if (refusal !== undefined) return { kind: "deny", text: refusal };

  const notice = answers.at(-1)?.notice;
  const asks = asked.map((action) => askOf(call, actions, action));
  if (prompts) {
    session.hand(asks);
    return { kind: "ask", text: questionOf(call, answers), notice };
  }
  const reason = "approved: as part of the command that holds it";
  for (const ask of asks) logOutcome(call, ask, { decision: "allow", reason, by: "operator" });
  return { kind: skips ? "allow" : "pass", text: "Allowed by Vanta", notice };
}

/** The person reads this in the prompt. Where there is nobody to ask, the model gets it as the tool's result. */
function questionOf({ host, report }: HookCall, answers: GateAnswer[]): string {
  const reasons = answers.flatMap(({ decision, reason }) => (decision === "ask" ? reason : []));
  if (report.escalates) reasons.push(`it leaves ${host.title}'s sandbox`);
  return `Vanta: ${shown(reasons.join("; "))}. This has not run, and will not without a person's approval.`;
}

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
