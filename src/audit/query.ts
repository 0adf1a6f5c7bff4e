// The questions that can be put to a log, and their answers. Types only, so the cockpit can import them.
import type { Risk } from "../core/verdict.ts";
import type { AuditEntry, ChainState, EventKind } from "./event.ts";

/** An entry must match every part that is given. */
export interface LogFilter {
  /** Words that must all occur in the entry's texts, in any case. */
  q?: string;
  kind?: EventKind;
  risk?: Risk;
  decision?: "allow" | "ask" | "deny";
  rule?: string;
  agent?: string;
  /** Unix seconds, both included. */
  since?: number;
  until?: number;
}

/** The query of `GET /api/log`. */
export interface LogQuery extends LogFilter {
  limit?: number;
  /** The `next` of the page before. */
  cursor?: string;
}

export interface ProjectEntry extends AuditEntry {
  /** The project's root. */
  project: string;
}

export interface LogPage {
  /** Newest first. A search answers early with what it has: a page may be short, or empty, and still have a `next`. */
  entries: ProjectEntry[];
  next: string | null;
}

export type HourOfVerdicts = { ts: number } & Record<Risk, number>;

/** Counts are kept by the hour, so `since` and `until` take in the whole hours they fall in. */
export interface LogSummary {
  events: number;
  /** Oldest first; hours without a verdict are left out. */
  hours: HourOfVerdicts[];
  /** The rules that asked a person, commonest first. Where the kernel allowed, it is the layer that asked. */
  prompts: { rule: string; count: number }[];
  agents: { agent: string; count: number }[];
}

export type ProjectChain = ChainState & { project: string };
