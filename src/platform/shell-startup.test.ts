import { utimesSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratch, writeTree } from "../../test/scratch.ts";
import { claudeStartupFiles } from "./shell-startup.ts";

test("names the start-up files, and the newest snapshots once there are any", () => {
  const { home, remove } = scratch();
  onTestFinished(remove);
  const names = () => claudeStartupFiles(home, join(home, ".claude")).map((path) => relative(home, path));
  expect(names()).toEqual([".zshenv", ".zshrc", ".bashrc"]);

  const snapshots = ["d", "a", "c", "b"].map((name) => `.claude/shell-snapshots/${name}.sh`);
  for (const [age, path] of snapshots.entries()) {
    writeTree(home, { [path]: "" });
    utimesSync(join(home, path), 1000 - age, 1000 - age);
  }
  expect(names()).toEqual([...snapshots.slice(0, 3), ".zshenv", ".zshrc", ".bashrc"]);
});
