import { afterEach, beforeEach, expect, test } from "vitest";
import { claude, codex, sessionOf } from "../../test/hosts.ts";
import { type Served, serve } from "../../test/kernel.ts";
import { type Scratch, scratch, writeTree } from "../../test/scratch.ts";

let box: Scratch;
let kernel: Served;
beforeEach(async () => {
  box = scratch();
  kernel = await serve(box);
});
afterEach(() => box.remove());

const layerOf = async (session, client = kernel.agent) => (await client.gate({ command: "ls" }, { session })).layer;

test("a pause refuses every call of two hosts, outlives the kernel, and ends only by the operator", async () => {
  await box.vanta(["install", "claude", "codex", "--yes", "--no-sandbox"]);
  const [first, second] = [sessionOf(box, claude), sessionOf(box, codex)];
  const calls = () =>
    Promise.all([
      first.send("tool", claude.shell("ls")),
      first.send("tool", ["Agent", { prompt: "go" }]),
      second.send("tool", codex.shell("ls")),
    ]);
  await box.vanta(["pause", "--note", "lunch"]);
  await kernel.kill();
  kernel = await serve(box);
  for (const answer of await calls())
    expect(answer).toMatchObject({ code: 2, stderr: expect.stringMatching(/paused this agent \(lunch\)\. Stop now/) });
  expect((await kernel.agent.status()).pauses).toMatchObject([{ note: "lunch" }]);
  for (const token of [kernel.tokens.project, kernel.tokens.hook])
    expect((await kernel.http("/api/resume", {}, token)).status).toBe(403);
  expect((await kernel.agent.assess({ command: "vanta resume" })).risk).toBe("block");
  await box.vanta(["resume"]);
  expect((await calls()).map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(box.read(".vanta/events.jsonl")).toMatch(/paused all agents.*resumed all agents/s);
});

test("a project or a session is paused alone", async () => {
  writeTree(box.home, { "work/other/a": "" });
  const other = kernel.operator.at(`${box.home}/work/other`);
  await Promise.all([layerOf("alpha"), layerOf("alps")]);
  expect((await box.vanta(["pause", "--session", "al"])).stderr).toContain("2 sessions");
  expect((await box.vanta(["pause", "--session", "beta"])).code).toBe(1);
  await box.vanta(["pause", "--session", "alph"]);
  expect([await layerOf("alpha"), await layerOf("alps")]).toEqual(["pause", "kernel"]);
  await box.vanta(["pause", "--project"]);
  await box.vanta(["resume", "--session", "alpha"]);
  expect([await layerOf("alps"), await layerOf("alps", other)]).toEqual(["pause", "kernel"]);
});

test("an approval that comes during a pause is kept for afterwards", async () => {
  const action = { command: "npm publish" };
  const { approval } = await kernel.agent.gate(action);
  await box.vanta(["pause"]);
  await kernel.operator.answer(approval.id, "approve");
  expect((await kernel.agent.gate(action)).decision).toBe("deny");
  await box.vanta(["resume"]);
  expect((await kernel.agent.gate(action)).decision).toBe("allow");
});

test("a record of pauses that cannot be read pauses everybody", async () => {
  await kernel.kill();
  writeTree(box.vantaHome, { "paused.json": "{" });
  kernel = await serve(box);
  expect(await layerOf("a")).toBe("pause");
});

test("while the operator is away, a host's question goes to the queue", async () => {
  await box.vanta(["install", "claude", "--yes", "--no-sandbox"]);
  await box.vanta(["away"]);
  const { send } = sessionOf(box, claude);
  const answered = send("tool", claude.shell("npm publish"));
  await expect.poll(() => kernel.operator.pending(), { timeout: 20_000 }).toHaveLength(1);
  await kernel.operator.answer(1, "approve");
  expect((await answered).code).toBe(0);
  await box.vanta(["back"]);
  expect((await send("tool", claude.shell("npm publish"))).json.hookSpecificOutput.permissionDecision).toBe("ask");
});
