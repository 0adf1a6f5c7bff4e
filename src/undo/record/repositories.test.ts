import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/scratch.ts";
import { Pins } from "../git/pins.ts";
import { Repositories } from "./repositories.ts";

const tree = { limits: { maxStoreMegabytes: 100 } };

test.each([
  ["the index", (root) => rmSync(join(root, ".git/index"))],
  ["the packed refs", (root) => rmSync(join(root, ".git/packed-refs"))],
  ["the git folder", (root) => rmSync(join(root, ".git"), { recursive: true })],
  ["the work tree, by a move", (root) => renameSync(root, `${root}-moved`)],
])("the loss of %s is dated when it happened, not at the look before or after", async (_, lose) => {
  const box = scratch();
  onTestFinished(() => box.remove());
  box.git("pack-refs", "--all");
  const repositories = new Repositories(new Pins(join(box.base, "pins")));
  repositories.follow(join(box.root, ".git"), false);
  await repositories.look(tree, 0);
  await sleep(100);
  const since = Date.now();
  await sleep(100);
  // The clock of files lags.
  const from = Date.now() - 50;
  lose(box.root);
  const to = Date.now() + 1;
  await sleep(100);

  const times = (await repositories.look(tree, since)).map(({ at }) => at);
  expect(times.length).toBeGreaterThan(0);
  expect(times.filter((at) => at < from || at > to)).toEqual([]);
});
