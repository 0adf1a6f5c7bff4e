import type { Span } from "../core/effect.ts";
import type { Risk } from "../core/verdict.ts";

export const EVENT_KINDS = [
  "note",
  "assess",
  "gate",
  "approval",
  "goal",
  "loop",
  "policy",
  "undo",
  "sandbox",
  "log",
] as const;

export type EventKind = (typeof EVENT_KINDS)[number];

/** One thing that happened. Every text in it is redacted before it is written; file contents never go in. */
export interface AuditEvent {
  kind: EventKind;
  /** What happened, in words; for a verdict, the action's text. */
  event: string;
  agent?: string;
  session?: string;
  tool?: string;
  cwd?: string;
  risk?: Risk;
  rule?: string;
  /** The deciding part of `event`. */
  span?: Span;
  reason?: string;
  decision?: "allow" | "ask" | "deny";
  layer?: string;
  /** The grounds on which auto mode allowed it, such as `nothing-lost`, with spaces between them. */
  covers?: string;
  approval?: number;
  /** What the action does beyond this machine, in words. */
  outward?: string;
  commits?: true;
  /** Whether a shell command that was let through runs in the sandbox. */
  contained?: boolean;
  /** An Ask whose request was already waiting, so nobody is asked anew. */
  retry?: true;
  /** Who answered, or made the change. */
  by?: string;
  /** Copied from a log of the reference implementation: this kernel did not see it happen. */
  inherited?: true;
}

export interface AuditEntry extends AuditEvent {
  /** Counts from 1, through all segments of a log. */
  seq: number;
  /** Unix seconds. */
  ts: number;
  /** This entry's link in the chain. */
  h: string;
}

export type DatedEvent = [ts: number, event: AuditEvent];

export type ChainState = { intact: true; events: number } | { intact: false; problem: string };
