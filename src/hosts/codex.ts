import { fieldsOf } from "../core/phrase.ts";
import { commonAnswers, readCommonKeys } from "./claude.ts";
import { asReason, type Host } from "./host.ts";
import { known, oneOrMore, shell, type Translator, textOf } from "./tools.ts";

/** A message to a sub-agent may bring local files with it. */
const attachments: Translator = ({ items }) =>
  oneOrMore(items)
    .map(fieldsOf)
    .flatMap(({ path }) => (typeof path === "string" && !/^\w+:\/\//.test(path) ? known("read_file", { path }) : []));

export const codex: Host = {
  name: "codex",
  title: "Codex",
  streamsOutput: true,
  events: {
    PreToolUse: "tool",
    PermissionRequest: "permission",
    PostToolUse: "result",
    SessionStart: "start",
    UserPromptSubmit: "prompt",
    Stop: "stop",
    // After Esc it sends no Stop.
    Interrupt: "end",
  },
  tools: {
    Bash: ({ command }, folders) => shell(command, undefined, folders),
    apply_patch: ({ command }) => known("apply_patch", { patch: command }),
    ...{ spawn_agent: attachments, send_input: attachments },
    view_image: ({ path }) => known("read_file", { path }),
  },
  bookkeeping: [
    ...["update_plan", "create_goal", "get_goal", "update_goal", "get_context_remaining", "new_context_window"],
    ...["resume_agent", "close_agent", "interrupt_agent", "wait_agent", "list_agents"],
    ...["send_message", "followup_task", "list_agent_models", "wait", "sleep", "current_time", "environment_info"],
    ...["tool_search", "list_mcp_resources", "list_mcp_resource_templates", "list_available_plugins_to_install"],
    ...["request_user_input", "request_user_input_async", "send_message_to_user_async", "request_permissions"],
  ],
  ownFolders: /\.codex\/memories/g,
  read: (payload) => ({
    workspace: textOf(payload.workspace_cwd),
    // A patch that is sent as a shell command comes a second time, as a patch.
    partOf: payload.tool_name === "apply_patch" ? textOf(payload.parent_tool_use_id) : undefined,
    // Whatever a person approves at its prompt runs outside the sandbox.
    escalates:
      payload.hook_event_name === "PermissionRequest"
        ? !String(payload.tool_name).startsWith("mcp__")
        : payload.tool_name === "request_permissions",
    transcript: textOf(payload.transcript_path),
    turnId: textOf(payload.turn_id),
    ...readCommonKeys(payload),
  }),
  // Codex takes "ask", and an "allow" that rewrites nothing, for a failure of the hook, and one key too many voids a refusal.
  answers: {
    ...commonAnswers,
    replace: (output, remark) => ({ decision: "block", reason: asReason(output, remark) }),
    rewrite: (_, command) => ({
      hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput: { command } },
    }),
    grant: () => ({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } }),
  },
};
