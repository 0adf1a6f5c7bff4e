// Finding past transcripts and logs, and reading their bytes.
import { closeSync, createReadStream, existsSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { Decompress } from "fzstd";
import { EVENTS, SEGMENTS } from "../audit/segments.ts";
import { messageOf, VantaError } from "../platform/errors.ts";
import { readText } from "../platform/files.ts";
import type { Homes } from "../platform/home.ts";
import { placeOf } from "../platform/project-state.ts";

const CHUNK_BYTES = 64 * 1024;
/** The decoder hands over all that a piece holds at once, which may be a thousand times its size. */
const ZSTD_PIECE_BYTES = 4096;
const HISTORY_FILE = /\.jsonl(?:\.gz|\.zst)?$/;
const NOT_SEARCHED = new Set(["node_modules", ".git"]);

export interface HistoryFile {
  path: string;
  size: number;
  created: number;
  modified: number;
  /** Set for a file of a project's log, whose lines do not name the project. */
  logOf?: string;
}

export interface Found {
  files: HistoryFile[];
  /** What could not be read, and why. */
  problems: string[];
}

export function transcriptFolders({ home }: Homes, env: NodeJS.ProcessEnv): string[] {
  const claude = [env.CLAUDE_CONFIG_DIR || join(home, ".claude"), join(home, ".config/claude")];
  const codex = env.CODEX_HOME || join(home, ".codex");
  return [...claude.map((dir) => join(dir, "projects")), join(codex, "sessions"), join(codex, "archived_sessions")];
}

/** The files of every project's log, in the project or under Vanta's home. */
export function logPaths({ vantaHome }: Homes): string[] {
  const projects = join(vantaHome, "projects");
  return (existsSync(projects) ? readdirSync(projects, { withFileTypes: true }) : []).flatMap((entry) => {
    const root = entry.isDirectory() ? readText(join(projects, entry.name, "root")) : undefined;
    return root === undefined ? [] : [SEGMENTS, EVENTS].map((name) => join(placeOf(vantaHome, root).dir, name));
  });
}

function projectOfLog(file: string): string | undefined {
  const isSegment = basename(dirname(file)) === SEGMENTS;
  if (!isSegment && basename(file) !== EVENTS) return undefined;
  const dir = isSegment ? dirname(dirname(file)) : dirname(file);
  return basename(dir) === ".vanta" ? dirname(dir) : readText(join(dirname(dir), "root"));
}

/** Each file once. A named file is read whatever it is called; a folder is searched. */
export function findFiles(paths: string[], whenMissing: "fail" | "skip"): Found {
  const found: Found = { files: [], problems: [] };
  const seen = new Set<string>();

  function visit(path: string, isNamed: boolean): void {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats || (!stats.isDirectory() && !isNamed && !(stats.isFile() && HISTORY_FILE.test(path)))) return;
    const identity = `${stats.dev}:${stats.ino}`;
    if (seen.has(identity)) return;
    seen.add(identity);
    if (stats.isDirectory()) {
      for (const entry of readdirSync(path, { withFileTypes: true })) {
        const mayHold = entry.isFile() ? HISTORY_FILE.test(entry.name) : !NOT_SEARCHED.has(entry.name);
        if (mayHold) tryVisit(join(path, entry.name), false);
      }
    } else {
      const { size, birthtimeMs, mtimeMs: modified } = stats;
      found.files.push({ path, size, created: birthtimeMs || modified, modified, logOf: projectOfLog(path) });
    }
  }

  function tryVisit(path: string, isNamed: boolean): void {
    try {
      visit(path, isNamed);
    } catch (error) {
      found.problems.push(`${path}: ${messageOf(error)}`);
    }
  }

  for (const path of paths) {
    if (existsSync(path)) tryVisit(resolve(path), whenMissing === "fail");
    else if (whenMissing === "fail") throw new VantaError("missing", `there is no file or folder ${path}`);
  }
  return found;
}

/** A piece of a file's content, valid until the next is asked for, and how much of the file has been read by then. */
interface Piece {
  chunk: Buffer;
  bytesRead: number;
}

/** Histories hold thousands of small files, for which a stream would cost more than the reading. */
function* plainPieces(path: string, size: number): Generator<Piece> {
  const fd = openSync(path, "r");
  const buffer = Buffer.allocUnsafe(size);
  try {
    let bytesRead = 0;
    for (let length = readSync(fd, buffer); length > 0; length = readSync(fd, buffer)) {
      bytesRead += length;
      yield { chunk: buffer.subarray(0, length), bytesRead };
    }
  } finally {
    closeSync(fd);
  }
}

/** Codex packs the rollouts that it has not touched for a week, and Node 20 has no zstd. */
function* zstdPieces(path: string): Generator<Piece> {
  const ready: Buffer[] = [];
  const decoder = new Decompress((block) => ready.push(Buffer.from(block)));
  for (const { chunk, bytesRead } of plainPieces(path, ZSTD_PIECE_BYTES)) {
    // The decoder holds on to what it is given.
    decoder.push(Buffer.from(chunk));
    for (const block of ready.splice(0)) yield { chunk: block, bytesRead };
  }
  // This throws when the file was cut short.
  decoder.push(new Uint8Array(), true);
}

async function* gzipPieces(path: string): AsyncGenerator<Piece> {
  const file = createReadStream(path);
  for await (const chunk of pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => {})) {
    yield { chunk, bytesRead: file.bytesRead };
  }
}

export function piecesOf(path: string): Iterable<Piece> | AsyncIterable<Piece> {
  if (path.endsWith(".gz")) return gzipPieces(path);
  return path.endsWith(".zst") ? zstdPieces(path) : plainPieces(path, CHUNK_BYTES);
}
