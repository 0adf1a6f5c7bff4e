import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { unescape as decode } from "node:querystring";
import picomatch from "picomatch";
import type { ToolCall } from "../core/action.ts";
import { fieldsOf } from "../core/phrase.ts";
import { GUARD_FOLDERS } from "../core/scope/protected.ts";
import { shellQuote } from "../platform/quote.ts";
import { nameGlobs } from "../reader/search.ts";
import { readCommonKeys } from "./claude.ts";
import { asReason, type Host } from "./host.ts";
import { known, listing, oneOrMore, shell, textOf } from "./tools.ts";

/** Gemini CLI may tidy a path before it opens it, so that `@%2Eenv` is `.env`. Both spellings are judged. */
function spellings(path: unknown): unknown[] {
  if (typeof path !== "string") return [path];
  return [...new Set([path, decode(path.replaceAll("\0", "").replace(/^@\/*|^file:\/\//, ""))])];
}

/** To edit a file that is not there, it searches the project: `settings.json` may find `.gemini/settings.json`. */
function editedFiles(path: unknown, cwd: string): unknown[] {
  return spellings(path).flatMap((each) => {
    if (typeof each !== "string" || existsSync(resolve(cwd, each))) return [each];
    const guarded = GUARD_FOLDERS.map((folder) => join(cwd, folder, basename(each)));
    return [each, ...guarded.filter((file) => file.endsWith(each) && existsSync(file))];
  });
}

/** No tool of Vanta's reads by pattern, so a pattern is judged as the command that does the same. */
function readMatching(pattern: unknown): ToolCall {
  const { base, glob } = picomatch.scan(textOf(pattern) ?? "");
  if (!glob) return known("read_file", { path: pattern });
  const names = nameGlobs(glob).map((name) => `-name ${shellQuote(name)}`);
  return known("shell_cmd", { command: `cat $(find ${shellQuote(base || ".")} ${names.join(" -o ")})` });
}

const search: Host["tools"][string] = ({ pattern, dir_path, include_pattern, include }) =>
  spellings(dir_path).map((path) => known("grep_files", { pattern, path, glob: include_pattern ?? include }));

export const gemini: Host = {
  name: "gemini",
  title: "Gemini CLI",
  events: {
    BeforeTool: "tool",
    AfterTool: "result",
    SessionStart: "start",
    BeforeAgent: "prompt",
    AfterAgent: "stop",
  },
  tools: {
    run_shell_command: ({ command, dir_path }, folders) => shell(command, dir_path, folders),
    read_file: ({ file_path }) => spellings(file_path).map((path) => known("read_file", { path })),
    read_many_files: ({ include }) => oneOrMore(include).flatMap(spellings).map(readMatching),
    write_file: ({ file_path, content }) => spellings(file_path).map((path) => known("write_file", { path, content })),
    replace: ({ file_path, old_string, new_string, allow_multiple: replace_all }, { cwd }) =>
      editedFiles(file_path, cwd).map((path) => known("edit_file", { path, old_string, new_string, replace_all })),
    grep_search: search,
    search_file_content: search,
    glob: ({ pattern, dir_path }) => spellings(dir_path).map((path) => known("glob_files", { pattern, path })),
    list_directory: ({ dir_path }) => spellings(dir_path).map(listing),
    // The addresses stand in free text, and every word with "://" in it is taken for one.
    web_fetch: ({ prompt, url }) =>
      known("web_fetch", { urls: `${url ?? ""} ${prompt ?? ""}`.split(/\s+/).filter((word) => word.includes("://")) }),
    google_web_search: ({ query }) => known("web_search", { query }),
  },
  bookkeeping: [
    ...["write_todos", "update_topic", "save_memory", "enter_plan_mode", "exit_plan_mode", "ask_user"],
    ...["tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks"],
    ...["tracker_add_dependency", "tracker_visualize", "invoke_agent", "complete_task", "activate_skill"],
    ...["get_internal_docs", "list_mcp_resources", "list_background_processes", "read_background_output"],
  ],
  mcpName: /^mcp_([^_]+)_(.+)/,
  ownFolders: /\.gemini\/(?:GEMINI\.md|tmp\/[\w-]+\/(?:[\w-]+\/)?(?:memory|plans|tool-outputs))/g,
  read(payload) {
    const report = readCommonKeys(payload);
    const { server_name, tool_name } = fieldsOf(payload.mcp_context);
    const { llmContent, error } = fieldsOf(payload.tool_response);
    return {
      ...report,
      tool: server_name && tool_name ? `mcp__${server_name}__${tool_name}` : report.tool,
      output: llmContent,
      failed: Boolean(error),
      background: fieldsOf(report.input).is_background === true,
      escalates: fieldsOf(report.input).additional_permissions !== undefined,
      response: textOf(payload.prompt_response),
    };
  },
  // Its "ask" hangs a headless run, which no payload tells from another, and its "allow" skips no prompt.
  answers: {
    deny: (reason) => ({ decision: "deny", reason }),
    rewrite: (input, command) => ({
      hookSpecificOutput: { hookEventName: "BeforeTool", tool_input: { ...input, command } },
    }),
    reject: (reason) => ({ decision: "deny", reason }),
    replace: (output, remark) => ({ decision: "deny", reason: asReason(output, remark) }),
    remark: (additionalContext) => ({ hookSpecificOutput: { hookEventName: "AfterTool", additionalContext } }),
    resume: (reason) => ({ decision: "deny", reason }),
    notice: (systemMessage) => ({ systemMessage }),
  },
};
