// How Claude Code and Codex are run on one prompt, and what their JSON lines say.
import { fieldsOf } from "../../core/phrase.ts";
import type { JsonObject } from "../../hosts/tools.ts";
import type { LoopHost } from "../../ledgers/loops.ts";

/** What one line of a host's output tells. */
export interface HostNews {
  session?: string;
  /** The model has answered, so the host's hook for a prompt has had its turn. */
  isFromModel?: boolean;
  words?: string;
  /** The last one counts, if the host then exits with an error. */
  failure?: string;
  /** Calls that the host itself refused. */
  refusals?: string[];
}

interface Headless {
  /** No flag switches the host's own checks off. It may edit the project, and what else it would ask about is refused. */
  command(prompt: string): [string, ...string[]];
  read(line: JsonObject): HostNews;
}

const textIn = (value: unknown): string | undefined => (typeof value === "string" && value) || undefined;
const listIn = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.map(fieldsOf) : []);

export const HEADLESS: Record<LoopHost, Headless> = {
  claude: {
    command: (prompt) => [
      "claude",
      ...["--print", "--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits", "--", prompt],
    ],
    read(line) {
      const isOwnMessage = line.type === "assistant" && !line.parent_tool_use_id;
      const blocks = isOwnMessage ? listIn(fieldsOf(line.message).content) : [];
      return {
        session: textIn(line.session_id),
        isFromModel: line.type === "assistant",
        words: textIn(blocks.flatMap(({ text }) => textIn(text) ?? []).join("\n")),
        failure: line.type === "result" && line.is_error ? textIn(line.result ?? line.subtype) : undefined,
        refusals: listIn(line.permission_denials).map(({ tool_name, tool_input }) => {
          const { command, file_path, url } = fieldsOf(tool_input);
          return `${tool_name} ${command ?? file_path ?? url ?? ""}`.trim();
        }),
      };
    },
  },
  codex: {
    command: (prompt) => [
      "codex",
      ...["exec", "--json", "--skip-git-repo-check", "--sandbox", "workspace-write", "--", prompt],
    ],
    read(line) {
      const item = fieldsOf(line.item);
      return {
        session: textIn(line.thread_id),
        // Its warnings about the settings are items too.
        isFromModel: item.type !== undefined && item.type !== "error",
        words: line.type === "item.completed" && item.type === "agent_message" ? textIn(item.text) : undefined,
        failure: line.type === "turn.failed" ? textIn(fieldsOf(line.error).message) : undefined,
      };
    },
  },
};
