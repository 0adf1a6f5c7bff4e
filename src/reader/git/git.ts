// The table of git, with the subcommands that only read or that change the index.
import type { Call } from "../programs/call.ts";
import { guess } from "../programs/guess.ts";
import { each, type Program, type Programs } from "../programs/program.ts";
import { move } from "../programs/readers/copy.ts";
import { applyDiff } from "../programs/readers/editors.ts";
import { BELOW, derive, globbed, NAME, unknown } from "../value.ts";
import { HISTORY_SUBCOMMANDS } from "./history.ts";
import { printsArchive, printsEdits, printsRevision } from "./printed.ts";
import { printBranch, REF_SUBCOMMANDS } from "./refs.ts";
import { REMOTE_SUBCOMMANDS, TRANSPORT } from "./remotes.ts";
import {
  changesRepository,
  changing,
  expectWorkTree,
  INDEX,
  RECORDS,
  reading,
  repositoryOf,
  stage,
  state,
} from "./repository.ts";
import { aliasOrExtension, config, givenSettings, judgeSetting, signs } from "./settings.ts";
import { WORK_TREE_SUBCOMMANDS } from "./work-tree.ts";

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

/** What `--git-path` looks up in the folder that all work trees share. */
const SHARED_RECORDS = /^(?:hooks|config|objects|refs|packed-refs|info|worktrees)(?:\/|$)/;

function printsPlace(call: Call): void {
  const { root, folders } = repositoryOf(call) ?? {};
  const record = call.value("--git-path");
  const isShared = call.has("--git-common-dir") || SHARED_RECORDS.test(record?.text ?? "");
  const folder = call.has("--show-toplevel") ? root : isShared ? folders?.common : folders?.own;
  if (folder === undefined) call.print(unknown("a folder of the repository"));
  else call.print(record ? derive(record, `${folder}/${record.text}\n`) : `${folder}\n`);
}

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
        else if (call.path[0] === "diff") printsEdits(call);
        else if (call.path[0] === "show" || call.path[0] === "cat-file") printsRevision(call);
      },
      examples: [
        ["git log --grep /etc/passwd -n 3 main..HEAD", []],
        ["git show HEAD:.env", ["read .env"]],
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
    options: { "--git-path": "text" },
    does(call) {
      if (call.has("--show-toplevel", "--git-dir", "--absolute-git-dir", "--git-common-dir", "--git-path"))
        printsPlace(call);
      else if (call.has("--abbrev-ref") && call.words.join() === "HEAD") printBranch(call);
      else if (!call.options.some(({ names }) => names.some((name) => /^--(show|git|sq)/.test(name))))
        call.print(`${NAME}\n`);
    },
    examples: [
      ['rm -rf "$(git rev-parse --show-toplevel)"', ["delete -r ."]],
      ['cat "$(git rev-parse --git-path MERGE_MSG)"', ["read .git/MERGE_MSG"]],
    ],
  }),
  grep: reading({
    options: {
      ...each("text", "-e -A -B -C -m"),
      "-f": "read",
      "-O|--open-files-in-pager": "attached",
      "-l|--name-only|--files-with-matches": "flag",
    },
    does(call) {
      for (const pager of call.values("-O")) call.shell(pager);
      call.operands.splice(0, call.has("-e", "-f") ? 0 : 1);
      readsOperands(call);
      if (call.has("-l")) printsNames(call);
    },
  }),
  "archive format-patch": reading({
    options: { "-o|--output": "write", "--output-directory": "write", "--remote": "url", ...TRANSPORT },
    does: (call) => call.path[0] === "archive" && printsArchive(call),
  }),
  bundle: reading({ subcommands: { create: { operands: ["write", "text"] }, "*": {} } }),
  "add|stage": changing({
    options: { "-A|--all": "flag", "-f|--force": "flag", "-u|--update": "flag", "-n|--dry-run": "flag" },
    does(call) {
      readsOperands(call);
      if (call.has("--dry-run")) return;
      stage(call, call.has("--update") ? "tracked" : call.has("--force") ? "ignored" : "untracked", call.operands);
    },
    examples: [["git add -A", ["git index"]]],
  }),
  "hash-object": changing({
    does(call) {
      readsOperands(call);
      if (call.has("-w")) state(call, RECORDS);
    },
  }),
  "update-index": changing({
    does: (call) => (call.has("--add") ? stage(call, "ignored", call.operands) : state(call, INDEX)),
  }),
  init: {
    options: { "-b|--initial-branch": "text", "--template": "read-tree" },
    operands: "create",
    does(call) {
      const [folder = "."] = call.operands;
      expectWorkTree(call, folder);
      if (folder === ".") changesRepository(call);
      else call.chdir(folder);
      state(call, RECORDS);
    },
  },
  apply: changing({
    options: { "-p": "text", "--directory": "folder", ...each("text", "--exclude --include"), "-3|--3way": "flag" },
    does(call) {
      const diffs = call.operands.length > 0 ? call.operands.map((file) => call.read(file)) : [call.stdin ?? unknown()];
      if (call.has("--check", "--stat", "--numstat") && !call.has("--apply")) return;
      if (call.has("--cached", "--index", "--3way")) state(call, INDEX);
      if (!call.has("--cached")) for (const diff of diffs) applyDiff(call, diff, Number(call.text("-p") ?? 1));
    },
  }),
  mv: changing({
    options: { "-f|--force": "flag" },
    does(call) {
      move(call);
      state(call, INDEX);
    },
  }),
  rm: changing({
    options: { "--cached": "flag", "-n|--dry-run": "flag", "-f|--force": "flag" },
    does(call) {
      if (call.has("--dry-run")) return;
      if (!call.has("--cached")) for (const path of call.operands) call.delete(globbed(path), call.has("-r"));
      state(call, INDEX);
    },
    examples: [
      ["git rm -r --cached src", ["git index"]],
      ["git rm -rn --no-dry-run src", ["delete -r src", "git index"]],
      ["git rm 'docs/*.md'", ["delete docs/*.md", "git index"]],
    ],
  }),
  ...HISTORY_SUBCOMMANDS,
  ...REF_SUBCOMMANDS,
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
      ["git-reset --soft HEAD~1", ["git ref move refs/heads/main"]],
      ["git-reset --hard", ["git discard edits,staged . wholesale"]],
    ],
  },
  git: {
    options: { "-C": "folder", ...each("text", "-c --config-env --namespace --git-dir --work-tree") },
    ownOptions: true,
    aliases: { "stash push": ["stash $"] },
    before(call) {
      if (/^(commit|tag|merge|rebase|cherry-pick|revert)$/.test(call.path[0] ?? "")) signs(call);
      if (call.options.length === 0 && call.frame.variables.size === 0) return;
      for (const [name, value] of givenSettings(call)) judgeSetting(call, name, value, false);
      if (call.env("GIT_CONFIG_PARAMETERS"))
        call.act("change startup", "gives git settings that are not read, which can run programs");
      if (call.value("--exec-path")) call.act("change startup", "makes git run its subcommands from another folder");
    },
    subcommands: SUBCOMMANDS,
  },
};
