import { afterEach, beforeEach, expect, test } from "vitest";
import { type Scratch, scratch, writeTree } from "../../test/scratch.ts";
import { loadSettings } from "../settings/policy.ts";

let box: Scratch;
beforeEach(() => {
  box = scratch();
});
afterEach(() => box.remove());

const install = (...flags: string[]) => box.vanta(["install", "claude", "--yes", "--no-sandbox", ...flags]);
const inForce = () => {
  const { autoMode, hosts } = loadSettings(box, box.root);
  return { auto: autoMode.enabled, preset: autoMode.preset, answers: hosts.answerPrompts };
};

test.each([
  ["a new home", {}],
  ["a home in which release 0.1.0 ran but was never installed", { format: "1\n" }],
])("a first install into %s turns auto mode on, says so, and answers no prompts", async (_, files) => {
  writeTree(box.vantaHome, files);
  expect((await install()).stdout).toContain("Auto mode is on");
  // A kernel's start is when old settings are brought up to date.
  await box.vanta(["auto-mode", "config"]);
  expect(inForce()).toEqual({ auto: true, answers: false });
});

test.each([
  ["switched it off", { "settings.json": '{ "autoMode": { "enabled": false } }' }],
  ["installed release 0.1.0 and left it off", { format: "1\n", "hook/vanta-hook.sh": "" }],
])("auto mode stays off for whoever %s", async (_, files) => {
  writeTree(box.vantaHome, files);
  expect((await install()).stdout).not.toContain("Auto mode is on");
  expect(inForce()).toEqual({ auto: false, answers: false });
});

test("the preset and the answering of prompts each take their flag", async () => {
  expect(await install("--preset", "all")).toMatchObject({ code: 1, stderr: expect.stringContaining("own-branch") });
  await install("--preset", "own-branch");
  expect(inForce()).toEqual({ auto: true, preset: "own-branch", answers: false });
  await install("--auto");
  expect(inForce()).toEqual({ auto: true, preset: "own-branch", answers: true });
});
