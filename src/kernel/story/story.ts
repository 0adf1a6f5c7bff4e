// A session by turn, told from its events in the log.
import type { AuditEntry } from "../../audit/event.ts";
import { matchesIn } from "../../audit/filter.ts";
import { partsOf } from "../../audit/read.ts";
import type { Approval } from "../../ledgers/approvals.ts";
import type { UndoStep } from "../../undo/protocol.ts";
import type { Undo } from "../undo.ts";
import { noteCall } from "./outcome.ts";
import type { SessionRecord, Story, StoryLine, StoryPart, Turn } from "./protocol.ts";
import type { TurnStart } from "./session-files.ts";
import { type FoundSession, type SummaryParts, summaryOf } from "./summaries.ts";

const MAX_TURNS = 200;
const MAX_LINES = 50;
const KEPT_OF_A_LINE = 400;
/** A kernel that was killed has not saved where its last events lie. */
const UNSAVED_EVENTS = 5000;

export type StoryParts = SummaryParts & { undo: Pick<Undo, "steps"> };

const newTurn = (at: number, prompt?: string): Turn => ({
  prompt,
  at,
  calls: 0,
  lines: { asked: [], refused: [], sent: [], commits: [], contained: [], notes: [] },
  counts: { asked: 0, refused: 0, sent: 0, commits: 0, contained: 0, notes: 0 },
});

/** The log has whole seconds, and within one the numbers decide. */
function isAfter({ ts, seq }: AuditEntry, start: TurnStart): boolean {
  const second = Math.floor(start.at / 1000);
  return ts > second || (ts === second && seq > start.seq);
}

class Teller {
  readonly turns: Turn[];
  readonly #starts: TurnStart[];
  readonly #met: Pick<SessionRecord, "requests"> = {};
  #started = 0;
  /** Questions without an answer yet, by the request's id or, at a host's prompt, by the action's text. */
  readonly #open = new Map<number | string, { line: StoryLine; entry: AuditEntry; turn: Turn }>();

  constructor(startedAt: number, starts: TurnStart[]) {
    this.#starts = starts;
    this.turns = [newTurn(startedAt), ...starts.map(({ at, prompt }) => newTurn(at, prompt))];
  }

  tell(entry: AuditEntry): void {
    for (let next = this.#starts[this.#started]; next && isAfter(entry, next); next = this.#starts[this.#started])
      this.#started++;
    const turn = this.turns[this.#started];
    if (!turn) return;
    if (entry.kind === "gate") this.#gated(turn, entry);
    else if (entry.kind === "approval") this.#answered(entry);
    else if (entry.kind !== "assess") add(turn, "notes", entry, entry.reason);
  }

  /** The answer to a shared request is logged for the session that asked first, so the others look it up. */
  settle(statusOf: (approval: number) => Approval["status"] | undefined): void {
    for (const { line } of this.#open.values()) {
      const status = (line.approval !== undefined && statusOf(line.approval)) || "pending";
      if (status !== "pending") line.answer = status === "approved" ? status : "not approved";
    }
  }

  #gated(turn: Turn, entry: AuditEntry): void {
    const outcome = noteCall(this.#met, entry);
    if (outcome !== "repeated") turn.calls++;
    if (entry.decision === "allow") ran(turn, entry);
    else if (outcome === "refused") add(turn, "refused", entry, entry.reason);
    else if (outcome === "asked") {
      const line = Object.assign(add(turn, "asked", entry, entry.reason), { answer: "open", approval: entry.approval });
      this.#open.set(entry.approval ?? entry.event, { line, entry, turn });
    }
  }

  #answered({ approval, event, decision, reason }: AuditEntry): void {
    const asked = this.#open.get(approval ?? event);
    if (!asked) return;
    this.#open.delete(approval ?? event);
    asked.line.answer = decision === "allow" ? "approved" : "not approved";
    if (decision !== "allow") asked.line.reason = `${asked.line.reason} (${reason})`;
    // After a yes in the queue the call passes the gate again. At a host's prompt, to have run is the yes.
    else if (approval === undefined) ran(asked.turn, asked.entry);
  }
}

function add(turn: Turn, part: StoryPart, { seq, ts, event }: AuditEntry, reason?: string): StoryLine {
  const text = event.length > KEPT_OF_A_LINE ? `${event.slice(0, KEPT_OF_A_LINE)}…` : event;
  const line = { seq, at: ts * 1000, text, reason };
  turn.counts[part]++;
  if (turn.lines[part].push(line) > MAX_LINES) turn.lines[part].shift();
  return line;
}

function ran(turn: Turn, entry: AuditEntry): void {
  if (entry.outward) add(turn, "sent", entry, entry.outward);
  if (entry.commits) add(turn, "commits", entry);
  if (entry.contained) add(turn, "contained", entry);
}

/** Undo starts its turn just after the index does. */
function withChanges(turns: Turn[], steps: UndoStep[]): void {
  for (const step of steps) {
    const turn = turns.findLast(({ at }) => at <= step.at);
    if (turn) turn.undo = step;
  }
}

export async function storyOf(parts: StoryParts, found: FoundSession): Promise<Story> {
  const { project, record } = found;
  const { id: session, agent, firstSeq = Infinity, lastSeq = 0 } = record;
  const teller = new Teller(record.startedAt, parts.sessionIndex.filesOf(project).turnsOf(record));
  const log = project.openLedgers().audit;
  for (const part of partsOf(log)) {
    const first = Math.max(part.first, firstSeq);
    const last = Math.min(part.last, lastSeq + UNSAVED_EVENTS);
    if (first > last) continue;
    for await (const entries of matchesIn(log.place.dir, { ...part, first, last }, { session, agent }))
      for (const entry of entries) teller.tell(entry);
  }
  teller.settle((id) => (parts.queue.request(project, id) ?? project.openLedgers().approvals.find(id))?.status);
  const steps = await (await parts.undo.steps({ project, root: project.root })).list({ top: true, limit: Infinity });
  const own = steps.filter((step) => step.kind === "turn" && step.session === session && step.agent === agent);
  withChanges(teller.turns, own);
  const told = teller.turns.filter(({ prompt, calls, counts }) => prompt !== undefined || calls + counts.notes > 0);
  return {
    session: summaryOf(parts, found),
    turns: told.slice(-MAX_TURNS),
    earlierTurns: Math.max(0, told.length - MAX_TURNS),
  };
}
