// Data stores: how grave a change to one is, and the commands of Redis and MongoDB.

import { isLoopback, parseAddress } from "../../core/scope/address.ts";
import type { Context } from "../context.ts";
import { ANY, known, literal, show, type Value } from "../value.ts";

export interface Store {
  /** For the reason. It never holds a password. */
  name: string;
  /** Set for a database that is one file, as SQLite's is. */
  file?: Value;
  isLocal?: boolean;
  /** A database on this machine that is named as a test one. */
  isForTests?: boolean;
  /** Whether a backslash escapes a quote, as in MySQL. */
  hasEscapes?: boolean;
}

export const ANY_STORE: Store = { name: "a database" };

export const isTestName = (name: string): boolean => /(?:^|[_.-])test(?:s|ing|db)?\d*(?:$|[_.-])/i.test(name);

/** A database that is one file, named by its path or by a URL. */
export const fileStore = (file: Value): Store => ({
  name: show(file),
  file: { ...file, text: file.text.replace(/^(?:sqlite:\/{2,3}|file:)([^?]*).*/s, "$1") },
});

/** `database` is a name, a URL or a list of `key=value` settings. Without a host, the server is this machine's. */
export function serverStore(database: Value | undefined, host: Value | undefined): Store {
  const text = database?.text ?? "";
  const url = text.includes("://") ? parseAddress(text) : undefined;
  const setting = (key: string): string | undefined => new RegExp(`\\b${key}=(\\S+)`).exec(text)?.[1];
  const name = url ? url.path.slice(1).replace(/\?.*/s, "") : text.includes("=") ? (setting("dbname") ?? "") : text;
  const server = setting("host") ?? host?.text ?? "localhost";
  const isLocal = url
    ? isLoopback(url.host) && !setting("host")
    : server[0] === "/" || isLoopback(parseAddress(server).host);
  const isKnown = name !== "" && known(literal(name)) !== undefined;
  return {
    name: isKnown ? `the database ${show(name)}` : "a database",
    isLocal,
    isForTests: isLocal && isTestName(name),
  };
}

/** `what` completes "runs …". A file's change is a write like any other, and can be taken back. */
export function changeStore(context: Context, store: Store, what: string, destroys = false): void {
  const { file } = store;
  if (file?.text === ":memory:" || file?.text === "") return;
  if (file) context.write(file);
  if (file && !destroys && !context.frame.elsewhere) return;
  const target = file && context.locate(file);
  const { scope } = context.analysis;
  const isSlight = target
    ? target.kind === "unknown" || scope.rootOf(target.path) !== undefined || scope.isTemp(target.path)
    : store.isForTests;
  const does = `runs ${what} on ${store.name}`;
  if (!destroys) context.act("change database", does);
  else if (isSlight) context.act("destroy database", does, { disposable: true });
  else context.act("destroy database", `${does}, which destroys data for good`);
}

const REDIS_READS =
  /^(?:[hm]?get|hmget|hgetall|get(?:range|bit)|strlen|exists|type|p?ttl|keys|[hsz]?scan|dbsize|info|ping|echo|time|select|auth|hello|quit|monitor|role|lastsave|randomkey|dump|object|memory|latency|command|p?subscribe|pubsub|[hlx]len|h(?:keys|vals|exists)|l(?:range|index|pos)|[sz]card|s(?:m?ismember|members|randmember|inter|union|diff)|z(?:rev)?(?:range(?:by\w+)?|rank)|z(?:m?score|count)|x(?:(?:rev)?range|info|read|pending)|(?:pf|bit)count|geo(?:pos|dist|search)|json\.(?:get|type)|ft\.(?:search|info|_list)|(?:config|slowlog) (?:get|len)|client (?:list|info)|cluster (?:info|nodes|slots|shards)|acl (?:list|whoami))(?: |$)/i;

/** One command a line. */
export function readRedis(context: Context, text: string, store: Store): void {
  for (const line of text.split("\n")) {
    const command = line.replace(/["']/g, "").trim().replace(/\s+/g, " ");
    if (command === "" || REDIS_READS.test(command)) continue;
    const flushes = /^(?:eval .*\b)?flush(?:all|db)\b/i.test(command);
    changeStore(context, store, show(command.split(" ", 1)[0] ?? "").toUpperCase(), flushes);
  }
}

const MONGO_WRITES =
  /^(?:insert|update|replace|delete|remove|save|bulk|create|drop|rename|grant|revoke|shutdown|kill|find_?(?:one_?)?and|(?:run|admin)?_?command|eval|load|reconfig|stepdown|mapreduce)/i;

/** A command's first key is its name. */
const MONGO_QUERY =
  /\b(?:run|admin)Command(?=\(\s*(?:\{\s*)?["']?(?:ping|hello|buildInfo|serverStatus|(?:db|coll)Stats|list[A-Z]\w+)["']?\s*[:)])/g;

export function judgeMongoMethod(context: Context, method: string, matchesAll: boolean, store: Store): void {
  const destroys =
    /^drop(?:_?(?:database|collection))?$/i.test(method) || (matchesAll && /^(?:delete_?many|remove)$/i.test(method));
  if (destroys || MONGO_WRITES.test(method)) changeStore(context, store, `${method}()`, destroys);
}

/** The JavaScript of MongoDB's shell, judged by the methods that it calls. */
export function readMongo(context: Context, text: string, store: Store): void {
  const code = text
    .replace(MONGO_QUERY, "find")
    .replace(/\[\s*["'](\w+)["']\s*\]/g, ".$1")
    .replace(/"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\/\/.*/g, (quoted) =>
      /^.\$(out|merge).$/.test(quoted) ? "$out" : '""',
    );
  for (const [, method = "", all] of code.matchAll(/(?<![\w$])(\w+)\s*\((?=(\s*(?:\{\s*\}|\)))?)/g)) {
    judgeMongoMethod(context, method, all !== undefined, store);
  }
  if (/\bdrop(?:Database)?\s*:/.test(code)) changeStore(context, store, "drop", true);
  if (/\$(?:out|merge)\b|\]\s*\(|\brequire\b/.test(code) || code.includes(ANY)) changeStore(context, store, "a script");
}
