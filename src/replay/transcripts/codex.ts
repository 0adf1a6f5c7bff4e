// Codex's rollouts: the model's items, each in an envelope. The oldest rollouts have no envelopes.
import type { ToolCall } from "../../core/action.ts";
import { fieldsOf } from "../../core/phrase.ts";
import { codex } from "../../hosts/codex.ts";
import { type Folders, type JsonObject, textOf, unquoted } from "../../hosts/tools.ts";
import { callsInScript } from "./codex-script.ts";
import { callsOfItem, callsOfTool } from "./codex-tools.ts";
import { Awaited, type Format, folderOf, idOf, proseOf, type Reader, type Reading } from "./reader.ts";

const CLUE = /_call"|"turn_context"|"exec-|"declined"|rejected by user|user rejected|aborted by user/;
const REFUSAL =
  /^(?:exec command|patch) rejected by user|^user rejected MCP|^(?:exec_command failed|Script failed).*rejected by user/s;
/** Escape gives these words at a prompt and in a running command alike. Only an escalation is sure to have prompted. */
const ABORTED = /^(?:Wall time.*\n)?aborted by user/;
const FOLDER_IN_PROSE = /^<environment_context>.*?(?:<cwd>|Current working directory: )([^<\n]+)/s;
const RECORD_TYPES = /^(?:session_meta|turn_context|response_item|function_call|local_shell_call|custom_tool_call)$/;

class Rollout implements Reader {
  readonly #reading: Reading;
  readonly #awaited: Awaited;
  #session?: string;
  #start?: string;
  #cwd?: string;
  #at?: string;
  /** Whether each call that a script makes is recorded too. */
  #hasItems = false;
  #lastEscalation: unknown;

  constructor(reading: Reading) {
    this.#reading = reading;
    this.#awaited = new Awaited(reading.listener);
  }

  wants(line: string): boolean {
    return this.#start === undefined || CLUE.test(line);
  }

  take(record: JsonObject): void {
    const payload = fieldsOf(record.payload ?? record);
    this.#at = textOf(record.timestamp) ?? this.#at;
    if (record.type === "session_meta" && this.#session === undefined) {
      this.#session = textOf(payload.session_id ?? payload.id);
      this.#hasItems = payload.history_mode === "paginated";
    }
    if (record.type === "session_meta" || record.type === "turn_context") this.#enter(payload.cwd);
    else if (payload.type === "item_completed") this.#completed(fieldsOf(payload.item));
    else this.#item(payload);
  }

  #enter(folder: unknown): void {
    this.#cwd = folderOf(folder) ?? this.#cwd;
    this.#start ??= this.#cwd;
  }

  get #place(): Folders {
    return { cwd: this.#cwd ?? this.#reading.folder, home: this.#reading.home };
  }

  #item(item: JsonObject): void {
    const { type, call_id: id } = item;
    if (type === "message" && item.role === "user") this.#enter(FOLDER_IN_PROSE.exec(proseOf(item.content))?.[1]);
    else if (type === "local_shell_call") this.#called(id ?? item.id, "local_shell", item.action);
    else if (type === "function_call") this.#called(id, nameOf(item), unquoted(item.arguments));
    else if (type === "custom_tool_call" && item.name === "exec") this.#scripted(id, textOf(item.input) ?? "");
    else if (type === "custom_tool_call") this.#called(id, nameOf(item), item.input);
    else if (type === "function_call_output" || type === "custom_tool_call_output") {
      const output = proseOf(fieldsOf(item.output).content ?? item.output);
      if (REFUSAL.test(output) || (id === this.#lastEscalation && ABORTED.test(output))) this.#awaited.refuse(id);
    }
  }

  #called(id: unknown, name: string | undefined, input: unknown): void {
    if (name === undefined) return void this.#reading.listener.missed();
    const { sandbox_permissions, with_escalated_permissions, workdir } = fieldsOf(input);
    if (sandbox_permissions === "require_escalated" || with_escalated_permissions) this.#lastEscalation = id;
    if (this.#start === undefined) this.#enter(workdir);
    this.#add(id, callsOfTool(name, input, this.#place));
  }

  #scripted(id: unknown, script: string): void {
    if (this.#hasItems) return;
    const calls = callsInScript(script).flatMap(({ name, input }) => {
      const translated = callsOfTool(name, input, this.#place);
      if (input !== undefined || translated.length === 0) return translated;
      this.#reading.listener.missed();
      return [];
    });
    this.#add(id, calls);
  }

  /** The model's own calls have items too, and so have the commands that the person typed. */
  #completed(item: JsonObject): void {
    if (this.#hasItems && textOf(item.id)?.startsWith("exec-")) this.#add(item.id, callsOfItem(item, this.#place));
    if (item.status === "declined") this.#awaited.refuse(item.id);
  }

  #add(id: unknown, calls: ToolCall[]): void {
    const at = this.#at;
    const hostMayPrompt = id !== undefined && id === this.#lastEscalation;
    const about = { agent: codex.name, session: this.#session, folder: this.#start ?? this.#reading.folder, at };
    this.#awaited.add(
      id,
      calls.map((call, index) => ({ call, source: "codex", ...about, hostMayPrompt, id: `${idOf(id, at)} ${index}` })),
    );
  }
}

function nameOf({ name, namespace }: JsonObject): string | undefined {
  if (typeof name !== "string") return undefined;
  const isMcp = typeof namespace === "string" && namespace.startsWith("mcp__");
  return isMcp ? `${namespace.replace(/__$/, "")}__${name}` : name;
}

export const codexFormat: Format = (first, reading) => {
  const isOldestHeader = "instructions" in first && "timestamp" in first;
  return isOldestHeader || RECORD_TYPES.test(textOf(first.type) ?? "") ? new Rollout(reading) : undefined;
};
