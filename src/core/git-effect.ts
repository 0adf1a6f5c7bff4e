// What a git command does to a repository. Runs in the cockpit's page too, so it imports nothing.

/** An absolute path with all that is below it, or only what matches a glob there. */
export interface GitPaths {
  path: string;
  glob?: string;
}

/**
 * A ref is made, moved or deleted. `advance` is the work of a commit, a merge or a pull. `rewrite` replaces commits by new ones, as a rebase
 * does. `move` points the ref anywhere, and `delete` drops it.
 */
export interface RefChange {
  git: "ref";
  /** A full name such as `refs/heads/main`, a glob of them, or `HEAD` when that is detached. */
  ref: string | null;
  how: "create" | "advance" | "rewrite" | "move" | "delete";
  /** The revision that a move ends at, or that a rewrite builds on, as it was written. */
  to?: string | null;
  /** Set when the commits that the ref leaves behind may be lost. `branch -d` and `reset --soft` lose nothing. */
  forced?: true;
  /** Set for `reset --hard`. */
  wholesale?: true;
  /** Set for a rewrite whose new commits hold every change of the old ones, as after an amend or a plain rebase. */
  keepsChanges?: true;
  /** Set when the new commit holds what is in the index. */
  commitsIndex?: true;
}

/** `edits` are what tracked files hold beyond the index. `repositories` are untracked ones inside the work tree. */
export type WorkPart = "edits" | "staged" | "untracked" | "ignored" | "repositories" | "submodules";

/** Uncommitted work is overwritten or deleted, and git keeps no copy. */
export interface Discard {
  git: "discard";
  parts: WorkPart[];
  paths: GitPaths[] | null;
  /** The revision whose files take their place. Where it has a file that is untracked now, that one is overwritten. */
  source?: string | null;
  /** Set for `reset --hard` and `clean -f`. */
  wholesale?: true;
  /** Set when untracked folders are left alone, as by `clean` without `-d`. */
  sparesFolders?: true;
  /** Names that are left alone, as `clean -e` gives them. */
  spares?: string[];
  /** The parts that a stash has surely taken away just before, as in `git stash && git reset --hard`. */
  stashed?: WorkPart[];
}

/** One ref of a remote is changed. A push of several gives one effect for each. */
export interface Push {
  git: "push";
  /** The remote's name, or the address or folder that was given in its place, without any password. */
  remote: string | null;
  /** The full name on the remote, such as `refs/heads/main`, or a glob of them. */
  ref: string | null;
  /** The local revision that is pushed, or a glob of refs. Absent for a deletion. */
  source?: string | null;
  how: "advance" | "lease" | "force" | "delete";
}

/** Null stands for what is only known at run time. */
export type GitChange =
  | RefChange
  | Discard
  | Push
  /** HEAD goes to a branch, which git makes if only a remote has it. A name that is no branch's detaches HEAD. */
  | { git: "switch"; branch: string | null; detached?: true }
  /** `stages` is what gets into the index from the work tree: `files` is the widest kind, `tracked` being the narrowest. */
  | { git: "index"; stages?: { paths: GitPaths[] | null; files: "tracked" | "untracked" | "ignored" } }
  /** Settings, packs and other records that hold no work. */
  | { git: "records" }
  /** Files and the index change as commits or a stash have them. Git refuses where that would overwrite uncommitted work. */
  | { git: "update-files" }
  /**
   * `entry` counts from the newest, and is absent for `push` and `clear`. A pop is an `apply`, and then a `pop`.
   * `takes` is what a push leaves nothing of.
   */
  | { git: "stash"; how: "push" | "apply" | "pop" | "drop" | "clear"; entry?: number | null; takes?: WorkPart[] }
  | { git: "work-tree"; how: "add" | "move" | "remove" | "prune"; path: string | null; forced?: true }
  | { git: "submodules"; how: "add" | "update" | "remove"; paths: GitPaths[] | null; forced?: true }
  | { git: "remote"; how: "add" | "change" | "remove"; remote: string | null }
  /** The refs under `refs/remotes` follow the remote's, and its new tags arrive. */
  | { git: "fetch"; remote: string | null }
  /** The way back to commits that no ref reaches is deleted. */
  | { git: "prune"; what: "reflog" | "objects" }
  /** Hooks that the repository has are not run. `means` is the option or variable that says so. */
  | { git: "bypass-hooks"; hooks: string[]; means: string };

export type GitEffect = GitChange & {
  kind: "git";
  /** The top of the work tree; null when it is only known at run time, or is on another host. */
  repository: string | null;
};

/** Whether files in the work tree may change, and not only git's own records. */
export const changesWorkTree = ({ git }: GitChange): boolean =>
  git === "discard" || git === "update-files" || git === "submodules";

export const BRANCHES = "refs/heads/";
/** The start of a revision that counts from what is checked out, as in `HEAD~2` and `@{1}`. */
export const FROM_HEAD = /^(?:HEAD|@)(?=$|[~^])|^(?:HEAD)?(?=@\{)/;

/** The branch that an effect changes or pushes to, or a glob of them. Null when it is not known, undefined for none. */
export function branchOf(effect: GitChange): string | null | undefined {
  if (effect.git !== "ref" && effect.git !== "push") return undefined;
  if (effect.ref === null) return null;
  if (effect.ref === "refs/*") return "*";
  return effect.ref.startsWith(BRANCHES) ? effect.ref.slice(BRANCHES.length) : undefined;
}

/** "the branch main", "the tag v1", "every branch". */
export function describeRef(ref: string | null): string {
  if (ref === null) return "a branch that is only known at run time";
  const [, folder, name] = /^refs\/(heads|tags)\/(.+)/s.exec(ref) ?? [];
  if (name === undefined) return ref === "refs/*" ? "every ref" : ref;
  const kind = folder === "heads" ? "branch" : "tag";
  return name === "*" ? `every ${kind}` : `the ${kind} ${name}`;
}

export const describeStash = (entry: number | null | undefined): string =>
  typeof entry === "number" ? `stash@{${entry}}` : "a stash";

const REF_VERBS = {
  create: "creates",
  advance: "adds commits to",
  rewrite: "rewrites",
  move: "moves",
  delete: "deletes",
};
const STASH_VERBS = { apply: "applies", pop: "takes off", drop: "drops" };
const PARTS = {
  edits: "uncommitted changes",
  staged: [],
  untracked: "untracked files",
  ignored: "ignored files",
  repositories: "untracked repositories",
  submodules: "changes in submodules",
};

function describePush({ remote, ref, how }: Push): string {
  const where = remote ?? "its remote";
  const what = ref?.startsWith(BRANCHES) && !ref.includes("*") ? ref.slice(BRANCHES.length) : describeRef(ref);
  if (how === "delete" || how === "lease") return `${how === "delete" ? "deletes" : "rewrites"} ${what} on ${where}`;
  return `${how === "force" ? "force-pushes" : "pushes"} ${what} to ${where}`;
}

/** What the effect does, as a clause. `show` shortens a path. */
export function describeGitChange(change: GitChange, show = (path: string): string => path): string {
  const listed = (paths: GitPaths[] | null): string =>
    paths
      ?.slice(0, 5)
      .map(({ path, glob }) => show(glob ? `${path}/${glob}` : path))
      .join(", ") ?? "paths that are only known at run time";
  switch (change.git) {
    case "ref":
      return `${REF_VERBS[change.how]} ${describeRef(change.ref)}${change.how === "move" && change.to ? ` to ${change.to}` : ""}`;
    case "discard":
      return `discards ${change.parts.flatMap((part) => PARTS[part]).join(" and ")} in ${listed(change.paths)}`;
    case "push":
      return describePush(change);
    case "switch":
      return change.detached
        ? "detaches HEAD"
        : `switches to ${describeRef(change.branch && BRANCHES + change.branch)}`;
    case "index":
      return "changes git's index";
    case "records":
      return "changes git's own records";
    case "update-files":
      return "updates files from git, and keeps uncommitted work";
    case "stash":
      if (change.how === "push") return "stashes uncommitted work";
      return change.how === "clear" ? "drops every stash" : `${STASH_VERBS[change.how]} ${describeStash(change.entry)}`;
    case "work-tree":
      if (change.how === "prune") return "forgets the work trees that are gone";
      return `${change.how}s ${change.path === null ? "a work tree" : `the work tree ${show(change.path)}`}`;
    case "submodules":
      return `${change.how}s submodules in ${listed(change.paths)}`;
    case "remote":
      return `${change.how}s ${change.remote === null ? "a remote" : `the remote ${change.remote}`}`;
    case "fetch":
      return `fetches from ${change.remote ?? "a remote"}`;
    case "prune":
      return change.what === "reflog"
        ? "drops reflog entries, the way back to lost commits"
        : "deletes unreachable commits for good";
    case "bypass-hooks":
      return `skips git's ${change.hooks.join(" and ")} hook${change.hooks.length > 1 ? "s" : ""} by ${change.means}`;
  }
}
