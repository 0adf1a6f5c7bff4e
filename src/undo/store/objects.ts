// Copies of files, named by the hash of their content.
//   HASH          the content of a small file, or one chunk of a large one
//   HASH.sealed   the same for a secret file, encrypted
//   HASH.chunks   the hashes of a large file's chunks, so that an append or a changed page stores little
//   HASH.clone    a large file as a reflink, where the disk has them; its chunks are then listed but not stored
import { createHash, randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, VantaError } from "../../platform/errors.ts";
import { readText } from "../../platform/files.ts";
import { sha256 } from "../../platform/hash.ts";
import { RecentMap } from "../../platform/recent.ts";
import { raw } from "../disk/names.ts";
import { yieldToOthers } from "../disk/pace.ts";
import { readDatabase, startsDatabase } from "../disk/sqlite.ts";
import { CLOCK_TICK_MS, contentStamp, fileStateOf, statsOf } from "../disk/stats.ts";
import { type FileState, onDisk } from "../state.ts";
import { flushSoon } from "./flush.ts";
import { SEAL_OVERHEAD, Seal } from "./seal.ts";

export const CHUNK = 256 * 1024;
const WORTH_A_WAIT = 64 * CHUNK;
const MAX_REMEMBERED = 20_000;

export interface KeepOptions {
  isSecret: boolean;
  /** Called before this many bytes are added to the store. It throws if they do not fit. */
  makeRoom(bytes: number): Promise<void> | undefined;
}

/** There is always a first chunk, though it may be empty. A file that grows meanwhile is read to its length now. */
function* chunksOfFile(path: string, size: number): Generator<Buffer> {
  const fd = openSync(raw(path), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    for (let offset = 0; offset === 0 || offset < size; offset += CHUNK) {
      const chunk = Buffer.allocUnsafe(Math.min(CHUNK, size - offset));
      yield chunk.subarray(0, chunk.length && readSync(fd, chunk, 0, chunk.length, offset));
    }
  } finally {
    closeSync(fd);
  }
}

/** A file's content in chunks. Of a SQLite database, it is what was committed. */
export async function* contentOf(path: string, size: number): AsyncGenerator<Buffer> {
  let isFirst = true;
  for (const chunk of chunksOfFile(path, size)) {
    if (isFirst && startsDatabase(chunk)) {
      const database = await readDatabase(path);
      for (let offset = 0; offset < database.length; offset += CHUNK) yield database.subarray(offset, offset + CHUNK);
      return;
    }
    isFirst = false;
    yield chunk;
  }
}

/** The hash of the whole. `each` is given every chunk with its own hash. */
async function digest(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  each?: (chunk: Buffer, hash: string) => unknown,
): Promise<string> {
  const whole = createHash("sha256");
  let isFirst = true;
  for await (const chunk of chunks) {
    whole.update(chunk);
    await each?.(chunk, isFirst ? whole.copy().digest("hex") : sha256(chunk));
    isFirst = false;
    await yieldToOthers();
  }
  return whole.digest("hex");
}

export class Objects {
  readonly folder: string;
  /** The hashes that work in progress relies on, and that no step or checkpoint may name yet. */
  readonly inUse = new Set<string>();
  /** While a sweep runs, only what is read anew is sure to stay. */
  isBeingSwept = false;
  readonly #seal: Seal;
  readonly #remembered = new RecentMap<string, { stamp: string; hash: string }>(MAX_REMEMBERED);
  readonly #clonedChunks = new RecentMap<string, true>(MAX_REMEMBERED);
  readonly #devicesWithoutClones = new Set<number>();

  constructor(storeFolder: string) {
    this.folder = `${storeFolder}/objects`;
    this.#seal = new Seal(`${storeFolder}/key`);
  }

  pathOf(name: string): string {
    return `${this.folder}/${name}`;
  }

  chunksOf(hash: string): string[] {
    return readText(this.pathOf(`${hash}.chunks`))?.split("\n") ?? [];
  }

  has(hash: string): boolean {
    return ["", ".sealed", ".chunks"].some((ending) => existsSync(this.pathOf(hash + ending)));
  }

  /** The state of a file, of which no copy is made. */
  async identify(path: string, stats: Stats): Promise<FileState> {
    const hash = this.#known(path, contentStamp(path, stats)) ?? (await digest(contentOf(path, stats.size)));
    return { ...fileStateOf(stats), hash };
  }

  /** The state of a file, of which the store then has a copy. */
  async keep(path: string, stats: Stats, options: KeepOptions): Promise<FileState> {
    // The wait is short beside the read, and spares the next action from reading it all again.
    if (stats.size > WORTH_A_WAIT && contentStamp(path, stats) === undefined) await sleep(3 * CLOCK_TICK_MS);
    const stamp = contentStamp(path, stats);
    let hash = this.isBeingSwept ? undefined : this.#known(path, stamp);
    const isStored = (known: string): boolean =>
      stats.size > CHUNK ? this.has(known) : this.#hasWhole(known, stats.size, options.isSecret);
    if (hash === undefined || !isStored(hash)) {
      hash = (await this.#clone(path, stats, options)) ?? (await this.#copy(path, stats, options));
    }
    this.inUse.add(hash);
    if (stamp) this.#remembered.set(path, { stamp, hash });
    return { ...fileStateOf(stats), hash };
  }

  /** A copy's content in pieces. It throws, at the latest after the last piece, if the copy is damaged. */
  *read(hash: string): Generator<Buffer> {
    const damaged = new VantaError("unavailable", "its copy is damaged");
    const whole = createHash("sha256");
    try {
      const chunks = existsSync(this.pathOf(`${hash}.clone`)) ? [`${hash}.clone`] : this.chunksOf(hash);
      for (const name of chunks.length > 0 ? chunks : [hash]) {
        const stats = statsOf(this.pathOf(name));
        const pieces = stats
          ? chunksOfFile(this.pathOf(name), stats.size)
          : [this.#seal.decrypt(readFileSync(this.pathOf(`${name}.sealed`)))];
        for (const piece of pieces) {
          whole.update(piece);
          yield piece;
        }
      }
    } catch {
      throw damaged;
    }
    if (whole.digest("hex") !== hash) throw damaged;
  }

  #known(path: string, stamp: string | undefined): string | undefined {
    const earlier = this.#remembered.get(path);
    return earlier && earlier.stamp === stamp ? earlier.hash : undefined;
  }

  /** A power cut can leave a copy empty or short, and it must not then stand for every later one. */
  #hasWhole(hash: string, size: number, isSecret: boolean): boolean {
    return statsOf(this.pathOf(isSecret ? `${hash}.sealed` : hash))?.size === size + (isSecret ? SEAL_OVERHEAD : 0);
  }

  async #copy(path: string, stats: Stats, { isSecret, makeRoom }: KeepOptions): Promise<string> {
    const chunks: string[] = [];
    const hash = await digest(contentOf(path, stats.size), async (chunk, name) => {
      chunks.push(name);
      this.inUse.add(name);
      if (this.#hasWhole(name, chunk.length, isSecret)) return;
      await makeRoom(onDisk(chunk.length));
      if (isSecret) this.#put(`${name}.sealed`, () => this.#seal.encrypt(chunk));
      else this.#put(name, () => chunk);
    });
    if (chunks.length > 1) this.#putChunkList(hash, chunks);
    return hash;
  }

  async #clone(path: string, stats: Stats, { isSecret, makeRoom }: KeepOptions): Promise<string | undefined> {
    if (stats.size <= CHUNK || isSecret || this.#devicesWithoutClones.has(stats.dev)) return undefined;
    const [head] = chunksOfFile(path, stats.size);
    if (head && startsDatabase(head)) return undefined;
    const draftName = `draft-${randomUUID()}`;
    this.inUse.add(draftName);
    const draft = this.pathOf(draftName);
    try {
      this.#makeFolder();
      await copyFile(raw(path), draft, constants.COPYFILE_FICLONE_FORCE);
    } catch {
      this.#devicesWithoutClones.add(stats.dev);
      rmSync(draft, { force: true });
      return undefined;
    }
    const chunks: string[] = [];
    // Clones share the blocks that they have in common, so each costs its new chunks.
    const hash = await digest(chunksOfFile(draft, statsOf(draft)?.size ?? 0), async (chunk, name) => {
      chunks.push(name);
      if (!this.#clonedChunks.has(name)) await makeRoom(chunk.length);
      this.#clonedChunks.set(name, true);
    });
    this.inUse.add(hash);
    renameSync(draft, this.pathOf(`${hash}.clone`));
    this.#putChunkList(hash, chunks);
    flushSoon(this.pathOf(`${hash}.clone`));
    return hash;
  }

  #makeFolder(): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
  }

  /** One that a crash leaves short is known by its size, or by its hash when it is read. */
  #put(name: string, content: () => Buffer | string): void {
    const write = (): void => writeFileSync(this.pathOf(name), content(), { mode: 0o600 });
    try {
      write();
    } catch (error) {
      if (codeOf(error) !== "ENOENT") throw error;
      this.#makeFolder();
      write();
    }
    flushSoon(this.pathOf(name), this.folder);
  }

  #putChunkList(hash: string, chunks: string[]): void {
    if (this.chunksOf(hash).join() !== chunks.join()) this.#put(`${hash}.chunks`, () => chunks.join("\n"));
  }
}
