import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, expect, test } from "vitest";
import { claude } from "../../test/hosts.ts";
import { type Agent, snapshot, type UndoBox, undoBox } from "../../test/undo.ts";

const START = `echo 2 > a.txt; git commit -qam Second
  git switch -qc feat; echo feat | tee a.txt local.cfg; git add -f local.cfg; git commit -qam Feature; git switch -q main
  for n in 1 2 3; do echo stash $n > b.txt; git stash push -qm "Stash $n"; done
  git tag v1; echo mine > local.cfg; echo notes > docs/ignored.cfg; chmod 600 b.txt`;
const ADD_OTHER = "git worktree add -q ../other feat; cd ../other; echo staged > a.txt; git add a.txt";
const FORGET = "git reflog expire --expire=now --all; git gc -q --prune=now";

let box: UndoBox;
let agent: Agent;
beforeEach(async () => {
  box = await undoBox({ "a.txt": "1\n", "b.txt": "1\n", "docs/guide.md": "1\n", ".gitignore": "*.cfg\n" });
  await box.bash(START);
  agent = await box.agent();
  await agent.prompt();
});
afterEach(() => box.remove());

const stashes = () => box.git("stash", "list");

test("each git command is undone by itself, and redone", async () => {
  for (const command of [
    "git stash drop stash@{1}",
    "git stash pop",
    "git branch -D feat",
    "git tag -d v1",
    "git commit -q --amend -m Other",
    "git mv a.txt c.txt",
    "git reset -q HEAD~1",
    "git switch feat",
    "git switch --detach HEAD~1",
    "git switch -c new && echo 3 > a.txt && git commit -qam Third",
    "git merge feat",
    "git rebase --onto HEAD~1 main feat",
    "git sparse-checkout set nothing",
    "git rm -rq --cached docs",
  ]) {
    const before = [box.state(), stashes()];
    await agent.run(command);
    const after = [box.state(), stashes()];
    expect(after, command).not.toEqual(before);
    expect((await box.undo()).uncovered, command).toEqual([]);
    expect([box.state(), stashes()], command).toEqual(before);
    await box.undo("redo");
    expect([box.state(), stashes()], command).toEqual(after);
    await box.undo();
    expect(box.git("status", "--porcelain"), command).toBe("");
  }
});

test("what a test drops comes back, after git has forgotten it too", async () => {
  const before = [box.state(), stashes()];
  await agent.run("generator", `git stash drop; git stash drop stash@{1}; git branch -D feat; git reset --hard HEAD~1`);
  await agent.run("generator", "git stash clear; git tag -d v1");
  await box.bash(FORGET);
  await agent.undoTurn();
  expect([box.state(), stashes()]).toEqual(before);
  expect(box.git("fsck", "--no-dangling")).toBe("");
});

test("a repository that is lost comes back whole, across a restart of the kernel", async () => {
  await box.bash("echo staged > b.txt; git add b.txt; echo edited > b.txt; git config user.name someone");
  const before = [box.state(), stashes(), box.git("log", "--all"), box.read(".git/config")];
  await agent.run("git tag v2");
  await agent.run("generator", "rm -rf .git docs a.txt");
  await box.restart();
  expect((await agent.undoTurn()).uncovered).toEqual([]);
  expect([box.state(), stashes(), box.git("log", "--all"), box.read(".git/config")]).toEqual(before);
  expect(box.git("show", ":b.txt")).toBe("staged\n");
});

test("undoing a commit moves the branch back, leaves the remote, and says what it has", async () => {
  await box.bash("git init -q --bare ~/remote.git; git remote add origin ~/remote.git; git push -q origin main");
  const before = box.state();
  await agent.run("echo 3 > a.txt && git commit -qam Third");
  await box.bash("git push -q origin main");
  await agent.run("echo 4 > a.txt && git commit -qam Fourth");
  const pushed = box.git("ls-remote", "origin");
  const { code, stdout } = await box.vanta(["undo", "turn", "--yes", "--json"]);
  expect([code, JSON.parse(stdout)]).toMatchObject([
    3,
    {
      uncovered: ["1 commit of main is already on origin/main; undo never changes a remote"],
      notes: ["This takes 2 commits off main."],
    },
  ]);
  expect([box.state(), box.git("ls-remote", "origin")]).toEqual([before, pushed]);
});

test("a branch that someone has committed to since stays", async () => {
  await agent.run("echo 3 > a.txt && git commit -qam Third");
  await box.bash("echo mine > b.txt; git commit -qam Mine");
  await expect(agent.undoTurn()).rejects.toThrow(/later work.*branch main/);
  await agent.undoTurn({ later: "keep" });
  expect(box.git("log", "-1", "--format=%s")).toBe("Mine\n");
});

test("one branch's files are not written over another's", async () => {
  await agent.run("echo 3 > a.txt && git commit -qam Third");
  await box.bash("git switch -qc mine");
  const before = box.state();
  await expect(agent.undoTurn()).rejects.toThrow(/changed on main, and this is mine/);
  await agent.undoTurn({ later: "keep" });
  expect(box.state()).toEqual({ ...before, "git:refs/heads/main": box.git("rev-parse", "HEAD~1").trim() });
});

test("a work tree that is removed by force comes back with its unsaved work, and one that is added goes", async () => {
  const other = join(box.home, "work/other");
  await box.bash(`${ADD_OTHER}; echo new > new.txt`);
  const before = [box.state(), box.state(other), box.git("worktree", "list")];
  await agent.run("git worktree remove --force ../other");
  await agent.run("git worktree add -q -b third ../third");
  expect(existsSync(other)).toBe(false);
  expect((await agent.undoTurn()).uncovered).toEqual([]);
  expect([box.state(), box.state(other), box.git("worktree", "list")]).toEqual(before);
  expect(existsSync(join(box.home, "work/third"))).toBe(false);
});

test("a work tree that is removed after a wait at the prompt comes back with its index", async () => {
  await box.bash(ADD_OTHER);
  const before = box.state(join(box.home, "work/other"));
  const command = "git worktree remove --force ../other";
  const { report } = await agent.gate(claude.shell(command));
  await sleep(2000);
  await box.list();
  await sleep(150);
  const startedAt = Date.now();
  await box.bash(command);
  await report(Date.now() - startedAt);
  expect((await agent.undoTurn()).uncovered).toEqual([]);
  expect(box.state(join(box.home, "work/other"))).toEqual(before);
});

test("a work tree comes back whole when a look falls in the middle of its removal", async () => {
  await box.bash(`${ADD_OTHER}; git rev-parse main > ../project/.git/worktrees/other/MERGE_HEAD`);
  const state = () => [box.state(join(box.home, "work/other")), box.read(".git/worktrees/other/MERGE_HEAD")];
  const before = state();
  const work = "cd .git/worktrees; rm other/index other/MERGE_HEAD; echo half; read; rm -r other";
  const removal = await agent.start("generator", work);
  await removal.spoke;
  await box.list();
  removal.release();
  await removal.exited;
  await removal.report();
  expect((await agent.undoTurn()).uncovered).toEqual([]);
  expect(state()).toEqual(before);
});

test("a work tree inside the project goes with what the agent committed there", async () => {
  const before = box.state();
  await agent.run(
    "generator",
    "git worktree add -q --no-checkout -b inner inner; sleep 0.3; git -C inner reset -q --hard",
  );
  await agent.run("cd inner && echo 3 > a.txt && git commit -qam Third");
  expect((await agent.undoTurn()).uncovered).toEqual([]);
  expect([box.state(), box.git("worktree", "list").trim().split("\n").length]).toEqual([before, 1]);
});

test("a commit in another work tree is not the work of a program that runs in this one", async () => {
  await box.bash("git worktree add -q ../other feat");
  const tests = await agent.start("generator", "echo started; read; echo 3 > a.txt");
  await tests.spoke;
  await box.bash("cd ../other; echo mine > b.txt; git commit -qam Mine");
  tests.release();
  await tests.exited;
  await tests.report();
  const theirs = box.state(join(box.home, "work/other"));
  await agent.undoTurn();
  expect([box.read("a.txt"), box.state(join(box.home, "work/other"))]).toEqual(["2\n", theirs]);
});

test("a submodule's files, commits and index come back", async () => {
  await box.bash(`git clone -q . ~/library; git -c protocol.file.allow=always submodule -q add ~/library lib
    git commit -qm Library; cd lib; echo local > a.txt; git commit -qam Local; echo unsaved > b.txt`);
  const lib = join(box.root, "lib");
  const before = [box.state(), box.state(lib), box.git("submodule", "status")];
  for (const [command, work] of [
    ["git submodule update --force"],
    ["git submodule deinit --force lib"],
    ["generator", "git rm -qf lib; rm -rf .git/modules"],
  ]) {
    await agent.run(command, work);
    expect(box.state(), command).not.toEqual(before[0]);
    expect((await box.undo()).uncovered, command).toEqual([]);
    expect([box.state(), box.state(lib), box.git("submodule", "status")], command).toEqual(before);
  }
});

test("a repository that the agent made goes whole, unless someone has worked in it", async () => {
  const before = snapshot(box.root);
  await agent.run("generator", "git clone -q . copy; cd copy; echo 3 > a.txt; git commit -qam Third");
  expect((await box.undo()).uncovered).toEqual([]);
  expect(snapshot(box.root)).toEqual(before);
  await box.undo("redo");
  await box.bash("git -C copy branch mine");
  await box.undo();
  expect(readFileSync(join(box.root, "copy/.git/refs/heads/mine"), "utf8")).toMatch(/^\w{40}/);
  expect(box.git("-C", "copy", "log", "-1", "--format=%s", "mine")).toBe("Third\n");
});

test("a merge that stopped at a conflict is taken back", async () => {
  await box.bash("echo other > a.txt; git commit -qam Other; rm local.cfg");
  const before = box.state();
  await agent.run("git merge feat");
  expect(box.git("status", "--porcelain")).toContain("UU a.txt");
  await box.undo();
  expect([box.state(), existsSync(join(box.root, ".git/MERGE_HEAD"))]).toEqual([before, false]);
  await box.undo("redo");
  expect(box.git("status", "--porcelain")).toContain("UU a.txt");
});

test("what git add -N announced comes back as that, and a staged empty file as one", async () => {
  await box.bash(
    "mkdir new; echo 1 > 'new/é [1].txt'; echo 2 > z.cfg; touch empty; git add empty; git add -Nf new z.cfg",
  );
  const before = box.git("status", "--porcelain");
  expect(before).toMatch(/^A {2}empty\n A "new.*\n A z\.cfg\n$/);
  await agent.run("git commit -qam All");
  await box.undo();
  expect(box.git("status", "--porcelain")).toBe(before);
});

test("what a commit's hook changes in the work tree is undone with the commit", async () => {
  box.write({ ".git/hooks/pre-commit": "#!/bin/sh\necho formatted > b.txt; git add b.txt\n" });
  await box.bash("chmod +x .git/hooks/pre-commit");
  const before = box.state();
  await agent.run("git commit -q --allow-empty -m Third");
  expect(box.read("b.txt")).toBe("formatted\n");
  expect((await agent.undoTurn()).uncovered).toEqual([]);
  expect(box.state()).toEqual(before);
});
