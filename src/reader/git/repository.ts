// Which repository a git command works in, and what the action's earlier commands have done to it.
import type { Effect } from "../../core/effect.ts";
import { BRANCHES, FROM_HEAD, type GitChange, type GitEffect, type GitPaths } from "../../core/git-effect.ts";
import { matchesEverything } from "../../core/scope/glob.ts";
import { childOf, isWithin } from "../../core/scope/paths.ts";
import type { Repository } from "../../platform/git/repository.ts";
import type { Fact } from "../../platform/git/run.ts";
import type { GitSettings } from "../../platform/git/settings.ts";
import type { Analysis } from "../analysis.ts";
import type { Call } from "../programs/call.ts";
import type { Program } from "../programs/program.ts";
import { derive, globbed, known, MARK, NAME, type Value } from "../value.ts";

/** What the git commands of one action leave for the later ones. */
interface Trail {
  effects: (GitEffect & Effect)[];
  /** The work trees that they make. */
  workTrees: string[];
  /** What they store with `git config` and its kin. */
  settings: [name: string, value: Value][];
  /** The files in which `git config` stores those, when it is told one. */
  settingsFiles: Set<string>;
  /** Each folder's repository, looked up once. */
  repositories: Map<string, Repository | undefined>;
  /** Each repository's settings on disk, asked for once. */
  stored: Map<Repository | undefined, Fact<GitSettings>>;
}

const trails = new WeakMap<Analysis, Trail>();

export function trailOf({ analysis }: Call): Trail {
  const known = trails.get(analysis);
  if (known) return known;
  const trail: Trail = {
    effects: [],
    workTrees: [],
    settings: [],
    settingsFiles: new Set(),
    repositories: new Map(),
    stored: new Map(),
  };
  trails.set(analysis, trail);
  return trail;
}

const FOLDER_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

function namedFolders(call: Call): Value[] {
  const named = call.values("--git-dir", "--work-tree");
  return call.frame.variables.size === 0
    ? named
    : [...named, ...FOLDER_VARIABLES.flatMap((name) => call.env(name) ?? [])];
}

/** The repository that git will find, as it is now. Undefined when there is none yet, or it cannot be told which. */
export function repositoryOf(call: Call): Repository | undefined {
  const { cwd, elsewhere } = call.frame;
  if (elsewhere || MARK.test(cwd) || namedFolders(call).length > 0) return undefined;
  const { repositories, workTrees } = trailOf(call);
  if (!repositories.has(cwd)) repositories.set(cwd, call.world.git.repositoryOf(cwd));
  const found = repositories.get(cwd);
  return workTrees.some((root) => isWithin(cwd, root) && root.length > (found?.root.length ?? 0)) ? undefined : found;
}

/** The top of the work tree; null when it is only known at run time. */
export function workTreeOf(call: Call): string | null {
  const { cwd, elsewhere } = call.frame;
  if (elsewhere || MARK.test(cwd) || namedFolders(call).length > 0) return null;
  return repositoryOf(call)?.root ?? trailOf(call).workTrees.findLast((root) => isWithin(cwd, root)) ?? cwd;
}

export function expectWorkTree(call: Call, folder: Value | string): void {
  const target = call.locate(folder);
  if (target.kind === "path") trailOf(call).workTrees.push(target.path);
}

/** States what the command does to its repository. */
export function state(call: Call, ...changes: GitChange[]): void {
  const repository = workTreeOf(call);
  for (const change of changes) {
    const effect: GitEffect = { kind: "git", ...change, repository };
    call.add(effect);
    trailOf(call).effects.push(effect);
  }
}

/** What the action has so far done to this command's repository. */
export function earlierChanges(call: Call): (GitEffect & Effect)[] {
  const repository = workTreeOf(call);
  const { effects } = trailOf(call);
  call.analysis.spend(effects.length >> 4);
  return effects.filter((effect) => effect.repository === repository);
}

/** Whether the command that has this effect must have succeeded for the present one to run. */
export const hasSucceeded = ({ analysis }: Call, { by }: Effect): boolean =>
  by !== undefined && analysis.succeeded.includes(by);

/**
 * The branches that may be checked out when the command runs: after `git switch x;` there are two, as that may fail.
 * Undefined stands for a detached HEAD, and null for a branch that is only known at run time.
 */
export function currentBranches(call: Call): (string | null | undefined)[] {
  const branches = new Set<string | null | undefined>();
  for (const effect of earlierChanges(call).reverse()) {
    if (effect.git !== "switch") continue;
    branches.add(effect.detached ? undefined : effect.branch);
    if (hasSucceeded(call, effect) || effect.by === call.frame.by) return [...branches];
  }
  const now = repositoryOf(call)?.branch();
  return [...branches.add(now && now.failure === undefined ? now.value : null)];
}

/** The refs that a commit may go to. */
export const currentRefs = (call: Call): (string | null)[] =>
  currentBranches(call).map((branch) => (branch === undefined ? "HEAD" : branch && BRANCHES + branch));

/** A word's text; null when it is only known at run time. */
export const textOf = (word: Value | undefined): string | null => known(word) ?? null;

export function refOf(folder: string, name: Value | undefined): string | null {
  const text = textOf(name);
  return text === null ? null : folder + text;
}

/** Undefined when that cannot be told. */
export function hasRef(call: Call, ref: string | null): boolean | undefined {
  if (ref === null) return undefined;
  const isMade = earlierChanges(call).some(
    (effect) => effect.git === "ref" && effect.ref === ref && effect.how !== "delete",
  );
  return isMade || repositoryOf(call)?.hasRef(ref).value;
}

/** Git takes a word for a revision or a file, whichever it is: `git checkout X`, `git diff X`. */
export function isPath(call: Call, word: Value): boolean {
  const text = known(word);
  if (text === undefined || word.pattern !== undefined) return word.text !== NAME;
  const looksLikeOne = call.entry(word, false) !== undefined || /^[.:]|\*|\/$|[^\d.]\.[a-zA-Z]{1,10}$/.test(text);
  return looksLikeOne && (text[0] === "." || !hasRef(call, BRANCHES + text));
}

/** Creates a branch, or moves one that is there. */
export function resetBranch(call: Call, name: Value, to: string | null): void {
  const ref = refOf(BRANCHES, name);
  const isNew = hasRef(call, ref) === false;
  state(
    call,
    isNew
      ? { git: "ref", ref, how: "create", to }
      : { git: "ref", ref, how: "move", to: pinned(call, to), forced: true },
  );
}

/** In a ref's move, HEAD stands for that ref. For any but the one that is checked out, it must be spelled by name. */
export function pinned(call: Call, revision: string | null): string | null {
  if (!revision || !FROM_HEAD.test(revision)) return revision;
  const [current, ...others] = currentBranches(call);
  return current && others.length === 0 ? revision.replace(FROM_HEAD, () => current) : null;
}

export function wholeWorkTree(call: Call): GitPaths[] | null {
  const path = workTreeOf(call);
  return path === null ? null : [{ path }];
}

/** What pathspecs match, or more. Git's own `*` crosses folders. */
export function pathsOf(call: Call, pathspecs: readonly Value[]): GitPaths[] | null {
  const paths: GitPaths[] = [];
  for (const pathspec of pathspecs.filter(({ text }) => !/^:(?:[!^]|\([^)]*exclude)/.test(text))) {
    if (pathspec.text.startsWith(":")) return wholeWorkTree(call);
    const target = call.locate(globbed(derive(pathspec, pathspec.text || ".")), false);
    if (target.kind === "unknown") return null;
    const glob = target.kind === "within" ? target.glob : undefined;
    const isEnding = glob !== undefined && /^\*[^/]+$/.test(glob) && !matchesEverything(glob);
    paths.push(isEnding ? { path: target.path, glob: `**/${glob}` } : { path: target.path });
  }
  return paths.length > 0 ? paths : wholeWorkTree(call);
}

/** The folders of the repository that are not inside the project. */
function foreignFolders(call: Call): (Value | string)[] {
  const { frame, args, path, world } = call;
  if (frame.cwd === world.root && frame.variables.size === 0 && args[0]?.text === path[0]) return [];
  return [...(frame.cwd === world.root ? [] : ["."]), ...namedFolders(call)].filter((folder) => {
    const target = call.locate(folder);
    // The main work tree may hold the linked one that is the root, and then only its content counts as the project's.
    return target.kind === "unknown" || !call.analysis.scope.rootOf(childOf(target.path, ".git"));
  });
}

export function readsRepository(call: Call): void {
  for (const folder of foreignFolders(call)) call.read(folder);
}

export function changesRepository(call: Call): void {
  for (const folder of foreignFolders(call)) call.write(folder, { how: "maybe" });
}

export const reading = (program: Program = {}): Program => ({ ...program, before: readsRepository });
export const changing = (program: Program = {}): Program => ({ ...program, before: changesRepository });

/** A subcommand that always does the same. */
export const always = (...changes: GitChange[]): Program => changing({ does: (call) => state(call, ...changes) });

/** The index takes files of this kind from the work tree. Without pathspecs, from all of it. */
export function stage(call: Call, files: "tracked" | "untracked" | "ignored", pathspecs: readonly Value[]): void {
  const paths = call.has("--pathspec-from-file") ? wholeWorkTree(call) : pathsOf(call, pathspecs);
  state(call, { git: "index", stages: { paths, files } });
}

export const RECORDS: GitChange = { git: "records" };
export const INDEX: GitChange = { git: "index" };
export const FILES: GitChange = { git: "update-files" };
