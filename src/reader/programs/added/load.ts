// The tables that an administrator, the user and a trusted project have added, read again whenever their files change.
import type { tableParser } from "../../../catalog/parse.ts";
import type { AddedTables } from "../../../catalog/table.ts";
import { fieldsOf } from "../../../core/phrase.ts";
import { messageOf } from "../../../platform/errors.ts";
import { lazily } from "../../../platform/parsers.ts";
import { mainRootOf } from "../../../platform/project.ts";
import { RecentMap } from "../../../platform/recent.ts";
import type { World } from "../../../platform/world.ts";
import { Disk } from "../../disk.ts";
import { MAX_TEXT } from "../../limits.ts";
import { BUILT_IN } from "../built-in.ts";
import { Library } from "../library.ts";
import { exampleFaults, nameFaults } from "./check.ts";

export const MANAGED_TABLES = "/etc/vanta/programs";
export const PROJECT_TABLES = ".vanta/programs";

const MAX_FILES = 200;
const MAX_TRUST_FILE = 8 << 20;
/** The disk's clock ticks coarsely, so a file that has just changed could change again under the same time. */
const SETTLED_MILLISECONDS = 2000;

const parser = lazily<typeof tableParser>("table-parser.cjs");

interface TableFile {
  path: string;
  /** Undefined when it cannot be read. */
  text: string | undefined;
  /** When it last changed, once that is long enough ago to tell it by. */
  settledAt: number | undefined;
  hash?: string;
  /** Its tables, or what is wrong with it. */
  loaded?: Library | string;
}

const files = new RecentMap<string, TableFile>(2000);

function fileAt(world: World, path: string, realPath: string): TableFile {
  const changedAt = world.changedAt(realPath);
  const known = files.get(path);
  if (known?.settledAt !== undefined && known.settledAt === changedAt) return known;
  const text = world.entry(realPath) === "file" ? world.text(realPath, MAX_TEXT) : undefined;
  const settledAt = Date.now() - (changedAt ?? Number.POSITIVE_INFINITY) > SETTLED_MILLISECONDS ? changedAt : undefined;
  const file = { ...(known?.text === text && known), path, text, settledAt };
  files.set(path, file);
  return file;
}

/** The operator's own files may be links into a folder of dotfiles. A project's may not: they can be a stranger's. */
function filesIn(world: World, folder: string, followsLinks: boolean): TableFile[] {
  if (!world.entry(folder)) return [];
  const disk = new Disk(world);
  const real = disk.resolve(folder);
  if (real !== folder && !followsLinks) return [];
  const names = world.names(real).filter((name) => /^[^.].*\.jsonc?$/.test(name));
  if (names.length > MAX_FILES)
    return [
      {
        path: folder,
        text: undefined,
        settledAt: undefined,
        loaded: `${folder} is over the limit of ${MAX_FILES} files`,
      },
    ];
  return names.map((name) => fileAt(world, `${folder}/${name}`, disk.resolve(`${real}/${name}`, followsLinks)));
}

function load(world: World, { path, text }: TableFile): Library | string {
  if (text === undefined) return `${path} cannot be read: it must be a plain file of at most 1 MiB`;
  try {
    const file = parser().parse(text, path);
    const library = new Library([file], BUILT_IN);
    const fault = nameFaults(file, library).next().value ?? exampleFaults(file, library, world).next().value;
    return fault ? parser().fault(text, path, fault.keys, fault.what).message : library;
  } catch (error) {
    return messageOf(error).startsWith(path) ? messageOf(error) : `${path} cannot be read: ${messageOf(error)}`;
  }
}

/** By path in the work tree; null for what is no plain file. */
type Hashes = Record<string, string | null>;

export interface ProjectTables {
  state: "none" | "untrusted" | "trusted" | "changed";
  files: TableFile[];
  hashes: Hashes;
  /** What the operator last trusted here. */
  trusted: Hashes | undefined;
}

/** The hashes of the tables that `vanta trust` has recorded for this project, by work tree. */
function grantsOf(world: World): Map<string, Hashes> {
  const path = `${world.vantaHome}/trusted.json`;
  const text = world.entry(path) && world.text(new Disk(world).resolve(path), MAX_TRUST_FILE);
  if (!text?.includes(PROJECT_TABLES)) return new Map();
  const project = mainRootOf(world.root);
  const grants = Object.entries(fieldsOf(parser().parseAny(text))).map(
    ([root, grant]) => [root, fieldsOf(grant)] as const,
  );
  const own = grants.filter(([, grant]) => grant.project === project && grant.programs !== undefined);
  return new Map(own.map(([root, { programs }]) => [root, fieldsOf(programs) as Hashes]));
}

/** A project's tables count only while they are, all together, what the operator trusted. */
export function projectTables(world: World): ProjectTables {
  const grants = grantsOf(world);
  // In the home folder, `.vanta` is the operator's and not a project's.
  const tablesIn = (root: string): TableFile[] =>
    `${root}/.vanta` === world.vantaHome ? [] : filesIn(world, `${root}/${PROJECT_TABLES}`, false);
  let folder = world.root;
  let found = tablesIn(folder);
  // Tables that were never committed must not be left behind by moving to a new work tree.
  if (found.length === 0 && grants.size > 0 && !grants.has(folder)) {
    folder = mainRootOf(folder);
    found = tablesIn(folder);
  }
  for (const file of found) file.hash ??= file.text === undefined ? undefined : parser().hash(file.text);
  const hashes = Object.fromEntries(found.map(({ path, hash }) => [path.slice(folder.length + 1), hash ?? null]));
  const trusted = grants.get(folder) ?? (grants.size > 0 ? grants.get(mainRootOf(folder)) : undefined);
  const isTrusted = [...grants.values()].some((given) => JSON.stringify(given) === JSON.stringify(hashes));
  const hasChanged = !isTrusted && Object.keys(trusted ?? {}).length > 0;
  const state = hasChanged ? "changed" : found.length === 0 ? "none" : isTrusted ? "trusted" : "untrusted";
  return { state, files: found, hashes, trusted };
}

function loadAll(world: World): AddedTables {
  const project = projectTables(world);
  const loaded = [
    ...filesIn(world, MANAGED_TABLES, true),
    ...filesIn(world, `${world.vantaHome}/programs`, true),
    ...(project.state === "trusted" ? project.files : []),
  ].map((file) => {
    file.loaded ??= load(world, file);
    return file.loaded;
  });
  const where = `the tables in ${world.root}/${PROJECT_TABLES}`;
  const changed = `${where} have changed since they were trusted; the operator can review them with vanta trust`;
  return {
    sources: loaded.filter((each) => typeof each !== "string"),
    problem: loaded.find((each) => typeof each === "string") ?? (project.state === "changed" ? changed : undefined),
    notice:
      project.state === "untrusted" ? `${where} are not trusted, so they are not used; see vanta trust` : undefined,
  };
}

/** The verdicts of one millisecond share a look at the folders. */
const latest = new WeakMap<World, { at: number; tables: AddedTables }>();

const areSame = (a: AddedTables, b: AddedTables): boolean =>
  a.problem === b.problem &&
  a.notice === b.notice &&
  a.sources.length === b.sources.length &&
  a.sources.every((source, at) => source === b.sources[at]);

/** Gives the same object while nothing has changed. Never throws: what goes wrong is the `problem`. */
export function addedTables(world: World): AddedTables {
  const kept = latest.get(world);
  if (kept?.at === Date.now()) return kept.tables;
  let tables: AddedTables;
  try {
    tables = loadAll(world);
  } catch (error) {
    tables = { sources: [], problem: `the added program tables cannot be read: ${messageOf(error)}` };
  }
  if (kept && areSame(kept.tables, tables)) tables = kept.tables;
  latest.set(world, { at: Date.now(), tables });
  return tables;
}
