// Only what exists can be mounted, so a cache or a named file outside the project is made before the command runs.
import { lstatSync, mkdirSync, rmdirSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Layout } from "./layout.ts";

function attempt(work: () => unknown): void {
  try {
    work();
  } catch {
    // What cannot be made stays closed, and what cannot be removed is in use.
  }
}

/** Returns the function that removes them again, if they have stayed empty. */
export function makeMountPoints(points: Layout["mountPoints"]): () => void {
  const removals: (() => void)[] = [];
  function make(path: string, isFolder: boolean, isKept: boolean): void {
    if (lstatSync(path, { throwIfNoEntry: false })) return;
    make(dirname(path), true, isKept);
    if (isFolder) mkdirSync(path);
    else writeFileSync(path, "", { flag: "wx" });
    const born = lstatSync(path).mtimeMs;
    const isUnused = (): boolean => lstatSync(path).mtimeMs === born && lstatSync(path).size === 0;
    if (!isKept) removals.unshift(() => (isFolder ? rmdirSync(path) : isUnused() && unlinkSync(path)));
  }
  for (const { path, isFolder, isKept = false } of points) attempt(() => make(path, isFolder, isKept));
  return () => removals.splice(0).forEach(attempt);
}
