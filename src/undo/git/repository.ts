// A repository's refs, stashes and index entries, each as the state of a path of its own: `GIT_FOLDER//PART/NAME`.
// So they change, conflict and are put back one by one, however git happens to store them.
import { readFileSync } from "node:fs";
import { parentOf } from "../../core/scope/paths.ts";
import { gitFoldersOf } from "../../platform/project.ts";
import { RecentMap } from "../../platform/recent.ts";
import { unlessGone } from "../disk/gone.ts";
import { decodeName, namesInAny } from "../disk/names.ts";
import { settledStamp, statsOf } from "../disk/stats.ts";
import type { GitState, StashState, State } from "../state.ts";
import { listIndex } from "./intent-to-add.ts";
import { git } from "./run.ts";

export interface GitPath {
  gitFolder: string;
  part: GitState["kind"];
  name: string;
}

export const gitPath = (gitFolder: string, part: GitPath["part"], name: string): string =>
  `${gitFolder}//${part}/${name}`;

export function parseGitPath(path: string): GitPath | undefined {
  const [, gitFolder, part, name] = (path.includes("//") && /^(.+?)\/\/(ref|stash|index)\/(.+)$/s.exec(path)) || [];
  return gitFolder && name ? { gitFolder, part: part as GitPath["part"], name } : undefined;
}

export const STASH_REF = "refs/stash";
export const stashLogOf = (gitFolder: string): string => `${gitFolder}/logs/${STASH_REF}`;
const MAX_NEIGHBOURS = 20;
const MAX_CACHED = 256;

/** Something that was read from a repository, and when the last of its files that are still there changed. */
export interface Reading<T> {
  value: T;
  changedAt: number;
}

const cache = new RecentMap<string, Reading<unknown> & { stamp: string }>(MAX_CACHED);

/** Reads again only when one of the files has changed. Until then it gives the very same object. */
async function cached<T>(key: string, files: string[], read: () => Promise<T>): Promise<Reading<T>> {
  const stats = files.map(statsOf);
  const stamps = stats.map((each) => (each ? settledStamp(each) : "none"));
  const stamp = stamps.join();
  const earlier = cache.get(key);
  if (earlier?.stamp === stamp) return earlier as Reading<T>;
  const changedAt = stats.reduce((time, each) => Math.max(time, each?.ctimeMs ?? 0), 0);
  const reading = { value: await read(), changedAt, stamp };
  if (!stamps.includes(undefined)) cache.set(key, reading);
  return reading;
}

const pathsBelow = (path: string): string[] =>
  statsOf(path)?.isDirectory() ? [path, ...namesInAny(path).flatMap((name) => pathsBelow(`${path}/${name}`))] : [path];

export const isGitFolder = (folder: string): boolean =>
  statsOf(folder)?.isDirectory() === true &&
  statsOf(`${folder}/HEAD`) !== undefined &&
  (statsOf(`${folder}/refs`) !== undefined || isLinked(folder));

/** The folder of a linked work tree has its own HEAD and index, and shares the rest. */
export const isLinked = (gitFolder: string): boolean => statsOf(`${gitFolder}/commondir`) !== undefined;

export const commonFolderOf = (gitFolder: string): string =>
  isLinked(gitFolder) ? parentOf(parentOf(gitFolder)) : gitFolder;

const textOf = (file: string): string | undefined =>
  statsOf(file)?.isFile() ? unlessGone(() => decodeName(readFileSync(file))) : undefined;

/** Oldest first. */
export function readStashes(gitFolder: string): StashState[] {
  const stashes: StashState[] = [];
  for (const line of textOf(stashLogOf(gitFolder))?.split("\n") ?? []) {
    const [, oid, record] = /^\w+ (\w+) (.*)$/s.exec(line) ?? [];
    const below = stashes.slice(-MAX_NEIGHBOURS).map((older) => older.oid);
    if (oid && record) stashes.push({ kind: "stash", oid, record, below: below.reverse() });
  }
  return stashes;
}

/** The refs and the stashes, by their paths. */
export function readRefs(gitFolder: string): Promise<Reading<Map<string, GitState>>> {
  const stores = ["packed-refs", "reftable/tables.list"].map((name) => `${gitFolder}/${name}`);
  return cached(
    `refs ${gitFolder}`,
    [...stores, stashLogOf(gitFolder), ...pathsBelow(`${gitFolder}/refs`)],
    async () => {
      const stashes = readStashes(gitFolder);
      const refs = new Map<string, GitState>(stashes.map((stash) => [gitPath(gitFolder, "stash", stash.oid), stash]));
      for (const line of await git(gitFolder, ["for-each-ref", "--format=%(objectname) %(refname) %(symref)"])) {
        const [oid = "", name = "", pointsAt] = line.split(" ");
        const isOwnPath = !pointsAt && (name !== STASH_REF || stashes.length === 0);
        if (isOwnPath) refs.set(gitPath(gitFolder, "ref", name), { kind: "ref", oid });
      }
      return refs;
    },
  );
}

const nameIn = (line: string): string => line.slice(line.indexOf("\t") + 1);

function entriesOf(lines: string[]): Map<string, GitState> {
  const byName = new Map<string, { kind: "index"; entries: string }>();
  for (const line of lines) {
    const name = nameIn(line);
    const [earlier, entry] = [byName.get(name)?.entries, line.slice(0, -name.length - 1)];
    byName.set(name, { kind: "index", entries: earlier ? `${earlier}\n${entry}` : entry });
  }
  return byName;
}

export class GitIndex {
  /** As `git ls-files --stage -v` prints them. */
  readonly #lines: string[];
  #byName?: Map<string, GitState>;
  #names?: Set<string>;

  constructor(lines: string[] = []) {
    this.#lines = lines;
  }

  stateOf(name: string): State {
    this.#byName ??= entriesOf(this.#lines);
    return this.#byName.get(name) ?? null;
  }

  /** Whether it has this file, or any below this folder. */
  tracks(name: string): boolean {
    if (!this.#names) {
      this.#names = new Set();
      for (const line of this.#lines) {
        for (let each = nameIn(line); each && !this.#names.has(each); ) {
          this.#names.add(each);
          each = each.slice(0, Math.max(0, each.lastIndexOf("/")));
        }
      }
    }
    return this.#names.has(name);
  }

  differencesFrom(earlier: GitIndex): { name: string; before: State; after: State }[] {
    const [old, now] = [earlier.#lines, this.#lines];
    // Both are sorted, and mostly alike at either end. A name's stages must stay together.
    const isPlain = (line = ""): boolean => line.includes(" 0\t");
    const shorter = Math.min(old.length, now.length);
    let [start, end] = [0, 0];
    while (start < shorter && old[start] === now[start] && isPlain(old[start])) start++;
    while (start + end < shorter && old.at(-1 - end) === now.at(-1 - end) && isPlain(old.at(-1 - end))) end++;
    const middleOf = (lines: string[]): Map<string, GitState> => entriesOf(lines.slice(start, lines.length - end));
    const [before, after] = [middleOf(old), middleOf(now)];
    return [...new Set([...before.keys(), ...after.keys()])].map((name) => ({
      name,
      before: before.get(name) ?? null,
      after: after.get(name) ?? null,
    }));
  }
}

export function readIndex(gitFolder: string): Promise<Reading<GitIndex>> {
  const file = `${gitFolder}/index`;
  return cached(`index ${gitFolder}`, [file], async () => new GitIndex(statsOf(file) && (await listIndex(gitFolder))));
}

/** Answers whether git tracks a path, or anything below it, for one pass over the disk. */
export class TrackedPaths {
  readonly #byFolder = new Map<string, Promise<{ root: string; index: GitIndex } | undefined>>();

  async has(path: string): Promise<boolean> {
    const tree = await this.#treeOf(parentOf(path));
    return tree?.index.tracks(path.slice(tree.root.length + 1)) ?? false;
  }

  /** The top of the innermost work tree that holds a path. */
  async rootOf(path: string): Promise<string | undefined> {
    return (await this.#treeOf(parentOf(path)))?.root;
  }

  #treeOf(folder: string): Promise<{ root: string; index: GitIndex } | undefined> {
    const find = async (): Promise<{ root: string; index: GitIndex } | undefined> => {
      const gitFolder = gitFoldersOf(folder)?.own;
      if (gitFolder) return { root: folder, index: (await readIndex(gitFolder)).value };
      return folder === "/" ? undefined : this.#treeOf(parentOf(folder));
    };
    const tree = this.#byFolder.get(folder) ?? find().catch(() => undefined);
    this.#byFolder.set(folder, tree);
    return tree;
  }
}

/** The branch that a git folder's HEAD names, in full. */
export function branchIn(gitFolder: string | undefined): string | undefined {
  const head = gitFolder === undefined ? undefined : textOf(`${gitFolder}/HEAD`);
  return head === undefined ? undefined : (/^ref: (.*)/.exec(head)?.[1] ?? "a detached HEAD");
}

/** Every git folder of the repository that has a HEAD. */
export const workTreeFoldersOf = (common: string): string[] => [
  common,
  ...namesInAny(`${common}/worktrees`).map((name) => `${common}/worktrees/${name}`),
];

/** Reads each repository once, for one pass over the disk. */
export class GitPass {
  readonly #refs = new Map<string, Map<string, GitState>>();
  readonly #indexes = new Map<string, GitIndex>();

  async refs(gitFolder: string): Promise<Map<string, GitState>> {
    const refs = this.#refs.get(gitFolder) ?? (isGitFolder(gitFolder) ? (await readRefs(gitFolder)).value : new Map());
    this.#refs.set(gitFolder, refs);
    return refs;
  }

  async stateAt({ gitFolder, part, name }: GitPath): Promise<State> {
    if (part !== "index") return (await this.refs(gitFolder)).get(gitPath(gitFolder, part, name)) ?? null;
    const index =
      this.#indexes.get(gitFolder) ?? (isGitFolder(gitFolder) ? (await readIndex(gitFolder)).value : new GitIndex());
    this.#indexes.set(gitFolder, index);
    return index.stateOf(name);
  }
}
