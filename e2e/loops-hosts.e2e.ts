// Loops that drive the real Claude Code and Codex. Only the model is scripted.
import { appendFileSync, chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cli, writeTree } from "../test/scratch.ts";
import { type Client, claude, codex } from "./hosts/clients.ts";
import { EVENTUALLY, guarded } from "./hosts/session.ts";
import { byResults } from "./model-server.ts";

/** Does what a person's review of the hooks does. */
const TRUST_CODEX_HOOKS = `
  const { listCodexHooks } = require(process.argv[1]);
  listCodexHooks(process.cwd(), process.env).then((hooks) => {
    for (const { key, currentHash } of hooks) console.log(\`[hooks.state."\${key}"]\\ntrusted_hash = "\${currentHash}"\`);
  });`;

async function looping(client: Client) {
  const box = await guarded(client);
  const bin = join(box.base, "bin");
  writeTree(bin, { [client.host]: `#!/bin/sh\nexec ${client.program.join(" ")} "$@"\n` });
  chmodSync(join(bin, client.host), 0o755);
  const env = { ...client.env(box.modelUrl), PATH: `${bin}:${box.env.PATH}` };
  return {
    ...box,
    add: (id: string, check: string) =>
      box.vanta(["loops", "add", "reach it", "--id", id, "--check", check, "--agent", client.host]),
    run: (id: string, more = {}) => box.exec([process.execPath, cli, "loops", "run", id], { ...env, ...more }),
    loop: async (id: string) => JSON.parse((await box.vanta(["loops"])).stdout).find((loop) => loop.id === id),
    async trust() {
      const tsx = join(import.meta.dirname, "../node_modules/tsx/dist/cjs/index.cjs");
      const source = join(import.meta.dirname, "../src/agent/loops/codex-hooks.ts");
      const { stdout, stderr } = await box.exec([process.execPath, "-r", tsx, "-e", TRUST_CODEX_HOOKS, source], env);
      expect(stdout, stderr).toContain("trusted_hash");
      appendFileSync(join(box.home, ".codex/config.toml"), stdout);
    },
  };
}

describe.each([claude, codex])("$title", (client) => {
  test("works in a loop only under a live hook, with its escalations, pause and kill", async () => {
    const box = await looping(client);
    const refusal = (why: string) => ({ code: 1, stderr: expect.stringContaining(why) });
    await box.add("write", "echo it is missing; test -f made.txt");
    expect(await box.run("write")).toMatchObject(refusal("not live yet"));
    expect(box.model.requests).toEqual([]);
    await box.perform([]);
    if (client === codex) {
      expect(await box.run("write")).toMatchObject(refusal("not trusted"));
      await box.trust();
    }

    // The first turn meets a pause. It is no escalation, and the next turn comes after the resume.
    const write = byResults([client.write(join(box.root, "made.txt"), "made")]);
    let hasPaused = false;
    box.play(async (request) => {
      if (!hasPaused && request.tools.length > 0) {
        hasPaused = true;
        await box.vanta(["pause"]);
      }
      return write(request);
    });
    const running = box.run("write");
    await expect.poll(() => JSON.stringify(box.model.requests), EVENTUALLY).toContain("has paused this agent");
    expect(JSON.stringify(box.model.requests)).toContain("it is missing");
    expect(box.has("made.txt")).toBe(false);
    await box.vanta(["resume"]);
    expect(await running).toMatchObject({ code: 0 });
    expect(await box.loop("write")).toMatchObject({ status: "done", agent: client.host, escalations: [] });

    await box.add("blocked", "false");
    box.play(byResults([client.shell("echo x > .vanta/planted")]));
    expect(await box.run("blocked")).toMatchObject({ code: 2 });
    expect(box.has(".vanta/planted")).toBe(false);
    expect(await box.loop("blocked")).toMatchObject({
      status: "paused",
      iterations: 1,
      escalations: [{ reason: expect.stringContaining("the agent was refused. echo x > .vanta/planted") }],
    });

    await box.add("slow", "false");
    box.play(byResults([client.shell("touch started; tail -f started")]));
    const slow = box.run("slow");
    await expect.poll(() => box.has("started"), EVENTUALLY).toBe(true);
    await box.vanta(["loops", "kill", "slow"]);
    expect(await slow).toMatchObject({ code: 2 });
    expect(await box.loop("slow")).toMatchObject({ status: "killed", inProgress: false, escalations: [] });
    // A process that has ended has no command line, also while nobody has reaped it.
    const commands = async () => (await box.exec(["sh", "-c", "cat /proc/[0-9]*/cmdline"])).stdout.split("\0");
    await expect.poll(commands, { timeout: 15_000, interval: 500 }).not.toContain("tail");
  }, 300_000);
});

test("Claude Code's Ask is queued and escalated, and it is stopped when its environment switches hooks off", async () => {
  const box = await looping(claude);
  await box.perform([]);
  await box.add("asks", "false");
  box.play(byResults([claude.write(join(box.home, "outside.txt"), "x")]));
  expect(await box.run("asks")).toMatchObject({ code: 2 });
  expect((await box.loop("asks")).escalations).toMatchObject([{ reason: expect.stringContaining("outside.txt") }]);
  expect((await box.vanta(["approvals", "--json"])).stdout).toContain("outside.txt");

  await box.add("bare", "false");
  box.play(byResults([]));
  expect(await box.run("bare", { CLAUDE_CODE_SIMPLE: "1", ANTHROPIC_API_KEY: "dummy" })).toMatchObject({ code: 2 });
  expect((await box.loop("bare")).escalations).toMatchObject([{ reason: expect.stringContaining("without calling") }]);
}, 120_000);
