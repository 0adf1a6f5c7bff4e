import { isUtf8 } from "node:buffer";
import { accessSync, chmodSync, constants, lstatSync, mkdirSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { structuredPatch } from "diff";
import * as v from "valibot";
import { judgedPath } from "../../core/judged-path.ts";
import type { GateAnswer } from "../../kernel/protocol.ts";
import { VantaError } from "../../platform/errors.ts";
import { readPlain, writeAtomic } from "../../platform/files.ts";
import { count, defineTool, type Plan, type Tool, text } from "./tool.ts";

export const MAX_FILE_BYTES = 16 * 2 ** 20;
const PAGE_LINES = 2000;
const PAGE_CHARACTERS = 28_000;
const DIFF_MS = 200;

const path = text("Relative to the project's root, or absolute");
const invalid = (message: string): VantaError => new VantaError("invalid", message);

/** The kernel resolved every link, so one that is there now has appeared since. */
function refuseNewLinks(file: string): void {
  let folder = dirname(file);
  while (!lstatSync(folder, { throwIfNoEntry: false })) folder = dirname(folder);
  if (realpathSync(folder) !== folder) throw invalid(`${folder} has changed since it was judged. Try again.`);
}

function bytesOf(file: string): Buffer | undefined {
  refuseNewLinks(file);
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (stats?.isDirectory()) throw invalid(`${file} is a folder. List it with glob_files.`);
  if (stats && stats.size > MAX_FILE_BYTES) throw invalid(`${file} is over 16 MiB. Use shell_cmd.`);
  return readPlain(file);
}

function existing(file: string, bytes: Buffer | undefined): Buffer {
  if (!bytes) throw invalid(`There is no file ${file}.`);
  if (bytes.includes(0)) throw invalid(`${file} is not UTF-8 text.`);
  return bytes;
}

function page(content: string, first: number, limit: number): string {
  const lines = content.split(/(?<=\n)/);
  if (first > lines.length) throw invalid(`The file has only ${lines.length} lines.`);
  let shown = "";
  let next = first;
  for (const line of lines.slice(first - 1, first - 1 + limit)) {
    if (shown && shown.length + line.length > PAGE_CHARACTERS) break;
    shown += line;
    next++;
  }
  return next > lines.length
    ? shown
    : `${shown}[Lines ${first}-${next - 1} of ${lines.length}. Go on with offset ${next}.]`;
}

function diffOf(before: string, after: string): string {
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, timeout: DIFF_MS });
  // Texts too unlike to compare in time are shown whole.
  if (!patch) return `${before.replace(/^/gm, "-")}\n${after.replace(/^/gm, "+")}`;
  return patch.hunks
    .flatMap((hunk) => [`@@ line ${hunk.newStart}`, ...hunk.lines.filter((line) => line[0] !== "\\")])
    .join("\n")
    .replace(/\r$/gm, "");
}

function save(file: string, content: string): void {
  const mode = lstatSync(file, { throwIfNoEntry: false })?.mode;
  // Replacing a file needs only its folder to be writable, and would pass over a read-only bit.
  if (mode !== undefined) accessSync(file, constants.W_OK);
  mkdirSync(dirname(file), { recursive: true });
  writeAtomic(file, content, mode ?? 0o666);
  if (mode !== undefined) chmodSync(file, mode);
}

function rewriting(change: (file: string, before: Buffer | undefined) => string, done: string): Omit<Plan, "input"> {
  const work = (answer: GateAnswer): { file: string; after: string; diff: string } => {
    const file = judgedPath(answer, "write");
    const before = bytesOf(file);
    const after = change(file, before);
    return { file, after, diff: diffOf(before?.toString() ?? "", after) };
  };
  return {
    preview: (asked) => work(asked).diff,
    perform({ permit }) {
      const { file, after, diff } = work(permit);
      save(file, after);
      return { ok: true, output: done, diff };
    },
  };
}

export function replaced(content: string, from: string, to: string, all: boolean): string {
  // Models write LF whatever the file has.
  const isCrlf = content.includes("\r\n") && !/(?<!\r)\n/.test(content);
  const inFile = (piece: string): string => (isCrlf ? piece.replace(/\r?\n/g, "\r\n") : piece);
  const pieces = content.split(inFile(from));
  if (pieces.length === 1) throw invalid("old_string is not in the file. Read the file again and copy it exactly.");
  if (pieces.length > 2 && !all) {
    throw invalid(
      `old_string occurs ${pieces.length - 1} times. Give more of the lines around it, or set replace_all.`,
    );
  }
  return pieces.join(inFile(to));
}

export const fileTools: Tool[] = [
  defineTool(
    "read_file",
    "Read a text file. A long one comes in pages.",
    { path, offset: v.optional(count("The first line, counted from 1")), limit: v.optional(count("How many lines")) },
    ({ offset, limit }) => ({
      perform({ permit }) {
        const file = judgedPath(permit, "read");
        const content = new TextDecoder().decode(existing(file, bytesOf(file)));
        return { ok: true, output: page(content, offset || 1, limit || PAGE_LINES) || "(empty file)" };
      },
    }),
  ),
  defineTool(
    "write_file",
    "Create a file, and its folders, or replace all of its content.",
    { path: v.pipe(path, v.regex(/[^/]$/, "a path that ends in / names a folder")), content: v.string() },
    (input) => rewriting(() => input.content, `Wrote ${input.path}.`),
  ),
  defineTool(
    "edit_file",
    "Replace an exact piece of text in a file. It must occur once, unless replace_all is set.",
    { path, old_string: text("The text to replace"), new_string: v.string(), replace_all: v.optional(v.boolean()) },
    (input) =>
      rewriting((file, bytes) => {
        const before = existing(file, bytes);
        if (!isUtf8(before)) throw invalid(`${file} is not UTF-8, so an edit would damage it.`);
        return replaced(before.toString(), input.old_string, input.new_string, input.replace_all ?? false);
      }, `Edited ${input.path}.`),
  ),
];
