// The call that an entry of the log stands for. Runs in the cockpit's page too, so it uses nothing of Node.
import type { ToolCall } from "../core/action.ts";
import { phraseCall } from "../core/phrase.ts";

/** The log masks secrets, and leaves out file bodies and the middle of a long text. */
export const GAP = /\*{4}|\[\d+ characters left out\]/;

/** The log holds no file's content, and only the start of an unfamiliar tool's input, so neither does the call. */
export function loggedCall(tool: string, text: string): ToolCall {
  if (tool === "shell_cmd") return { tool, input: { command: text } };
  if (tool === "plain_words") return { tool, input: { text } };
  if (tool === "web_fetch") return { tool, input: { urls: text.split(" ").slice(2) } };
  if (tool !== "apply_patch") return { tool, input: phraseCall(text)?.input };
  const paths = text.replace("apply patch to ", "").split(", ");
  return { tool, input: { patch: paths.map((path) => `*** Update File: ${path}`).join("\n") } };
}
