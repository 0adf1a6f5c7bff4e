// A table as the engine holds it, and how names are found in one.
import type { OptionRole, Table } from "../../catalog/table.ts";
import type { Call } from "./call.ts";

/** A table that is written in code, as git's is, may give functions where the catalog names a reader. */
export interface Program extends Omit<Table, "subcommands" | "examples"> {
  subcommands?: Programs;
  /** Runs first, for this program and for each of its subcommands. */
  before?(call: Call): void;
  /** Runs last, and only for the chosen subcommand. */
  does?(call: Call): void;
  examples?: [command: string, outcome: string | string[], files?: Record<string, string>][];
}

export type Programs = Record<string, Program>;

/** One name in a key such as `"-r|--recursive -a|--archive"`, with all the names of that row and its own spellings. */
export type Entry<T> = [row: string[], entry: T, spellings: string[]];

/** Tables are indexed when first used. A later row wins. */
export const lookUp = <T>(table: Record<string, T>, name: string): Entry<T> | undefined => indexOf(table).get(name);

const indexes = new WeakMap<object, Map<string, Entry<unknown>>>();

export function indexOf<T>(table: Record<string, T>): Map<string, Entry<T>> {
  let index = indexes.get(table);
  if (!index) {
    index = new Map();
    for (const [key, entry] of Object.entries(table)) {
      const things = key.split(/\s+/).map((thing) => thing.split("|"));
      const row = things.flat();
      for (const spellings of things) for (const name of spellings) index.set(name, [row, entry, spellings]);
    }
    indexes.set(table, index);
  }
  return index as Map<string, Entry<T>>;
}

/** Many options with one role, each in a row of its own: `...each("text", "-A -B -C")`. */
export const each = (role: OptionRole, names: string): Record<string, OptionRole> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, role]));
