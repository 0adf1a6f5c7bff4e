// The managed install, in a mount namespace whose /etc is a folder of the test's. The real one stays as it is.
import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { expect, test, vi } from "vitest";
import { writeTree } from "../test/scratch.ts";
import { claude, codex } from "./hosts/clients.ts";
import { CHECKS_OWNER, machine, VANTA } from "./hosts/machine.ts";
import { EVENTUALLY } from "./hosts/session.ts";

const DENY = '"rules": [{"action": "deny", "command": "touch forbidden"}]';

test.each([
  [claude, { ".claude/settings.json": '{"disableAllHooks": true}' }],
  [codex, {}],
  ...(process.getuid() === 0 ? CHECKS_OWNER.map((client) => [client, {}]) : []),
])("$title keeps the managed hook for a user who never installed it, or switched it off", async (client, own) => {
  const box = await machine({ "vanta/settings.json": `{${DENY}}` });
  writeTree(box.home, { ...client.files(box.modelUrl), ...own });
  box.write({ ".gemini/settings.json": '{"hooksConfig": {"enabled": false}}' });
  expect(await box.sudo(["install", "--managed", "--yes"])).toMatchObject({ code: 0 });
  expect(await box.vanta(["uninstall", "--yes"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("only root"),
  });

  const flags = client === codex ? ["--disable", "hooks"] : [];
  const results = await box.perform(client, [client.shell("touch fine"), client.shell("touch forbidden")], flags);
  expect(results[1]).toContain("/etc/vanta/settings.json");
  expect(["fine", "forbidden"].filter(box.has)).toEqual(["fine"]);
  const { checks } = JSON.parse((await box.start(client)([...VANTA, "doctor", "--json"])).stdout);
  expect(checks.find(({ name }) => name === client.host)).toMatchObject({
    state: "ok",
    detail: expect.stringContaining("and live"),
  });
});

test("a managed install keeps the files' other settings, is safe to repeat, and is taken out again by root alone", async () => {
  const files = {
    "codex/requirements.toml": '# Ours\nallowed_sandbox_modes = ["read-only"]\n\n[features]\napps = false\n',
    "claude-code/managed-settings.json": '{\n  "env": { "TEAM": "a" }\n}\n',
  };
  const box = await machine(files);
  const texts = () => Object.keys(files).map((name) => readFileSync(join(box.etc, name), "utf8"));
  expect((await box.vanta(["install", "--managed", "--yes"])).stderr).toContain("only root");
  await box.sudo(["install", "--managed", "--yes"]);
  const installed = texts();
  expect(parseToml(installed[0])).toMatchObject({
    features: { apps: false, hooks: true },
    hooks: { PreToolUse: [{}] },
  });
  await box.sudo(["install", "--managed", "--yes"]);
  expect(texts()).toEqual(installed);
  expect((await box.vanta(["uninstall", "--managed", "--yes"])).code).toBe(1);
  await box.sudo(["uninstall", "--managed", "--yes"]);
  expect(texts()).toEqual(Object.values(files));

  writeTree(box.home, { ".claude/settings.json": "{}" });
  const { status, checks } = JSON.parse((await box.vanta(["doctor", "--json"])).stdout);
  expect([status, checks.find(({ name }) => name === "claude").state]).toEqual(["problems", "problem"]);
});

test("a copy that other users cannot read is not installed for them", async () => {
  const box = await machine();
  chmodSync(join(box.etc, "opt/vanta"), 0o700);
  expect(await box.sudo(["install", "--managed", "--yes"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("other users cannot read /etc/opt/vanta;"),
  });
  expect(["vanta", "claude-code"].filter((name) => existsSync(join(box.etc, name)))).toEqual([]);
});

test("a required sandbox holds over the user's switches, and without it unread code is refused", async () => {
  const box = await machine({ "vanta/settings.json": '{"sandbox": {"required": true}}' });
  writeTree(box.home, claude.files(box.modelUrl));
  box.write({
    "build.js": 'const p = "../escap" + "ed"; require("fs").writeFileSync("ran", ""); require("./out.js")(p)',
    "out.js": 'module.exports = (p) => require("fs").writeFileSync(p, "")',
  });
  box.git("add", ".");
  box.git("commit", "-qm", "Build");
  await box.vanta(["install", "claude", "--yes", "--no-sandbox"]);
  await box.vanta(["permissions", "allow", "--command", "node build.js"]);
  expect((await box.vanta(["sandbox", "off"])).stderr).toContain("requires the sandbox");
  const [refusal] = await box.perform(claude, [claude.shell("node build.js")]);
  expect(refusal).toContain("requires the sandbox");

  writeTree(box.vantaHome, {
    "sandbox.json": JSON.stringify({ projects: { [box.root]: { contain: false, outside: ["node"] } } }),
  });
  await box.sudo(["install", "--managed", "--yes"]);
  const results = await box.perform(claude, [claude.shell("node build.js")]);
  expect(["ran", "../escaped"].filter(box.has), results.join()).toEqual(["ran"]);
  expect(readFileSync(join(box.home, ".claude/settings.json"), "utf8")).not.toContain("vanta");
});

test("the managed export starts in a running kernel, cannot be turned off, and ends with its file", async () => {
  const box = await machine();
  const status = async () => (await box.vanta(["audit", "export"])).stdout;
  await box.vanta(["log", "a note"]);
  writeTree(box.etc, {
    "vanta/settings.json": JSON.stringify({ export: { OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:4318" } }),
  });
  await vi.waitFor(async () => expect(await status()).toContain("127.0.0.1:4318"), EVENTUALLY);
  expect(await box.vanta(["audit", "export", "off"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("/etc/vanta/settings.json"),
  });
  rmSync(join(box.etc, "vanta"), { recursive: true });
  await vi.waitFor(async () => expect(await status()).not.toContain("127.0.0.1:4318"), EVENTUALLY);
});
