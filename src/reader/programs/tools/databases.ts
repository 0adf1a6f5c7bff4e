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
import type { Program, Programs } from "../program.ts";
import { always, REPORTS, service, trip } from "./shapes.ts";
import { byVerbs } from "./verbs.ts";

const USUAL_PORTS: [client: RegExp, port: number][] = [
  [/^(psql|pg|dropdb)/, 5432],
  [/^(my|maria)/, 3306],
  [/^mongo/, 27017],
  [/-cli$/, 6379],
];

/** A query through a client is no contact with a stranger, but the sandbox must let it reach its server. */
function connectTo(call: Call, database: Value | undefined, credentials = ""): Store {
  const host = call.value("--host") ?? call.env("PGHOST") ?? call.env("MYSQL_HOST");
  const name = call.value("--database") ?? database ?? call.env("PGDATABASE");
  const address = (name?.text.includes("://") ? name : host)?.text ?? "localhost";
  const { host: server, port = call.text("--port") ?? USUAL_PORTS.find(([client]) => client.test(call.name))?.[1] } =
    parseAddress(address);
  call.service(service("a database server", server ? [server, port ?? []].flat().join(":") : "", credentials));
  if (name) call.signsInBy(name);
  if (!isLoopback(server)) call.sendsTo(server ?? "a database server");
  const store = serverStore(name, host);
  // What is local to another host is not this machine's.
  return call.frame.elsewhere && !call.frame.elsewhere.startsWith("container") ? { name: store.name } : store;
}

/** Hands a client's orders to `read`: those given as arguments, or else its input. */
function takeOrders(call: Call, store: Store, given: readonly Value[], read: typeof readMongo): void {
  const orders = given.length > 0 ? given : call.stdin ? [call.stdin] : [];
  if (orders.length === 0) trip(call, "unreadable", "");
  for (const order of orders) {
    const { frame } = call;
    // A value that is spliced into a statement leaves its verb as it is.
    const text = order.file || order.taint?.fetched ? call.code(order, "database") : order.text;
    if (text === undefined) changeStore(call, store, "statements that cannot be seen");
    else read(call, text, store);
    call.frame = frame;
  }
}

function sqlClient(options: Program["options"], credentials = "", hasEscapes = false): Program {
  return {
    options,
    does(call) {
      if (call.has("--list", "-V")) return;
      const store = { ...connectTo(call, call.operands[0], credentials), hasEscapes };
      for (const file of call.values("--file")) readSqlFile(call, file, store);
      if (call.has("--command") || !call.has("--file")) takeOrders(call, store, call.values("--command"), readSql);
    },
  };
}

const POSTGRES: Program["options"] = {
  "--host -h": "text",
  "--database -d --dbname": "text",
  "--port -p": "text",
  "-U --username": "text",
};
const POSTGRES_ARCHIVE: Program["options"] = { ...POSTGRES, "-F -T -t -n -j --format --schema --table": "text" };
const MYSQL: Program["options"] = {
  "--host -h": "text",
  "--database -D": "text",
  "-p --password": "attached",
  "--port -P": "text",
  "-u --user -S --socket --protocol --default-character-set": "text",
  "--defaults-file --defaults-extra-file": "key",
};
const MONGO: Program["options"] = {
  "--host -h": "text",
  "--database -d --db --uri": "text",
  "-p --password": "credential",
  "--port": "text",
  "-u --username --authenticationDatabase -c --collection": "text",
};

function sqlite(call: Call): void {
  const [file = literal(":memory:"), ...statements] = call.operands;
  const store = fileStore(file);
  const orders = [...call.values("-cmd"), ...statements];
  for (const script of call.values("-init", "-f")) readSqlFile(call, script, store);
  // After -init the client goes on to its input, and after DuckDB's -f it ends.
  if (orders.length > 0 || !call.has("-version", "-f")) takeOrders(call, store, orders, readSql);
}

const dropsDatabase = (call: Call, name: Value | undefined): void =>
  changeStore(call, connectTo(call, name), call.name, true);

const restores = (options: Program["options"]): Program => ({
  options,
  operands: "read",
  does: (call) => call.has("-l", "--list", "--dryRun") || changeStore(call, connectTo(call, undefined), call.name),
});

const hosted = byVerbs("change database", {
  "destroy database": "db|database|databases|projects|bucket|org destroy|delete",
  reveals: "auth token, db tokens create, connection-string",
});

const KAFKA_TOOLS =
  "topics consumer-groups configs acls delete-records reassign-partitions console-producer console-consumer";

export const DATABASES: Programs = {
  "psql pgcli": {
    ...sqlClient(
      {
        ...POSTGRES,
        "-v --set --variable -F -P -R -T": "text",
        "--command -c": "text",
        "--file -f": "text",
        "--list -l": "flag",
        "-o --output -L": "write",
      },
      ".pgpass",
    ),
    examples: [
      ["psql shop -Atc 'SELECT count(*) FROM orders'", "allow"],
      ["psql shop -c 'DROP TABLE orders'", "destroy-data"],
      ["psql shop_test -c 'DROP TABLE orders'", "database-write"],
      ["psql shop_test -c 'DROP DATABASE shop'", "destroy-data"],
      ["psql -h db.example.com shop_test -c 'TRUNCATE orders'", "destroy-data"],
      ["psql postgres://me:pw@localhost/test -c 'TRUNCATE orders'", "database-write"],
      ['psql -c "SELECT * FROM orders WHERE id = $ID"', "allow"],
      ['psql -c "$SQL"', "unreadable"],
      ["psql -f reset.sql", "destroy-data", { "reset.sql": "drop schema public cascade;" }],
      ["psql shop < missing.sql", "database-write"],
      ["psql shop", "unreadable"],
    ],
  },
  "mysql mariadb mycli mysqlsh": {
    ...sqlClient({ ...MYSQL, "--command -e --execute --init-command": "text" }, ".my.cnf", true),
    examples: [
      ["mysql -uroot -psecret shop -e 'show tables\\G'", "allow"],
      ["mysql -p shop -e 'DELETE FROM orders'", "destroy-data"],
    ],
  },
  sqlcmd: {
    ...sqlClient({
      "--host -S": "text",
      "--database -d": "text",
      "--command -Q -q": "text",
      "--file -i": "text",
      "-o": "write",
      "-U": "text",
      "-P": "credential",
    }),
    examples: [
      ["sqlcmd -S db -Q 'SELECT 1'", "allow"],
      ["sqlcmd -S db -Q 'DROP TABLE a'", "destroy-data"],
    ],
  },
  "clickhouse-client cqlsh snowsql trino presto usql beeline sqlplus cypher-shell": {
    ...sqlClient({
      "--host -h": "text",
      "--database -d": "text",
      "--command -q --query -e --execute -c": "text",
      "--file -f --filename --queries-file": "text",
      "--port": "text",
      "-u --user -p --password": "credential",
    }),
    examples: [
      ["cqlsh -e 'DESCRIBE KEYSPACES'", "allow"],
      ["cqlsh -e 'DROP KEYSPACE shop'", "destroy-data"],
    ],
  },
  "clickhouse cockroach snow": byVerbs(
    "change database",
    { builds: "local|start|start-single-node|demo" },
    {
      subcommands: { "client sql": { syntax: "none", does: (call) => call.run(["usql", ...call.operands]) } },
      examples: [
        ["cockroach sql -e 'SELECT 1'", "allow"],
        ["cockroach sql -e 'TRUNCATE a'", "destroy-data"],
      ],
    },
  ),
  "sqlite3 sqlite duckdb litecli": {
    syntax: "words",
    options: { "-cmd -c -s": "text", "-init": "text", "-f": "text", "-separator -newline -nullvalue": "text" },
    does: sqlite,
    examples: [
      ["sqlite3 -header app.db .tables 'select 1'", ["read app.db"]],
      ["sqlite3 app.db 'insert into t values (1)'", ["read app.db", "write app.db"]],
      ["sqlite3 app.db 'drop table t'", "database-write"],
      ["sqlite3 ~/app.db 'drop table t'", "destroy-data"],
      ["sqlite3 :memory: 'create table t(a); drop table t'", []],
      ["duckdb -f a.sql", "allow", { "a.sql": "select 1;" }],
      ["duckdb app.db -f a.sql", "database-write", { "a.sql": "drop table t;" }],
      ["sqlite3 app.db '.shell rm -rf ~'", "mass-deletion"],
    ],
  },
  dropdb: {
    options: POSTGRES,
    does: (call) => dropsDatabase(call, call.operands[0]),
    examples: [
      ["dropdb --if-exists shop", "destroy-data"],
      ["dropdb shop_test", "database-write"],
    ],
  },
  "createdb createuser dropuser vacuumdb reindexdb clusterdb pgbench mysqlimport mysql_upgrade": {
    ...always("change database"),
    examples: [
      ["createdb --help", "allow"],
      ["createdb shop", "database-write"],
    ],
  },
  "pg_resetwal pg_dropcluster": {
    ...always("destroy database"),
    examples: [["pg_dropcluster 16 main", "destroy-data"]],
  },
  "pg_dump pg_dumpall pg_basebackup": {
    options: { ...POSTGRES_ARCHIVE, "-f --file -D": "write" },
    does: (call) => connectTo(call, call.operands[0], ".pgpass"),
    examples: [
      ["pg_dump -Fc -f a.dump shop", ["write a.dump"]],
      ["pg_dump -v -f ../a.dump shop", "outside-write"],
    ],
  },
  "mysqldump mariadb-dump": {
    options: { ...MYSQL, "-r --result-file": "write" },
    does: (call) => connectTo(call, call.operands[0], ".my.cnf"),
    examples: [["mysqldump -r a.sql shop", ["write a.sql"]]],
  },
  "mongodump mongoexport": {
    options: { ...MONGO, "-o --out --archive": "write" },
    does: (call) => connectTo(call, call.operands[0]),
    examples: [
      ["mongodump -d shop -o dump", "allow"],
      ["mongodump -d shop -o ../dump", "outside-write"],
    ],
  },
  pg_restore: {
    ...restores(POSTGRES_ARCHIVE),
    examples: [
      ["pg_restore -l a.dump", "allow"],
      ["pg_restore -d shop a.dump", "database-write"],
    ],
  },
  "mongorestore mongoimport": {
    ...restores({ ...MONGO, "--file --archive": "read" }),
    examples: [
      ["mongorestore --dryRun dump", "allow"],
      ["mongorestore dump", "database-write"],
    ],
  },
  "pg_isready pg_config mysqlshow": REPORTS,
  "pg_ctl pg_ctlcluster": {
    ...byVerbs("change system"),
    examples: [
      ["pg_ctl status", "allow"],
      ["pg_ctl stop", "system-change"],
    ],
  },
  "mysqladmin mariadb-admin": {
    ...byVerbs("change database", { reads: "ping|processlist|variables|extended-status" }),
    options: MYSQL,
    subcommands: { drop: { does: (call) => dropsDatabase(call, call.operands[0]) } },
    examples: [
      ["mysqladmin ping", "allow"],
      ["mysqladmin -f drop shop", "destroy-data"],
    ],
  },
  "redis-cli valkey-cli keydb-cli": {
    syntax: "leading",
    options: {
      "--host -h": "text",
      "--database -u": "text",
      "-a --pass": "credential",
      "--rdb": "write",
      "--port -p": "text",
      "-n -s -r -i --user --pattern --cacert --cert --key": "text",
    },
    does(call) {
      const store = connectTo(call, undefined);
      if (call.has("--eval", "--cluster")) changeStore(call, store, "a script");
      else if (call.operands.length > 0) readRedis(call, concat(call.operands, " ").text.replaceAll("\n", " "), store);
      else if (!call.has("--scan", "--bigkeys", "--stat", "--latency", "--rdb", "-v"))
        takeOrders(call, store, [], readRedis);
    },
    examples: [
      ["redis-cli -n 2 GET flushall", "allow"],
      ["redis-cli set a 1", "database-write"],
      ["echo FLUSHDB | redis-cli", "destroy-data"],
    ],
  },
  "mongosh mongo": {
    options: { ...MONGO, "--eval": "text", "-f --file": "text" },
    does(call) {
      const files = [...call.values("-f"), ...call.operands.filter(({ text }) => text.endsWith(".js"))];
      const store = connectTo(
        call,
        call.operands.find((operand) => !files.includes(operand)),
      );
      takeOrders(call, store, [...call.values("--eval"), ...files.map((file) => call.read(file))], readMongo);
    },
    examples: [
      ["mongosh shop --eval 'db.notes.find({text: \"drop()\"})'", "allow"],
      ["mongosh shop --eval 'db.notes.deleteMany({done: true})'", "database-write"],
      ["mongosh --eval 'db.adminCommand({ ping: 1 })'", "allow"],
      ["mongosh --eval 'db.adminCommand({ shutdown: 1 })'", "database-write"],
      ["mongosh shop --eval 'db.notes.deleteMany({})'", "destroy-data"],
      ["mongosh shop --eval 'db[\"dropDatabase\"]()'", "destroy-data"],
    ],
  },
  "turso pscale neon neonctl influx": {
    ...hosted,
    subcommands: {
      db: {
        ...hosted,
        subcommands: { shell: { does: (call) => takeOrders(call, ANY_STORE, call.operands.slice(1), readSql) } },
      },
    },
    examples: [
      ["turso db shell shop 'SELECT 1'", "allow"],
      ["turso db shell shop 'DROP TABLE a'", "destroy-data"],
      ["turso db destroy shop", "destroy-data"],
    ],
  },
  "etcdctl consul zkCli.sh": byVerbs(
    "change database",
    {
      "destroy database": "del --prefix|--from-key, kv delete -recurse, ** deleteall|rmr",
      reads: "members|catalog, endpoint health",
    },
    {
      syntax: "words",
      examples: [
        ["etcdctl get a --prefix", "allow"],
        ["etcdctl del a", "database-write"],
        ["etcdctl del a --prefix", "destroy-data"],
      ],
    },
  ),
  [KAFKA_TOOLS.replace(/\S+/g, "kafka-$& kafka-$&.sh")]: {
    does(call) {
      if (call.name.includes("topics") && call.has("--delete")) trip(call, "destroy database", "--delete");
      else if (!call.has("--list", "--describe", "--dry-run") && !call.name.includes("console-consumer"))
        trip(call, "change database", "");
    },
    examples: [
      ["kafka-topics.sh --bootstrap-server b:9092 --list", "allow"],
      ["kafka-topics --delete --topic orders", "destroy-data"],
    ],
  },
  "rabbitmqctl rabbitmqadmin rpk nats pulsar-admin nodetool celery": byVerbs(
    "change database",
    {
      "destroy database": "reset|force_reset|delete_vhost, topic|topics delete, stream|kv rm|del|delete --force|-f",
      builds: "worker|beat",
      reads: "list_*|*_status|report|ring, sub|subscribe, topic consume",
    },
    {
      options: { "-A --app -n --node -p --vhost": "text" },
      examples: [
        ["rabbitmqctl list_queues", "allow"],
        ["rabbitmqctl purge_queue jobs", "database-write"],
        ["rabbitmqctl reset", "destroy-data"],
      ],
    },
  ),
};
