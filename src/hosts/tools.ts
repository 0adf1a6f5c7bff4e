// A host's tool calls in Vanta's own tool names, so that rules and hooks are written once for every agent.

import { resolve } from "node:path";
import type { KnownTools, ToolCall } from "../core/action.ts";
import { fieldsOf } from "../core/phrase.ts";
import { withHome } from "../core/scope/paths.ts";

export type JsonObject = Record<string, unknown>;

export interface Folders {
  cwd: string;
  home: string;
  /** The session's root, and the host's own folder, where they are known. */
  root?: string;
  own?: string;
}

/** Descriptions, time limits and the like are left out: an approval is for the action, however it is introduced. */
export type Translator = (input: JsonObject, folders: Folders) => ToolCall | ToolCall[];

export interface Toolbox {
  tools: Record<string, Translator>;
  /** Tools that touch only the host's own state. What a sub-agent then does comes through the hook call by call. */
  bookkeeping: string[];
  /** The server and the tool in the name of an MCP tool, where the host does not spell it `mcp__SERVER__TOOL`. */
  mcpName?: RegExp;
}

/** What the gate must pass before the call may run; nothing for bookkeeping. Other tools go on as they are. */
export function translate(host: Toolbox, name: string, input: unknown, folders: Folders): ToolCall[] {
  if (host.bookkeeping.includes(name)) return [];
  const translator = Object.hasOwn(host.tools, name) ? host.tools[name] : undefined;
  const calls = translator?.(fieldsOf(input), folders) ?? {
    tool: host.mcpName ? name.replace(host.mcpName, "mcp__$1__$2") : name,
    input,
  };
  return [calls].flat().map(({ tool, input, cwd = folders.cwd }) => ({ tool, input, cwd }));
}

/** The fields are not checked here: the gate asks about a call whose input it cannot read. */
export const known = <Name extends keyof KnownTools>(
  tool: Name,
  input: Partial<Record<keyof KnownTools[Name], unknown>> & JsonObject,
): ToolCall => ({ tool, input });

export function shell(command: unknown, folder: unknown, { cwd, home }: Folders): ToolCall {
  const named = withHome(textOf(folder) ?? "", home);
  return { tool: "shell_cmd", input: { command }, cwd: resolve(cwd, named) };
}

export const listing = (path: unknown): ToolCall => known("glob_files", { pattern: "*", path });

export const textOf = (value: unknown): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;

/** A field that holds one value or several. Without any, the tool's default applies, which is judged too. */
export const oneOrMore = (value: unknown): unknown[] => (Array.isArray(value) && value.length > 0 ? value : [value]);

/** Some hosts send a tool's input as the text of its JSON. */
export function unquoted(input: unknown): unknown {
  try {
    return typeof input === "string" ? JSON.parse(input) : input;
  } catch {
    return input;
  }
}
