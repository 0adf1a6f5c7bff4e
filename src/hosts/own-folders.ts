// The folders outside the project that belong to a host itself, as far as a call names them.
import { existsSync, lstatSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { ToolCall } from "../core/action.ts";
import { describeCall } from "../core/phrase.ts";
import type { Host } from "./host.ts";
import type { HostName } from "./status.ts";

const MAX_FOLDERS = 8;

/** Claude Code's folders for one session, below its temp folder. */
const CLAUDE_SCRATCH = /(?:\/[\w.@+-]{1,100}){1,12}\/claude-\d+\/[\w-]+\/[\w-]+\/(?:scratchpad|tasks)(?![\w.-])/g;

/** A skill is matched with its name, as each is often a link of its own. */
const EXTENSIONS: Record<HostName, RegExp> = {
  claude: /\.claude\/(?:skills(?:\/\w[\w.-]*)?|plugins|commands|agents|rules|output-styles|CLAUDE\.md)/g,
  codex: /\.(?:codex|agents)\/(?:skills(?:\/\w[\w.-]*)?|plugins|prompts|AGENTS\.md)/g,
  gemini: /\.(?:gemini|agents)\/(?:skills(?:\/\w[\w.-]*)?|extensions|commands)/g,
  copilot: /\.(?:copilot|claude|agents)\/(?:skills(?:\/\w[\w.-]*)?|installed-plugins|agents)/g,
  opencode: /\.(?:config\/opencode|claude|agents)\/(?:skills?(?:\/\w[\w.-]*)?|commands?|agents?)/g,
  cursor: /\.(?:cursor|claude|agents)\/(?:skills(?:-cursor)?(?:\/\w[\w.-]*)?|plugins|rules)/g,
};

const textOf = (call: ToolCall): string => `${call.cwd} ${describeCall(call)}`;

const namedIn = (text: string, pattern: RegExp): string[] => [...new Set(text.match(pattern))].slice(0, MAX_FOLDERS);

/** `$TMPDIR` moves them. Elsewhere than in `/tmp`, the session's folder must be there: the host has made it. */
const claudeScratchIn = (text: string): string[] =>
  namedIn(text.includes("/claude-") ? text : "", CLAUDE_SCRATCH).filter(
    (path) => !path.includes("/../") && (/^(?:\/private)?\/tmp\/claude-/.test(path) || existsSync(dirname(path))),
  );

/** The host's own memory, plan and scratch folders that a call names. For that call they count as inside the root. */
export function ownFoldersIn(host: Host, call: ToolCall, home: string): string[] {
  const text = textOf(call);
  const named = new Set([...namedIn(text, host.ownFolders), ...(host.name === "claude" ? claudeScratchIn(text) : [])]);
  return [...named].flatMap((path) => unlinked(isAbsolute(path) ? "/" : home, path) ?? []);
}

/** The user's skills, plugins and commands for the host that a call names. It may read them, but not change them. */
export const readableFoldersIn = (host: Host, call: ToolCall, home: string): string[] =>
  namedIn(textOf(call), EXTENSIONS[host.name]).map((path) => join(home, path));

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
