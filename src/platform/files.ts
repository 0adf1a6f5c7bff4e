import { isUtf8 } from "node:buffer";
import {
  closeSync,
  constants,
  fstatSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { codeOf, VantaError } from "./errors.ts";

/**
 * Opens a regular file, never through a symlink. A project's folder may have come from a stranger, whose link
 * would aim our write at another file, or whose pipe would make us wait for ever.
 */
export function openPlain(path: string, flags: number): number {
  const notPlain = (): Error => new VantaError("conflict", `${path} is not a plain file; move it away`);
  let fd: number;
  try {
    fd = openSync(path, flags | constants.O_NOFOLLOW | constants.O_NONBLOCK, 0o600);
  } catch (error) {
    throw codeOf(error) === "ELOOP" ? notPlain() : error;
  }
  if (fstatSync(fd).isFile()) return fd;
  closeSync(fd);
  throw notPlain();
}

/** A plain file's bytes, or undefined when there is no such file. */
export function readPlain(path: string): Buffer | undefined {
  if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
  return withFile(openPlain(path, constants.O_RDONLY), (fd) => readFileSync(fd));
}

/** A plain file's text without its byte order mark, or undefined when there is no such file. */
export function readText(path: string): string | undefined {
  const bytes = readPlain(path);
  return bytes && new TextDecoder().decode(bytes);
}

/**
 * As `readText`, for a file that people edit. Saved as Windows-1252, a rule about `café/` would otherwise be read
 * with another name, and never match.
 */
export function readEditedText(path: string): string | undefined {
  const bytes = readPlain(path);
  return bytes && decodeStrictly(bytes, path);
}

export function decodeStrictly(bytes: Buffer, path: string): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return new TextDecoder().decode(bytes);
  const isWide = bytes.includes(0) || /^(?:fffe|feff)/.test(bytes.toString("hex", 0, 2));
  const lines = bytes.toString("latin1").split("\n");
  const line = isWide ? 1 : lines.findIndex((each) => !isUtf8(Buffer.from(each, "latin1"))) + 1;
  const encoding = isWide ? "UTF-16" : "Windows-1252 or Latin-1";
  throw new VantaError("invalid", `${path}:${line}: not UTF-8 text (it looks like ${encoding}); save it as UTF-8`);
}

/** Replaces a file so that a crash leaves the old content or the new, and returns once the new is on disk. */
export function writeAtomic(path: string, content: string | Uint8Array, mode = 0o600): void {
  const draft = `${path}.${process.pid}.tmp`;
  rmSync(draft, { force: true });
  try {
    withFile(openSync(draft, "wx", mode), (fd) => writeAndSync(fd, content));
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
  syncFolder(dirname(path));
}

/** Makes a new or renamed entry of the folder outlive a power cut. */
export function syncFolder(path: string): void {
  withFile(openSync(path, "r"), fsyncSync);
}

/** Adds to the end of a file and returns once that is on disk. */
export function appendDurably(path: string, content: string | Uint8Array): void {
  withFile(openPlain(path, constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT), (fd) =>
    writeAndSync(fd, content),
  );
}

/** Creates a folder that only its owner can enter, and refuses a symlink in its place. */
export function makePrivateFolder(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new VantaError("conflict", `${path} is not a plain folder; move it away`);
  }
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** Copies plain files and folders for their owner alone, who can write them even if the originals are read-only. */
export function copyPrivately(from: string, to: string): void {
  const stats = lstatSync(from, { throwIfNoEntry: false });
  if (stats?.isDirectory()) {
    makePrivateFolder(to);
    for (const name of readdirSync(from)) copyPrivately(join(from, name), join(to, name));
  } else if (stats?.isFile()) {
    writeAtomic(to, readPlain(from) ?? "");
  }
}

/** Changes whenever the file does, so what was read from it can be kept until then. Empty for a missing file. */
export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : "";
}

function writeAndSync(fd: number, content: string | Uint8Array): void {
  writeFileSync(fd, content);
  fsyncSync(fd);
}

export function withFile<T>(fd: number, work: (fd: number) => T): T {
  try {
    return work(fd);
  } finally {
    closeSync(fd);
  }
}
