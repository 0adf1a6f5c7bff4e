import { expect, onTestFinished, test } from "vitest";
import { scratch, writeTree } from "../../test/scratch.ts";

const rules = (...list) => JSON.stringify({ rules: list });
const ALLOW = { action: "allow", command: "npm publish --dry-run" };
const PUSH = { action: "allow", command: "git push" };

function project(files) {
  const box = scratch(files);
  onTestFinished(() => box.remove());
  const decision = async (command) =>
    JSON.parse((await box.vanta(["assess", "--json", "--permission-mode", "default", command])).stdout).decision;
  return { ...box, decision };
}

test("a project's allow rules hold while its file is the one that was trusted", async () => {
  const box = project({ ".vanta/settings.json": rules(PUSH) });
  expect(await box.decision("git push")).toBe("ask");
  expect((await box.vanta(["trust", "--yes"])).stdout).toContain('command "git push"');
  expect(await box.decision("git push")).toBe("allow");

  box.write({ ".vanta/settings.json": rules(PUSH, ALLOW) });
  expect(await box.decision("git push")).toBe("ask");
  expect((await box.vanta(["trust", "--yes"])).stdout).toContain("changed since");
  expect(await box.decision("git push")).toBe("allow");

  writeTree(box.vantaHome, { "settings.json": rules({ ...PUSH, action: "ask" }) });
  expect(await box.decision("git push")).toBe("ask");
  writeTree(box.vantaHome, { "settings.json": "{}" });
  await box.vanta(["trust", "--revoke"]);
  expect(await box.decision("git push")).toBe("ask");
}, 60_000);

test("policy test judges by the shared files alone, and names what fails", async () => {
  const examples = {
    allow: ["ls", "git push"],
    ask: ["npm publish"],
    block: ["rm -rf ~/.vanta", { tool: "read", path: "customers.csv" }],
  };
  const box = project({
    ".vanta/settings.json": rules(PUSH, { action: "deny", path: "customers.csv" }),
    "examples.json": JSON.stringify(examples),
    "managed.json": rules({ ...PUSH, action: "deny" }),
  });
  writeTree(box.vantaHome, { "settings.json": rules({ action: "deny", command: "ls" }) });
  expect(await box.vanta(["policy", "test", "examples.json"])).toMatchObject({
    code: 0,
    stdout: "5 passed, 0 failed.\n",
  });
  expect(await box.decision("git push")).toBe("ask");
  expect(await box.vanta(["policy", "test", "examples.json", "--managed", "managed.json"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/git push\n {2}expected allow, got block.*\n4 passed, 1 failed/),
  });
}, 60_000);

test.each([
  [{}, "there is no file"],
  [{ "examples.json": "{}" }, "has no examples"],
  [{ "examples.json": '{\n"deny": ["ls"]}' }, "examples.json:2: deny is not a known key"],
  [{ "examples.json": '{"ask": [5]}' }, "expected a command"],
  [{ "examples.json": '{"ask": ["ls"]}', ".vanta/settings.json": "{" }, "settings.json:1"],
])(
  "policy test refuses %j",
  async (files, message) => {
    const result = await project(files).vanta(["policy", "test", "examples.json"]);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  },
  60_000,
);
