import { createHash, randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  createReadStream,
  createWriteStream,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { pipeline } from "node:stream/promises";
import { openPlain } from "../platform/files.ts";
import { sha256 } from "../platform/hash.ts";
import { flushSoon } from "./flush.ts";
import type { State } from "./state.ts";

/** Larger files are streamed. */
const SMALL = 128 * 1024;
const CHUNK = 256 * 1024;
/** A file's times are coarse: one changed this recently can change again and keep them. */
const SETTLED_MS = 2000;
const MAX_REMEMBERED = 100_000;

const stampOf = ({ ino, size, ctimeMs, mtimeMs }: Stats): string => `${ino}:${size}:${ctimeMs}:${mtimeMs}`;

/** Hashes a large file, and copies it on the way if `to` is given. */
async function stream(fd: number, to?: string): Promise<string> {
  const hash = createHash("sha256");
  const source = createReadStream("", { fd, highWaterMark: CHUNK });
  if (to === undefined) for await (const chunk of source) hash.update(chunk);
  else
    await pipeline(
      source.on("data", (chunk) => hash.update(chunk)),
      createWriteStream(to, { mode: 0o600 }),
    );
  return hash.digest("hex");
}

/** Copies of files, each named by the hash of its content. One appears whole or not at all. */
export class Objects {
  readonly folder: string;
  readonly #remembered = new Map<string, { stamp: string; hash: string }>();

  constructor(folder: string) {
    this.folder = folder;
  }

  pathOf(hash: string): string {
    return `${this.folder}/${hash}`;
  }

  /** Whether the file is unchanged since it was last copied. */
  holds(path: string, stats: Stats): boolean {
    const hash = this.#known(path, stats);
    return hash !== undefined && this.#isWhole(hash, stats);
  }

  /** `content` says what to do with a file: leave it unread, hash it, or copy it and add its name to this set. */
  async stateOf(path: string, stats: Stats | undefined, content: "skip" | "hash" | Set<string>): Promise<State> {
    if (!stats) return null;
    const mode = stats.mode & 0o7777;
    if (stats.isDirectory()) return { kind: "folder", mode };
    if (stats.isSymbolicLink()) return { kind: "link", target: readlinkSync(path) };
    if (!stats.isFile()) return { kind: "other" };
    if (content === "skip") return { kind: "file", mode };
    const hash = await this.#read(path, stats, content === "hash" ? undefined : content);
    if (this.#remembered.size >= MAX_REMEMBERED) this.#remembered.clear();
    if (stats.ctimeMs < Date.now() - SETTLED_MS) this.#remembered.set(path, { stamp: stampOf(stats), hash });
    return { kind: "file", mode, hash, shared: stats.nlink > 1 ? stats.ino : undefined };
  }

  /** A power cut can leave a copy empty or short, and it must not then stand for every later one. */
  #isWhole(hash: string, { size }: Stats): boolean {
    return statSync(this.pathOf(hash), { throwIfNoEntry: false })?.size === size;
  }

  #known(path: string, stats: Stats): string | undefined {
    const earlier = this.#remembered.get(path);
    return earlier?.stamp === stampOf(stats) ? earlier.hash : undefined;
  }

  async #read(path: string, stats: Stats, kept?: Set<string>): Promise<string> {
    const isStored = (hash: string): boolean => !kept || (kept.add(hash) && this.#isWhole(hash, stats));
    const known = this.#known(path, stats);
    if (known && isStored(known)) return known;
    const fd = openPlain(path, constants.O_RDONLY);
    if (stats.size > SMALL) return kept ? this.#store(kept, (draft) => stream(fd, draft)) : stream(fd);
    let bytes: Buffer;
    try {
      bytes = readFileSync(fd);
    } finally {
      closeSync(fd);
    }
    const hash = sha256(bytes);
    if (!kept || isStored(hash)) return hash;
    return this.#store(kept, (draft) => {
      writeFileSync(draft, bytes, { mode: 0o600 });
      return hash;
    });
  }

  async #store(kept: Set<string>, write: (draft: string) => string | Promise<string>): Promise<string> {
    const draft = `draft-${randomUUID()}`;
    kept.add(draft);
    if (!existsSync(this.folder)) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    try {
      const hash = await write(this.pathOf(draft));
      kept.add(hash);
      renameSync(this.pathOf(draft), this.pathOf(hash));
      flushSoon(this.pathOf(hash), this.folder);
      return hash;
    } catch (error) {
      rmSync(this.pathOf(draft), { force: true });
      throw error;
    }
  }
}
