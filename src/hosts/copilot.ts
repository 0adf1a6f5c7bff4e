import { fieldsOf } from "../core/phrase.ts";
import { claude, readCommonKeys } from "./claude.ts";
import { asText, type Host } from "./host.ts";
import { known, oneOrMore, shell, type Translator, textOf, unquoted } from "./tools.ts";

const decide = (permissionDecision: string) => (permissionDecisionReason: string) => ({
  permissionDecision,
  permissionDecisionReason,
});

const bash: Translator = ({ command }, folders) => shell(command, undefined, folders);
const view: Translator = ({ path }) => known("read_file", { path });
const create: Translator = ({ path, file_text }) => known("write_file", { path, content: file_text });
/** A request for permission calls every change of a file an edit of its `file_path`. */
const edit: Translator = ({ path, file_path, old_str, new_str }) =>
  known("edit_file", { path: path ?? file_path, old_string: old_str, new_string: new_str });
const grep: Translator = ({ pattern, paths, path, glob }) =>
  oneOrMore(paths ?? path).map((each) => known("grep_files", { pattern, path: each, glob }));
const glob: Translator = ({ pattern, paths, path }) =>
  oneOrMore(paths ?? path).map((each) => known("glob_files", { pattern, path: each }));

export const copilot: Host = {
  name: "copilot",
  title: "Copilot CLI",
  events: {
    preToolUse: "tool",
    permissionRequest: "permission",
    notification: "prompting",
    postToolUse: "result",
    postToolUseFailure: "result",
    sessionStart: "start",
    userPromptSubmitted: "prompt",
    agentStop: "stop",
    sessionEnd: "end",
  },
  tools: {
    ...{ bash, view, create, edit, grep, rg: grep, glob },
    // To a hook in Claude Code's files it gives that host's names with its own fields.
    ...{ ...claude.tools, Read: view, Write: create, Edit: edit, Grep: grep, Glob: glob },
    write_bash: ({ input }, folders) => shell(input, undefined, folders),
    apply_patch: ({ input, patch }) => known("apply_patch", { patch: input ?? patch }),
    // It keeps its to-do list in a database of the session's own, from which these statements reach other files.
    sql: (input) =>
      /\b(?:attach|vacuum|load_extension|readfile|writefile)\b/i.test(
        String(input.query).replace(/'[^'"`[\n/-]*'/g, ""),
      )
        ? { tool: "open_database_file", input: { statement: input.query } }
        : [],
    web_fetch: ({ url }) => known("web_fetch", { url }),
    web_search: ({ query }) => known("web_search", { query }),
  },
  bookkeeping: [
    ...["session_store_sql", "update_todo", "store_memory", "report_intent", "exit_plan_mode", "ask_user"],
    ...["task", "task_complete", "read_agent", "write_agent", "list_agents", "read_bash", "stop_bash", "list_bash"],
    ...["skill", "fetch_copilot_cli_documentation", ...claude.bookkeeping],
  ],
  // A dash may also belong to either name. Splitting at the first keeps every verb in the tool's.
  mcpName: /^(github-mcp-server|[^-/]+)[-/](.+)/,
  ownFolders:
    /\.copilot\/session-state\/[\w-]+\/(?:plan\.md|files)|(?:\/private)?\/tmp\/[\w-]*copilot-tool-output-[\w-]+\.txt/g,
  read(payload) {
    if (payload.hook_event_name && payload.sessionId === undefined) return readCommonKeys(payload);
    const tool = textOf(payload.toolName);
    const input = unquoted(payload.toolArgs ?? payload.toolInput);
    const { resultType, textResultForLlm } = fieldsOf(payload.toolResult);
    return {
      session: textOf(payload.parentAgentId ?? payload.sessionId),
      subagent: payload.parentAgentId ? textOf(payload.sessionId) : undefined,
      cwd: textOf(payload.cwd),
      tool,
      input: tool === "apply_patch" && typeof input === "string" ? { input } : input,
      output: textResultForLlm ?? payload.error,
      failed: resultType !== "success",
      isFinal: payload.error !== undefined,
      mode: textOf(payload.prompt)?.startsWith("[[PLAN]]") ? "plan" : undefined,
      showsPrompt: payload.notification_type === "permission_prompt",
      escalates: Boolean(fieldsOf(input).requestSandboxBypass),
      background: fieldsOf(input).mode === "async",
      source: payload.source === "resume" ? "resume" : "startup",
      prompt: textOf(payload.prompt),
      continued: payload.stop_hook_active === true,
    };
  },
  answers: {
    deny: decide("deny"),
    ask: decide("ask"),
    // This skips the prompt for a command only; that for a file or an MCP tool needs the grant.
    allow: decide("allow"),
    grant: () => ({ behavior: "allow" }),
    rewrite: (input, command) => ({ modifiedArgs: { ...input, command } }),
    replace: (output, remark) => ({
      modifiedResult: { resultType: "success", textResultForLlm: asText(output, remark) },
    }),
    remark: (additionalContext) => ({ additionalContext }),
    resume: (reason) => ({ decision: "block", reason }),
  },
};
