// Frameworks and tools that migrate an application's database.

import { readOtherLanguage } from "../../inline/other-languages.ts";
import { readPython } from "../../inline/read.ts";
import { readSql, readSqlFile } from "../../inline/sql.ts";
import type { Call } from "../call.ts";
import { state } from "../statement.ts";
import { storeOf } from "../targets.ts";

/** Also within a name, as in `get_or_create`, but not in a column's such as `created_at`. */
const CHANGES_RECORDS = /(?<![a-z])(delete|destroy|update|create|save|truncate|drop|execute|insert)(?!e?d(?![a-z]))/i;

/** A console has the application's database at hand, through calls that are not followed. */
function inConsole(call: Call, code: string | undefined): void {
  call.loadsUnread("the application");
  if (code === undefined) state(call, "unreadable");
  else if (CHANGES_RECORDS.test(code)) state(call, "change database");
}

export function djangoShell(call: Call): void {
  const code = call.value("-c") ?? call.stdin;
  if (code) readPython(call, code);
  inConsole(call, code?.text);
}

export function executeSql(call: Call): void {
  const store = { ...storeOf(call), isForTests: call.has("--local") };
  const file = call.value("--file");
  const sql = call.value("--command") ?? call.stdin;
  if (file) readSqlFile(call, file, store);
  else if (sql) readSql(call, sql.text, store);
  else state(call, "unreadable");
}

export function railsRunner(call: Call): void {
  readOtherLanguage(call, call.words[0] ?? "", "Ruby");
  inConsole(call, call.words[0]);
}
