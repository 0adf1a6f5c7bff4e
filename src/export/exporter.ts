// Sends every project's audit events to an OpenTelemetry backend: at least once, in order, from a saved position.
// It runs on a thread of its own and only reads the logs' files, so the gate never waits for it.
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { AuditEntry } from "../audit/event.ts";
import { backlogOf, noteRejected, savePosition } from "../audit/exported.ts";
import { readHead } from "../audit/head.ts";
import { idIn } from "../audit/origin.ts";
import { entriesIn, extentOf, partHolding } from "../audit/read.ts";
import { segmentsAfter } from "../audit/segments.ts";
import { codeOf, messageOf } from "../platform/errors.ts";
import { knownRoots, placeOf } from "../platform/project-state.ts";
import { DeliveryFailure, deliver } from "./deliver.ts";
import { addressOf, type Destination } from "./settings.ts";

const BATCH = 128;
const PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;
const LONGEST_RETRY_AFTER_MS = 600_000;

/** Never returns. `report` hears what went wrong in each round, or that nothing did. */
export async function exportLogs(
  vantaHome: string,
  to: Destination,
  report: (problem?: string) => void,
): Promise<never> {
  for (let failures = 0; ; ) {
    const { more, failure } = await sendRound(vantaHome, to).catch((error) => ({ more: false, failure: error }));
    report(failure === undefined ? undefined : messageOf(failure) || codeOf(failure));
    failures = failure === undefined ? 0 : failures + 1;
    // Spread out, so that a fleet does not come back all at once.
    const backOff = Math.min(PAUSE_MS * 1.5 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
    const asked = failure instanceof DeliveryFailure ? Math.min(failure.retryAfterMs, LONGEST_RETRY_AFTER_MS) : 0;
    if (!more || asked > 0) await sleep(Math.max(backOff, asked));
  }
}

/** Each project gets a turn, so that neither a long history nor a fault in one holds up the others. */
async function sendRound(vantaHome: string, to: Destination): Promise<{ more: boolean; failure: unknown }> {
  let more = false;
  let failure: unknown;
  for (const root of knownRoots(vantaHome).filter((each) => existsSync(each))) {
    try {
      if (await sendPart(vantaHome, root, to)) more = true;
    } catch (error) {
      failure = error;
      if (error instanceof DeliveryFailure && error.retryAfterMs > 0) break;
    }
  }
  return { more, failure };
}

/** Sends what is left of one of the log's files, and says whether later files wait. */
async function sendPart(vantaHome: string, root: string, to: Destination): Promise<boolean> {
  const place = placeOf(vantaHome, root);
  const address = addressOf(to);
  const first = backlogOf(place.stateDir, address).sent + 1;
  const state = readHead(place.stateDir);
  // Only what is synced: after a power cut, the number of an event that was lost is given out again.
  if (typeof state !== "object" || state.marks.synced.seq < first) return false;
  const head = state.marks.synced;
  const layout = (): string => `${placeOf(vantaHome, root).dir} ${segmentsAfter(place.dir, 0).at(-1)?.last}`;
  const before = layout();
  const log = { place, extent: { ...extentOf(state), last: Infinity } };
  const part = partHolding(log, first);
  // A folder that has just been taken away has no id. The kernel goes on from its spare, and so will this.
  if (!part || idIn(place.dir) === undefined) return false;
  const last = Math.min(part.last, head.seq);
  const chain = state.facts.id;
  const resource = {
    "service.name": "vanta",
    "host.name": hostname(),
    ...to.resource,
    "vanta.project": root,
    "vanta.chain": chain,
  };

  async function send(entries: AuditEntry[]): Promise<void> {
    const rejection = await deliver(to, { resource, entries, head });
    if (rejection?.isTooLarge && entries.length > 1) {
      const half = Math.ceil(entries.length / 2);
      await send(entries.slice(0, half));
      return send(entries.slice(half));
    }
    if (rejection) {
      const { count, message } = rejection;
      noteRejected(place.stateDir, { count, message, first: entries[0]?.seq ?? first, chain, address });
    }
    savePosition(place.stateDir, { seq: entries.at(-1)?.seq ?? last, chain, address });
  }

  for await (const entries of entriesIn(place.dir, { ...part, first, last })) {
    for (let at = 0; at < entries.length; at += BATCH) await send(entries.slice(at, at + BATCH));
  }
  // The kernel rolled or moved the file just before it was opened, so what is missing is somewhere else now.
  if (layout() !== before) return true;
  // Lines that were removed from the file cannot be sent; the backend sees the gap in the numbers.
  savePosition(place.stateDir, { seq: last, chain, address });
  return last < head.seq;
}
