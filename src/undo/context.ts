import type { Stats } from "node:fs";
import type { Scope } from "../core/scope/scope.ts";
import { messageOf, VantaError } from "../platform/errors.ts";
import { redact } from "../secrets/redact.ts";
import { fileStateOf, outlineOf, statsOf } from "./disk/stats.ts";
import { type FileState, hashOf, MEGABYTE, type State } from "./state.ts";
import type { History } from "./store/history.ts";
import type { Limits, Store } from "./store/store.ts";

/** A work tree, with what undo needs to keep or restore its files. */
export interface WorkTree {
  root: string;
  home: string;
  projectId: string;
  store: Store;
  history: History;
  limits: Limits;
  scope: Scope;
}

const MAX_TITLE = 300;

/** Cut once with room to spare, so that masking is quick and a secret at the edge is still whole when it is masked. */
export const titleOf = (text: string): string => redact(text.slice(0, MAX_TITLE * 20)).slice(0, MAX_TITLE);

export const megabytesOf = (bytes: number): string => `${Math.ceil(bytes / MEGABYTE)} MB`;

export function keepFile(
  { store, projectId, limits, scope }: WorkTree,
  path: string,
  stats: Stats,
): Promise<FileState> {
  if (stats.size > limits.maxStoreMegabytes * MEGABYTE) {
    throw new VantaError("too-large", `it does not fit in undo.maxStoreMegabytes (${limits.maxStoreMegabytes})`);
  }
  const makeRoom = (bytes: number): Promise<void> | undefined => store.makeRoom(projectId, limits, bytes);
  return store.objects.keep(path, stats, { isSecret: scope.secret(path) !== undefined, makeRoom });
}

/** A state that a look replaces belongs to nobody until the look is shared out, and a sweep must not take its copy meanwhile. */
export function holdCopy({ store }: WorkTree, replaced: State): void {
  const hash = hashOf(replaced);
  if (hash !== undefined) store.objects.inUse.add(hash);
}

/** A file that cannot be copied is still noted, with the reason, unless it has gone or been replaced meanwhile. */
export async function tryToKeepFile(tree: WorkTree, path: string, stats: Stats): Promise<State> {
  try {
    return await keepFile(tree, path, stats);
  } catch (error) {
    const now = statsOf(path);
    if (!now?.isFile()) return outlineOf(path, now);
    return { ...fileStateOf(stats), unkept: messageOf(error).replace(/^E[A-Z]+: |, \w+(?: '.*)?$/gs, "") };
  }
}
