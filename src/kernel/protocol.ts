// The JSON that the kernel's API takes and gives. Types only, so that the cockpit can import it.

import type { AuditEntry } from "../audit/event.ts";
import type { Grant } from "../core/memory.ts";
import type { Decision, Layer, Mode } from "../core/permissions/decision.ts";
import type { Verdict } from "../core/verdict.ts";
import type { Approval } from "../ledgers/approvals.ts";
import type { Asker } from "./story/protocol.ts";

export interface Status {
  status: "ready";
  version: string;
  pid: number;
  url: string;
  /** Whether a person started it, with `vanta serve`. */
  foreground: boolean;
  /** The caller's project; without a token, the one that `vanta serve` was started in. */
  root: string | null;
  counts: { pending_approvals: number; active_goals?: number; active_loops?: number; events?: number };
  /** Ledger rows that cannot be read. Only a caller with a token sees them. */
  problems?: string[];
  /** The pauses that hold all agents, or some of this project's. Only a caller with a token sees them. */
  pauses?: Pause[];
}

/** What may stand beside the action's own fields in the body of `POST /api/gate`. */
export interface GateOptions {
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
  /** Which commands the caller runs in the sandbox: all of them, or those that run unread code. */
  contain?: "always" | "unread";
  agent?: string;
  /** Actions with the same `session` are judged with a memory of the earlier ones. */
  session?: string;
  /** Ties the action to the later report that it has run. */
  callId?: string;
  sessionType?: "interactive" | "one-shot";
  maintenance?: boolean;
}

/** The kernel's verdict and the gate's decision. `reason` is the decision's. */
export interface GateAnswer extends Verdict, Decision {
  /** The request that was queued, or that a person answered. */
  approval?: Approval;
  /** For a caller that gave `contain`: whether the command is to run in the sandbox, and its ticket for that. */
  contained?: boolean;
  ticket?: string;
}

export interface DetailField {
  /** A nested one is named by its whole way down, as in `files.0.path`. */
  name: string;
  value: string;
  /** How many characters are missing from the end of `value`. */
  cut: number;
}

/** What a request's text leaves out of its input, such as the content to be written. */
export interface Detail {
  fields: DetailField[];
  /** How many more fields the input has. */
  omitted: number;
}

/** An approval with all that the kernel recorded about it, which it keeps until `expiresAt`. */
export interface ApprovalRequest extends Approval {
  /** The root of the project's main work tree. */
  project: string;
  /** The work tree in which it was asked. */
  root: string;
  cwd: string;
  tool: string;
  agent?: string;
  session?: string;
  unsandboxed?: boolean;
  /** The mode that the caller asked for. */
  mode?: Mode;
  /** What made it a question. */
  layer?: Layer;
  detail?: Detail;
  /** The detail is never stored, so a restart loses it until the agent makes the same call again. */
  isDetailLost?: boolean;
  verdict: Verdict;
  /** Times are Unix milliseconds. */
  createdAt: number;
  expiresAt: number;
  /** `byPolicy`: a change of the rules has settled it, and no person. The gate gives the rule's answer when asked again. */
  answer?: { by: string; at: number; note?: string; byPolicy?: boolean; once?: boolean };
  /** Names the session that asked, where there is one that can remember an answer. */
  sessionKey?: string;
  /** What more a plain approval covers in that session. */
  grants?: Grant[];
  /** Only in the list of what is pending. */
  asker?: Asker;
}

export type StreamEvent = { project: string } & (
  | { type: "audit"; entry: AuditEntry }
  | { type: "approval"; approval: ApprovalRequest }
);

export interface RunResult {
  decision: "executed" | "needs_approval" | "blocked" | "unsupported";
  executed: boolean;
  tool: string;
  output: string;
  fallback_used: false;
}

/** One line of `vanta doctor`. A note is worth knowing but does not fail. */
export type Check = { name: string; detail: string } & (
  | { state: "ok" }
  | { state: "note" | "problem"; remedy: string }
);

export interface ProjectInfo {
  root: string;
  state_dir: string;
  token_file: string;
}

/** What the gate would say of an action, before any person, hook or undo copy. Spans index `text`. */
export interface Explanation extends Verdict, Decision {
  text: string;
}

/** What a person has approved for the rest of one session. */
export interface SessionGrants {
  key: string;
  agent?: string;
  session?: string;
  root: string;
  grants: Grant[];
}

/** With neither a project nor a session, all agents. */
export interface PauseScope {
  /** The root, for people. */
  project?: string;
  projectId?: string;
  session?: string;
}

export interface Pause extends PauseScope {
  at: number;
  note?: string;
}

/** Who is paused, and since when the operator has been away. */
export interface Standing {
  pauses: Pause[];
  awaySince?: number;
}
