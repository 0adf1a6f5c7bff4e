// Finding the file that a tool follows, such as package.json or a Makefile.

import { nameOf } from "../../../core/scope/paths.ts";
import { MAX_TEXT } from "../../limits.ts";
import type { Call } from "../call.ts";

export interface Manifest {
  path: string;
  folder: string;
  text: string;
}

/** A file that the action changes in a way that is not known. What a tool such as a formatter leaves means the same. */
function beforeChange(call: Call, path: string): string | undefined {
  const { written, built } = call.analysis;
  if (!written.has(path)) return undefined;
  if (!built.has(path)) call.unreadable(`follows ${nameOf(path)}, which it may have just rewritten`);
  return call.world.text(path, MAX_TEXT);
}

/** The first of these files in the working folder, and in each folder above it as far as the root. */
export function* manifestsAbove(call: Call, names: readonly string[]): Generator<Manifest> {
  const start = call.locate(".");
  if (start.kind !== "path") return;
  for (let folder = start.path; folder !== ""; folder = folder.slice(0, folder.lastIndexOf("/"))) {
    for (const name of names) {
      const path = `${folder}/${name}`;
      const text = call.peek(path) ?? beforeChange(call, path);
      if (text === undefined) continue;
      yield { path, folder, text };
      break;
    }
    if (folder === call.world.root) return;
  }
}

export const nearestManifest = (call: Call, ...names: string[]): Manifest | undefined =>
  manifestsAbove(call, names).next().value;
