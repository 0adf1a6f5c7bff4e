import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { afterEach, beforeEach, expect, test } from "vitest";
import { type UndoBox, undoBox } from "../../test/undo.ts";

const FILES = 1500;
let box: UndoBox;
beforeEach(async () => {
  box = await undoBox();
  box.write(Object.fromEntries(Array.from({ length: FILES }, (_, index) => [`data/${index}.txt`, `file ${index}\n`])));
  await box.bash("chmod 750 data; head -c 3000000 /dev/urandom > data/5.bin");
});
afterEach(() => box.remove());

async function killOnceFilling(folder: string, request: Promise<unknown>) {
  const settled = request.catch(() => {});
  while (!existsSync(folder) || readdirSync(folder).length < 20) await setImmediate();
  await box.restart();
  await settled;
}

test("kill -9 during a copy loses nothing, and the next copy is whole", async () => {
  const before = box.tree();
  await killOnceFilling(join(box.vantaHome, "undo/objects"), box.kernel.agent.gate("mv data moved"));
  expect(box.tree()).toEqual(before);
  await box.act("rm -r data");
  await box.undo();
  expect(box.tree()).toEqual(before);
});

test("kill -9 during a restore loses nothing: run again, it completes", async () => {
  const before = box.tree();
  await box.act("mv data moved");
  await killOnceFilling(join(box.root, "data"), box.undo());
  await box.undo().catch((error) => expect(error.message).toMatch(/no action to undo/));
  expect(box.tree()).toEqual(before);
});

test("an action that was open when the kernel died can still be undone", async () => {
  await box.act("echo new > data/1.txt", { reports: false });
  await box.restart();
  await box.undo();
  expect(box.read("data/1.txt")).toBe("file 1\n");
});
