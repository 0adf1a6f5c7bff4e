// Claude Code's transcripts: one message to a line, with calls and their results as blocks.
import { dirname } from "node:path";
import type { ToolCall } from "../../core/action.ts";
import { fieldsOf } from "../../core/phrase.ts";
import { claude } from "../../hosts/claude.ts";
import { type JsonObject, textOf, translate } from "../../hosts/tools.ts";
import { Awaited, type Format, folderOf, idOf, listOf, proseOf } from "./reader.ts";

const CLUE = /"tool_use"|"is_error": ?true|"permissionMode"|"additionalWorkingDirectories"/;
/** `toolDenialKind` is no guide: it says "user-rejected" also where there was nobody to ask. */
const REFUSAL =
  /^(?:The user doesn't want to |User (?:rejected|denied) tool use|Permission for this tool use was denied\. The tool use was rejected|Permission to use .* has been denied\.?$)/s;

/** A sub-agent may start after a `cd`. Its file lies below a folder that is named for where the session began. */
function startOf(cwd: string, file: string): string {
  const names = file.split("/");
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    if (names.includes(folder.replace(/[^a-zA-Z0-9]/g, "-"))) return folder;
  }
  return cwd;
}

const isRefusal = (record: JsonObject, block: JsonObject): boolean =>
  block.is_error === true && (record.toolDenialByPerson === true || REFUSAL.test(proseOf(block.content)));

const asksAbout = ({ tool }: ToolCall, mode: string | undefined): boolean =>
  mode === "default" || (mode === "acceptEdits" && tool !== "write_file" && tool !== "edit_file");

export const claudeFormat: Format = (first, { file, home, listener, folder: fallback }) => {
  if ((first.type !== "user" && first.type !== "assistant") || first.message === undefined) return undefined;
  const named = folderOf(first.cwd);
  const folder = named === undefined ? fallback : startOf(named, file);
  const awaited = new Awaited(listener);
  let mode: string | undefined;
  let addedFolders: string[] | undefined;

  function called(record: JsonObject, { id, name, input }: JsonObject): void {
    if (typeof name !== "string") return void listener.missed();
    const at = textOf(record.timestamp);
    const about = { agent: claude.name, session: textOf(record.sessionId), folder, id: idOf(id, at), at };
    const calls = translate(claude, name, input, { cwd: folderOf(record.cwd) ?? folder, home });
    awaited.add(
      id,
      calls.map((call) => ({ call, source: "claude", ...about, addedFolders, hostMayPrompt: asksAbout(call, mode) })),
    );
  }

  return {
    wants: (line) => CLUE.test(line),
    take(record) {
      mode = textOf(record.permissionMode) ?? mode;
      const { additionalWorkingDirectories: added } = fieldsOf(fieldsOf(record.attachment).snapshot);
      if (added !== undefined) addedFolders = listOf(added).flatMap((each) => folderOf(each) ?? []);
      for (const block of listOf(fieldsOf(record.message).content).map(fieldsOf)) {
        if (block.type === "tool_use") called(record, block);
        else if (block.type === "tool_result" && isRefusal(record, block)) awaited.refuse(block.tool_use_id);
      }
    },
  };
};
