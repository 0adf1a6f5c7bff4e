// What unread code does, and what a turn adds up to.
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { claude } from "../../test/hosts.ts";
import { type Agent, type UndoBox, undoBox } from "../../test/undo.ts";

let box: UndoBox;
let agent: Agent;
beforeEach(async () => {
  box = await undoBox({
    "a.txt": "one\r\n",
    "src/b.ts": "b\n",
    "src/build/keep.ts": "source\n",
    "forced.log": "tracked\n",
  });
  box.write({
    ".gitattributes": "* text=auto\n",
    ".gitignore": "*.log\n.env\n*.db*\nout\ndist\nnode_modules\n",
    "draft.md": "untracked\n",
    "notes.log": "ignored\n",
  });
  agent = await box.agent();
  await agent.prompt();
});
afterEach(() => box.remove());

const sql = (statements: string) =>
  execFileSync("sqlite3", [join(box.root, "app.db"), statements], { env: box.env, encoding: "utf8" });

test("a turn is undone whole: what its actions named and what a program did unseen", async () => {
  await box.bash("chmod 600 draft.md; git init -q nested");
  const before = box.state();
  await agent.run("echo 2 >> a.txt; rm notes.log");
  await agent.run(
    "generator",
    "rm draft.md; echo x | tee a.txt forced.log; rm -r src; echo file > src; mkdir -p gen/deep; touch gen/deep/c.ts nested/d",
  );
  await agent.run("echo 3 > gen/deep/c.ts");
  await agent.answered();
  const after = box.state();
  expect((await box.vanta(["undo", "turn", "--yes"])).code).toBe(0);
  expect(box.state()).toEqual(before);
  expect((await box.list()).map(({ undone }) => undone)).toEqual([false, true, true, true, true]);
  await box.undo("redo");
  expect(box.state()).toEqual(after);
});

test("a program is undone by itself, with the ignored secrets and data that it destroyed", async () => {
  box.write({ ".env": "KEY=hunter2\n" });
  writeFileSync(join(box.root, "large.bin"), randomBytes(33 * 2 ** 20));
  await box.bash("chmod 600 .env; git add large.bin");
  sql("CREATE TABLE t (n); INSERT INTO t VALUES (1)");
  await agent.run("generator", "echo first > src/b.ts");
  const before = box.state();
  await agent.run(
    "generator",
    "rm .env; echo KEY= > .env; : > app.db; echo > large.bin; echo dist > .gitignore; rm *.log",
  );
  expect((await box.undo()).uncovered).toEqual([]);
  expect(box.state()).toEqual(before);
  expect((await box.bash("grep -rl hunter2 ~/.vanta")).stdout).toBe("");
  expect((await box.kernel.agent.assess({ command: "cat ~/.vanta/undo/key" })).risk).toBe("block");
});

test.each(["WAL", "DELETE"])("a database that is being written is copied in a consistent state (%s)", async (mode) => {
  sql(`PRAGMA journal_mode=${mode}; CREATE TABLE t (n, filler); INSERT INTO t VALUES (1, 0), (-1, 0)`);
  const writer = spawn("sqlite3", [join(box.root, "app.db")], { env: box.env });
  const pair =
    "BEGIN; INSERT INTO t VALUES (1, randomblob(9000)); INSERT INTO t VALUES (-1, randomblob(9000)); COMMIT;\n";
  writer.stdin.write(`${pair.repeat(20)}SELECT 'committed';\n`);
  await once(writer.stdout, "data");
  writer.stdin.write(`${pair.repeat(100)}BEGIN; INSERT INTO t VALUES (1, 0);\n`);
  const { report } = await agent.gate(claude.shell("rm app.db*"));
  writer.kill("SIGKILL");
  await once(writer, "exit");
  await box.bash("rm app.db*");
  await report(1);
  await box.undo();
  expect(sql("PRAGMA integrity_check; SELECT sum(n), count(*) >= 42 FROM t")).toBe("ok\n0|1\n");
});

test("a commit that a crash cut short is not in a database's copy", async () => {
  sql("CREATE TABLE t (n, filler); INSERT INTO t SELECT 1, randomblob(3000) FROM generate_series(1, 200)");
  await box.bash(`sqlite3 app.db 'PRAGMA cache_size=2; BEGIN; UPDATE t SET n = 2' '.system kill -9 $PPID'`);
  expect(statSync(join(box.root, "app.db-journal")).size).toBeGreaterThan(0);
  await agent.run("generator", "rm app.db*");
  await box.undo();
  expect(sql("PRAGMA integrity_check; SELECT sum(n) FROM t")).toBe("ok\n200\n");
});

test("what is only in a database's log comes back, and a later log is not applied over it", async () => {
  const withoutCheckpoint = (statements: string) => `sqlite3 app.db '.dbconfig no_ckpt_on_close on' '${statements}'`;
  await box.bash(withoutCheckpoint("PRAGMA journal_mode=WAL; CREATE TABLE t (n); INSERT INTO t VALUES (7)"));
  await agent.run("generator", withoutCheckpoint("DELETE FROM t"));
  expect(statSync(join(box.root, "app.db-wal")).size).toBeGreaterThan(0);
  await box.undo();
  expect(sql("SELECT n FROM t")).toBe("7\n");
});

test.each([
  ["mv out results", ""],
  ["generator", "mv out results"],
  ["mv src/build src/out", ""],
  ["mv app renamed", ""],
])("a folder with the name of build output is put back after %s %s", async (command, work) => {
  box.write({ "out/run1/weights.bin": "weights", "app/index.js": "", "app/node_modules/x/index.js": "installed" });
  const before = box.state();
  await agent.run(command, work);
  const after = box.state();
  expect((await agent.undoTurn()).uncovered).toEqual([]);
  expect(box.state()).toEqual(before);
  await box.undo("redo");
  expect(box.state()).toEqual(after);
});

test("a folder with such a name that git does not ignore is kept like any other", async () => {
  box.write({ "target/list.csv": "a,b\n" });
  const before = box.state();
  await agent.run("generator", "rm -r target; mkdir build; touch build/new.ts");
  await agent.undoTurn();
  expect(box.state()).toEqual(before);
});

test("build output is not kept, and the result says so", async () => {
  box.write({ "node_modules/x/index.js": "installed" });
  await agent.run("generator", "rm -r node_modules; mkdir dist; echo 2 | tee dist/a.js a.txt");
  expect(await agent.undoTurn()).toMatchObject({
    restored: 1,
    uncovered: [expect.stringMatching(/^node_modules .*no copy/)],
    notes: expect.arrayContaining(["Build output stays: dist."]),
  });
});

test("a program that was running when the kernel died is still undone", async () => {
  const before = box.state();
  const tests = await agent.start("generator", "echo started; read; rm -r src; git branch made");
  await tests.spoke;
  await box.restart();
  tests.release();
  await tests.exited;
  await tests.report();
  await agent.undoTurn({ uncertain: "restore" });
  expect(box.state()).toEqual(before);
});

test("no change is missed when there are more than the system can queue", async () => {
  const before = box.state();
  const tests = await agent.start(
    "generator",
    "echo started; read; mkdir many; for n in {1..9000}; do : > src/a; : > src/c; done; rm src/?; echo 2 > draft.md",
  );
  await tests.spoke;
  await box.list();
  process.kill(box.kernel.address.pid, "SIGSTOP");
  tests.release();
  await tests.exited.finally(() => process.kill(box.kernel.address.pid, "SIGCONT"));
  await tests.report();
  await agent.undoTurn();
  expect(box.state()).toEqual(before);
});

test("turns are undone one by one, and one that changed nothing is passed over", async () => {
  for (const text of ["two", "three"]) {
    await agent.prompt(text);
    await agent.run("generator", `echo ${text} > src/b.ts`);
  }
  await agent.prompt("Thanks");
  expect((await box.undo("turn")).step.text).toBe("three");
  expect(box.read("src/b.ts")).toBe("two\n");
  await box.undo("turn");
  expect(box.read("src/b.ts")).toBe("b\n");
});

test("a project needs no git", async () => {
  await box.bash("rm -rf .git");
  const before = box.tree();
  await agent.run("mv src lib");
  await agent.run("generator", "rm a.txt");
  await agent.undoTurn();
  expect(box.tree()).toEqual(before);
  expect(existsSync(join(box.root, ".git"))).toBe(false);
});
