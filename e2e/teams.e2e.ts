// The managed install, in a mount namespace whose /etc is a folder of the test's. The real one stays as it is.
import { chmodSync, cpSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkout, copyBuild, writeTree } from "../test/scratch.ts";
import { type Client, claude, codex, copilot, gemini } from "./hosts/clients.ts";
import { island } from "./hosts/island.ts";
import { EVENTUALLY } from "./hosts/session.ts";
import { byResults, type Step } from "./model-server.ts";

/** These skip a managed file unless root owns it and all above it. In there, that holds only for root, and if we are. */
const CHECKS_OWNER = [gemini, copilot];

/** Node and Vanta as installed for the whole machine. The checkout will not do, as it may be closed to other users. */
const VANTA = ["/etc/opt/node", "/etc/opt/vanta/dist/vanta.cjs"];

async function machine(files: Record<string, string> = {}) {
  const box = await island();
  onTestFinished(() => box.remove());
  const etc = join(box.base, "etc");
  const passwd = `root:x:0:0::${box.home}:/bin/bash\nuser:x:1000:1000::${box.home}:/bin/bash\n`;
  writeTree(etc, { passwd, hosts: "127.0.0.1 localhost\n", "opt/node": "", ...files });
  for (const folder of ["alternatives", "ssl/certs"]) {
    cpSync(join("/etc", folder), join(etc, folder), { recursive: true, verbatimSymlinks: true });
  }
  copyBuild(join(etc, "opt/vanta"));
  symlinkSync(join(checkout, "node_modules"), join(etc, "opt/vanta/node_modules"));
  const mount = 'chmod -R go=rX "$1" && mount --bind "$1" /etc && mount --bind "$2" /etc/opt/node';
  const mounted = await box.asRoot(["sh", "-c", mount, "sh", etc, process.execPath]);
  expect(mounted).toMatchObject({ code: 0, stderr: "" });
  const start = (client: Client) => (CHECKS_OWNER.includes(client) ? box.asRoot : box.exec);
  return {
    ...box,
    etc,
    start,
    has: (name: string) => existsSync(join(box.root, name)),
    vanta: (args: string[]) => box.exec([...VANTA, ...args]),
    sudo: (args: string[]) => box.asRoot([...VANTA, ...args]),
    async perform(client: Client, steps: Step[], flags: string[] = []) {
      box.play(byResults(steps));
      const command = [...client.program, ...client.headless, ...client.bypass, ...flags];
      const { stderr } = await start(client)(command, client.env(box.modelUrl));
      return box.model.requests.findLast(({ tools }) => tools.length > 0)?.results ?? [stderr];
    },
  };
}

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
