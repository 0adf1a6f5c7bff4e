// When a loop with a cron or a heartbeat trigger is next due.
import { setTimeout as sleep } from "node:timers/promises";
import { Cron } from "croner";
import type { LoopSummary } from "../../ledgers/loops.ts";
import { messageOf, VantaError } from "../../platform/errors.ts";

/** A heartbeat counts in ticks. */
const TICK_MS = 60_000;
/** A timer stands still while the machine sleeps, so the clock is read again this often. */
const LONGEST_SLEEP_MS = 30_000;

function nextMatch(expression: unknown, now: Date): Date {
  const invalid = (why: string): Error =>
    new VantaError("invalid", `"${expression}" is no cron schedule, such as "0 3 * * *" for 03:00 each day: ${why}`);
  // The library would take a text with a colon for a single date.
  if (typeof expression !== "string" || expression.includes(":")) throw invalid("it needs five fields");
  let next: Date | null;
  try {
    next = new Cron(expression).nextRun(now);
  } catch (error) {
    throw invalid(messageOf(error).replace(/^Cron\w+: /, ""));
  }
  if (!next) throw invalid("no such time ever comes");
  return next;
}

/** Times that were missed are not made up for. A heartbeat counts from the last run, and is due at once without one. */
export function nextRunOf({ trigger, lastRunAt }: Pick<LoopSummary, "trigger" | "lastRunAt">, now = new Date()): Date {
  if (trigger.kind === "cron") return nextMatch(trigger.expr, now);
  const { everyTicks } = trigger;
  if (typeof everyTicks !== "number" || everyTicks < 1) {
    throw new VantaError("invalid", "a heartbeat trigger needs everyTicks, a number of minutes from 1");
  }
  const due = Math.min(Date.parse(lastRunAt ?? ""), now.getTime()) + everyTicks * TICK_MS;
  return due > now.getTime() ? new Date(due) : now;
}

/** Returns early, and without an error, when `signal` aborts. */
export async function sleepUntil(due: Date, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && Date.now() < due.getTime()) {
    await sleep(Math.min(due.getTime() - Date.now(), LONGEST_SLEEP_MS), undefined, { signal }).catch(() => {});
  }
}
