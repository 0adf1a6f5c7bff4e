import { lstatSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { ToolCall } from "../core/action.ts";
import { describeCall } from "../core/phrase.ts";
import type { Host } from "./host.ts";

const MAX_FOLDERS = 8;

/** The host's own memory and plan folders that a call names. For that call they count as inside the root. */
export function ownFoldersIn(host: Host, call: ToolCall, home: string): string[] {
  const named = [...new Set(`${call.cwd} ${describeCall(call)}`.match(host.ownFolders))].slice(0, MAX_FOLDERS);
  return named.flatMap((path) => unlinked(isAbsolute(path) ? "/" : home, path) ?? []);
}

/** A link in the place of such a folder would bring its target into scope. Only the first part may be one, as `~/.claude` often is. */
function unlinked(base: string, path: string): string | undefined {
  const [first = "", ...rest] = path.split("/").filter(Boolean);
  let folder = join(base, first);
  try {
    for (const name of rest) {
      folder = join(folder, name);
      if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) return undefined;
    }
    return folder;
  } catch {
    return undefined;
  }
}
