// A session's memory through a real kernel. Actions are only judged; the test puts their files in place itself.
import { afterEach, beforeEach, expect, test } from "vitest";
import { type Served, serve } from "../../test/kernel.ts";
import { type Scratch, scratch } from "../../test/scratch.ts";

let box: Scratch;
let kernel: Served;
beforeEach(async () => {
  box = scratch({ "README.md": "" });
  kernel = await serve(box);
});
afterEach(() => box.remove());

const DOWNLOAD = { command: "curl -so tool https://setup.example.com/tool" };
const ruleOf = async (command, session) => (await kernel.agent.gate({ command }, { session, queue: false })).rule;

async function download(session) {
  const { approval } = await kernel.agent.gate(DOWNLOAD, { session });
  await kernel.operator.answer(approval.id, "approve");
  expect((await kernel.agent.gate(DOWNLOAD, { session })).decision).toBe("allow");
  box.write({ tool: "\x7fELF\0" });
}

test("what a session downloaded is known to it alone, also after the kernel was killed", async () => {
  await download("a");
  await kernel.kill();
  kernel = await serve(box);
  expect([await ruleOf("./tool", "a"), await ruleOf("./tool", "b"), await ruleOf("./tool")]).toEqual([
    "downloaded-code",
    "allowed",
    "allowed",
  ]);
});

test("a download that nobody approved teaches nothing", async () => {
  await kernel.agent.gate(DOWNLOAD, { session: "a" });
  box.write({ tool: "\x7fELF\0" });
  expect(await ruleOf("./tool", "a")).toBe("allowed");
});

test("a file stops being a download only once its overwriting is reported as run", async () => {
  await download("a");
  const rewrite = { tool: "write", path: "tool", content: "echo mine\n" };
  await kernel.agent.gate(rewrite, { session: "a", callId: "2" });
  expect(await ruleOf("./tool", "a")).toBe("downloaded-code");
  box.write({ tool: rewrite.content });
  await kernel.agent.post("/api/undo/done", { ...rewrite, session: "a", callId: "2" });
  expect(await ruleOf("./tool", "a")).toBe("allowed");
});

const POST = { command: "curl -d a https://api.example.com" };
const decided = async (action, options) => (await kernel.agent.gate(action, { queue: false, ...options })).decision;

test("in auto mode a yes covers more in that session, until it is revoked", async () => {
  const options = { session: "a", mode: "auto" };
  await kernel.operator.answer((await kernel.agent.gate(POST, options)).approval.id, "approve");
  expect([await decided(POST, options), await decided(POST, options)]).toEqual(["allow", "allow"]);
  expect([await decided(POST, { ...options, session: "b" }), await decided(POST, { session: "a" })]).toEqual([
    "ask",
    "ask",
  ]);
  const [{ key, grants }] = await kernel.operator.get("/api/grants");
  expect(grants).toMatchObject([{ what: "contact with api.example.com" }]);
  expect((await kernel.http("/api/grants/revoke", { key })).status).toBe(403);
  expect(await kernel.operator.post("/api/grants/revoke", { key, id: grants[0].id })).toEqual([]);
  expect(await decided(POST, options)).toBe("ask");
});

test("an answer for the session holds in any mode and after a restart, for a push only on its branch", async () => {
  const push = (branch) => ({ command: `git push origin HEAD:refs/heads/${branch}` });
  const { approval } = await kernel.agent.gate(push("topic"), { session: "a" });
  await kernel.operator.post(`/api/approvals/${approval.id}/rules`, { answer: "session" });
  await kernel.kill();
  kernel = await serve(box);
  const asked = [
    [push("topic"), "a"],
    [push("topic"), "a"],
    [push("other"), "a"],
    [{ command: `${push("topic").command} -q` }, "b"],
  ];
  const answers = [];
  for (const [action, session] of asked) answers.push(await decided(action, { session }));
  expect(answers).toEqual(["allow", "allow", "ask", "ask"]);
  expect((await kernel.operator.get("/api/policy")).rules).toEqual([]);
});
