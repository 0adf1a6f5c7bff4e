import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { serve } from "../../test/kernel.ts";
import { copyBuild, run, type Scratch, scratch, writeTree } from "../../test/scratch.ts";
import { addressPath, formatAddress, readAddress } from "../kernel/address.ts";
import { connect } from "./client.ts";

let box: Scratch;
beforeEach(() => {
  box = scratch();
});
afterEach(() => box.remove());

const status = async (options = {}) => JSON.parse((await box.vanta(["status"], options)).stdout);

test("20 verbs at once start exactly one kernel, also over the remains of a killed one", async () => {
  await (await serve(box)).kill();
  const all = await Promise.all(Array.from({ length: 20 }, () => status()));
  expect(new Set(all.map((each) => each.pid)).size).toBe(1);
  expect(JSON.parse((await box.vanta(["stop"])).stdout)).toEqual({ stopped: true });
  expect(JSON.parse((await box.vanta(["stop"])).stdout)).toEqual({ stopped: false });
});

test("a listener that cannot prove itself gets no token and is not believed", async () => {
  const dead = await serve(box);
  await dead.kill();
  const heard: string[] = [];
  const stranger = createServer((socket) =>
    socket
      .on("error", () => {})
      .on("data", (data) => {
        heard.push(String(data));
        socket.write(data);
      }),
  ).listen(dead.address.port, "127.0.0.1");
  await once(stranger, "listening");
  // As if the dead kernel's process id had been given out again.
  writeFileSync(addressPath(box.vantaHome), formatAddress({ ...dead.address, pid: process.pid }));

  expect((await dead.agent.gate({ command: "git push --force" })).decision).toBe("deny");
  expect(heard).not.toEqual([]);
  for (const secret of [...Object.values(dead.tokens), dead.address.proof, "--force"])
    expect(heard.join()).not.toContain(secret);
  stranger.close();
});

test("a kernel that is suspended is woken, also while a client waits for it", async () => {
  const { address, agent, operator } = await serve(box);
  process.kill(address.pid, "SIGSTOP");
  expect((await status()).pid).toBe(address.pid);
  process.kill(address.pid, "SIGSTOP");
  expect(await operator.pending()).toEqual([]);
  expect((await agent.gate({ command: "ls" })).decision).toBe("allow");
});

test("a kernel that holds the lock and cannot be woken is named", async () => {
  const { address } = await serve(box);
  const mute = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
  await once(mute, "listening");
  writeFileSync(addressPath(box.vantaHome), formatAddress({ ...address, port: (mute.address() as AddressInfo).port }));
  const refusal = { code: 1, stderr: expect.stringContaining(`kill -9 ${address.pid}`) };
  expect(await Promise.all([box.vanta(["status"]), box.vanta(["stop"])])).toMatchObject([refusal, refusal]);
  writeFileSync(addressPath(box.vantaHome), formatAddress(address));
  mute.close();
});

test("a kernel of another version is replaced", async () => {
  const other = join(box.base, "other");
  copyBuild(other);
  writeFileSync(join(other, "dist/build-id"), "older");
  const before = await run(process.execPath, [join(other, "dist/vanta.cjs"), "status"], {
    cwd: box.root,
    env: box.env,
  });
  expect(JSON.parse(before.stdout).version).toMatch(/older$/);
  expect((await status()).version).not.toMatch(/older$/);
});

test("serve takes over from a background kernel, but not from another serve or a busy port", async () => {
  const background = await status();
  const { address } = await serve(box);
  expect(address.pid).not.toBe(background.pid);
  expect(await box.vanta(["serve", "0"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("already running"),
  });
  const busy = await box.vanta(["serve", String(address.port)], { env: { VANTA_HOME: join(box.base, "second") } });
  expect(busy).toMatchObject({ code: 1, stderr: expect.stringContaining("is in use") });
});

test("the kernel keeps nothing of its starter, and works from a long path", async () => {
  const env = { VANTA_HOME: join(box.base, "é ".repeat(70)), VANTA_ROOT: box.home, VANTA_AUTO_MODE: "1" };
  expect((await status({ env })).root).toBe(box.home);
  const client = await connect({ root: box.root, env: { HOME: box.home, VANTA_HOME: env.VANTA_HOME } });
  expect((await client.gate({ tool: "read", path: "../other" })).decision).toBe("ask");
  await box.vanta(["stop"], { env });
});

test("a kernel that cannot start says why", async () => {
  writeTree(box.vantaHome, { format: "99\n" });
  expect(await box.vanta(["status"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/could not start.*upgrade Vanta/),
  });
  expect(readAddress(box.vantaHome)).toBeUndefined();
});

test("a project in a later format is refused, also by a verb that only reads", async () => {
  box.write({ ".vanta/format": "2\n" });
  expect(await box.vanta(["goals"])).toMatchObject({ code: 1, stderr: expect.stringContaining('format "2"') });
});

test("reading verbs and the hook leave the folder alone; a verb that writes moves the ledgers in", async () => {
  await box.vanta(["goals", "list"]);
  const { port, hookToken } = readAddress(box.vantaHome) ?? {};
  const headers = { "x-vanta-token": String(hookToken) };
  await fetch(`http://127.0.0.1:${port}/api/gate?root=${box.root}`, { method: "POST", headers, body: "git push" });
  expect(existsSync(join(box.root, ".vanta"))).toBe(false);

  await box.vanta(["goals", "add", "ship"]);
  expect(box.read(".vanta/approvals.tsv")).toContain("git push");
  expect(JSON.parse((await box.vanta(["approvals", "approve", "1"])).stdout).status).toBe("approved");
  expect(JSON.parse((await box.vanta(["audit", "verify"])).stdout).audit_chain).toBe("intact");
  expect(box.git("status", "--porcelain")).toBe("");
});

test("all work trees of a repository share its ledgers; a folder that only claims to be one does not", async () => {
  const linked = join(box.home, "linked");
  box.git("worktree", "add", "-q", linked);
  await box.vanta(["goals", "add", "shared"], { cwd: linked });
  expect(box.read(".vanta/goals.tsv")).toContain("shared");
  writeTree(box.home, { "impostor/.git": readFileSync(join(linked, ".git"), "utf8") });
  expect((await box.vanta(["goals"], { cwd: join(box.home, "impostor") })).stdout).toBe("[]\n");
});

test("folders that git or a dotfile manager made are taken over without complaint", async () => {
  box.write({ ".vanta/settings.json": "{}" });
  writeTree(box.home, { "dotfiles/vanta/settings.json": "{}" });
  symlinkSync("dotfiles/vanta", box.vantaHome);
  await serve(box);
  expect((await box.vanta(["permissions", "deny", "shell_cmd", "terraform"])).code).toBe(0);
  expect((await box.vanta(["doctor"])).code).toBe(0);
});

test("doctor names each problem with its remedy, and fails", async () => {
  await serve(box);
  expect((await box.vanta(["doctor"])).code).toBe(0);
  await box.vanta(["log", "an honest note"]);
  chmodSync(join(box.root, ".vanta/api-token"), 0o644);
  box.write({
    ".vanta/goals.tsv": "oops\n",
    ".vanta/events.jsonl": box.read(".vanta/events.jsonl").replace("honest", "edited"),
  });
  const { code, stdout } = await box.vanta(["doctor"]);
  const problems = JSON.parse(stdout).checks.filter((check) => check.state === "problem" && check.remedy);
  expect([code, problems.map((check) => check.name)]).toEqual([1, ["modes", "audit chain", "ledgers"]]);
});
