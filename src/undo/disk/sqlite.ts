// A SQLite database is its file together with a write-ahead log or a journal. Undo keeps it as one file that holds
// all that was committed at one moment. The formats are described at https://www.sqlite.org/fileformat.html.
import { closeSync, constants, openSync, readSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { VantaError } from "../../platform/errors.ts";
import { raw } from "./names.ts";
import { yieldToOthers } from "./pace.ts";
import { statsOf } from "./stats.ts";

export const SIDECARS = ["-wal", "-shm", "-journal"];
const MAGIC = Buffer.from("SQLite format 3\0");
const JOURNAL_MAGIC = 0xd9d505f9;
const [FILE_HEADER, LOG_HEADER, FRAME_HEADER, JOURNAL_HEADER] = [100, 32, 24, 28];
const [ATTEMPTS, RETRY_MS] = [100, 5];

/** Empty for a file that is not there. */
function headOf(path: string, length: number): Buffer {
  let fd: number | undefined;
  try {
    fd = openSync(raw(path), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const head = Buffer.alloc(length);
    return head.subarray(0, readSync(fd, head));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

export const startsDatabase = (bytes: Buffer): boolean => MAGIC.equals(bytes.subarray(0, MAGIC.length));

export const isDatabase = (path: string): boolean => startsDatabase(headOf(path, MAGIC.length));

/** The database that a log or journal belongs to. */
export function databaseOf(path: string): string | undefined {
  const sidecar = SIDECARS.find((ending) => path.endsWith(ending));
  const database = sidecar && path.slice(0, -sidecar.length);
  return database && isDatabase(database) ? database : undefined;
}

/** Applies the log's whole transactions. Its checksums run on from frame to frame, so a torn end is passed over. */
async function withLog(database: Buffer, log: Buffer): Promise<Buffer> {
  if (log.length < LOG_HEADER) return database;
  const view = new DataView(log.buffer, log.byteOffset, log.length);
  const isLittleEndian = (log.readUInt32BE(0) & 1) === 0;
  const pageSize = log.readUInt32BE(8);
  let [first, second] = [0, 0];
  const sum = (from: number, to: number): void => {
    for (let at = from; at + 8 <= to; at += 8) {
      first = (first + view.getUint32(at, isLittleEndian) + second) >>> 0;
      second = (second + view.getUint32(at + 4, isLittleEndian) + first) >>> 0;
    }
  };
  sum(0, 24);
  const frames: number[] = [];
  let [committed, pages] = [0, 0];
  for (let at = LOG_HEADER; at + FRAME_HEADER + pageSize <= log.length; at += FRAME_HEADER + pageSize) {
    sum(at, at + 8);
    sum(at + FRAME_HEADER, at + FRAME_HEADER + pageSize);
    if (first !== log.readUInt32BE(at + 16) || second !== log.readUInt32BE(at + 20)) break;
    frames.push(at);
    if (log.readUInt32BE(at + 4) > 0) [committed, pages] = [frames.length, log.readUInt32BE(at + 4)];
    await yieldToOthers();
  }
  if (committed === 0) return database;
  const merged = Buffer.concat([database], Math.min(pages * pageSize, database.length + log.length));
  for (const at of frames.slice(0, committed)) {
    const offset = (log.readUInt32BE(at) - 1) * pageSize;
    if (offset < merged.length) log.copy(merged, offset, at + FRAME_HEADER, at + FRAME_HEADER + pageSize);
  }
  return merged;
}

/** Takes back a commit that is under way, or that a crash cut short. The journal has the pages as they were before. */
function withoutUnfinished(database: Buffer, journal: Buffer): Buffer {
  const isHeader = (at: number): boolean =>
    at + JOURNAL_HEADER <= journal.length && journal.readUInt32BE(at) === JOURNAL_MAGIC;
  if (!isHeader(0)) return database;
  const [sector, pageSize] = [journal.readUInt32BE(20), journal.readUInt32BE(24)];
  if (sector < JOURNAL_HEADER) return database;
  const earlier = Buffer.concat(
    [database],
    Math.min(journal.readUInt32BE(16) * pageSize, database.length + journal.length),
  );
  for (let at = 0; isHeader(at); at = Math.ceil(at / sector) * sector) {
    const [records, nonce] = [journal.readUInt32BE(at + 8), journal.readUInt32BE(at + 12)];
    at += sector;
    for (let count = 0; count < records && at + pageSize + 8 <= journal.length; count++, at += pageSize + 8) {
      const page = journal.subarray(at + 4, at + 4 + pageSize);
      let sum = nonce;
      for (let index = pageSize - 200; index > 0; index -= 200) sum += page.readUInt8(index);
      if (sum >>> 0 !== journal.readUInt32BE(at + 4 + pageSize)) return earlier;
      const offset = (journal.readUInt32BE(at) - 1) * pageSize;
      if (offset >= 0 && offset < earlier.length) page.copy(earlier, offset);
    }
  }
  return earlier;
}

/** Equal before and after a read only if what was read is of one moment. */
function generationOf(path: string): string {
  // Each page that reaches the file while one log or journal lasts is accounted for there, and that is read last.
  const log = headOf(`${path}-wal`, LOG_HEADER);
  if (log.length === LOG_HEADER) return log.toString("hex");
  const journal = headOf(`${path}-journal`, JOURNAL_HEADER);
  if (journal.some((byte, index) => index < 4 && byte !== 0)) return journal.toString("hex");
  const stats = statsOf(path);
  return `${stats?.size}:${stats?.ctimeMs}:${headOf(path, FILE_HEADER).toString("hex")}`;
}

const readSidecar = async (path: string): Promise<Buffer> =>
  (statsOf(path)?.isFile() && (await readFile(raw(path)).catch(() => undefined))) || Buffer.alloc(0);

export async function readDatabase(path: string): Promise<Buffer> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const generation = generationOf(path);
    const database = await readFile(raw(path));
    const [log, journal] = [await readSidecar(`${path}-wal`), await readSidecar(`${path}-journal`)];
    if (generation === generationOf(path)) return withLog(withoutUnfinished(database, journal), log);
    await sleep(RETRY_MS);
  }
  throw new VantaError("conflict", "the database changes faster than it can be read");
}
