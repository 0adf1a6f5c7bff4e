import { join } from "node:path";
import type { ToolCall } from "../core/action.ts";
import { fieldsOf } from "../core/phrase.ts";
import { commandsOf } from "./claude-skills.ts";
import type { Answers, Host, Report } from "./host.ts";
import { type Folders, type JsonObject, known, listing, shell, type Translator, textOf } from "./tools.ts";

/** Claude Code's payload, whose keys Codex, Gemini CLI and Cursor have taken over. */
export const readCommonKeys = (payload: JsonObject): Report => ({
  session: textOf(payload.session_id),
  cwd: textOf(payload.cwd),
  subagent: textOf(payload.agent_id),
  tool: textOf(payload.tool_name),
  input: payload.tool_input,
  callId: textOf(payload.tool_use_id),
  mode: textOf(payload.permission_mode),
  durationMs: typeof payload.duration_ms === "number" ? payload.duration_ms : undefined,
  output: payload.tool_response ?? payload.error,
  failed: payload.error !== undefined,
  isFinal: payload.error !== undefined,
  source: textOf(payload.source),
  prompt: textOf(payload.prompt),
  response: textOf(payload.last_assistant_message),
  continued: payload.stop_hook_active === true,
});

const decide = (permissionDecision: string) => (permissionDecisionReason: string) => ({
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason },
});

/** Those that Codex understands as well. */
export const commonAnswers: Answers = {
  deny: decide("deny"),
  reject: (reason) => ({ decision: "block", reason }),
  remark: (additionalContext, hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext } }),
  resume: (reason) => ({ decision: "block", reason }),
  notice: (systemMessage) => ({ systemMessage }),
};

const runsFor = (kind: "skill" | "agent", name: unknown, args: unknown, folders: Folders): ToolCall[] =>
  commandsOf(kind, textOf(name) ?? "", textOf(args) ?? "", folders).map((command) =>
    shell(command, undefined, folders),
  );

/** No hook sees what an agent in the cloud does. */
const startAgent: Translator = (input, folders) =>
  input.isolation === "remote"
    ? { tool: "start_remote_agent", input }
    : runsFor("agent", input.subagent_type, "", folders);

export const claude: Host = {
  name: "claude",
  title: "Claude Code",
  keepsFailures: true,
  events: {
    PreToolUse: "tool",
    PermissionRequest: "prompting",
    PostToolUse: "result",
    PostToolUseFailure: "result",
    SessionStart: "start",
    UserPromptSubmit: "prompt",
    Stop: "stop",
    SessionEnd: "end",
    ConfigChange: "settings",
  },
  tools: {
    Bash: ({ command }, folders) => shell(command, undefined, folders),
    Monitor: ({ command, ws }, folders) => [
      ...(command !== undefined || ws === undefined ? [shell(command, undefined, folders)] : []),
      ...(ws === undefined ? [] : [known("web_fetch", { url: (ws as JsonObject | null)?.url })]),
    ],
    Read: ({ file_path }) => known("read_file", { path: file_path }),
    LSP: ({ filePath }) => known("read_file", { path: filePath }),
    Write: ({ file_path, content }) => known("write_file", { path: file_path, content }),
    Edit: ({ file_path, old_string, new_string, replace_all }) =>
      known("edit_file", { path: file_path, old_string, new_string, replace_all }),
    MultiEdit: ({ file_path, edits }) => known("edit_file", { path: file_path, edits }),
    NotebookEdit: ({ notebook_path, ...cell }) => known("edit_file", { path: notebook_path, cell }),
    Grep: ({ pattern, path, glob }) => known("grep_files", { pattern, path, glob, skips_ignored: true }),
    Glob: ({ pattern, path }) => known("glob_files", { pattern, path }),
    LS: ({ path }) => listing(path),
    WebFetch: ({ url }) => known("web_fetch", { url }),
    WebSearch: ({ query }) => known("web_search", { query }),
    Skill: ({ skill, args }, folders) => runsFor("skill", skill, args, folders),
    SlashCommand: ({ command }, folders) => {
      const [, name, args] = /^\s*(\S*)\s*(.*)$/s.exec(textOf(command) ?? "") ?? [];
      return runsFor("skill", name, args, folders);
    },
    ...{ Agent: startAgent, Task: startAgent },
    Workflow: ({ scriptPath }) => (scriptPath === undefined ? [] : known("read_file", { path: scriptPath })),
    // A job that outlives the session is a prompt that later sessions obey.
    CronCreate: ({ durable, cron, prompt }, { cwd, root = cwd }) =>
      durable ? known("edit_file", { path: join(root, ".claude/scheduled_tasks.json"), cron, prompt }) : [],
    // An address with a scheme is a session on another machine, or another program's socket.
    SendMessage: (input) => (/^\w+:/.test(String(input.to)) ? { tool: "send_message_elsewhere", input } : []),
    ExitWorktree: (input) => (input.discard_changes ? { tool: "discard_worktree", input } : []),
  },
  bookkeeping: [
    ...["TodoWrite", "TodoRead", "TaskCreate", "TaskGet", "TaskUpdate", "TaskList", "EnterPlanMode", "ExitPlanMode"],
    ...["ListAgents", "TeamCreate", "TeamDelete", "EnterWorktree"],
    ...["TaskOutput", "TaskStop", "BashOutput", "KillShell", "ScheduleWakeup", "CronDelete", "CronList"],
    ...["ToolSearch", "ListMcpResourcesTool", "RefreshMcpTools", "ReadNotifications"],
    ...["AskUserQuestion", "PushNotification", "ReportFindings", "StructuredOutput", "ProposeGoal", "ProposeSkills"],
  ],
  ownFolders: /\.claude\/(?:plans|todos|agent-memory|projects\/[\w-]+\/(?:memory|[\w-]+\/(?:tool-results|workflows)))/g,
  read(payload) {
    const input = fieldsOf(payload.tool_input);
    const isDetached = input.run_in_background || fieldsOf(payload.tool_response).backgroundTaskId;
    return {
      settingsFile: textOf(payload.file_path),
      transcript: textOf(payload.transcript_path),
      escalates: Boolean(input.dangerouslyDisableSandbox),
      showsPrompt: true,
      isHostsPrompt: textOf(payload.prompt)?.startsWith("<task-notification>"),
      background: payload.tool_name === "Monitor" || Boolean(isDetached),
      ...readCommonKeys(payload),
    };
  },
  answers: {
    ...commonAnswers,
    ask: decide("ask"),
    allow: decide("allow"),
    replace: (updatedToolOutput, additionalContext) => ({
      hookSpecificOutput: { hookEventName: "PostToolUse", updatedToolOutput, additionalContext },
    }),
  },
};
