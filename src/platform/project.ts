import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { VantaError } from "./errors.ts";
import { findHomes } from "./home.ts";

/**
 * A project's root: `VANTA_ROOT`, else the enclosing git work tree, else the folder itself. People keep their dotfiles
 * in a repository at home, and that does not make one project of every folder they have.
 */
export function findRoot(folder: string, env: NodeJS.ProcessEnv = {}): string {
  if (env.VANTA_ROOT) return realFolder(resolve(folder, env.VANTA_ROOT));
  const start = realFolder(folder);
  for (let candidate = start; ; candidate = dirname(candidate)) {
    if (dotGitOf(candidate)) return holdsHome(candidate, env) ? start : candidate;
    if (candidate === dirname(candidate)) return start;
  }
}

/** Codex's sandbox leaves empty `.git` folders behind, as in /tmp. Git passes over those too. */
function dotGitOf(folder: string): "folder" | "pointer" | undefined {
  const dotGit = `${folder}/.git`;
  if (existsSync(`${dotGit}/HEAD`)) return "folder";
  const stats = statSync(dotGit, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats && "pointer";
  return existsSync(`${dotGit}/objects`) ? "folder" : undefined;
}

function holdsHome(folder: string, env: NodeJS.ProcessEnv): boolean {
  const { home } = findHomes(env);
  return existsSync(home) && join(realpathSync.native(home), "/").startsWith(join(folder, "/"));
}

export function realFolder(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw new VantaError("invalid", `${path} is not a folder, so it cannot be a project's root`);
  }
  return realpathSync.native(path);
}

export interface GitFolders {
  /** This work tree's own git folder, with its index and HEAD. */
  own: string;
  /** The folder that all work trees of the repository share. */
  common: string;
}

export function gitFoldersOf(root: string): GitFolders | undefined {
  const dotGit = join(root, ".git");
  const kind = dotGitOf(root);
  if (!kind) return undefined;
  if (kind === "folder") return { own: dotGit, common: dotGit };
  const own = followPointer(dotGit);
  if (own === undefined) return undefined;
  // A stranger's folder can point at any repository. It belongs to one only when that repository points back.
  const belongs = basename(dirname(own)) === "worktrees" && followPointer(join(own, "gitdir")) === dotGit;
  return { own, common: belongs ? dirname(dirname(own)) : own };
}

/** The folder that stands for the project: all work trees of a repository share the main one's ledgers and rules. */
export function mainRootOf(root: string): string {
  const git = gitFoldersOf(root);
  if (!git || git.own === git.common) return root;
  return basename(git.common) === ".git" ? dirname(git.common) : git.common;
}

/** Every work tree of the root's repository, the root among them. */
export function worktreesOf(root: string): string[] {
  const common = gitFoldersOf(root)?.common;
  if (common === undefined || !existsSync(`${common}/worktrees`)) return [root];
  const linked = readdirSync(join(common, "worktrees")).flatMap((name) => {
    const dotGit = followPointer(join(common, "worktrees", name, "gitdir"));
    return dotGit !== undefined && gitFoldersOf(dirname(dotGit))?.common === common ? [dirname(dotGit)] : [];
  });
  return [...new Set([root, mainRootOf(root), ...linked])];
}

/** The real path named in one of git's one-line pointer files, when both exist. */
function followPointer(file: string): string | undefined {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  const named = readFileSync(file, "utf8").replace(/^gitdir: /, "");
  const path = resolve(dirname(file), named.trim());
  return existsSync(path) ? realpathSync.native(path) : undefined;
}
