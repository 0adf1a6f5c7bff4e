// Which shell runs a host's commands. Where that is not known, a command is read as both bash and zsh would.
import type { ToolCall } from "../core/action.ts";
import type { Homes } from "../platform/home.ts";
import { claudeStartupFiles } from "../platform/shell-startup.ts";
import type { Host } from "./host.ts";
import { hostFolder } from "./setup/records.ts";

/** `named` is the shell in the hook's environment. Codex's model may choose another, and no payload tells. */
export function shellOf(host: Host, homes: Homes, named: "bash" | "zsh" | undefined): ToolCall["shell"] {
  if (host.name === "gemini" || host.name === "copilot") return { name: "bash" };
  if (host.name !== "claude") return undefined;
  return { name: named, startupFiles: claudeStartupFiles(homes.home, hostFolder(homes, host)) };
}
