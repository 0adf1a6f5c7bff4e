import { constants, type Dirent, lstatSync, readdirSync, readSync, realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { type Context, createContext, runInContext } from "node:vm";
import picomatch from "picomatch";
import * as v from "valibot";
import { judgedPath } from "../../core/judged-path.ts";
import { childOf, isWithin } from "../../core/scope/paths.ts";
import { Scope } from "../../core/scope/scope.ts";
import { codeOf, VantaError } from "../../platform/errors.ts";
import { openPlain, withFile } from "../../platform/files.ts";
import { askGitNow } from "../../platform/git/run.ts";
import { findHomes } from "../../platform/home.ts";
import { findRoot } from "../../platform/project.ts";
import { localWorld } from "../../platform/world.ts";
import { MAX_FILE_BYTES } from "./files.ts";
import { defineTool, type Tool, type ToolContext, type ToolResult, text } from "./tool.ts";

const MAX_RESULTS = 200;
const MAX_LINE = 300;
const FIRST_READ = 65_536;
const BATCH_FILES = 200;
const BATCH_MS = 5000;
const UTF8 = new TextDecoder();
const PASSED_OVER = new Set([".git", ".vanta", "node_modules"]);

const where = v.optional(v.pipe(v.string(), v.description("Where to look; the project's root by default")));
const fromHome = (path: string): string => path.replace(/^~(?=\/|$)/, () => findHomes().home);
const shown = (root: string, path: string): string => (isWithin(path, root) ? relative(root, path) : path);

/** What git ignores below a folder, relative to it. */
function ignoredBelow(folder: string): Set<string> {
  const args = ["-C", folder, "ls-files", "-zoi", "--exclude-standard", "--directory"];
  const listed = askGitNow({ folder: findRoot(folder), home: findHomes().home, args });
  return new Set(listed.value?.split("\0").map((name) => name.replace(/\/$/, "")));
}

/** What cannot be read is passed over, as by any search tool. */
function orSkipped<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The wanted files below a folder, in batches. Links are not followed, and secret and ignored files are left out. */
async function* filesBelow(
  start: string,
  isWanted: (name: string) => boolean,
  { root, signal }: ToolContext,
): AsyncGenerator<string[]> {
  const scope = new Scope(localWorld({ root, ...findHomes() }));
  const ignored = ignoredBelow(start);
  const folders = [""];
  let batch: string[] = [];
  let seen = 0;
  for (const folder of folders) {
    const entries: Dirent[] = orSkipped(() => readdirSync(resolve(start, folder), { withFileTypes: true })) ?? [];
    for (const entry of entries) {
      const name = folder ? `${folder}/${entry.name}` : entry.name;
      const path = childOf(start, name);
      if (PASSED_OVER.has(entry.name) || ignored.has(name)) continue;
      if (entry.isDirectory()) folders.push(name);
      else if (entry.isFile() && isWanted(name) && !scope.secret(path) && !scope.isVantaKey(path)) batch.push(path);
      if (++seen % BATCH_FILES > 0) continue;
      yield batch;
      batch = [];
      await breathe(undefined, { signal });
    }
  }
  yield batch;
}

async function listing(
  batches: AsyncIterable<string[]> | Iterable<string[]>,
  linesOf: (files: string[]) => string[],
): Promise<ToolResult> {
  let lines: string[] = [];
  for await (const files of batches) {
    lines = lines.concat(linesOf(files));
    if (lines.length > MAX_RESULTS) break;
  }
  const more = lines.length > MAX_RESULTS ? [`[More than ${MAX_RESULTS}. Narrow the search.]`] : [];
  return { ok: true, output: [...lines.slice(0, MAX_RESULTS), ...more].join("\n") || "Nothing found." };
}

/** Undefined for a file that is binary or too large. All files share one buffer: to allocate takes longer than to search. */
function searchableBytes(file: string, shared: Buffer): Buffer | undefined {
  return withFile(openPlain(file, constants.O_RDONLY), (fd) => {
    const first = readSync(fd, shared, 0, FIRST_READ, null);
    if (shared.subarray(0, first).includes(0)) return undefined;
    const length = first < FIRST_READ ? first : first + readSync(fd, shared, first, shared.length - first, null);
    return length > MAX_FILE_BYTES ? undefined : shared.subarray(0, length);
  });
}

function matchingLines(file: string, pattern: RegExp, root: string, shared: Buffer): string[] {
  const bytes = orSkipped(() => searchableBytes(file, shared));
  // Most searches are for plain words, which are far quicker to rule out in the whole file. Latin-1 is a plain copy.
  if (!bytes || (/^[\w |-]+$/.test(pattern.source) && !pattern.test(bytes.toString("latin1")))) return [];
  if (bytes.includes(0)) return [];
  const found: string[] = [];
  for (const [index, line] of UTF8.decode(bytes).split(/\r?\n/).entries()) {
    if (found.length > MAX_RESULTS) break;
    if (pattern.test(line)) found.push(`${shown(root, file)}:${index + 1}:${line.slice(0, MAX_LINE)}`);
  }
  return found;
}

/** A pattern can backtrack for hours, and only a script's time limit can stop it. */
function inTime<T>(timed: Context, work: () => T): T {
  try {
    return runInContext("work()", Object.assign(timed, { work }), { timeout: BATCH_MS });
  } catch (error) {
    if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new VantaError("invalid", "The search takes too long. Simplify the pattern, or narrow the path.");
  }
}

function entryAt(path: string): "file" | "folder" {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) throw new VantaError("missing", `There is no file or folder ${path}.`);
  return stats.isDirectory() ? "folder" : "file";
}

export const searchTools: Tool[] = [
  defineTool(
    "grep_files",
    "Search the lines of files. Secret files and what git ignores are left out.",
    {
      pattern: text("A JavaScript regular expression"),
      path: where,
      glob: v.optional(v.pipe(v.string(), v.description("Only files that match, such as *.ts"))),
      ignore_case: v.optional(v.boolean()),
    },
    (input) => {
      const pattern = new RegExp(input.pattern, input.ignore_case ? "i" : "");
      const glob = input.glob || "*";
      const isWanted = picomatch(glob, { dot: true, basename: !glob.includes("/") });
      return {
        input: { ...input, skips_secrets: true },
        perform(context) {
          const start = judgedPath(context.permit, "read");
          const timed = createContext();
          const shared = Buffer.allocUnsafe(MAX_FILE_BYTES + 1);
          const batches = entryAt(start) === "file" ? [[start]] : filesBelow(start, isWanted, context);
          return listing(batches, (files) =>
            inTime(timed, () => files.flatMap((file) => matchingLines(file, pattern, context.root, shared))),
          );
        },
      };
    },
  ),
  defineTool(
    "glob_files",
    "Find files by name. Secret files and what git ignores are left out.",
    { pattern: text("A glob, such as src/**/*.ts"), path: where },
    (input) => ({
      perform(context) {
        const { root, permit } = context;
        const judged = judgedPath(permit, "list");
        const { base, glob } = picomatch.scan(input.pattern);
        const named = resolve(root, ...[input.path ?? "", base].map(fromHome));
        entryAt(named);
        const real = realpathSync(named);
        // The kernel reads `(a|b/../c)` as a path, where picomatch sees a choice below a wider folder.
        const isWider = glob.split("/").includes("..") || (isWithin(judged, root) && !isWithin(real, root));
        if (isWider || !isWithin(judged, real)) {
          throw new VantaError("invalid", "Give the folder as path, and a plain pattern.");
        }
        const isFile = entryAt(real) === "file";
        const batches = isFile ? [[real]] : filesBelow(real, picomatch(glob || "**", { dot: true }), context);
        return listing(batches, (files) => files.map((file) => shown(root, file)));
      },
    }),
  ),
];
