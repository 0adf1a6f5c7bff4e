// What Codex's payloads leave out, read from its transcript: the sandbox, the mode and a call's arguments.
import { closeSync, constants, fstatSync, readSync } from "node:fs";
import { fieldsOf } from "../core/phrase.ts";
import { orAbsent } from "../platform/errors.ts";
import { openPlain } from "../platform/files.ts";
import { RecentMap } from "../platform/recent.ts";
import type { Report } from "./host.ts";
import { type JsonObject, unquoted } from "./tools.ts";

const MAX_BYTES = 2 ** 24;
const MAX_TRANSCRIPTS = 64;
const MAX_OPEN_CALLS = 64;
const MAX_STREAMED = 500;
const STILL_RUNNING = "Process running with session ID";
const ESCALATING_SCRIPT = /sandbox_permissions["']?\s*:\s*["']require_escalated/;

export interface CodexTurn {
  /** `read-only`, `workspace-write` or `danger-full-access`. */
  sandbox: unknown;
  planning: boolean;
  /** A call that has yet to run names its own shell, which may be any program. */
  namesShell: boolean;
  /** The reported call asks to run outside the sandbox. */
  escalates: boolean;
  /** The latest command that has ended did so with an error. */
  lastFailed: boolean;
}

/** How far a transcript has been read, so that each call costs only what was added since. */
interface Progress {
  offset: number;
  context?: JsonObject;
  lastFailed?: boolean;
  /** What the model was shown in this turn of commands that were still running. */
  streamed: string[];
  open: RecentMap<unknown, Pick<CodexTurn, "namesShell" | "escalates">>;
}

const transcripts = new RecentMap<string, Progress>(MAX_TRANSCRIPTS);

function take(progress: Progress, line: string): void {
  // A record's type stands near the start of its line, so few are parsed.
  if (!/"(?:turn_context|function_call|custom_tool_call)/.test(line.slice(0, 200))) return;
  const record = fieldsOf(unquoted(line));
  const payload = fieldsOf(record.payload);
  if (record.type === "turn_context") {
    if (payload.turn_id !== progress.context?.turn_id) {
      progress.open.clear();
      progress.streamed = [];
    }
    progress.context = payload;
  } else if (String(payload.type).endsWith("_output")) {
    progress.open.delete(payload.call_id);
    if (line.includes(STILL_RUNNING) && progress.streamed.length < MAX_STREAMED) progress.streamed.push(line);
    // The first mention is Codex's own, and comes before the command's output.
    const code = /(?:exited with code |exit_code\\*":\s*)(-?\d+)/.exec(line)?.[1];
    progress.lastFailed = code !== undefined && code !== "0";
  } else if (payload.name !== "apply_patch") {
    const args = fieldsOf(unquoted(payload.arguments));
    // Newer models call tools from a script, in which the argument is source text.
    const script = String(payload.input);
    const namesShell = "shell" in args || /\bshell\b/.test(script);
    const runsOneEscalated = script.split("exec_command").length === 2 && ESCALATING_SCRIPT.test(script);
    const escalates = args.sandbox_permissions === "require_escalated" || runsOneEscalated;
    progress.open.set(payload.call_id, { namesShell, escalates });
  }
}

function catchUp(file: string, session: string | undefined): Progress {
  const key = `${session} ${file}`;
  const fd = openPlain(file, constants.O_RDONLY);
  try {
    const { size } = fstatSync(fd);
    let progress = transcripts.get(key);
    if (!progress || size < progress.offset || size - progress.offset > MAX_BYTES) {
      progress = { offset: Math.max(0, size - MAX_BYTES), streamed: [], open: new RecentMap(MAX_OPEN_CALLS) };
      transcripts.set(key, progress);
    }
    const added = Buffer.alloc(size - progress.offset);
    readSync(fd, added, 0, added.length, progress.offset);
    for (const line of added.toString().split("\n")) take(progress, line);
    progress.offset += added.lastIndexOf("\n") + 1;
    return progress;
  } finally {
    closeSync(fd);
  }
}

/** Undefined where there is no transcript, or the turn's start is not in it. The caller then assumes the worst. */
export function readTurn({ transcript, session, turnId, callId }: Report): CodexTurn | undefined {
  if (transcript === undefined) return undefined;
  try {
    const { context, open, lastFailed = false } = catchUp(transcript, session);
    if (!context || (turnId && context.turn_id && context.turn_id !== turnId)) return undefined;
    return {
      sandbox: fieldsOf(context.sandbox_policy).type,
      planning: fieldsOf(context.collaboration_mode).mode === "plan",
      namesShell: [...open.values()].some(({ namesShell }) => namesShell),
      // A call from inside a script has an id of its own, which the transcript does not show.
      escalates: (open.get(callId) ?? (open.size === 1 ? [...open.values()][0] : undefined))?.escalates === true,
      lastFailed,
    };
  } catch {
    return undefined;
  }
}

/** Gives each once. */
export function takeStreamedOutput({ transcript, session }: Report): string[] {
  if (transcript === undefined) return [];
  return orAbsent(() => catchUp(transcript, session).streamed.splice(0)) ?? [];
}
