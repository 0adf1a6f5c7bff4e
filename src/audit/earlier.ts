// Logs that were found where ours belongs, or that the operator has ended. They are set aside, never deleted.
import { lstatSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { EVENTS, exists, ID, SEGMENTS, segmentsAfter } from "./segments.ts";

/** Where a log that is not ours waits until it has been read, so that a crash meanwhile loses nothing. */
export const FOUND = "audit-found";
export const EARLIER = "audit-earlier-";
/** The reference implementation keeps its key and its head beside its log. */
export const REFERENCE_FILES = ["audit.key", "audit.head"] as const;
const OWN_FILES = [EVENTS, SEGMENTS, ID];

/** An empty file or a symlink holds no events, but a head of the reference's says that there were some. */
export function holdsEvents(dir: string): boolean {
  const files = [EVENTS, "audit.head"].map((name) => lstatSync(join(dir, name), { throwIfNoEntry: false }));
  return files.some((stats) => stats?.isFile() && stats.size > 0) || segmentsAfter(dir, 0).length > 0;
}

export function clearTheWay(dir: string): void {
  if (!holdsEvents(dir)) return void setAside(dir);
  if (exists(join(dir, FOUND))) renameSync(join(dir, FOUND), join(dir, freeName(dir)));
  gather(dir, FOUND);
}

/** Moves the log's files into a new folder beside them, and returns its name. Links are moved, never followed. */
export function setAside(dir: string): string | undefined {
  if (!OWN_FILES.some((name) => exists(join(dir, name)))) return undefined;
  const folder = freeName(dir);
  gather(dir, folder);
  return folder;
}

function gather(dir: string, folder: string): void {
  mkdirSync(join(dir, folder), { mode: 0o700 });
  for (const name of [...REFERENCE_FILES, ...OWN_FILES]) {
    if (exists(join(dir, name))) renameSync(join(dir, name), join(dir, folder, name));
  }
}

export function freeName(dir: string): string {
  let number = 1;
  while (exists(join(dir, `${EARLIER}${number}`))) number++;
  return `${EARLIER}${number}`;
}
