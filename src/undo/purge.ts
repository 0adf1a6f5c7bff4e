import { rmSync } from "node:fs";
import { join } from "node:path";

export const undoFolderIn = (vantaHome: string): string => join(vantaHome, "undo");

/** Removes every copy, checkpoint and pinned commit, and the key of the encrypted ones. Stop the kernel first. */
export function purgeUndo(vantaHome: string): void {
  rmSync(undoFolderIn(vantaHome), { recursive: true, force: true });
}
