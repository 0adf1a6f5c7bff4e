// What Vanta keeps about each project under `~/.vanta/projects/`. Everything here only looks, so it needs no kernel.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { readText } from "./files.ts";
import { sha256 } from "./hash.ts";

export const PROJECT_ID_LENGTH = 16;
/** Present while the ledgers are in the project's own `.vanta/`. */
export const MOVED_IN = "moved-in";

export const projectIdOf = (mainRoot: string): string => sha256(mainRoot).slice(0, PROJECT_ID_LENGTH);

export const stateDirOf = (vantaHome: string, mainRoot: string): string =>
  join(vantaHome, "projects", projectIdOf(mainRoot));

/** Holds the ledgers in place of the project's `.vanta/`. */
export const standInOf = (stateDir: string): string => join(stateDir, "ledgers");

export const rootOfId = (vantaHome: string, id: string): string | undefined =>
  readText(join(vantaHome, "projects", id, "root"));

/** The root of every project that a kernel has served, whether or not its folder is still there. */
export function knownRoots(vantaHome: string): string[] {
  const dir = join(vantaHome, "projects");
  const entries = existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : [];
  return entries.flatMap((entry) => (entry.isDirectory() ? (rootOfId(vantaHome, entry.name) ?? []) : [])).sort();
}

/** Where a project's ledgers are. `knownAs` is the root that it had, if no kernel has seen it since it was moved. */
export function placeOf(
  vantaHome: string,
  mainRoot: string,
  knownAs: string = mainRoot,
): { dir: string; stateDir: string; vantaHome: string } {
  const stateDir = stateDirOf(vantaHome, knownAs);
  // A folder that only a host's hook has seen is left untouched.
  const dir = existsSync(join(stateDir, MOVED_IN)) ? join(mainRoot, ".vanta") : standInOf(stateDir);
  return { dir, stateDir, vantaHome };
}
