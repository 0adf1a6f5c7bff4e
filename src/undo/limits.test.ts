import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { type UndoBox, undoBox } from "../../test/undo.ts";

let box: UndoBox;
afterEach(() => box.remove());

const fill = (name: string, kilobytes: number) => writeFileSync(join(box.root, name), randomBytes(kilobytes * 1024));

function stored() {
  const folder = join(box.vantaHome, "undo");
  const stats = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, String(name))));
  return stats.reduce((sum, each) => sum + (each.isFile() ? each.size : 0), 0);
}

test("an Allow becomes an Ask that says why when no copy can be kept", async () => {
  box = await undoBox(undefined, { maxActionMegabytes: 1 });
  fill("large.bin", 1500);
  const asked = { decision: "ask", layer: "undo", risk: "allow" };
  expect(await box.kernel.agent.gate("rm large.bin")).toMatchObject({
    ...asked,
    reason: expect.stringMatching(/large\.bin.*maxActionMegabytes/),
  });
  expect((await box.kernel.agent.gate("chmod +x large.bin")).decision).toBe("allow");

  await box.bash("mkdir odd; touch odd/$'\\xff'; rm -r ~/.vanta/undo/objects; touch ~/.vanta/undo/objects");
  expect(await box.kernel.agent.gate("mv odd even")).toMatchObject({
    ...asked,
    reason: expect.stringContaining("UTF-8"),
  });
  expect(await box.kernel.agent.gate("rm README.md")).toMatchObject(asked);
});

test("what was approved without a copy is not passed over, and its only copy is not removed", async () => {
  box = await undoBox(undefined, { maxActionMegabytes: 1 });
  fill("large.bin", 1500);
  await box.act("echo 2 > README.md");
  await box.act("mv large.bin moved.bin");
  await expect(box.undo()).rejects.toThrow(/nothing to put back.*maxActionMegabytes/);
  await box.undo(1);
  expect(Object.keys(box.tree())).toEqual(["README.md", "moved.bin"]);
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

test("a checkpoint leaves out a large file, is begun afresh when full, and is not taken of a tree over its cap", async () => {
  box = await undoBox(undefined, { checkpointMegabytes: 1 });
  const turn = async (work: () => unknown) => {
    await box.prompt();
    await box.plan("turn").catch(() => {});
    await box.gate("generator");
    await work();
    await box.answered();
  };
  fill("large.bin", 500);
  for (let round = 0; round < 4; round++) await turn(() => ["a", "b", "c"].map((name) => fill(name, 120)));
  const before = box.tree();
  await turn(() => box.bash("echo 2 | tee a large.bin"));
  await box.undo("turn");
  expect([box.tree().a, existsSync(join(box.root, "large.bin"))]).toEqual([before.a, true]);

  for (let index = 0; index < 10; index++) fill(`more-${index}`, 120);
  await turn(() => fill("a", 1));
  await expect(box.undo("turn")).rejects.toThrow(/checkpointMegabytes/);
});
