// Hands the gate the kernel's parts: the reader, the policy, the queue, hooks, undo, the session and the log.
import type { Action } from "../core/action.ts";
import { type Attempt, type GateTerms, passGate } from "../core/gate.ts";
import { decideOn, withReadable } from "../core/permissions/decide.ts";
import type { Decision } from "../core/permissions/decision.ts";
import { impliedCall } from "../core/permissions/subject.ts";
import type { Verdict } from "../core/verdict.ts";
import type { Approval } from "../ledgers/approvals.ts";
import { VantaError } from "../platform/errors.ts";
import type { Policy } from "../settings/policy.ts";
import type { Assessor } from "./assessor.ts";
import type { Containment } from "./containment/containment.ts";
import { eventOf, fingerprintOf, type Judged, judgeAction, subjectOf } from "./judge.ts";
import { describePause, type Pauses } from "./pauses.ts";
import type { Permissions } from "./permissions.ts";
import type { Checkout } from "./project.ts";
import type { ApprovalRequest, GateAnswer, GateOptions } from "./protocol.ts";
import { type Queue, rowOf } from "./queue.ts";
import { detailOf } from "./queue-detail.ts";
import type { Session } from "./session.ts";
import type { Sessions } from "./sessions.ts";
import { NOTHING_AT_STAKE, type Undo } from "./undo.ts";

export interface GateParts {
  assessor: Assessor;
  containment: Pick<Containment, "question" | "admit" | "holdsTightly" | "refusal">;
  pauses: Pick<Pauses, "holding" | "standing">;
  permissions: Permissions;
  queue: Queue;
  sessions: Sessions;
  undo: Undo;
}

export interface GateRequest extends GateOptions, GateTerms {
  action: Action;
  hostPrompts?: boolean;
  /** Whether the host will run the command in a sandbox of its own. */
  inHostSandbox?: () => boolean;
  /** False where the host would not show its prompt after all. The Ask then waits in the queue. */
  promptHolds?: (verdict: Verdict) => boolean;
  /** The session of a host agent, whose hook has already found it. */
  hostSession?: Session;
  /** Folders of the host's own that the call may read. */
  readableFolders?: string[];
  /** Nobody is at the agent's prompt, so its request may have to last the night. */
  isUnattended?: boolean;
  /** The caller will only read, whatever the action says. Undo would otherwise wait for changes, and blame it for others'. */
  changesNothing?: boolean;
  /** Called when an Ask starts to wait in the queue. */
  onWait?: (approval: Approval) => void;
  /** Aborts when the caller has gone, so that an approval is kept for its retry. */
  gone?: () => AbortSignal;
}

type Answered = Approval & Pick<ApprovalRequest, "answer">;

/** Reads a request's action as the next one of its session. */
export function judgeRequest(
  { assessor, sessions }: Pick<GateParts, "assessor" | "sessions">,
  checkout: Checkout,
  request: GateRequest,
): Promise<Judged> {
  const session = request.hostSession ?? sessions.inProject(checkout, request.session, request.agent);
  return judgeAction(assessor, checkout, request.action, session);
}

/** Never throws. */
export const gate = (parts: GateParts, checkout: Checkout, request: GateRequest): Promise<GateAnswer> =>
  passGate(async () => attemptOf(parts, await judgeRequest(parts, checkout, request), request), request);

/** Queues an Ask ahead of time, so that the gate lets it through once it is approved. */
export async function propose(parts: GateParts, checkout: Checkout, request: GateRequest): Promise<Approval> {
  const judged = await judgeRequest(parts, checkout, request);
  const attempt = attemptOf(parts, judged, { ...request, contain: undefined });
  const decision = decideOn(attempt.policy, attempt.subject, request.mode);
  if (decision.decision === "ask" || (decision.decision === "allow" && judged.verdict.risk === "ask")) {
    const reason = decision.decision === "ask" ? decision.reason : judged.verdict.reason;
    const question: Decision = { ...decision, decision: "ask", reason };
    const approval = attempt.enqueue(question);
    attempt.log({ ...question, approval });
    return rowOf(approval);
  }
  judged.project.log(eventOf("assess", judged, request));
  if (decision.decision === "deny") throw new VantaError("forbidden", `blocked: ${decision.reason}`);
  throw new VantaError("conflict", `this needs no approval: ${decision.reason}`);
}

function attemptOf(parts: GateParts, judged: Judged, given: GateRequest): Attempt<Answered, GateAnswer> {
  const request = given.promptHolds?.(judged.verdict) === false ? { ...given, hostPrompts: false } : given;
  const { queue, permissions, undo, containment } = parts;
  const { project, root, call, text, verdict } = judged;
  const { agent, session, callId, mode, unsandboxed } = request;
  const policy = withReadable(judged.session.withOwnRules(permissions.policy(judged)), request.readableFolders);
  const subject = subjectOf(judged);
  subject.isContained = () => containment.holdsTightly(judged, request);
  let isRetry = false;
  let known: string | undefined;
  const fingerprint = (): string => {
    if (known === undefined) {
      known = fingerprintOf(judged);
      queue.adopt(project, judged, known);
    }
    return known;
  };
  return {
    subject,
    policy,
    hostPrompts: request.hostPrompts === true,
    pause() {
      const pause = parts.pauses.holding(judged, session);
      return pause && describePause(pause);
    },
    takeGrant: () => queue.takeGrant(project, fingerprint()),
    takeDenial: () => queue.takeDenial(project, fingerprint(), session),
    enqueue({ reason, layer, grants }) {
      const action = { root, cwd: call.cwd, tool: call.tool, text, detail: detailOf(call), verdict };
      const question = {
        ...action,
        risk: "ask" as const,
        reason,
        layer,
        grants,
        agent,
        session,
        sessionKey: judged.session.key,
        mode,
        unsandboxed,
      };
      const now = Date.now();
      const { expireMinutes, unattendedMinutes } = policy.settings.approvals;
      const isUnattended = request.isUnattended || parts.pauses.standing.awaySince !== undefined;
      const lifetime = Math.ceil((isUnattended ? unattendedMinutes : expireMinutes) * 60_000);
      const asked = queue.ask(project, question, fingerprint(), lifetime);
      isRetry = asked.createdAt < now;
      return asked;
    },
    waitFor(approval, milliseconds) {
      request.onWait?.(approval);
      return queue.wait(project, approval.id, milliseconds, request.gone?.(), session);
    },
    sandboxRefusal: () => policy.settings.sandbox && containment.refusal(judged, request),
    sandboxQuestion: () => containment.question(judged, request),
    runHooks: () => runHooks(permissions, policy, judged, request),
    async prepareUndo() {
      const caller = { agent, session, callId, viaHost: request.hostSession !== undefined };
      return request.changesNothing ? NOTHING_AT_STAKE : undo.prepare(judged, caller);
    },
    expect: (outcome) => judged.session.expect(call, callId, judged.next, outcome),
    log(outcome) {
      const held = containment.admit(judged, request, outcome);
      project.log(
        Object.assign(eventOf("gate", judged, request, outcome), {
          contained: held?.contained,
          retry: (isRetry && outcome.decision === "ask") || undefined,
        }),
      );
      // Not a spread: one that gains keys is slow in V8, and every action passes here.
      return Object.assign({}, verdict, outcome, held, { approval: outcome.approval && rowOf(outcome.approval) });
    },
  };
}

async function runHooks(
  permissions: Permissions,
  { hooks }: Policy,
  judged: Judged,
  { agent, session, sessionType, maintenance }: GateRequest,
): Promise<string | undefined> {
  if (!hooks.all.some(({ event }) => event === "PreToolUse")) return undefined;
  const { tool, input: args } = impliedCall(subjectOf(judged)) ?? judged.call;
  const context = { agent, sessionId: session, sessionType, maintenance, cwd: judged.call.cwd };
  const input = { event: "PreToolUse" as const, tool, args, ...context };
  return (await permissions.hooks.fire(judged, input, judged.session, hooks)).blocked;
}
