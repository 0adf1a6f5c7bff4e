// Clients of databases, queues and search engines.

import { isLoopback, parseAddress } from "../../../core/scope/address.ts";
import { readSql, readSqlFile } from "../../inline/sql.ts";
import {
  ANY_STORE,
  changeStore,
  fileStore,
  readMongo,
  readRedis,
  type Store,
  serverStore,
} from "../../inline/stores.ts";
import { concat, literal, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { state } from "../statement.ts";
import { describeDatabase, withDotenv } from "../targets.ts";

const USUAL_PORTS: [client: RegExp, port: number][] = [
  [/^(psql|pg|dropdb)/, 5432],
  [/^(my|maria)/, 3306],
  [/^mongo/, 27017],
  [/-cli$/, 6379],
];

/** "the database shop on db.example.com". A value that is only known at run time is looked for in the project's `.env`. */
function nameOfStore(call: Call, database: Value | undefined, host: Value | undefined): string {
  const url = [database, host].map((value) => value && describeDatabase(withDotenv(call, value))).find(Boolean);
  if (url) return `the database ${url}`;
  if (database?.text.includes("://")) return "a database";
  const server = /\bhost=(\S+)/.exec(database?.text ?? "")?.[1] ?? (host && withDotenv(call, host).text);
  const { name } = serverStore(database, host);
  return server !== undefined && /^[\w.:-]+$/.test(server) ? `${name} on ${server}` : name;
}

/** A query through a client is no contact with a stranger, but the sandbox must let it reach its server. */
function connectTo(call: Call, database: Value | undefined): Store {
  const host = call.value("--host") ?? call.env("PGHOST") ?? call.env("MYSQL_HOST");
  const name = call.value("--database") ?? database ?? call.env("PGDATABASE");
  const address = (name?.text.includes("://") ? name : host)?.text ?? "localhost";
  const { host: server, port = call.text("--port") ?? USUAL_PORTS.find(([client]) => client.test(call.name))?.[1] } =
    parseAddress(address);
  call.service({
    name: "a database server",
    hosts: server ? [[server, port ?? []].flat().join(":")] : [],
    credentials: [],
  });
  if (name) call.signsInBy(name);
  if (!isLoopback(server)) call.sendsTo(server ?? "a database server");
  const store = { ...serverStore(name, host), name: nameOfStore(call, name, host) };
  // What is local to another host is not this machine's.
  return call.frame.elsewhere && !call.frame.elsewhere.startsWith("container") ? { name: store.name } : store;
}

/** Hands a client's orders to `read`: those given as arguments, or else its input. */
function takeOrders(call: Call, store: Store, given: readonly Value[], read: typeof readMongo): void {
  const orders = given.length > 0 ? given : call.stdin ? [call.stdin] : [];
  if (orders.length === 0) state(call, "unreadable");
  for (const order of orders) {
    const { frame } = call;
    // A value that is spliced into a statement leaves its verb as it is.
    const text = order.file || order.taint?.fetched ? call.code(order, "database") : order.text;
    if (text === undefined) changeStore(call, store, "statements that cannot be seen");
    else read(call, text, store);
    call.frame = frame;
  }
}

export function sqlClient(call: Call, hasEscapes = false): void {
  if (call.has("--list", "-V")) return;
  const store = { ...connectTo(call, call.operands[0]), hasEscapes };
  for (const file of call.values("--file")) readSqlFile(call, file, store);
  if (call.has("--command") || !call.has("--file")) takeOrders(call, store, call.values("--command"), readSql);
}

export const mysql = (call: Call): void => sqlClient(call, true);

export function sqlite(call: Call): void {
  const [file = literal(":memory:"), ...statements] = call.operands;
  const store = fileStore(file);
  const orders = [...call.values("-cmd"), ...statements];
  for (const script of call.values("-init", "-f")) readSqlFile(call, script, store);
  // After -init the client goes on to its input, and after DuckDB's -f it ends.
  if (orders.length > 0 || !call.has("-version", "-f")) takeOrders(call, store, orders, readSql);
}

export function restoreDatabase(call: Call): void {
  if (!call.has("-l", "--list", "--dryRun")) changeStore(call, connectTo(call, undefined), call.name);
}

export function dropDatabase(call: Call): void {
  changeStore(call, connectTo(call, call.operands[0]), call.name, true);
}

export function dumpDatabase(call: Call): void {
  connectTo(call, call.operands[0]);
}

export function redis(call: Call): void {
  const store = connectTo(call, undefined);
  if (call.has("--eval", "--cluster")) changeStore(call, store, "a script");
  else if (call.operands.length > 0) readRedis(call, concat(call.operands, " ").text.replaceAll("\n", " "), store);
  else if (!call.has("--scan", "--bigkeys", "--stat", "--latency", "--rdb", "-v"))
    takeOrders(call, store, [], readRedis);
}

export function mongo(call: Call): void {
  const files = [...call.values("-f"), ...call.operands.filter(({ text }) => text.endsWith(".js"))];
  const store = connectTo(
    call,
    call.operands.find((operand) => !files.includes(operand)),
  );
  takeOrders(call, store, [...call.values("--eval"), ...files.map((file) => call.read(file))], readMongo);
}

export function hostedSql(call: Call): void {
  takeOrders(call, ANY_STORE, call.operands.slice(1), readSql);
}
