import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { claude, sessionOf } from "../../../test/hosts.ts";
import { type Scratch, scratch, writeTree } from "../../../test/scratch.ts";

let box: Scratch;
beforeEach(() => {
  box = scratch();
});
afterEach(() => box.remove());

const AUTO = { "settings.json": '// mine\n{ "autoMode": { "enabled": true } }' };

async function answersPrompts() {
  await box.vanta(["stop"]);
  await box.vanta(["install", "claude", "--yes"]);
  return (await sessionOf(box, claude).tool(claude.shell("ls"))).stdout.includes('"allow"');
}

test("whoever had auto mode on keeps having the hosts' prompts answered, until they take that out", async () => {
  writeTree(box.vantaHome, { format: "1\n", ...AUTO });
  expect(await answersPrompts()).toBe(true);
  expect(readFileSync(join(box.vantaHome, "settings.json"), "utf8")).toMatch(/^\/\/ mine\n.*"answerPrompts": true/s);
  writeTree(box.vantaHome, AUTO);
  expect(await answersPrompts()).toBe(false);
});

test.each([
  ["an earlier release's home", { format: "1\n" }, ["status"]],
  ["a home that the kernel made", {}, ["status"]],
  ["a home that install made", {}, ["install", "codex", "--yes"]],
])("auto mode that is switched on later, in %s, answers no prompts", async (_, files, verb) => {
  writeTree(box.vantaHome, files);
  await box.vanta(verb);
  writeTree(box.vantaHome, AUTO);
  expect(await answersPrompts()).toBe(false);
});
