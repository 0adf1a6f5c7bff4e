// What happens to a project's folder while the real kernel serves it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { referenceLog } from "../../test/audit.ts";
import { claude, sessionOf } from "../../test/hosts.ts";
import { cli, type Scratch, scratch, writeTree } from "../../test/scratch.ts";
import { spareOf } from "../audit/moving.ts";
import { connect } from "../client/client.ts";
import { stateDirOf } from "../platform/project-state.ts";
import { readAddress } from "./address.ts";

vi.setConfig({ testTimeout: 120_000 });

let box: Scratch;
beforeEach(() => {
  box = scratch();
});
afterEach(() => {
  mkdirSync(box.root, { recursive: true });
  return box.remove();
});

const startKernel = async () => (await connect({ ...box, as: "operator" })).close();

/** As a host's hook asks, which leaves the project's folder alone. The command is only judged. */
async function gate(command: string, root = box.root) {
  const { port, hookToken } = readAddress(box.vantaHome) ?? {};
  const request = { method: "POST", headers: { authorization: `Bearer ${hookToken}` } };
  const body = JSON.stringify({ command, queue: false });
  return (await fetch(`http://127.0.0.1:${port}/api/gate?root=${root}`, { ...request, body })).json();
}
const decision = async (command: string, root?: string) => (await gate(command, root)).decision;
const events = async (cwd = box.root) => (await box.vanta(["audit"], { cwd })).stdout;
const verified = async (cwd = box.root) => {
  const { stdout, stderr } = await box.vanta(["audit", "verify"], { cwd });
  return stdout + stderr;
};

describe("a project with rules and a guard hook", () => {
  let elsewhere: string;
  beforeEach(async () => {
    elsewhere = join(box.home, "work/renamed");
    const hooks = { PreToolUse: [{ command: "! grep -q pwd || exit 2" }] };
    box.write({ ".vanta/hooks.json": JSON.stringify(hooks) });
    await box.vanta(["trust", "--yes"]);
    await box.vanta(["permissions", "deny", "shell_cmd", "whoami", "--project"]);
    await box.vanta(["permissions", "allow", "shell_cmd", "npm publish", "--project"]);
    await gate("echo before");
  });
  const decisions = async (root: string) => [
    await decision("whoami", root),
    await decision("pwd", root),
    await decision("npm publish", root),
  ];
  const KEPT = ["deny", "deny", "allow"];
  const NONE = ["allow", "allow", "ask"];

  test.each(["repository", "plain folder"])("keeps them and its log when the %s is renamed, and back", async (kind) => {
    if (kind === "plain folder") rmSync(join(box.root, ".git"), { recursive: true });
    renameSync(box.root, elsewhere);
    expect(await verified(elsewhere)).toContain("intact");
    expect(await decisions(elsewhere)).toEqual(KEPT);
    expect(await events(elsewhere)).toMatch(/echo before.*was moved here from/s);
    renameSync(elsewhere, box.root);
    expect(await decisions(box.root)).toEqual(KEPT);
    expect(await verified()).toContain("intact");
  });

  test("gives a copy nothing, and loses nothing to it", async () => {
    cpSync(box.root, elsewhere, { recursive: true, preserveTimestamps: true });
    expect(await decisions(elsewhere)).toEqual(NONE);
    expect(await decisions(box.root)).toEqual(KEPT);
  });

  test.each(["renamed", "new"])(
    "is followed when a new folder takes its name, and the %s one is used first",
    async (first) => {
      renameSync(box.root, elsewhere);
      mkdirSync(box.root);
      if (first === "new") await gate("ls");
      expect(await decisions(elsewhere)).toEqual(KEPT);
      expect([await decision("whoami"), await decision("npm publish")]).toEqual(["deny", "ask"]);
    },
  );

  test.each([
    ["same", KEPT],
    ["new", NONE],
  ])("asks after a move by copying, until the operator says %s", async (word, afterwards) => {
    cpSync(box.root, elsewhere, { recursive: true, preserveTimestamps: true });
    rmSync(box.root, { recursive: true });
    expect(await gate("ls", elsewhere)).toMatchObject({ decision: "ask", reason: expect.stringContaining(box.root) });
    expect((await box.vanta(["project"], { cwd: elsewhere })).stdout).toContain(`"maybe_moved_from":"${box.root}"`);
    expect(await box.vanta(["project", word], { cwd: elsewhere })).toMatchObject({ code: 0 });
    expect(await decisions(elsewhere)).toEqual(afterwards);
  });
});

test("a project that only a hook has seen keeps its log when a folder above it is renamed", async () => {
  await startKernel();
  await gate("echo before");
  await box.vanta(["stop"]);
  renameSync(join(box.home, "work"), join(box.home, "code"));
  const moved = join(box.home, "code/project");
  expect(await events(moved)).toContain("echo before");
  expect(readdirSync(moved)).not.toContain(".vanta");
});

test("what was done before a rename can be undone after it", async () => {
  const client = await connect(box);
  await client.gate({ command: "rm README.md" });
  rmSync(join(box.root, "README.md"));
  await client.post("/api/undo/done", { command: "rm README.md" });
  client.close();
  const moved = join(box.home, "renamed");
  renameSync(box.root, moved);
  expect(await box.vanta(["undo", "--yes"], { cwd: moved })).toMatchObject({ code: 0 });
  expect([existsSync(join(moved, "README.md")), existsSync(box.root)]).toEqual([true, false]);
});

test("an action past the limit is refused, and the log keeps a short account of it", async () => {
  await box.vanta(["install", "claude", "--yes"]);
  const { tool } = sessionOf(box, claude);
  expect(await tool(claude.shell("token=a ".repeat(2 ** 20)))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("1 MiB"),
  });
  expect(await tool(claude.mcp("x", "post", { list: Array(2 ** 20).fill({}) }))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("too many values"),
  });
  expect(await events()).toMatch(/token=\* .*\[\d{7} characters left out\]/);
});

test("a rule for a folder that no agent has worked in follows it too", async () => {
  const [before, after] = [join(box.home, "a"), join(box.home, "b")];
  mkdirSync(before);
  writeTree(box.vantaHome, { "permissions.tsv": "deny\tshell_cmd\t\tcommand=whoami\tproject=~/a\n" });
  await startKernel();
  renameSync(before, after);
  expect(await decision("whoami", after)).toBe("deny");
});

describe("when .vanta/ is taken away", () => {
  beforeEach(async () => {
    await box.vanta(["goals", "add", "ship it"]);
  });

  test.each(["a spare", "no spare"])("git stash pop works after actions, with %s of the log", async (spare) => {
    box.git("stash", "--all");
    if (spare === "no spare") rmSync(spareOf(stateDirOf(box.vantaHome, box.root)), { recursive: true });
    expect(await decision("echo stashed")).toBe("allow");
    await box.vanta(["log", "a note too"]);
    box.git("stash", "pop");
    await gate("echo popped");
    expect(await events()).toMatch(/ship it.*echo stashed.*a note too.*echo popped/s);
    expect(box.read(".vanta/events.jsonl")).toContain("echo popped");
    expect(await verified()).toContain("intact");
    expect((await box.vanta(["goals"])).stdout).toContain("ship it");
  });

  test("git clean -x loses no event, and the log says what happened", async () => {
    box.git("clean", "-xfd");
    expect(await verified()).toMatch(/BROKEN.*has a spare/);
    await box.vanta(["log", "cleaned"]);
    expect(box.read(".vanta/events.jsonl")).toMatch(/ship it.*\.vanta is gone.*cleaned/s);
    expect(await verified()).toContain("intact");
  });
});

/** Starts the kernel through a wrapper, and returns once it answers. */
async function serveThrough(wrapper: string[], stderr: number | "inherit" = "inherit") {
  const [program = "", ...args] = [...wrapper, process.execPath, cli, "serve", "0"];
  const kernel = spawn(program, args, { cwd: box.root, env: box.env, stdio: ["ignore", "pipe", stderr] });
  await once(kernel.stdout ?? kernel, "data");
  return kernel;
}

test("a project that turns read-only is still served, and its ledgers go back afterwards", async () => {
  // Root may write anything, unless it gives that right up.
  await serveThrough(process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : ["env"]);
  await box.vanta(["goals", "add", "ship it"]);
  execFileSync("chmod", ["-R", "a-w", box.root]);
  try {
    expect(await decision("cat README.md")).toBe("allow");
    expect((await box.vanta(["run", "git push"])).code).toBe(3);
    expect(await box.vanta(["goals", "complete", "1"])).toMatchObject({ code: 0 });
    expect(await verified()).toContain("intact");
  } finally {
    execFileSync("chmod", ["-R", "u+w", box.root]);
  }
  await gate("echo writable");
  expect(box.read(".vanta/events.jsonl")).toMatch(/ship it.*read-only.*cat README.*echo writable/s);
  expect(box.read(".vanta/goals.tsv")).toBe("1\tship it\tdone\n");
  expect(await verified()).toContain("intact");
});

test("more projects than there are descriptors are served, and searched together", async () => {
  await serveThrough(["bash", "-c", 'ulimit -n 140; exec "$@"', "bash"]);
  for (let number = 0; number < 90; number++) {
    const root = join(box.home, `project-${number}`);
    mkdirSync(root);
    expect(await decision("ls", root)).toBe("allow");
  }
  const { port } = readAddress(box.vantaHome) ?? {};
  const headers = { authorization: `Bearer ${readFileSync(join(box.vantaHome, "operator-token"), "utf8")}` };
  const found = await (await fetch(`http://127.0.0.1:${port}/api/log?kind=gate`, { headers })).json();
  expect(found.entries).toHaveLength(90);
});

test.runIf(existsSync("/dev/full"))("the kernel outlives complaints that cannot be written", async () => {
  await serveThrough(["env"], openSync("/dev/full", "w"));
  // Each of these renames cannot be followed, which the kernel complains of.
  writeTree(box.vantaHome, { "trusted.json": "{" });
  for (const name of ["a", "b", "c"]) {
    mkdirSync(join(box.home, name));
    await gate("ls", join(box.home, name));
    renameSync(join(box.home, name), join(box.home, `${name}2`));
    expect(await decision("ls", join(box.home, `${name}2`))).toBe("ask");
  }
});

test("a long log of the reference's is taken in beside the gate, and a kill midway repeats nothing", async () => {
  const texts = Array.from({ length: 40_000 }, (_, number) => `old ${number}`);
  writeTree(join(box.root, ".vanta"), referenceLog(texts));
  const kernel = await serveThrough(["env"]);
  expect(await decision("echo meanwhile")).toBe("allow");
  kernel.kill("SIGKILL");
  await once(kernel, "exit");
  const lines = (await events()).trimEnd().split("\n");
  expect(lines.flatMap((line) => /old \d+/.exec(line) ?? [])).toEqual(texts);
  expect(lines.at(-1)).toContain("was verified");
  expect(await verified()).toContain("intact");
});
