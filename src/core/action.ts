import * as v from "valibot";

/** The shell that runs a command, as far as the host knows it. */
export interface HostShell {
  /** Its program: `bash`, `/bin/zsh`. Without one, it may be either of these. */
  name?: string;
  /** The files from which it has taken the user's aliases, functions and options. */
  startupFiles?: string[];
  /** Those of its variables that choose a cluster, a database or git's settings. */
  variables?: Readonly<Record<string, string>>;
}

/** What an MCP server's annotations say of a tool. Only a server that the operator trusts is heard on `only-reads`. */
export type ToolClaim = "only-reads" | "changes";

/** What an agent is about to do. Paths are relative to `cwd`, which defaults to the project's root. */
export type Action = { cwd?: string; shell?: HostShell; unmaskedOutput?: boolean | "on-failure" } & (
  | { command: string }
  | { text: string }
  | { tool: "read" | "delete"; path: string }
  | { tool: "write"; path: string; content?: string }
  | { tool: "fetch"; url: string }
  | { tool: string; input?: unknown; claim?: ToolClaim }
);

/**
 * The tools that Vanta knows by name, with their inputs. Host adapters translate into these, and rules, the
 * operator profile and shell hooks speak of them, so each is written once for every agent.
 */
export interface KnownTools {
  shell_cmd: { command: string };
  read_file: { path: string };
  write_file: { path: string; content?: string };
  edit_file: { path: string; old_string?: string; new_string?: string; replace_all?: boolean };
  delete_file: { path: string };
  /** The `*** Begin Patch` format, which can touch many files. */
  apply_patch: { patch: string };
  /** `skips_secrets` and `skips_ignored` say that the search leaves out secret files, or what git ignores. */
  grep_files: { pattern: string; path?: string; glob?: string; skips_secrets?: boolean; skips_ignored?: boolean };
  glob_files: { pattern: string; path?: string };
  web_fetch: { url: string } | { urls: string[] };
  web_search: { query: string };
  look_at_screen: Record<string, never>;
  /** A sentence, or a tool's phrase such as "write file src/a.ts". */
  plain_words: { text: string };
}

/** An action in its one canonical form. It is itself an action. */
export interface ToolCall {
  tool: string;
  input: unknown;
  cwd?: string;
  shell?: HostShell;
  claim?: ToolClaim;
  /** Set by a host that cannot mask secrets in a tool's result. */
  unmaskedOutput?: boolean | "on-failure";
}

const SHORT_FORMS: ReadonlyMap<string, keyof KnownTools> = new Map([
  ["read", "read_file"],
  ["write", "write_file"],
  ["delete", "delete_file"],
  ["fetch", "web_fetch"],
]);

export function toCall(action: Action): ToolCall {
  const callOf = (tool: string, input: unknown): ToolCall => ({
    tool,
    input,
    cwd: action.cwd,
    shell: action.shell,
    unmaskedOutput: action.unmaskedOutput,
  });
  if ("command" in action) return callOf("shell_cmd", { command: action.command });
  if ("text" in action) return callOf("plain_words", { text: action.text });
  const { tool, cwd, shell, unmaskedOutput, ...fields } = action;
  const call = callOf(SHORT_FORMS.get(tool) ?? tool, "input" in fields ? fields.input : fields);
  return "claim" in fields && fields.claim ? { ...call, claim: fields.claim } : call;
}

const cwd = v.optional(v.string());
const shell = v.optional(v.object({ name: v.optional(v.string()) }));
const claim = v.optional(v.picklist(["only-reads", "changes"]));
const actionSchema = v.union([
  v.object({ cwd, shell, command: v.string() }),
  v.object({ cwd, text: v.string() }),
  v.object({ cwd, tool: v.picklist(["read", "delete"]), path: v.string() }),
  v.object({ cwd, tool: v.literal("write"), path: v.string(), content: v.optional(v.string()) }),
  v.object({ cwd, tool: v.literal("fetch"), url: v.string() }),
  v.object({ cwd, shell, tool: v.string(), input: v.optional(v.unknown()), claim }),
]);

export function parseAction(value: unknown): { action: Action } | { problem: string } {
  const parsed = v.safeParse(actionSchema, value);
  return parsed.success
    ? { action: parsed.output }
    : { problem: 'an action is an object with "command", "text" or "tool"' };
}

export const OWN_TOOL =
  /^(?:shell_cmd|(?:read|write|edit|delete)_file|apply_patch|(?:grep|glob)_files|web_(?:fetch|search)|look_at_screen|plain_words)$/;

export const isFamiliarTool = (tool = "*"): boolean => OWN_TOOL.test(tool) || /^mcp__|^plugin_|\*$/.test(tool);

const HOST_NAMES: ReadonlyMap<string, keyof KnownTools> = new Map([
  ["Grep", "grep_files"],
  ["Glob", "glob_files"],
  ...(["bash", "shell", "run_shell_command"] as const).map((name) => [name, "shell_cmd"] as const),
  ["edit", "edit_file"],
  ["webfetch", "web_fetch"],
  ["websearch", "web_search"],
]);

/** The tool that a person means by `Bash`, `Read` or `WEB_FETCH`. Any other name stands as it is. */
export function toolNamed(name: string): string {
  const lower = name.toLowerCase().replaceAll("-", "_");
  const tool = HOST_NAMES.get(name) ?? HOST_NAMES.get(lower) ?? SHORT_FORMS.get(lower) ?? lower;
  return OWN_TOOL.test(tool) ? tool : name;
}
