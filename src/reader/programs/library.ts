// The tables of one source, found by a program's or a server's name, with what they are `like` filled in.
import type { CatalogFile, Table } from "../../catalog/table.ts";
import { matchesGlob } from "../../core/scope/glob.ts";
import { type Entry, lookUp, type Program, type Programs } from "./program.ts";

/** A table, and the first spelling of the name that it was found by. */
export interface Found {
  name: string;
  program: Program;
}

/** Thrown for a `like` that names nothing, or leads back to itself. */
export class BadLikeness extends Error {}

/** Options, subcommands and clauses add up. In all else the later table wins. */
function merge(base: Program, own: Program): Program {
  const merged = { ...base, ...own, examples: undefined };
  if (base.options && own.options) merged.options = { ...base.options, ...own.options };
  if (base.subcommands && own.subcommands) merged.subcommands = { ...base.subcommands, ...own.subcommands };
  if (base.effects && own.effects) merged.effects = [...base.effects, ...own.effects];
  if (base.commands && own.commands) merged.commands = [...own.commands, ...base.commands];
  return merged;
}

/** A name with `*` in it stands for a family: `docker-credential-*`. */
function familiesIn(tables: Programs): [glob: string, table: Program][] {
  return Object.entries(tables)
    .filter(([key]) => key.includes("*"))
    .flatMap(([key, table]) => key.split(/[ |]/).map((glob): [string, Program] => [glob, table]));
}

export class Library {
  readonly #sections: Record<keyof CatalogFile, Programs>;
  readonly #families: Partial<Record<keyof CatalogFile, [string, Program][]>> = {};
  readonly #resolved = new Map<Program, Program | undefined>();
  readonly #base: Library | undefined;

  /** `base` holds more tables that these may be like. */
  constructor(files: readonly Partial<Record<keyof CatalogFile, Programs>>[], base?: Library) {
    const section = (name: keyof CatalogFile): Programs => Object.assign({}, ...files.map((file) => file[name]));
    this.#sections = { shared: section("shared"), programs: section("programs"), servers: section("servers") };
    this.#base = base;
  }

  find(section: "programs" | "servers", name: string): Found | undefined {
    const tables = this.#sections[section];
    const entry: Entry<Program> | undefined = lookUp(tables, name);
    if (entry) return { name: entry[2][0] as string, program: this.resolve(entry[1]) };
    this.#families[section] ??= familiesIn(tables);
    const family = this.#families[section].find(([glob]) => matchesGlob(glob, name));
    return family && { name, program: this.resolve(family[1]) };
  }

  /** Each is worked out when first used, so that starting costs nothing for the programs that are not run. */
  resolve(table: Program): Program {
    if (this.#resolved.has(table)) {
      const known = this.#resolved.get(table);
      if (!known) throw new BadLikeness('"like" leads back to this table');
      return known;
    }
    this.#resolved.set(table, undefined);
    const subcommands = Object.entries(table.subcommands ?? {}).map(([key, each]) => [key, this.resolve(each)]);
    const own = table.subcommands ? { ...table, subcommands: Object.fromEntries(subcommands) } : table;
    const bases = [table.like ?? []].flat().map((name) => this.#named(name, table));
    const resolved = [...bases, own].reduce(merge);
    this.#resolved.set(table, resolved);
    return resolved;
  }

  #named(name: string, asker?: Table | Program): Program {
    const { shared, programs, servers } = this.#sections;
    const table = Object.hasOwn(shared, name) ? shared[name] : (lookUp(programs, name) ?? lookUp(servers, name))?.[1];
    if (table && table !== asker) return this.resolve(table);
    if (!this.#base) throw new BadLikeness(`there is no table "${name}" to be like`);
    return this.#base.#named(name);
  }
}
