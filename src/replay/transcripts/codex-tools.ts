// Codex records a call as the model made it. Its hook, and so its adapter, gets the tools under other names.
import { basename, resolve } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import type { ToolCall } from "../../core/action.ts";
import { fieldsOf } from "../../core/phrase.ts";
import { codex } from "../../hosts/codex.ts";
import {
  type Folders,
  type JsonObject,
  known,
  listing,
  shell,
  type Toolbox,
  textOf,
  translate,
} from "../../hosts/tools.ts";
import { shellQuote } from "../../platform/quote.ts";
import { listOf } from "./reader.ts";

const patch = (text: unknown): ToolCall => known("apply_patch", { patch: text });

/** A command is a string, or a list of words that mostly wraps one in a shell. */
function run(command: unknown, folder: unknown, place: Folders): ToolCall {
  if (!Array.isArray(command) || !command.every((word) => typeof word === "string")) {
    return shell(command, folder, place);
  }
  const [program = "", second = "", script] = command;
  if (/^apply_?patch$/.test(program)) return { ...patch(second), cwd: resolve(place.cwd, textOf(folder) ?? "") };
  const isWrapper = command.length === 3 && /^(?:ba|z)?sh$/.test(basename(program)) && /^-l?c$/.test(second);
  return shell(isWrapper ? script : command.map(shellQuote).join(" "), folder, place);
}

const byCommand = ({ command, workdir, working_directory }: JsonObject, place: Folders): ToolCall =>
  run(command, workdir ?? working_directory, place);

const recorded: Toolbox = {
  tools: {
    ...codex.tools,
    exec_command: ({ cmd, workdir }, place) => run(cmd, workdir, place),
    shell_command: byCommand,
    shell: byCommand,
    local_shell: byCommand,
    "container.exec": byCommand,
    apply_patch: ({ input }) => patch(input),
    read_file: ({ file_path }) => known("read_file", { path: file_path }),
    list_dir: ({ dir_path }) => listing(dir_path),
    grep_files: ({ pattern, path, include }) => known("grep_files", { pattern, path, glob: include }),
  },
  // Text sent to a running process fires no hook, so Vanta would not have seen it.
  bookkeeping: [...codex.bookkeeping, "write_stdin"],
  mcpName: /^(?!mcp__)(.+?)__(.+)$/,
};

/** `input` is the arguments, or the text that a free-form tool was given. */
export const callsOfTool = (name: string, input: unknown, place: Folders): ToolCall[] =>
  translate(recorded, name, typeof input === "string" ? { input } : input, place);

function pathOf(uri: unknown): unknown {
  return typeof uri === "string" && URL.canParse(uri) ? percentDecoded(new URL(uri).pathname) : uri;
}

const HEADERS: Record<string, string> = { add: "Add File", delete: "Delete File" };

function patchOf(changes: unknown): string {
  const parts = Object.entries(fieldsOf(changes)).map(([path, change]) => {
    const { type, move_path, content, unified_diff } = fieldsOf(change);
    const move = typeof move_path === "string" ? `*** Move to: ${move_path}\n` : "";
    const body = type === "add" ? textOf(content)?.replace(/\n$/, "").replace(/^/gm, "+") : textOf(unified_diff);
    return `*** ${(typeof type === "string" && HEADERS[type]) || "Update File"}: ${path}\n${move}${body ?? ""}`;
  });
  return ["*** Begin Patch", ...parts, "*** End Patch"].join("\n");
}

/** What a script really did, from the item that Codex records for each of its calls. */
export function callsOfItem(item: JsonObject, place: Folders): ToolCall[] {
  switch (item.type) {
    case "CommandExecution":
      return callsOfTool("shell", { command: listOf(item.command), workdir: pathOf(item.cwd) }, place);
    case "FileChange":
      return callsOfTool("apply_patch", patchOf(item.changes), place);
    case "ImageView":
      return callsOfTool("view_image", { path: pathOf(item.path) }, place);
    case "McpToolCall":
      return callsOfTool(`mcp__${textOf(item.server)}__${textOf(item.tool)}`, item.arguments, place);
    default:
      return [];
  }
}
