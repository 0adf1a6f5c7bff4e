import type { ToolCall } from "./action.ts";
import { patchedPaths } from "./patch.ts";

const MAX_SHOWN_INPUT = 200;

export const fieldsOf = (input: unknown): Record<string, unknown> =>
  typeof input === "object" && input !== null ? (input as Record<string, unknown>) : {};

/** Fields in which a tool is given a file's content. */
const CONTENT = /^(?:(?:file_?|new_?|old_?)(?:text|str|string|contents?)|contents?|patch|diff|data|bytes|base64)$/i;

function shortField(key: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  return CONTENT.test(key) ? `[${value.length} characters]` : value.slice(0, MAX_SHOWN_INPUT);
}

function shortJson(input: unknown): string {
  try {
    const json = JSON.stringify(input, shortField) ?? "";
    // A cut that runs through a secret would leave a part that nothing recognises.
    return json.length > MAX_SHOWN_INPUT ? json.slice(0, MAX_SHOWN_INPUT).replace(/[\w+/=.-]{8,}$/, "…") : json;
  } catch {
    return "…"; // Nested too deep to print.
  }
}

/** A call as one text for people and logs. It never holds a file's content. A verdict's spans index this text. */
export function describeCall({ tool, input }: ToolCall): string {
  const fields = fieldsOf(input);
  const field = (name: string): string => (typeof fields[name] === "string" ? fields[name] : "");
  const where = field("path") && ` in ${field("path")}`;
  switch (tool) {
    case "shell_cmd":
      return field("command");
    case "plain_words":
      return field("text");
    case "read_file":
    case "write_file":
    case "edit_file":
    case "delete_file":
      return `${tool.replace("_", " ")} ${field("path")}`;
    case "apply_patch":
      return `apply patch to ${patchedPaths(field("patch")).join(", ")}`;
    case "grep_files":
      return `grep for "${field("pattern")}"${where}`;
    case "glob_files":
      return `glob "${field("pattern")}"${where}`;
    case "web_fetch":
      return `fetch url ${Array.isArray(fields.urls) ? fields.urls.filter((url) => typeof url === "string").join(" ") : field("url")}`;
    case "web_search":
      return `web search: ${field("query")}`;
    case "look_at_screen":
      return "capture and analyze the screen";
    default:
      return `${tool.replace(/^mcp__(.+?)__/, "mcp $1 ")} ${shortJson(input)}`.trimEnd();
  }
}

function jsonOr(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The call that a tool's phrase stands for. */
export function phraseCall(text: string): ToolCall | undefined {
  const [, verb, path] = /^(read|write|edit|delete) file (\S.*)$/s.exec(text) ?? [];
  if (path !== undefined) return { tool: `${verb}_file`, input: { path } };
  const [, search, pattern, folder] = /^(grep for|glob) "(.*)"(?: in (\S+))?$/s.exec(text) ?? [];
  if (search) return { tool: search === "glob" ? "glob_files" : "grep_files", input: { pattern, path: folder } };
  if (text.startsWith("web search: ")) return { tool: "web_search", input: { query: text.slice(12) } };
  if (/^fetch url \S+$/.test(text)) return { tool: "web_fetch", input: { url: text.slice(10) } };
  if (text === "capture and analyze the screen") return { tool: "look_at_screen", input: {} };
  const [, server, tool, json] = /^(?:mcp (\S+) )?([\w.-]+)(?: (\{".*|\{\}))?$/s.exec(text) ?? [];
  if (tool === undefined || (server === undefined && json === undefined)) return undefined;
  // The phrase holds only the start of a long input, and the rest could be anything.
  return {
    tool: server ? `mcp__${server}__${tool}` : tool,
    input: json === undefined ? {} : (jsonOr(json) ?? { command: '"$INPUT"' }),
  };
}

/** Plain text, without the openings that say which plugin it is from and that it is a command. */
export interface Phrase {
  rest: string;
  /** Where `rest` starts in the text. */
  start: number;
  isCommand: boolean;
  /** The other host on which the command runs. */
  host?: string;
}

export function readPhrase(text: string): Phrase {
  const [opening = "", command, host] =
    /^\s*(?:plugin [\w-]+:\s+)*(run shell command(?: on ssh "([^"]*)")?: )?/.exec(text) ?? [];
  const rest = text.slice(opening.length).trimEnd();
  const isCommand = command !== undefined;
  const withoutNote = isCommand ? rest.replace(/ \(resolved mkdir target: [^\n$`;&|]*\)$/, "") : rest;
  return { rest: withoutNote, start: opening.length, isCommand, host };
}

/** A command, a path or an address, whether or not it came in a tool's phrase. */
export const bareText = (text: string): string =>
  text.replace(/^(?:run shell command:|(?:read|write|edit|delete) file|fetch url) /, "").trim();

/** Tools whose text says all there is to say, so that the call can be made again from it. */
export const TOLD_BY_TEXT: ReadonlySet<string> = new Set([
  "shell_cmd",
  "plain_words",
  "read_file",
  "delete_file",
  "web_fetch",
]);
