// What one repository can tell about itself. Nothing here changes it, or runs a program that it names.
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { messageOf } from "../errors.ts";
import { readText, stampOf } from "../files.ts";
import { type GitFolders, worktreesOf } from "../project.ts";
import { RecentMap } from "../recent.ts";
import { type AskGit, type Fact, type GitQuery, mapFact } from "./run.ts";
import { type GitSettings, settingsIn, withHome } from "./settings.ts";

export interface Machine {
  home: string;
  /** Whether the disk takes `Build` and `build` for one name. */
  foldsCase: boolean;
}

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
  /** The ids of what HEAD and the index hold for it. */
  committed?: string;
  staged?: string;
  /** For a file with a conflict, the ids of "ours" and "theirs". A side that deleted it has none. */
  sides?: string[];
  /** Git names a folder as a whole when it is ignored, or is a repository of its own. */
  isFolder: boolean;
}

/** A submodule, or a file that is marked `assume-unchanged` or `skip-worktree`. */
export interface HiddenEntry {
  path: string;
  id: string;
  isSubmodule: boolean;
}

export interface Commit {
  /** When it was first written, in milliseconds. A rebase or an amend leaves this as it was. */
  time: number;
  /** The files that it changes, each with the id of what it held before. */
  files: { path: string; before: string | undefined }[];
}

export interface Commits {
  /** The newest first. */
  listed: Commit[];
  /** Whether there may be older ones too. */
  isCut: boolean;
}

export interface Stash {
  /** Undefined when HEAD was detached. */
  branch: string | undefined;
  message: string;
}

/** More commits than this are not listed. */
const MAX_COMMITS = 100;
const MAX_KEPT_RECORD = 64 << 10;
const MAX_STASHES = 8;
const SUBMODULE_MODE = "160000";

/** The commits from which the sides of a conflict come, besides a stash. */
const MERGED = ["HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD^"];

/** A word that starts with a dash must not become an option. */
const NO_REVISION = { failure: "a revision starts with a dash" };

/** Whatever the settings say, no program of the repository's is run, and the names have their usual form. */
const PLAIN_PATCH = [
  "-U0",
  "-M",
  "--diff-filter=d",
  "--no-color",
  "--no-ext-diff",
  "--no-textconv",
  "--no-relative",
  "--ignore-submodules=all",
  "--src-prefix=a/",
  "--dst-prefix=b/",
];

/** Every commit needs HEAD, and every push the names of the tags. */
const records = new RecentMap<string, { stamp: string; text: string }>(64);

const asTip = (revision: string): string => (revision.includes("*") ? `--glob=${revision}` : revision);

const splitAtNul = (output: string): string[] => output.split("\0").filter(Boolean);

/** Git writes zeros where there is no content. */
const idOf = (field: string | undefined): string | undefined => (field && !/^0+$/.test(field) ? field : undefined);

/** Reads a line of `git status --porcelain=v2`, whose first field says how many come before the name. */
function changedFileOf(line: string, root: string): ChangedFile {
  const fields = line.split(" ");
  const [kind, code = ""] = fields;
  const name = fields.slice(kind === "1" ? 8 : kind === "u" ? 10 : 1).join(" ");
  const file = { path: `${root}/${name.replace(/\/$/, "")}`, isFolder: name.endsWith("/") };
  if (kind === "u") return { ...file, state: "edited", sides: fields.slice(8, 10).flatMap((id) => idOf(id) ?? []) };
  if (kind !== "1") return { ...file, state: kind === "?" ? "untracked" : "ignored" };
  const state = code.includes("D") ? "deleted" : code[1] === "." ? "staged" : "edited";
  return { ...file, state, committed: idOf(fields[6]), staged: idOf(fields[7]) };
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
  readonly #machine: Machine;
  readonly #ask: AskGit;

  constructor(root: string, folders: GitFolders, machine: Machine, ask: AskGit) {
    this.root = root;
    this.folders = folders;
    this.#machine = machine;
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
    return settingsIn(this.#ask, this.#machine.home, this.root, this.folders);
  }

  /** The branch that is checked out; undefined when HEAD is detached. */
  branch(): Fact<string | undefined> {
    const named = mapFact(this.#record(this.folders.own, "HEAD"), (head) => /^ref: refs\/heads\/(.+)/.exec(head)?.[1]);
    // Where refs are kept in a table, the file only holds this placeholder.
    if (named.value !== ".invalid") return named;
    return mapFact(this.#git(["branch", "--show-current"]), (name) => name.trim() || undefined);
  }

  /** The branch that a remote's HEAD names; undefined when that was never fetched. */
  defaultBranch(remote: string): Fact<string | undefined> {
    const head = this.#record(this.folders.common, `refs/remotes/${remote.replaceAll("..", "")}/HEAD`);
    return mapFact(head, (text) => /^ref: refs\/remotes\/(.+)/.exec(text)?.[1]?.slice(remote.length + 1));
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
      const named = settings.values.get("core.hookspath")?.at(-1);
      const folder =
        named === undefined
          ? join(this.folders.common, "hooks")
          : resolve(this.root, withHome(named, this.#machine.home));
      // Husky installs a stub for every hook, which runs the project's file of that name if there is one.
      const isStub = (name: string): boolean => folder.endsWith("/.husky/_") && !existsSync(join(folder, "..", name));
      return names.filter((name) => isRunnable(join(folder, name)) && !isStub(name));
    });
  }

  /** Whether git tracks anything there. */
  tracks(pattern: PathPattern): Fact<boolean> {
    return mapFact(this.#index([pattern]), (output) => output !== "");
  }

  /** The entries of the index whose changes git's status does not show. */
  hiddenEntries(patterns: readonly PathPattern[]): Fact<HiddenEntry[]> {
    // A sparse checkout marks each file that it leaves out, and takes the mark off one that is there.
    const isSparse = this.settings().value?.values.get("core.sparsecheckout")?.at(-1) === "true";
    const hidden = new RegExp(
      `(?:^|\0)(?=[a-z${isSparse ? "" : "S"}]|. ${SUBMODULE_MODE}). (\\d+) (\\w+) \\d\t([^\0]*)`,
      "g",
    );
    return mapFact(this.#index(patterns), (output) =>
      [...output.matchAll(hidden)].map(([, mode, id = "", name]) => ({
        path: `${this.root}/${name}`,
        id,
        isSubmodule: mode === SUBMODULE_MODE,
      })),
    );
  }

  /** Also for a path that does not exist yet. A tracked file is never ignored. */
  isIgnored(path: string): Fact<boolean> {
    return mapFact(
      this.#git(["check-ignore", "--stdin", "-z"], { input: `${path}\0`, statusForNone: 1 }),
      (output) => output !== "",
    );
  }

  /** What is staged, as a patch with no context. */
  stagedPatch(): Fact<string> {
    return this.#git(["diff", "--cached", ...PLAIN_PATCH], { dependsOn: this.#filesOfHeadAndIndex() });
  }

  /** The commits that a revision or a glob of refs reaches and no remote has, as a patch with no context. */
  outgoingPatch(source: string): Fact<string> {
    if (source.startsWith("-")) return NO_REVISION;
    const range = ["--max-count=1000", "--ignore-missing", asTip(source), "--not", "--remotes", "--"];
    return this.#git(["log", "-p", "--root", "--format=", ...PLAIN_PATCH, ...range]);
  }

  /** What HEAD holds for a path; undefined when it has no such file. */
  committedText(path: string): Fact<string | undefined> {
    if (path.includes("\n")) return { value: undefined };
    const dependsOn = this.#filesOfHeadAndIndex();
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
      ...[
        "status",
        "--porcelain=v2",
        "-z",
        "--no-renames",
        "--ignore-submodules=all",
        `--untracked-files=${untracked}`,
      ],
      ...(untracked === "no" ? [] : ["--ignored=matching"]),
      "--",
      ...this.#pathspecs(patterns),
    ]);
    const isEntry = (line: string): boolean => line[0] !== "#";
    return mapFact(status, (output) =>
      splitAtNul(output)
        .filter(isEntry)
        .map((line) => changedFileOf(line, this.root)),
    );
  }

  /**
   * For each file with a conflict, the ids of the contents that git can make again: either side, and the text with
   * markers that its merge wrote. None where a side is in no commit, as after `checkout -m` or once a stash is dropped.
   */
  remakableContents(files: readonly ChangedFile[]): Fact<Map<string, string[]>> {
    const conflicts = files.filter(({ path, sides }) => sides && !/[\r\n]/.test(path));
    if (conflicts.length === 0) return { value: new Map() };
    const stashes = this.stashes();
    if (stashes.failure !== undefined) return stashes;
    const revisions = [
      "AUTO_MERGE",
      ...MERGED,
      ...stashes.value.slice(0, MAX_STASHES).map((_, at) => `refs/stash@{${at}}`),
    ];
    const input = conflicts.flatMap(({ path }) => revisions.map((each) => `${each}:${relative(this.root, path)}\n`));
    return mapFact(this.#git(["cat-file", "--batch-check=%(objectname)"], { input: input.join("") }), (output) => {
      const lines = output.split("\n");
      return new Map(
        conflicts.map(({ path, sides = [] }, at) => {
          const [merged = "", ...kept] = lines.slice(at * revisions.length, (at + 1) * revisions.length);
          const written = /^\w+$/.test(merged) ? [merged] : [];
          return [path, sides.every((id) => kept.includes(id)) ? [...sides, ...written] : []];
        }),
      );
    });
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
  commitsOnlyOn(tips: readonly string[], dropped: readonly string[], kept: readonly string[]): Fact<Commits> {
    const others = ["heads", "remotes", "tags"].flatMap((kind) => [
      ...dropped.map((ref) => `--exclude=${ref}`),
      `--glob=refs/${kind}`,
    ]);
    if ([...tips, ...kept].some((word) => word.startsWith("-"))) return NO_REVISION;
    return this.#commits(["--ignore-missing", ...tips.map(asTip), "--not", ...kept, ...others, "--"]);
  }

  /** The newest first, as git numbers them. */
  stashes(): Fact<Stash[]> {
    const listed = this.#git(["log", "--walk-reflogs", "-z", "--format=%gs", "--ignore-missing", "refs/stash", "--"]);
    return mapFact(listed, (output) =>
      splitAtNul(output).map((message) => ({ message, branch: /^(?:WIP on|On) ([^\s:]+):/.exec(message)?.[1] })),
    );
  }

  /** Whether a commit made since this time took a file away from the content with this id, which git therefore keeps. */
  hasReplaced(path: string, id: string, since: number): Fact<boolean> {
    const range = [
      `--max-age=${Math.floor(since / 1000)}`,
      "--ignore-missing",
      "HEAD",
      "--",
      ...this.#pathspecs([{ path }]),
    ];
    return mapFact(this.#commits(range), ({ listed }) =>
      listed.some(({ files }) => files.some(({ before }) => before === id)),
    );
  }

  #index(patterns: readonly PathPattern[]): Fact<string> {
    const args = ["ls-files", "--stage", "-v", "-z", "--", ...this.#pathspecs(patterns)];
    // The settings decide whether git accepts a repository that another user owns.
    return this.#git(args, { dependsOn: [join(this.folders.own, "index"), join(this.#machine.home, ".gitconfig")] });
  }

  #commits(range: string[]): Fact<Commits> {
    const shape = [
      "-z",
      "--format=%at",
      "--raw",
      "--no-abbrev",
      "--no-renames",
      "--root",
      `--max-count=${MAX_COMMITS}`,
    ];
    return mapFact(this.#git(["log", ...shape, ...range]), (output) => {
      const listed = [...output.matchAll(/(\d+)\0\n?((?::[^\0]*\0[^\0]*\0)*)/g)].map(([, seconds, changes = ""]) => ({
        time: Number(seconds) * 1000,
        files: [...changes.matchAll(/:\d+ \d+ (\w+)[^\0]*\0([^\0]*)\0/g)].map(([, id, name = ""]) => ({
          path: join(this.root, name),
          before: idOf(id),
        })),
      }));
      return { listed, isCut: listed.length >= MAX_COMMITS };
    });
  }

  /** To compare a file, git runs the filter that the repository names for it. Without one, a touched file counts as edited. */
  #withoutFilters(): Fact<string[]> {
    const settings = this.settings();
    if (settings.failure !== undefined) return settings;
    const names = [...settings.value.values.keys()].filter((name) =>
      /^filter\..*\.(?:clean|process|required)$/s.test(name),
    );
    if (names.some((name) => /[=\uFFFD]/.test(name)))
      return { failure: "git has a filter that cannot be switched off" };
    return { value: names.flatMap((name) => ["-c", `${name}=`]) };
  }

  #pathspecs(patterns: readonly PathPattern[]): string[] {
    if (patterns.some(({ path, glob }) => path === this.root && glob === undefined)) return [];
    const magic = this.#machine.foldsCase ? ":(glob,icase)" : ":(glob)";
    return patterns.flatMap(({ path, glob }) => {
      const escaped = join(relative(this.root, path).replace(/[*?[\\]/g, "\\$&"), glob ?? "");
      return [magic + escaped, `${magic}${escaped}/**`];
    });
  }

  /** One of these changes whenever the index does, or the commit that HEAD names. */
  #filesOfHeadAndIndex(): string[] {
    const { own, common } = this.folders;
    const ref = /^ref: (.+)/.exec(this.#record(own, "HEAD").value ?? "")?.[1] ?? "HEAD";
    return [
      ...["HEAD", "logs/HEAD", "index", "reftable/tables.list"].map((file) => `${own}/${file}`),
      ...[ref, "packed-refs", "reftable/tables.list"].map((file) => `${common}/${file}`),
    ];
  }

  #hasRefTable(): boolean {
    return existsSync(`${this.folders.common}/reftable`);
  }

  /** One of git's own small files, which is quicker to read than to ask about. A missing one is empty. */
  #record(folder: string, name: string): Fact<string> {
    try {
      const path = `${folder}/${name}`;
      const stamp = stampOf(path);
      const kept = records.get(path);
      if (kept?.stamp === stamp) return { value: kept.text };
      const text = readText(path) ?? "";
      if (text.length <= MAX_KEPT_RECORD) records.set(path, { stamp, text });
      return { value: text };
    } catch (error) {
      return { failure: messageOf(error) };
    }
  }

  #git(args: string[], more?: Pick<GitQuery, "input" | "dependsOn" | "statusForNone">): Fact<string> {
    return this.#ask({ folder: this.root, home: this.#machine.home, args, ...more });
  }
}
