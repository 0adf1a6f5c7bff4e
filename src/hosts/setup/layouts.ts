// Where each host keeps its hooks, and how it spells one.
import { join, resolve } from "node:path";
import { HOOK_SECONDS } from "../host.ts";
import type { HostName } from "../status.ts";

/** With `args`, the host starts `command` itself. Without, it hands `command` to a shell. */
export interface Command {
  command: string;
  args?: string[];
  /** What the host shows while the hook runs. */
  statusMessage?: string;
}

export interface Layout {
  /** Its names on PATH. */
  programs: string[];
  /** Its own folder, wherever the environment has moved it. */
  folder(home: string, env: NodeJS.ProcessEnv): string;
  file: string;
  /** One item of an event's list in `hooks`. `guards` is true before a tool call. OpenCode has a plugin instead. */
  entry?(command: Command, guards: boolean): object;
  /** What the file needs beside its hooks. */
  header?: Record<string, unknown>;
  /** The setting that names a program to run its commands through, and its files, the one that wins last. */
  wrapper?: { files: string[]; inProject: string[]; key: [string] | [string, string] };
  /** It takes a program with its arguments, before which a project's `CLAUDE_CODE_SHELL_PREFIX` is not put. */
  takesArgs?: true;
  /** It can show no question of a hook's, but a fixed line while that runs. */
  statusMessage?: string;
  /** It runs a hook only once a person has trusted that very command. */
  trustsCommands?: true;
  /** It silently skips the file, hooks and all, when that has a comment in it. */
  needsPlainJson?: true;
  /** It drops a refusal's reason that stands only on standard error. */
  showsOnlyJson?: true;
  /** What the person must still do before the hook is live. */
  nextStep: string;
}

const movable =
  (variable: string, name: string): Layout["folder"] =>
  (home, env) =>
    resolve(env[variable] || join(home, name));

function matcherGroup(command: Command, guards: boolean): object {
  const hook = { type: "command", ...command, timeout: HOOK_SECONDS };
  return guards ? { matcher: "*", hooks: [{ ...hook, onFailure: "block" }] } : { hooks: [hook] };
}

export const LAYOUTS: Record<HostName, Layout> = {
  claude: {
    programs: ["claude"],
    folder: movable("CLAUDE_CONFIG_DIR", ".claude"),
    file: "settings.json",
    wrapper: {
      files: ["settings.json"],
      inProject: [".claude/settings.json", ".claude/settings.local.json"],
      key: ["env", "CLAUDE_CODE_SHELL_PREFIX"],
    },
    takesArgs: true,
    needsPlainJson: true,
    entry: matcherGroup,
    nextStep: "start a new session",
  },
  codex: {
    programs: ["codex"],
    folder: movable("CODEX_HOME", ".codex"),
    file: "hooks.json",
    statusMessage: "Vanta: if this stays, the call waits for your answer in `vanta cockpit` or `vanta approvals`",
    trustsCommands: true,
    needsPlainJson: true,
    entry: matcherGroup,
    nextStep:
      "start codex and trust the hooks when it offers a review (or with /hooks); until then it skips them silently",
  },
  gemini: {
    programs: ["gemini"],
    folder: (home, env) => resolve(env.GEMINI_CLI_HOME || home, ".gemini"),
    file: "settings.json",
    entry: ({ command }, guards) => ({
      ...(guards && { matcher: "*" }),
      hooks: [{ name: "vanta", type: "command", command, timeout: HOOK_SECONDS * 1000 }],
    }),
    nextStep: "start a new session in a folder that you trust; in any other it runs no hooks at all",
  },
  copilot: {
    programs: ["copilot"],
    folder: movable("COPILOT_HOME", ".copilot"),
    file: "hooks/vanta.json",
    header: { version: 1 },
    needsPlainJson: true,
    showsOnlyJson: true,
    entry: ({ command }) => ({ type: "command", bash: command, timeoutSec: HOOK_SECONDS }),
    nextStep: "start a new session",
  },
  opencode: {
    programs: ["opencode", "opencode2"],
    folder: (home, env) => resolve(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode"),
    file: "plugins/vanta.js",
    wrapper: {
      files: ["opencode.json", "opencode.jsonc"],
      inProject: ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"],
      key: ["shell"],
    },
    nextStep: "restart it, and in version 2 its background service too",
  },
  cursor: {
    programs: ["cursor", "cursor-agent"],
    folder: (home) => join(home, ".cursor"),
    file: "hooks.json",
    header: { version: 1 },
    entry: ({ command }, guards) => ({ command, timeout: HOOK_SECONDS, ...(guards && { failClosed: true }) }),
    nextStep: "start a new chat",
  },
};

/** The host's own folder, given the file that holds its hook. */
export const folderHolding = (name: HostName, file: string): string => file.slice(0, -LAYOUTS[name].file.length - 1);
