// What a session remembers of its earlier actions. It is plain data, so it can be stored and sent to another thread.
import { parentOf } from "./scope/paths.ts";

/** A file, or a folder with what appeared in it, that the session has written. Times are Unix milliseconds. */
export interface FileMemory {
  /** `made`: nothing was there before. `moved`: it holds what was elsewhere, and was not the session's. */
  how: "made" | "edited" | "moved";
  /** When the session was first allowed to write it. */
  since: number;
  /** When its last write had run. What changed later is somebody else's. Absent until one is reported as run. */
  until?: number;
  /** Git's id for what an edited file held before. Absent when somebody else has changed the file in between. */
  original?: string;
  /** Where its content came from, in words for a reason. */
  downloaded?: string;
  /** The secret whose content it holds. */
  secret?: string;
  /** For a manifest: the packages that it declared before, and those that a person has accepted since. */
  packages?: string[];
}

/** Something that a person has approved for the rest of a session. */
export interface Grant {
  id: string;
  /** "pushes to fix-login on origin". */
  what: string;
}

export interface Memory {
  /** When the session began. Nothing older is its own. */
  startedAt: number;
  /** By real path, the one that was written longest ago first. */
  files: Map<string, FileMemory>;
  grants: Grant[];
  /** The hosts that it has contacted. */
  hosts: string[];
  /** The model may have seen a secret's value. */
  shownSecret?: true;
  /** It has added a git remote, or changed where one leads. */
  changedRemotes?: true;
  /** The host of the page that its browser tool has open; null when that is not known. */
  page?: string | null;
}

/** What an action would add to the memory. */
export type Lesson = Pick<Memory, "files"> & Partial<Memory>;

const MAX_NAMES = 200;
const MAX_FILES = 2000;

/** Without a start, nothing is ever its own: it serves an action that belongs to no session. */
export const emptyMemory = (startedAt = Number.POSITIVE_INFINITY): Memory => ({
  startedAt,
  files: new Map(),
  grants: [],
  hosts: [],
});

/** What is remembered of a path and of each folder above it, nearest first. */
export function* recall({ files }: Pick<Memory, "files">, path: string): Generator<[path: string, file: FileMemory]> {
  if (files.size === 0) return;
  for (let each = path; ; each = parentOf(each)) {
    const file = files.get(each);
    if (file) yield [each, file];
    if (each === "/") return;
  }
}

/** The disk's clock ticks more coarsely than the process's. */
const CLOCK_SLACK_MS = 20;

/** Whether a change at this time can have come from the session's own writes. */
export const isDuring = ({ since, until = Number.POSITIVE_INFINITY }: FileMemory, changedAt: number): boolean =>
  changedAt >= since - CLOCK_SLACK_MS && changedAt <= until;

/**
 * How a file that last changed at this time is the session's own work: all of it, or its change since the content
 * with the given id. Undefined when any of it may be somebody else's.
 */
export function ownWork(memory: Memory, path: string, changedAt: number): "made" | { since: string } | undefined {
  const [[nearest, file] = []] = recall(memory, path);
  if (file?.until === undefined || !isDuring(file, changedAt)) return undefined;
  if (file.how === "made") return "made";
  return nearest === path && file.original !== undefined ? { since: file.original } : undefined;
}

/**
 * The action may run from now on. All that makes later verdicts stricter is kept at once, in case nobody reports back.
 * Returns whether there is any such thing.
 */
export function expect(memory: Memory, lesson: Lesson): boolean {
  for (const [path, file] of lesson.files) keep(memory, path, withBoth(memory.files.get(path), file));
  const isStricter = (lesson.shownSecret && !memory.shownSecret) || (lesson.changedRemotes && !memory.changedRemotes);
  memory.shownSecret ??= lesson.shownSecret;
  memory.changedRemotes ??= lesson.changedRemotes;
  if (lesson.page !== undefined) memory.page = null;
  return isStricter || [...lesson.files.values()].some(isWarning);
}

/** The action has run, so what it wrote is the session's. Unless it failed, its files hold only what it put there. */
export function learn(memory: Memory, lesson: Lesson, { at, failed }: { at: number; failed: boolean }): void {
  for (const [path, file] of lesson.files) {
    keep(memory, path, { ...(failed ? withBoth(memory.files.get(path), file) : file), until: at + 1 });
  }
  // A host reports a call that it refused as one that failed, so only success shows that the person said yes.
  if (failed) return;
  grant(memory, lesson.grants ?? []);
  memory.hosts = [...new Set([...memory.hosts, ...(lesson.hosts ?? [])])].slice(-MAX_NAMES);
  if (lesson.page !== undefined) memory.page = lesson.page;
}

/** A file that one of the session's commands was seen to write. */
export interface SeenWrite {
  path: string;
  since: number;
  until: number;
  /** Git's id for what it held before, and when that was written. Absent for a new file. */
  replaced?: { id: string; changedAt: number };
}

/** What a formatter or a generator wrote is the session's own, though no effect named each file. */
export function adopt(memory: Memory, { path, since, until, replaced }: SeenWrite): void {
  const known = memory.files.get(path);
  const isMarked = ([each, file]: [string, FileMemory]): boolean =>
    file.how === "moved" || (each !== path && isWarning(file));
  // An effect that named the very file has taught more than can be seen here.
  if ((known && isDuring(known, until - 1)) || [...recall(memory, path)].some(isMarked)) return;
  const own = replaced ? ownWork(memory, path, replaced.changedAt) : "made";
  const history =
    own === "made" ? { how: "made" as const } : { how: "edited" as const, original: own?.since ?? replaced?.id };
  keep(memory, path, withBoth(known, { ...history, since, until }));
}

export function grant(memory: Memory, grants: Grant[]): void {
  memory.grants = [...new Map([...memory.grants, ...grants].map((each) => [each.id, each])).values()].slice(-MAX_NAMES);
}

export const teachesAnything = ({ files, ...rest }: Lesson): boolean =>
  files.size > 0 ||
  Object.values(rest).some((value) => (Array.isArray(value) ? value.length > 0 : value !== undefined));

/** A file that may hold its old content or its new. */
const withBoth = (before: FileMemory | undefined, after: FileMemory): FileMemory => ({
  ...after,
  downloaded: after.downloaded ?? before?.downloaded,
  secret: after.secret ?? before?.secret,
  packages: before?.packages ?? after.packages,
});

/** Whether it makes later verdicts stricter. */
export const isWarning = ({ downloaded, secret, packages }: FileMemory): boolean =>
  Boolean(downloaded ?? secret ?? packages);

function keep(memory: Memory, path: string, file: FileMemory): void {
  memory.files.delete(path);
  memory.files.set(path, file);
  if (memory.files.size > MAX_FILES) forgetOne(memory);
}

/** To forget that a file is the session's own only makes verdicts stricter, so those go first. */
function forgetOne({ files }: Memory): void {
  const entries = [...files].filter(([path]) => path !== "/");
  const [path, file] =
    entries.find(([, file]) => file.how === "made" && !isWarning(file)) ??
    entries.find(([, { secret, packages }]) => !secret && !packages) ??
    (entries[0] as [string, FileMemory]);
  files.delete(path);
  // A folder above it would otherwise pass it off as made by the session.
  for (const [, above] of recall({ files }, path)) if (file.how !== "made") above.how = "moved";
  if (!isWarning(file)) return;
  // Whatever changed meanwhile, anywhere, may be what was forgotten.
  const since = Math.min(file.since, files.get("/")?.since ?? file.since);
  files.set("/", { how: "moved", since, downloaded: "a source that this long session has forgotten" });
}
