import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, expect, test } from "vitest";
import { snapshot, type UndoBox, undoBox } from "../../test/undo.ts";

let box: UndoBox;
beforeEach(async () => {
  box = await undoBox({
    "a.txt": "one\r\n",
    "src/b.ts": "b\n",
    "forced.log": "tracked\n",
  });
  box.write({
    ".gitattributes": "* text=auto\n",
    ".gitignore": "*.log\n",
    "draft.md": "untracked\n",
    "notes.log": "ignored\n",
  });
});
afterEach(() => box.remove());

/** A plan waits for the checkpoint, which a prompt on a busy machine does not. */
async function prompt(text?: string) {
  await box.prompt(text);
  await box.plan("turn").catch(() => {});
}

/** Gates a program that the kernel cannot read, and does its work for it. */
async function unread(work: string) {
  await box.gate("formatter");
  await box.bash(work);
  await box.kernel.agent.post("/api/undo/done", { command: "formatter" });
}

test("a turn is undone whole: what its actions named and what a program did unseen", async () => {
  await box.bash("chmod 600 draft.md; git init -q nested");
  const [before, repository] = [box.tree(), snapshot(join(box.root, ".git"))];
  await prompt();
  await box.act("echo 2 >> a.txt; rm notes.log");
  await unread(
    "echo x | tee a.txt draft.md forced.log; rm -r src; echo file > src; mkdir -p gen/deep; touch gen/deep/c.ts",
  );
  await box.act("echo 3 > gen/deep/c.ts");
  await box.answered();
  const after = box.tree();
  await box.undo("turn");
  expect(box.tree()).toEqual(before);
  expect(snapshot(join(box.root, ".git"))).toEqual(repository);
  expect((await box.list()).map(({ undone }) => undone)).toEqual([false, true, true, true]);
  await box.undo("redo");
  expect(box.tree()).toEqual(after);
});

test("a checkpoint outlives the project's .git and the kernel", async () => {
  const before = box.tree();
  await prompt();
  await unread("rm -rf .git .gitignore src a.txt");
  await box.restart();
  await box.undo("turn");
  expect(box.tree()).toEqual(before);
});

test("an ignored file that the turn changes and brings into view is not taken for a new one", async () => {
  await prompt();
  await unread("echo dist > .gitignore; echo more >> notes.log; echo new > made.txt");
  await box.undo("turn");
  expect([".gitignore", "notes.log"].map(box.read)).toEqual(["*.log\n", "ignored\nmore\n"]);
  expect(existsSync(join(box.root, "made.txt"))).toBe(false);
});

test.each(["index", "objects/*/*"])("a damaged checkpoint store is begun again (%s)", async (files) => {
  const turn = async (text: string) => {
    await prompt();
    await unread(`echo ${text} > src/b.ts`);
    await box.answered();
    await box.plan("turn").catch(() => {});
  };
  await turn("one");
  await box.bash(`for file in ~/.vanta/undo/checkpoints/*/${files}; do rm -f $file; touch $file; done`);
  await turn("two");
  await turn("one");
  await turn("three");
  await box.undo("turn");
  expect(box.read("src/b.ts")).toBe("one\n");
});

test("turns are undone one by one, and one that changed nothing is passed over", async () => {
  for (const text of ["two", "three"]) {
    await prompt(text);
    await unread(`echo ${text} > src/b.ts`);
  }
  await prompt("Thanks");
  expect((await box.undo("turn")).step.text).toBe("three");
  expect(box.read("src/b.ts")).toBe("two\n");
  await box.undo("turn");
  expect(box.read("src/b.ts")).toBe("b\n");
});

test.each([true, false])("a person's edits are not the turn's (end reported: %s)", async (ends) => {
  await prompt();
  await unread("echo x | tee a.txt src/b.ts");
  await sleep(50);
  if (ends) await box.answered().then(() => box.plan("turn"));
  box.write({ "a.txt": "mine\n", "mine.md": "mine\n" });
  await expect(box.undo("turn")).rejects.toThrow(/later work.*a\.txt/);
  await box.undo("turn", "keep");
  expect(["a.txt", "mine.md", "src/b.ts"].map(box.read)).toEqual(["mine\n", "mine\n", "b\n"]);
});

test("an edit between two of the turn's own is not lost in silence", async () => {
  await prompt();
  for (const content of ["first\n", "second\n"]) {
    const action = { tool: "write", path: "a.txt", content } as const;
    await box.kernel.agent.gate(action);
    box.write({ "a.txt": content });
    await box.kernel.agent.post("/api/undo/done", action);
    if (content === "first\n") box.write({ "a.txt": "mine\n" });
  }
  await expect(box.undo("turn")).rejects.toThrow(/later work/);
});

test("without git, a turn is its actions", async () => {
  await box.bash("rm -rf .git");
  const before = box.tree();
  await prompt();
  await box.act("mv src lib");
  await box.act("rm a.txt");
  await box.undo("turn");
  expect(box.tree()).toEqual(before);
  expect(existsSync(join(box.vantaHome, "undo/checkpoints"))).toBe(false);
});
