// What a shell takes from the user's start-up files, or from a host's snapshot of them. The files are not run through:
// every definition in them may be in force, whatever conditions stand around it.
import { type Command, parse } from "unbash";
import { childOf } from "../../core/scope/paths.ts";
import type { Analysis } from "../analysis.ts";
import { MAX_TEXT } from "../limits.ts";
import { withHome } from "../target.ts";
import { optionName } from "./options.ts";

export interface Startup {
  /** Each text that a name is given, in any of the files. */
  aliases(name: string): string[];
  /** Each definition of a function with this name, as shell text. */
  functions(name: string): string[];
  options: string[];
}

interface StartupFile {
  text: string;
  aliases: Map<string, string[]>;
  functions: Map<string, string[]>;
  options: string[];
  /** The files that it reads in turn, with `~` for the home folder. */
  sources: string[];
}

const MAX_FILES = 40;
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

const parsedFiles = new Map<string, StartupFile>();

function argumentsOf(command: string): string[] {
  const { args = [] } = (parse(command).commands[0]?.command ?? {}) as Partial<Command>;
  return args.map((arg) =>
    arg.type === "Word" ? arg.value : `${arg.name}=${arg.value.type === "Word" ? arg.value.value : ""}`,
  );
}

function parseFile(text: string): StartupFile {
  const file: StartupFile = { text, aliases: new Map(), functions: new Map(), options: [], sources: [] };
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

export function readStartup({ world, scope, disk }: Analysis, paths: readonly string[]): Startup {
  const files: StartupFile[] = [];
  const pending = new Set(paths);
  for (const path of pending) {
    const real = world.entry(path) === "link" ? disk.resolve(path) : path;
    const text = world.text(real, MAX_TEXT);
    if (text === undefined) continue;
    let file = parsedFiles.get(real);
    if (file?.text !== text) {
      // A secret's content must not find its way into an effect, and so into the log.
      file = { ...parseFile(scope.secret(real) ? "" : text), text };
      if (parsedFiles.size > 2 * MAX_FILES) parsedFiles.clear();
      parsedFiles.set(real, file);
    }
    files.push(file);
    for (const source of file.sources) if (pending.size < MAX_FILES) pending.add(withHome(source, world.home));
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
