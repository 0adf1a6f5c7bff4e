import type { Act, ServiceEffect } from "../../core/effect.ts";
import type { Call } from "./call.ts";

/** What a program does with one argument. */
export type Role =
  /** Nothing: a number, a name, a message. */
  | "text"
  | "list"
  | "read"
  | "read-tree"
  | "write"
  | "write-tree"
  /** Reads the file and writes it back. */
  | "edit"
  /** Makes a file or folder, and leaves an existing one as it is. */
  | "create"
  | "delete"
  | "delete-tree"
  /** Works in this folder, as with `-C`. */
  | "folder"
  /** A file to sign in with, which is read but not sent. */
  | "key"
  /** A password or token to sign in with, which does not count as sent. */
  | "credential"
  /** A URL or host that it contacts. */
  | "url"
  /** Text that it hands to a shell. */
  | "shell"
  /** May be a path or an address, and counts if it looks like one that trips a rule. */
  | "guess";

/** A `flag` takes no value. An `attached` option takes one only in the same word, as in `-i.bak` or `--color=auto`. */
export type OptionRole = Role | "flag" | "attached";

/**
 * A command, and either its verdict (a risk or the deciding rule) or all its effects but `run` and `service`:
 * `read a.txt`, `delete -r dist`, `write ?` (unknown), `connect example.com`, `opaque`, or a hazard's rule.
 * The third item gives files that the project holds for this example.
 */
export type Example = [command: string, outcome: string | string[], files?: Record<string, string>];

export interface Program {
  /** Spellings of one option share a key: `"-o --output"`. One that is not listed is a flag. Subcommands inherit these. */
  options?: Record<string, OptionRole>;
  /** The options are not inherited after all: `git -C` is a folder, and `git commit -C` is not. */
  ownOptions?: true;
  /** By position; the last role repeats. `command` runs the rest as a command. The default is `text`. */
  operands?: Role | "command" | (Role | "command")[];
  /** Chosen by the first operand; spellings share a key. `*` takes the rest, which otherwise are judged as unknown. */
  subcommands?: Programs;
  /** `getopt` by default. `words`: `-abc` is one option. `leading`: options end at the first operand. `none`: no options. */
  syntax?: "getopt" | "words" | "leading" | "none";
  /** What it always does. `{}` in the text stands for the operands. */
  act?: [Act | "unreadable", string];
  /** It runs code that is not read, as a build or a test does. Values of unlisted options are then guessed at. */
  opaque?: true;
  /** What it reaches of its own accord; `credentials` are relative to the home folder. Subcommands inherit it. */
  service?: Omit<ServiceEffect, "kind">;
  /** Runs first, for this program and for each of its subcommands. */
  before?(call: Call): void;
  /** Whatever the roles cannot say. Runs last, and only for the chosen subcommand. */
  does?(call: Call): void;
  examples?: Example[];
}

/** Names of one program share a key: `"grep egrep fgrep"`. */
export type Programs = Record<string, Program>;

/** Looks a name up in a table whose keys hold several spellings. Tables are indexed when first used. */
export function lookUp<T>(table: Record<string, T>, name: string): [names: string[], entry: T] | undefined {
  return indexOf(table).get(name);
}

const indexes = new WeakMap<object, Map<string, [string[], unknown]>>();

export function indexOf<T>(table: Record<string, T>): Map<string, [string[], T]> {
  let index = indexes.get(table);
  if (!index) {
    index = new Map();
    for (const [key, entry] of Object.entries(table)) {
      const names = key.split(/\s+/);
      for (const name of names) index.set(name, [names, entry]);
    }
    indexes.set(table, index);
  }
  return index as Map<string, [string[], T]>;
}

/** Many options with one role, each with a single spelling: `...each("text", "-A -B -C")`. */
export const each = (role: OptionRole, names: string): Record<string, OptionRole> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, role]));
