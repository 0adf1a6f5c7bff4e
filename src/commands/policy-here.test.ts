import { cpSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { afterEach, beforeEach, expect, test } from "vitest";
import { type Scratch, scratch } from "../../test/scratch.ts";

let box: Scratch;
let cwd: string;
beforeEach(async () => {
  box = scratch();
  cwd = `${box.root}-2`;
  await box.vanta(["permissions", "deny", "shell_cmd", "whoami", "--project"]);
});
afterEach(() => {
  mkdirSync(box.root, { recursive: true });
  return box.remove();
});

const assess = async (command: string) =>
  JSON.parse((await box.vanta(["assess", "--permission-mode", "auto", command], { cwd })).stdout);

test("after a move by copying, assess asks as the gate does, until the operator has said", async () => {
  cpSync(box.root, cwd, { recursive: true, preserveTimestamps: true });
  rmSync(box.root, { recursive: true });
  const halted = { decision: "ask", layer: "config", decision_reason: expect.stringContaining("vanta project same") };
  expect(await assess("ls")).toMatchObject(halted);
  await box.vanta(["project"], { cwd });
  expect(await assess("ls")).toMatchObject(halted);
  await box.vanta(["project", "new"], { cwd });
  expect(await assess("ls")).toMatchObject({ decision: "allow" });
});

test("after a rename that no kernel has seen, assess applies the project's rules", async () => {
  renameSync(box.root, cwd);
  expect(await assess("whoami")).toMatchObject({ decision: "deny", layer: "rules" });
});
