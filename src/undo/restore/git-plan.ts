// What a repository adds to a plan: a path can be as a step left it, and yet no longer be the step's to put back.
import { isWithin } from "../../core/scope/paths.ts";
import { gitFoldersOf } from "../../platform/project.ts";
import type { WorkTree } from "../context.ts";
import { yieldToOthers } from "../disk/pace.ts";
import {
  branchIn,
  type GitPass,
  isGitFolder,
  parseGitPath,
  TrackedPaths,
  workTreeFoldersOf,
} from "../git/repository.ts";
import { git } from "../git/run.ts";
import type { Step } from "../step.ts";
import { gitFoldersThat, type Move } from "./move.ts";

const shortName = (ref: string): string => ref.replace(/^refs\/(?:heads|remotes)\//, "");

/** The files of another branch can equal what a step left, and must not be given the old content of the step's branch. */
async function addBranchConflicts({ root }: WorkTree, steps: Step[], moves: Map<string, Move>): Promise<void> {
  const folders = gitFoldersOf(root);
  const current = branchIn(folders?.own);
  if (!folders || current === undefined) return;
  const head = moves.get(`${folders.own}/HEAD`);
  const switchesBack = head !== undefined && !head.conflict && !head.uncertain;
  const cameBack = steps.findLast(({ switched }) => switched)?.branch === current;
  const tracked = new TrackedPaths();
  for (const move of moves.values()) {
    await yieldToOthers();
    const { path, git: entry, now, reversal } = move;
    const then = reversal?.step.branch;
    const hasSwitched = !switchesBack && then !== undefined && then !== current && !cameBack;
    if (entry?.part === "ref" && entry.gitFolder === folders.common && now !== null) {
      const isHere = entry.name === current && !switchesBack && (hasSwitched || head !== undefined);
      const isElsewhere = (folder: string): boolean =>
        folder !== folders.own && !moves.has(`${folder}/HEAD`) && branchIn(folder) === entry.name;
      if (isHere || workTreeFoldersOf(folders.common).some(isElsewhere)) move.conflict ??= "it is checked out now";
    } else if (hasSwitched && (entry ? entry.part === "index" : isWithin(path, root) && (await tracked.has(path)))) {
      if (now?.kind !== "folder")
        move.conflict ??= `it was changed on ${shortName(then)}, and this is ${shortName(current)}`;
    }
  }
}

export async function addGitConflicts(
  tree: WorkTree,
  steps: Step[],
  moves: Map<string, Move>,
  read: GitPass,
): Promise<void> {
  const coming = gitFoldersThat("come", [...moves.values()]);
  for (const move of moves.values()) {
    if (!move.git || isGitFolder(move.git.gitFolder)) continue;
    if (coming.includes(move.git.gitFolder)) move.conflict = undefined;
    else if (move.to === null) moves.delete(move.path);
    else move.blocked = "its repository is gone";
  }
  for (const gitFolder of gitFoldersThat("go", [...moves.values()])) {
    const head = moves.get(`${gitFolder}/HEAD`);
    for (const [path, now] of gitFolder.includes("/.git/worktrees/")
      ? []
      : await read.refs(gitFolder).catch(() => [])) {
      const entry = parseGitPath(path);
      if (moves.has(path) || moves.has(`${gitFolder}/objects`)) continue;
      if (entry?.name.startsWith("refs/remotes/")) moves.set(path, { path, git: entry, now, to: null, stays: false });
      else if (head) head.blocked = "the repository holds branches or stashes that were made since";
    }
  }
  await addBranchConflicts(tree, steps, moves);
}

/** A repository is removed whole or not at all. */
export function keepRepositoriesWhole(moves: Move[]): void {
  for (const gitFolder of gitFoldersThat("go", moves)) {
    const parts = moves.filter(({ path }) => isWithin(path, gitFolder));
    if (!parts.some(({ stays }) => stays)) continue;
    for (const part of parts) if (!part.stays) Object.assign(part, { stays: true, blocked: "its repository stays" });
  }
}

/** Says which commits the moves take off their branches, and which of those made since `since` a remote has already. */
export async function describeCommits(
  tree: WorkTree,
  moves: Move[],
  since: number,
): Promise<{ pushed: string[]; notes: string[] }> {
  const [pushed, notes]: [string[], string[]] = [[], []];
  const going = gitFoldersThat("go", moves);
  for (const { git: entry, now, to, stays } of moves) {
    if (stays || !entry?.name.startsWith("refs/heads/") || now?.kind !== "ref" || going.includes(entry.gitFolder))
      continue;
    const isElsewhere = entry.gitFolder !== gitFoldersOf(tree.root)?.common;
    const branch = shortName(entry.name) + (isElsewhere ? ` (${tree.scope.show(entry.gitFolder)})` : "");
    const older = to?.kind === "ref" ? [to.oid] : moves.flatMap((each) => (each.to?.kind === "ref" ? each.to.oid : []));
    const others = moves.flatMap((each) => (each.git?.part === "ref" ? `--exclude=${shortName(each.git.name)}` : []));
    const rest = ["--ignore-missing", now.oid, "--not", ...older, ...(to ? [] : [...others, "--branches"])];
    const ask = (args: string[]): Promise<string[]> => git(entry.gitFolder, args).catch(() => []);
    const [commits, local] = await Promise.all([ask(["rev-list", ...rest]), ask(["rev-list", ...rest, "--remotes"])]);
    const count = (number: number): string => `${number} commit${number === 1 ? "" : "s"}`;
    const taken = count(commits.length);
    if (commits.length > 0)
      notes.push(to ? `This takes ${taken} off ${branch}.` : `This deletes ${branch}, with ${taken}.`);
    const unpushed = new Set(local);
    if (commits.every((oid) => unpushed.has(oid))) continue;
    // An older commit came from the remote, by a pull or a merge.
    const made = await ask(["rev-list", `--max-age=${Math.floor(since / 1000) - 1}`, ...rest]);
    const [newest, ...more] = made.filter((oid) => !unpushed.has(oid));
    if (newest === undefined) continue;
    const remotes = await ask(["for-each-ref", "--format=%(refname)", `--contains=${newest}`, "refs/remotes"]);
    const where = remotes
      .filter((name) => !name.endsWith("/HEAD"))
      .slice(0, 3)
      .map(shortName)
      .join(", ");
    pushed.push(
      `${count(more.length + 1)} of ${branch} ${more.length ? "are" : "is"} already on ${where}; undo never changes a remote`,
    );
  }
  return { pushed, notes };
}
