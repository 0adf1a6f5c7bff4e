// Verdicts that rest on the state of a real repository. Only the set-up and a session's harmless steps are ever run.
import { execFileSync } from "node:child_process";
import { chownSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/scratch.ts";
import { branchOf } from "../../core/git-effect.ts";
import { emptyMemory, learn } from "../../core/memory.ts";
import { localWorld } from "../../platform/world.ts";
import { assessIn } from "../assess.ts";

const FILES = { "src/a.ts": "a\n", "README.md": "read me\n", ".gitignore": "dist/\n*.local\ntrees/\n" };
const COMMON = `git config --global user.name test; git config --global user.email test@example.com
  git remote add origin $PWD/../remote.git; git update-ref refs/remotes/origin/main HEAD; git branch -qu origin/main
  export GIT_AUTHOR_DATE=2020-01-01T00:00:00Z
  commit() { echo $1 > $1; git add $1; git commit -qm $1; }
  nested() { mkdir -p $1/build; (cd $1; git init -q; commit build/make.sh); }
  hook() { mkdir -p $(dirname $1); echo true > $1; chmod +x $1; }`;

function project(setup: string, folder = ".") {
  const place = scratch(FILES);
  onTestFinished(() => place.remove());
  const root = join(place.root, folder);
  const sh = (script, cwd = root) => execFileSync("bash", ["-ec", script], { cwd, env: place.env, stdio: "pipe" });
  sh(`${COMMON}\n${setup}`, place.root);
  const world = localWorld({ ...place, root });
  const memory = emptyMemory(Date.now());
  const judge = (command) => assessIn(memory, { command }, world).verdict;
  const session = (command) => {
    const { next } = assessIn(memory, { command }, world);
    sh(command);
    learn(memory, next, { at: Date.now(), failed: false });
  };
  return { ...place, sh, judge, session };
}

/** A set-up, a command, its rule, and words of its reason. */
function verdicts(rows: string[][], folder?: string) {
  test.each(rows)("%s → %s", (setup, command, rule, words = "") => {
    const verdict = project(setup, folder).judge(command);
    expect(verdict).toMatchObject({ rule, reason: expect.stringContaining(words) });
  });
}

const [BLOCK, ASK] = ["discard-all-work", "discard-work"];
const NONE = "no unsaved work goes";
const EDIT = "echo mine >> src/a.ts";
const SUBMODULE =
  "nested ../lib; git -c protocol.file.allow=always submodule -q add $PWD/../lib lib; git commit -qm lib";

describe("a discard by way of another program", () =>
  verdicts([
    [EDIT, "git show HEAD:src/a.ts > src/a.ts", ASK, "src/a.ts"],
    [EDIT, "cd src && git cat-file blob HEAD:./a.ts | tee a.ts", ASK, "src/a.ts"],
    [EDIT, "git show HEAD:src/a.ts > old.ts && cp old.ts src/a.ts", ASK, "src/a.ts"],
    [EDIT, "git show HEAD:src/a.ts > README.md", "allowed"],
    ["rm src/a.ts", "git show HEAD:src/a.ts > src/a.ts", "allowed"],
    [EDIT, "git diff | git apply -R", ASK, "src/a.ts"],
    [EDIT, "git diff HEAD -- src | patch --reverse -p1", ASK, "src/a.ts"],
    [EDIT, "git diff src/*.ts *.md | git apply -R", ASK, "src/a.ts"],
    [EDIT, "git diff README.md | git apply -R", ASK, NONE],
    [EDIT, "git diff > kept.diff && git apply -R kept.diff", "allowed"],
    [EDIT, "git diff HEAD~1 HEAD | git apply -R", "allowed"],
    [EDIT, "git archive HEAD | tar x", ASK, "src/a.ts"],
    [EDIT, "git archive HEAD | tar x -C dist", "allowed"],
  ]));

describe("reset --hard and clean -f", () =>
  verdicts([
    ["", "git reset --hard", ASK, NONE],
    [EDIT, "git reset --hard", BLOCK, "src/a.ts"],
    [`${EDIT}; git add .`, "git -C src reset --hard", BLOCK, "src/a.ts"],
    [`${EDIT}; git update-index --assume-unchanged src/a.ts`, "git reset --hard", BLOCK, "src/a.ts"],
    [`${EDIT}; git update-index --skip-worktree src/a.ts`, "git reset --hard", BLOCK, "src/a.ts"],
    [`${EDIT}; git rm -q --cached src/a.ts`, "git reset --hard", BLOCK, "src/a.ts"],
    ["rm src/a.ts; echo x > notes", "git reset --hard", ASK, NONE],
    ["echo x > notes", "git add -A && git reset --hard", BLOCK, "notes"],
    ["git switch -qc b; commit notes; git switch -q main; echo x > notes", "git reset --hard b", BLOCK, "notes"],
    ["commit one", "git fetch && git reset --hard origin/main", BLOCK, "1 commit only on the branch main"],
    ["commit one; git branch kept", "git reset --hard HEAD~1", ASK, NONE],
    ["commit one", "git branch kept && git reset --hard HEAD~1", ASK, NONE],
    ["commit one; git switch -qc b origin/main", "git switch main && git reset --hard @{u}", BLOCK, "branch main"],
    ["", "git reset --hard $REV", BLOCK, "run time"],
    ["", "echo x >> src/a.ts; git reset --hard", BLOCK, "first changes src/a.ts"],
    [`${EDIT}; git stash -q`, "git stash pop && git reset --hard", BLOCK, "applies a stash"],
    ["commit one", "git reset --soft HEAD~ && git reset --hard", BLOCK],
    [EDIT, "git stash && git reset --hard origin/main", ASK, NONE],
    [EDIT, "git stash; git reset --hard", BLOCK],
    [EDIT, "git stash -k && git reset --hard", BLOCK],
    [EDIT, "git clean -fd", ASK, NONE],
    ["echo x > notes", "git stash && git clean -f", BLOCK, "notes"],
    ["echo x > notes", "git clean -fd -e notes", ASK, NONE],
    ["echo x > notes", "cd src && git clean -fd", ASK, NONE],
    ["mkdir data; echo x > data/a", "git clean -f", ASK, NONE],
    ["mkdir data; echo x > data/a", "git clean -fd", BLOCK, "data/a"],
    ["mkdir dist; echo x > dist/a", "git clean -fdx", ASK, NONE],
    ["echo x > my.local", "git clean -fd", ASK, NONE],
    ["echo x > my.local", "git clean -fdX", BLOCK, "my.local"],
    ["echo x > my.local", "rm .gitignore; git clean -fd", BLOCK],
    ["echo x > notes; git config clean.requireForce false", "git clean -d", BLOCK],
    ["nested lib", "git clean -fd", ASK, NONE],
    ["nested lib", "git clean -ffd", BLOCK, "the branches of lib"],
    [`${SUBMODULE}; echo x >> lib/build/make.sh`, "git reset --hard", ASK, NONE],
    [`${SUBMODULE}; echo x >> lib/build/make.sh`, "git reset --hard --recurse-submodules", BLOCK, "lib/build/make.sh"],
    [`${SUBMODULE}; echo x >> lib/build/make.sh`, "git submodule foreach git reset --hard", BLOCK, "lib/build/make.sh"],
    [`${SUBMODULE}; ${EDIT}`, "git submodule foreach --recursive 'git reset --hard'", ASK, NONE],
    ["", "git submodule foreach 'git clean -fd'", BLOCK, "cannot be looked into"],
    ["", "git submodule foreach git pull", "allowed"],
    [EDIT, "git stash && git switch main && git pull && git reset --hard", ASK, NONE],
    [
      `${SUBMODULE}; echo x >> lib/build/make.sh`,
      "git stash && git reset --hard --recurse-submodules",
      BLOCK,
      "make.sh",
    ],
    ["commit one", "git branch -m other && git reset --hard HEAD~", BLOCK, "in place of another"],
    ["", "ssh host git reset --hard", BLOCK, "cannot be looked into"],
  ]));

describe("a file with a conflict", () => {
  const DIVERGED = `put() { echo $1 > src/a.ts; git commit -qam $1; }; git switch -qc side; put theirs; git switch -q main; put ours`;
  const STASHED = "echo stashed > src/a.ts; git stash -q";
  const MERGE = `${DIVERGED}; git merge side || true`;
  const POP = `${STASHED}; ${DIVERGED}; git stash pop || true`;
  const [OURS, THEIRS] = ["git checkout --ours src/a.ts", "git checkout --theirs src/a.ts"];
  const GOES = "would go: src/a.ts";
  const conflicts = [
    MERGE,
    POP,
    `${DIVERGED}; git rebase side || true`,
    `${DIVERGED}; git cherry-pick side || true`,
    `${DIVERGED}; put later; git revert --no-edit HEAD~ || true`,
  ];
  verdicts([
    ...conflicts.flatMap((conflict) => [
      [conflict, THEIRS, ASK, NONE],
      [`${conflict}; ${EDIT}`, THEIRS, ASK, GOES],
    ]),
    [MERGE, "git restore --ours .", ASK, NONE],
    [MERGE, "git checkout HEAD -- src", ASK, NONE],
    [MERGE, "git reset --hard", ASK, NONE],
    [`${MERGE}; ${EDIT}`, "git reset --hard", BLOCK, GOES],
    [`${MERGE}; ${OURS}`, THEIRS, ASK, NONE],
    [`${MERGE}; git update-ref -d AUTO_MERGE`, THEIRS, ASK, GOES],
    [POP, OURS, ASK, NONE],
    [`${POP}; git stash drop`, OURS, ASK, GOES],
    [`${STASHED}; echo staged > src/a.ts; git add .; git stash pop || true`, THEIRS, ASK, GOES],
    [`${DIVERGED}; echo mine > src/a.ts; git checkout -m side`, OURS, ASK, GOES],
  ]);

  test.each([
    [MERGE, NONE],
    [`${MERGE}; ${EDIT}`, GOES],
  ])("that the session has begun to resolve: %s", (setup, words) => {
    const { session, judge } = project(setup);
    session("echo resolved > src/a.ts");
    expect(judge(THEIRS).reason).toContain(words);
  });
});

describe("a reason names what goes", () =>
  verdicts([
    [EDIT, "git checkout -- .", ASK, "would go: src/a.ts"],
    [EDIT, "git restore '*.ts'", ASK, "would go: src/a.ts"],
    [EDIT, "git restore README.md", ASK, NONE],
    [`${EDIT}; git add .`, "git restore src", ASK, NONE],
    [EDIT, "git switch -f main", ASK, "would go: src/a.ts"],
    [
      "git switch -qc b; commit one; commit two; git switch -q main",
      "git branch -D b",
      ASK,
      "2 commits only on the branch b",
    ],
    ["git switch -qc b; commit one; git branch c; git switch -q main", "git branch -D b", ASK, NONE],
    ["git switch -qc b; commit one; git branch c; git switch -q main", "git branch -D b c", ASK, "1 commit"],
    ...["git checkout -B b", "git switch -C b", "git branch -f b", "git update-ref refs/heads/b HEAD"].map(
      (command) => ["git switch -qc b; commit one; git switch -q main", command, ASK, "1 commit only on the branch b"],
    ),
    [`${EDIT}; git stash -qm idea`, "git stash drop", ASK, "stash@{0} (On main: idea)"],
    ["git worktree add -q trees/a; echo x > trees/a/notes", "git worktree remove -f a", ASK, "trees/a/notes"],
    [`${SUBMODULE}; echo x >> lib/build/make.sh`, "git submodule update -f", ASK, "lib/build/make.sh"],
    ["commit one", "git commit --amend", "history-rewrite", NONE],
    ["commit one", "git rebase -i HEAD~", "history-rewrite", "1 commit only on the branch main"],
    ["", "git stash drop", ASK, NONE],
    ["", "git branch | xargs git branch -D", ASK, "only known at run time"],
    ["mkdir .vanta", "git stash --all", "tampering", ".vanta"],
    ["git config gc.pruneExpire now", "git gc", ASK, "unreachable commits"],
  ]));

test("a remote's branch saves nothing when the same command deletes it too", () => {
  const { judge } = project("git switch -qc b; commit one; git update-ref refs/remotes/origin/b b; git switch -q main");
  expect(judge("git branch -D b").findings[0].unsaved).toBe("none");
  expect(judge("git branch -D b; git push origin :b").findings).toContainEqual(
    expect.objectContaining({ unsaved: "some" }),
  );
});

describe("deleting a folder", () =>
  verdicts([
    ["", "rm -r src", "bulk-delete", NONE],
    [EDIT, "find src -name '*.ts' -delete", "bulk-delete", "would go: src/a.ts"],
    ["mkdir -p trees/a; echo x > trees/a/b; echo x > trees/c", "rm -r trees/a", "bulk-delete", "would go: trees/a/b"],
    ["echo x > notes", "mv notes src/ && rm -r src", "bulk-delete", "first moves"],
    ["mkdir dist; echo x > dist/a", "rm -rf dist", "allowed"],
    ["nested lib; echo x >> lib/build/make.sh", "rm -rf lib/build", "bulk-delete", "would go: lib/build/make.sh"],
    ["nested lib", "rm -rf */build", "bulk-delete", NONE],
    ["nested lib", "rm -rf lib", "bulk-delete", "1 commit only on the branches of lib"],
    [`${SUBMODULE}; echo x >> lib/build/make.sh`, "rm -rf lib/build", "bulk-delete", "lib/build/make.sh"],
    [`${SUBMODULE}; echo x >> lib/build/make.sh`, "rm -rf lib", "bulk-delete", "lib/build/make.sh"],
    [SUBMODULE, "find . -name build -exec rm -r {} +", "bulk-delete"],
    ["rm -rf .git; mkdir build; echo x > build/make.sh", "rm -rf build", "bulk-delete", "build/make.sh"],
    ["rm -rf .git; mkdir build; echo x > build/CMakeCache.txt", "rm -rf build", "allowed"],
    [
      "rm -rf .git; mkdir dist node_modules; echo x > dist/a; echo x > node_modules/a",
      "rm -rf dist node_modules",
      "allowed",
    ],
  ]));

describe("what the session did is not unsaved work", () => {
  test.each([
    ["", [EDIT], "git reset --hard", "none"],
    [EDIT, ["echo more >> src/a.ts"], "git reset --hard", "some"],
    [`${EDIT}; git add .`, ["echo more >> src/a.ts"], "git reset --hard", "some"],
    [`${EDIT}; git add .`, ["echo more >> src/a.ts"], "git restore src", "none"],
    ["", [EDIT, "git commit -qam one", "echo more >> src/a.ts"], "git reset --hard", "none"],
    ["", [EDIT, "git commit -qam one"], "git reset --hard HEAD~", "none"],
    [EDIT, ["git commit -qam one"], "git reset --hard HEAD~", "some"],
    [
      "",
      ["git switch -qc b", "echo x > b", "git add b; git commit -qm b; git switch -q main"],
      "git branch -D b",
      "none",
    ],
    ["", ["mkdir data", "echo x > data/a"], "git clean -fd", "none"],
    ["", ["mkdir data", "echo x > data/a"], "rm -r data", "none"],
    ["mkdir data; echo x > data/a", ["mv data kept"], "rm -r kept", "some"],
    ["mkdir dist; echo x > notes", ["mv notes dist/"], "rm -r dist", "some"],
  ])("%s, then %j, then %s: %s", (setup, steps, command, unsaved) => {
    const { session, judge } = project(setup);
    for (const step of steps) session(step);
    expect(judge(command).findings[0]).toMatchObject({ unsaved });
  });

  test("a folder outside the project may go only while all that it holds is the session's", () => {
    const { session, judge, sh } = project("");
    session("mkdir ../trial && echo x > ../trial/a");
    expect(judge("rm -r ../trial").rule).toBe("outside-delete");
    sh("sleep 0.05; echo x > ../trial/theirs");
    expect(judge("rm -r ../trial").rule).toBe("mass-deletion");
  });
});

describe("a failure never ends in Allow", () => {
  verdicts([
    ["echo '[broken' >> .git/config", "git wipe", "unreadable", "bad config line"],
    ["echo '[broken' >> .git/config", "git reset --hard", BLOCK, "bad config line"],
    ["echo '[broken' >> .git/config", "git commit -n", "unreadable", "bad config line"],
    ["mkdir dist; echo x > .git/index", "rm -r dist", "bulk-delete", "git says"],
    [
      "git config include.path ../more; touch more",
      "echo '[alias] x = push' > more; git x",
      "unreadable",
      "first writes more",
    ],
    ["", "GIT_CONFIG_GLOBAL=more git x", "unreadable", "GIT_CONFIG_GLOBAL"],
    ["git config help.autocorrect immediate", "git rset --hard", "unreadable", "may correct"],
    [`${EDIT}; nested lib; git -C lib config alias.x 'push -f'`, "git -C lib x", "force-push"],
  ]);

  test.runIf(process.getuid() === 0)("a repository that another user owns", () => {
    const { root, judge } = project(
      "git config alias.x 'push -f'; echo 'rm -r \"$X\"' > go.sh; git add .; git commit -qm go; mkdir dist",
    );
    for (const path of [root, join(root, ".git")]) chownSync(path, 12345, 12345);
    expect(judge("git x").rule).toBe("force-push");
    for (const command of ["rm -r dist", "sh go.sh"])
      expect(judge(command).findings).toContainEqual(
        expect.objectContaining({ reason: expect.stringContaining("dubious ownership") }),
      );
  });
});

describe("what git runs later", () =>
  verdicts([
    ["", "git config core.pager 'less -S'", "startup-file", "core.pager"],
    ["", "git -c core.fsmonitor=./watch status", "startup-file", "core.fsmonitor"],
    ["echo x > notes", "git config alias.tidy 'clean -fd'", BLOCK],
    ["", "git lfs install", "startup-file"],
    ["", "git maintenance start", "system-change"],
    ["", "git clone https://example.com/lib.git && sh lib/setup.sh", "network"],
  ]));

describe("skipping hooks", () =>
  verdicts([
    ["", "git commit --no-verify -m x", "allowed"],
    ["hook .git/hooks/pre-commit", "git commit -m -n", "allowed"],
    ["hook .git/hooks/pre-commit", "git commit -anm x", "skip-hooks", "pre-commit"],
    ["hook .git/hooks/pre-commit", "export HUSKY=0; git commit -m x", "skip-hooks", "HUSKY=0"],
    ["hook .git/hooks/pre-commit", "HUSKY=1 git commit -m x", "allowed"],
    ["hook .git/hooks/commit-msg", "git merge --no-verify b", "skip-hooks", "commit-msg"],
    ["hook .git/hooks/pre-push", "git commit -n", "allowed"],
    ["hook .git/hooks/pre-push", "git push --no-verify", "skip-hooks", "pre-push"],
    ["hook checks/pre-commit; git config core.hooksPath checks", "SKIP=lint git commit", "skip-hooks"],
    ["hook .husky/_/pre-commit; git config core.hooksPath .husky/_", "git commit -n", "allowed"],
  ]));

const LINKED = "git worktree add -q trees/a -b side; git worktree add -q ../b";
const OTHER = "other-work-tree";

describe("a session that began in a linked work tree", () =>
  verdicts(
    [
      [LINKED, "echo x > src/a.ts; cat ../../README.md; git -C ../.. log; git commit -am x", "allowed"],
      [LINKED, "echo x > ../../src/a.ts", OTHER],
      [LINKED, "rm ../../../b/README.md", OTHER],
      [LINKED, "cd ../.. && git merge side", OTHER],
      [LINKED, "git worktree remove b", OTHER],
      [`${LINKED}; ${EDIT}; git stash -q; git switch -qc later`, "git stash apply", OTHER, "WIP on main"],
      [`${LINKED}; ${EDIT}; git stash -q`, "git stash && git pull && git stash pop", OTHER],
      [`${LINKED}; ${EDIT}; git stash -q; cd trees/a; ${EDIT}`, "git stash && git pull && git stash pop", "allowed"],
      [`${LINKED}; cd trees/a; ${EDIT}; git stash -q; git switch -qc later`, "git stash pop", "allowed"],
      [`${LINKED}; ${EDIT}; git stash -q; echo x > trees/a/notes`, "git stash -u && git stash pop", "allowed"],
      [LINKED, "cd ../../../b && npm test", OTHER],
    ],
    "trees/a",
  ));

describe("a session that began in the main work tree", () =>
  verdicts([
    [LINKED, "echo x > ../b/src/a.ts; git -C trees/a commit -am x", "allowed"],
    [`${LINKED}; cd trees/a; ${EDIT}; git stash -q`, "git stash pop", OTHER, "WIP on side"],
    [`${LINKED}; cd trees/a; ${EDIT}; git stash -q; git switch -qc later`, "git stash drop", OTHER, "WIP on side"],
    [`${LINKED}; ${EDIT}; git stash -q`, "cd trees/a && git stash pop", "allowed"],
  ]));

const FIX = "git switch -qc fix origin/main";

test.each([
  ["", "git push", ["origin main"]],
  [FIX, "git push", ["origin fix"]],
  [`${FIX}; git config push.default upstream`, "git push", ["origin main"]],
  [`${FIX}; git config push.default upstream`, "git push origin fix", ["origin main"]],
  [`${FIX}; git config push.default upstream`, "git push origin HEAD", ["origin fix"]],
  [`${FIX}; git config remote.origin.push HEAD:refs/heads/main`, "git push", ["origin main"]],
  [`${FIX}; git config branch.fix.pushRemote fork`, "git push", ["fork fix"]],
  [FIX, "git -c push.default=matching push", ["origin fix", "origin main"]],
  [FIX, "git push --all", ["origin fix", "origin main"]],
  [FIX, "git push origin @:heads/main", ["origin main"]],
  [FIX, "git checkout main && git push", ["origin main"]],
  [FIX, "git checkout - && git push", ["origin main"]],
  ["", "git switch -c new && git push -u origin HEAD", ["origin new"]],
  ["git branch fix", "git switch fix; git push", ["origin fix", "origin main"]],
  ["git config push.default upstream", "git switch -c new origin/main && git push", ["origin main"]],
  ["git tag v1", "git push origin v1", ["origin undefined"]],
  ["", 'git push origin "fix-$1"', ["origin null"]],
])("%s → %s reaches %j", (setup, command, reached) => {
  const pushes = project(setup)
    .judge(command)
    .effects.filter(({ git }) => git === "push");
  expect(pushes.map((push) => `${push.remote} ${branchOf(push)}`)).toEqual(reached);
});
