// Libraries that talk to a database or a cloud. Their calls are judged by what the client was made with, and by name.
import type { Context } from "../context.ts";
import { concat, known, literal, show } from "../value.ts";
import {
  type AbstractValue,
  argument,
  data,
  lastPart,
  type Named,
  optionOf,
  optionsOf,
  taintOf,
  textOf,
  withFields,
  withItems,
} from "./abstract-value.ts";
import { readSql } from "./sql.ts";
import { ANY_STORE, changeStore, fileStore, judgeMongoMethod, readRedis, type Store, serverStore } from "./stores.ts";

const SQLITE = /^(sqlite3?|aiosqlite|better-sqlite3|duckdb)\b/;
const SQL_SERVER =
  /^(psycopg2?|asyncpg|pymysql|MySQLdb|mysql2?|sqlalchemy|pyodbc|pg|postgres|knex|mssql|snowflake|@prisma\/client|django\.db)\b/;
/** `postgres` is that library's own function, which tags a template. */
const SQL_METHOD =
  /^(execute\w*|exec|query|run|all|get|prepare|sql|raw|unsafe|postgres|read_sql\w*|fetch(?:row|val)?|\$(execute|query)Raw\w*)$/;
const CHANGING_SQL = /^\s*(?:(?:drop|alter) (?:table|schema|database)|truncate|delete from|update \S+ set)\b/i;
const CHANGING_CALL =
  /\.(?:drop_?(?:all|database)|(?:delete|update)_?many|to_sql|(?:objects|query)\.(?:\w+\.)*(?:delete|update))$/i;
const REDIS = /^(io)?redis\b/;
/** The client's own methods, and those of an answer. */
const NO_REDIS_COMMAND =
  /^(connect|close|quit|disconnect|on|then|catch|finally|pipeline|multi|exec|execute|\w+_iter|decode|items|values|split|forEach|map)$/;
const SEARCH = /^(elasticsearch|opensearchpy|@elastic\/elasticsearch)\b/;
const MONGO = /^(pymongo|motor|mongodb|mongoose)\b/;
const CLOUD =
  /^(boto3|botocore|google\.cloud|googleapiclient|azure|kubernetes|docker(?:ode)?|github|gitlab|stripe|twilio|slack_sdk|huggingface_hub|aws-sdk|@(aws-sdk|google-cloud|azure|kubernetes|octokit|slack|supabase)\/[\w-]+|firebase[-_]admin|supabase)\b/;
const NETWORK =
  /^(paramiko|fabric|ftplib|smtplib|telnetlib|imaplib|poplib|xmlrpc|websockets?|ws|pycurl|nodemailer|ssh2|openai|anthropic|@anthropic-ai\/sdk|dgram|dns|http2)\b/;
const DESTROYS_IN_CLOUD = /^(delete_?(bucket|table|db_?(instance|cluster)|namespace|project|dataset))(command)?$/i;
const CHANGES_IN_CLOUD =
  /^(delete|terminate|destroy|remove|purge|prune|put|create|update|upload|patch|replace|modify|stop|start|run|send|post|publish|invoke|set|attach|detach|insert|upsert|kill|merge|edit|copy)/i;

function storeOf({ name, origin = [] }: Named): Store {
  const address = argument(origin, 0, "connectionString", "dsn", "url", "filename");
  if (SQLITE.test(name) || textOf(address).text.startsWith("sqlite:")) {
    return fileStore(textOf(address ?? optionOf(origin, "database") ?? data(":memory:")));
  }
  const [database, host] = [optionOf(origin, "database", "dbname", "db"), optionOf(origin, "host")];
  return serverStore(address || database ? textOf(address ?? database) : undefined, host && textOf(host));
}

/** The text of a statement that is given as it is, in an object, or wrapped as in `text("…")`. */
function statementsIn(args: AbstractValue[]): string[] {
  const given = argument(args, 0, "query", "sql", "text", "statement") ?? args[0];
  return (given ? optionsOf(given) : []).map((sql) => textOf(sql.kind === "named" ? sql.origin?.[0] : sql).text);
}

function callSql(context: Context, callee: Named, method: string, args: AbstractValue[]): void {
  const store = storeOf(callee);
  if (SQL_METHOD.test(method) && callee.origin && !/\.prepare\./.test(callee.name)) {
    for (const sql of statementsIn(args)) readSql(context, sql, store);
  } else if (/^(drop_?all|dropTable\w*|truncate)$/.test(method)) changeStore(context, store, `${method}()`, true);
  else if (/^(create|update|upsert|delete|insert)(Many)?$|^del$/.test(method))
    changeStore(context, store, `${method}()`);
}

function callRedis(context: Context, callee: Named, method: string, args: AbstractValue[]): void {
  if (!callee.origin || NO_REDIS_COMMAND.test(method)) return;
  const words = withItems(args).map(textOf);
  const command = /^(execute_command|sendCommand|call)$/.test(method) ? words : [literal(method), ...words];
  readRedis(context, concat(command, " ").text, storeOf(callee));
}

function callMongo(context: Context, callee: Named, method: string, [filter]: AbstractValue[]): void {
  const matchesAll = !filter || (filter.kind === "record" && filter.fields.size === 0);
  judgeMongoMethod(context, method, matchesAll, storeOf(callee));
}

function callCloud(context: Context, { name }: Named, method: string, args: AbstractValue[]): void {
  const what = `calls ${show(name)}`;
  if (DESTROYS_IN_CLOUD.test(method)) context.act("destroy database", `${what}, which destroys data for good`);
  else if (/^(get|access)_?secret/i.test(method)) context.reveals("a cloud's secret store");
  else if (CHANGES_IN_CLOUD.test(method)) context.act("change cloud", `${what}, which changes remote resources`);
  else context.act("use network", `${what}, which contacts another host`);
  const file = /^upload_(file|from_filename)$/.test(method) ? known(textOf(args[0])) : undefined;
  if (!file) return;
  context.read(file);
  context.sendsTo("a cloud");
}

function callSearch(context: Context, _: Named, method: string): void {
  if (/^(delete|update|create|put|index$|bulk|reindex)/.test(method)) changeStore(context, ANY_STORE, `${method}()`);
}

function callNetwork(context: Context, { name, origin }: Named, method: string, args: AbstractValue[]): void {
  const address = textOf(args[0]).text;
  if (/^(wss?|https?):\/\//.test(address)) context.connect(address);
  else if (!origin) context.act("use network", `calls ${show(name)}, which contacts another host`);
  else if (/^(send|stor|put)/.test(method)) {
    context.absorb(taintOf(args));
    context.sendsTo("another host");
  }
}

const CLIENTS = [
  [SQLITE, callSql],
  [SQL_SERVER, callSql],
  [REDIS, callRedis],
  [MONGO, callMongo],
  [SEARCH, callSearch],
  [CLOUD, callCloud],
  [NETWORK, callNetwork],
] as const;

/** False when the library is none of these. */
export function callClient(context: Context, callee: Named, args: AbstractValue[]): boolean {
  const call = CLIENTS.find(([library]) => library.test(callee.name))?.[1];
  call?.(context, callee, lastPart(callee.name), args);
  return call !== undefined;
}

/**
 * Most code gets its client from a module of the project's, which is not read. Then only a call that can mean nothing
 * else counts. The database may be a scratch one, so this is never more than a write.
 */
export function guessClient(context: Context, { name }: Named, args: AbstractValue[]): void {
  const method = lastPart(name);
  const isChange = SQL_METHOD.test(method)
    ? statementsIn(args).some((sql) => CHANGING_SQL.test(sql))
    : CHANGING_CALL.test(name);
  if (!isChange) return;
  const client = withFields(args).find((arg): arg is Named => arg.kind === "named" && SQLITE.test(arg.name));
  changeStore(context, client ? storeOf(client) : ANY_STORE, `${method}()`);
}
