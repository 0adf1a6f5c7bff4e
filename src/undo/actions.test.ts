import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { snapshot, type UndoBox, undoBox } from "../../test/undo.ts";
import { sha256 } from "../platform/hash.ts";

let box: UndoBox;
beforeEach(async () => {
  box = await undoBox({
    "a.txt": "one\n",
    "docs/guide.md": "guide\n",
    "src/build/keep.ts": "source\n",
    ".gitignore": "*.log\n.env\nnode_modules\n",
  });
});
afterEach(() => box.remove());

/** A look may catch a file between its creation and its first write. */
const objects = () => readdirSync(join(box.vantaHome, "undo/objects")).filter((name) => name !== sha256(""));

test("ignored and untracked files come back with their modes, and regenerable folders are not copied", async () => {
  box.write({ "src/debug.log": "ignored", "src/new.ts": "untracked", "src/node_modules/x/index.js": "installed" });
  await box.bash("chmod 600 src/debug.log; ln -s new.ts src/link");
  const before = Object.entries(box.tree()).filter(([path]) => !path.includes("node_modules"));
  await box.act("rm -r src");
  expect(objects()).toHaveLength(3);
  await box.undo();
  expect(box.tree()).toEqual(Object.fromEntries(before));
});

test("a read-only action keeps nothing; copies are private and stored once", async () => {
  await box.act("cat a.txt | grep one");
  expect(existsSync(join(box.vantaHome, "undo"))).toBe(false);
  await box.act("cp a.txt b.txt");
  await box.act("rm a.txt b.txt");
  expect(objects()).toHaveLength(1);
  const modes = Object.values(snapshot(join(box.vantaHome, "undo"))).map((entry) => entry.slice(0, 3));
  expect(new Set(modes)).toEqual(new Set(["600", "700"]));
  await expect(box.kernel.agent.get("/api/undo")).rejects.toThrow(/agent's token/);
  await expect(box.kernel.agent.post("/api/undo/last/restore")).rejects.toThrow(/agent's token/);
});

test("later work stops an undo; it can be kept, or overwritten and brought back", async () => {
  await box.act("echo two | tee a.txt b.txt");
  box.write({ "a.txt": "mine\n" });
  await expect(box.undo()).rejects.toThrow(/later work.*a\.txt/);
  expect(box.read("b.txt")).toBe("two\n");
  expect(await box.undo("last", "keep")).toMatchObject({ restored: 1, kept: ["a.txt"] });
  await box.undo("redo");
  await box.undo("last", "overwrite");
  expect(box.read("a.txt")).toBe("one\n");
  await box.undo("redo");
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual(["mine\n", "two\n"]);
});

test("an older action is undone alone, unless a newer one built on it", async () => {
  for (const command of ["echo 2 > a.txt", "rm docs/guide.md", "echo 3 > a.txt"]) await box.act(command);
  await box.undo(2);
  expect([box.read("a.txt"), box.read("docs/guide.md")]).toEqual(["3\n", "guide\n"]);
  await expect(box.undo(1)).rejects.toThrow(/later work/);
});

test("someone else's work is told from an action that nobody reports", async () => {
  for (const action of [
    { tool: "write", path: "a.txt", content: "agent\n" },
    { tool: "edit_file", input: { path: "a.txt", old_string: "one", new_string: "agent" } },
  ]) {
    await box.kernel.agent.gate(action);
    box.write({ "a.txt": "mine\n" });
    await expect(box.undo()).rejects.toThrow(/uncertain/);
    box.write({ "a.txt": "agent\n" });
    await box.undo();
    expect(box.read("a.txt")).toBe("mine\n");
    box.write({ "a.txt": "one\n" });
  }

  await box.act("rm a.txt", { reports: false });
  box.write({ "a.txt": "mine\n" });
  await expect(box.undo()).rejects.toThrow(/uncertain/);
});

test("actions that are gated together and run afterwards are each undone", async () => {
  const before = box.tree();
  const commands = ["echo 2 > a.txt", "mkdir -p new && echo 1 > new/x", "rm docs/guide.md"];
  for (const command of commands) await box.gate(command);
  for (const command of commands) await box.bash(command);
  for (const command of commands) await box.kernel.agent.post("/api/undo/done", { command });
  for (const _ of commands) await box.undo();
  expect(box.tree()).toEqual(before);
});

test("nothing is written through a link that has appeared, even by force", async () => {
  await box.act("echo 2 | tee a.txt docs/guide.md");
  await box.bash(
    "mkdir ~/other; echo theirs | tee ~/other/guide.md ~/other/a; rm -r docs a.txt; ln -s ~/other docs; ln -s ~/other/a a.txt",
  );
  const other = snapshot(join(box.home, "other"));
  await expect(box.undo()).rejects.toThrow(/link/);
  expect(await box.undo("last", "overwrite")).toMatchObject({ restored: 1, kept: ["docs/guide.md"] });
  expect(snapshot(join(box.home, "other"))).toEqual(other);
  expect(box.read("a.txt")).toBe("one\n");
});

test("a created folder stays while it holds someone else's file", async () => {
  await box.act("cp -r docs copy");
  box.write({ "copy/mine.md": "mine" });
  expect((await box.undo()).kept).toEqual(["copy"]);
  expect(readdirSync(join(box.root, "copy"))).toEqual(["mine.md"]);
});

test("a file with two names is restored under both", async () => {
  await box.bash("ln a.txt twin.txt");
  await box.act("echo 2 > a.txt");
  await box.undo();
  expect(box.read("twin.txt")).toBe("one\n");
});

test("a damaged or missing copy replaces nothing", async () => {
  await box.act("echo 2 > a.txt");
  await box.bash("for copy in ~/.vanta/undo/objects/*; do echo junk > $copy; done");
  await expect(box.undo()).rejects.toThrow(/damaged/);
  rmSync(join(box.vantaHome, "undo/objects"), { recursive: true });
  await expect(box.undo(1, "overwrite")).rejects.toThrow(/no copy/);
  expect(box.read("a.txt")).toBe("2\n");
});

test("a copy that a power cut left empty is made again", async () => {
  await box.act("echo 2 > a.txt");
  await box.bash("truncate -s 0 ~/.vanta/undo/objects/*; echo one > a.txt");
  await box.act("rm a.txt");
  await box.undo();
  expect(box.read("a.txt")).toBe("one\n");
});

test("vanta undo lists, shows, wants --yes from a script, and is logged", async () => {
  box.write({ ".env": "KEY=hunter2\n" });
  await box.act("echo 'two\x1b[2J' | tee a.txt .env");
  expect(JSON.parse((await box.vanta(["undo", "list"])).stdout)).toMatchObject([{ id: 1, count: 2, undone: false }]);
  const { stdout } = await box.vanta(["undo", "diff"]);
  expect(stdout).toContain("restore a.txt\n@@ -1,1 +1,1 @@\n-two\\x1b[2J\n+one\n");
  expect(stdout).not.toContain("hunter2");
  expect(await box.vanta(["undo"])).toMatchObject({ code: 1, stderr: expect.stringContaining("--yes") });
  expect((await box.vanta(["undo", "--yes"])).code).toBe(0);
  expect(statSync(join(box.root, "a.txt")).size).toBe(4);
  expect(box.read(".vanta/events.jsonl")).toContain('"kind":"undo"');
  expect(await box.vanta(["undo", "--yes"])).toMatchObject({ code: 1, stderr: expect.stringContaining("no action") });
  expect((await box.vanta(["undo", "sideways"])).stderr).toContain("usage");
});
