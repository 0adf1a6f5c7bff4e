// Few projects ever hold a log of the reference implementation, so the code that reads one is loaded only then.
import { setImmediate as nextTurn } from "node:timers/promises";
import { requireBuilt } from "../../platform/compiled.ts";
import { builtFile } from "../../platform/installation.ts";
import type { importFound } from "./import.ts";
import type { readReferenceLog, whyNotInherited } from "./read.ts";

interface ReferenceReader {
  importFound: typeof importFound;
  readReferenceLog: typeof readReferenceLog;
  whyNotInherited: typeof whyNotInherited;
}

/** A short log is done in this many steps, before the caller goes on, so its events come before any new one. */
const STEPS_AT_ONCE = 6;

export const referenceReader = (): ReferenceReader => requireBuilt(builtFile("reference-log.cjs"));

/** Runs work to its end, and lets other work run at each of its pauses. */
export async function inTurns<Result>(work: Generator<void, Result>, signal?: AbortSignal): Promise<Result> {
  for (let steps = 1; ; steps++) {
    const step = signal?.aborted ? work.throw(signal.reason) : work.next();
    if (step.done) return step.value;
    if (steps >= STEPS_AT_ONCE) await nextTurn();
  }
}
