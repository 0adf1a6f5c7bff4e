import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, PATIENT, type Rig, rig } from "../../../test/agent.ts";
import { runOnSchedule } from "./run.ts";

let it: Rig;
beforeAll(async () => {
  it = await rig({ "count.txt": "", ".env": "a secret\n" });
});
afterAll(() => it.close());

const add = (id: string, check: string, more = {}) =>
  it.kernel.operator.post("/api/loops/add", { id, goal: "reach it", check, ...more });
const loop = async (id: string) => (await it.kernel.operator.loops()).find((each) => each.id === id);
const write = (content: string) => [call("write_file", { path: "count.txt", content }), { text: `Wrote ${content}.` }];
const escalated = (reason: string, iterations: number) => ({
  status: "paused",
  inProgress: false,
  iterations,
  escalations: [{ id: "esc-1", status: "open", reason: expect.stringContaining(reason) }],
});

test("a loop repeats the agent until its check passes", async () => {
  const added = await it.box.vanta([
    "loops",
    "add",
    "Count to thrée!",
    "--check",
    "cat count.txt; grep -q three count.txt",
  ]);
  expect(JSON.parse(added.stdout)).toMatchObject({ id: "count-to-three", status: "active", iterations: 0 });
  const { code, sent } = await it.run([...write("two"), ...write("three")], ["loops", "run", "count-to-three"]);
  expect(code).toBe(0);
  expect(sent).toContain("It fails with:\\ntwo");
  expect(await loop("count-to-three")).toMatchObject({
    status: "done",
    iterations: 2,
    lastScore: 1,
    inProgress: false,
  });
  expect(JSON.parse(it.box.read(".vanta/loops/count-to-three.state.json")).history).toMatchObject([
    { score: 0, note: "Wrote two." },
    { score: 1 },
  ]);
});

test("a stuck loop escalates, and runs again only once that is cleared", async () => {
  await add("stuck", "echo failed in 0.$RANDOM s; false");
  expect((await it.run([], ["loops", "run", "stuck"])).code).toBe(2);
  expect(await loop("stuck")).toMatchObject(escalated("stuck", 3));
  expect(await it.run([], ["loops", "run", "stuck"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("loops clear stuck esc-1"),
  });
  expect(JSON.parse((await it.box.vanta(["loops", "clear", "stuck", "esc-1"])).stdout)).toEqual({
    cleared: "esc-1",
    resumed: true,
  });
});

test.each([
  ["limit", "false", ["a", "b", "c", "d"].flatMap(write), "limit of 4", 4],
  ["refused", "false", [call("read_file", { path: ".env" })], "read file .env: Refused", 1],
  ["bad-check", "echo x > .vanta/planted", [], "the check cannot run", 0],
  ["no-model", "false", [{ status: 401 }], "the model failed", 0],
])("the loop %s escalates", async (id, check, script, reason, iterations) => {
  await add(id, check, { maxIterations: 4 });
  expect((await it.run(script, ["loops", "run", id])).code).toBe(2);
  expect(await loop(id)).toMatchObject(escalated(reason, iterations));
});

test.each([
  ["pause", "paused"],
  ["kill", "killed"],
] as const)("%s stops a run in the middle of a command", async (verb, status) => {
  await add(verb, "false");
  const { code } = it.start(
    [call("shell_cmd", { command: `touch ${verb}.started; sleep 600` })],
    ["loops", "run", verb],
  );
  await expect.poll(() => existsSync(join(it.box.root, `${verb}.started`)), PATIENT).toBe(true);
  expect((await it.box.vanta(["loops", "run", verb], { env: it.env })).stderr).toContain("already running");
  await it.kernel.agent.steerLoop(verb, verb);
  expect(await code).toBe(2);
  expect(await loop(verb)).toMatchObject({ status, inProgress: false, escalations: [] });
  expect(it.model.requests).toHaveLength(1);
});

test("a run that was killed is no longer in progress", async () => {
  await add("crash", "false");
  const { child, code } = it.start([{ delayMs: 600_000 }], ["loops", "run", "crash"]);
  await expect.poll(() => it.model.requests.length, PATIENT).toBe(1);
  expect((await loop("crash"))?.inProgress).toBe(true);
  child.kill("SIGKILL");
  await code;
  expect(await loop("crash")).toMatchObject({ status: "active", inProgress: false });
});

test("a run that loses its kernel escalates", async () => {
  const own = await rig();
  try {
    await own.kernel.operator.post("/api/loops/add", { id: "lost", goal: "g", check: "false" });
    const { code } = await own.run(
      () => own.kernel.kill().then(() => ({ delayMs: 600_000 })),
      ["loops", "run", "lost"],
    );
    expect(code).toBe(2);
    expect(await own.kernel.operator.loops()).toMatchObject([escalated("the kernel stopped", 0)]);
  } finally {
    await own.close();
  }
});

test("an agent's token can stop a loop, but not add, run, resume or clear one", async () => {
  for (const route of ["add", "begin/crash", "record/crash", "end/crash", "resume/pause", "clear/limit/esc-1"]) {
    expect((await it.kernel.http(`/api/loops/${route}`, {})).status, route).toBe(403);
  }
});

test("vanta pause holds a run without an escalation, and vanta resume lets it finish", async () => {
  await add("held", "grep -q resumed count.txt", { maxIterations: 1 });
  const steps = [...write("too soon"), ...write("resumed")];
  const { code } = it.start(async () => {
    if (steps.length === 4) await it.kernel.operator.post("/api/pause", { project: true });
    return steps.shift();
  }, ["loops", "run", "held"]);
  await expect.poll(() => it.model.requests.length, PATIENT).toBe(2);
  expect(JSON.stringify(it.model.requests[1])).toContain("has paused this agent");
  expect(await loop("held")).toMatchObject({ status: "active", inProgress: true, escalations: [] });
  await it.kernel.operator.post("/api/resume", {});
  expect(await code).toBe(0);
});

test("a cron loop runs at each of its times, until it is paused", async () => {
  await it.box.vanta(["loops", "add", "g", "--id", "often", "--check", "echo >> runs", "--cron", "* * * * * *"]);
  const { code } = it.start([], ["loops", "run", "often"]);
  await expect.poll(() => existsSync(join(it.box.root, "runs")) && it.box.read("runs").length > 1, PATIENT).toBe(true);
  await it.kernel.agent.steerLoop("often", "pause");
  expect(await code).toBe(2);
  expect(await loop("often")).toMatchObject({ status: "paused", nextRunAt: null, escalations: [] });
});

test("a heartbeat loop waits out its interval, in one process only, and --once does not", async () => {
  await it.box.vanta(["loops", "add", "g", "--id", "beat", "--check", "echo >> beats", "--every", "2h"]);
  expect((await it.run([], ["loops", "run", "beat", "--once"])).code).toBe(0);
  const { code } = it.start([], ["loops", "run", "beat"]);
  await expect.poll(async () => (await loop("beat")).nextRunAt, PATIENT).not.toBeNull();
  const { nextRunAt, lastRunAt, inProgress } = await loop("beat");
  expect([Date.parse(nextRunAt) - Date.parse(lastRunAt), inProgress]).toEqual([7_200_000, false]);
  expect((await it.box.vanta(["loops", "run", "beat"], { env: it.env })).stderr).toContain("already running");
  await it.kernel.agent.steerLoop("beat", "kill");
  expect([await code, it.box.read("beats")]).toEqual([2, "\n"]);
});

test.each([
  ["--cron nightly", "is no cron schedule"],
  ["--every 10s", "--every takes"],
  ["--every 1h --cron @daily", "not both"],
  ["--agent gemini", "--agent takes vanta, claude or codex"],
])("a loop with %s is not added", async (flags, message) => {
  const { code, stderr } = await it.box.vanta(["loops", "add", "g", "--check", "true", ...flags.split(" ")]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test.each(["wait", "begin"])("a pause just before the runner's %s ends it as any pause does", async (claim) => {
  await it.box.vanta(["loops", "add", "g", "--id", claim, "--check", "true", "--cron", "* * * * * *"]);
  const { operator } = it.kernel;
  const racing = {
    get: (path) => operator.get(path),
    events: (signal) => operator.events(signal),
    async post(path, body) {
      if (path.includes(`loops/${claim}/`)) await it.kernel.agent.steerLoop(claim, "pause");
      return operator.post(path, body);
    },
  };
  const job = { id: claim, options: { surface: { note() {} } }, interrupted: new AbortController().signal };
  expect(await runOnSchedule({ ...job, operator: racing })).toMatchObject({ status: "paused", nextRunAt: null });
});
