// The one way to get an action through: verdict, the operator's policy, a person, hooks, undo, the sandbox, the log.
import { messageOf } from "../platform/errors.ts";
import { describeEffect } from "./describe.ts";
import { unreadable } from "./judge.ts";
import { decideOn, unvouchedCode } from "./permissions/decide.ts";
import type { Decision, Mode } from "./permissions/decision.ts";
import type { OperatorPolicy } from "./permissions/operator-policy.ts";
import type { Subject } from "./permissions/subject.ts";
import type { Verdict } from "./verdict.ts";

export interface GateTerms {
  /** Without one, the operator's settings choose. */
  mode?: Mode;
  /** How long an Ask waits for its answer, in milliseconds; `true` waits until it expires. */
  wait?: number | boolean;
  /** `false` when nobody will answer: an Ask is then returned without being queued. */
  queue?: boolean;
  /** The caller has no sandbox to run it in, so code that the kernel cannot read is an Ask. */
  unsandboxed?: boolean;
  /** The caller's own reason to ask a person. No rule and no mode answers it. */
  doubt?: string;
}

/** A request in the approval queue. */
export interface Queued {
  status: "pending" | "approved" | "denied" | "expired";
  /** `byPolicy`: a new rule has settled it, and not a person. `once`: the yes covers nothing more. */
  answer?: { note?: string; byPolicy?: boolean; once?: boolean };
}

/** A decision, with the request that was queued for it or that a person answered. */
export type GateOutcome<Approval> = Decision & { approval?: Approval };

/** What undo holds for an action. */
export interface WayBack {
  /** Why there is none. */
  missing?: string;
  /** What it does not cover. */
  partial?: string;
  settle(answer: "runs" | "prompts" | "stopped"): void;
}

/** One reading of the action, and all that the gate can do about it. The gate itself touches nothing. */
export interface Attempt<Approval extends Queued, Answer> {
  subject: Subject;
  policy: OperatorPolicy;
  /** The host shows its own prompt for an Ask, so the action may run without coming back here. */
  hostPrompts: boolean;
  /** Why the agent may do nothing for now. */
  pause(): string | undefined;
  /** Each uses up a person's answer to this very action, if there is one. */
  takeGrant(): Approval | undefined;
  takeDenial(): Approval | undefined;
  enqueue(question: Decision): Approval;
  waitFor(approval: Approval, milliseconds: number): Promise<Approval>;
  /** Why it may not run, where the sandbox is required and would not hold it. */
  sandboxRefusal(): string | undefined;
  /** What only a person can open in the sandbox for it. */
  sandboxQuestion(): string | undefined;
  /** Runs the PreToolUse hooks, and gives the reason when one refuses. */
  runHooks(): Promise<string | undefined>;
  prepareUndo(): Promise<WayBack>;
  /** Tells the session that the action may run from now on, and what a yes to it has granted or will grant. */
  expect(outcome: Decision): void;
  /** Throws when the log cannot be written. */
  log(outcome: GateOutcome<Approval>): Answer;
}

/** Never throws: every failure is a refusal that names its cause. */
export async function passGate<Approval extends Queued, Answer>(
  read: () => Promise<Attempt<Approval, Answer>>,
  terms: GateTerms,
): Promise<Answer | (Verdict & Decision)> {
  const deadline = Date.now() + (terms.wait === true ? Number.POSITIVE_INFINITY : Number(terms.wait ?? 0));
  let verdict: Verdict | undefined;
  try {
    for (;;) {
      // Read afresh after an approval too: the disk and the policy may have changed while it waited.
      const attempt = await read();
      verdict = attempt.subject.verdict;
      const [{ decision, approval }, answer] = await decideAndLog(attempt, terms);
      if (decision !== "ask" || !approval || Date.now() >= deadline) return answer;
      const asked = await attempt.waitFor(approval, deadline - Date.now());
      if (asked.status === "pending") return answer;
      if (asked.status !== "approved" && !asked.answer?.byPolicy) return attempt.log(refusalOf(asked));
    }
  } catch (error) {
    const reason = `refused because the gate failed: ${messageOf(error)}`;
    return { ...(verdict ?? unreadable(reason)), decision: "deny", layer: "kernel", reason };
  }
}

async function decideAndLog<Approval extends Queued, Answer>(
  attempt: Attempt<Approval, Answer>,
  terms: GateTerms,
): Promise<[GateOutcome<Approval>, Answer]> {
  const mayRun = ({ decision }: Decision): boolean =>
    decision === "allow" || (decision === "ask" && attempt.hostPrompts);
  const paused = (): GateOutcome<Approval> | undefined => {
    const reason = attempt.pause();
    return reason === undefined ? undefined : { decision: "deny", layer: "pause", reason };
  };
  let outcome = paused() ?? orAnswered(attempt, permission(attempt, terms));
  const refusal = mayRun(outcome) ? await attempt.runHooks() : undefined;
  if (refusal !== undefined) outcome = { decision: "deny", layer: "hook", reason: refusal };

  const wayBack = outcome.decision === "deny" ? undefined : await attempt.prepareUndo();
  let next: Parameters<WayBack["settle"]>[0] = "stopped";
  try {
    // Hooks and copies take time, in which the operator may have paused.
    if (wayBack) outcome = paused() ?? withWayBack(attempt, outcome, wayBack);
    if (outcome.decision === "ask" && !attempt.hostPrompts && terms.queue !== false) {
      outcome = { ...outcome, approval: attempt.enqueue(outcome) };
    }
    if (mayRun(outcome)) attempt.expect(outcome);
    const answer = attempt.log(outcome);
    if (mayRun(outcome)) next = outcome.decision === "allow" ? "runs" : "prompts";
    return [outcome, answer];
  } finally {
    wayBack?.settle(next);
  }
}

/** What the operator's policy and the sandbox say, before any person. */
function permission(attempt: Attempt<Queued, unknown>, { mode, unsandboxed, doubt }: GateTerms): Decision {
  const { policy, subject } = attempt;
  const permitted = decideOn(policy, subject, mode);
  if (permitted.decision === "deny") return permitted;
  const refusal = attempt.sandboxRefusal();
  if (refusal !== undefined) return { decision: "deny", layer: "sandbox", reason: refusal };
  const asking = (layer: Decision["layer"], why: string): Decision => {
    const reason = permitted.decision === "ask" ? `${permitted.reason}; ${why}` : why;
    return { ...permitted, decision: "ask", layer, reason };
  };
  const opening = attempt.sandboxQuestion();
  if (opening !== undefined) return asking("sandbox", opening);
  if (doubt !== undefined) return asking("kernel", doubt);
  const [unread = -1] = unsandboxed && permitted.decision === "allow" ? unvouchedCode(policy, subject) : [];
  const code = subject.verdict.effects[unread];
  if (!code) return permitted;
  return {
    ...permitted,
    decision: "ask",
    layer: "kernel",
    reason: `${describeEffect(code)}, with no sandbox to hold it`,
  };
}

/** Only an Ask can be lifted by an approval. A denial that came after the caller's wait had ended reaches it here. */
function orAnswered<Approval extends Queued>(
  attempt: Attempt<Approval, unknown>,
  decision: Decision,
): GateOutcome<Approval> {
  if (decision.decision === "allow" || attempt.subject.verdict.risk === "block") return decision;
  const denial = attempt.takeDenial();
  if (denial) return refusalOf(denial);
  const approval = decision.decision === "ask" ? attempt.takeGrant() : undefined;
  if (!approval) return decision;
  const grants = approval.answer?.once ? undefined : decision.grants;
  return { ...decision, decision: "allow", layer: "person", reason: answerOf(approval), approval, grants };
}

/** Allow is a promise that the change can be taken back. Where it cannot, a person decides, and is told so. */
function withWayBack<Approval extends Queued>(
  attempt: Attempt<Approval, unknown>,
  outcome: GateOutcome<Approval>,
  { missing, partial }: WayBack,
): GateOutcome<Approval> {
  // What cannot be read passes only where the whole project is checkpointed.
  const lack = missing ?? (outcome.covers?.includes("containable") ? partial : undefined);
  const warning = lack && `cannot be undone: ${lack}`;
  if (outcome.decision === "ask") {
    const gap = warning ?? partial;
    return gap ? { ...outcome, reason: `${outcome.reason}; ${gap}` } : outcome;
  }
  if (!warning || outcome.layer === "person") return outcome;
  return orAnswered(attempt, { decision: "ask", layer: "undo", reason: warning });
}

export function answerOf({ status, answer }: Queued): string {
  if (!answer) return "nobody answered before the request expired";
  return `${status} by the operator${answer.note ? `: ${answer.note}` : ""}`;
}

const refusalOf = <Approval extends Queued>(approval: Approval): GateOutcome<Approval> => ({
  decision: "deny",
  layer: approval.status === "denied" ? "person" : "kernel",
  reason: answerOf(approval),
  approval,
});
