import childProcess from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../test/scratch.ts";
import { localWorld } from "../platform/world.ts";
import { scriptsOf } from "./scripts.ts";

test("finding a hook's scripts starts no git, which the kernel would have to wait for", () => {
  const box = scratch();
  const spawn = vi.spyOn(childProcess, "spawnSync");
  onTestFinished(async () => {
    spawn.mockRestore();
    await box.remove();
  });
  expect(scriptsOf("git tidy; git add -A; git -C / tidy; tcsh check", localWorld(box))).toContain("check");
  expect(spawn).not.toHaveBeenCalled();
});
