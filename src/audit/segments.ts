// A log's files: `events.jsonl`, and the full ones before it in `audit/`, each named for its last event.
import { constants, createReadStream, createWriteStream, lstatSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { codeOf } from "../platform/errors.ts";
import { openPlain, syncFolder } from "../platform/files.ts";
import { slicesOf } from "./lines.ts";

export const EVENTS = "events.jsonl";
export const SEGMENTS = "audit";
export const ID = "audit.id";

export interface Segment {
  /** The uncompressed name. Once compressed, the file has `.gz` added. */
  path: string;
  last: number;
}

export const segmentEndingAt = (dir: string, last: number): Segment => ({
  path: join(dir, SEGMENTS, `${String(last).padStart(12, "0")}.jsonl`),
  last,
});

export const exists = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

/** The segments that hold events after number `seq`, oldest first. */
export function segmentsAfter(dir: string, seq: number): Segment[] {
  const folder = join(dir, SEGMENTS);
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const names = readdirSync(folder).filter((name) => /^\d{12}\.jsonl(\.gz)?$/.test(name));
  const lasts = new Set(names.sort().map((name) => Number.parseInt(name, 10)));
  return [...lasts].filter((last) => last > seq).map((last) => segmentEndingAt(dir, last));
}

export function openIfThere(path: string): number | undefined {
  try {
    return openPlain(path, constants.O_RDONLY);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** The plain file is tried first, because it goes only after the compressed one has come. */
export async function* readSegment({ path }: Segment): AsyncGenerator<Buffer> {
  const plain = openIfThere(path);
  yield* slicesOf(plain ?? openPlain(`${path}.gz`, constants.O_RDONLY), plain === undefined);
}

/** Replaces a plain segment with a compressed one. Stopped at any point, it leaves one of them whole. */
export async function compress({ path }: Segment, signal: AbortSignal): Promise<void> {
  const fd = openIfThere(path);
  if (fd === undefined) return;
  const draft = join(dirname(path), "compressing.tmp");
  const source = createReadStream("", { fd });
  try {
    rmSync(draft, { force: true });
    const target = createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true });
    await pipeline(source, createGzip({ level: 4, chunkSize: 64 * 1024 }), target, { signal });
    signal.throwIfAborted();
    renameSync(draft, `${path}.gz`);
    syncFolder(dirname(path));
    rmSync(path);
  } finally {
    source.destroy();
    if (!signal.aborted) rmSync(draft, { force: true });
  }
}

export function removeSegment({ path }: Segment): void {
  for (const file of [path, `${path}.gz`]) rmSync(file, { force: true });
}
