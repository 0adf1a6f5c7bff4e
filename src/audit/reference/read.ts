// The reference implementation's log: a keyed SHA-256 chain, with its key and head in the same folder.
// The functions pause after each slice, so that the gate gets its turn.
import { createHash, hash } from "node:crypto";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../platform/files.ts";
import { isTime } from "../chain.ts";
import { REFERENCE_FILES } from "../earlier.ts";
import type { AuditEvent, DatedEvent } from "../event.ts";
import { linesOf, slicesOfSync } from "../lines.ts";
import { EVENTS, exists, ID, segmentsAfter } from "../segments.ts";

/** It may have come from a stranger. */
const MOST_BYTES = 256 * 1024 * 1024;
const MOST_LINES = 2_000_000;
const BATCH = 256;

export interface ReferenceReport {
  events: number;
  sha256: string;
  lastHash: string;
  /** False when there is no key to check the chain with. */
  checked: boolean;
  problem?: string;
}

const slicesIn = (dir: string): Iterable<Buffer> =>
  lstatSync(join(dir, EVENTS), { throwIfNoEntry: false })?.isFile() ? slicesOfSync(join(dir, EVENTS)) : [];

/** Undefined for a log that can be taken into our chain; otherwise what to say about it. */
export function* whyNotInherited(dir: string): Generator<void, string | undefined> {
  const noHead =
    "has no head on this machine, so it cannot be checked: it came with a clone or from another machine, or its head was removed";
  if (exists(join(dir, ID)) || segmentsAfter(dir, 0).length > 0) return noHead;
  let [bytes, lines] = [0, 0];
  for (const slice of slicesIn(dir)) {
    // Every line of ours has a number, and none of the reference's has.
    if (slice.includes('","seq":')) return noHead;
    bytes += slice.length;
    lines += linesOf(slice).length;
    if (bytes > MOST_BYTES || lines > MOST_LINES) return "is too large to take in: over 256 MiB or 2,000,000 lines";
    yield;
  }
  return undefined;
}

/** Checks the chain, and hands on its events in batches. A damaged line is handed on as its text. */
export function* readReferenceLog(
  dir: string,
  onEvents?: (events: DatedEvent[]) => void,
): Generator<void, ReferenceReport> {
  const [key, head] = REFERENCE_FILES.map((name) => smallText(join(dir, name)));
  const digest = createHash("sha256");
  let [events, number, lastHash] = [0, 0, "0".repeat(64)];
  let problem: string | undefined;
  for (const slice of slicesIn(dir)) {
    digest.update(slice);
    let batch: DatedEvent[] = [];
    for (const bytes of linesOf(slice)) {
      const line = bytes.toString().trim();
      number++;
      if (line === "") continue;
      events++;
      const cut = line.lastIndexOf(',"h":"');
      if (key && !problem) {
        lastHash = hash("sha256", `${key}${lastHash}${line.slice(0, cut)}}`);
        if (line.slice(cut) !== `,"h":"${lastHash}"}`) problem = `line ${number} does not fit the chain`;
      }
      if (onEvents && batch.push(toEvent(line)) === BATCH) {
        onEvents(batch);
        batch = [];
        yield;
      }
    }
    if (batch.length > 0) onEvents?.(batch);
    yield;
  }
  if (key && !problem && head !== hash("sha256", `${key}|${events}|${lastHash}`)) {
    problem = `line ${number + 1} and later may be missing: audit.head ${head ? "does not match" : "is missing"}`;
  }
  return { events, sha256: digest.digest("hex"), lastHash, checked: Boolean(key), problem };
}

function smallText(path: string): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size < 1024 ? readText(path)?.trim() : undefined;
}

function fieldsOf(json: string): Record<string, unknown> {
  try {
    return json.startsWith("{") ? JSON.parse(json) : {};
  } catch {
    return {};
  }
}

/** The reference's agent posts each decision as JSON inside the text. The text stays; its fields serve the filters. */
function toEvent(line: string): DatedEvent {
  const { ts, event } = fieldsOf(line);
  const inherited: AuditEvent = { kind: "note", event: typeof event === "string" ? event : line, inherited: true };
  const { kind, tool, risk, resolution } = fieldsOf(inherited.event);
  if (kind === "gate" && typeof tool === "string" && typeof resolution === "string") {
    inherited.kind = kind;
    inherited.tool = tool;
    if (risk === "allow" || risk === "ask" || risk === "block") inherited.risk = risk;
    inherited.decision = /^(allow|approved|.*-auto)$/.test(resolution) ? "allow" : "deny";
  }
  return [isTime(ts) ? ts : 0, inherited];
}
