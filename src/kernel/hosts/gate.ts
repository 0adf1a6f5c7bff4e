// A host agent's tool call on its way through the gate, and what the host is told.
import type { ToolCall } from "../../core/action.ts";
import type { Effect } from "../../core/effect.ts";
import { fieldsOf } from "../../core/phrase.ts";
import type { Verdict } from "../../core/verdict.ts";
import { asksInMode, mayDoubt } from "../../hosts/claude-prompt.ts";
import { HOOK_SECONDS } from "../../hosts/host.ts";
import { ownFoldersIn, readableFoldersIn } from "../../hosts/own-folders.ts";
import { shellOf } from "../../hosts/shells.ts";
import { targetVariablesOf } from "../../hosts/variables.ts";
import { mayHaveBuiltInRule } from "../../hosts/wrapping.ts";
import type { Approval } from "../../ledgers/approvals.ts";
import { readsSecret } from "../../secrets/revealed.ts";
import { canScreenFailures, withOriginal, wrappedCommand } from "../containment/wrapper.ts";
import { gate } from "../gate.ts";
import { addedFoldersOf } from "../host-choices/added-folders.ts";
import { isUnattended } from "../host-choices/attendance.ts";
import { watchForSavedRules } from "../host-choices/saved-rules.ts";
import { describePause } from "../pauses.ts";
import type { GateAnswer } from "../protocol.ts";
import { askOf, logOutcome } from "./asks.ts";
import { actorOf, type HookAnswer, type HookCall, keyOf, shown, toolCallsOf } from "./call.ts";
import { commandOf, runsInHostSandbox, wrappingFor } from "./containing.ts";
import { notifyDesktop } from "./notify.ts";
import { clearanceOf, skipsPrompt } from "./prompts.ts";
import { noteApproved, takeApproved } from "./retry.ts";

const DEFAULT_WAIT_SECONDS = 120;
const MAX_WAIT_SECONDS = HOOK_SECONDS - 60;

/** Where an Ask goes. */
interface AskRoute {
  /** Whether an Ask with these effects needs no place in the queue: the host prompts for it, or it has its answer. */
  bypassesQueue?(effects: readonly Effect[]): boolean;
  /** How the person has already approved it, if they have. */
  approvedAs?: string;
  /** The host has a prompt, but nobody is at it. To wait is then of use only if a phone can answer. */
  isPromptless?: boolean;
}

function askRouteOf(call: HookCall, actions: ToolCall[]): AskRoute {
  const { kernel, checkout, host, report, session, origin, isOwnHook } = call;
  if (report.partOf !== undefined && session.hasPassed([`approved ${report.partOf}`])) {
    return { bypassesQueue: () => true, approvedAs: "part of the command that holds it" };
  }
  const isApproved = takeApproved(call, actions);
  if (isApproved) return { bypassesQueue: isApproved, approvedAs: "the retry of a command that failed in the sandbox" };
  if (kernel.pauses.standing.awaySince !== undefined) return {};
  if (!isOwnHook || !host.answers.ask || kernel.permissions.settings(checkout).hosts.ask === "queue") return {};
  if (isUnattended(call)) return { isPromptless: true };
  if (host.name !== "claude" || asksInMode(report.mode)) return { bypassesQueue: () => true };
  if (origin.headless) return { isPromptless: true };
  return { bypassesQueue: (effects) => !mayDoubt(fieldsOf(report.input).command, effects, checkout.root) };
}

/** One of the actions that a call stands for, with what the gate has said of it. */
interface Gated {
  action: ToolCall;
  answer: GateAnswer;
  /** The action as the host is to run it, where that differs. */
  rewritten?: ToolCall;
}

const isApprovedNow = ({ layer, decision }: GateAnswer): boolean => layer === "person" && decision === "allow";

async function gateAction(call: HookCall, action: ToolCall, route: AskRoute, deadline: number): Promise<Gated> {
  const { kernel, host, report, session, checkout, origin } = call;
  const command = commandOf(action);
  const wrapping = wrappingFor(call, action);
  const isScreened = wrapping === "setting" && canScreenFailures;
  const showsFailures = host.keepsFailures && !isScreened ? ("on-failure" as const) : undefined;
  const unmaskedOutput = host.answers.replace ? showsFailures : true;
  const shell =
    command === undefined
      ? undefined
      : { ...shellOf(host, kernel, origin.shell), variables: targetVariablesOf(origin.pid) };
  const request = {
    action: { shell, unmaskedOutput, ...action },
    agent: host.name,
    session: report.session,
    callId: report.callId,
    hostSession: session,
    readableFolders: readableFoldersIn(host, action, kernel.home),
    hostPrompts: route.bypassesQueue !== undefined,
    promptHolds: ({ effects }: Verdict) => route.bypassesQueue?.(effects) === true,
    isUnattended: route.isPromptless || isUnattended(call),
    wait: deadline - Date.now(),
    contain: wrapping === "setting" || wrapping === "rewrite" ? ("unread" as const) : undefined,
    inHostSandbox: () => runsInHostSandbox(call, action),
    unsandboxed: wrapping === "overridden" || undefined,
    onWait({ id, text }: Approval): void {
      const { notify } = kernel.permissions.settings(checkout).hosts;
      if (notify) notifyDesktop(`${host.title} waits for approval ${id} in vanta cockpit`, text);
    },
    gone: call.gone,
  };
  const ownFolders = [...ownFoldersIn(host, action, kernel.home), ...addedFoldersOf(call)];
  const answer = await gate(kernel, { ownFolders, ...checkout }, request);
  if (host.keepsFailures && command !== undefined) {
    const { root } = checkout;
    kernel.containment.failures.expect({ command, root, ...actorOf(call), readsSecret: readsSecret(answer) });
  }
  if (isApprovedNow(answer)) {
    session.note([`approved ${report.callId}`], true);
    noteApproved(call, action, answer.effects);
  }
  if (wrapping !== "rewrite" || !answer.ticket || command === undefined) return { action, answer };
  const wrapped = wrappedCommand(kernel.vantaHome, answer.ticket, command, shell?.name === "bash" ? "bash" : undefined);
  const input = { command: mayHaveBuiltInRule(host, command) ? withOriginal(wrapped, command) : wrapped };
  return { action, answer, rewritten: { ...action, input } };
}

export async function gateTool(call: HookCall): Promise<HookAnswer> {
  const { kernel, host, report, session, checkout } = call;
  const actions = toolCallsOf(call);
  // Bookkeeping never reaches the gate, and can start a sub-agent.
  const pause = actions.length === 0 ? kernel.pauses.holding(checkout, report.session) : undefined;
  if (pause) return { kind: "deny", text: `Vanta did not run this, as ${shown(describePause(pause))}.` };
  const route = askRouteOf(call, actions);
  const usualWait = route.isPromptless && !kernel.notifier.takesAnswers ? 0 : DEFAULT_WAIT_SECONDS;
  const { waitSeconds = usualWait } = kernel.permissions.settings(checkout).hosts;
  const deadline = Date.now() + 1000 * Math.min(waitSeconds, MAX_WAIT_SECONDS);

  const gated: Gated[] = [];
  for (const action of actions) {
    const each = await gateAction(call, action, route, deadline);
    gated.push(each);
    const { decision, approval } = each.answer;
    if (decision === "allow" || (decision === "ask" && !approval && route.bypassesQueue)) continue;
    skipsPrompt(call, actions, clearanceOf(false, []));
    return { kind: "deny", text: refusalOf(each.answer) };
  }

  const answers = gated.map(({ answer }) => answer);
  const asks = gated.flatMap(({ action, answer }) => (answer.decision === "ask" ? askOf(call, actions, action) : []));
  const prompts = asks.length > 0 && route.approvedAs === undefined;
  const toRun = gated.map(({ action, rewritten }) => rewritten ?? action);
  const holdsStill = ({ effects }: GateAnswer): boolean =>
    !!route.approvedAs && route.bypassesQueue?.(effects) === true;
  const approved = answers.some((answer) => isApprovedNow(answer) || holdsStill(answer));
  // Bookkeeping is never answered for the person: approving a plan and answering a question are theirs to do.
  const skips = skipsPrompt(call, toRun, { ...clearanceOf(actions.length > 0 && !prompts, answers), approved });
  const command = gated[0]?.rewritten && commandOf(gated[0].rewritten);
  const rewrite = command ? host.answers.rewrite?.(fieldsOf(report.input), command) : undefined;
  session.note([`reads a secret ${keyOf(report, actions)}`], answers.some(readsSecret));
  const notice = answers.at(-1)?.notice;
  if (prompts) {
    session.hand(asks);
    watchForSavedRules(call);
    return { kind: "ask", text: questionOf(call, answers), notice, rewrite };
  }
  const reason = `approved: as ${route.approvedAs}`;
  for (const ask of asks) logOutcome(call, ask, { decision: "allow", reason, by: "operator" });
  return { kind: skips ? "allow" : "pass", text: "Allowed by Vanta", notice, rewrite };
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
  if (layer === "pause") return `Vanta did not run this, as ${why}`;
  if (layer === "person") return `Vanta did not run this. It was ${why} Do not try to get the same result another way.`;
  const verb = risk === "block" ? "blocked" : "refused";
  return `Vanta ${verb} this: ${why} Do not try to get around it: take a safer way, or tell the user what you need.`;
}
