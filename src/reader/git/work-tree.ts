// The subcommands of git that can overwrite uncommitted work.
import { isChange, runsUnreadCode } from "../../core/effect.ts";
import { BRANCHES, type Discard, type GitChange, type WorkPart } from "../../core/git-effect.ts";
import type { Call } from "../programs/call.ts";
import { each, type Program, type Programs } from "../programs/program.ts";
import { ANY, derive, globbed, literal, show, type Value } from "../value.ts";
import { makeBranch } from "./refs.ts";
import {
  always,
  changing,
  currentRefs,
  earlierChanges,
  expectWorkTree,
  FILES,
  hasRef,
  hasSucceeded,
  INDEX,
  isPath,
  pathsOf,
  RECORDS,
  reading,
  repositoryOf,
  state,
  textOf,
  wholeWorkTree,
} from "./repository.ts";
import { Settings } from "./settings.ts";

const TRACKED: WorkPart[] = ["edits", "staged"];

/** Whether uncommitted work can come of it, in a work tree that has none. */
const bringsWork = (change: GitChange): boolean =>
  change.git === "index" || change.git === "stash" || (change.git === "ref" && change.how === "move" && !change.forced);

/** What a stash has surely taken away, when nothing since can have brought work back. */
function justStashed(call: Call): WorkPart[] | undefined {
  const stash = earlierChanges(call).findLast((effect) => effect.git === "stash");
  if (stash?.git !== "stash" || !hasSucceeded(call, stash)) return undefined;
  const { effects } = call.analysis;
  const since = effects.slice(stash.by).filter(({ by }) => by !== stash.by && by !== call.frame.by);
  const isQuiet = since.every((effect) =>
    effect.kind === "git" ? !bringsWork(effect) : !isChange(effect) && !runsUnreadCode(effect),
  );
  return isQuiet ? stash.takes : undefined;
}

function discard(call: Call, what: Omit<Discard, "git">): void {
  const stashed = justStashed(call);
  state(call, { git: "discard", ...what, ...(stashed && { stashed }) });
}

/** Puts the index's or a revision's content in place of tracked files. Without pathspecs, of all of them. */
function overwrite(call: Call, pathspecs: readonly Value[], parts: WorkPart[], more: Partial<Discard> = {}): void {
  const settings = new Settings(call);
  const entersSubmodules = call.has("--recurse-submodules") || settings.isOn("submodule.recurse") || settings.failure;
  const paths = call.has("--pathspec-from-file") ? wholeWorkTree(call) : pathsOf(call, pathspecs);
  discard(call, { parts: entersSubmodules ? [...parts, "submodules"] : parts, paths, ...more });
}

function overwriteNamed(call: Call, pathspecs: readonly Value[], parts: WorkPart[], source?: Value): void {
  overwrite(call, pathspecs, parts, source && { source: textOf(source) });
  for (const path of pathspecs.length > 0 ? pathspecs : [literal(".")])
    call.write(globbed(derive(path, path.text.replace(/^:\/$|^\*$/, "."))), { recursive: true });
}

/** The branch that a word names, where `-` is the one before. */
function branchNamedBy(call: Call, word: Value): string | null {
  if (word.text !== "-" && word.text !== "@{-1}") return /@\{/.test(word.text) ? null : textOf(word);
  const hasSwitched = earlierChanges(call).some(({ git }) => git === "switch");
  return hasSwitched ? null : (repositoryOf(call)?.earlierBranches().at(-1) ?? null);
}

/** `created` and `reset` are the options that name a new branch. */
function switchBranch(call: Call, created: string, reset: string): void {
  const [start] = call.operands;
  const tracked =
    start && call.has("--track")
      ? derive(start, start.text.replace(/^(?:(?:refs\/)?remotes\/)?[^/]*\//, ""))
      : undefined;
  const name = call.value(created, reset, "--orphan") ?? tracked;
  if (call.has("--force")) overwriteNamed(call, [], TRACKED, start);
  if (name) {
    makeBranch(call, name, start, call.has(reset));
    state(call, { git: "switch", branch: textOf(name) });
  } else if (call.has("--detach") || /[~^]/.test(start?.text ?? ""))
    state(call, { git: "switch", branch: null, detached: true });
  else if (start && start.text !== "HEAD" && start.text !== "@")
    state(call, { git: "switch", branch: branchNamedBy(call, start) });
  if (start || call.has("--orphan")) state(call, FILES);
}

function checkout(call: Call): void {
  const { operands, dashes } = call;
  const [first] = operands;
  const makesBranch = call.has("-b", "-B", "--orphan", "--track");
  const firstPath =
    dashes ?? (first && !makesBranch && (call.has("--ours", "--theirs") || isPath(call, first)) ? 0 : 1);
  const paths = operands.slice(firstPath);
  const source = firstPath > 0 ? first : undefined;
  if (paths.length === 1 && paths[0]?.text === ANY && dashes === undefined && operands.length === 1) {
    call.unreadable(`checks out ${show(paths[0])}, which may be a branch or a file`);
    state(call, { git: "switch", branch: null }, FILES);
  } else if (paths.length > 0 || call.has("--patch", "--pathspec-from-file")) {
    overwriteNamed(call, paths, source ? TRACKED : ["edits"], source);
  } else switchBranch(call, "-b", "-B");
}

function restore(call: Call): void {
  const source = call.value("--source");
  if (call.has("--staged") && !call.has("--worktree")) state(call, INDEX);
  else overwriteNamed(call, call.operands, call.has("--staged") ? TRACKED : ["edits"], source);
}

/** Whether a branch or tag was just made at HEAD, as in `git branch backup && git reset --hard HEAD~3`. */
function isHeadKept(call: Call): boolean {
  const last = earlierChanges(call).findLast(({ git }) => git === "ref" || git === "switch");
  return last?.git === "ref" && last.how === "create" && last.to === "HEAD" && hasSucceeded(call, last);
}

function reset(call: Call): void {
  const [first, ...rest] = call.operands;
  const hasMode = call.has("--hard", "--soft", "--merge", "--keep");
  const namesPaths = !hasMode && first && (rest.length > 0 || call.dashes === 0 || isPath(call, first));
  const revision = namesPaths || call.dashes === 0 || first?.text === "HEAD" || first?.text === "@" ? undefined : first;
  const losesCommits = call.has("--hard") && !isHeadKept(call);
  if (call.has("--hard"))
    overwrite(call, [], TRACKED, { wholesale: true, ...(revision && { source: textOf(revision) }) });
  else if (call.has("--merge")) overwriteNamed(call, [], TRACKED);
  else if (call.has("--keep")) state(call, FILES);
  else if (!call.has("--soft")) state(call, INDEX);
  for (const ref of revision ? currentRefs(call) : []) {
    state(call, {
      git: "ref",
      ref,
      how: "move",
      to: textOf(revision),
      ...(losesCommits && { forced: true, wholesale: true }),
    });
  }
  if (!hasMode && !call.has("--mixed") && call.words.slice(0, call.dashes).some((word) => word[0] === ANY))
    call.unreadable("resets with a word that is only known at run time, and may be --hard");
}

function clean(call: Call): void {
  if (call.has("--dry-run")) return;
  const forces = call.options.filter(({ names }) => names.includes("--force")).length;
  const needsNoForce = (): boolean => {
    const settings = new Settings(call);
    return settings.get("clean.requireforce") !== undefined && !settings.isOn("clean.requireforce");
  };
  const parts: WorkPart[] = call.has("-X") ? [] : ["untracked"];
  if (call.has("-x", "-X")) parts.push("ignored");
  if (forces > 1) parts.push("repositories");
  // With -X, what -e names is deleted too, and a pattern that starts with ! takes something back.
  const excluded = call.values("--exclude").map(({ text }) => text.replace(/\/$/, ""));
  const spares =
    call.has("-X") || excluded.some((glob) => glob[0] === "!") ? [] : excluded.filter((glob) => !glob.includes("/"));
  if (spares.length === 0 && excluded.length > 0 && call.has("-X")) parts.push("untracked");
  if (excluded.some((glob) => glob[0] === "!") && !parts.includes("ignored")) parts.push("ignored");
  discard(call, {
    parts,
    paths: pathsOf(call, call.operands.length > 0 ? call.operands : [literal(".")]),
    ...((forces > 0 || needsNoForce()) && { wholesale: true }),
    ...(!call.has("-d") && call.operands.length === 0 && { sparesFolders: true }),
    ...(spares.length > 0 && { spares }),
  });
}

/** Git takes a work tree's path, or as much of its end as names only one. */
function workTreeNamedBy(call: Call, word: Value | undefined): string | null {
  if (!word) return null;
  const named =
    repositoryOf(call)
      ?.otherWorkTrees()
      .filter((root) => root.endsWith(`/${word.text}`)) ?? [];
  const target = call.locate(named.length === 1 ? (named[0] ?? word) : word);
  return target.kind === "path" ? target.path : null;
}

function addWorkTree(call: Call): void {
  const [folder, start] = call.operands;
  if (!folder) return;
  const target = call.locate(folder);
  const path = target.kind === "path" ? target.path : null;
  const name = call.value("-b", "-B");
  // With no name, the branch is the start, or is named after the folder. Git makes it when it is missing.
  const branch = name ?? start ?? derive(folder, folder.text.replace(/\/$/, "").replace(/.*\//, ""));
  const isNew =
    !call.has("--detach") && hasRef(call, BRANCHES + branch.text) !== true && !/[~^]|^HEAD$/.test(branch.text);
  if (name || isNew) makeBranch(call, branch, name && start, call.has("-B"));
  state(call, { git: "work-tree", how: "add", path });
  expectWorkTree(call, folder);
}

const SWITCHING: Program["options"] = {
  "--orphan": "text",
  "-t|--track": "attached",
  "-d|--detach": "flag",
  "-m|--merge": "flag",
  "--recurse-submodules": "flag",
};

export const WORK_TREE_SUBCOMMANDS: Programs = {
  checkout: changing({
    options: {
      ...SWITCHING,
      ...each("text", "-b -B --pathspec-from-file"),
      "-f|--force": "flag",
      "-p|--patch": "flag",
    },
    does: checkout,
    examples: [
      [
        "git checkout -b fix/readme.md origin/main",
        ["git ref create refs/heads/fix/readme.md", "git switch fix/readme.md", "git update-files"],
      ],
      ["git checkout release/1.2.x", ["git switch release/1.2.x", "git update-files"]],
      ["git checkout src", ["git discard edits src", "write -r src"]],
      ["git checkout main README.md", ["git discard edits,staged README.md", "write README.md"]],
      [
        "git checkout -B main origin/main",
        ["git ref move refs/heads/main forced", "git switch main", "git update-files"],
      ],
      ["git checkout -B fresh", ["git ref create refs/heads/fresh", "git switch fresh"]],
      ["git checkout -f main", ["git discard edits,staged .", "write -r .", "git switch main", "git update-files"]],
    ],
  }),
  switch: changing({
    options: {
      ...SWITCHING,
      "-c|--create": "text",
      "-C|--force-create": "text",
      "-f|--force|--discard-changes": "flag",
    },
    does: (call) => switchBranch(call, "--create", "--force-create"),
    examples: [["git switch -t origin/fix", ["git ref create refs/heads/fix", "git switch fix", "git update-files"]]],
  }),
  restore: changing({
    options: { "-s|--source": "text", "-S|--staged": "flag", "-W|--worktree": "flag", "--pathspec-from-file": "text" },
    does: restore,
    examples: [
      ["git restore -SW README.md", ["git discard edits,staged README.md", "write README.md"]],
      ["git restore --staged README.md", ["git index"]],
    ],
  }),
  reset: changing({
    options: each("flag", "--hard --merge --mixed --soft --keep --recurse-submodules"),
    does: reset,
    examples: [
      ["git reset --har", ["git discard edits,staged . wholesale"]],
      [
        "git reset --hard HEAD~",
        ["git discard edits,staged . wholesale", "git ref move refs/heads/main forced wholesale"],
      ],
      ["git reset --soft HEAD~", ["git ref move refs/heads/main"]],
      ["git reset -- --hard", ["git index"]],
    ],
  }),
  clean: changing({
    options: { "-n|--dry-run": "flag", "-f|--force": "flag", "-i|--interactive": "flag", "-e|--exclude": "text" },
    does: clean,
    examples: [
      ["git clean -fdn", []],
      ["git clean -fe -n", ["git discard untracked . wholesale"]],
      ["git clean -fxn --no-dry-run docs", ["git discard untracked,ignored docs wholesale"]],
      ["git clean -fn --no-dry", ["git discard untracked . wholesale"]],
    ],
  }),
  "read-tree checkout-index": changing({
    options: { "-f|--force": "flag" },
    does(call) {
      if (call.has("-u", "--force"))
        overwriteNamed(call, [], TRACKED, call.path[0] === "read-tree" ? call.operands.at(-1) : undefined);
      else state(call, call.path[0] === "read-tree" ? INDEX : FILES);
    },
  }),
  "mergetool sparse-checkout": { ...always(RECORDS, FILES), subcommands: { list: {} } },
  bisect: changing({
    subcommands: {
      "log view visualize terms": {},
      run: { ...always({ git: "switch", branch: null }, RECORDS, FILES), operands: "command" },
      "*": always({ git: "switch", branch: null }, RECORDS, FILES),
    },
  }),
  worktree: {
    options: { ...each("text", "-b -B --reason"), "-f|--force": "flag", "-d|--detach": "flag" },
    subcommands: {
      list: reading(),
      add: changing({ operands: ["write-tree", "text"], does: addWorkTree }),
      move: changing({
        operands: ["text", "create"],
        does: (call) => state(call, { git: "work-tree", how: "move", path: workTreeNamedBy(call, call.operands[0]) }),
      }),
      remove: changing({
        does(call) {
          const path = workTreeNamedBy(call, call.operands[0]);
          state(call, { git: "work-tree", how: "remove", path, ...(call.has("--force") && { forced: true }) });
        },
      }),
      prune: always({ git: "work-tree", how: "prune", path: null }),
      "*": always(RECORDS),
    },
    examples: [
      [
        "git worktree add -B fresh trees/a",
        ["write -r trees/a", "git ref create refs/heads/fresh", "git work-tree add trees/a"],
      ],
      [
        "git worktree add -B main trees/a HEAD~1",
        ["write -r trees/a", "git ref move refs/heads/main forced", "git work-tree add trees/a"],
      ],
      ["git worktree remove trees/a", ["git work-tree remove trees/a"]],
      ["git worktree remove -f trees/a", ["git work-tree remove trees/a forced"]],
    ],
  },
};
