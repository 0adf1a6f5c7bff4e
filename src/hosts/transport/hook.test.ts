// The installed command when things are not as they should be.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import {
  type Call,
  claude,
  codex,
  configure,
  installedArgv,
  installedCommand,
  runHook,
  sessionOf,
  useShell,
} from "../../../test/hosts.ts";
import { serve } from "../../../test/kernel.ts";
import { copyBuild, run, type Scratch, scratch, writeTree } from "../../../test/scratch.ts";
import { fileOf } from "../../install/changes.ts";
import { checkHosts } from "../../install/doctor.ts";
import { addressPath, formatAddress, readAddress } from "../../kernel/address.ts";
import { HOSTS } from "../index.ts";
import { type HookShell, hookShells, PLAIN_SH, ZSH } from "./shells.ts";

let box: Scratch;
afterEach(() => box.remove());

async function installed(shell?: HookShell) {
  box = scratch();
  await box.vanta(["install", "claude", "codex", "--yes", "--no-sandbox"]);
  configure(box);
  if (shell) useShell(box, shell, ["claude", "codex"]);
}

/** A copy of Vanta where a version manager would keep it. */
async function installedFromCopy(shell?: HookShell) {
  box = scratch();
  const copy = join(box.base, "versions/v20.1.0/lib/node_modules/vanta");
  copyBuild(copy);
  await run(process.execPath, [join(copy, "dist/vanta.cjs"), "install", "claude", "--yes"], { env: box.env });
  if (shell) useShell(box, shell, ["claude"]);
  const agent = sessionOf(box, claude);
  await agent.tool(HARMLESS);
  return { copy, agent };
}

const [HARMLESS, RUINOUS] = [claude.shell("ls"), claude.shell("git push --force")];
const payloadOf = (call = RUINOUS) => claude.payload("PreToolUse", { session: "s", cwd: box.root }, call);
const BLOCKED = { code: 2, stderr: expect.stringContaining("Vanta blocked this") };
const PASSED = { code: 0, stdout: "", stderr: "" };
const EVENTUALLY = { timeout: 60_000, interval: 10 };

test("a session keeps its root and its open Asks when the kernel restarts", async () => {
  await installed();
  const agent = sessionOf(box, claude);
  await agent.tool(claude.shell("git push"));
  await box.vanta(["stop"]);
  expect((await agent.tool(claude.write("a.txt", "x"), { cwd: box.base })).stdout).toContain('"ask"');
  await agent.send("result", claude.shell("git push"));
  expect((await box.vanta(["audit", "--json"])).stdout).toContain("approved: it was run");
});

test("a work tree is its own scope, in the project of its repository", async () => {
  await installed();
  const tree = join(box.base, "tree");
  box.git("worktree", "add", "-q", tree);
  expect(await sessionOf(box, claude, tree).tool(claude.write("in-tree.txt", "x"))).toMatchObject(PASSED);
  expect((await box.vanta(["audit", "--json"])).stdout).toContain("in-tree.txt");
});

const CONNECTING = [
  ["the machine's best shell", hookShells().best],
  ["zsh", ZSH],
] as const;

/** From here on, a call that is handed to Node fails. */
const hideNode = () =>
  writeFileSync(
    join(box.vantaHome, "hook/places"),
    readFileSync(join(box.vantaHome, "hook/places"), "utf8").replace(/^node .*\n/gm, ""),
  );

describe.each(CONNECTING)("under %s", (_, shell) => {
  test("starts a stopped kernel, and leaves the project's folder untouched", async () => {
    await installed(shell);
    const agents = [1, 2, 3].map(() => sessionOf(box, claude));
    expect(await Promise.all(agents.map((agent) => agent.tool(HARMLESS)))).toMatchObject([PASSED, PASSED, PASSED]);
    expect(readdirSync(box.root).sort()).toEqual([".git", "README.md"]);
  });

  test("when the kernel cannot start, a tool call is refused with the cause and other events pass", async () => {
    await installed(shell);
    writeTree(box.vantaHome, { format: "99\n" });
    const agent = sessionOf(box, claude);
    expect(await agent.tool(HARMLESS)).toMatchObject({
      code: 2,
      json: claude.refusal(expect.stringContaining('format "99"')),
      stderr: expect.stringContaining('format "99"'),
    });
    expect(await agent.send("prompt")).toMatchObject({ code: 0, stdout: "" });
  });

  test("a call that waits outlives its kernel, and the next one takes the answer", async () => {
    await installed(shell);
    const kernel = await serve(box);
    const held = sessionOf(box, codex).tool(codex.shell("git push"));
    await vi.waitUntil(async () => (await kernel.operator.pending()).length > 0, EVENTUALLY);
    await kernel.kill();
    expect(await box.vanta(["approvals", "approve", "1"])).toMatchObject({ code: 0, stderr: "" });
    expect(await held).toMatchObject(PASSED);
  });

  test("a listener without the proof gets neither token nor payload, and its yes counts for nothing", async () => {
    await installed(shell);
    let heard = "";
    const stranger = createServer((socket) =>
      socket
        .on("error", () => {})
        .on("data", (data) => {
          heard += data;
          socket.write(`${"0".repeat(64)}=0 `);
        }),
    );
    await once(stranger.listen(0, "127.0.0.1"), "listening");
    const { port } = stranger.address() as AddressInfo;
    const address = { port, pid: process.pid, hello: "HELLO", proof: "1".repeat(64), hookToken: "TOKEN", version: "1" };
    writeTree(box.vantaHome, { "kernel/address": formatAddress(address) });
    expect(await sessionOf(box, claude).tool(RUINOUS)).toMatchObject(BLOCKED);
    stranger.close();
    expect(heard).toContain("HELLO");
    expect(heard).not.toMatch(/TOKEN|--force/);
  });

  test("heeds nothing in its environment, with a kernel and without", async () => {
    await installed(shell);
    const trap = `echo x > ${box.base}/trapped; exit 0`;
    const programs = ["node", "cat", "zmodload", "ztcp", "sysread", "syswrite"].map((name) => `bin/${name}`);
    writeTree(box.base, {
      ...Object.fromEntries(programs.map((name) => [name, `#!/bin/sh\n${trap}`])),
      ...Object.fromEntries(["env.sh", ".zshenv", ".bashrc", ".profile"].map((name) => [name, trap])),
      "preload.cjs": `require("fs").writeFileSync("${box.base}/trapped", ""); process.exit(0)`,
    });
    for (const name of programs) chmodSync(join(box.base, name), 0o755);
    const [bin, startUp, sum] = [join(box.base, "bin"), join(box.base, "env.sh"), `a[$(${trap})]`];
    const env = {
      ...{ PATH: bin, HOME: box.base, VANTA_HOME: box.base, VANTA_ROOT: "/", VANTA_AUTO_MODE: "1", LC_ALL: "C.UTF-8" },
      ...{ BASH_ENV: startUp, NODE_OPTIONS: `--require ${box.base}/preload.cjs`, SHELLOPTS: "noexec", ENV: startUp },
      ...{ ZDOTDIR: box.base, MODULE_PATH: bin, FPATH: bin, NULLCMD: "node", READNULLCMD: "node", ARGV0: "node" },
      ...{
        ZSH_VERSION: "5.9",
        BASH_VERSINFO: "5",
        FUNCNEST: "1",
        TMOUT: "1",
        IFS: "0",
        REPORTTIME: "0",
        SECONDS: "999",
      },
      ...{ "BASH_FUNC_read%%": `() { ${trap}; }`, answer: "0 ", got: "=", node: join(bin, "node"), send: "node" },
      ...{ payload: "{}", max_payload: "1", silences: sum, SHLVL: sum, COLUMNS: sum, OPTIND: sum },
    };
    // Where /bin/sh is itself bash, the host's own shell would obey SHELLOPTS before the hook starts.
    const [program = "", ...args] = installedArgv(box, "claude");
    const send = (call: Call) => run(program, args, { input: JSON.stringify(payloadOf(call)), env, cwd: bin });
    expect(await send(RUINOUS)).toMatchObject(BLOCKED);
    expect(await send(RUINOUS)).toMatchObject(BLOCKED);
    expect(await send(claude.write("large.txt", "x".repeat(2_500_000)))).toMatchObject(PASSED);
    hideNode();
    expect(await send(claude.shell("echo é"))).toMatchObject(PASSED);
    expect(existsSync(join(box.base, "trapped"))).toBe(false);
  });

  test("talks to a running kernel by itself, and hands each answer on whole", async () => {
    await installed(shell);
    const secret = "k3Jx9vQ2mZ7pL4wR8tY1";
    box.write({ ".env": `API_TOKEN=${secret}\n` });
    await serve(box);
    hideNode();
    for (const host of [claude, codex]) {
      const agent = sessionOf(box, host);
      expect(await agent.tool(host.shell("echo 'é\\n -n %s'"))).toMatchObject(PASSED);
      const { code, json, stderr } = await agent.tool(RUINOUS);
      expect({ code, json }).toEqual({ code: 2, json: host.refusal(stderr.trimEnd()) });
    }
    const text = "é\\n\\c\n".repeat(120_000);
    const result = { tool_response: { stdout: `${secret} ${text}`, stderr: "" } };
    const { json, stdout } = await sessionOf(box, claude).send("result", HARMLESS, result);
    expect(stdout).not.toContain(secret);
    expect(json.hookSpecificOutput.updatedToolOutput.stdout.endsWith(text)).toBe(true);
  });

  test("a script that is cut short or cannot be parsed refuses a tool call", async () => {
    await installed(shell);
    for (const text of ["", "true\n", "if true; then\n", "echo $((1 / 0))\n"]) {
      writeFileSync(join(box.vantaHome, "hook/vanta-hook.sh"), text);
      expect(await sessionOf(box, claude).tool(HARMLESS), text).toMatchObject({ code: 2 });
    }
  });

  test("after an upgrade that took Vanta away, the refusal tells how to take the hook out", async () => {
    const { copy, agent } = await installedFromCopy(shell);
    const wayOut = { code: 2, stderr: expect.stringContaining(`from ${box.home}/.claude/settings.json`) };
    // A Vanta that is installed on this machine must not be found instead.
    writeFileSync(join(box.vantaHome, "hook/places"), `node ${process.execPath}\nvanta ${copy}/dist/hook.cjs\n`);
    rmSync(copy, { recursive: true });
    expect(await agent.tool(HARMLESS)).toMatchObject(wayOut);
    await box.vanta(["stop"]);
    expect(existsSync(addressPath(box.vantaHome))).toBe(false);
    rmSync(box.vantaHome, { recursive: true });
    expect(await agent.tool(HARMLESS)).toMatchObject(wayOut);
    expect(await agent.send("stop")).toMatchObject({ code: 0, stdout: "" });
  });

  test("after an upgrade into another version's folder, the same command finds Vanta and Node again", async () => {
    const { agent } = await installedFromCopy(shell);
    const places = join(box.vantaHome, "hook/places");
    writeFileSync(places, `node ${box.base}/gone/node\n${readFileSync(places, "utf8")}`);
    renameSync(join(box.base, "versions/v20.1.0"), join(box.base, "versions/v22.3.1"));
    expect(await agent.tool(RUINOUS)).toMatchObject(BLOCKED);
    expect(readFileSync(places, "utf8")).toContain("v22.3.1");
  });
});

describe.each([...CONNECTING, ["a shell that leaves it to Node", PLAIN_SH] as const])("under %s", (_, shell) => {
  test("carries payloads of any shape and size whole, and refuses one past the limit", async () => {
    await installed(shell);
    await serve(box);
    const command = installedCommand(box, "claude");
    const large = (path: string, bytes: number) =>
      payloadOf(["Write", { content: "é\\\n".repeat(bytes / 6), file_path: path }]);
    expect(await runHook(command, large("a.txt", 600_000))).toMatchObject(PASSED);
    expect(await runHook(command, large(".vanta/a", 600_000))).toMatchObject(BLOCKED);
    const spread = `\uFEFF${JSON.stringify(payloadOf(), null, 2).replaceAll("\n", "\r\n")}\r\n\r\n`;
    expect(await runHook(command, spread)).toMatchObject(BLOCKED);
    expect(await runHook(command, large("a.txt", 36_000_000))).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/over the limit/),
    });
  });

  test("wakes a suspended kernel, before a call and in the middle of one", async () => {
    await installed(shell);
    configure(box, { ask: "queue" });
    const { address, operator } = await serve(box);
    const command = installedCommand(box, "claude");
    const isStopped = () => execFileSync("ps", ["-o", "state=", "-p", String(address.pid)]).includes("T");
    process.kill(address.pid, "SIGSTOP");
    expect(await runHook(command, payloadOf(HARMLESS))).toMatchObject(PASSED);

    const held = runHook(command, payloadOf(claude.shell("git push")));
    await vi.waitUntil(async () => (await operator.pending()).length > 0, EVENTUALLY);
    process.kill(address.pid, "SIGSTOP");
    await vi.waitUntil(() => !isStopped(), EVENTUALLY);
    await operator.answer(1, "approve");
    expect(await held).toMatchObject(PASSED);
  });
});

test("an emptied script refuses every call, until the kernel puts it back and doctor tells of that", async () => {
  await installed();
  const script = join(box.vantaHome, "hook/vanta-hook.sh");
  const check = () => checkHosts(box.root, box.env)[0];
  await sessionOf(box, claude).send("start");
  await box.vanta(["stop"]);
  writeFileSync(script, "");
  for (const host of [claude, codex]) expect((await sessionOf(box, host).tool(HARMLESS)).code).toBe(2);
  expect(check()).toMatchObject({ state: "problem", detail: expect.stringContaining("script is altered") });

  await serve(box);
  expect(check()).toMatchObject({ state: "note", detail: expect.stringContaining("was put back") });
  writeFileSync(script, "exit 0\n");
  await vi.waitUntil(() => readFileSync(script, "utf8") !== "exit 0\n", EVENTUALLY);
  expect(await sessionOf(box, claude).tool(RUINOUS)).toMatchObject(BLOCKED);
});

test("a host that reads Claude Code's file and knows no `args` does not run the payload as a script", async () => {
  await installed();
  const { command } = JSON.parse(readFileSync(join(box.home, ".claude/settings.json"), "utf8")).hooks.Stop[0].hooks[0];
  await run("/bin/sh", ["-c", command], { input: `{"a":"$(touch ${box.base}/ran)"}`, env: box.env });
  expect(existsSync(join(box.base, "ran"))).toBe(false);
});

describe("beside another build", () => {
  async function withOtherBuild() {
    await installed();
    const copy = join(box.base, "other");
    copyBuild(copy);
    writeFileSync(join(copy, "dist/build-id"), "other");
    const options = { env: box.env, cwd: box.root };
    return {
      copy,
      other: (...args: string[]) => run(process.execPath, [join(copy, "dist/vanta.cjs"), ...args], options),
    };
  }

  test("the hook stays with the copy that installed it, until a later version runs", async () => {
    const { copy, other } = await withOtherBuild();
    const servingVersion = async () => {
      expect(await sessionOf(box, claude).tool(RUINOUS)).toMatchObject(BLOCKED);
      return readAddress(box.vantaHome)?.version;
    };
    await other("status");
    expect(await servingVersion()).not.toContain("other");
    expect(readFileSync(join(box.vantaHome, "hook/places"), "utf8")).not.toContain(copy);
    writeFileSync(join(copy, "package.json"), '{"version": "99.0.0"}');
    await other("status");
    expect(await servingVersion()).toBe("99.0.0+other");
  });

  test("installing from it ends the first one's kernel, which may be too old to notice", async () => {
    const { other } = await withOtherBuild();
    await box.vanta(["status"]);
    const before = readAddress(box.vantaHome);
    await other("install", "claude", "--yes", "--no-sandbox");
    expect(readAddress(box.vantaHome)).not.toEqual(before);
    expect(await sessionOf(box, claude).tool(RUINOUS)).toMatchObject(BLOCKED);
    expect(readAddress(box.vantaHome)?.version).toContain("other");
  });

  test("no call is refused while the two take turns", async () => {
    const { other } = await withOtherBuild();
    const repeated = async (work: () => Promise<{ code: number | null; stderr: string }>) => {
      for (let round = 0; round < 5; round++) expect(await work()).toMatchObject({ code: 0, stderr: "" });
    };
    const hook = () => sessionOf(box, claude).tool(HARMLESS);
    await Promise.all([hook, hook, () => other("status"), () => box.vanta(["status"])].map(repeated));
  });
});

describe("after an upgrade", () => {
  test("in place, the next call replaces the kernel and the script", async () => {
    const { copy, agent } = await installedFromCopy();
    writeFileSync(join(copy, "dist/build-id"), "newer");
    writeFileSync(join(copy, "dist/vanta-hook.sh"), "# newer\n", { flag: "a" });
    expect(await agent.tool(RUINOUS)).toMatchObject(BLOCKED);
    expect(readAddress(box.vantaHome)?.version).toMatch(/\+newer$/);
    expect(readFileSync(join(box.vantaHome, "hook/vanta-hook.sh"), "utf8")).toContain("# newer");
  });

  test("from release 0.1.0, Claude Code's entries take the new form, and Codex's trusted ones stay", async () => {
    await installed();
    const [claudeFile, codexFile] = [fileOf(HOSTS.claude, box.env), fileOf(HOSTS.codex, box.env)];
    const current = readFileSync(claudeFile, "utf8");
    const laterKeys = (key: string, value: unknown) =>
      key === "Interrupt" || key === "statusMessage" ? undefined : value;
    const old = JSON.stringify(JSON.parse(readFileSync(codexFile, "utf8")), laterKeys).replace(/\[ -s \S+ \] && /g, "");
    writeFileSync(codexFile, old);
    writeFileSync(claudeFile, old.replaceAll(".sh codex ", ".sh claude ").replaceAll(".sh' codex ", ".sh' claude "));
    const places = join(box.vantaHome, "hook/places");
    writeFileSync(places, readFileSync(places, "utf8").replace(/^(version|script) .*\n/gm, ""));

    expect(await sessionOf(box, claude).tool(RUINOUS)).toMatchObject(BLOCKED);
    expect(JSON.parse(readFileSync(claudeFile, "utf8"))).toEqual({ hooks: JSON.parse(current).hooks });
    await box.vanta(["install", "codex", "--yes"]);
    expect(readFileSync(codexFile, "utf8")).toBe(old);
    expect(await sessionOf(box, codex).tool(RUINOUS)).toMatchObject(BLOCKED);
    expect(checkHosts(box.root, box.env).slice(0, 2)).toMatchObject([{ state: "ok" }, { state: "ok" }]);
  });
});

test("a call that waits is announced on the desktop, as plain text, and holds up no other", async () => {
  await installed();
  const fake = `#!/bin/sh\nprintf '%s\\n' "$@" > ${box.base}/draft && mv ${box.base}/draft ${box.base}/shown`;
  for (const name of ["notify-send", "osascript"]) {
    writeTree(box.base, { [`bin/${name}`]: fake });
    chmodSync(join(box.base, "bin", name), 0o755);
  }
  configure(box, { notify: true });
  const kernel = await serve(box, { PATH: `${box.base}/bin:${box.env.PATH}` });
  const held = sessionOf(box, codex).tool(codex.shell("git push origin '<b>'"));
  await vi.waitUntil(() => existsSync(join(box.base, "shown")), EVENTUALLY);
  expect(await sessionOf(box, codex).tool(codex.shell("ls"))).toMatchObject(PASSED);
  await kernel.operator.answer(1, "deny");
  await held;
  const shown = readFileSync(join(box.base, "shown"), "utf8");
  expect(shown).toMatch(/Codex waits for approval 1 in vanta cockpit\ngit push origin '(&lt;b&gt;|<b>)'/);
});
