// Added tables, through the real command line and a running kernel.
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../test/kernel.ts";
import { checkout, scratch, writeTree } from "../test/scratch.ts";

const TABLE = ".vanta/programs/shipit.json";
const shipit = (does) =>
  JSON.stringify({
    programs: { shipit: { options: { "-e|--env": "text" }, commands: [{ when: "update" }, { does }] } },
  });

function project(files = {}) {
  const box = scratch({ "README.md": "", ...files });
  onTestFinished(() => box.remove());
  const assess = async (command, cwd = box.root) =>
    JSON.parse((await box.vanta(["assess", "--permission-mode", "auto", command], { cwd })).stdout);
  return { ...box, assess };
}

test("a project's table counts from vanta trust until it changes", async () => {
  const box = project({ [TABLE]: shipit("change deployment") });
  expect((await box.assess("shipit go")).risk).toBe("allow");
  expect((await box.vanta(["trust", "--show"])).stdout).toMatch(/Program tables: untrusted.*\n.*shipit\.json/);

  expect((await box.vanta(["trust", "--yes"])).stdout).toContain("Trusted.");
  expect((await box.assess("shipit go")).rule).toBe("deploy");
  expect((await box.assess("shipit update")).risk).toBe("allow");
  const tree = join(box.home, "work/second");
  box.git("worktree", "add", "-q", tree);
  expect((await box.assess("shipit go", tree)).rule).toBe("deploy");

  box.write({ [TABLE]: shipit("change cloud") });
  expect(await box.assess("ls")).toMatchObject({ decision: "ask", reason: expect.stringContaining("vanta trust") });
  expect((await box.vanta(["trust", "--yes"])).stdout).toContain("shipit.json  (changed)");
  expect((await box.assess("shipit go")).rule).toBe("cloud-change");

  rmSync(join(box.root, TABLE));
  expect((await box.assess("shipit go")).decision).toBe("ask");
  await box.vanta(["trust", "--revoke"]);
  expect((await box.assess("shipit go")).decision).toBe("allow");
});

test("a link in a project's folder of tables is not followed", async () => {
  const box = project({ ".vanta/programs/.keep": "" });
  writeTree(box.home, { "elsewhere.json": shipit("change deployment") });
  symlinkSync(join(box.home, "elsewhere.json"), join(box.root, TABLE));
  expect((await box.vanta(["trust", "--yes"])).stderr).toContain("must be a plain file");
  expect((await box.assess("shipit update")).decision).toBe("ask");
});

test("a running kernel takes up a user's table, matches rules through it, and stops at a broken one", async () => {
  const box = project();
  const kernel = await serve(box);
  onTestFinished(() => kernel.kill());
  const decide = async (command) => (await kernel.http("/api/gate", { command })).body;
  await box.vanta(["permissions", "deny", "shell_cmd", "shipit update --env prod"]);
  await box.vanta(["permissions", "allow", "shell_cmd", "ls"]);
  expect((await decide("shipit go")).decision).toBe("allow");

  writeTree(box.home, { [TABLE]: shipit("change deployment") });
  await expect.poll(async () => (await decide("shipit update")).decision).toBe("allow");
  expect((await decide("shipit -e prod update")).decision).toBe("deny");
  // Long actions are read on another thread.
  expect((await decide(`shipit update # ${"x".repeat(10_000)}`)).decision).toBe("allow");

  writeTree(box.home, { [TABLE]: "{\n  programs\n}" });
  await expect.poll(async () => (await decide("ls")).decision).toBe("ask");
  expect((await box.vanta(["doctor"])).stdout).toContain("shipit.json:2");
});

test("the schema is published", () => {
  const schema = JSON.parse(readFileSync(join(checkout, "dist/schemas/programs.schema.json"), "utf8"));
  expect(Object.keys(schema.properties)).toEqual(["$schema", "shared", "programs", "servers"]);
});
