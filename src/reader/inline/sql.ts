// SQL, and the commands that its clients add. Strings and comments are set aside, then each statement is classed.

import { withHome } from "../../core/scope/paths.ts";
import type { Context, Word } from "../context.ts";
import { once } from "../programs/once.ts";
import { ANY, show } from "../value.ts";
import { ANY_STORE, changeStore, isTestName, type Store } from "./stores.ts";

// Each dialect's tokens that are not SQL's own words: strings, comments, quoted names and the client's commands.
const COMMON = [
  /--[^\n]*/,
  /\/\*(?!M?!).*?(?:\*\/|(?!.))/s, // MySQL runs what is in /*! … */
  /'[^']*'|"[^"]*"|`[^`]*`/,
  /\\\\|\\[^\n\\]*/, // a backslash command ends at two backslashes, and SQL goes on
];
const POSTGRES = [/\b[eE]'(?:[^'\\]|\\.)*'/, /(?<![\w$])\$(\w*)\$.*?\$\1\$/];
const SQLITE = [/^[ \t]*\.[a-z][^\n]*/];
const MYSQL = [
  /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/,
  /#[^\n]*|--(?=\S)/, // `--` is a comment only before a space
  /\\[gG]|(?<=(?:(?<!.)|;)\s{0,8})(?:source|system) [^\n]*/,
];

function tokensOf({ file, hasEscapes }: Store): RegExp {
  const dialect = file ? SQLITE : hasEscapes ? MYSQL : POSTGRES;
  return new RegExp([...dialect, ...COMMON].map(({ source }) => source).join("|"), "gms");
}

const READS =
  /^\(*\s*(?:select|with|values|table|from|show|desc|describe|explain|summarize|pragma|begin|start transaction|commit|rollback|end|savepoint|release|set(?! (?:global|persist|password|@@global))|reset(?! (?:master|slave|replica|binary))|use|help|fetch|declare|close|go|exit|quit|status|check|detach|copy .* to stdout)\b/;
/** What makes a query change something. SQL Server needs no semicolon before the next statement. */
const HIDDEN_WRITE =
  /(?<!\bfor |\bkey |\.)\b(?:insert|update|delete|merge|drop|truncate|alter|create|exec)\b(?!\s*\()|\binto\b(?! @)|\b(?:pg_(?:terminate|cancel|drop|reload|promote|read|ls)\w*|setval|lo_(?:export|import|unlink)|dblink\w*|load_(?:extension|file)|writefile|edit)\s*\(/;
const DESTROYS = /^(?:drop (?:database|schema|table|keyspace|owned)|truncate)\b/;
const ALWAYS_TRUE = /^(?:true|1|(\w+) ?= ?\1)$/;

/** Whether a statement holds a DELETE that nothing narrows. What is in brackets is another query's business. */
function deletesAll(statement: string): boolean {
  const start = /(?:^|[()] ?|^explain analyze )delete (?!\()/.exec(statement);
  if (!start) return false;
  let depth = 0;
  let own = "";
  for (const character of statement.slice(start.index + start[0].length)) {
    if (character === "(") depth++;
    else if (character === ")" && --depth < 0) break;
    else if (depth === 0) own += character;
  }
  const condition = /\bwhere\b(.*?)(?:\breturning\b|$)/.exec(own)?.[1];
  return condition === undefined ? !/\b(?:limit|join|top)\b|\uFDD0\s*$/.test(own) : ALWAYS_TRUE.test(condition.trim());
}

function judgeStatement(context: Context, statement: string, store: Store): void {
  const title = show(statement.split(" ", /^(?:drop|create|alter) /.test(statement) ? 2 : 1).join(" ")).toUpperCase();
  const dropped = /^drop database (?:if exists )?(\S+)/.exec(statement)?.[1];
  // The name of the database that is dropped counts, not that of the one which the client is connected to.
  const isForTests = dropped ? store.isLocal && isTestName(dropped) : store.isForTests;
  if (DESTROYS.test(statement)) changeStore(context, { ...store, isForTests }, title, true);
  else if (deletesAll(statement)) changeStore(context, store, "DELETE with no WHERE", true);
  else if (statement[0] === ANY) context.unreadable(`runs SQL that is only known at run time on ${store.name}`);
  else if (/^explain (?!.*\banaly[sz]e\b)|^show /.test(statement)) return;
  else if (!READS.test(statement) || HIDDEN_WRITE.test(statement)) changeStore(context, store, title, false);
}

/** psql's and MySQL's backslash commands, and SQLite's dot commands. */
function judgeClientCommand(context: Context, line: string, store: Store): void {
  const [, command = "", rest = ""] = /^[\\.]?(!|\.|\w*)\+?\s*(.*)$/s.exec(line.trim()) ?? [];
  const pathIn = (text: string): string => withHome(text.replace(/^['"]|['";]+$/g, ""), context.world.home);
  const words = rest.split(/\s+/).filter((word) => word[0] !== "-");
  if (/^(!|shell|system)$/.test(command)) context.shell(rest || ANY, { stdin: null });
  else if (/^(i|ir|include|read|source|\.)$/.test(command)) readSqlFile(context, pathIn(rest), store);
  else if (/^(o|out|g|w|output|once|backup|save|clone|log)$/.test(command) && rest !== "" && rest !== "stdout") {
    if (/^['"]?\|/.test(rest)) context.shell(pathIn(rest).slice(1), { stdin: null });
    else context.write(pathIn(words.at(-1) ?? ""));
  } else if (command === "copy") {
    const [, direction = "from", program, file = ""] = /.*\b(to|from)\s+(program\s+)?('[^']*'|\S+)/is.exec(rest) ?? [];
    if (program) context.shell(pathIn(file), { stdin: null });
    else if (!/^p?std(in|out)/i.test(file)) context[/to/i.test(direction) ? "write" : "read"](pathIn(file));
    if (/from/i.test(direction)) changeStore(context, store, "COPY");
  } else if (/^(import|restore)$/.test(command)) {
    context.read(pathIn(words[0] ?? ""));
    changeStore(context, store, `.${command}`);
  } else if (/^(gexec|load|open|c|connect|password|e|edit)$/.test(command) && !(command === "c" && !store.isForTests)) {
    context.unreadable(`gives ${store.name} the command ${command}, whose effect cannot be seen`);
  }
}

export function readSqlFile(context: Context, path: Word, store: Store): void {
  once(context, `SQL ${show(path)}`, () => {
    const text = context.script(path, "SQL");
    if (text === undefined) changeStore(context, store, `the SQL in ${show(path)}`);
    else readSql(context, text, store);
  });
}

export function readSql(context: Context, text: string, store: Store = ANY_STORE): void {
  context.analysis.spend(text.length >> 6);
  if (store.file && store.file.text !== ":memory:") context.read(store.file);
  const code = text.replace(tokensOf(store), (token: string, ...groups) => {
    const at = groups.find((group) => typeof group === "number") as number;
    const before = text.slice(Math.max(0, at - 40), at);
    if (/^(--|#|\/\*)/.test(token)) return " ";
    if (/^["`]/.test(token)) return ` _${token.replace(/\W/g, "_")} `;
    if (!/^[eE]?['$]/.test(token)) {
      judgeClientCommand(context, token, store);
      // Whether it is a command at all depends on the client, so what follows a semicolon is read as SQL too.
      return `;${store.file ? token.replace(/^[^;]*/, "") : ""}`;
    }
    const content = token.replace(/^(\$\w*\$|[eE]?')(.*)(\1|')$/s, "$2");
    if (/\bdo\s*$/i.test(before)) return ` ;${content.replace(/\b(begin|then|loop|else)\b|\bexecute\s+'/gi, ";")};`;
    if (/\b(?:attach(?: database)?|vacuum into|writefile\s*\()\s*$/i.test(before)) context.write(content);
    else if (store.file && /(?:\)|\bcopy \S+)\s+to\s*$|\bexport database\s*$/i.test(before)) context.write(content);
    else if (store.file && /\b(?:read\w*\s*\(|from)\s*$/i.test(before)) context.read(content);
    return " '' ";
  });
  const seen = new Set(
    code
      .replace(/\/\*M?!\d*|\*\//g, " ")
      .toLowerCase()
      .replace(/\s+/g, " ")
      .split(/;| go(?= |$)/),
  );
  for (const statement of seen) if (statement.trim() !== "") judgeStatement(context, statement.trim(), store);
}
