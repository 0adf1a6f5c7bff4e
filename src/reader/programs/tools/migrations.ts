// Frameworks and tools that migrate an application's database.
import { readOtherLanguage } from "../../inline/other-languages.ts";
import { readPython } from "../../inline/read.ts";
import { readSql, readSqlFile } from "../../inline/sql.ts";
import { ANY_STORE } from "../../inline/stores.ts";
import type { Call } from "../call.ts";
import type { Program, Programs } from "../program.ts";
import { BUILDS, trip } from "./shapes.ts";
import { byTasks, byVerbs } from "./verbs.ts";

/** Also within a name, as in `get_or_create`, but not in a column's such as `created_at`. */
const CHANGES_RECORDS = /(?<![a-z])(delete|destroy|update|create|save|truncate|drop|execute|insert)(?!e?d(?![a-z]))/i;

/** A console has the application's database at hand, through calls that are not followed. */
function inConsole(call: Call, code: string | undefined): void {
  if (code === undefined) trip(call, "unreadable");
  else if (CHANGES_RECORDS.test(code)) trip(call, "change database", call.path.join(" "));
}

const django: Program = byVerbs(
  "builds",
  {
    builds: "migrate --plan|--check",
    "change schema": "migrate|flush|reset_db|reset_schema",
    "change database": "loaddata|createsuperuser|changepassword|clearsessions",
    unreadable: "dbshell",
  },
  {
    subcommands: {
      "shell shell_plus": {
        options: { "-c --command": "text" },
        does(call) {
          const code = call.value("-c") ?? call.stdin;
          if (code) readPython(call, code);
          inConsole(call, code?.text);
        },
      },
    },
  },
);

export const executesSql: Program = {
  options: { "--command -c": "text", "--file -f": "text" },
  does(call) {
    const store = call.has("--local") ? { ...ANY_STORE, isForTests: true } : ANY_STORE;
    const file = call.value("--file");
    const sql = call.value("--command") ?? call.stdin;
    if (file) readSqlFile(call, file, store);
    else if (sql) readSql(call, sql.text, store);
    else trip(call, "unreadable");
  },
};

const prisma = byVerbs("builds", {
  builds: "migrate status|diff, migrate dev --create-only",
  "change schema": "migrate *, db push|seed",
});

export const MIGRATIONS: Programs = {
  "django-admin": {
    ...django,
    examples: [
      ["python manage.py makemigrations", "allow"],
      ["python manage.py migrate", "migrate"],
      ["python manage.py shell -c 'print(User.objects.first().created_at)'", "allow"],
      ["python manage.py shell -c 'User.objects.get_or_create(id=1)'", "database-write"],
      ["python manage.py shell -c 'User.objects.all().delete()'", "database-write"],
    ],
  },
  "rails rake": byTasks(
    "unknown",
    {
      builds: "db migrate status, db version, db schema dump, db test prepare, test|spec|routes|server|s|assets",
      "change schema": "** db *",
      reveals: "credentials show|edit",
      unreadable: "console|c|dbconsole|db",
    },
    {
      subcommands: {
        "generate g new": BUILDS,
        "runner r": {
          does(call) {
            readOtherLanguage(call, call.words[0] ?? "", "Ruby");
            inConsole(call, call.words[0]);
          },
        },
      },
      examples: [
        ["bundle exec rails db:migrate:status", "allow"],
        ["bin/rails db:drop", "migrate"],
        ["bin/rails test db:drop", "migrate"],
        ["rake test deploy", "deploy"],
        ["bin/rails test test/delete_test.rb -n test_delete", "allow"],
        ["bin/rails g migration db", "allow"],
      ],
    },
  ),
  flask: byVerbs(
    "unknown",
    { builds: "db init|migrate|revision", "change schema": "db upgrade|downgrade|stamp", unreadable: "shell" },
    {
      options: { "-A --app": "text" },
      examples: [
        ["flask db migrate -m 'add users'", "allow"],
        ["flask --app shop db downgrade", "migrate"],
      ],
    },
  ),
  artisan: byVerbs(
    "unknown",
    {
      builds: "migrate status, make|test|serve|route",
      "change schema": "migrate, db wipe|seed",
      unreadable: "tinker|db",
    },
    {
      examples: [
        ["php artisan migrate:status", "allow"],
        ["php artisan migrate:fresh", "migrate"],
      ],
    },
  ),
  prisma: {
    ...prisma,
    subcommands: { db: { ...prisma, subcommands: { execute: executesSql } } },
    examples: [
      ["prisma generate", "allow"],
      ["prisma migrate reset --force", "migrate"],
      ["echo 'DROP TABLE users' | prisma db execute --stdin", "destroy-data"],
    ],
  },
  "alembic flyway liquibase goose dbmate migrate sqlx diesel atlas knex sequelize typeorm typeorm-ts-node-commonjs drizzle-kit sqitch node-pg-migrate mikro-orm dbt":
    byVerbs(
      "change schema",
      {
        "destroy database": "dropAll|drop-all, database|db|schema drop, schema clean, clusters delete",
        reads:
          "** heads|branches|print-schema|updateSQL|update-sql, ** --sql, migrate status|list $, db migrate status $",
        builds:
          "revision|init|generate|new|create|prepare|introspect|pull|studio|compile|parse|deps|debug|test|docs, migration|migrate|seed generate|create|make|add|new|diff|hash",
      },
      {
        options: { "-d --dataSource -c --config -m --message -dir -path -database": "text" },
        syntax: "words",
        before: (call) => call.name === "flyway" && call.words.includes("clean") && trip(call, "destroy database"),
        examples: [
          ["alembic revision --autogenerate -m 'drop users'", "allow"],
          ["alembic upgrade head", "migrate"],
          ["alembic stamp head", "migrate"],
          ["knex migrate:status", "allow"],
          ["typeorm migration:show -d src/main.ts", "allow"],
          ["flyway clean", "destroy-data"],
        ],
      },
    ),
};
