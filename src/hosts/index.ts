import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { cursor } from "./cursor.ts";
import { gemini } from "./gemini.ts";
import type { Host } from "./host.ts";
import { opencode } from "./opencode.ts";
import type { HostName } from "./status.ts";
import type { JsonObject } from "./tools.ts";

export const HOSTS: Record<HostName, Host> = { claude, codex, gemini, copilot, opencode, cursor };

export const hostNamed = (name = ""): Host | undefined => Object.values(HOSTS).find((host) => host.name === name);

/** These also run the hooks in Claude Code's files, so one call of theirs may arrive twice. */
export const RUN_CLAUDE_HOOKS: readonly Host[] = [copilot, cursor];

/** Who is really calling the hook that was installed for `host`. */
export function senderOf(host: Host, payload: JsonObject): Host {
  if (host !== claude) return host;
  if (payload.cursor_version !== undefined) return cursor;
  return payload.timestamp !== undefined && payload.tool_use_id === undefined && !payload.permission_mode
    ? copilot
    : claude;
}
