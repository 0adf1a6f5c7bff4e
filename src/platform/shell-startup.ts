// Where Claude Code's shell gets the user's aliases and functions.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

/** A snapshot does not say which session it is for. Old ones are left behind by crashes. */
const NEWEST_SNAPSHOTS = 3;
const STARTUP_FILES = [".zshenv", ".zshrc", ".bashrc"];

let listed: { stamp: string; snapshots: string[] } | undefined;

const changedAt = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;

function newestSnapshots(folder: string): string[] {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return [];
  const stamp = `${folder}:${stats.mtimeMs}`;
  if (listed?.stamp === stamp) return listed.snapshots;
  const snapshots = readdirSync(folder)
    .map((name) => ({ path: join(folder, name), time: changedAt(join(folder, name)) ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .slice(0, NEWEST_SNAPSHOTS)
    .map(({ path }) => path);
  // The disk's clock ticks coarsely, so a folder that has just changed could change again under the same stamp.
  if (Date.now() - stats.mtimeMs > 2000) listed = { stamp, snapshots };
  return snapshots;
}

/**
 * Claude Code makes its snapshot only after the hook has passed a session's first command, so the start-up files are
 * named too. `settingsFolder` is `~/.claude`, unless the user has moved it.
 */
export const claudeStartupFiles = (home: string, settingsFolder: string): string[] => [
  ...newestSnapshots(join(settingsFolder, "shell-snapshots")),
  ...STARTUP_FILES.map((name) => join(home, name)),
];
