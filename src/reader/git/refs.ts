// The subcommands of git that make, move and delete branches, tags and stashes.
import { BRANCHES } from "../../core/git-effect.ts";
import { isWithin } from "../../core/scope/paths.ts";
import type { Call } from "../programs/call.ts";
import { each, type Program, type Programs } from "../programs/program.ts";
import { derive, literal, NAME, type Value } from "../value.ts";
import { MESSAGE } from "./history.ts";
import {
  changesRepository,
  changing,
  currentBranches,
  currentRefs,
  FILES,
  pathsOf,
  pinned,
  RECORDS,
  reading,
  readsRepository,
  refOf,
  resetBranch,
  state,
  textOf,
  workTreeOf,
} from "./repository.ts";
import { expectSetting } from "./settings.ts";

/** Prints the branch that is checked out, so that `git push origin "$(git branch --show-current)"` names it. */
export function printBranch(call: Call): void {
  const [branch, ...others] = currentBranches(call);
  call.print(`${(others.length === 0 && branch) || NAME}\n`);
}

/** A branch that starts at a remote's, such as `origin/main`, has that as its upstream. */
export function expectUpstream(call: Call, branch: Value | string, upstream: Value | undefined): void {
  const [, remote, name] = /^(?:(?:refs\/)?remotes\/)?([^/]+)\/(.+)/.exec(upstream?.text ?? "") ?? [];
  if (!upstream || remote === undefined || call.has("--no-track")) return;
  expectSetting(
    call,
    `branch.${typeof branch === "string" ? branch : branch.text}.merge`,
    derive(upstream, BRANCHES + name),
  );
}

/** Creates a branch, or with `resets` also moves one that is there. */
export function makeBranch(call: Call, name: Value, start: Value | undefined, resets: boolean): void {
  const to = start ? textOf(start) : "HEAD";
  if (resets) resetBranch(call, name, to);
  else state(call, { git: "ref", ref: refOf(BRANCHES, name), how: "create", to });
  expectUpstream(call, name, start);
}

function renameBranch(call: Call, keepsOld: boolean): void {
  const [name, given] = call.operands.toReversed();
  const current = currentBranches(call);
  for (const old of given ? [textOf(given)] : current) {
    if (!name || old === name.text) continue;
    makeBranch(call, name, literal(old ?? NAME), call.has("-M", "-C", "--force"));
    if (keepsOld) continue;
    state(call, { git: "ref", ref: old ? BRANCHES + old : null, how: "delete" });
    if (current.includes(old)) state(call, { git: "switch", branch: textOf(name) });
  }
}

function deleteRefs(call: Call, folder: string, forced: boolean): void {
  for (const name of call.operands)
    state(call, { git: "ref", ref: refOf(folder, name), how: "delete", ...(forced && { forced }) });
}

const LISTING: Program["options"] = {
  "-l|--list": "flag",
  ...each("text", "--contains --no-contains --merged --no-merged --sort --format --points-at"),
};

const onlyLists = (call: Call): boolean =>
  call.operands.length === 0 ||
  call.has("--list", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at");

function branch(call: Call): void {
  const [name, start] = call.operands;
  const setsUpstream = call.has("--set-upstream-to", "--unset-upstream", "--edit-description");
  const deletes = call.has("--delete", "-D");
  if (call.has("--show-current")) printBranch(call);
  if (onlyLists(call) && !setsUpstream) {
    readsRepository(call);
    return;
  }
  changesRepository(call);
  const forced = call.has("-D", "--force");
  if (deletes) deleteRefs(call, call.has("--remotes") ? "refs/remotes/" : BRANCHES, forced);
  else if (call.has("--move", "-M", "--copy", "-C")) renameBranch(call, call.has("--copy", "-C"));
  else if (name && !setsUpstream) makeBranch(call, name, start, forced);
  else {
    state(call, RECORDS);
    for (const each of name ? [name] : currentBranches(call))
      expectUpstream(call, each ?? NAME, call.value("--set-upstream-to"));
  }
}

function tag(call: Call): void {
  if (onlyLists(call) || call.has("--verify")) {
    readsRepository(call);
    return;
  }
  changesRepository(call);
  const [name, start] = call.operands;
  const made = { git: "ref", ref: refOf("refs/tags/", name), to: start ? textOf(start) : "HEAD" } as const;
  if (call.has("--delete")) deleteRefs(call, "refs/tags/", true);
  else
    state(
      call,
      call.has("--force")
        ? { ...made, how: "move", to: pinned(call, made.to), forced: true }
        : { ...made, how: "create" },
    );
}

function updateRef(call: Call): void {
  const [name, to] = call.operands;
  for (const ref of name?.text === "HEAD" && !call.has("--no-deref") ? currentRefs(call) : [textOf(name)]) {
    state(
      call,
      call.has("-d")
        ? { git: "ref", ref, how: "delete", forced: true }
        : { git: "ref", ref, how: "move", to: pinned(call, textOf(to)), forced: true },
    );
  }
}

function symbolicRef(call: Call): void {
  const [name, target] = call.operands;
  if (!target && !call.has("--delete")) {
    readsRepository(call);
    if (name?.text === "HEAD" && call.has("--short")) printBranch(call);
    return;
  }
  changesRepository(call);
  if (name?.text === "HEAD") state(call, { git: "switch", branch: textOf(target)?.replace(BRANCHES, "") ?? null });
  else state(call, { git: "ref", ref: textOf(name), how: "move", to: textOf(target) });
}

/** Which stash a word such as `stash@{2}` or `2` names. Without one it is the newest. */
function entryOf(word: Value | undefined): number | null {
  const [match, long, short] = /^(?:(?:refs\/)?stash(?:@\{(\d+)\})?|(\d+))$/.exec(word?.text ?? "stash") ?? [];
  return match === undefined ? null : Number(long ?? short ?? 0);
}

function pushStash(call: Call): void {
  const takesAll =
    !call.has("--keep-index", "--patch", "--staged", "--pathspec-from-file") &&
    (call.path[1] === "save" || call.operands.length === 0);
  const untracked = call.has("--include-untracked", "--all") ? (["untracked"] as const) : [];
  if (call.has("--all")) stashesGuard(call);
  const ignored = call.has("--all") ? (["ignored"] as const) : [];
  state(
    call,
    { git: "stash", how: "push", ...(takesAll && { takes: ["edits", "staged", ...untracked, ...ignored] }) },
    FILES,
  );
}

/** With `--all`, a stash takes ignored files away too, and Vanta's own are among them. */
function stashesGuard(call: Call): void {
  const folder = `${workTreeOf(call)}/.vanta`;
  const isTaken = pathsOf(call, call.path[1] === "save" ? [] : call.operands)?.some(
    ({ path, glob }) => !glob && isWithin(folder, path),
  );
  if (isTaken && call.entry(folder)) call.touch(folder, { kind: "delete", how: "move", recursive: true });
}

function applyStash(call: Call, word: Value | undefined, takesOff: boolean): void {
  const entry = entryOf(word);
  state(call, { git: "stash", how: "apply", entry }, FILES);
  if (takesOff) state(call, { git: "stash", how: "pop", entry });
}

export const REF_SUBCOMMANDS: Programs = {
  branch: {
    options: {
      ...LISTING,
      "-d|--delete": "flag",
      "-f|--force": "flag",
      "-m|--move": "flag",
      "-c|--copy": "flag",
      "-r|--remotes": "flag",
      "-u|--set-upstream-to": "text",
    },
    aliases: { "-d -f": ["-D"], "-m -f": ["-M"], "-c -f": ["-C"] },
    does: branch,
    examples: [
      ["git branch -a --contains HEAD", []],
      ["git branch -d old", ["git ref delete refs/heads/old"]],
      ["git branch --delete --force old", ["git ref delete refs/heads/old forced"]],
      [
        "git branch -M trunk",
        ["git ref create refs/heads/trunk", "git ref delete refs/heads/main", "git switch trunk"],
      ],
      ["git branch -M main", []],
      ["git branch -M old main", ["git ref move refs/heads/main forced", "git ref delete refs/heads/old"]],
    ],
  },
  tag: {
    options: {
      ...MESSAGE,
      ...LISTING,
      "-d|--delete": "flag",
      "-f|--force": "flag",
      "-v|--verify": "flag",
      "-u|--local-user": "text",
    },
    does: tag,
    examples: [
      ["git tag -l 'v*'", []],
      ["git tag -am first v1", ["git ref create refs/tags/v1"]],
      ["git tag -d v1", ["git ref delete refs/tags/v1 forced"]],
    ],
  },
  "update-ref": changing({ options: { "-m": "text" }, does: updateRef }),
  "symbolic-ref": { options: { "-m": "text", "-d|--delete": "flag" }, does: symbolicRef },
  stash: {
    options: {
      "-m|--message": "text",
      "-u|--include-untracked": "flag",
      "-a|--all": "flag",
      "-k|--keep-index": "flag",
      "-p|--patch": "flag",
      "-S|--staged": "flag",
    },
    subcommands: {
      "list show": reading(),
      "apply pop": changing({ does: (call) => applyStash(call, call.operands[0], call.path[1] === "pop") }),
      branch: changing({
        does(call) {
          const [name = literal(NAME), stash] = call.operands;
          makeBranch(call, name, literal(NAME), false);
          state(call, { git: "switch", branch: textOf(name) });
          applyStash(call, stash, true);
        },
      }),
      drop: changing({ does: (call) => state(call, { git: "stash", how: "drop", entry: entryOf(call.operands[0]) }) }),
      clear: changing({ does: (call) => state(call, { git: "stash", how: "clear" }) }),
      create: changing({ does: (call) => state(call, RECORDS) }),
      store: changing({ does: (call) => state(call, { git: "stash", how: "push" }) }),
      "push save": changing({ does: pushStash }),
      "*": changing({ does: pushStash }),
    },
    does(call) {
      changesRepository(call);
      pushStash(call);
    },
    examples: [
      ["git stash -u", ["git stash push", "git update-files"]],
      ["git stash pop 2", ["git stash apply 2", "git update-files", "git stash pop 2"]],
      ["git stash drop 'stash@{1}'", ["git stash drop 1"]],
    ],
  },
};
