import { resolve } from "node:path";
import type { AuditEvent } from "../audit/event.ts";
import { type Action, OWN_TOOL, type ToolCall, toCall } from "../core/action.ts";
import type { GateOutcome } from "../core/gate.ts";
import type { Lesson } from "../core/memory.ts";
import type { Subject } from "../core/permissions/subject.ts";
import { bareText, describeCall, TOLD_BY_TEXT } from "../core/phrase.ts";
import type { Verdict } from "../core/verdict.ts";
import type { Approval } from "../ledgers/approvals.ts";
import { VantaError } from "../platform/errors.ts";
import { sha256 } from "../platform/hash.ts";
import { MAX_TEXT } from "../reader/limits.ts";
import type { Assessor } from "./assessor.ts";
import type { Checkout } from "./project.ts";
import type { GateOptions } from "./protocol.ts";
import type { Session } from "./session.ts";
import { isCommit, outwardOf } from "./story/marks.ts";

/** An action with the kernel's verdict on it: the one analysis that everything after it works from. */
export interface Judged extends Checkout {
  call: ToolCall & { cwd: string };
  /** The action in words, without file contents. */
  text: string;
  verdict: Verdict;
  session: Session;
  /** What the session will know once the action has run. */
  next?: Lesson;
}

export async function judgeAction(
  assessor: Assessor,
  checkout: Checkout,
  action: Action,
  session: Session,
): Promise<Judged> {
  const { project, root, ownFolders } = checkout;
  const call = { ...toCall(action), cwd: resolve(root, action.cwd ?? "") };
  const text = describeCall(call);
  if (text.length > MAX_TEXT) {
    // Nobody can review such a text, and to queue it would hold up other agents.
    const reason = "the action is longer than 1 MiB; put long text in a file, and name the file";
    project.log({ kind: "gate", event: text, tool: call.tool, decision: "deny", layer: "kernel", reason });
    throw new VantaError("too-large", reason);
  }
  const size = OWN_TOOL.test(call.tool) ? text.length : sizeOf(call.input);
  const { verdict, next } = await assessor.assessIn(session.memory, checkout, call, size);
  return { project, root, ownFolders, session, call, text, verdict, next };
}

/** Roughly how much there is to read in an input, counted only as far as it matters. */
function sizeOf(input: unknown): number {
  let size = 0;
  const pending = [input];
  while (pending.length > 0 && size <= MAX_TEXT) {
    const value = pending.pop();
    size += typeof value === "string" ? value.length : 8;
    if (typeof value === "object" && value !== null) for (const inner of Object.values(value)) pending.push(inner);
  }
  return size;
}

export const subjectOf = ({ call, text, verdict, session }: Judged): Subject => ({
  tool: call.tool,
  text,
  verdict,
  inSession: session.memory !== undefined,
});

/** Equal for the same action with the same effects in the same folder, while it would lose no more than it did. */
export function fingerprintOf({ project, call, text, verdict }: Judged): string {
  const action = TOLD_BY_TEXT.has(call.tool) ? bareText(text) : [call.tool, call.input];
  const effects = verdict.effects.map((effect) => ({ ...effect, span: undefined }));
  const losses = verdict.findings.flatMap(({ unsaved }) => unsaved ?? []);
  return sha256(JSON.stringify([project.id, call.cwd, action, effects, losses]));
}

export function eventOf(
  kind: "assess" | "gate",
  { call, text, verdict, project }: Judged,
  { agent, session }: GateOptions,
  outcome?: GateOutcome<Approval>,
): AuditEvent {
  const { risk, rule, findings } = verdict;
  const cwd = call.cwd === project.root ? undefined : call.cwd;
  return {
    kind,
    event: text,
    tool: call.tool,
    cwd,
    risk,
    rule,
    span: findings[0]?.span,
    reason: (outcome ?? verdict).reason,
    agent,
    session,
    decision: outcome?.decision,
    layer: outcome?.layer,
    covers: outcome?.covers?.join(" "),
    approval: outcome?.approval?.id,
    outward: outcome && outwardOf(verdict.effects),
    commits: (outcome && verdict.effects.some(isCommit)) || undefined,
  };
}
