// Git is the judge of what git does: random commands run in throwaway repositories, and all that they change was predicted.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/scratch.ts";
import { changesWorkTree } from "../../core/git-effect.ts";
import { matchesGlob } from "../../core/scope/glob.ts";
import { isWithin } from "../../core/scope/paths.ts";
import { localWorld } from "../../platform/world.ts";
import { assess } from "../assess.ts";

const WORDS = {
  BRANCH: ["main", "fix", "next"],
  REV: ["HEAD", "HEAD~1", "main", "fix", "origin/main", "v1"],
  PATH: ["a.txt", "src", "src/b.txt", "new.txt", ".", "'*.txt'", ":/"],
  MODE: ["simple", "current", "upstream", "matching"],
  TREE: ["trees/one", "trees/two"],
};

const COMMANDS = `
  add PATH | add -A | commit -m x | commit -am x | commit -a --amend -m y | rm -f --cached a.txt | rm -f src/b.txt
  mv a.txt moved.txt | restore PATH | restore --staged PATH | restore -SW PATH | restore -s REV PATH
  checkout BRANCH | checkout - | checkout -b BRANCH | checkout -B BRANCH REV | checkout -b BRANCH origin/main
  checkout -- PATH | checkout REV -- PATH | checkout -f BRANCH | checkout --detach | checkout -t origin/next
  switch BRANCH | switch -c BRANCH | switch -C BRANCH REV | switch -f BRANCH | -C src checkout -f
  reset | reset REV | reset --soft REV | reset --hard | reset --hard REV | reset --keep REV | reset --merge | reset REV -- PATH
  clean -f | clean -fd | clean -fdx | clean -fX | clean -f PATH | clean -fd -e new.txt | clean -n | -C src clean -fd
  stash | stash -u | stash push PATH | stash pop | stash apply | stash drop | stash clear | stash list | stash branch BRANCH
  branch BRANCH | branch -d BRANCH | branch -D BRANCH | branch -f BRANCH REV | branch -m BRANCH | branch -M BRANCH BRANCH
  branch -u origin/main | branch -a | tag v1 | tag -f v1 REV | tag -d v1 | update-ref refs/heads/BRANCH REV
  merge --no-edit BRANCH | merge --squash BRANCH | cherry-pick REV | revert --no-edit HEAD | rebase REV | rebase REV BRANCH
  fetch | fetch origin BRANCH:BRANCH | fetch origin +BRANCH:BRANCH | pull --no-rebase --no-edit | pull --rebase
  push | push origin | push -u origin HEAD | push origin BRANCH | push origin HEAD:BRANCH | push -f origin BRANCH:BRANCH
  push --all | push --tags | push origin v1 | push origin :next | push origin -d fix | push --force-with-lease | push origin :
  -c push.default=MODE push | -c push.default=MODE push origin BRANCH | config push.default MODE
  worktree add TREE | worktree add -b BRANCH TREE | worktree remove TREE | worktree remove -f TREE | status | gc -q`
  .trim()
  .split(/\s*[|\n]\s*/);

const FILES = ["a.txt", "src/b.txt", "new.txt", "src/new.txt", "extra/c.txt", "local.cfg"];

function randomOf(seed: number) {
  let state = seed;
  const pick = (choices) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return choices[(state >>> 8) % choices.length];
  };
  return {
    pick,
    command: () => `git ${pick(COMMANDS).replace(/BRANCH|REV|PATH|MODE|TREE/g, (word) => pick(WORDS[word]))}`,
  };
}

function repositoryWithRemote() {
  const place = scratch({ "a.txt": "a\n", "src/b.txt": "b\n", ".gitignore": "local.cfg\ntrees/\n" });
  onTestFinished(() => place.remove());
  const sh = (script) => spawnSync("sh", ["-c", script], { cwd: place.root, env: place.env, encoding: "utf8" }).stdout;
  sh(`git config user.name test; git config user.email test@example.com; git init -q --bare ../remote.git
    git remote add origin ../remote.git; git commit -q --allow-empty -m two; git push -qu origin main main:next; git branch fix`);
  return { ...place, sh };
}

function filesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name === ".git") return [];
    return entry.isDirectory() ? filesIn(path) : [[path, readFileSync(path, "utf8")]];
  });
}

function snapshotOf({ root, sh }) {
  const refs = "for-each-ref --format='%(refname) %(objectname)'";
  const [index, head, local, remote, stashes, workTrees] = sh(
    `git ls-files -s; echo =; git symbolic-ref -q HEAD; echo =; git ${refs}; echo =; git -C ../remote.git ${refs}; echo =
    cat .git/logs/refs/stash; echo =; ls .git/worktrees`,
  ).split(/^=\n/m);
  const byName = (lines) => new Map(lines.split("\n").map((line) => line.split(" ")));
  return {
    index,
    head: head.trim(),
    refs: byName(local),
    remote: byName(remote),
    stashes,
    workTrees,
    files: new Map(filesIn(root)),
  };
}

const differing = (before, after) =>
  [...new Set([...before.keys(), ...after.keys()])].filter((key) => before.get(key) !== after.get(key));

/** The changes for which there is no effect. */
function unpredicted(effects, before, after) {
  const git = effects.filter(({ kind }) => kind === "git");
  const has = (...kinds) => git.some((effect) => kinds.includes(effect.git));
  const names = (kind, ref) =>
    git.some((effect) => effect.git === kind && (effect.ref === null || matchesGlob(effect.ref, ref)));
  const switchesTo = (ref) =>
    git.some((effect) => effect.git === "switch" && (effect.branch === null || ref === `refs/heads/${effect.branch}`));
  const refIsPredicted = (ref) =>
    names("ref", ref) ||
    (ref === "refs/stash" && has("stash")) ||
    (ref.startsWith("refs/remotes/") && has("fetch", "push")) ||
    (!before.refs.has(ref) && (ref.startsWith("refs/tags/") ? has("fetch") : switchesTo(ref)));
  const fileIsPredicted = (path) =>
    git.some((effect) =>
      effect.git === "discard" ? effect.paths.some((each) => isWithin(path, each.path)) : changesWorkTree(effect),
    ) ||
    effects.some(
      (effect) =>
        (effect.git === "work-tree" || /write|delete/.test(effect.kind)) &&
        isWithin(path, effect.path ?? effect.target.path),
    );
  // A merge or a rebase that stops at a conflict leaves HEAD detached, or the index changed.
  const headIsPredicted = after.head === "" ? has("switch", "update-files") : switchesTo(after.head);
  return [
    ...differing(before.refs, after.refs).filter((ref) => !refIsPredicted(ref)),
    ...differing(before.remote, after.remote).flatMap((ref) => (names("push", ref) ? [] : `the remote's ${ref}`)),
    ...differing(before.files, after.files).filter((path) => !fileIsPredicted(path)),
    ...(before.index === after.index || has("index", "update-files", "discard") ? [] : ["the index"]),
    ...(before.head === after.head || headIsPredicted ? [] : ["HEAD"]),
    ...(before.stashes === after.stashes || has("stash") ? [] : ["the stash"]),
    ...(before.workTrees === after.workTrees || has("work-tree") ? [] : ["the work trees"]),
  ];
}

/** Each edit is a line of its own. These are the ones that are on disk, in the index, in a stash or on a ref. */
function editsKept({ sh }, { files }) {
  const inGit = sh(`git grep -h --cached ^edit; git log -p -m --text --format= --all $(git stash list --format=%H)
    git -C ../remote.git log -p -m --format= --all`);
  return new Set([...files.values(), inGit].join("\n").match(/edit \d+/g));
}

test.each([1, 2, 3, 4, 5, 6])(
  "whatever git changed was predicted, and whatever it lost was said to go (seed %i)",
  { timeout: 120_000 },
  (seed) => {
    const place = repositoryWithRemote();
    const { pick, command } = randomOf(Number(process.env.SEED ?? 0) + seed);
    const history = [];
    let changes = 0;
    for (let step = 0; step < 35; step++) {
      if (pick([true, false])) place.write({ [pick(FILES)]: `edit ${step}\n` });
      const line = pick([true, false, false]) ? `${command()} ${pick(["&&", ";"])} ${command()}` : command();
      history.push(line);
      const before = snapshotOf(place);
      const kept = editsKept(place, before);
      const { effects, findings } = assess({ command: line }, localWorld(place));
      place.sh(line);
      const after = snapshotOf(place);
      expect(unpredicted(effects, before, after), history.join("\n")).toEqual([]);

      // Undo keeps a named file, and a forced push is judged as such. The rest lose nothing by git's own design, or only the index's copy.
      const isAnsweredOtherwise =
        /git (?:rm|mv|add|commit|reset (?!--hard)|reset$|restore --staged|stash|push|-c push|fetch|pull)/.test(line);
      const left = editsKept(place, after);
      const lost = [...kept].filter((edit) => !left.has(edit));
      if (lost.length > 0 && !isAnsweredOtherwise)
        expect(
          findings.some(({ unsaved }) => unsaved === "some" || unsaved === "unknown"),
          history.join("\n"),
        ).toBe(true);

      if (differing(before.refs, after.refs).length + differing(before.files, after.files).length > 0) changes++;
      if (
        ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge"].some((name) =>
          existsSync(join(place.root, ".git", name)),
        )
      )
        place.sh("git rebase --abort; git reset -q --hard");
    }
    expect(changes).toBeGreaterThan(5);
  },
);
