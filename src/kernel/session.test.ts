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
