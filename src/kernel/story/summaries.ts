// What each session is doing now.
import { uptime } from "node:os";
import { programOf } from "../../platform/ancestors.ts";
import { VantaError } from "../../platform/errors.ts";
import type { Pauses } from "../pauses.ts";
import type { Project } from "../project.ts";
import type { Projects } from "../projects.ts";
import type { ApprovalRequest } from "../protocol.ts";
import type { Queue } from "../queue.ts";
import type { Sessions } from "../sessions.ts";
import type { Asker, SessionPage, SessionRecord, SessionSummary } from "./protocol.ts";
import { recordKeyOf } from "./session-files.ts";
import type { SessionIndex } from "./session-index.ts";

/** An agent whose process is not known counts as ended after this much silence. */
const SILENCE_MS = 3_600_000;
/** An agent that reports no turns counts as working for this long after a call. */
const BUSY_MS = 120_000;

export interface SummaryParts {
  pauses: Pick<Pauses, "holding">;
  projects: Pick<Projects, "all" | "byId">;
  queue: Pick<Queue, "pending" | "request" | "isAwaited">;
  sessionIndex: SessionIndex;
  sessions: Pick<Sessions, "promptsOpenIn">;
}

export interface FoundSession {
  project: Project;
  record: SessionRecord;
}

/** Most hosts report no end when they are killed, and some never do. */
function hasEnded(record: SessionRecord): boolean {
  const { phase, process, lastAt } = record;
  if (phase === "over") return true;
  if (!process) return lastAt < Date.now() - SILENCE_MS;
  if (lastAt > Date.now() - uptime() * 1000 && programOf(process.pid) === process.program) return false;
  record.phase = "over";
  return true;
}

function queuedBySession(requests: ApprovalRequest[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { agent, session } of requests) {
    if (session === undefined) continue;
    const key = recordKeyOf(agent, session);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

export function summaryOf(
  parts: SummaryParts,
  { project, record }: FoundSession,
  requests: ApprovalRequest[] = parts.queue.pending(project),
): SessionSummary {
  const { phase, process: _process, firstSeq: _first, lastSeq: _last, requests: met, ...shown } = record;
  const own = requests.filter(
    ({ id, agent, session }) => (agent === record.agent && session === record.id) || met?.includes(id),
  );
  if (hasEnded(record)) return { ...shown, project: project.root, state: "ended", questions: own.length };
  const prompts = parts.sessions.promptsOpenIn(record.agent, record.id);
  const isHeldUp = prompts > 0 || own.some((request) => parts.queue.isAwaited(project, request.id));
  const isBusy = phase === undefined ? record.lastAt > Date.now() - BUSY_MS : phase === "in-turn";
  const unpaused = isBusy && !isHeldUp ? "working" : "waiting";
  const state = parts.pauses.holding({ project }, record.id) ? "paused" : unpaused;
  return { ...shown, project: project.root, state, questions: own.length + prompts };
}

export function listSessions(parts: SummaryParts, projects: Project[], since: number, limit: number): SessionPage {
  const found = projects.flatMap((project) => {
    const requests = parts.queue.pending(project);
    const queued = queuedBySession(requests);
    const ids = new Set(requests.map(({ id }) => id));
    return [...parts.sessionIndex.filesOf(project).records].flatMap(([key, record]) => {
      const isQueued = queued.has(key) || record.requests?.some((id) => ids.has(id));
      if (record.lastAt < since && !isQueued) return [];
      const isAsking = isQueued || (!hasEnded(record) && parts.sessions.promptsOpenIn(record.agent, record.id));
      return { project, record, requests, urgency: isAsking ? 1 : 0 };
    });
  });
  found.sort((a, b) => b.urgency - a.urgency || b.record.lastAt - a.record.lastAt);
  return { sessions: found.slice(0, limit).map((each) => summaryOf(parts, each, each.requests)), total: found.length };
}

/** The one session that has this id, or an id that starts so. */
export function findSession(
  { sessionIndex }: Pick<SummaryParts, "sessionIndex">,
  projects: Project[],
  start: string,
): FoundSession {
  const all = projects.flatMap((project) =>
    [...sessionIndex.filesOf(project).records.values()].flatMap((record) =>
      record.id.startsWith(start) ? { project, record } : [],
    ),
  );
  const exact = all.filter(({ record }) => record.id === start);
  const matches = (exact.length > 0 ? exact : all).sort((a, b) => b.record.lastAt - a.record.lastAt);
  const [latest] = matches;
  if (!latest) throw new VantaError("missing", `no session has an id that starts with ${start}`);
  if (matches.every(({ record }) => record.id === latest.record.id)) return latest;
  throw new VantaError("conflict", `${matches.length} sessions have an id that starts with ${start}; give more of it`);
}

/** Undefined where that cannot be told, as for a caller that names no session. */
export function askerOf(parts: SummaryParts, project: Project, request: ApprovalRequest): Asker | undefined {
  if (parts.queue.isAwaited(project, request.id)) return "waits";
  const record = parts.sessionIndex.recordOf(project, request);
  return record && (hasEnded(record) ? "gone" : "goes-on");
}
