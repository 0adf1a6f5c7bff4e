// The log through the real kernel and command line.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { referenceLog } from "../../../test/audit.ts";
import { serve } from "../../../test/kernel.ts";
import { cli, type Scratch, scratch, writeTree } from "../../../test/scratch.ts";
import { verifyLog } from "../../audit/verify.ts";
import { connect } from "../../client/client.ts";
import { placeOf } from "../../platform/project-state.ts";
import { readAddress } from "../address.ts";

vi.setConfig({ testTimeout: 120_000 });

let box: Scratch;
beforeEach(() => {
  box = scratch();
});
afterEach(() => {
  // The kernel is stopped from the project's folder, which a test may have moved.
  mkdirSync(box.root, { recursive: true });
  return box.remove();
});

const shown = async (...flags: string[]) =>
  (await box.vanta(["audit", "--json", ...flags])).stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const texts = async (...flags: string[]) => (await shown(...flags)).map(({ event }) => event);
const verify = (cwd = box.root) => box.vanta(["audit", "verify"], { cwd });
const intact = (events: number) => ({ code: 0, stdout: `{"audit_chain":"intact","events":${events}}\n`, stderr: "" });

test("20 processes logging at once all get in", async () => {
  const wanted = Array.from({ length: 20 }, (_, number) => `writer ${number}`);
  const results = await Promise.all(wanted.map((text) => box.vanta(["log", text])));
  expect(results.map(({ stdout }) => JSON.parse(stdout))).toEqual(wanted.map((event) => ({ logged: true, event })));
  expect((await texts()).sort()).toEqual(wanted.sort());
  expect(await verify()).toEqual(intact(20));
});

test("50 kills during appends lose nothing that was acknowledged, and raise no alarm", async () => {
  const { vantaHome } = box;
  const acknowledged: string[] = [];
  for (let round = 0; round < 50; round++) {
    const client = await connect(box);
    await client.log("started");
    let alive = true;
    // Long notes, so that some kills fall in a roll or while a segment is compressed.
    const writers = Array.from({ length: 4 }, async (_, writer) => {
      for (let number = 0; alive; number++) {
        const name = `${round}-${writer}-${number}`;
        await client.log(name.padEnd(8000, " .")).then(
          () => acknowledged.push(name),
          () => {},
        );
      }
    });
    await sleep(10 + (round % 10) * 2);
    alive = false;
    process.kill(readAddress(vantaHome)?.pid ?? Number.NaN, "SIGKILL");
    await Promise.all(writers);
    client.close();
    expect(await verifyLog(placeOf(vantaHome, box.root))).toMatchObject({ intact: true });
  }
  const kept = new Set((await texts()).map((text) => text.split(" ", 1)[0]));
  expect(acknowledged.length).toBeGreaterThan(0);
  expect(acknowledged.filter((name) => !kept.has(name))).toEqual([]);
  expect(await texts("--kind", "log", "--grep", "outside")).toEqual([]);
});

test("a full disk is a refusal, and leaves no half line", async () => {
  // Past this limit on a file's size, a write stops short and then fails, as it does on a full disk.
  const script = 'trap "" XFSZ; ulimit -f 16; exec "$0" "$1" serve 0';
  const kernel = spawn("bash", ["-c", script, process.execPath, cli], { cwd: box.root, env: box.env });
  await once(kernel.stdout, "data");
  const client = await connect(box);
  const gate = () => client.gate({ tool: "read", path: "README.md" });
  let allowed = 0;
  while (allowed < 1000 && (await gate()).decision === "allow") allowed++;
  expect(await gate()).toMatchObject({
    decision: "deny",
    reason: expect.stringMatching(/audit log .* cannot be written/),
  });
  await expect(client.log("x ".repeat(500))).rejects.toMatchObject({ fault: "unavailable" });
  client.close();
  expect(box.read(".vanta/events.jsonl")).toMatch(/"\}\n$/);
  expect(await verify()).toEqual(intact(allowed));
});

test("verify changes nothing and starts nothing", async () => {
  expect(await verify()).toEqual(intact(0));
  expect(await shown()).toEqual([]);
  expect([existsSync(box.vantaHome), existsSync(join(box.root, ".vanta"))]).toEqual([false, false]);
});

test("an edit is reported until the operator, and no agent, restarts the log", async () => {
  for (const text of ["one", "two", "three"]) await box.vanta(["log", text]);
  writeFileSync(join(box.root, ".vanta/events.jsonl"), box.read(".vanta/events.jsonl").replace("two", "too"));
  expect(await verify()).toMatchObject({ code: 1, stderr: expect.stringMatching(/^audit chain BROKEN: .* line 2 /) });

  const agent = await connect(box);
  for (const route of ["restart", "prune", "export"]) {
    await expect(agent.post(`/api/log/${route}`)).rejects.toMatchObject({ fault: "forbidden" });
  }
  expect(await agent.get("/api/log/verify")).toMatchObject([{ project: box.root, intact: false }]);
  agent.close();
  expect((await box.vanta(["audit", "prune", "--before", "1d"])).stderr).toContain("would hide");
  expect((await box.vanta(["audit", "restart"])).code).toBe(0);
  expect(await verify()).toEqual(intact(1));
  expect((await box.vanta(["audit", "prune", "--before", "1d"])).stdout).toBe('{"pruned":0}\n');
});

test.each([".vanta", ".nexarion"])("the reference's log in %s is shown and counted", async (folder) => {
  writeTree(join(box.root, folder), referenceLog(["old one", "old two"]));
  expect(await texts()).toEqual(["old one", "old two", expect.stringContaining("was verified")]);
  expect(await verify()).toEqual(intact(3));
});

test.each([
  ["moved", renameSync],
  ["copied", cpSync],
] as const)("a %s project goes on", async (how, relocate) => {
  await box.vanta(["log", "before"]);
  const cwd = join(box.home, "elsewhere");
  relocate(box.root, cwd, { recursive: true });
  // A host's hook comes first, which as a rule leaves a project's folder alone.
  const { port, hookToken } = readAddress(box.vantaHome) ?? {};
  const headers = { authorization: `Bearer ${hookToken}` };
  await fetch(`http://127.0.0.1:${port}/api/gate?root=${cwd}`, { method: "POST", headers, body: '{"command":"ls"}' });
  await box.vanta(["log", "after"], { cwd });
  expect(await verify(cwd)).toEqual(intact(4));
  expect(readFileSync(join(cwd, ".vanta/events.jsonl"), "utf8")).toContain(`${how} here from`);
});

describe("reading", () => {
  beforeEach(async () => {
    const client = await connect(box);
    await client.gate({ tool: "write", path: "a.txt", content: "private words" }, { agent: "codex" });
    await client.gate({ tool: "read", path: "/etc/hosts" }, { agent: "claude" });
    await client.log("API_KEY=abc \x1b[2J\nsecond line");
    client.close();
  });

  test("the command line filters, and draws an agent's text as text", async () => {
    expect(await texts("--agent", "codex")).toEqual(["write file a.txt"]);
    expect(await texts("--risk", "ask", "--kind", "gate", "--since", "1h")).toEqual(["read file /etc/hosts"]);
    expect(await texts("--until", "2020-01-01")).toEqual([]);
    expect(await texts("--grep", "FILE", "--limit", "1")).toEqual(["read file /etc/hosts"]);
    const { stdout } = await box.vanta(["audit"]);
    expect(stdout).toContain("API_KEY=*** \\x1b[2J\\nsecond line");
    expect(box.read(".vanta/events.jsonl")).not.toMatch(/private words|=abc/);
    for (const flags of [["--since", "2027-02-30"], ["--risk", "high"], ["--limit", "x"], ["verfy"]]) {
      expect(await box.vanta(["audit", ...flags])).toMatchObject({ code: 1, stdout: "" });
    }
  });

  test("--follow goes on through a restart of the kernel", async () => {
    const follower = spawn(process.execPath, [cli, "audit", "-f", "-n", "1"], { cwd: box.root, env: box.env });
    let output = "";
    follower.stdout.on("data", (text) => (output += text));
    try {
      await vi.waitFor(() => expect(output).toContain("second line"), 30_000);
      await box.vanta(["stop"]);
      await box.vanta(["log", "later"]);
      await vi.waitFor(() => expect(output).toMatch(/^[^\n]*second line.*\n.*later.*\n$/), 30_000);
    } finally {
      follower.kill();
    }
  });

  test("a project's token sees its own log, and the operator's sees all", async () => {
    const other = join(box.home, "other");
    writeTree(other, { "README.md": "" });
    await box.vanta(["log", "elsewhere"], { cwd: other });
    await box.vanta(["stop"]);
    const { http, tokens } = await serve(box);
    const projects = async (token: string) =>
      (await http("/api/log?kind=note&q=", undefined, token)).body.entries.map(({ project }) => project).sort();
    expect(await projects(tokens.project)).toEqual([box.root]);
    expect(await projects(tokens.operator)).toEqual([other, box.root]);
    expect((await http("/api/log", undefined, tokens.hook)).status).toBe(403);
    expect((await http("/api/log/summary")).body).toMatchObject({ prompts: [{ count: 1 }], agents: [{}, {}] });
    for (const query of ["limit=0", "since=yesterday", "risk=high", "cursor=x"]) {
      expect((await http(`/api/log?${query}`)).status).toBe(400);
    }
  });
});
