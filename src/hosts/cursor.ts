// Written from Cursor's documentation, which gives the input of `Shell` only: the other tools take the usual names.
import { readCommonKeys } from "./claude.ts";
import type { Host } from "./host.ts";
import { type JsonObject, known, listing, oneOrMore, shell, type Translator, textOf, unquoted } from "./tools.ts";

const pathIn = (input: JsonObject): unknown => input.file_path ?? input.path ?? input.target_file;

const write: Translator = (input) =>
  input.old_string === undefined
    ? known("write_file", { path: pathIn(input), content: input.content ?? input.contents })
    : known("edit_file", { path: pathIn(input), old_string: input.old_string, new_string: input.new_string });

/** Its narrower events, for those who hook them by hand. They name no tool, or do not mark it as one of MCP. */
function narrowCall(payload: JsonObject): { tool: string; input: unknown } | undefined {
  switch (payload.hook_event_name) {
    case "beforeShellExecution":
      return { tool: "Shell", input: payload };
    case "beforeReadFile":
      return { tool: "Read", input: payload };
    case "beforeMCPExecution":
      return { tool: `MCP:${payload.tool_name}`, input: payload.tool_input };
    default:
      return undefined;
  }
}

export const cursor: Host = {
  name: "cursor",
  title: "Cursor",
  events: {
    preToolUse: "tool",
    postToolUse: "result",
    postToolUseFailure: "result",
    sessionStart: "start",
    beforeSubmitPrompt: "prompt",
    stop: "stop",
  },
  tools: {
    Shell: ({ command, working_directory }, folders) => shell(command, working_directory, folders),
    Read: (input) => known("read_file", { path: pathIn(input) }),
    ...{ Write: write, Edit: write, StrReplace: write },
    Delete: (input) => known("delete_file", { path: pathIn(input) }),
    Grep: (input) =>
      known("grep_files", { pattern: input.pattern ?? input.query, path: pathIn(input), glob: input.glob }),
    Glob: (input) =>
      known("glob_files", { pattern: input.glob_pattern ?? input.pattern, path: input.target_directory ?? input.path }),
    List: (input) => listing(pathIn(input)),
    WebFetch: ({ url }) => known("web_fetch", { url }),
    WebSearch: ({ query, search_term }) => known("web_search", { query: query ?? search_term }),
  },
  bookkeeping: ["Task", "TodoWrite", "CreatePlan", "SwitchMode", "AskQuestion", "ReadLints", "ListMcpResources"],
  ownFolders: /\.cursor\/(?:plans|projects\/[\w-]+\/(?:terminals|agent-tools))/g,
  read(payload) {
    const report = { ...readCommonKeys(payload), ...narrowCall(payload) };
    const roots = oneOrMore(payload.workspace_roots).flatMap((root) => textOf(root) ?? []);
    const workspace = roots.find((root) => `${report.cwd}/`.startsWith(`${root}/`)) ?? roots[0];
    return {
      workspace,
      ...report,
      session: textOf(payload.conversation_id),
      cwd: report.cwd ?? workspace,
      // The payload does not name the server.
      tool: report.tool?.replace(/^MCP:/, "mcp__cursor__"),
      input: unquoted(report.input),
      output: payload.tool_output ?? payload.error_message,
      failed: payload.error_message !== undefined,
      continued: Number(payload.loop_count) > 0,
    };
  },
  // It does not enforce "ask" before every tool.
  answers: {
    deny: (message) => ({ permission: "deny", user_message: message, agent_message: message }),
    silence: (event) => (event === "tool" ? { permission: "allow" } : {}),
    remark: (additional_context) => ({ additional_context }),
    resume: (followup_message) => ({ followup_message }),
  },
};
