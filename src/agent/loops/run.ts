// What `vanta loops run` does: it claims the loop, keeps to its trigger, and stops at a pause or a kill.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "../../client/client.ts";
import type { StreamEvent } from "../../kernel/protocol.ts";
import type { LoopEnding, LoopPlan, LoopSummary } from "../../ledgers/loops.ts";
import { messageOf, VantaError } from "../../platform/errors.ts";
import { Session, type SessionOptions } from "../session.ts";
import { MAX_SECONDS } from "../tools/shell.ts";
import type { HostAgent } from "./host-agent.ts";
import { type Crew, iterate } from "./iterate.ts";
import { nextRunOf, sleepUntil } from "./schedule.ts";

const PAUSE_POLL_MS = 500;

export interface LoopJob {
  operator: Client;
  id: string;
  /** For the session of Vanta's own that runs the checks, and does the work unless `host` does. */
  options: SessionOptions;
  host?: HostAgent;
  interrupted: AbortSignal;
}

const post = <Answer>({ operator, id }: LoopJob, verb: string, body: object): Promise<Answer> =>
  operator.post(`/api/loops/${verb}/${encodeURIComponent(id)}`, body);

export const loopOf = (operator: Client, id: string): Promise<LoopSummary> =>
  operator.get(`/api/loops/show/${encodeURIComponent(id)}`);

/** Resolves when the loop is no longer active. */
async function haltOf(events: AsyncIterable<StreamEvent>, { operator, id }: LoopJob): Promise<void> {
  for await (const event of events) {
    if (event.type !== "audit" || event.entry.kind !== "loop") continue;
    if ((await loopOf(operator, id)).status !== "active") return;
  }
  throw new VantaError("unavailable", "the kernel stopped, so a pause or a kill could not have been heard");
}

function crewOf(job: LoopJob, session: Session, signal: AbortSignal): Crew {
  const { host, options } = job;
  const isPaused = (): Promise<boolean> =>
    post(job, "held", { sessions: [session.transcript.id, ...(host?.sessions ?? [])] });
  return {
    runCheck: (command) => session.toolbox.use("shell_cmd", { command, timeout_seconds: MAX_SECONDS }, signal),
    attempt: (prompt) => (host ?? session).turn(prompt, signal),
    record: (iteration) => post(job, "record", iteration),
    async untilResumed() {
      if (!(await isPaused())) return;
      options.surface.note("This agent is paused. The loop goes on after vanta resume.");
      do await sleep(PAUSE_POLL_MS, undefined, { signal });
      while (await isPaused());
    },
  };
}

/** Repeats the agent on the loop's goal now, and returns the loop as the run leaves it. */
export async function runOnce(job: LoopJob): Promise<LoopSummary & { passed: boolean }> {
  const halt = new AbortController();
  const signal = AbortSignal.any([job.interrupted, halt.signal]);
  try {
    // Listening starts before the claim, so that no pause can fall between the two.
    haltOf(await job.operator.events(halt.signal), job).then(
      () => halt.abort(),
      (error: unknown) => halt.abort(error),
    );
    const plan = await post<LoopPlan>(job, "begin", { pid: process.pid });
    let session: Session | undefined;
    let ending: LoopEnding;
    try {
      session = await Session.open(job.options);
      ending = await iterate(crewOf(job, session, signal), plan);
    } catch (error) {
      const cause = signal.aborted ? signal.reason : error;
      ending = cause?.name === "AbortError" ? {} : { escalation: messageOf(cause) };
    }
    await session?.close();
    return { ...(await post<LoopSummary>(job, "end", ending)), passed: ending.done === true };
  } finally {
    halt.abort();
  }
}

/** Returns early when the loop is paused or killed, or this process is told to end. */
async function waitUntil(due: Date, job: LoopJob): Promise<void> {
  const halt = new AbortController();
  try {
    // A kernel that stops meanwhile is no reason to give up: the loop is read afresh when the time has come.
    haltOf(await job.operator.events(halt.signal), job).then(
      () => halt.abort(),
      () => {},
    );
    await post(job, "wait", { pid: process.pid, until: due.toISOString() });
    if (due.getTime() > Date.now()) job.options.surface.note(`The next run is at ${due.toLocaleString("sv")}.`);
    await sleepUntil(due, AbortSignal.any([job.interrupted, halt.signal]));
  } finally {
    halt.abort();
  }
}

/** Makes a run each time that the loop's trigger comes due, for as long as the loop is active. */
export async function runOnSchedule(job: LoopJob): Promise<LoopSummary> {
  const isOver = ({ status }: LoopSummary): boolean => status !== "active" || job.interrupted.aborted;
  let loop = await loopOf(job.operator, job.id);
  try {
    do {
      const due = nextRunOf(loop);
      await waitUntil(due, job);
      loop = await loopOf(job.operator, job.id);
      if (isOver(loop)) return { ...loop, nextRunAt: null };
      // A pause that was over at once has ended the wait early.
      if (Date.now() >= due.getTime()) loop = await runOnce(job);
    } while (!isOver(loop));
    return loop;
  } catch (error) {
    // A pause that falls between a look at the loop and the next claim makes the kernel refuse the claim.
    const isRefused = error instanceof VantaError && error.fault === "conflict" && loop.status === "active";
    const now = isRefused ? await loopOf(job.operator, job.id) : undefined;
    if (now && isOver(now)) return now;
    throw error;
  }
}
