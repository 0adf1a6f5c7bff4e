// The tables of one source, found by a program's or a server's name, with what they are `like` filled in.
import type { CatalogFile } from "../../catalog/table.ts";
import { matchesGlob } from "../../core/scope/glob.ts";
import type { Program, Programs } from "./program.ts";

/** A table, and the first spelling of the name that it was found by. */
export interface Found {
  name: string;
  program: Program;
}

type Section = keyof CatalogFile;
type Files = readonly Partial<Record<Section, Programs>>[];

/** Where a name's table is. The build makes each built-in table when it is first asked for, so none is touched here. */
interface Row {
  tables: Programs;
  key: string;
  found?: Found;
}

interface Index {
  rows: Map<string, Row>;
  /** The names with `*` in them, which stand for a family: `docker-credential-*`. */
  families: string[];
}

function indexOf(files: Files, section: Section): Index {
  const index: Index = { rows: new Map(), families: [] };
  for (const { [section]: tables = {} } of files) {
    for (const key in tables) {
      // A shared table has one name, which may have spaces in it.
      for (const name of section === "shared" ? [key] : key.replaceAll("|", " ").split(" ")) {
        index.rows.set(name, { tables, key, found: undefined });
        if (name.includes("*")) index.families.push(name);
      }
    }
  }
  return index;
}

const firstSpelling = (key: string, name: string): string =>
  key
    .split(" ")
    .map((thing) => thing.split("|"))
    .find((spellings) => spellings.includes(name))?.[0] ?? name;

const both = <T>(base: T | undefined, own: T | undefined, join: (base: T, own: T) => T): T | undefined =>
  base && own ? join(base, own) : (own ?? base);

/**
 * Options, subcommands and clauses add up, and in all else the later table wins. Every table gets every field, in this
 * order: V8 reads objects of one shape much faster.
 */
const merge = (base: Program, own: Program): Program => ({
  options: both(base.options, own.options, (a, b) => ({ ...a, ...b })),
  subcommands: both(base.subcommands, own.subcommands, (a, b) => ({ ...a, ...b })),
  effects: both(base.effects, own.effects, (a, b) => [...a, ...b]),
  commands: both(base.commands, own.commands, (a, b) => [...b, ...a]),
  ownOptions: own.ownOptions ?? base.ownOptions,
  optionsFrom: own.optionsFrom ?? base.optionsFrom,
  aliases: own.aliases ?? base.aliases,
  syntax: own.syntax ?? base.syntax,
  operands: own.operands ?? base.operands,
  opaque: own.opaque ?? base.opaque,
  tasks: own.tasks ?? base.tasks,
  service: own.service ?? base.service,
  target: own.target ?? base.target,
  reader: own.reader ?? base.reader,
  before: own.before ?? base.before,
  does: own.does ?? base.does,
});

/** Stands in for the table of a program that has none, and for one in the project, which is not judged by its name. */
export const NO_TABLE: Program = merge({}, {});

export class Library {
  readonly #files: Files;
  readonly #base: Library | undefined;
  readonly #indexes: Partial<Record<Section, Index>> = {};
  /** Undefined while a table is being worked out. */
  readonly #resolved = new Map<Program, Program | undefined>();

  /** `base` holds more tables that these may be like. */
  constructor(files: Files, base?: Library) {
    this.#files = files;
    this.#base = base;
  }

  find(section: Section, name: string): Found | undefined {
    const { rows, families } = this.#index(section);
    const row = rows.get(name);
    if (row) {
      row.found ??= { name: firstSpelling(row.key, name), program: this.resolve(row.tables[row.key] as Program) };
      return row.found;
    }
    const family = families.find((glob) => matchesGlob(glob, name));
    return family === undefined ? undefined : { ...(this.find(section, family) as Found), name };
  }

  /** Throws for a `like` that names nothing, or that leads back to its own table. */
  resolve(table: Program): Program {
    if (this.#resolved.has(table)) {
      const known = this.#resolved.get(table);
      if (!known) throw new Error('"like" leads back to this table');
      return known;
    }
    this.#resolved.set(table, undefined);
    const subcommands = Object.entries(table.subcommands ?? {}).map(([key, each]) => [key, this.resolve(each)]);
    const own = table.subcommands ? { ...table, subcommands: Object.fromEntries(subcommands) } : table;
    const bases = [table.like ?? []].flat().map((name) => this.#named(name));
    const resolved = [...bases, own].reduce(merge, NO_TABLE);
    this.#resolved.set(table, resolved);
    return resolved;
  }

  #index(section: Section): Index {
    this.#indexes[section] ??= indexOf(this.#files, section);
    return this.#indexes[section];
  }

  #named(name: string): Program {
    const section = (["shared", "programs", "servers"] as const).find((each) => this.#index(each).rows.has(name));
    if (section) return (this.find(section, name) as Found).program;
    if (!this.#base) throw new Error(`there is no table "${name}" to be like`);
    return this.#base.#named(name);
  }
}
