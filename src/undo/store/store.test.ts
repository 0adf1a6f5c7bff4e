// In this process, so that the test holds the clock and sees what is flushed.
import { randomBytes } from "node:crypto";
import { appendFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { type Scratch, scratch } from "../../../test/scratch.ts";
import { Scope } from "../../core/scope/scope.ts";
import { sha256 } from "../../platform/hash.ts";
import { localWorld } from "../../platform/world.ts";
import { Recorder } from "../record/recorder.ts";
import { DAY_MS } from "./clock.ts";
import { Store } from "./store.ts";

// Few disks have reflinks. Here a plain copy stands for one, on a disk that is made to seem to have them.
const disk = vi.hoisted(() => ({ hasReflinks: false }));
vi.mock("node:fs/promises", async (original) => {
  const real = await original<typeof import("node:fs/promises")>();
  return {
    ...real,
    copyFile: (from: string, to: string, mode: number) => real.copyFile(from, to, disk.hasReflinks ? 0 : mode),
  };
});

const limits = { maxStoreMegabytes: 10, maxActionMegabytes: 10, maxAgeDays: 14, checkpointMegabytes: 10 };
let box: Scratch;
let store: Store;
let recorder: Recorder;

beforeEach(async () => {
  box = scratch({ "a.txt": "one\n" });
  store = new Store(join(box.vantaHome, "undo"), () => true);
  const [history, { root, home }] = [store.history("project"), box];
  const tree = { root, home, projectId: "project", store, history, limits, scope: new Scope(localWorld(box)) };
  recorder = new Recorder(history, () => tree);
});
afterEach(async () => {
  recorder.stop();
  disk.hasReflinks = false;
  vi.useRealTimers();
  vi.restoreAllMocks();
  await box.remove();
});

async function write() {
  const effects = [{ kind: "write", target: { kind: "path", path: join(box.root, "a.txt") } }] as const;
  await recorder.begin({ root: box.root, text: "a write", callId: "1", effects: [...effects] });
  box.write({ "a.txt": "two\n" });
  await recorder.finish({ root: box.root }, () => "1", { at: Date.now() });
}

test("a copy, and the records that lead to it, are flushed to disk", async () => {
  const flushed = new Set<number>();
  const handle = await open(box.root);
  vi.spyOn(Object.getPrototypeOf(handle), "sync").mockImplementation(async function (this: typeof handle) {
    flushed.add((await this.stat()).ino);
  });
  await handle.close();
  await write();
  const names = ["objects", `objects/${sha256("one\n")}`, "steps/project", "steps/project/1", "steps/project/journal"];
  const isFlushed = (name: string) => flushed.has(statSync(join(box.vantaHome, "undo", name)).ino);
  await vi.waitFor(() => expect(names.filter(isFlushed)).toEqual(names), { timeout: 60_000 });
});

test("a clock that jumps ahead erases nothing, until it has run on for a day", async () => {
  await write();
  const start = Date.now();
  const stepsOnDay = async (day: number) => {
    vi.useFakeTimers({ toFake: ["Date"], now: start + day * DAY_MS });
    await store.sweep(limits);
    return recorder.history.size;
  };
  const sizes = [];
  for (const day of [30, 30.1, 0.1, 30, 31.1]) sizes.push(await stepsOnDay(day));
  expect(sizes).toEqual([1, 1, 1, 1, 0]);
});

test("where the disk has reflinks, a large file is cloned, and its clones cost only what is new in them", async () => {
  disk.hasReflinks = true;
  const path = join(box.root, "large.log");
  const [kept, costs] = [new Map<string | undefined, Buffer>(), [] as number[]];
  for (const bytes of [2 ** 21, 10, 10]) {
    appendFileSync(path, randomBytes(bytes));
    const makeRoom = (cost: number) => void costs.push(cost);
    kept.set((await store.objects.keep(path, statSync(path), { isSecret: false, makeRoom })).hash, readFileSync(path));
  }
  expect(costs.reduce((sum, cost) => sum + cost)).toBe(2 ** 21 + 10 + 20);
  expect(readdirSync(store.objects.folder).filter((name) => name.endsWith(".clone"))).toHaveLength(3);
  for (const [hash = "", content] of kept)
    expect(Buffer.concat([...store.objects.read(hash)]).equals(content)).toBe(true);
});

test("a sweep spares a copy that a look has taken out of the checkpoint and not yet given to an action", async () => {
  const tree = recorder.treeAt(box.root);
  const checkpoint = recorder.checkpoints.open(tree);
  await store.use(() => checkpoint.look(tree));
  box.write({ "a.txt": "two\n" });
  await store.use(async () => {
    await checkpoint.look(tree);
    await store.sweep(limits);
  });
  expect(store.objects.has(sha256("one\n"))).toBe(true);

  await store.sweep(limits);
  expect(store.objects.has(sha256("one\n"))).toBe(false);
});
