import { randomBytes } from "node:crypto";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { writeTree } from "../../test/scratch.ts";
import { bytesIn, type UndoBox, undoBox } from "../../test/undo.ts";
import { restore } from "../commands/undo.ts";

let box: UndoBox;
afterEach(() => box.remove());

const fill = (name: string, kilobytes: number) => writeFileSync(join(box.root, name), randomBytes(kilobytes * 1024));

const stored = () => bytesIn(join(box.vantaHome, "undo"));

test("an Allow becomes an Ask that says why when no copy can be kept", async () => {
  box = await undoBox(undefined, { maxActionMegabytes: 1 });
  fill("large.bin", 1500);
  const asked = { decision: "ask", layer: "undo", risk: "allow" };
  expect(await box.kernel.agent.gate("rm large.bin")).toMatchObject({
    ...asked,
    reason: expect.stringMatching(/large\.bin.*maxActionMegabytes/),
  });
  expect((await box.kernel.agent.gate("chmod +x large.bin")).decision).toBe("allow");

  await box.bash("rm -rf ~/.vanta/undo/objects; touch ~/.vanta/undo/objects");
  expect(await box.kernel.agent.gate("rm README.md")).toMatchObject(asked);
});

test("what was approved without a copy is moved back if it can be, and is never passed over", async () => {
  box = await undoBox(undefined, { maxActionMegabytes: 1 });
  fill("large.bin", 1500);
  await box.act("echo 2 > README.md");
  const before = box.tree();
  await box.act("mv large.bin moved.bin");
  await box.undo();
  expect(box.tree()).toEqual(before);
  await box.act("rm large.bin");
  await expect(box.undo()).rejects.toThrow(/nothing to put back.*maxActionMegabytes/);
  expect(box.read("README.md")).toBe("2\n");
});

test("the store stays under its ceiling by dropping the oldest steps", async () => {
  box = await undoBox(undefined, { maxStoreMegabytes: 1 });
  for (let round = 0; round < 8; round++) {
    fill("data.bin", 300);
    await box.act(`echo ${round} > data.bin`);
    expect(stored()).toBeLessThan(2 ** 20);
  }
  const ids = (await box.list()).map(({ id }) => id);
  expect([ids[0], ids.includes(1)]).toEqual([8, false]);
  await box.undo();
  expect(statSync(join(box.root, "data.bin")).size).toBe(300 * 1024);
  fill("data.bin", 1100);
  expect((await box.kernel.agent.gate("rm data.bin")).reason).toContain("maxStoreMegabytes");
});

test("copies go when they are too old", async () => {
  box = await undoBox(undefined, { maxAgeDays: 0.1 / 86_400 });
  await box.act("rm README.md");
  await sleep(200);
  expect(await box.list()).toEqual([]);
  await vi.waitFor(() => expect(readdirSync(join(box.vantaHome, "undo/objects"))).toEqual([]), { timeout: 60_000 });
});

test("a checkpoint leaves out the largest files, and the gate and the result say so", async () => {
  box = await undoBox({ "a.txt": "one\n" }, { checkpointMegabytes: 1 });
  fill("large.bin", 1500);
  const agent = await box.agent();
  await agent.run("generator", "echo 2 | tee a.txt large.bin");
  const { code, stdout } = await box.vanta(["undo", "--yes", "--json"]);
  expect([code, box.read("a.txt")]).toEqual([3, "one\n"]);
  expect(JSON.parse(stdout).uncovered).toEqual([expect.stringMatching(/large\.bin.*checkpointMegabytes/)]);

  fill("large.bin", 1500);
  await agent.run("generator", "gzip -1 < large.bin | head -c 1000 > packed; rm large.bin");
  await expect(box.undo()).rejects.toThrow(/packed \(uncertain: it may be all that is left of large\.bin/);

  fill("tracked.bin", 1500);
  await box.bash("git add tracked.bin; git commit -qm Large; echo more >> tracked.bin");
  expect((await box.kernel.agent.gate("git stash drop; git restore .")).reason).toMatch(
    /cannot be undone.*tracked\.bin/,
  );
});

test("appends to a large file store only what is new", async () => {
  box = await undoBox();
  fill("large.log", 8192);
  const before = box.tree();
  for (let round = 0; round < 6; round++) await box.act(`echo ${round} >> large.log`);
  expect(stored()).toBeLessThan(8.2 * 2 ** 20);
  for (let round = 0; round < 6; round++) await box.undo();
  expect(box.tree()).toEqual(before);
});

test("a project keeps its newest steps while another fills the store", async () => {
  box = await undoBox(undefined, { maxStoreMegabytes: 2 });
  const root = join(box.home, "work/other");
  writeTree(root, { "notes.txt": "notes\n" });
  const other = box.kernel.operator.at(root);
  await other.gate("rm notes.txt");
  await box.bash("rm notes.txt", "", root);
  await other.post("/api/undo/done", { command: "rm notes.txt" });
  for (let round = 0; round < 8; round++) {
    fill("data.bin", 700);
    await box.act(`echo ${round} > data.bin`);
  }
  expect((await restore(other, "last", {})).restored).toBe(1);
});

test("a step for which the disk had no room is listed, and the one before it is not undone in its place", async () => {
  box = await undoBox({ "a.txt": "one\n", "b.txt": "other\n" });
  await box.act("echo 2 > a.txt");
  await box.bash("cd ~/.vanta/undo; mv objects kept; touch objects");
  await box.act("rm b.txt");
  await box.bash("cd ~/.vanta/undo; rm objects; mv kept objects");
  expect((await box.list()).map(({ text }) => text)).toEqual(["rm b.txt", "echo 2 > a.txt"]);
  await expect(box.undo()).rejects.toThrow(/nothing to put back.*The action before it is 1/);
  expect(box.read("a.txt")).toBe("2\n");
});
