// Taking in a log that was found where ours belongs.
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { FOUND, freeName } from "../earlier.ts";
import type { Facts } from "../head.ts";
import { EVENTS } from "../segments.ts";
import type { Writer } from "../writer.ts";
import { readReferenceLog, whyNotInherited } from "./read.ts";

/** `copied` counts the events that an import which was cut short has already put in the chain. */
export function* importFound(dir: string, writer: Writer, copied: number): Generator<void, void> {
  const found = join(dir, FOUND);
  if (existsSync(found)) {
    const kept = freeName(dir);
    const unfit = yield* whyNotInherited(found);
    // In this order, so that a crash cannot put the log away and forget what was wrong with it.
    writer.amend(unfit ? disown(kept, unfit, writer) : yield* inherit(found, kept, writer, copied));
    renameSync(found, join(dir, kept));
  }
  writer.amend({ importFrom: undefined });
}

/** Copies the reference's events into the chain, then seals its file, which is kept byte for byte. */
function* inherit(found: string, kept: string, writer: Writer, copied: number): Generator<void, Partial<Facts>> {
  let toSkip = copied;
  const { events, sha256, lastHash, checked, problem } = yield* readReferenceLog(found, (batch) => {
    writer.appendAll(batch.slice(toSkip));
    toSkip = Math.max(0, toSkip - batch.length);
  });
  const file = join(kept, EVENTS);
  const verified = checked ? `its chain was verified and ends in ${lastHash}` : "it has no key, so it was not verified";
  const state = problem ? `its chain is broken: ${problem}` : verified;
  const event = `sealed the reference implementation's log of ${events} events, kept as ${file} with SHA-256 ${sha256}; ${state}`;
  const sealed = { file, sha256, seq: writer.append({ kind: "log", event }).seq };
  return problem ? { sealed, doubt: `${file}, the reference implementation's log: ${problem}` } : { sealed };
}

function disown(kept: string, why: string, writer: Writer): Partial<Facts> {
  const doubt = `the log that was found here, now in ${kept}, ${why}`;
  writer.append({ kind: "log", event: doubt });
  return { doubt };
}
