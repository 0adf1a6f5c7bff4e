// What users have stored must open, whole, in every later release. Never regenerate a fixture: add the next one.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { projectIdOf } from "../src/platform/project-state.ts";
import { type Scratch, scratch, writeTree } from "./scratch.ts";

let box: Scratch;
beforeEach(() => {
  box = scratch();
});
afterEach(() => box.remove());

const json = async (...args: string[]) => JSON.parse((await box.vanta(args)).stdout);

/** Lays a fixture out as if it had been made here. The log is left as it is, since its lines are signed. */
function restore(fixture: string, target: string) {
  const source = join(import.meta.dirname, "fixtures", fixture);
  const here = (text: string) =>
    text
      .replaceAll(projectIdOf("/home/dev/shop"), projectIdOf(box.root))
      .replaceAll("/home/dev/shop", box.root)
      .replaceAll("/home/dev", box.home);
  for (const entry of readdirSync(source, { recursive: true, withFileTypes: true }).filter((each) => each.isFile())) {
    const path = join(entry.parentPath, entry.name);
    const content = readFileSync(path, "utf8");
    writeTree(target, { [here(relative(source, path))]: entry.name === "events.jsonl" ? content : here(content) });
  }
}

test("format 1 opens whole", async () => {
  restore("format-1/home", box.vantaHome);
  restore("format-1/project", join(box.root, ".vanta"));
  expect(await json("audit", "verify")).toEqual({ audit_chain: "intact", events: 14 });
  expect(await json("goals")).toEqual([
    { id: 1, text: "Tabs\tand\nlines in 東京", status: "active" },
    { id: 2, text: "=finished", status: "done" },
  ]);
  expect((await json("approvals", "list")).map((row) => row.status)).toEqual(["denied", "approved"]);
  expect(await json("loops")).toMatchObject([{ id: "green", status: "active" }]);

  const decide = async (input: object) =>
    JSON.parse(
      (await box.vanta(["assess", "--batch", "--permission-mode", "default"], { input: JSON.stringify(input) })).stdout,
    );
  expect(await decide({ command: "terraform plan" })).toMatchObject({ decision: "deny", layer: "rules" });
  expect(await decide({ tool: "write", path: "a" })).toMatchObject({ decision: "ask", layer: "profile" });
  expect((await box.vanta(["hooks", "list", "--json"])).stdout).toContain('"trusted"');
  expect((await box.vanta(["preferences", "export"])).stdout).toContain("git push origin main");
  expect((await json("audit", "verify")).audit_chain).toBe("intact");
});

test("an undo step in format 1 is restored", async () => {
  restore("format-1/home", box.vantaHome);
  restore("format-1/project", join(box.root, ".vanta"));
  writeTree(box.vantaHome, { "settings.json": '{"undo": {"maxAgeDays": 36500}}' });
  expect((await box.vanta(["undo", "--yes"])).code).toBe(0);
  expect(box.read("notes.txt")).toBe("first draft\n");
});

test.each([".vanta", ".nexarion"])("the reference implementation's ledgers open from %s", async (folder) => {
  const goals = '1\tKeep a literal \\t and "quotes"\tactive\n';
  const loop = { id: "tidy", goal: "Tidy up", trigger: { kind: "cron", expr: "0 1 * * *" }, status: "paused", own: 1 };
  box.write({
    [`${folder}/goals.tsv`]: goals,
    [`${folder}/approvals.tsv`]: "1\tdeploy D:\\new\task\ttrue\tpending\tirreversible\n",
    [`${folder}/loops/tidy.json`]: JSON.stringify(loop),
  });
  expect(await json("doctor")).toMatchObject({ root: box.root, state_dir: join(box.root, ".vanta") });
  expect(await json("goals")).toEqual([{ id: 1, text: 'Keep a literal \\t and "quotes"', status: "active" }]);
  expect(await json("approvals", "deny", "1")).toMatchObject({ text: "deploy D:\\new", status: "denied" });
  await box.vanta(["loops", "resume", "tidy"]);
  expect(JSON.parse(box.read(".vanta/loops/tidy.json"))).toEqual({ ...loop, status: "active" });
  expect(box.read(`${folder}/goals.tsv`)).toBe(goals);
});
