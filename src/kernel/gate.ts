import type { Action } from "../core/action.ts";
import { describeEffect } from "../core/describe.ts";
import { unreadable } from "../core/judge.ts";
import type { Decision } from "../core/permissions/decision.ts";
import type { Approval } from "../ledgers/approvals.ts";
import { messageOf, VantaError } from "../platform/errors.ts";
import { detailOf, eventOf, fingerprintOf, type Judged, judge, type Outcome } from "./judge.ts";
import type { Kernel } from "./kernel.ts";
import type { Checkout } from "./project.ts";
import type { ApprovalRequest, GateAnswer, GateOptions } from "./protocol.ts";
import { rowOf } from "./queue.ts";

export interface GateRequest extends GateOptions {
  action: Action;
  /** The host shows its own prompt for an Ask, so the action may run without coming back here. */
  hostPrompts?: boolean;
  /** Called when an Ask starts to wait in the queue. */
  onWait?: (approval: Approval) => void;
  /** Aborts when the caller has gone, so that an approval is kept for its retry. */
  gone?: () => AbortSignal;
}

/** The one way to get an action through: verdict, permissions, a person, hooks, an undo copy, the log. Never throws. */
export async function gate(kernel: Kernel, checkout: Checkout, request: GateRequest): Promise<GateAnswer> {
  const deadline = Date.now() + (request.wait === true ? Number.POSITIVE_INFINITY : Number(request.wait ?? 0));
  let judged: Judged | undefined;
  try {
    for (;;) {
      // Judged afresh after an approval too: the disk and the policy may have changed while it waited.
      judged = await judge(kernel, checkout, request.action);
      const outcome = await decide(kernel, judged, request);
      const answer = logged(judged, request, outcome);
      if (outcome.decision !== "ask" || !outcome.approval || Date.now() >= deadline) return answer;

      request.onWait?.(outcome.approval);
      const asked = await kernel.queue.wait(
        checkout.project,
        outcome.approval.id,
        deadline - Date.now(),
        request.gone?.(),
      );
      if (asked.status === "pending") return answer;
      if (asked.status !== "approved") return logged(judged, request, refusalOf(asked));
    }
  } catch (error) {
    const reason = `refused because the gate failed: ${messageOf(error)}`;
    return { ...(judged?.verdict ?? unreadable(reason)), decision: "deny", layer: "kernel", reason };
  }
}

/** Queues an Ask ahead of time, so that the gate lets it through once it is approved. */
export async function propose(kernel: Kernel, checkout: Checkout, request: GateRequest): Promise<Approval> {
  const judged = await judge(kernel, checkout, request.action);
  const decision = kernel.permissions.decide(judged, request.mode);
  if (decision.decision === "ask" || (decision.decision === "allow" && judged.verdict.risk === "ask")) {
    const reason = decision.decision === "ask" ? decision.reason : judged.verdict.reason;
    const approval = enqueue(kernel, judged, request, reason);
    logged(judged, request, { ...decision, decision: "ask", reason, approval });
    return rowOf(approval);
  }
  judged.project.log(eventOf("assess", judged, request));
  if (decision.decision === "deny") throw new VantaError("forbidden", `blocked: ${decision.reason}`);
  throw new VantaError("conflict", `this needs no approval: ${decision.reason}`);
}

async function decide(kernel: Kernel, judged: Judged, request: GateRequest): Promise<Outcome> {
  const permitted = kernel.permissions.decide(judged, request.mode);
  let outcome = orGranted(kernel, judged, request.unsandboxed ? withoutSandbox(kernel, judged, permitted) : permitted);
  if (outcome.decision === "allow" || (outcome.decision === "ask" && request.hostPrompts)) {
    const refusal = await kernel.permissions.beforeTool(judged, request);
    if (refusal !== undefined) return { decision: "deny", layer: "hook", reason: refusal };
    const noCopy = await kernel.undo.keepCopy(judged, request);
    if (noCopy !== undefined && outcome.decision === "allow" && outcome.layer !== "person") {
      outcome = orGranted(kernel, judged, { decision: "ask", layer: "undo", reason: noCopy });
    }
  }
  if (outcome.decision !== "ask" || request.hostPrompts || request.queue === false) return outcome;
  const waiting = kernel.queue.matching(fingerprintOf(judged), "pending");
  return { ...outcome, approval: waiting ?? enqueue(kernel, judged, request, outcome.reason) };
}

function withoutSandbox(kernel: Kernel, judged: Judged, permitted: Decision): Decision {
  const unread = permitted.decision === "allow" && kernel.permissions.unvouchedCode(judged);
  if (!unread) return permitted;
  return {
    ...permitted,
    decision: "ask",
    layer: "kernel",
    reason: `${describeEffect(unread)}, with no sandbox to hold it`,
  };
}

/** Only an Ask can be lifted by an approval, and doing so uses the approval up. */
function orGranted(kernel: Kernel, judged: Judged, decision: Decision): Outcome {
  const approval = decision.decision === "ask" && kernel.queue.takeGrant(judged.project, fingerprintOf(judged));
  return approval
    ? { ...decision, decision: "allow", layer: "person", reason: answerOf(approval), approval }
    : decision;
}

function enqueue(kernel: Kernel, judged: Judged, request: GateRequest, reason: string): ApprovalRequest {
  const { project, root, call, text, verdict } = judged;
  const { agent, session, unsandboxed } = request;
  const asked = {
    root,
    cwd: call.cwd,
    tool: call.tool,
    agent,
    session,
    unsandboxed,
    detail: detailOf(judged),
    verdict,
  };
  const lifetime = kernel.permissions.approvalLifetime(judged);
  return kernel.queue.add(project, { text, risk: "ask", reason, ...asked }, fingerprintOf(judged), lifetime);
}

function answerOf({ status, answer }: Approval & Partial<ApprovalRequest>): string {
  if (!answer) return "nobody answered before the request expired";
  return `${status} by the operator${answer.note ? `: ${answer.note}` : ""}`;
}

const refusalOf = (approval: Approval): Outcome => ({
  decision: "deny",
  layer: approval.status === "denied" ? "person" : "kernel",
  reason: answerOf(approval),
  approval,
});

function logged(judged: Judged, request: GateRequest, outcome: Outcome): GateAnswer {
  judged.project.log(eventOf("gate", judged, request, outcome));
  // Not a spread: one that gains keys is slow in V8, and every action passes here.
  return Object.assign({}, judged.verdict, outcome, { approval: outcome.approval && rowOf(outcome.approval) });
}
