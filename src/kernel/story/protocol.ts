// The JSON of the session routes. Types only, so that the cockpit can import it.
import type { UndoStep } from "../../undo/protocol.ts";

export interface SessionCounts {
  turns: number;
  calls: number;
  asked: number;
  refused: number;
  contained: number;
}

/** What is kept of a session, so that it can be listed without reading the log. Times are Unix milliseconds. */
export interface SessionRecord extends SessionCounts {
  id: string;
  agent?: string;
  branch?: string;
  firstPrompt?: string;
  startedAt: number;
  lastAt: number;
  /** Absent for an agent that reports no turns. */
  phase?: "in-turn" | "between-turns" | "over";
  process?: { pid: number; program: string };
  /** Its events lie between these numbers of the project's log. */
  firstSeq?: number;
  lastSeq?: number;
  /** The latest requests that its calls have met in the queue. Sessions that make the same call share one. */
  requests?: number[];
}

export interface SessionSummary extends Omit<SessionRecord, "phase" | "process" | "firstSeq" | "lastSeq" | "requests"> {
  /** The root of the project's main work tree. */
  project: string;
  /** `waiting` is for an answer where `questions` is above 0, and otherwise for the next prompt. */
  state: "working" | "waiting" | "paused" | "ended";
  /** Its requests in the queue, and its Asks at the host's own prompt. */
  questions: number;
}

export interface SessionPage {
  /** Those with open questions first, then the latest. */
  sessions: SessionSummary[];
  total: number;
}

/** One action of a turn, or something that Vanta noted about one. */
export interface StoryLine {
  seq: number;
  at: number;
  text: string;
  reason?: string;
  /** How a question ended: `open` while it is unanswered. An action that nobody was asked about has none. */
  answer?: "open" | "approved" | "not approved";
  approval?: number;
}

export type StoryPart = "asked" | "refused" | "sent" | "commits" | "contained" | "notes";

export interface Turn {
  /** Absent for what came before the first prompt. */
  prompt?: string;
  at: number;
  calls: number;
  /** Each list holds its latest lines, and `counts` says how many there are in all. */
  lines: Record<StoryPart, StoryLine[]>;
  counts: Record<StoryPart, number>;
  /** The files that it changed, for as long as undo keeps them. */
  undo?: UndoStep;
}

export interface Story {
  session: SessionSummary;
  /** The latest ones, oldest first. */
  turns: Turn[];
  earlierTurns: number;
}

/** Whether the agent that made a request is still there to take its answer. */
export type Asker = "waits" | "goes-on" | "gone";
