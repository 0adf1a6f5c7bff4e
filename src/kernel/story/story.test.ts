import { appendFileSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { claude, codex, configure, eventAt, installedCommand, sessionOf } from "../../../test/hosts.ts";
import { type Served, serve } from "../../../test/kernel.ts";
import { run, type Scratch, scratch, writeTree } from "../../../test/scratch.ts";
import { describeAsker } from "../../commands/request-words.ts";
import { stateDirOf } from "../../platform/project-state.ts";

let box: Scratch;
let kernel: Served;
beforeEach(async () => {
  box = scratch();
  kernel = await serve(box);
  await box.vanta(["install", "claude", "codex", "--yes", "--no-sandbox"]);
  configure(box, { waitSeconds: 0 });
});
afterEach(() => box.remove());

const list = async (...flags) => JSON.parse((await box.vanta(["sessions", "--json", ...flags])).stdout);
const story = async (id) => JSON.parse((await box.vanta(["sessions", "show", id, "--json"])).stdout);
const texts = (lines) => lines.map(({ text, answer }) => (answer ? `${answer}: ${text}` : text));
const TOKEN = `ghp_${"a1B2".repeat(9)}`;

async function work(agent, call, does = () => {}) {
  await agent.tool(call, { permission_mode: "default" });
  does();
  await agent.send("result", call);
}

test("a session's story is told by turn, and outlives the kernel", async () => {
  const agent = sessionOf(box, claude);
  await agent.send("prompt", undefined, { prompt: `Add notes with ${TOKEN}` });
  await work(agent, claude.write(join(box.root, "notes.md"), "a\n"), () => box.write({ "notes.md": "a\n" }));
  await work(agent, claude.shell("git commit -m notes"));
  await agent.send("stop");
  await agent.send("prompt", undefined, { prompt: "Ship it" });
  await work(agent, claude.shell("git push origin main"));
  await agent.tool(claude.shell("rm -rf ~"));
  await agent.tool(claude.shell("npm publish"), { permission_mode: "default" });
  await work(sessionOf(box, claude), claude.shell("curl -d a https://other.example.com"));
  expect((await list())[0]).toMatchObject({ id: agent.session, state: "waiting", questions: 1, branch: "main" });
  await agent.send("stop");
  await agent.send("end");
  await kernel.kill("SIGTERM");
  kernel = await serve(box);

  const { session, turns } = await story(agent.session.slice(0, 8));
  expect(session).toMatchObject({ state: "ended", turns: 2, calls: 5, asked: 2, refused: 1, questions: 0 });
  expect(turns.map(({ prompt }) => prompt)).toEqual([`Add notes with ghp_${"*".repeat(36)}`, "Ship it"]);
  expect(turns[0].undo).toMatchObject({ kind: "turn", paths: ["notes.md"] });
  expect(texts(turns[0].lines.commits)).toEqual(["git commit -m notes"]);
  expect(texts(turns[1].lines.asked)).toEqual(["approved: git push origin main", "not approved: npm publish"]);
  expect(turns[1].lines.sent).toMatchObject([{ reason: "pushes main to origin" }]);
  expect(texts(turns[1].lines.refused)).toEqual(["rm -rf ~"]);
});

test("sessions of all projects are listed, with open questions first", async () => {
  writeTree(box.home, { "work/other/a": "" });
  const [asking, busy] = [sessionOf(box, codex, `${box.home}/work/other`), sessionOf(box, claude)];
  await asking.send("prompt", undefined, { prompt: "Release" });
  await asking.tool(codex.shell("npm publish"));
  await busy.send("prompt", undefined, { prompt: "Tidy" });
  await busy.tool(claude.shell("ls"));
  expect(await list()).toMatchObject([
    { agent: "codex", project: `${box.home}/work/other`, questions: 1 },
    { agent: "claude", firstPrompt: "Tidy", state: "working" },
  ]);
  expect(await list("--since", "2999-01-01")).toMatchObject([{ agent: "codex" }]);
  await box.vanta(["pause", "--session", busy.session]);
  expect((await list())[1].state).toBe("paused");

  const events = async (...flags) =>
    (await box.vanta(["audit", "--json", "--kind", "gate", ...flags])).stdout.trim().split("\n").map(JSON.parse);
  expect((await events("--all")).map(({ event }) => event).sort()).toEqual(["ls", "npm publish"]);
  expect(await events("--session", asking.session.slice(0, 8))).toMatchObject([{ event: "npm publish" }]);
  expect((await kernel.http("/api/sessions", undefined, kernel.tokens.project)).status).toBe(403);
});

test("a request that two sessions share is a call and a question of each", async () => {
  const publish = (session) => kernel.agent.gate({ command: "npm publish" }, { agent: "codex", session });
  for (const session of ["first", "second", "second"]) await publish(session);
  const counts = { calls: 1, asked: 1, questions: 1 };
  expect(await list()).toMatchObject([counts, counts]);

  await kernel.operator.answer(1, "deny");
  const { session, turns } = await story("second");
  expect([session.questions, turns[0].calls]).toEqual([0, 1]);
  expect(texts(turns[0].lines.asked)).toEqual(["not approved: npm publish"]);
  await publish("third");
  expect((await story("third")).session).toMatchObject({ calls: 1, asked: 0, refused: 1 });
});

test("a request says whether its agent waits, has gone on, or has gone", async () => {
  const send = (kind, call) => {
    const event = eventAt("codex", kind);
    const payload = { ...codex.payload(event, { session: "s1", cwd: box.root }, call), prompt: "Release" };
    return [installedCommand(box, "codex", event), JSON.stringify(payload)];
  };
  const host = `for (const [line, input] of JSON.parse(process.argv[1])) child_process.spawnSync("/bin/sh", ["-c", line], { input })`;
  await run(
    process.execPath,
    ["-e", host, JSON.stringify([send("prompt"), send("tool", codex.shell("npm publish"))])],
    {},
  );
  const alive = sessionOf(box, codex);
  await alive.send("prompt", undefined, { prompt: "Push" });
  await alive.tool(codex.shell("git push origin main"));
  const over = new AbortController();
  kernel.agent.gate({ command: "sudo ls" }, { wait: true }, over.signal).catch(() => {});

  const askers = async () => (await kernel.operator.pending()).map(({ asker }) => asker);
  await expect.poll(askers, { timeout: 30_000 }).toEqual(["gone", "goes-on", "waits"]);
  expect(describeAsker((await kernel.operator.pending())[0])).toMatch(/agent has gone.*codex resume s1/);
  over.abort();
});

test("a request lasts the night while the operator is away, unless a setting says how long", async () => {
  const minutes = async (command) => {
    await kernel.agent.gate({ command });
    const { createdAt, expiresAt } = (await kernel.operator.pending()).at(-1);
    return (expiresAt - createdAt) / 60_000;
  };
  expect(await minutes("sudo a")).toBe(60);
  await box.vanta(["away"]);
  expect(await minutes("sudo b")).toBe(24 * 60);
  box.write({ ".vanta/settings.json": '{ "approvals": { "expireMinutes": 90 } }' });
  expect(await minutes("sudo c")).toBe(90);
});

test("prompts can be struck, survive half a line, and follow a renamed project", async () => {
  const agent = sessionOf(box, claude);
  await agent.send("prompt", undefined, { prompt: "The door code is hunter-two" });
  await kernel.operator.post("/api/log/strike", { value: "hunter-two" });
  const dir = join(stateDirOf(box.vantaHome, box.root), "sessions");
  for (const name of readdirSync(dir)) {
    expect(readFileSync(join(dir, name), "utf8")).not.toContain("hunter-two");
    appendFileSync(join(dir, name), '\n{"at":1');
  }
  await agent.send("prompt", undefined, { prompt: "Again" });
  renameSync(box.root, `${box.root}-2`);
  const moved = kernel.operator.at(`${box.root}-2`);
  const { session, turns } = await moved.get(`/api/sessions/story?id=${agent.session}`);
  renameSync(`${box.root}-2`, box.root);
  expect([session.project, ...turns.map(({ prompt }) => prompt)]).toEqual([
    `${box.root}-2`,
    "The door code is **********",
    "Again",
  ]);
});
