// The subcommands of git that can overwrite uncommitted work.

import type { Call } from "../programs/call.ts";
import type { Programs } from "../programs/program.ts";
import { ANY, derive, globbed, known, literal, NAME, show, type Value } from "../value.ts";
import { changing, isBranch, resetsBranch } from "./repository.ts";

/** Overwrites uncommitted changes to these paths. */
function discard(call: Call, paths: readonly Value[]): void {
  for (const path of paths)
    call.write(globbed(derive(path, path.text.replace(/^:\/$|^\*$/, "."))), { recursive: true });
  call.act(
    "change work",
    `discards the uncommitted changes to ${paths.map(show).slice(0, 5).join(", ") || "tracked files"}`,
  );
}

/** `git checkout X` switches to a branch or overwrites a file, whichever X is. */
function isPath(call: Call, word: Value): boolean {
  const text = known(word);
  if (text === undefined || word.pattern !== undefined) return word.text !== NAME;
  const looksLikeOne = call.entry(word, false) !== undefined || /^[.:]|\*|\/$|[^\d.]\.[a-zA-Z]{1,10}$/.test(text);
  return looksLikeOne && (text[0] === "." || !isBranch(call, text));
}

function checkout(call: Call): void {
  const { operands, dashes } = call;
  const [first] = operands;
  const makesBranch = call.has("-b", "-B", "--orphan", "-t");
  resetsBranch(call, call.value("-B"));
  const paths = operands.slice(
    dashes ?? (first && !makesBranch && (call.has("--ours", "--theirs") || isPath(call, first)) ? 0 : 1),
  );
  if (paths.length === 1 && paths[0]?.text === ANY && dashes === undefined && operands.length === 1) {
    call.unreadable(`checks out ${show(paths[0])}, which may be a branch or a file`);
  } else if (paths.length > 0) discard(call, paths);
  else if (call.has("-f", "-p", "--pathspec-from-file")) discard(call, [literal(".")]);
}

export const WORK_TREE_SUBCOMMANDS: Programs = {
  checkout: changing({
    options: { "-b --orphan": "text", "-B": "text", "-f --force": "flag", "-t --track": "flag", "-p --patch": "flag" },
    does: checkout,
    examples: [
      ["git checkout -b fix/readme.md origin/main", []],
      ["git checkout release/1.2.x", []],
      ["git checkout src", ["write -r src", "discard-work"]],
      ["git checkout main README.md", ["write README.md", "discard-work"]],
      ["git checkout -B main origin/main", "discard-work"],
      ["git checkout -B fresh", []],
      ["git checkout -f main", "discard-work"],
    ],
  }),
  switch: changing({
    options: { "-c --create": "text", "-C --force-create": "text", "-f --force --discard-changes": "flag" },
    does(call) {
      resetsBranch(call, call.value("-C"));
      if (call.has("-f")) discard(call, [literal(".")]);
    },
  }),
  restore: changing({
    options: { "-s --source": "text", "-S --staged": "flag", "-W --worktree": "flag" },
    does: (call) => (call.has("-W") || !call.has("-S")) && discard(call, call.operands),
    examples: [["git restore -SW README.md", ["write README.md", "discard-work"]]],
  }),
  reset: changing({
    options: { "--hard": "flag", "--merge": "flag" },
    does(call) {
      if (call.has("--hard"))
        call.act("destroy work", "discards all uncommitted work; git reset --keep or git stash -u would keep it");
      else if (call.has("--merge")) discard(call, [literal(".")]);
      else if (
        !call.has("--soft", "--mixed", "--keep") &&
        call.words.slice(0, call.dashes).some((word) => word[0] === ANY)
      ) {
        call.unreadable("resets with a word that is only known at run time, and may be --hard");
      }
    },
    examples: [
      ["git reset --har", "discard-all-work"],
      ["git reset -- --hard", "allow"],
    ],
  }),
  clean: changing({
    options: { "-n --dry-run": "flag", "-f --force": "flag", "-e --exclude": "text" },
    does(call) {
      if (call.has("-n")) return;
      call.act(
        call.has("-f") ? "destroy work" : "change work",
        "deletes untracked files for good; git stash -u would keep them",
      );
    },
    examples: [
      ["git clean -fdn", "allow"],
      ["git clean -fe -n", "discard-all-work"],
      ["git clean -fn --no-dry-run", "discard-all-work"],
      ["git clean -fn --no-dry", "discard-all-work"],
    ],
  }),
  "read-tree checkout-index": changing({
    does: (call) => call.has("-u", "-f", "--force") && discard(call, [literal(".")]),
  }),
};
