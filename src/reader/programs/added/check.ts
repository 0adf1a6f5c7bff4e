// What a schema cannot check in a file of tables: that its names lead somewhere, and that its examples hold.
import type { CatalogFile, Clause, Example, Table, Tables } from "../../../catalog/table.ts";
import { messageOf } from "../../../platform/errors.ts";
import type { World } from "../../../platform/world.ts";
import { isPlaceholder } from "../clauses.ts";
import type { Library } from "../library.ts";
import { READERS } from "../readers/index.ts";
import { FINDERS } from "../targets.ts";
import { effectsOfExample } from "./examples.ts";

type Keys = (string | number)[];

/** What is wrong, and the keys that lead to it in the file. */
export interface Fault {
  keys: Keys;
  what: string;
}

const MAX_EXAMPLES = 1000;

function* tablesIn(tables: Tables = {}, above: Keys): Generator<[Table, Keys]> {
  for (const [key, table] of Object.entries(tables)) {
    yield [table, [...above, key]];
    yield* tablesIn(table.subcommands, [...above, key, "subcommands"]);
  }
}

const allTables = (file: CatalogFile): [Table, Keys][] =>
  (["shared", "programs", "servers"] as const).flatMap((section) => [...tablesIn(file[section], [section])]);

function* clauseFaults({ reader, run = [] }: Clause, keys: Keys): Generator<Fault> {
  if (reader !== undefined && !Object.hasOwn(READERS, reader))
    yield { keys: [...keys, "reader"], what: `there is no reader "${reader}"` };
  for (const [at, word] of run.entries())
    if (/^\{.+\}$/.test(word) && !isPlaceholder(word))
      yield { keys: [...keys, "run", at], what: `${word} stands for nothing` };
}

/** A later row would silently replace an earlier one. */
function* repeatedNames(rows: object = {}, keys: Keys): Generator<Fault> {
  const seen = new Set<string>();
  for (const key of Object.keys(rows)) {
    for (const name of key.split(/[ |]/)) {
      if (seen.has(name)) yield { keys: [...keys, key], what: `"${name}" is listed twice` };
      seen.add(name);
    }
  }
}

export function* nameFaults(file: CatalogFile, library: Library): Generator<Fault> {
  yield* repeatedNames(file.programs, ["programs"]);
  yield* repeatedNames(file.servers, ["servers"]);
  // The innermost first, so that a fault is named where it stands.
  for (const [table, keys] of allTables(file).reverse()) {
    try {
      // A command that no clause covers is guessed at as a program's is, which for a tool would be too lenient.
      if (library.resolve(table).commands && keys[0] === "servers")
        yield { keys, what: 'a server has no "commands"; list its tools under "subcommands"' };
    } catch (error) {
      yield { keys: table.like ? [...keys, "like"] : keys, what: messageOf(error) };
    }
    yield* clauseFaults(table, keys);
    for (const list of ["effects", "commands"] as const)
      for (const [at, clause] of (table[list] ?? []).entries()) yield* clauseFaults(clause, [...keys, list, at]);
    yield* repeatedNames(table.options, [...keys, "options"]);
    yield* repeatedNames(table.subcommands, [...keys, "subcommands"]);
    for (const [part, sources] of Object.entries(table.target ?? {}))
      for (const source of sources.filter((each) => each[0] === "@" && !Object.hasOwn(FINDERS, each)))
        yield { keys: [...keys, "target", part], what: `there is no place "${source}"` };
  }
}

const listed = (effects: readonly string[]): string => JSON.stringify([...new Set(effects)].sort());

export function* exampleFaults(file: CatalogFile, library: Library | undefined, world: World): Generator<Fault> {
  const examples = allTables(file).flatMap(([table, keys]) =>
    (table.examples ?? []).map((example, at): [Example, Keys] => [example, [...keys, "examples", at]]),
  );
  for (const [count, [example, keys]] of examples.entries()) {
    const [command, expected] = example;
    if (count === MAX_EXAMPLES) yield { keys, what: `the file is over the limit of ${MAX_EXAMPLES} examples` };
    const server = keys[0] === "servers" ? String(keys[1]).replace(/[ |].*|\*/g, "") : undefined;
    try {
      const found = listed(effectsOfExample(example, server, library, world));
      if (found !== listed(expected))
        yield { keys, what: `"${command}" has the effects ${found}, not ${listed(expected)}` };
    } catch (error) {
      yield { keys, what: `"${command}" cannot be read: ${messageOf(error)}` };
    }
  }
}
