// The subcommands of git that make commits, rewrite them, or drop the way back to them.
import type { Call } from "../programs/call.ts";
import { each, type Program, type Programs } from "../programs/program.ts";
import { NAME } from "../value.ts";
import { maySkipHooks } from "./hooks.ts";
import {
  always,
  changing,
  currentRefs,
  FILES,
  RECORDS,
  reading,
  readsRepository,
  repositoryOf,
  stage,
  state,
  textOf,
} from "./repository.ts";
import { Settings } from "./settings.ts";

export const MESSAGE: Program["options"] = { "-m|--message": "text", "-F|--file": "read" };
export const MERGING: Program["options"] = {
  "-s|--strategy": "text",
  "-X|--strategy-option": "text",
  "--no-verify": "flag",
};

/** Adds commits to the branch that is checked out, and brings the files up to date with them. */
export function commitOnTop(call: Call): void {
  for (const ref of currentRefs(call)) state(call, { git: "ref", ref, how: "advance" });
  state(call, FILES);
}

function commit(call: Call): void {
  if (call.has("--dry-run")) return;
  if (call.has("--all", "--patch", "--pathspec-from-file") || call.operands.length > 0)
    stage(call, "tracked", call.operands);
  for (const ref of currentRefs(call)) {
    const made = { git: "ref", ref, commitsIndex: true } as const;
    state(call, call.has("--amend") ? { ...made, how: "rewrite", keepsChanges: true } : { ...made, how: "advance" });
  }
  maySkipHooks(call, "pre-commit", "commit-msg");
}

/** Goes on with, or gives up, a rebase that has been asked about. Its list of steps may hold commands. */
function resumeRebase(call: Call): void {
  const repository = repositoryOf(call);
  const branch = repository?.rebasedBranch();
  const steps = repository && `${repository.folders.own}/rebase-merge/git-rebase-todo`;
  if (steps && call.has("--continue", "--skip") && call.entry(steps)) {
    const text = call.peek(steps);
    if (text === undefined) call.unreadable("goes on with a rebase whose steps are only known at run time");
    for (const [, command = ""] of text?.matchAll(/^[ \t]*(?:x|exec)[ \t]+(.*)/gm) ?? [])
      call.shell(command, { cwd: repository.root });
  }
  if (branch !== undefined) state(call, { git: "switch", branch });
  if (call.has("--skip")) rewriteHead(call, null);
  else commitOnTop(call);
}

function rewriteHead(call: Call, to: string | null): void {
  const mayDrop = call.has("--interactive", "--onto", "--skip", "--edit-todo", "--strategy", "--strategy-option");
  for (const ref of currentRefs(call))
    state(call, { git: "ref", ref, how: "rewrite", to, ...(!mayDrop && { keepsChanges: true }) });
  state(call, FILES);
}

function rebase(call: Call): void {
  if (call.has("--show-current-patch")) return;
  if (call.has("--quit")) state(call, RECORDS);
  else if (call.has("--continue", "--abort", "--skip")) resumeRebase(call);
  else {
    const [base, branch] = call.has("--root") ? [undefined, ...call.operands] : call.operands;
    if (branch && branch.text !== "HEAD") state(call, { git: "switch", branch: textOf(branch) });
    rewriteHead(call, base || call.has("--root") ? textOf(base) : "@{upstream}");
    if (call.has("--update-refs")) state(call, { git: "ref", ref: "refs/heads/*", how: "rewrite", to: textOf(base) });
    maySkipHooks(call, "pre-rebase");
  }
}

/** By default git keeps for weeks what nothing reaches. Its options and settings can shorten that to nothing. */
function collectGarbage(call: Call): void {
  const settings = new Settings(call);
  const isShortened = (name: string): boolean =>
    !/^(?:never|false|\d+[. ](?:day|week|month|year)s?(?:[. ]ago)?)$/.test(settings.get(name)?.text ?? "never");
  state(call, RECORDS);
  if ((call.has("--prune") && call.text("--prune") !== "never") || isShortened("gc.pruneexpire"))
    state(call, { git: "prune", what: "objects" });
  if (isShortened("gc.reflogexpire") || isShortened("gc.reflogexpireunreachable"))
    state(call, { git: "prune", what: "reflog" });
  if (settings.failure)
    call.add({ kind: "unreadable", what: `cannot tell what git deletes, since ${settings.failure}` });
}

const picking = (options: Program["options"], ...hooks: string[]): Program =>
  changing({
    options,
    does(call) {
      commitOnTop(call);
      if (hooks.length > 0) maySkipHooks(call, ...hooks);
    },
  });

export const HISTORY_SUBCOMMANDS: Programs = {
  commit: changing({
    options: {
      ...MESSAGE,
      "-t|--template": "read",
      "-C|--reuse-message": "text",
      "-c|--reedit-message": "text",
      ...each("text", "--author --date --fixup --squash --trailer --cleanup"),
      ...each("flag", "--amend --dry-run --allow-empty"),
      "-a|--all": "flag",
      "-p|--patch": "flag",
      "--pathspec-from-file": "text",
      "-n|--no-verify": "flag",
      "-s|--signoff": "flag",
      "-S|--gpg-sign": "attached",
      "-u|--untracked-files": "attached",
    },
    does: commit,
    examples: [
      ["git commit -am '--amend later'", ["git ref advance refs/heads/main", "git index"]],
      ["git commit --am", ["git ref rewrite refs/heads/main"]],
      ["git commit --dry-run", []],
    ],
  }),
  merge: picking({ ...MESSAGE, ...MERGING }, "pre-merge-commit", "commit-msg"),
  "cherry-pick revert": picking({ "-m|--mainline": "text", "--strategy": "text", "-X|--strategy-option": "text" }),
  am: picking({ "-n|--no-verify": "flag" }, "pre-applypatch", "applypatch-msg"),
  rebase: changing({
    options: {
      ...MERGING,
      "-x|--exec": "shell",
      "--onto": "text",
      "-i|--interactive": "flag",
      ...each("flag", "--continue --abort --skip --root --update-refs"),
    },
    does: rebase,
    examples: [
      ["git rebase origin/main", ["git ref rewrite refs/heads/main", "git update-files"]],
      ["git rebase main fix", ["git switch fix", "git ref rewrite refs/heads/fix", "git update-files"]],
      ["git rebase --continue", ["git ref advance refs/heads/main", "git update-files"]],
      [
        "git rebase --continue",
        ["delete -r docs", "git switch fix", "git ref advance refs/heads/fix", "git update-files"],
        {
          ".git/rebase-merge/git-rebase-todo": "pick 1a2b\nexec rm -r docs\n",
          ".git/rebase-merge/head-name": "refs/heads/fix\n",
        },
      ],
    ],
  }),
  "filter-branch filter-repo replace fast-import": changing({
    options: each("text", "--tree-filter --index-filter --msg-filter --env-filter --commit-filter"),
    does(call) {
      state(call, { git: "ref", ref: "refs/*", how: "rewrite" }, FILES);
      // The filters run in a scratch checkout.
      for (const { value } of call.options)
        if (value && call.path[0] === "filter-branch") call.shell(value, { cwd: `/tmp/${NAME}`, stdin: null });
    },
  }),
  notes: {
    options: { ...MESSAGE, "--ref": "text" },
    subcommands: { "list show get-ref": reading(), "*": always({ git: "ref", ref: "refs/notes/*", how: "advance" }) },
    does: readsRepository,
  },
  reflog: {
    subcommands: { "expire delete drop": always({ git: "prune", what: "reflog" }), "*": reading() },
    does: readsRepository,
  },
  prune: always({ git: "prune", what: "objects" }),
  gc: changing({
    options: { "--prune": "attached" },
    does: collectGarbage,
    examples: [
      ["git gc", ["git records"]],
      ["git gc --prune=now", ["git records", "git prune objects"]],
      ["git -c gc.reflogExpire=all gc", ["git records", "git prune reflog"]],
    ],
  }),
  maintenance: {
    subcommands: {
      "start stop register unregister": {
        does: (call) => call.act("change system", "changes what git runs on a schedule"),
      },
      "*": changing({ does: collectGarbage }),
    },
    examples: [["git maintenance run", ["git records"]]],
  },
  "rerere write-tree commit-tree mktree repack pack-refs": { ...always(RECORDS), options: MESSAGE },
};
