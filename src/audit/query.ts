// The questions that can be put to a log, and their answers. Types only, so the cockpit can import them.
import type { Risk } from "../core/verdict.ts";
import type { AuditEntry, ChainState, EventKind } from "./event.ts";

/**
 * What came of an action. `allowed`, `asked` and `refused` are the gate's first decision, and `approved`, `denied` and
 * `expired` end a request. `repeated` is a retry while it waits, or the gate passing on its answer.
 */
export type ActionOutcome =
  "allowed" | "asked" | "refused" | "approved" | "denied" | "expired" | "assessed" | "repeated";

/** An entry must match every part that is given. */
export interface LogFilter {
  /** Words that must all occur in the entry's texts, in any case. */
  q?: string;
  kind?: EventKind;
  risk?: Risk;
  decision?: "allow" | "ask" | "deny";
  rule?: string;
  agent?: string;
  layer?: string;
  tool?: string;
  session?: string;
  outcome?: ActionOutcome;
  /** An outcome that the entry must not have. */
  without?: ActionOutcome;
  /** What asked a person: a rule of the policy table, or else the layer. */
  cause?: string;
  /** Why auto mode let it through: any of these, separated by commas. `undo` stands for those that rely on undo. */
  covers?: string;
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

/** The gate's decisions in the period that starts at `ts`. `block` counts all that it refused, by a rule too. */
export type Decisions = { ts: number } & Record<Risk, number>;

/** Counts are kept by the minute for two days, then by the hour. `since` and `until` take in the whole of theirs. */
export interface LogSummary {
  events: number;
  /** Oldest first; hours without a decision are left out. */
  hours: Decisions[];
  /** The same for the last 24 hours. */
  minutes: Decisions[];
  /** The causes of prompts, commonest first. */
  prompts: { rule: string; count: number }[];
  agents: { agent: string; count: number }[];
}

export type ProjectChain = ChainState & { project: string };

export type ChainReport = ProjectChain & {
  /** Of a broken chain, the entries that do not carry their signature; "unknown" when that may be any of them. */
  forged?: { seq: number; h: string }[] | "unknown";
};
