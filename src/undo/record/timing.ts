// When did an action run? The gate's answer is only the earliest moment: a host may then show a prompt for minutes,
// or never run the action at all.
import { type OpenRecord, type Period, STILL_RUNNING, type Timing } from "../step.ts";

/** How long after the gate's answer an action that nobody reports is expected to be at work. */
export const UNREPORTED_MS = 30_000;
/** A report comes this soon after the action's end on all but a stalled machine, and within the second figure always. */
const [REPORT_LAG_MS, LONGEST_REPORT_LAG_MS] = [1000, 5000];
/** Changes that are no further apart than this come from one program. Nobody saves and answers a prompt as fast. */
const BURST_GAP_MS = 100;
/** A background job that ends this soon after a change has most likely made it. */
const LAST_ACT_MS = 2000;

export interface Evidence extends Pick<OpenRecord, "viaHost" | "prompted" | "isCommand" | "answeredAt"> {
  gatedAt: number;
  /** When the changes happened that it may account for, in order. */
  changeTimes: number[];
  /** It said what it would write, so that other content is not presumed to be its own. */
  knowsContent: boolean;
  /** Absent where its processes cannot be seen. */
  processes?: { startedAt?: number; endedAt?: number; sawWhole: boolean };
  report?: { at: number; durationMs?: number; background?: boolean };
}

function burstsOf(times: number[], gap: number): Period[] {
  const bursts: Period[] = [];
  for (const time of times) {
    const last = bursts.at(-1);
    if (last && time - last[1] <= gap) last[1] = time;
    else bursts.push([time, time]);
  }
  return bursts;
}

/** The time from which a reported action surely ran, and the time before which it surely did not. */
function startOf(evidence: Evidence, { at, durationMs }: NonNullable<Evidence["report"]>): [number, number] {
  const { gatedAt, viaHost, prompted, isCommand, processes } = evidence;
  if (!viaHost) return [gatedAt, gatedAt];
  const seenAt = processes?.startedAt ?? at;
  if (processes?.sawWhole) return [seenAt, seenAt];
  const times = evidence.changeTimes.filter((time) => time <= at);
  const lastBurst = (gap: number): Period => burstsOf(times, gap).at(-1) ?? [at, at];
  const [from, to] = lastBurst(BURST_GAP_MS);
  // A file tool takes no time, so what came before its write is someone else's.
  if (!isCommand && evidence.knowsContent) return [from, from];
  if (durationMs !== undefined) {
    const start = Math.max(Math.min(from, to - durationMs), at - durationMs - REPORT_LAG_MS);
    return [Math.min(start, seenAt), at - durationMs - LONGEST_REPORT_LAG_MS];
  }
  // Without a sight of its processes, only a prompt that is known of is a reason to think that it started late.
  if (!prompted && !processes) return [gatedAt, gatedAt];
  const [start, end] = prompted ? [from, to] : lastBurst(LONGEST_REPORT_LAG_MS);
  const isRecent = at - end <= (prompted ? REPORT_LAG_MS : LONGEST_REPORT_LAG_MS);
  return [Math.min(isRecent ? start : at, seenAt), gatedAt];
}

function ofReported(evidence: Evidence, report: NonNullable<Evidence["report"]>): Timing {
  const { processes, answeredAt } = evidence;
  const [from = 0, earliest = 0] = startOf(evidence, report).map((time) => Math.max(time, evidence.gatedAt));
  if (processes?.startedAt === undefined) {
    const possible: Period = [earliest, report.background ? STILL_RUNNING : report.at];
    const [first] = report.background ? burstsOf(evidence.changeTimes, BURST_GAP_MS) : [];
    return { reported: true, sure: [from, report.at], possible, presumed: first };
  }
  const to = Math.max(report.at, processes.endedAt ?? STILL_RUNNING);
  const leftAloneAt = answeredAt ?? (evidence.viaHost ? STILL_RUNNING : report.at + UNREPORTED_MS);
  const unattended: Period | undefined = to > leftAloneAt ? [leftAloneAt, to - LAST_ACT_MS] : undefined;
  return { reported: true, sure: [from, to], possible: [earliest, to], unattended };
}

export function timingOf(evidence: Evidence): Timing {
  const { gatedAt, viaHost, prompted, isCommand, processes, report } = evidence;
  if (report) return ofReported(evidence, report);
  const possible: Period = [gatedAt, viaHost ? (evidence.answeredAt ?? STILL_RUNNING) : gatedAt + UNREPORTED_MS];
  if (processes?.startedAt !== undefined) {
    const sure: Period = [viaHost ? processes.startedAt : gatedAt, processes.endedAt ?? STILL_RUNNING];
    const unattended: Period | undefined = evidence.answeredAt ? [evidence.answeredAt, sure[1]] : undefined;
    return { sure, unattended, possible: processes.sawWhole ? undefined : possible };
  }
  // A host reports all that it runs. An approved command that was cut short would have been seen.
  if (prompted && (processes || !isCommand)) return {};
  if (viaHost) return { possible, unseen: processes && true };
  const [first] = evidence.knowsContent ? [] : burstsOf(evidence.changeTimes, BURST_GAP_MS);
  return { possible, presumed: first && first[0] <= possible[1] ? first : undefined };
}
