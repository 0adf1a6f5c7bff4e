// Recognising a project's folder under a new name. Nothing in the folder can claim an identity: the evidence is the
// file system's, and the record of it is kept under `~/.vanta`.
import { existsSync, lstatSync, opendirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { readText, writeAtomic } from "./files.ts";
import { knownRoots, stateDirOf } from "./project-state.ts";

const MAX_IDENTITIES = 8;
const MAX_TRAITS = 16;

export interface FolderRecord {
  /** The folders that have been at this root, the latest first. */
  identities: string[];
  /** Names and times of a few files. They survive a move to another disk, but a copy can have them too. */
  traits: string[];
  /** A project that has gone and that this may be, until the operator has said. */
  maybeMovedFrom?: string;
}

/**
 * Survives a rename, and is never a copy's. The birth time is needed, as a deleted folder's inode is given out again
 * at once. Empty where the file system keeps none, or there is no such folder.
 */
export function identityOf(folder: string): string {
  const stats = existsSync(folder) ? statSync(folder, { bigint: true }) : undefined;
  return stats?.birthtimeNs ? `${stats.ino}:${stats.birthtimeNs}` : "";
}

export function traitsOf(root: string): string[] {
  const names = [".git/description", ".vanta/audit.id", ".vanta/hooks.json"];
  try {
    const folder = opendirSync(root);
    for (let entry = folder.readSync(); entry && names.length < MAX_TRAITS; entry = folder.readSync()) {
      if (entry.isFile()) names.push(entry.name);
    }
    folder.closeSync();
  } catch {
    return [];
  }
  return names
    .filter((name) => existsSync(join(root, name)))
    .map((name) => {
      const { size, mtimeMs } = lstatSync(join(root, name));
      return `${name} ${size} ${Math.round(mtimeMs / 1000)}`;
    });
}

const recordFile = (vantaHome: string, root: string): string => join(stateDirOf(vantaHome, root), "folder.json");

export function readRecord(vantaHome: string, root: string): FolderRecord {
  const empty = { identities: [], traits: [] };
  try {
    return { ...empty, ...JSON.parse(readText(recordFile(vantaHome, root)) ?? "{}") };
  } catch {
    return empty;
  }
}

/** Notes the folder that is at the root now. */
export function recordFolder(vantaHome: string, root: string, maybeMovedFrom: string | undefined): void {
  const earlier = readRecord(vantaHome, root);
  const identities = [...new Set([identityOf(root), ...earlier.identities])].slice(0, MAX_IDENTITIES);
  const text = JSON.stringify({ identities, traits: traitsOf(root), maybeMovedFrom } satisfies FolderRecord);
  if (text !== JSON.stringify(earlier)) writeAtomic(recordFile(vantaHome, root), text);
}

/** The root at which this very folder was last seen, if it has been renamed since. */
export function formerRootOf(vantaHome: string, root: string): string | undefined {
  const identity = identityOf(root);
  if (!identity || readRecord(vantaHome, root).identities[0] === identity) return undefined;
  const [former] = knownRoots(vantaHome)
    .map((other) => ({ other, age: readRecord(vantaHome, other).identities.indexOf(identity) }))
    // A folder that is mounted in two places has not moved.
    .filter(({ other, age }) => age >= 0 && identityOf(other) !== identity)
    .sort((a, b) => a.age - b.age);
  return former?.other;
}

/** The first of these roots that has gone, and whose folder looked like this one. */
export function lookalikeOf(vantaHome: string, root: string, candidates: string[]): string | undefined {
  const gone = candidates.filter((other) => !existsSync(other));
  const traits = new Set(gone.length > 0 ? traitsOf(root) : []);
  return (
    gone.find((other) => readRecord(vantaHome, other).traits.some((trait) => traits.has(trait))) ??
    gone.find((other) => basename(other) === basename(root))
  );
}
