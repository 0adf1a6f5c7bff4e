import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/scratch.ts";
import { gitPath } from "../git/repository.ts";
import { signsIn } from "./bystanders.ts";

test("a branch is another work tree's only if the checkpoint has seen that work tree", async () => {
  const box = scratch();
  onTestFinished(() => box.remove());
  box.git("worktree", "add", "-q", "-b", "inner", "inner");
  const made = { path: gitPath(`${box.root}/.git`, "ref", "refs/heads/inner"), before: null, after: {}, at: 0 };
  expect((await signsIn(box, [made], () => true)).get(made).why).toContain("another work tree");
  expect((await signsIn(box, [made], () => false)).size).toBe(0);
});
