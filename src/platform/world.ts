import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { orAbsent } from "./errors.ts";
import { readText } from "./files.ts";
import { type GitFacts, gitFacts } from "./git/facts.ts";
import { packageDir } from "./installation.ts";
import { worktreesOf } from "./project.ts";

export type Entry = "file" | "folder" | "link" | "other";

/** All that a verdict may know of the machine. Paths are absolute, and the named folders are real paths. */
export interface World {
  root: string;
  home: string;
  vantaHome: string;
  /** Where Vanta's own code is installed. */
  installation: string;
  kernelPorts: number[];
  kernelPid: number | undefined;
  /** Whether the disk takes `.ENV` and `.env` for one name. */
  foldsCase: boolean;
  /** The project's other work trees, and the roots that the operator added. */
  otherRoots(): string[];
  /** The files that hold Vanta's hook, which a host's own variables may have moved anywhere. */
  hookFiles(): string[];
  /** What is at a path; a link is not followed. */
  entry(path: string): Entry | undefined;
  linkTarget(path: string): string;
  /** A folder's entries in order; none when it cannot be listed. */
  names(folder: string): string[];
  /** A plain file's text; undefined when it cannot be read or is longer than `maxBytes`. */
  text(path: string, maxBytes: number): string | undefined;
  /** When a path's content or name last changed, in Unix milliseconds; a link is not followed. */
  changedAt(path: string): number | undefined;
  /** The id that git gives a plain file's content; undefined as for `text`. */
  blobId(path: string, maxBytes: number): string | undefined;
  git: GitFacts;
  /** The action is from the past, so what is changed or staged now says nothing of it. */
  isAfterwards?: true;
}

export interface WorldSetting {
  root: string;
  home: string;
  vantaHome: string;
  extraRoots?: string[];
  kernelPort?: number;
  kernelPid?: number;
}

const DEFAULT_KERNEL_PORT = 7788;
const MAX_KEPT_TEXTS = 32;
const MAX_KEPT_BYTES = 64 << 10;

/** What the user may not see, a command run as that user cannot see either, so a refusal reads as absence. */
const statsOf = (path: string): Stats | undefined => orAbsent(() => lstatSync(path, { throwIfNoEntry: false }));

/** The real path of something that need not exist yet. */
export function realPath(path: string): string {
  if (existsSync(path)) return orAbsent(() => realpathSync.native(path)) ?? path;
  return path === dirname(path) ? path : join(realPath(dirname(path)), basename(path));
}

function entry(path: string): Entry | undefined {
  const stats = statsOf(path);
  if (!stats) return undefined;
  if (stats.isFile()) return "file";
  if (stats.isDirectory()) return "folder";
  return stats.isSymbolicLink() ? "link" : "other";
}

function foldsCaseAt(folder: string): boolean {
  const respelled = folder.replace(/[a-z](?=[^a-z]*$)/i, (letter) =>
    letter < "a" ? letter.toLowerCase() : letter.toUpperCase(),
  );
  const other = respelled === folder ? undefined : statsOf(respelled);
  return other !== undefined && other.ino === statsOf(folder)?.ino;
}

const names = (folder: string): string[] =>
  (entry(folder) === "folder" && orAbsent(() => readdirSync(folder).sort())) || [];

/** The last few small files, since every `npm` command consults the same `package.json`. */
const texts = new Map<string, { stamp: string; text: string | undefined }>();

function text(path: string, maxBytes: number): string | undefined {
  const stats = statsOf(path);
  if (!stats || stats.size > maxBytes) return undefined;
  const stamp = `${stats.ino}:${stats.size}:${stats.ctimeMs}`;
  const kept = texts.get(path);
  if (kept?.stamp === stamp) return kept.text;
  const read = orAbsent(() => readText(path));
  if (texts.size >= MAX_KEPT_TEXTS) texts.clear();
  // The disk's clock ticks coarsely, so a file that has just changed could change again under the same stamp.
  if (stats.size <= MAX_KEPT_BYTES && Date.now() - stats.ctimeMs > 2000) texts.set(path, { stamp, text: read });
  return read;
}

export const gitBlobId = (bytes: Buffer): string =>
  process
    .getBuiltinModule("node:crypto")
    .createHash("sha1")
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest("hex");

function blobId(path: string, maxBytes: number): string | undefined {
  const stats = statsOf(path);
  const bytes = stats?.isFile() && stats.size <= maxBytes ? orAbsent(() => readFileSync(path)) : undefined;
  return bytes && gitBlobId(bytes);
}

const hookFilesIn = (folder: string): string[] =>
  names(folder)
    .filter((name) => name.endsWith(".installed"))
    .flatMap((name) => orAbsent(() => readText(join(folder, name))) || [])
    .map(realPath);

export function localWorld(setting: WorldSetting): World {
  const root = realPath(setting.root);
  const home = realPath(setting.home);
  const foldsCase = foldsCaseAt(root);
  const otherRoots = (): string[] => [
    ...(orAbsent(() => worktreesOf(root)) ?? []).filter((tree) => tree !== root),
    ...(setting.extraRoots ?? []).map(realPath),
  ];
  return {
    root,
    home,
    vantaHome: realPath(setting.vantaHome),
    installation: packageDir,
    kernelPorts: [DEFAULT_KERNEL_PORT, setting.kernelPort ?? DEFAULT_KERNEL_PORT],
    kernelPid: setting.kernelPid,
    foldsCase,
    otherRoots,
    entry,
    linkTarget: (path) => readlinkSync(path),
    names,
    hookFiles: () => hookFilesIn(join(setting.vantaHome, "hook")),
    text,
    changedAt: (path) => statsOf(path)?.ctimeMs,
    blobId,
    git: gitFacts({ home, foldsCase }),
  };
}
