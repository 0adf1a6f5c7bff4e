// What a shell takes from the user's start-up files, or from a host's snapshot of them. The files are not run through:
// every definition in them may be in force, whatever conditions stand around it.

import { type Command, parse } from "unbash";
import { childOf, withHome } from "../../core/scope/paths.ts";
import { RecentMap } from "../../platform/recent.ts";
import type { Analysis } from "../analysis.ts";
import { PastLimit, SMALL_STRIDE } from "../limits.ts";
import { optionName } from "./options.ts";

export interface Startup {
  /** Each text that a name is given, in any of the files. */
  aliases(name: string): string[];
  /** Each definition of a function with this name, as shell text. */
  functions(name: string): string[];
  options: string[];
}

interface StartupFile {
  aliases: Map<string, string[]>;
  functions: Map<string, string[]>;
  options: string[];
  /** The files that it reads in turn, with `~` for the home folder. */
  sources: string[];
}

const MAX_FILES = 40;
const MAX_BYTES = 8 << 20;
const ALIAS =
  /(?:^|[;&|{]|\bthen|\belse)[ \t]*(alias[ \t](?:\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\n;'"\\])*)/gm;
const FUNCTION =
  /^(?:function[ \t]+([\w:.+-]+)(?:[ \t]*\(\))?|([\w:.+-]+)[ \t]*\(\))\s*\{(?:.*\}[ \t]*$|[\s\S]*?^\}[ \t]*$)/gm;
/** Claude Code's snapshot of bash holds each function as the argument of an `eval`. */
const EVALUATED = /^eval \$'(?:\\.|[^'\\])*'/gm;
const OPTIONS = /^(setopt|unsetopt|shopt -s) ([\w ]+)/gm;
const SOURCE = /(?:^|[\s;&])(?:source|\.)[ \t]+"?(?:~|\$HOME|\$\{HOME\})"?(\/[\w./-]+)/gm;
const OH_MY_ZSH_PLUGINS = /^plugins=\(([^)]*)\)/m;
/** Claude Code switches this off again after it has read the snapshot. */
const RESET_BY_HOST = "extendedglob";

const parsedFiles = new RecentMap<string, { changedAt: number; file: StartupFile }>(2 * MAX_FILES);

function argumentsOf(command: string): string[] {
  const { args = [] } = (parse(command).commands[0]?.command ?? {}) as Partial<Command>;
  return args.map((arg) =>
    arg.type === "Word" ? arg.value : `${arg.name}=${arg.value.type === "Word" ? arg.value.value : ""}`,
  );
}

function parseFile(text: string): StartupFile {
  const file: StartupFile = { aliases: new Map(), functions: new Map(), options: [], sources: [] };
  const add = (table: Map<string, string[]>, name: string, definition: string): unknown =>
    table.set(name, [...(table.get(name) ?? []), definition]);
  const isSnapshot = text.startsWith("# Snapshot file");
  const code = text.replace(/^[ \t]*#.*/gm, "");
  for (const [, command = ""] of code.matchAll(ALIAS)) {
    for (const word of argumentsOf(command)) {
      const at = word.indexOf("=", 1);
      if (at > 0) add(file.aliases, word.slice(0, at), word.slice(at + 1));
    }
  }
  // After the user's functions, a snapshot has the host's own, which stand in for `grep` and `find`.
  const own = isSnapshot ? (text.split("\n# Shell Options\n", 1)[0] as string) : code;
  const evaluated = [...own.matchAll(EVALUATED)].flatMap(([command]) => argumentsOf(command));
  for (const [definition, afterKeyword, name] of [own, ...evaluated].join("\n").matchAll(FUNCTION))
    add(file.functions, afterKeyword ?? name ?? "", definition);
  for (const [, verb, names = ""] of code.matchAll(OPTIONS))
    file.options.push(...names.split(" ").map((name) => (verb === "unsetopt" ? "no" : "") + optionName(name)));
  if (isSnapshot) return file;
  const plugins = OH_MY_ZSH_PLUGINS.exec(code)?.[1]?.match(/[\w-]+/g) ?? [];
  file.sources = [
    ...[...code.matchAll(SOURCE)].map(([, path]) => `~${path}`),
    ...plugins.map((plugin) => childOf("~/.oh-my-zsh/plugins", `${plugin}/${plugin}.plugin.zsh`)),
  ];
  return file;
}

function startupFile(analysis: Analysis, path: string): StartupFile | undefined {
  const { world, scope, disk } = analysis;
  const entry = world.entry(path);
  const real = entry === "link" ? disk.resolve(path) : path;
  const changedAt = entry && world.changedAt(real);
  if (changedAt === undefined) return undefined;
  const kept = parsedFiles.get(real);
  if (kept?.changedAt === changedAt) return kept.file;
  // A secret's content must not find its way into an effect, and so into the log.
  if (world.entry(real) !== "file" || scope.secret(real)) return undefined;
  analysis.spend(SMALL_STRIDE);
  const text = world.text(real, MAX_BYTES);
  if (text === undefined && world.entry(real))
    throw new PastLimit(`its shell reads ${scope.show(real)}, which is too long or not readable`);
  const file = parseFile(text ?? "");
  // The disk's clock ticks coarsely, so a file that has just changed could change again under the same stamp.
  if (Date.now() - changedAt > 2000) parsedFiles.set(real, { changedAt, file });
  return file;
}

export function readStartup(analysis: Analysis, paths: readonly string[]): Startup {
  const files: StartupFile[] = [];
  const pending = new Set(paths);
  for (const path of pending) {
    const file = startupFile(analysis, path);
    if (!file) continue;
    files.push(file);
    for (const source of file.sources) if (pending.size < MAX_FILES) pending.add(withHome(source, analysis.world.home));
  }
  const lookUp = (table: "aliases" | "functions") => (name: string) => [
    ...new Set(files.flatMap((file) => file[table].get(name) ?? [])),
  ];
  return {
    aliases: lookUp("aliases"),
    functions: lookUp("functions"),
    options: files.flatMap((file) => file.options).filter((option) => option !== RESET_BY_HOST),
  };
}
