// What is kept outside the project, so that a change to the log shows: the key, and where the chain starts and ends.
import { createHmac, createSecretKey, type KeyObject, randomBytes } from "node:crypto";
import { join } from "node:path";
import * as v from "valibot";
import { VantaError } from "../platform/errors.ts";
import { readText, writeAtomic } from "../platform/files.ts";

export interface LogPlace {
  /** Holds the log: a project's `.vanta/`, or its stand-in under `~/.vanta`. */
  dir: string;
  /** The project's own folder under `~/.vanta`, beside those of the other projects. */
  stateDir: string;
  vantaHome: string;
}

const FORMAT = 1;
const link = { seq: v.number(), h: v.string() };
const mark = v.object({ ...link, bytes: v.number() });
const marksSchema = v.object({ written: mark, synced: mark, boot: v.number() });
const factsSchema = v.object({
  format: v.literal(FORMAT),
  /** Also in the log's folder, by which a moved or copied log finds its head. */
  id: v.string(),
  keyId: v.string(),
  /** Where the log was last opened; absent until the first opening is complete. */
  dir: v.optional(v.string()),
  /** The link before the oldest event that is kept. */
  start: v.object(link),
  /** Why what came before this chain cannot be trusted. It stays until the operator starts the log again. */
  doubt: v.optional(v.string()),
  /** While a log that was found here is being taken in: the last event from before that began. */
  importFrom: v.optional(v.number()),
  /** The reference implementation's log, relative to `dir`, and the event that sealed it in. */
  sealed: v.optional(v.object({ file: v.string(), sha256: v.string(), seq: v.number() })),
});

/** A link, and the size of `events.jsonl` just after its line. */
export type Mark = v.InferOutput<typeof mark>;
/** `written` outlives a killed kernel. Only `synced` outlives the machine, whose start time is `boot`. */
export type Marks = v.InferOutput<typeof marksSchema>;
export type Facts = v.InferOutput<typeof factsSchema>;
export interface Head {
  marks: Marks;
  facts: Facts;
}

export const headFile = (stateDir: string): string => join(stateDir, "audit-head");
export const keyFile = (vantaHome: string): string => join(vantaHome, "audit.key");
export const randomId = (): string => randomBytes(32).toString("hex");

/** The head's first line. It is rewritten in place, and lies within one disk sector, which is written whole or not. */
export const marksLine = (marks: Marks): string => `${JSON.stringify(marks).padEnd(319)}\n`;

export const formatHead = ({ marks, facts }: Head): string => `${marksLine(marks)}${JSON.stringify(facts)}\n`;

export function writeHead(stateDir: string, head: Head): void {
  writeAtomic(headFile(stateDir), formatHead(head));
}

/** The head of a chain without events, whose first will be number `seq + 1`. */
export function newHead(key: KeyObject, seq = 0): Head {
  const start = { seq, h: randomId() };
  const empty = { ...start, bytes: 0 };
  return {
    marks: { written: empty, synced: empty, boot: 0 },
    facts: { format: FORMAT, id: start.h, keyId: idOf(key), start },
  };
}

export function readHead(stateDir: string): Head | "missing" | "damaged" {
  const file = headFile(stateDir);
  let text = readText(file);
  // The kernel may be rewriting the first line at this moment.
  for (let again = readText(file); again !== text; again = readText(file)) text = again;
  if (text === undefined) return "missing";
  if (Number(/"format":(\d+)/.exec(text)?.[1]) > FORMAT) {
    throw new VantaError("conflict", `${file} was written by a newer Vanta; upgrade this one`);
  }
  try {
    const [marks = "", facts = ""] = text.split("\n");
    return { marks: v.parse(marksSchema, JSON.parse(marks)), facts: v.parse(factsSchema, JSON.parse(facts)) };
  } catch {
    return "damaged";
  }
}

export function readKey(vantaHome: string): KeyObject | undefined {
  const hex = readText(keyFile(vantaHome))?.trim();
  if (hex === undefined) return undefined;
  if (/^[0-9a-f]{64}$/.test(hex)) return createSecretKey(hex, "hex");
  throw new VantaError("conflict", `${keyFile(vantaHome)} is not 64 hex digits; restore it, or move it away`);
}

export function createKey(vantaHome: string): KeyObject {
  const hex = randomId();
  writeAtomic(keyFile(vantaHome), hex);
  return createSecretKey(hex, "hex");
}

export const idOf = (key: KeyObject): string => createHmac("sha256", key).update("key id").digest("hex").slice(0, 16);
