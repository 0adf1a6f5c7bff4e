// Perl, Ruby, PHP, Lua, R, AppleScript and the like have no parser here. Their strings are set aside, and what is left
// is searched for the calls that act. One whose argument is a plain string is followed; any other is unreadable.

import { withHome } from "../../core/scope/paths.ts";
import type { Context } from "../context.ts";
import { printsVariable } from "../programs/environment.ts";
import { lookUp } from "../programs/program.ts";
import { ANY, literal, show, type Value } from "../value.ts";
import { findLoads } from "./modules.ts";

type Act = (context: Context, first: Value, ...rest: Value[]) => void;

const STRINGS = [/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/, /(?:\bqx|%x)(?:\([^)]*\)|\{[^}]*\}|\/[^/]*\/)/];
/** Perl's and Ruby's patterns hold text too, unless a flag or a block makes it code. */
const PATTERNS = [
  /(?<![\w$@%])(?:s|tr|m|qr)(?:\s*\{(?:[^{}\\]|\\.|\{[^{}]*\})*\}){1,2}[a-z]*/, // s{a}{b}
  /(?<![\w$@%])(?:s|tr|y)([/|#!,])(?:(?!\1)[^\\]|\\.)*\1(?:(?!\1)[^\\]|\\.)*\1[a-z]*/, // s/a/b/
  /(?<=(?:^|[~(,;!]|\b(?:if|unless|split|and|or|m))\s{0,4})\/(?:[^/\\\n]|\\.)+\//, // /a/, where it is no division
];
const HOME = /\$ENV\{['"]?HOME['"]?\}|ENV\[['"]HOME['"]\]|\bDir\.home\b|(?:os\.|Sys\.)?getenv\(['"]HOME['"]\)/g;
const PRINTS = /\b(?:print\w*|puts|pp?|say|echo|cat|var_dump)\b[^;\n]*/g;
const VARIABLE = /\b(?:_?ENV(?:\.fetch)?|getenv)[[{(](?:(\w+)|\0(\d+))/g;
/** A name, perhaps a file handle, its strings (each now a number between NULs), and how the arguments go on. */
const CALL =
  /(?<![\w$@%{])([A-Za-z_][\w.:]*)[\s(]*(?:(?:my )?[$\w]+\s*,\s*)?((?:\0\d+\0\s*,\s*)*\0\d+\0)?(\s*[.+,]\s*[\w$@])?/g;

function open(context: Context, first: Value, second?: Value): void {
  const [mode = "", path = ""] = /^[+<>|-]+(:.*)?$/.test(first.text)
    ? [first.text, second?.text ?? ANY]
    : [/^[+<>|]+|\|$/.exec(first.text)?.[0] ?? second?.text, first.text.replace(/^[+<>|]+\s*|\|$/g, "")];
  if (mode.includes("|")) context.shell(path, { stdin: null });
  else if (/[>+wax]/.test(mode)) context.write(path);
  else context.read(path);
}

function run(context: Context, first: Value, ...rest: Value[]): void {
  if (rest.length > 0 && !first.text.includes(" ")) context.run([first, ...rest], { stdin: null });
  else context.shell(first, { stdin: null });
}

const ACTS: Record<string, Act> = {
  "system exec shell_exec passthru popen proc_open spawn execute shell_script capture2 capture3 system2": run,
  "rmtree remove_tree rm_rf rm_r remove_dir remove_entry remove_entry_secure": (context, ...paths) =>
    paths.map((path) => context.delete(path, true)),
  "unlink rmdir rm rm_f File.delete Dir.delete os.remove file.remove": (context, ...paths) =>
    paths.map((path) => context.delete(path)),
  "open fopen sysopen File.new": open,
  "File.read File.readlines File.foreach File.binread IO.read IO.readlines readfile read_file load_file io.lines readLines read.csv slurp":
    (context, path) => context.read(path),
  file_get_contents: (context, path) => (path.text.includes("://") ? context.connect(path) : context.read(path)),
  "File.write File.binwrite IO.write file_put_contents write_file truncate mkdir mkdir_p touch": (context, path) =>
    context.write(path),
  "rename mv move": (context, from, to) => context.run(["mv", from, to ?? ANY]),
  "copy cp cp_r symlink ln_s": (context, from, to) => context.run(["cp", "-r", from, to ?? ANY]),
  "chdir setwd": (context, path) => context.chdir(path),
};

const UNREADABLE =
  /^(?:eval|instance_eval|class_eval|send|__send__|syscall|fork|kill|chmod|chown|chmod_R|loadstring|dofile|assert|call_user_func\w*|create_function|pcntl_exec|install\.packages)$/;
const NETWORK =
  /^(?:socket|fsockopen|stream_socket_client|curl_\w+|TCPSocket|UDPSocket|Socket|IO::Socket|Net::|LWP|HTTP::|URI\.open|download\.file|getstore)/;

export function readOtherLanguage(context: Context, source: string, language: string): void {
  const strings: string[] = [];
  const keep = (text: string): string => `\0${strings.push(text) - 1}\0`;
  const unreadable = (what: string): void =>
    context.unreadableCode(`runs ${language} code that uses ${show(what)}, which cannot be followed`);
  const quoted = language === "Perl" || language === "Ruby" ? [...PATTERNS, ...STRINGS] : STRINGS;
  const code = source
    .replaceAll("\0", "")
    .replace(HOME, () => `"${context.world.home}"`)
    .replace(new RegExp(quoted.map(({ source }) => source).join("|"), "gs"), (token) => {
      if (/^(`|qx|%x)/.test(token)) return `system ${keep(token.replace(/^(?:`|..[({/])(.*).$/s, "$1"))}`;
      if (/#\{[^}]*[(`\s]|[@$]\{\s*[[\\]|\(\?\??\{/.test(token) || /^s.*\W[a-df-z]*e[a-z]*$/s.test(token))
        return ` ${token.slice(1)} `;
      if (!/^["']/.test(token)) return " ";
      const text = token.slice(1, -1).replace(/\\(["'\\])/g, "$1");
      return keep(token[0] === '"' && language !== "AppleScript" ? text.replace(/#\{.*?\}|\$\{?\w+\}?/g, ANY) : text);
    })
    .replace(/\0(\d+)\0\s*[.+]\s*\0(\d+)\0/g, (_, a, b) => keep(`${strings[a]}${strings[b]}`))
    .replace(/\b(?:File\.expand_path|path\.expand|glob)[\s(]*\0(\d+)\0\)?/g, (_, a) =>
      keep(withHome(`${strings[a]}`, context.world.home)),
    )
    .replace(/\bdo shell script\b/g, "shell_script");

  findLoads(context, language, code, strings);
  if (/%ENV|\$_ENV\b(?!\[)|\bENV\b(?!\s*[[{]|\.fetch)|getenv\(\)/.test(code)) printsVariable(context);
  for (const [statement] of code.matchAll(PRINTS)) {
    for (const [, bare, index] of statement.matchAll(VARIABLE))
      printsVariable(context, bare ?? strings[Number(index)] ?? "");
  }
  if (/\$\w+\s*\(|&\{|&\$/.test(code)) unreadable("a computed function");
  for (const [, name = "", given = "", goesOn = ""] of code.matchAll(CALL)) {
    const last = name.split(/\.|::/).at(-1) ?? "";
    const act = (lookUp(ACTS, name) ?? lookUp(ACTS, last))?.[1];
    const texts = (given.match(/\d+/g) ?? []).map((index) => strings[Number(index)] ?? ANY);
    // What follows the strings is either joined to the last of them, or one more argument.
    if (given && goesOn) texts.push(goesOn.includes(",") ? ANY : texts.pop() + ANY);
    const [first, ...rest] = texts.map(literal);
    if (NETWORK.test(name)) {
      context.connect(strings.find((text) => /^https?:\/\//.test(text)) ?? ANY);
      if (strings.some((text) => /^(\/bin\/)?(ba|z)?sh( -i|$)/.test(text))) context.absorb({ shell: "a shell" });
    } else if (act && first) act(context, first, ...rest);
    else if (act || UNREADABLE.test(last)) unreadable(name);
  }
}
