// Whose change is this? Real commands run under Claude Code's hook, beside another session and a person.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, expect, test } from "vitest";
import { claude } from "../../test/hosts.ts";
import { writeTree } from "../../test/scratch.ts";
import { type Agent, type UndoBox, undoBox } from "../../test/undo.ts";

let box: UndoBox;
let agent: Agent;
beforeEach(async () => {
  box = await undoBox({ "a.txt": "one\n", "b.txt": "one\n", ".gitignore": ".env\n*.db\n" });
  agent = await box.agent();
  await agent.prompt();
});
afterEach(() => box.remove());

const has = (name: string) => existsSync(join(box.root, name));

/** A listing makes the kernel look at the disk and at the processes. */
async function personSaves(files: Record<string, string>) {
  await box.list();
  await sleep(20);
  box.write(files);
  await sleep(20);
  await box.list();
}

test("while a test runs, another agent's write and a person's save are not the test's", async () => {
  const other = await box.agent();
  const tests = await agent.start("generator", "echo started; read; echo new > snapshot.txt");
  await tests.spoke;
  await other.write("b.txt", "the other agent's\n");
  await other.run("echo too > c.txt");
  await personSaves({ "notes.md": "mine\n" });
  tests.release();
  await tests.exited;
  await tests.report();

  const { code, stdout } = await box.vanta(["undo", "turn", "--yes", "--json"]);
  expect([code, JSON.parse(stdout).uncovered]).toEqual([3, [expect.stringMatching(/^notes\.md \(uncertain/)]]);
  expect(["b.txt", "c.txt", "notes.md"].map(box.read)).toEqual(["the other agent's\n", "too\n", "mine\n"]);
  expect(has("snapshot.txt")).toBe(false);

  expect((await box.vanta(["undo", "turn", "--yes", "--uncertain"])).code).toBe(0);
  expect(["notes.md", "c.txt"].map(has)).toEqual([false, true]);
});

test("a program that prints all the time is not blamed for a new file larger than all it wrote, and keeps its own", async () => {
  // A file ends the loop, since `read -t` can swallow a line that comes just as its time runs out.
  const chatter = "until test -e ../enough; do echo; read -t 0.01; done";
  const work = `seq 30000 > slow.txt; echo started; ${chatter}; echo . >> slow.txt; echo; read -t 0.2`;
  const tests = await agent.start("generator", work);
  await tests.spoke;
  await personSaves({ "notes.md": "mine\n".repeat(20_000) });
  writeTree(box.root, { "../enough": "" });
  await tests.exited;
  await tests.report();
  expect(await agent.undoTurn()).toMatchObject({ restored: 1, kept: ["notes.md"] });
});

test("what changes while two agents' programs run is uncertain, until the person chooses it", async () => {
  const other = await box.agent();
  const waiting = await other.start("generator other", "echo started; read");
  await waiting.spoke;
  await box.list();
  await agent.run("generator", "rm a.txt b.txt");
  waiting.release();
  await waiting.exited;
  await waiting.report();
  await expect(agent.undoTurn()).rejects.toThrow(/nothing to put back.*may have changed it too/);
  expect(await agent.undoTurn({ include: ["a.txt"] })).toMatchObject({ restored: 1, kept: ["b.txt"] });
});

test.each([
  ["an Ask of Vanta's", "echo x > a.txt; touch ../outside; generator"],
  ["the host's own", "echo x > a.txt; generator"],
  ["the host's own, for a deletion", "rm a.txt"],
])("an edit by hand after a declined prompt stays: %s", async (_, command) => {
  await agent.run("echo 2 > b.txt");
  await agent.gate(claude.shell(command));
  await personSaves({ "a.txt": "mine\n", "new.txt": "mine\n" });
  await agent.undoTurn();
  expect(["a.txt", "new.txt", "b.txt"].map(box.read)).toEqual(["mine\n", "mine\n", "one\n"]);
});

test("a declined command that the person then types is the person's", async () => {
  await agent.run("echo 2 > b.txt");
  await agent.gate(claude.shell("generator; touch ../asked"));
  const typed = box.bash("echo generator | bash", "echo mine > a.txt; until test -e ../seen; do sleep 0.02; done");
  await expect.poll(() => box.read("a.txt"), { timeout: 60_000 }).toBe("mine\n");
  await box.list();
  writeTree(box.root, { "../seen": "" });
  await typed;
  expect((await agent.undoTurn()).uncovered).toEqual([]);
  expect(["a.txt", "b.txt"].map(box.read)).toEqual(["mine\n", "one\n"]);
});

test("an edit by hand after Esc stays, and what the command did before it goes", async () => {
  const tests = await agent.start("generator", "echo half > b.txt; echo started; read");
  await tests.spoke;
  await box.list();
  tests.kill();
  await tests.exited;
  await personSaves({ "a.txt": "mine\n" });
  expect((await agent.undoTurn()).uncovered).toEqual([]);
  expect(["a.txt", "b.txt"].map(box.read)).toEqual(["mine\n", "one\n"]);
});

test("read-only commands around a person's edit do not hide it", async () => {
  await agent.run("echo 2 | tee a.txt b.txt");
  await agent.run("git status");
  box.write({ "a.txt": "mine\n", "new.txt": "mine\n" });
  await agent.run("git status");
  await agent.run("generator", "true");
  await expect(agent.undoTurn()).rejects.toThrow(/later work.*a\.txt/);
  await agent.undoTurn({ later: "keep" });
  expect(["a.txt", "new.txt", "b.txt"].map(box.read)).toEqual(["mine\n", "mine\n", "one\n"]);
});

test.each(["rm a.txt", "echo agent > a.txt", "generator"])(
  "what is saved while the prompt for %s is open comes back",
  async (command) => {
    const { report } = await agent.gate(claude.shell(`${command}; touch ../asked`));
    await personSaves({ "a.txt": "saved at the prompt\n" });
    await sleep(1200);
    const startedAt = Date.now();
    await box.bash(command, "echo agent > a.txt");
    await report(Date.now() - startedAt);
    await box.undo();
    expect(box.read("a.txt")).toBe("saved at the prompt\n");
  },
);

test.each([
  ["(echo $BASHPID; read -u 3; rm a.txt; generator) &", {}],
  ["echo $$; read -u 3; rm a.txt; generator", { run_in_background: true }],
])("a command that reports before it acts is undone: %s", async (command, input) => {
  const before = box.tree();
  const job = await agent.start(command, "echo x > b.txt", input);
  await job.spoke;
  await job.report();
  expect(box.tree()).toEqual(before);
  job.release();
  await job.ended();
  await box.list();
  await personSaves({ "later.txt": "mine\n" });
  expect((await agent.undoTurn()).uncovered).toEqual([]);
  expect(box.tree()).toEqual({ ...before, "later.txt": expect.anything() });
});

test.each(["rm -r tree", "generator"])("all comes back that goes in the middle of a look: %s", async (command) => {
  await box.bash("mkdir -p tree/{1..300}/in; for d in tree/*; do echo $d > $d/in/file; ln -s in $d/link; done");
  const before = box.tree();
  const removal = await agent.start(`echo started; read -u 3; ${command}`, "touch tree tree/*; rm -r tree");
  await removal.spoke;
  let isRunning = true;
  const looking = (async () => {
    while (isRunning) await box.list();
  })();
  await sleep(50);
  removal.release();
  await removal.exited;
  isRunning = false;
  await looking;
  await removal.report();
  expect((await agent.undoTurn()).uncovered).toEqual([]);
  expect(box.tree()).toEqual(before);
});

test("what editors and the user's global ignore file cover is left alone", async () => {
  writeTree(box.home, { ".config/git/ignore": ".idea/\n*.local\n.env\n" });
  box.write({ ".idea/workspace.xml": "1", "mine.local": "1", ".env": "KEY=1\n" });
  await agent.run("generator", "echo 2 | tee .idea/workspace.xml mine.local .env a.txt");
  expect((await agent.undoTurn()).kept).toEqual(["mine.local"]);
  expect([".idea/workspace.xml", "mine.local", ".env", "a.txt"].map(box.read)).toEqual([
    "2\n",
    "2\n",
    "KEY=1\n",
    "one\n",
  ]);
});

test("an edit between two of the turn's own is not lost in silence", async () => {
  await agent.write("a.txt", "first\n");
  box.write({ "a.txt": "mine\n" });
  await agent.write("a.txt", "second\n");
  await expect(agent.undoTurn()).rejects.toThrow(/later work.*someone else/);
});

test("a restore that was previewed does not overwrite what was saved since", async () => {
  await agent.write("a.txt", "agent\n");
  box.write({ "a.txt": "seen in the preview\n" });
  const { fingerprint } = await agent.planTurn();
  box.write({ "a.txt": "saved since\n" });
  await expect(agent.undoTurn({ later: "overwrite", expect: fingerprint })).rejects.toThrow(/since the preview/);
  expect(box.read("a.txt")).toBe("saved since\n");
});

test("an undo is not taken for the work of a command that is running", async () => {
  await agent.write("a.txt", "agent\n");
  const other = await box.agent();
  await other.prompt();
  const tests = await other.start("generator", "echo started; read; echo 2 > b.txt");
  await tests.spoke;
  await agent.undoTurn();
  tests.release();
  await tests.exited;
  await tests.report();
  expect((await other.planTurn()).changes.map(({ path }) => path)).toEqual(["b.txt"]);
});

test("a call that never ran is no rival of later sessions, also once the kernel has restarted", async () => {
  await agent.gate(claude.shell("generator"));
  await agent.answered();
  await box.list();
  await box.restart();
  const later = await box.agent();
  await later.prompt();
  await later.run("generator later", "echo 2 > a.txt");
  expect(await later.undoTurn()).toMatchObject({ restored: 1, uncovered: [] });
});

test("a native action is no rival, though its words could name a program", async () => {
  await box.kernel.agent.run("status");
  await agent.run("generator", "echo 2 > a.txt");
  expect(await agent.undoTurn()).toMatchObject({ restored: 1, uncovered: [] });
});

test.each(["mkdir .codex", "touch .agents"])(
  "a host's mount point that comes and goes is no change: %s",
  async (make) => {
    const tests = await agent.start("generator", `${make}; echo 2 > a.txt; echo started; read; rm -rf .codex .agents`);
    await tests.spoke;
    await box.list();
    tests.release();
    await tests.exited;
    await tests.report();
    expect(await agent.undoTurn()).toMatchObject({ restored: 1, uncovered: [] });
  },
);

test("a new folder that only build output keeps in place is no shortfall", async () => {
  await agent.run("generator", "mkdir -p pkg/text/__pycache__; touch pkg/text/{a.py,__pycache__/a.pyc}");
  expect(await agent.undoTurn()).toMatchObject({
    uncovered: [],
    notes: expect.arrayContaining(["Build output stays: pkg."]),
  });
  expect(has("pkg/text/a.py")).toBe(false);
});

test("a commit that came from the remote is not said to have been pushed", async () => {
  const theirs = "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit-tree -p HEAD -m theirs HEAD^{tree}";
  await box.bash(`git update-ref refs/remotes/origin/main $(${theirs})`);
  await agent.run("git merge origin/main");
  expect(await agent.undoTurn()).toMatchObject({ uncovered: [], notes: ["This takes 1 commit off main."] });
});

test.each([
  ["echo 2 > a.txt", "git restore a.txt", "allow"],
  ["echo 2 > new.csv", "rm *.csv", "allow"],
  ["echo 2 >> mine.txt", "rm min*.txt", "ask"],
  ["echo 3 >> b.txt", "git restore b.txt", "ask"],
  ["gzip mine.txt", "rm *.gz", "ask"],
  ["cp mine.txt new.csv; echo 2 > mine.txt", "rm *.csv", "ask"],
])("after unread code did `%s`, `%s` is an %s", async (work, command, decision) => {
  await box.vanta(["auto-mode", "config", "on"]);
  await personSaves({ "mine.txt": "mine\n", "b.txt": "mine\n" });
  await agent.run("generator", work);
  expect((await agent.gate(claude.shell(command))).decision).toBe(decision);
});

test("what a person changes in a generated file is unsaved work again", async () => {
  await box.vanta(["auto-mode", "config", "on"]);
  await agent.run("generator", "echo 2 > a.txt");
  await personSaves({ "a.txt": "mine\n" });
  await agent.run("generator", "echo 3 >> a.txt");
  expect((await agent.gate(claude.shell("git restore a.txt"))).reason).toContain("unsaved work would go");
});

test("the notice of a background task's end does not start a turn", async () => {
  await agent.write("a.txt", "2\n");
  await agent.answered();
  await agent.prompt("<task-notification>\n<task-id>b1</task-id>");
  await agent.write("b.txt", "2\n");
  expect(await agent.undoTurn()).toMatchObject({ restored: 2 });
});

test("files that the session wrote stay its own through an edit by glob, and a manifest through its tool", async () => {
  await box.vanta(["auto-mode", "config", "on"]);
  await box.bash("echo {} > package.json; git add package.json; git commit -qm Manifest");
  await agent.write("src/new.txt", "one\n");
  await agent.write("package.json", '{"version": "1"}');
  await sleep(30);
  await agent.run("sed -i s/one/two/ src/*.txt *.txt");
  await agent.run("generator", "sed -i s/1/2/ package.json");
  for (const command of ["git clean -fd src", "git restore a.txt", "git restore package.json"]) {
    expect((await agent.gate(claude.shell(command))).decision, command).toBe("allow");
  }
});
