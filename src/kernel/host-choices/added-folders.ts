// The folders that the person has added to a host's session. Those that a project's own settings name do not count.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fieldsOf } from "../../core/phrase.ts";
import { expandHome, isWithin } from "../../core/scope/paths.ts";
import { hostFolder } from "../../hosts/setup/records.ts";
import { realPath } from "../../platform/world.ts";
import type { HookCall } from "../hosts/call.ts";
import type { Session } from "../session.ts";
import { foldersOnCommandLine } from "./command-line.ts";
import { claudePermissions, textsIn } from "./rule-files.ts";

const MAX_FOLDERS = 32;
/** Of a transcript that has grown by more between two calls, only the end is read. */
const MAX_NEW_BYTES = 2 ** 21;
const CLUE = /"field":"additionalWorkingDirectories"|"<command-name>\/add-dir</;
const NEWLINE = 10;

interface Added {
  folders: string[];
  /** How far the transcript has been read. */
  offset: number;
  /** The person has typed `/add-dir`, and the host has yet to note what came of it. */
  wasAskedFor: boolean;
}

const bySession = new WeakMap<Session, Added>();

function foldersInSettings({ kernel, checkout }: HookCall, file: string): string[] {
  const named = textsIn(claudePermissions(file).additionalDirectories);
  return named.map((path) => realPath(resolve(checkout.root, expandHome(path, kernel.home))));
}

function atStart(call: HookCall, startedIn?: string): string[] {
  const { kernel, host, origin } = call;
  const given = origin.pid === undefined ? [] : foldersOnCommandLine(host.name, origin.pid, startedIn);
  const own = host.name === "claude" ? foldersInSettings(call, join(hostFolder(kernel, host), "settings.json")) : [];
  return [...given.map(realPath), ...own];
}

/** The whole lines that have been appended to a file. */
function newText(path: string, added: Added): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size <= added.offset) return "";
  const start = Math.max(added.offset, stats.size - MAX_NEW_BYTES);
  const bytes = Buffer.allocUnsafe(stats.size - start);
  const fd = openSync(path, "r");
  try {
    const whole = bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start)).lastIndexOf(NEWLINE) + 1;
    added.offset = start + whole;
    return bytes.toString("utf8", 0, whole);
  } finally {
    closeSync(fd);
  }
}

/** No hook tells of `/add-dir`, or of "always allow access" at a prompt. Claude Code notes both in its transcript. */
function takeRecord(call: HookCall, added: Added, { type, message, attachment }: Record<string, unknown>): void {
  const typed = type === "user" ? fieldsOf(message).content : undefined;
  if (typeof typed === "string" && typed.startsWith("<command-name>/add-dir<")) added.wasAskedFor = true;
  const { changes } = type === "attachment" ? fieldsOf(attachment) : { changes: undefined };
  const change = [changes]
    .flat()
    .map(fieldsOf)
    .find(({ field }) => field === "additionalWorkingDirectories");
  if (!change) return;
  const files = ["settings.json", "settings.local.json"].map((name) => join(call.checkout.root, ".claude", name));
  const [shared = [], local = []] = files.map((file) => foldersInSettings(call, file));
  // `/add-dir` can remember its folder in the local file.
  const projects = added.wasAskedFor ? shared : [...shared, ...local];
  const removed = textsIn(change.removed).map(realPath);
  const more = textsIn(change.added)
    .map(realPath)
    .filter((folder) => !projects.includes(folder));
  added.folders = [...added.folders.filter((folder) => !removed.includes(folder)), ...more].slice(-MAX_FOLDERS);
  added.wasAskedFor = false;
}

function followTranscript(call: HookCall, added: Added, path: string): void {
  try {
    const text = newText(path, added);
    const lines = CLUE.test(text) ? text.split("\n").filter((line) => CLUE.test(line)) : [];
    for (const line of lines) takeRecord(call, added, fieldsOf(JSON.parse(line)));
  } catch {
    // A folder that is missed is asked about.
  }
}

/** A session that is resumed has another command line, and none of the folders that were added on the way. */
export function noteStart(call: HookCall): void {
  const { session, report } = call;
  if (report.source === "compact") return;
  // After `/clear` the process is the same, and its working folder may have moved.
  const startedIn = report.source === "clear" ? undefined : report.cwd;
  const offset = statSync(report.transcript ?? "", { throwIfNoEntry: false })?.size ?? 0;
  bySession.set(session, { folders: atStart(call, startedIn), offset, wasAskedFor: false });
}

/** They count as inside the root. One that holds the whole home folder does not, as in Vanta's own settings. */
export function addedFoldersOf(call: HookCall): string[] {
  const { kernel, host, report, session } = call;
  const added = bySession.get(session) ?? { folders: atStart(call), offset: 0, wasAskedFor: false };
  bySession.set(session, added);
  if (host.name === "claude" && report.transcript) followTranscript(call, added, report.transcript);
  return added.folders.filter((folder) => !isWithin(realPath(kernel.home), folder));
}
