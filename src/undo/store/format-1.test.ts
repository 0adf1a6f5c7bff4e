// Steps as release 0.1.0 stored them. The lines are those that it wrote, with this test's root and times.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { serve } from "../../../test/kernel.ts";
import { type Scratch, scratch, writeTree } from "../../../test/scratch.ts";
import { snapshot } from "../../../test/undo.ts";
import { sha256 } from "../../platform/hash.ts";
import { projectIdOf } from "../../platform/project-state.ts";

const LARGE = "a line\n".repeat(100_000);
let box: Scratch;
let before: Record<string, string>;
beforeEach(() => {
  box = scratch({ "a.txt": "a\n", "b.txt": "b\n", large: LARGE });
  before = snapshot(box.root);
});
afterEach(() => box.remove());

const file = (content: string) => ({ kind: "file", mode: 0o644, hash: sha256(content) });
const undo = async (...args: string[]) => (await box.vanta(["undo", ...args, "--yes"])).code;

function store(journal: object[], changes: Record<number, { path: string; before: unknown; left: unknown[] }[]>) {
  const lines = (values: object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
  const steps = `undo/steps/${projectIdOf(box.root)}`;
  const inRoot = (change: { path: string }) => ({ ...change, path: join(box.root, change.path) });
  writeTree(box.vantaHome, {
    [`${steps}/journal`]: lines(journal),
    ...Object.fromEntries(Object.entries(changes).map(([id, list]) => [`${steps}/${id}`, lines(list.map(inRoot))])),
    ...Object.fromEntries(["a\n", "b\n", LARGE].map((content) => [`undo/objects/${sha256(content)}`, content])),
  });
}

const opened = (id: number, kind: string, more = {}) => ({
  id,
  count: 0,
  paths: [],
  root: box.root,
  text: "it",
  kind,
  at: Date.now() - 1000,
  ...more,
});
const deleting = (name: string) => ({
  watches: [{ path: join(box.root, name), deep: true, does: "delete" }],
  skipped: [],
});

test("a turn comes back with what its actions named and what its checkpoint showed", async () => {
  box.write({ "a.txt": "x\n", "b.txt": "x\n", "new.txt": "x\n", "mine.txt": "mine\n" });
  rmSync(join(box.root, "large"));
  store(
    [
      opened(1, "turn"),
      opened(2, "action", { turn: 1, watching: deleting("large") }),
      { id: 2, count: 2, paths: ["a.txt", "large"], unconfirmed: false, watching: null },
      { id: 1, count: 4, paths: ["a.txt", "b.txt", "new.txt"], busy: [], ranUnread: true, checkpoint: null },
    ],
    {
      1: [
        { path: "a.txt", before: file("a\n"), left: [file("x\n")] },
        { path: "b.txt", before: file("b\n"), left: [file("x\n")] },
        { path: "new.txt", before: null, left: [file("x\n")] },
        { path: "mine.txt", before: null, left: [] },
      ],
      2: [
        { path: "a.txt", before: file("a\n"), left: [file("a\n2\n")] },
        { path: "large", before: file(LARGE), left: [null] },
      ],
    },
  );
  expect(await undo("turn")).toBe(3);
  expect(snapshot(box.root)).toEqual({ ...before, "mine.txt": expect.anything() });
  expect(await undo("turn", "--force")).toBe(0);
  expect(snapshot(box.root)).toEqual(before);
});

test("a turn and an action that were still open come back, and the old checkpoint store then goes", async () => {
  const checkpoints = join(box.vantaHome, "undo/checkpoints", sha256(box.root).slice(0, 16));
  execFileSync("git", ["clone", "-q", "--bare", box.root, checkpoints], { env: box.env });
  const checkpoint = { tree: box.git("rev-parse", "HEAD^{tree}").trim(), skipped: [] };
  const busy = [[Date.now() - 500, Date.now() + 30_000]];
  store(
    [
      opened(1, "turn", { checkpoint, late: false, busy, ranUnread: true }),
      opened(2, "action", { turn: 1, watching: deleting("large") }),
    ],
    {
      2: [{ path: "large", before: file(LARGE), left: [] }],
    },
  );
  box.write({ "a.txt": "x\n", "new.txt": "x\n" });
  for (const name of ["b.txt", "large"]) rmSync(join(box.root, name));
  expect(await undo("turn")).toBe(0);
  expect(snapshot(box.root)).toEqual(before);
  await box.vanta(["stop"]);
  await (await serve(box)).agent.gate("touch c.txt");
  await expect.poll(() => existsSync(checkpoints), { timeout: 60_000 }).toBe(false);
});
