// An MCP or other tool that Vanta does not itself provide. Without a table, it is judged by
// the verbs in its name and by what its arguments hold.
import { verbsOf } from "../../catalog/verbs.ts";
import type { ToolClaim } from "../../core/action.ts";
import { isChange } from "../../core/effect.ts";
import type { Context } from "../context.ts";
import { readSql } from "../inline/sql.ts";
import { actOfVerb, guess } from "../programs/guess.ts";
import { type Argument, applyToolTables } from "../programs/servers.ts";
import { literal, show } from "../value.ts";
import { fetchUrl, toolPath } from "./known.ts";

const READS = verbsOf("looks", "reports", "toolLooks");
const WRITES = verbsOf("writes");
const CHANGES = verbsOf("writes", "changes", "toolChanges");
const DELETES = verbsOf("destroys", "removes");
const SENDS = verbsOf("sends");
/** These join a second verb to the first, or make one of a reading verb: `get_or_create`, `check_out`. */
const JOINS = /^(?:and|or|then|out|in)$/;
const WHOLE_STORE =
  /^(?:database|db|schema|table|collection|repo|repository|project|namespace|bucket|cluster|all|everything)$/;
const SECRET = /^(?:secrets?|passwords?|credentials?|tokens?|env|vault|keychain)$/;

const COMMAND_KEY = /^(?:command|commands|cmd|command_?line|shell|script|bash)$/i;
const PATH_KEY =
  /(?:^|_)(?:paths?|files?|file_?names?|dir|directory|folder|cwd|source|src|destination|dest)$|[a-z](?:Paths?|Files?|Dir|Directory)$/;
const SQL =
  /^\s*(?:--.*\n\s*|\/\*.*?\*\/\s*)?(?:select\s|with\s+\w+\s+as\b|insert\s+into|update\s+\S+\s+set\b|delete\s+from|(?:drop|create|alter)\s+\w+\s+\S|truncate\s)/i;

/** Every string, number and switch in the input, with the nearest key above it. A list of words under `command` is one command. */
function argumentsIn(context: Context, input: unknown): Argument[] {
  const found: Argument[] = [];
  const pending: [string, unknown][] = [["", input]];
  for (const [key, value] of pending) {
    context.analysis.spend(typeof value === "string" ? 1 + (value.length >> 6) : 1);
    if (/^(?:string|number|boolean)$/.test(typeof value)) found.push({ key, text: String(value) });
    else if (Array.isArray(value)) for (const item of value) pending.push([key, item]);
    else if (typeof value === "object" && value !== null)
      for (const entry of Object.entries(value)) pending.push(entry);
    if (Array.isArray(value) && /^(?:command|cmd|argv)$/.test(key)) context.run(value.map(String));
  }
  return found;
}

function readPath(context: Context, { key, text }: Argument, words: string[], onlyReads: boolean): void {
  const path = toolPath(context, text);
  if (onlyReads || /^cwd$/.test(key))
    context.touch(path, { kind: /^(list|ls|tree|stat|info)$/.test(words[0] ?? "") ? "list" : "read" });
  else if (words.some((word) => DELETES.has(word))) context.delete(path, context.entry(path) === "folder");
  else if (words.some((word) => WRITES.has(word))) context.write(path);
  else guess(context, path);
  if (onlyReads && context.entry(path) === "folder" && /search|grep/.test(words.join())) context.read(path, true);
}

export function readUnfamiliar(context: Context, tool: string, input: unknown, claim?: ToolClaim): void {
  const words = tool
    .slice(0, 200)
    .replace(/^mcp__.+?__/, "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/);
  const name = show(tool);
  const strings = argumentsIn(context, input);
  const hasSql = strings.some(
    ({ key, text }) => /^sql$/i.test(key) || (/query|statement/i.test(key) && SQL.test(text)),
  );
  const readAt = words.findIndex((word) => READS.has(word));
  // After a reading verb, "run" and "commit" are nouns: get_workflow_run, list_commits.
  const verbs = words.filter((word, at) => readAt < 0 || at < readAt || JOINS.test(word) || DELETES.has(word));
  const act = verbs.map(actOfVerb).find(Boolean);
  const isNamedAsReading =
    readAt >= 0 && !verbs.some((word) => CHANGES.has(word) || JOINS.test(word) || DELETES.has(word));
  const isVouchedFor = claim === "only-reads" && !verbs.some((word) => WRITES.has(word) || DELETES.has(word));
  const onlyReads = !act && (hasSql || isNamedAsReading || isVouchedFor);

  // What a table lists is not guessed at.
  const unlisted = applyToolTables(context, tool, strings);
  if (!unlisted && DELETES.has(words.at(-2) ?? "") && WHOLE_STORE.test(words.at(-1) ?? ""))
    context.act("destroy database", `calls ${name}, which destroys a whole store`);
  if (!unlisted && onlyReads && words.some((word) => SECRET.test(word))) context.reveals(`secrets through ${name}`);
  for (const argument of unlisted ?? strings) {
    const { key, text } = argument;
    if (text.trim() === "") continue;
    if (COMMAND_KEY.test(key)) context.shell(text, { shell: "$SHELL" });
    else if (/^sql$/i.test(key) || (/query|statement/i.test(key) && SQL.test(text))) readSql(context, text);
    else if (/query/i.test(key) && /^\s*mutation\b/.test(text))
      context.act("use unfamiliar-tool", `sends a mutation through ${name}`);
    else if (/^\s*(?:https?|wss?|ftp|file):\/\/\S+$/i.test(text) || /^(?:url|host(?:name)?)$/i.test(key))
      fetchUrl(context, text);
    else if (PATH_KEY.test(key)) readPath(context, argument, words, onlyReads);
    else if (/^(?:~|\.\.)?\/\S*$|^\.env/.test(text))
      guess(context, literal(toolPath(context, text).text), onlyReads ? "read" : "write");
  }
  // Where a change has been found, that is what the server means, and it is judged as such.
  if (claim === "changes" && (unlisted || onlyReads) && !context.analysis.effects.some(isChange))
    context.act("use unfamiliar-tool", `calls ${name}, which its server says makes changes`, { where: tool });
  if (unlisted) return;
  if (!onlyReads) context.act("use unfamiliar-tool", `calls ${name}, which is not known to only read`, { where: tool });
  if (act) context.act(act, `calls ${name}, which may not be possible to take back`);
  if (!onlyReads && words.some((word) => SENDS.has(word))) context.sendsTo(name);
}
