// Signs that a change which no effect names is not the agent's, although its code was running.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { matchesGlob } from "../../core/scope/glob.ts";
import { childOf, isBelow, nameOf, parentOf } from "../../core/scope/paths.ts";
import { stampOf } from "../../platform/files.ts";
import { askGitLater } from "../../platform/git/run.ts";
import { gitFoldersOf } from "../../platform/project.ts";
import { RecentMap } from "../../platform/recent.ts";
import type { WorkTree } from "../context.ts";
import { yieldToOthers } from "../disk/pace.ts";
import { branchIn, isGitFolder, parseGitPath, TrackedPaths, workTreeFoldersOf } from "../git/repository.ts";
import type { Difference, State } from "../state.ts";
import { isInGitFolder } from "./coverage.ts";

const EDITOR_SCRATCH = /\/(?:\.[^/]*\.sw[a-p]|4913|\.#[^/]*|#[^/]*#|\.~lock\.[^/]*#|[^/]*___jb_\w+___)$/;
/** What editors and host agents write by themselves, at any time. */
const TOOL_STATE = /\/\.(?:idea|vscode|vs|zed|fleet|history|claude|codex|cursor|gemini|opencode)(?:\/|$)/;
/** Codex's sandbox makes these, empty, to mount over, and removes them after each command. */
const MOUNT_POINT = /^\/\.(?:agents|aws|codex)$/;
const DATABASE = /\.(?:db|sqlite3?|duckdb)$/;

/** `certain` means that the change is nobody's to undo. */
export type Sign = ({ certain: true } | { certain?: undefined; why: string }) & {
  /** The git folder of the other work tree that it belongs to. */
  workTree?: string;
};

/** What a folder holds comes or goes as changes of its own. */
const isBare = (state: State): boolean => state?.kind === "folder" || (state?.kind === "file" && state.size === 0);

const ignoreFiles = new RecentMap<string, { stamp: string; file: string }>(64);

/** The patterns that the user ignores in every repository. */
async function globalIgnores({ root, home }: WorkTree): Promise<string[]> {
  const stamp = [".gitconfig", ".config/git/config"].map((name) => stampOf(join(home, name))).join();
  let known = ignoreFiles.get(root);
  if (known?.stamp !== stamp) {
    const { value } = await askGitLater({ folder: root, home, args: ["config", "--path", "core.excludesFile"] });
    known = { stamp, file: value?.trim() || join(home, ".config/git/ignore") };
    ignoreFiles.set(root, known);
  }
  const text = await readFile(known.file, "utf8").catch(() => "");
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
}

/** `name` is from the root. As in git, the last pattern that matches decides. */
function isIgnoredBy(patterns: string[], name: string): boolean {
  const parts = name.split("/");
  const matches = (pattern: string): boolean => {
    const glob = pattern.replace(/^!?(?:\*\*\/)?|\/$/g, "");
    const isAnchored = glob.includes("/") && !pattern.includes("**/");
    const globs = glob.split("/").filter(Boolean);
    const matchesFrom = (start: number): boolean =>
      start + globs.length <= parts.length &&
      globs.every((each, index) => matchesGlob(each, parts[start + index] ?? ""));
    return isAnchored ? matchesFrom(0) : parts.some((_, start) => matchesFrom(start));
  };
  return patterns.findLast(matches)?.startsWith("!") === false;
}

/** For one look at a checkpoint. `exists` says whether the checkpoint has a path. */
export async function signsIn(
  tree: WorkTree,
  differences: Difference[],
  exists: (path: string) => boolean,
): Promise<Map<Difference, Sign>> {
  const { root, scope } = tree;
  const signs = new Map<Difference, Sign>();
  if (differences.length === 0) return signs;
  const folders = gitFoldersOf(root);
  const [ignores, tracked] = [await globalIgnores(tree), new TrackedPaths()];
  const cameOrWent = new Set(differences.filter(({ before, after }) => !before || !after).map(({ path }) => path));
  // `git worktree add` makes the branch first, so a look can find the branch and miss a work tree that is there by now.
  const wasThere = (folder: string): boolean => exists(`${folder}/HEAD`) && !cameOrWent.has(`${folder}/HEAD`);
  const others = (folders ? workTreeFoldersOf(folders.common) : []).filter(
    (folder) => folder !== folders?.own && isGitFolder(folder) && wasThere(folder),
  );
  const checkedOutIn = new Map(others.map((folder) => [branchIn(folder), folder]));

  function ofGit(path: string): Sign | undefined {
    const entry = parseGitPath(path);
    const holder = entry?.part === "ref" && entry.gitFolder === folders?.common && checkedOutIn.get(entry.name);
    if (holder) return { why: "another work tree has this branch checked out", workTree: holder };
    const isOfWorkTree = entry ? entry.part === "index" : /^[A-Z_]+$/.test(nameOf(path));
    const workTree = entry?.gitFolder ?? parentOf(path);
    return isOfWorkTree && others.includes(workTree) ? { certain: true, workTree } : undefined;
  }

  async function ofFile({ path, before, after }: Difference): Promise<Sign | undefined> {
    const name = path.slice(root.length);
    if (EDITOR_SCRATCH.test(name)) return { certain: true };
    if (MOUNT_POINT.test(name) && !(before && after) && isBare(before ?? after)) return { certain: true };
    const isOpen = [`.${nameOf(path)}.swp`, `.#${nameOf(path)}`].some((each) => exists(childOf(parentOf(path), each)));
    if (isOpen) return { why: "it is open in an editor" };
    const isToolState = TOOL_STATE.test(name) && !name.includes("/worktrees/");
    const isPersonal =
      isBelow(path, root) && !scope.secret(path) && !DATABASE.test(path) && isIgnoredBy(ignores, name.slice(1));
    if (!(isToolState || isPersonal) || (await tracked.has(path))) return undefined;
    if (!isToolState) return { why: "your global ignore file lists it, so a tool of yours may have changed it" };
    return after ? { certain: true } : { why: "an editor or a host agent keeps it" };
  }

  for (const difference of differences) {
    const sign = isInGitFolder(difference.path, folders?.common) ? ofGit(difference.path) : await ofFile(difference);
    if (sign) signs.set(difference, sign);
    await yieldToOthers();
  }
  return signs;
}
