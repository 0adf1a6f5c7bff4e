import type { Call } from "../programs/call.ts";
import { move } from "../programs/core/copy.ts";
import { applyDiff } from "../programs/core/editors.ts";
import { guess } from "../programs/guess.ts";
import { each, type Program, type Programs } from "../programs/program.ts";
import { BELOW, derive, globbed, NAME, unknown } from "../value.ts";
import { REMOTE_SUBCOMMANDS, TRANSPORT } from "./remotes.ts";
import { changesRepository, changing, reading, readsRepository, resetsBranch, signs } from "./repository.ts";
import { aliasOrExtension, config, givenSettings, judgeSetting } from "./settings.ts";
import { WORK_TREE_SUBCOMMANDS } from "./work-tree.ts";

const MESSAGE: Program["options"] = { "-m --message": "text", "-F --file": "read" };
const LOG: Program["options"] = {
  ...each(
    "text",
    "-n -S -G -L -I --grep --author --committer --since --until --after --before --format --date --diff-filter",
  ),
  "--output": "write",
  "--name-only": "flag",
  "--extcmd": "shell",
};

/** Revisions and pathspecs. Most name nothing on disk, but `HEAD:.env` and `../other` do count. */
function readsOperands(call: Call): void {
  for (const operand of call.operands) {
    if (!/^:[!^(]/.test(operand.text))
      guess(call, operand.text.includes(":") ? derive(operand, operand.text.replace(/^[^:]*:/, "")) : operand, "read");
  }
}

const printsNames = (call: Call): void => call.print(`${BELOW}/${NAME}\n`);

/** `git branch -M main`, on main, changes nothing. */
const namesItself = (call: Call): boolean =>
  call.operands.length === 1 && call.peek(`${call.world.root}/.git/HEAD`) === `ref: refs/heads/${call.words[0]}\n`;

/** A subcommand that lists when it has no operand, and else changes the repository. */
const listsOrChanges = (call: Call): void =>
  call.operands.length === 0 || call.has("-l", "--list") ? readsRepository(call) : changesRepository(call);

const SUBCOMMANDS: Programs = {
  "log show diff shortlog whatchanged blame annotate diff-tree diff-index diff-files range-diff difftool cat-file":
    reading({
      options: LOG,
      does(call) {
        if (call.has("--no-index")) for (const path of call.operands) call.read(path, true);
        else if (call.path[0] === "log" && !call.has("-p", "-u", "--patch", "-L", "-G", "-S"))
          for (const path of call.operands.slice(call.dashes ?? Infinity)) call.list(path);
        else readsOperands(call);
        if (call.has("--name-only")) printsNames(call);
      },
      examples: [
        ["git log --grep /etc/passwd -n 3 main..HEAD", []],
        ["git show HEAD:.env", "secret-read"],
        ["git diff --output=../changes.diff", ["write ~/work/changes.diff"]],
        ["git -C ../other log", ["read ~/work/other"]],
      ],
    }),
  "status describe name-rev for-each-ref show-ref show-branch cherry count-objects fsck verify-commit verify-tag verify-pack check-ignore check-attr check-ref-format merge-tree var version help patch-id":
    reading(),
  "ls-files ls-tree": reading({
    does: (call) => (call.path[0] === "ls-files" || call.has("--name-only")) && printsNames(call),
  }),
  "rev-parse rev-list merge-base": reading({
    does(call) {
      const isOurs =
        call.frame.cwd === call.world.root || (call.frame.cwd.startsWith(`${call.world.root}/`) && !call.entry(".git"));
      if (call.has("--show-toplevel")) call.print(isOurs ? `${call.world.root}\n` : unknown("the top of a repository"));
      else if (call.has("--git-dir", "--git-common-dir"))
        call.print(isOurs ? `${call.world.root}/.git\n` : unknown("a .git folder"));
      else if (!call.options.some(({ names }) => /^--(show|git|absolute|sq)/.test(names[0] ?? "")))
        call.print(`${NAME}\n`);
    },
    examples: [['rm -rf "$(git rev-parse --show-toplevel)"', "mass-deletion"]],
  }),
  grep: reading({
    options: {
      ...each("text", "-e -A -B -C -m"),
      "-f": "read",
      "-O --open-files-in-pager": "attached",
      "-l --name-only": "flag",
    },
    does(call) {
      for (const pager of call.values("-O")) call.shell(pager);
      call.operands.splice(0, call.has("-e", "-f") ? 0 : 1);
      readsOperands(call);
      if (call.has("-l")) printsNames(call);
    },
  }),
  "archive format-patch": reading({
    options: { "-o --output --output-directory": "write", "--remote": "url", ...TRANSPORT },
  }),
  bundle: reading({ subcommands: { create: { operands: ["write", "text"] }, "*": {} } }),
  "add stage hash-object": changing({ does: readsOperands }),
  commit: changing({
    options: {
      ...MESSAGE,
      "-t --template": "read",
      "-C -c --author --date --fixup --squash --trailer": "text",
      "--amend": "flag",
      "-S -u": "attached",
    },
    does: (call) => call.has("--amend") && call.act("change history", "amends the last commit"),
    examples: [
      ["git commit -am '--amend later'", []],
      ["git commit --am", "history-rewrite"],
    ],
  }),
  "merge cherry-pick revert am notes rerere mergetool sparse-checkout update-index write-tree commit-tree mktree repack pack-refs symbolic-ref":
    changing({ options: { ...MESSAGE, "-s -X": "text" } }),
  init: {
    options: { "-b --initial-branch": "text", "--template": "read-tree" },
    operands: "create",
    does: (call) => call.operands.length > 0 || changesRepository(call),
  },
  apply: changing({
    options: { "-p": "text", "--directory": "folder", "--exclude --include": "text" },
    does(call) {
      const diffs = call.operands.length > 0 ? call.operands.map((file) => call.read(file)) : [call.stdin ?? unknown()];
      if (call.has("--check", "--stat", "--numstat", "--cached") && !call.has("--apply")) return;
      for (const diff of diffs) applyDiff(call, diff, Number(call.text("-p") ?? 1));
    },
  }),
  mv: changing({ does: move }),
  rm: changing({
    options: { "--cached": "flag", "-n --dry-run": "flag" },
    does(call) {
      if (call.has("--cached", "-n")) return;
      for (const path of call.operands) call.delete(globbed(path), call.has("-r"));
    },
    examples: [
      ["git rm -r --cached src", []],
      ["git rm -rn --no-dry-run src", "bulk-delete"],
      ["git rm 'docs/*.md'", "bulk-delete"],
    ],
  }),
  stash: {
    options: MESSAGE,
    subcommands: {
      "list show": reading(),
      "drop clear": changing({ act: ["change work", "drops stashed work {}"] }),
      "*": changing(),
    },
    does: changesRepository,
  },
  branch: {
    options: {
      "-d --delete": "flag",
      "-f --force": "flag",
      ...each("text", "--contains --merged --no-merged --sort --format --points-at -u"),
    },
    does(call) {
      listsOrChanges(call);
      if (call.has("--show-current")) call.print(`${NAME}\n`);
      if (call.has("-D", "-f")) call.act("change work", `drops the branch ${call.shown}, merged or not`);
      else if (call.has("-M", "-C") && !namesItself(call)) resetsBranch(call, call.operands.at(-1));
    },
    examples: [
      ["git branch -d old", "allow"],
      ["git branch --delete --force old", "discard-work"],
      ["git branch -M trunk", "allow"],
      ["git branch -M main", "allow"],
      ["git branch -M old main", "discard-work"],
      ["git branch -M main", "discard-work", { ".git/HEAD": "ref: refs/heads/fix\n" }],
    ],
  },
  tag: {
    options: {
      ...MESSAGE,
      "-d --delete": "flag",
      "-f --force": "flag",
      ...each("text", "--contains --sort --format --points-at"),
    },
    does(call) {
      listsOrChanges(call);
      if (call.has("-d", "-f")) call.act("change work", `drops or moves the tag ${call.shown}`);
    },
  },
  rebase: changing({
    options: { "-x --exec": "shell", "--onto -s -X": "text" },
    does: (call) =>
      call.has("--abort", "--quit", "--show-current-patch") ||
      call.act("change history", "rewrites history by a rebase"),
  }),
  "filter-branch filter-repo replace fast-import": changing({
    options: each("text", "--tree-filter --index-filter --msg-filter --env-filter --commit-filter"),
    act: ["change history", "rewrites the repository's history"],
    does(call) {
      // The filters run in a scratch checkout.
      for (const { value } of call.options)
        if (value && call.path[0] === "filter-branch") call.shell(value, { cwd: `/tmp/${NAME}`, stdin: null });
    },
  }),
  "update-ref": changing({
    does: (call) => call.act("change work", `${call.has("-d") ? "deletes" : "moves"} the ref ${call.shown}`),
  }),
  reflog: {
    subcommands: {
      "expire delete drop": changing({
        act: ["change work", "drops reflog entries, the way back to lost commits"],
      }),
      "*": reading(),
    },
    does: readsRepository,
  },
  prune: changing({ act: ["change work", "deletes unreachable commits for good"] }),
  gc: changing({
    does: (call) => call.has("--prune") && call.act("change work", "deletes unreachable commits for good"),
  }),
  bisect: changing({ subcommands: { run: { operands: "command" }, "*": {} } }),
  worktree: {
    options: { "-b --reason": "text", "-B": "text", "-f --force": "flag" },
    subcommands: {
      list: reading(),
      add: changing({ operands: ["write-tree", "text"], does: (call) => resetsBranch(call, call.value("-B")) }),
      move: changing({ operands: ["text", "create"] }),
      remove: changing({
        does: (call) =>
          call.has("-f") && call.act("change work", `removes the work tree ${call.shown}, with its uncommitted work`),
      }),
      "*": changing(),
    },
    examples: [
      ["git worktree add -B fresh trees/a", "allow"],
      ["git worktree add -B main trees/a HEAD~1", "discard-work"],
      ["git worktree remove trees/a", "allow"],
      ["git worktree remove -f trees/a", "discard-work"],
    ],
  },
  maintenance: {
    subcommands: {
      "start stop register unregister": { act: ["change system", "changes what git runs on a schedule"] },
      "*": changing(),
    },
    examples: [
      ["git maintenance run", "allow"],
      ["git maintenance start", "system-change"],
    ],
  },
  ...WORK_TREE_SUBCOMMANDS,
  ...REMOTE_SUBCOMMANDS,
  config,
  "*": { syntax: "none", does: aliasOrExtension },
};

export const GIT: Programs = {
  "git-reset git-clean git-push git-checkout git-filter-repo git-lfs": {
    syntax: "none",
    does: (call) => call.print(call.run(["git", call.name.slice(4), ...call.args])),
    examples: [
      ["git-reset --soft HEAD~1", "allow"],
      ["git-reset --hard", "discard-all-work"],
    ],
  },
  git: {
    options: { "-C": "folder", ...each("text", "-c --config-env --namespace --git-dir --work-tree") },
    ownOptions: true,
    before(call) {
      if (/^(commit|tag|merge|rebase|cherry-pick|revert)$/.test(call.path[0] ?? "")) signs(call);
      if (call.options.length === 0 && call.frame.variables.size === 0) return;
      for (const [name, value] of givenSettings(call)) judgeSetting(call, name, value, false);
      if (call.value("--exec-path")) call.act("change startup", "makes git run its subcommands from another folder");
    },
    subcommands: SUBCOMMANDS,
  },
};
