// What one repository can tell about itself. Nothing here changes it, or runs a program that it names.
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { messageOf } from "../errors.ts";
import { readText } from "../files.ts";
import { type GitFolders, worktreesOf } from "../project.ts";
import { type AskGit, type Fact, type GitQuery, mapFact } from "./run.ts";
import { type GitSettings, settingsIn } from "./settings.ts";

/** An absolute path with all that is below it, or only what matches a glob there. */
export interface PathPattern {
  path: string;
  glob?: string;
}

export interface ChangedFile {
  /** Absolute. */
  path: string;
  /** `staged` is the same on disk as in the index. `deleted` is missing from the disk or from the index. */
  state: "edited" | "staged" | "deleted" | "untracked" | "ignored";
  /** Whether the index holds content for it that HEAD does not. */
  isStaged: boolean;
  /** Git names a folder as a whole when it is ignored, or is a repository of its own. */
  isFolder: boolean;
}

export interface IndexEntry {
  path: string;
  isSubmodule: boolean;
  /** Marked `assume-unchanged` or `skip-worktree`, so that git's status hides an edit. */
  isUnwatched: boolean;
}

export interface Commit {
  /** When it was first written, in milliseconds. A rebase or an amend leaves this as it was. */
  time: number;
  /** Absolute paths of the files that it changes. */
  files: string[];
}

export interface Stash {
  id: string;
  /** Undefined when HEAD was detached. */
  branch: string | undefined;
  /** The commit that it was made on. */
  base: string;
  message: string;
}

/** More commits than this are not listed. */
export const MAX_COMMITS = 100;

const splitAtNul = (output: string): string[] => output.split("\0").filter(Boolean);

function stateOf(code: string): ChangedFile["state"] {
  if (code === "??") return "untracked";
  if (code === "!!") return "ignored";
  if (code === "D " || code[1] === "D") return code === "UD" ? "edited" : "deleted";
  return code[1] === " " ? "staged" : "edited";
}

function isRunnable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export class Repository {
  /** The top of the work tree. */
  readonly root: string;
  readonly folders: GitFolders;
  readonly #home: string;
  readonly #ask: AskGit;

  constructor(root: string, folders: GitFolders, home: string, ask: AskGit) {
    this.root = root;
    this.folders = folders;
    this.#home = home;
    this.#ask = ask;
  }

  /** Whether this work tree was made by `git worktree add`. */
  get isLinked(): boolean {
    return this.folders.own !== this.folders.common;
  }

  /** The roots of the repository's other work trees. */
  otherWorkTrees(): string[] {
    return worktreesOf(this.root).filter((root) => root !== this.root);
  }

  settings(): Fact<GitSettings> {
    return settingsIn(this.#ask, this.#home, this.root, this.folders);
  }

  /** The branch that is checked out; undefined when HEAD is detached. */
  branch(): Fact<string | undefined> {
    if (this.#hasRefTable())
      return mapFact(this.#git(["branch", "--show-current"]), (name) => name.trim() || undefined);
    return mapFact(this.#record(this.folders.own, "HEAD"), (head) => /^ref: refs\/heads\/(.+)/.exec(head)?.[1]);
  }

  /** The branch that a rebase under way will move. */
  rebasedBranch(): string | undefined {
    const names = ["rebase-merge", "rebase-apply"].map(
      (folder) => this.#record(this.folders.own, `${folder}/head-name`).value,
    );
    return /^refs\/heads\/(.+)/.exec(names.join(""))?.[1];
  }

  /** The branches that this work tree has left, the latest last. */
  earlierBranches(): string[] {
    const log = this.#record(this.folders.own, "logs/HEAD").value ?? "";
    return [...log.matchAll(/\tcheckout: moving from (\S+)/g)].map(([, name = ""]) => name);
  }

  /** Takes a full name, such as `refs/heads/main`. */
  hasRef(ref: string): Fact<boolean> {
    if (this.#hasRefTable()) return mapFact(this.refs(ref), (refs) => refs.includes(ref));
    const loose = join(this.folders.common, ref);
    if (existsSync(loose) && statSync(loose).isFile()) return { value: true };
    return mapFact(this.#record(this.folders.common, "packed-refs"), (packed) => packed.includes(` ${ref}\n`));
  }

  /** The full names of the refs that start with a prefix, such as `refs/heads`. */
  refs(prefix: string): Fact<string[]> {
    return mapFact(this.#git(["for-each-ref", "--format=%(refname)", "--", prefix]), (output) =>
      output.split("\n").filter(Boolean),
    );
  }

  /** Those of these hooks that git would run. */
  installedHooks(names: readonly string[]): Fact<string[]> {
    return mapFact(this.settings(), (settings) => {
      const named = settings
        .get("core.hookspath")
        ?.at(-1)
        ?.replace(/^~(?=\/)/, () => this.#home);
      const folder = named === undefined ? join(this.folders.common, "hooks") : resolve(this.root, named);
      // Husky installs a stub for every hook, which runs the project's file of that name if there is one.
      const isStub = (name: string): boolean => folder.endsWith("/.husky/_") && !existsSync(join(folder, "..", name));
      return names.filter((name) => isRunnable(join(folder, name)) && !isStub(name));
    });
  }

  indexEntries(patterns: readonly PathPattern[]): Fact<IndexEntry[]> {
    const args = ["ls-files", "--stage", "-v", "-z", "--", ...this.#pathspecs(patterns)];
    // The settings decide whether git accepts a repository that another user owns.
    const dependsOn = [join(this.folders.own, "index"), join(this.#home, ".gitconfig")];
    return mapFact(this.#git(args, { dependsOn }), (output) =>
      splitAtNul(output).map((line) => ({
        path: `${this.root}/${line.slice(line.indexOf("\t") + 1)}`,
        isSubmodule: line.startsWith("160000", 2),
        isUnwatched: /^[a-zS]/.test(line),
      })),
    );
  }

  /** What HEAD holds for a path; undefined when it has no such file. */
  committedText(path: string): Fact<string | undefined> {
    if (path.includes("\n")) return { value: undefined };
    const dependsOn = ["HEAD", "logs/HEAD", "index"].map((file) => join(this.folders.own, file));
    const found = this.#git(["cat-file", "--batch"], { input: `HEAD:${relative(this.root, path)}\n`, dependsOn });
    return mapFact(found, (output) => /^\w+ blob \d+\n\uFEFF?(.*)\n$/s.exec(output)?.[1]);
  }

  /**
   * The files that are not as HEAD has them, outside of submodules. `untracked` is git's own choice: `no` such files,
   * `all` of them, or in the `normal` way a folder for all that is in it. Ignored files come with the untracked ones.
   */
  changedFiles(patterns: readonly PathPattern[], untracked: "no" | "normal" | "all"): Fact<ChangedFile[]> {
    const noFilters = this.#withoutFilters();
    if (noFilters.failure !== undefined) return noFilters;
    const status = this.#git([
      ...noFilters.value,
      ...["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all", `--untracked-files=${untracked}`],
      ...(untracked === "no" ? [] : ["--ignored=matching"]),
      "--",
      ...this.#pathspecs(patterns),
    ]);
    return mapFact(status, (output) =>
      splitAtNul(output).map((line) => ({
        path: resolve(this.root, line.slice(3)),
        state: stateOf(line.slice(0, 2)),
        isStaged: /^[MAT]/.test(line),
        isFolder: line.endsWith("/"),
      })),
    );
  }

  /** The files that a revision has and HEAD has not. A revision that does not exist has none, as git will refuse it. */
  filesAddedBy(revision: string): Fact<string[]> {
    const trees = this.#git(["cat-file", "--batch-check=%(objectname)"], {
      input: `HEAD^{tree}\n${revision}^{tree}\n`,
    });
    if (trees.failure !== undefined) return trees;
    const ids = /^(\w+)\n(\w+)\n$/.exec(trees.value)?.slice(1);
    if (!ids) return { value: [] };
    const added = this.#git(["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", ...ids]);
    return mapFact(added, (output) => splitAtNul(output).map((name) => join(this.root, name)));
  }

  /**
   * The commits that `tips` reach, and that neither `kept` nor any ref does once the refs in `dropped` are gone.
   * All are full names or globs of them, except that `tips` and `kept` may be any revision.
   */
  commitsOnlyOn(tips: readonly string[], dropped: readonly string[], kept: readonly string[]): Fact<Commit[]> {
    const others = ["heads", "remotes", "tags"].flatMap((kind) => [
      ...dropped.map((ref) => `--exclude=${ref}`),
      `--glob=refs/${kind}`,
    ]);
    const wanted = tips.map((tip) => (tip.includes("*") ? `--glob=${tip}` : tip));
    // A word that starts with a dash is no revision, and must not become an option.
    if ([...tips, ...kept].some((word) => word.startsWith("-"))) return { failure: "a revision starts with a dash" };
    return this.#commits([`--max-count=${MAX_COMMITS}`, "--ignore-missing", ...wanted, "--not", ...kept, ...others]);
  }

  /** The newest first, as git numbers them. */
  stashes(): Fact<Stash[]> {
    const listed = this.#git([
      "log",
      "--walk-reflogs",
      "-z",
      "--format=%H %P%n%gs",
      "--ignore-missing",
      "refs/stash",
      "--",
    ]);
    return mapFact(listed, (output) =>
      splitAtNul(output).map((entry) => {
        const [, id = "", base = "", message = ""] = /^(\w+) (\w*).*\n(.*)/.exec(entry) ?? [];
        return { id, base, message, branch: /^(?:WIP on|On) ([^\s:]+):/.exec(message)?.[1] };
      }),
    );
  }

  /** The commits that hold a stash's work tree, index and untracked files. */
  commitsOf({ id, base }: Stash): Fact<Commit[]> {
    return this.#commits([id, "--not", base]);
  }

  #commits(range: string[]): Fact<Commit[]> {
    const shape = ["-z", "--format=%x01%at", "--name-only", "--no-renames", "--no-relative", "--root", "-c"];
    return mapFact(this.#git(["log", ...shape, ...range, "--"]), (output) =>
      output
        .split("\x01")
        .slice(1)
        .map((entry) => {
          const [seconds, ...names] = entry.split(/\0\n?/).filter(Boolean);
          return { time: Number(seconds) * 1000, files: names.map((name) => join(this.root, name)) };
        }),
    );
  }

  /** To compare a file, git runs the filter that the repository names for it. Without one, a touched file counts as edited. */
  #withoutFilters(): Fact<string[]> {
    const settings = this.settings();
    if (settings.failure !== undefined) return settings;
    const names = [...settings.value.keys()].filter((name) => /^filter\..*\.(?:clean|process|required)$/s.test(name));
    if (names.some((name) => /[=\uFFFD]/.test(name)))
      return { failure: "git has a filter that cannot be switched off" };
    return { value: names.flatMap((name) => ["-c", `${name}=`]) };
  }

  #pathspecs(patterns: readonly PathPattern[]): string[] {
    if (patterns.some(({ path, glob }) => path === this.root && glob === undefined)) return [];
    return patterns.flatMap(({ path, glob }) => {
      const escaped = join(relative(this.root, path).replace(/[*?[\\]/g, "\\$&"), glob ?? "");
      return [`:(glob,icase)${escaped}`, `:(glob,icase)${escaped}/**`];
    });
  }

  #hasRefTable(): boolean {
    return existsSync(join(this.folders.common, "reftable"));
  }

  /** One of git's own small files, which is quicker to read than to ask about. A missing one is empty. */
  #record(folder: string, name: string): Fact<string> {
    try {
      return { value: readText(join(folder, name)) ?? "" };
    } catch (error) {
      return { failure: messageOf(error) };
    }
  }

  #git(args: string[], more?: Pick<GitQuery, "input" | "dependsOn">): Fact<string> {
    return this.#ask({ folder: this.root, home: this.#home, args, ...more });
  }
}
