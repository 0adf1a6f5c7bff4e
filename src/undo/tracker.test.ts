// In this process, so that the test holds the clock and sees what is flushed.
import { statSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { type Scratch, scratch } from "../../test/scratch.ts";
import { Scope } from "../core/scope/scope.ts";
import { sha256 } from "../platform/hash.ts";
import { localWorld } from "../platform/world.ts";
import { Steps } from "./steps.ts";
import { Store } from "./store.ts";
import { Tracker } from "./tracker.ts";

const limits = { maxStoreMegabytes: 10, maxActionMegabytes: 10, maxAgeDays: 1, checkpointMegabytes: 10 };
let box: Scratch;
let store: Store;
let tracker: Tracker;

beforeEach(() => {
  box = scratch({ "a.txt": "one\n" });
  store = new Store(join(box.vantaHome, "undo"));
  const [history, world] = [store.history("project"), localWorld(box)];
  tracker = new Tracker(history, () => ({ store, history, limits, world, scope: new Scope(world) }));
});
afterEach(async () => {
  await tracker.endTurn({ root: box.root });
  vi.useRealTimers();
  vi.restoreAllMocks();
  await box.remove();
});

const gateWrite = () =>
  tracker.keep({ root: box.root }, "a write", [
    { kind: "write", target: { kind: "path", path: join(box.root, "a.txt") } },
  ]);

test("a copy, and the records that lead to it, are flushed to disk", async () => {
  const flushed = new Set<number>();
  const handle = await open(box.root);
  vi.spyOn(Object.getPrototypeOf(handle), "sync").mockImplementation(async function (this: typeof handle) {
    flushed.add((await this.stat()).ino);
  });
  await handle.close();
  await gateWrite();
  const names = ["objects", `objects/${sha256("one\n")}`, "steps/project", "steps/project/1", "steps/project/journal"];
  const isFlushed = (name: string) => flushed.has(statSync(join(box.vantaHome, "undo", name)).ino);
  await vi.waitFor(() => expect(names.filter(isFlushed)).toEqual(names), { timeout: 60_000 });
});

test("once a file has kept what an unreported action wrote, a change to it is later work", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  await gateWrite();
  box.write({ "a.txt": "agent\n" });
  for (let look = 0; look < 4; look++) {
    await vi.advanceTimersByTimeAsync(250);
    await tracker.update();
  }
  box.write({ "a.txt": "mine\n" });
  await tracker.update();
  const { changes } = await new Steps(tracker, box.root).plan("last");
  expect(changes).toMatchObject([{ path: "a.txt", conflict: "it has changed since" }]);
});
