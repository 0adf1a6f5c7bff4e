// What Codex's payloads leave out, read from the end of its transcript: the sandbox, the mode and a call's arguments.
import { closeSync, constants, fstatSync, readSync } from "node:fs";
import { fieldsOf } from "../core/phrase.ts";
import { openPlain } from "../platform/files.ts";
import { type JsonObject, unquoted } from "./tools.ts";

const FIRST_BYTES = 2 ** 17;
const MAX_BYTES = 2 ** 25;

export interface CodexTurn {
  /** `read-only`, `workspace-write` or `danger-full-access`. */
  sandbox: unknown;
  planning: boolean;
  /** A call that has yet to run names its own shell, which may be any program. */
  namesShell: boolean;
}

function lastLines(file: string, bytes: number): { lines: string[]; isWhole: boolean } {
  const fd = openPlain(file, constants.O_RDONLY);
  try {
    const { size } = fstatSync(fd);
    const buffer = Buffer.alloc(Math.min(size, bytes));
    readSync(fd, buffer, 0, buffer.length, size - buffer.length);
    return { lines: buffer.toString().split("\n"), isWhole: size <= bytes };
  } finally {
    closeSync(fd);
  }
}

/** Goes back to the start of the turn. A record's type stands near the start of its line, so few are parsed. */
function turnIn(lines: string[], turnId: string | undefined): CodexTurn | undefined {
  const finished = new Set<unknown>();
  let namesShell = false;
  for (const line of lines.reverse()) {
    if (!/"(?:turn_context|function_call|custom_tool_call)/.test(line.slice(0, 200))) continue;
    const record = fieldsOf(unquoted(line));
    const payload: JsonObject = fieldsOf(record.payload);
    if (record.type === "turn_context" && (payload.turn_id ?? turnId) === (turnId ?? payload.turn_id)) {
      const planning = fieldsOf(payload.collaboration_mode).mode === "plan";
      return { sandbox: fieldsOf(payload.sandbox_policy).type, planning, namesShell };
    }
    if (String(payload.type).endsWith("_output")) finished.add(payload.call_id);
    else if (!finished.has(payload.call_id) && payload.name !== "apply_patch") {
      // Newer models call tools from a script, in which the argument is source text.
      namesShell ||= "shell" in fieldsOf(unquoted(payload.arguments)) || /\bshell\b/.test(String(payload.input));
    }
  }
  return undefined;
}

/** Undefined where there is no transcript, or the turn's start cannot be found in it. */
export function readTurn(transcript: string | undefined, turnId: string | undefined): CodexTurn | undefined {
  try {
    for (let bytes = FIRST_BYTES; transcript !== undefined && bytes <= MAX_BYTES; bytes *= 4) {
      const { lines, isWhole } = lastLines(transcript, bytes);
      const turn = turnIn(lines, turnId);
      if (turn || isWhole) return turn;
    }
  } catch {
    // The caller assumes the strictest mode.
  }
  return undefined;
}
