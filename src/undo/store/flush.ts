// An action does not wait for the disk, so its copies follow it there a moment later, in groups. Left to the system,
// a deletion is on disk within seconds and the copy only after half a minute.
import { open } from "node:fs/promises";
import { JobQueue } from "../disk/pace.ts";

/** A flush slows the copies that are made meanwhile, so it waits for a pause between them, but not for long. */
const PAUSE_MS = 100;
const LONGEST_WAIT_MS = 5000;
/** By then the system has written the rest of a large group itself. */
const WRITEBACK_MS = 35_000;

const pending = new Set<string>();
const groups = new JobQueue();
let timer: NodeJS.Timeout | undefined;
let waitingSince = 0;

async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

async function flushPending(): Promise<void> {
  const paths = [...pending];
  pending.clear();
  const deadline = Date.now() + WRITEBACK_MS;
  // One may have been swept away since, and a copy that the disk did not take is found out when it is used.
  for (const path of paths) if (Date.now() < deadline) await flush(path).catch(() => {});
}

/** A new name is on disk only once its folder is, so that is one of the paths. */
export function flushSoon(...paths: string[]): void {
  if (pending.size === 0) waitingSince = Date.now();
  timer ??= setTimeout(() => groups.run(flushPending), PAUSE_MS).unref();
  if (Date.now() - waitingSince < LONGEST_WAIT_MS) timer.refresh();
  for (const path of paths) pending.add(path);
}
