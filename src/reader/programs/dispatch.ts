// From a command's words to the table, the script or the guess that judges it.

import type { AddedTables, TableSource } from "../../catalog/table.ts";
import type { ParsedCommand } from "../../core/effect.ts";
import { sampleOf } from "../../core/scope/access.ts";
import { nameOf, parentOf } from "../../core/scope/paths.ts";
import { type Analysis, causedBy, type Frame } from "../analysis.ts";
import { Context } from "../context.ts";
import { downloadedFrom, downloadedProgram } from "../lesson.ts";
import { keyOf } from "../target.ts";
import { ANY, asPaths, derive, known, literal, MARK, mergeTaint, show, unknown, type Value } from "../value.ts";
import { applyProgram } from "./apply.ts";
import { BUILT_IN } from "./built-in.ts";
import { type Found, NO_TABLE } from "./library.ts";
import { commandOf, parseArguments } from "./options.ts";

const TOOL_FOLDER = /\/(?:node_modules\/\.bin|\.?venv\/bin|vendor\/bin)\/[^/]+$/;

/** Homebrew's names for GNU's programs: `gsed`, `grm`. */
const GNU_PREFIX =
  /^g(?=(?:sed|awk|tar|find|xargs|[ef]?grep|rm|rmdir|cp|mv|ln|ls|dd|du|ch(?:mod|own|grp)|shred|env|cat|tee|timeout|install|truncate|touch|mkdir|mktemp|stat|date|sort|head|tail|realpath|readlink|base64|nice|nohup|unlink|split|echo|printf|printenv|chroot|stdbuf|time|patch|cut|tr|uniq|wc)$)/;

const withoutExtension = (name: string): string => name.toLowerCase().replace(/\.(?:exe|cmd|bat|ps1)$/, "");

const withoutVariant = (name: string): string =>
  name.replace(/(?<=^(?:mkfs|fsck|mount))\.\w+$|(?<=^newfs)_\w+$|-?\d[\d.]{0,8}$/, "").replace(GNU_PREFIX, "");

/** Also finds `RM` (on a disk that ignores case), `gcloud.cmd`, `python3.12` and `mkfs.ext4`. */
function tableIn(source: TableSource, name: string): Found | undefined {
  const exact = source.find("programs", name);
  if (exact) return exact;
  const plain = withoutExtension(name);
  const general = withoutVariant(plain);
  return (
    (plain === name ? undefined : source.find("programs", plain)) ??
    (general === plain ? undefined : source.find("programs", general))
  );
}

/** The built-in table comes first. */
function tablesFor({ sources }: AddedTables, name: string): Found[] {
  const builtIn = tableIn(BUILT_IN, name);
  const tables = builtIn ? [builtIn] : [];
  for (const source of sources) {
    const added = tableIn(source, name);
    if (added) tables.push(added);
  }
  return tables;
}

export const hasTable = (name: string): boolean => BUILT_IN.find("programs", name) !== undefined;

/** Reads a permission rule's words as it would an action's. */
export function parseCommand(
  [first, ...words]: (string | null)[],
  added: AddedTables = { sources: [] },
): ParsedCommand {
  const name = first ?? "";
  const args = words.map((word) => (word === null ? unknown() : literal(word)));
  const [found] = tablesFor(added, nameOf(name));
  return commandOf(found?.name ?? name, parseArguments(found?.program ?? NO_TABLE, args), false);
}

/** Every table of a program counts, so an added one can say more than the built-in one, and never less. */
function applyTables(
  analysis: Analysis,
  frame: Frame,
  name: string,
  args: readonly Value[],
  tables = tablesFor(analysis.added, name),
): Value {
  if (tables.length <= 1) return applyProgram(analysis, frame, name, args, tables[0]);
  analysis.expectRepeats();
  const [first, ...others] = tables;
  let output = applyProgram(analysis, frame, name, args, first);
  for (const found of others) {
    const { taint } = applyProgram(analysis, frame, name, args, found);
    output = { ...output, taint: mergeTaint(output.taint, taint) };
  }
  return output;
}

/** The command that runs a script file, from its first line; undefined for a compiled program. */
function interpreterOf(text: string): string[] | undefined {
  if (text.startsWith("#!")) return (/^#!(.*)/.exec(text)?.[1] ?? "").trim().split(/\s+/);
  return text.includes("\0") ? undefined : ["sh"];
}

/** Runs a program that is named by its path. */
function runFile(context: Context, word: Value, args: readonly Value[]): Value {
  const { analysis, frame } = context;
  const { scope } = analysis;
  const target = context.locate(word);
  const path = target.kind === "unknown" ? word.text : sampleOf(target);
  const name = nameOf(word.text);
  const named = tablesFor(analysis.added, name);
  const tables = named.length === 0 && target.kind === "path" ? tablesFor(analysis.added, nameOf(path)) : named;
  const written = analysis.contentOf(keyOf(target));
  const isInstalled = scope.isInstalled(path) || (TOOL_FOLDER.test(word.text) && !scope.isTemp(path));
  if (frame.elsewhere || (isInstalled && !written && !downloadedFrom(analysis, target)))
    return applyTables(analysis, frame, name, args, tables);

  const content = context.withEarlierText(context.read(word));
  const text = content.file === undefined ? content.text : context.peek(content.file);
  const interpreter = text === undefined || text === ANY ? undefined : interpreterOf(text);
  if (interpreter) {
    const output = context.run([...interpreter, word, ...args]);
    // A wrapper such as ./gradlew is read, and also judged as the tool that it starts.
    return tables.length > 0 ? applyTables(analysis, frame, name, args, tables) : output;
  }
  const origin = content.taint?.fetched ?? (context.entry(word) ? undefined : analysis.downloaded);
  if (origin) context.act("execute download", `runs ${show(word)}, which may come from ${origin}`);
  else if (scope.isForeign(path))
    context.act("execute outside-code", `runs ${show(word)}, a program outside the project`);
  else if (written && !analysis.built.has(keyOf(target)))
    context.unreadableCode(`runs ${show(word)}, whose text is only known at run time`);
  return applyTables(analysis, frame, name, args, tables.length > 0 ? tables : [{ name, program: NO_TABLE }]);
}

/** Records that a command runs, and returns the frame for what it causes. */
export function startCommand(analysis: Analysis, frame: Frame, argv: readonly Value[]): Frame {
  analysis.spend(8 + argv.length);
  const words = argv.map((word) => known(word) ?? null);
  return causedBy(
    frame,
    analysis.add({ kind: "run", argv: words, span: frame.span, by: frame.by, command: undefined }),
  );
}

/** Package scripts look in this folder first, so a program that the action itself has put there is the one to read. */
function plantedIn(analysis: Analysis, name: string): string | undefined {
  const { written, world } = analysis;
  const downloaded = downloadedProgram(analysis, name);
  if (downloaded) return parentOf(downloaded);
  if (written.size === 0) return undefined;
  const folder = `${world.root}/node_modules/.bin`;
  return written.has(`${folder}/${name}`) ? folder : undefined;
}

/** Variables that list files or folders from which a program takes code. */
const LOAD_PATHS = /^(?:PYTHONPATH|NODE_PATH|RUBYLIB|PERL5LIB|CLASSPATH|LD_PRELOAD|(?:DY)?LD_LIBRARY_PATH)$/;

function loadFromVariables(analysis: Analysis, frame: Frame): void {
  for (const [name, { values }] of frame.variables) {
    const [list] = values;
    if (!list || !LOAD_PATHS.test(name)) continue;
    const context = new Context(analysis, frame);
    const paths = list.text.split(":");
    analysis.spend(paths.length);
    for (const path of paths) context.loads(derive(list, path || "."));
  }
}

/** Judges one command, and returns what it prints. */
export function runCommand(analysis: Analysis, parent: Frame, argv: readonly Value[]): Value {
  const [word] = argv;
  if (!word) return literal("");
  const args = argv.slice(1);
  const frame = startCommand(analysis, parent, argv);
  if (analysis.memory.files.size > 0 || analysis.downloaded) loadFromVariables(analysis, frame);
  const name = asPaths(word);
  const isBare = !MARK.test(name) && !name.includes("/");
  const searchPath = isBare ? (frame.variables.get("PATH")?.values[0]?.text ?? plantedIn(analysis, name)) : undefined;
  if (isBare && searchPath === undefined) return applyTables(analysis, frame, name, args);

  const context = new Context(analysis, word.taint?.given ? { ...frame, isCommitted: undefined } : frame);
  if (searchPath !== undefined) {
    const found = searchPath
      .split(":", 20)
      .map((folder) => `${folder || "."}/${name}`)
      .find((path) => context.entry(path) === "file");
    return found ? runFile(context, literal(found), args) : applyTables(analysis, frame, name, args);
  }
  const target = context.locate(word);
  const isScratch = target.kind === "within" && !word.pattern && analysis.scope.isTemp(sampleOf(target));
  if (!MARK.test(name) || isScratch) return runFile(context, word, args);
  if (word.taint?.fetched) context.act("execute download", `runs ${word.taint.fetched} as a command`);
  context.unreadableCode(`runs a program that is only known at run time: ${show(word)}`);
  // The best guess can still make the verdict stricter: `$BIN/rm`, `/bin/r?`, and a `$SUDO` that is empty.
  const [match] = target.kind === "within" ? analysis.disk.matches(target.path, target.glob ?? "") : [];
  const likely = nameOf(match ?? word.text);
  applyTables(analysis, frame, show(word), args, MARK.test(likely) ? [] : tablesFor(analysis.added, likely));
  return unknown();
}
