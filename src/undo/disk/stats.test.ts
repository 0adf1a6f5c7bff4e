import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/scratch.ts";
import { changedAt, DiskPass, fileStateOf } from "./stats.ts";

test("a file that has shrunk and still has its old times is changing now, and one that only came into view is not", async () => {
  const box = scratch({ "a.txt": "" });
  onTestFinished(() => box.remove());
  const path = join(box.root, "a.txt");
  const untruncated = fileStateOf({ ...statSync(path), size: 20 });
  await sleep(50);
  const since = Date.now();
  await sleep(50);

  const now = Date.now();
  expect(changedAt(new DiskPass(), path, since, () => false, untruncated)).toBeGreaterThanOrEqual(now);
  expect(changedAt(new DiskPass(), path, since, () => false, null)).toBe(since);
});
