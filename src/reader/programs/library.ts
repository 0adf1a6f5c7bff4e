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

/** One section of every file. The build makes each built-in table when it is first asked for, so only keys are listed. */
interface Index {
  /** Searching all keys as one text is quicker for a process that starts, and uses a few, than splitting each. */
  files: { tables: Programs; keys: string[]; text: string }[];
  /** The names with `*` in them, which stand for a family: `docker-credential-*`. */
  families: string[];
  found: Map<string, Found>;
  /** Names that have no table, which takes a search of every key to tell. */
  missing: Set<string>;
}

const MAX_MISSING = 200;
const MAX_NAME = 255;

function indexOf(sources: Files, section: Section): Index {
  const files = sources.map(({ [section]: tables = {} }) => {
    const keys = Object.keys(tables);
    return { tables, keys, text: keys.join(" ") };
  });
  const families = files.flatMap(({ text }) =>
    text.includes("*") ? text.split(/[ |]/).filter((name) => name.includes("*")) : [],
  );
  return { files, families, found: new Map(), missing: new Set() };
}

/** The spellings of a name within a key; undefined when it is not there. A shared table's one name may have spaces. */
function spellingsIn(key: string, name: string, section: Section): string[] | undefined {
  if (!key.includes(name)) return undefined;
  const things = section === "shared" ? [[key]] : key.split(" ").map((thing) => thing.split("|"));
  return things.find((spellings) => spellings.includes(name));
}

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
  subcommandOf: own.subcommandOf ?? base.subcommandOf,
  separator: own.separator ?? base.separator,
  abbreviates: own.abbreviates ?? base.abbreviates,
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
    const { found, families, missing } = this.#index(section);
    const known = found.get(name);
    if (known || missing.has(name)) return known;
    const listed = this.#listed(section, name);
    if (listed) return listed;
    const family = families.find((glob) => matchesGlob(glob, name));
    if (family !== undefined) return { ...(this.#listed(section, family) as Found), name };
    if (missing.size === MAX_MISSING) missing.clear();
    if (name.length <= MAX_NAME) missing.add(name);
    return undefined;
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

  #listed(section: Section, name: string): Found | undefined {
    const { files, found } = this.#index(section);
    const known = found.get(name);
    if (known) return known;
    for (const { tables, keys, text } of files) {
      for (const key of text.includes(name) ? keys : []) {
        const [first] = spellingsIn(key, name, section) ?? [];
        if (first === undefined) continue;
        return found.set(name, { name: first, program: this.resolve(tables[key] as Program) }).get(name);
      }
    }
    return undefined;
  }

  #named(name: string): Program {
    const found = this.#listed("shared", name) ?? this.#listed("programs", name) ?? this.#listed("servers", name);
    if (found) return found.program;
    if (!this.#base) throw new Error(`there is no table "${name}" to be like`);
    return this.#base.#named(name);
  }
}
