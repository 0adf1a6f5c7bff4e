import { resolve } from "node:path";
import type { AuditEvent } from "../audit/event.ts";
import { type Action, type ToolCall, toCall } from "../core/action.ts";
import type { Decision } from "../core/permissions/decision.ts";
import { bareText, describeCall, fieldsOf, TOLD_BY_TEXT } from "../core/phrase.ts";
import type { Verdict } from "../core/verdict.ts";
import type { Approval } from "../ledgers/approvals.ts";
import { sha256 } from "../platform/hash.ts";
import type { Kernel } from "./kernel.ts";
import type { Checkout } from "./project.ts";
import type { GateOptions } from "./protocol.ts";

/** An action with the kernel's verdict on it: the one analysis that everything after it works from. */
export interface Judged extends Checkout {
  call: ToolCall & { cwd: string };
  /** The action in words, without file contents. */
  text: string;
  verdict: Verdict;
}

/** What the gate made of a verdict, with the request that it queued or that a person answered. */
export type Outcome = Decision & { approval?: Approval };

export async function judge(kernel: Kernel, checkout: Checkout, action: Action): Promise<Judged> {
  const { project, root } = checkout;
  const call = { ...toCall(action), cwd: resolve(root, action.cwd ?? "") };
  const text = describeCall(call);
  return { project, root, call, text, verdict: await kernel.assessor.assess(checkout, call, text.length) };
}

const MAX_DETAIL = 16_384;

/** The input that an action's text leaves out, for the person who is asked about it. */
export function detailOf({ call }: Judged): string | undefined {
  if (TOLD_BY_TEXT.has(call.tool)) return undefined;
  const { path: _, ...fields } = fieldsOf(call.input);
  const lines = Object.entries(fields).map(([name, value]) =>
    typeof value === "string" && value.includes("\n") ? `${name}:\n${value}` : `${name}: ${JSON.stringify(value)}`,
  );
  const detail = lines.join("\n");
  const cut = detail.length - MAX_DETAIL;
  return cut > 0 ? `${detail.slice(0, MAX_DETAIL)}\n… and ${cut} more characters` : detail || undefined;
}

/** Equal for the same action with the same effects in the same folder. */
export function fingerprintOf({ project, call, text, verdict }: Judged): string {
  const action = TOLD_BY_TEXT.has(call.tool) ? bareText(text) : [call.tool, call.input];
  const effects = verdict.effects.map((effect) => ({ ...effect, span: undefined }));
  return sha256(JSON.stringify([project.id, call.cwd, action, effects]));
}

export function eventOf(
  kind: "assess" | "gate",
  { call, text, verdict, project }: Judged,
  { agent, session }: GateOptions,
  outcome?: Outcome,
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
    approval: outcome?.approval?.id,
  };
}
