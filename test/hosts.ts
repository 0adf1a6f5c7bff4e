// Each host as its hook sees it: the payloads that it sends, and how it reads the answer.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { HostEvent } from "../src/hosts/host.ts";
import { HOSTS } from "../src/hosts/index.ts";
import { applyEdit, planInstall } from "../src/hosts/setup/plan.ts";
import type { HostName } from "../src/hosts/status.ts";
import type { HookShell } from "../src/hosts/transport/shells.ts";
import { fileOf } from "../src/install/changes.ts";
import { shellQuote } from "../src/platform/quote.ts";
import { run, type Scratch, writeTree } from "./scratch.ts";

export type Call = [tool: string, input: unknown];

export interface Dialect {
  title: string;
  host: HostName;
  payload(event: string, where: { session: string; cwd: string }, call?: Call): object;
  shell(command: string, description?: string): Call;
  read(path: string): Call;
  write(path: string, content: string): Call;
  edit(path: string, from: string, to: string): Call;
  patch?(text: string): Call;
  search?(pattern: string, path: string): Call;
  fetch?(url: string): Call;
  mcp(server: string, tool: string, input: object): Call;
  bookkeeping: Call[];
  /** Below the home folder. */
  ownFile: string;
  /** The JSON of a refusal. */
  refusal(reason: string): object;
}

const common: Dialect["payload"] = (event, { session, cwd }, [tool_name, tool_input] = [] as never) => ({
  session_id: session,
  cwd,
  hook_event_name: event,
  permission_mode: "bypassPermissions",
  tool_name,
  tool_input,
});
const patchOf = (...lines: string[]) => ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n");

export const claude: Dialect = {
  title: "Claude Code",
  host: "claude",
  payload: common,
  shell: (command, description) => ["Bash", { command, description }],
  read: (file_path) => ["Read", { file_path }],
  write: (file_path, content) => ["Write", { file_path, content }],
  edit: (file_path, old_string, new_string) => ["Edit", { file_path, old_string, new_string, replace_all: false }],
  search: (pattern, path) => ["Grep", { pattern, path }],
  fetch: (url) => ["WebFetch", { url, prompt: "sum it up" }],
  mcp: (server, tool, input) => [`mcp__${server}__${tool}`, input],
  bookkeeping: [
    ["TodoWrite", { todos: [{ content: "rm -rf /" }] }],
    ["Agent", { prompt: "deploy" }],
    ["ExitPlanMode", {}],
  ],
  ownFile: ".claude/projects/-work-project/memory/MEMORY.md",
  refusal: (permissionDecisionReason) => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason },
  }),
};

export const codex: Dialect = {
  ...claude,
  title: "Codex",
  host: "codex",
  read: (path) => ["view_image", { path }],
  write: (path, content) => ["apply_patch", { command: patchOf(`*** Add File: ${path}`, `+${content}`) }],
  edit: (path, from, to) => [
    "apply_patch",
    { command: patchOf(`*** Update File: ${path}`, "@@", `-${from}`, `+${to}`) },
  ],
  patch: (command) => ["apply_patch", { command }],
  search: undefined,
  fetch: undefined,
  bookkeeping: [
    ["update_plan", { plan: [] }],
    ["spawn_agent", { message: "deploy" }],
  ],
  ownFile: ".codex/memories/MEMORY.md",
};

export const gemini: Dialect = {
  title: "Gemini CLI",
  host: "gemini",
  payload: common,
  shell: (command, description) => ["run_shell_command", { command, description }],
  read: (file_path) => ["read_file", { file_path }],
  write: (file_path, content) => ["write_file", { file_path, content }],
  edit: (file_path, old_string, new_string) => ["replace", { file_path, old_string, new_string, instruction: "do it" }],
  search: (pattern, dir_path) => ["grep_search", { pattern, dir_path }],
  fetch: (url) => ["web_fetch", { prompt: `Sum up ${url} briefly` }],
  mcp: (server, tool, input) => [`mcp_${server}_${tool}`, input],
  bookkeeping: [
    ["write_todos", { todos: [] }],
    ["invoke_agent", { agent_name: "generalist", prompt: "deploy" }],
  ],
  ownFile: ".gemini/tmp/project/0f3a-77/plans/plan.md",
  refusal: (reason) => ({ decision: "deny", reason }),
};

export const copilot: Dialect = {
  title: "Copilot CLI",
  host: "copilot",
  payload: (_, { session, cwd }, [toolName, toolArgs] = [] as never) => ({
    sessionId: session,
    cwd,
    toolName,
    toolArgs,
  }),
  shell: (command, description) => ["bash", { command, description }],
  read: (path) => ["view", { path }],
  write: (path, file_text) => ["create", { path, file_text }],
  edit: (path, old_str, new_str) => ["edit", { path, old_str, new_str }],
  patch: (text) => ["apply_patch", text],
  search: (pattern, path) => ["grep", { pattern, paths: [".", path] }],
  fetch: (url) => ["web_fetch", { url }],
  mcp: (server, tool, input) => [`${server}-${tool}`, input],
  bookkeeping: [
    ["sql", { query: "DROP TABLE todos" }],
    ["task", { prompt: "deploy" }],
  ],
  ownFile: ".copilot/session-state/0f3a-77/plan.md",
  refusal: (permissionDecisionReason) => ({ permissionDecision: "deny", permissionDecisionReason }),
};

const opencodeWith = (title: string, shell: string, patch: string, path: string): Dialect => ({
  title,
  host: "opencode",
  payload: common,
  shell: (command, description) => [shell, { command, description }],
  read: (file) => ["read", { [path]: file }],
  write: (file, content) => ["write", { [path]: file, content }],
  edit: (file, oldString, newString) => ["edit", { [path]: file, oldString, newString }],
  patch: (patchText) => [patch, { patchText }],
  search: (pattern, path) => ["grep", { pattern, path }],
  fetch: (url) => ["webfetch", { url }],
  mcp: (server, tool, input) => [`${server}_${tool}`, input],
  bookkeeping: [
    ["todowrite", { todos: [] }],
    ["task", { prompt: "deploy" }],
  ],
  ownFile: ".local/share/opencode/plans/plan.md",
  refusal: (deny) => ({ deny }),
});

export const cursor: Dialect = {
  ...claude,
  title: "Cursor",
  host: "cursor",
  payload: (event, { session, cwd }, [tool_name, tool_input] = [] as never) => ({
    conversation_id: session,
    generation_id: "g1",
    hook_event_name: event,
    cursor_version: "2.4.0",
    workspace_roots: [cwd],
    cwd,
    tool_name,
    tool_input,
  }),
  shell: (command) => ["Shell", { command, working_directory: "" }],
  mcp: (_, tool, input) => [`MCP:${tool}`, input],
  bookkeeping: [["Task", { prompt: "deploy" }]],
  ownFile: ".cursor/plans/work.plan.md",
  refusal: (message) => ({ permission: "deny", user_message: message, agent_message: message }),
};

export const DIALECTS = [
  claude,
  codex,
  gemini,
  copilot,
  opencodeWith("OpenCode 1", "bash", "apply_patch", "filePath"),
  opencodeWith("OpenCode 2", "shell", "patch", "path"),
  cursor,
];

export const eventAt = (host: HostName, kind: HostEvent) =>
  Object.keys(HOSTS[host].events).find((event) => HOSTS[host].events[event] === kind) ?? "";

/** Rewrites the hosts' entries as `vanta install` writes them on a machine whose best shell is `shell`. */
export function useShell(box: Pick<Scratch, "env" | "vantaHome">, shell: HookShell, names: HostName[]) {
  for (const host of names.map((name) => HOSTS[name])) {
    applyEdit(planInstall({ vantaHome: box.vantaHome, host, file: fileOf(host, box.env), shell }));
  }
}

/** What a host starts for an event, as `vanta install` wrote it. */
export function installedArgv(box: Pick<Scratch, "env">, host: HostName, event = eventAt(host, "tool")): string[] {
  const text = readFileSync(fileOf(HOSTS[host], box.env), "utf8");
  if (host === "opencode")
    return ["/bin/sh", "-c", JSON.parse(/COMMANDS = (\{.*?\n\});/s.exec(text)?.[1] ?? "")[event]];
  const entry = JSON.parse(text).hooks[event].at(-1);
  const { bash, command = bash, args } = entry.hooks?.[0] ?? entry;
  return args ? [command, ...args] : ["/bin/sh", "-c", command];
}

/** The same as a line for a shell. */
export function installedCommand(...hook: Parameters<typeof installedArgv>): string {
  const argv = installedArgv(...hook);
  return argv[0] === "/bin/sh" ? (argv[2] ?? "") : `exec ${argv.map(shellQuote).join(" ")}`;
}

/** Runs an installed command as a host does. What the payload describes is only judged, never run. */
export async function runHook(command: string, payload: object | string, env: Record<string, string> = {}) {
  const input = typeof payload === "string" ? payload : JSON.stringify(payload);
  const result = await run("/bin/sh", ["-c", command], { input, env, cwd: "/" });
  return { ...result, json: result.stdout === "" ? undefined : JSON.parse(result.stdout) };
}

/** A session of one host, with an installed hook. */
export function sessionOf(box: Scratch, dialect: Dialect, cwd = box.root) {
  const session = crypto.randomUUID();
  function send(kind: HostEvent, call?: Call, more: object = {}) {
    const event = eventAt(dialect.host, kind);
    const payload = { ...dialect.payload(event, { session, cwd }, call), ...more };
    return runHook(installedCommand(box, dialect.host, event), payload);
  }
  return { session, send, tool: (call: Call, more?: object) => send("tool", call, more) };
}

/** The operator's settings, with the desktop left alone. */
export function configure(box: Pick<Scratch, "vantaHome">, hosts: object = {}, more: object = {}) {
  writeTree(box.vantaHome, { "settings.json": JSON.stringify({ hosts: { notify: false, ...hosts }, ...more }) });
}

/** A project's log, for a kernel that has it open in the project's own folder. */
export const logOf = (box: Scratch) =>
  readFileSync(join(box.root, ".vanta/events.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
