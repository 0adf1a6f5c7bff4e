// The secrets that are known in one work tree: the values in its files and in the user's, and the shapes of tokens.
import { isBelow, withTilde } from "../core/scope/paths.ts";
import { mainRootOf } from "../platform/project.ts";
import { RecentMap } from "../platform/recent.ts";
import { alwaysRedact } from "./redact.ts";
import { markerOf, type Occurrence, replaceEach, type Secret, withoutOverlaps } from "./secret.ts";
import { certainShapesIn, likelyShapesIn } from "./shapes.ts";
import { Sources } from "./sources.ts";
import { ValueIndex } from "./value-index.ts";

/** How old the last search of all the folders and stores may be. */
const SEARCH_EVERY_MS = 2000;

interface Folders {
  root: string;
  home: string;
}

const homes = new RecentMap<string, Sources>(4);
const workTrees = new RecentMap<string, Secrets>(64);

export function secretsOf({ root, home }: Folders): Secrets {
  const key = `${root}\0${home}`;
  const secrets = workTrees.get(key) ?? new Secrets({ root, home });
  workTrees.set(key, secrets);
  return secrets;
}

export class Secrets {
  readonly #folders: Folders;
  readonly #ofProject: Sources[];
  readonly #ofHome: Sources;
  #index = new ValueIndex();
  #indexedVersion = 0;
  #searchedAt?: number;
  #nextPart?: NodeJS.Timeout;

  constructor({ root, home }: Folders) {
    this.#folders = { root, home };
    this.#ofProject = [...new Set([root, mainRootOf(root)])].map(Sources.ofProject);
    this.#ofHome = homes.get(home) ?? Sources.ofHome(home);
    homes.set(home, this.#ofHome);
  }

  /** Makes sure of the project's secret files, at the cost of a few looks. All else is searched once the caller is done. */
  refresh(): this {
    if (this.#searchedAt === undefined) return this.search();
    for (const sources of this.#ofProject) sources.glance();
    if (Date.now() - this.#searchedAt > SEARCH_EVERY_MS) {
      this.#searchedAt = Date.now();
      setTimeout(() => this.search(), 5).unref();
    }
    return this.#reindex();
  }

  /** Makes sure of every file now, but for those deep in a large tree, which follow a part at a time. */
  search(): this {
    for (const sources of this.#all) sources.search();
    this.#searchedAt = Date.now();
    clearTimeout(this.#nextPart);
    if (this.#all.some(({ isPartial }) => isPartial)) this.#nextPart = setTimeout(() => this.search(), 1).unref();
    return this.#reindex();
  }

  /** The files in which values were found, by absolute path. */
  filesWithValues(): string[] {
    return this.#all.flatMap(({ files }) =>
      [...files].flatMap(([path, { values }]) => (values.length > 0 ? path : [])),
    );
  }

  /** The known values, and what has a shape that leaves no doubt. In order. */
  find(text: string): Occurrence[] {
    return withoutOverlaps([...this.#index.find(text), ...certainShapesIn(text)]);
  }

  /** Puts a marker that names it in the place of each secret, and of what is very likely one. */
  mask(text: string): string {
    const found = withoutOverlaps([...this.#index.find(text), ...likelyShapesIn(text)]);
    return found.length === 0 ? text : replaceEach(text, found, ({ secret }) => markerOf(secret));
  }

  /** As `mask`, for every string in a tool's result. Gives the very same value when there is nothing to mask. */
  maskDeep<Value>(value: Value): Value {
    if (typeof value === "string") return this.mask(value) as Value;
    if (typeof value !== "object" || value === null) return value;
    const entries = Object.entries(value);
    const masked = entries.map(([key, each]) => [key, this.maskDeep(each)]);
    if (masked.every(([, each], at) => each === entries[at]?.[1])) return value;
    return (Array.isArray(value) ? masked.map(([, each]) => each) : Object.fromEntries(masked)) as Value;
  }

  get #all(): Sources[] {
    return [...this.#ofProject, this.#ofHome];
  }

  #reindex(): this {
    const version = this.#ofProject.reduce((sum, sources) => sum + sources.version, this.#ofHome.version);
    if (version === this.#indexedVersion) return this;
    this.#indexedVersion = version;
    this.#index = new ValueIndex();
    for (const [path, { values }] of this.#all.flatMap(({ files }) => [...files])) {
      for (const [name, value] of values) {
        const secret: Secret = { name, file: this.#show(path) };
        this.#index.add(value, secret);
        alwaysRedact(value);
      }
    }
    return this;
  }

  #show(path: string): string {
    const { root, home } = this.#folders;
    if (isBelow(path, root) && root !== home) return path.slice(root.length + 1);
    return withTilde(path, home);
  }
}
