import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../test/scratch.ts";
import { findRoot } from "./project.ts";

test.each(["home", "base"] as const)("a repository in the %s folder is not the root of what is below home", (where) => {
  const box = scratch({ "src/a.ts": "" });
  onTestFinished(box.remove);
  box.git("init", "-q", box[where]);
  const notes = join(box.home, "notes/2027");
  mkdirSync(notes, { recursive: true });
  expect(findRoot(notes, box.env)).toBe(notes);
  expect(findRoot(box.home, box.env)).toBe(box.home);
  expect(findRoot(join(box.root, "src"), box.env)).toBe(box.root);
});

test("an empty .git folder is no repository", () => {
  const box = scratch();
  onTestFinished(box.remove);
  mkdirSync(join(box.root, "src/.git"), { recursive: true });
  expect(findRoot(join(box.root, "src"), box.env)).toBe(box.root);
});
