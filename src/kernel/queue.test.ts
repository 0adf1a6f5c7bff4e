import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { type Served, serve } from "../../test/kernel.ts";
import { type Scratch, scratch, writeTree } from "../../test/scratch.ts";
import { connect } from "../client/client.ts";

let box: Scratch;
let kernel: Served;
beforeEach(async () => {
  box = scratch({ "src/a.ts": "" });
  kernel = await serve(box);
});
afterEach(() => box.remove());

const push = { command: "git push origin main" };
const decisionOf = async (action: object) => (await kernel.agent.gate(action as typeof push)).decision;
const everythingOnDisk = () =>
  execFileSync("find", [box.home, "-type", "f", "-exec", "cat", "{}", "+"], { encoding: "latin1" });
const firstPending = async () => {
  await expect.poll(() => kernel.operator.pending(), { timeout: 30_000 }).toHaveLength(1);
  return (await kernel.operator.pending())[0]?.id ?? 0;
};

test("only an Ask queues", async () => {
  expect((await kernel.http("/api/approvals/propose", "ls")).status).toBe(409);
  expect(await kernel.http("/api/approvals/propose", "git push --force")).toEqual({
    status: 403,
    body: { error: expect.stringMatching(/^blocked: /) },
  });
  const { body } = await kernel.http("/api/approvals/propose", "git push origin main");
  expect(body).toEqual({
    id: 1,
    text: push.command,
    risk: "ask",
    needs_human: true,
    status: "pending",
    reason: expect.any(String),
  });
  expect((await kernel.http("/api/approvals")).body).toEqual([body]);
  expect(box.read(".vanta/approvals.tsv")).toBe(`1\t${push.command}\task\ttrue\tpending\t${body.reason}\n`);
});

test("an agent's token cannot approve, and a decided request stays decided", async () => {
  const { id } = await kernel.agent.propose(push);
  const { operator } = kernel.tokens;
  expect((await kernel.http(`/api/approvals/approve/${id}`, "")).status).toBe(403);
  expect((await kernel.http("/api/approvals", { id, decision: "approve" })).status).toBe(403);
  expect((await kernel.http("/api/approvals", { id, decision: "deny" }, operator)).body.status).toBe("denied");
  box.write({ ".vanta/approvals.tsv": box.read(".vanta/approvals.tsv").replace("denied", "pending") });
  expect((await kernel.http(`/api/approvals/approve/${id}`, "", operator)).status).toBe(409);
  const answer = box
    .read(".vanta/events.jsonl")
    .split("\n")
    .find((line) => line.includes('"kind":"approval"'));
  expect(JSON.parse(answer ?? "")).toMatchObject({
    approval: id,
    by: "operator",
    decision: "deny",
    ts: expect.any(Number),
  });
});

test("an approval releases that action, in that folder, once, also after a crash", async () => {
  await kernel.operator.answer((await kernel.agent.propose(push.command)).id, "approve");
  await kernel.kill();
  kernel = await serve(box);
  expect(await decisionOf({ command: "git push origin other" })).toBe("ask");
  expect(await decisionOf({ ...push, cwd: "src" })).toBe("ask");
  const racers = await Promise.all([push, push, push].map(decisionOf));
  expect(racers.sort()).toEqual(["allow", "ask", "ask"]);
  await kernel.kill();
  kernel = await serve(box);
  expect(await decisionOf(push)).toBe("ask");
});

test.each([
  ["run shell command: git push origin main", push],
  ["read file ../notes", { tool: "read", path: "../notes" }],
])("approving the phrase %s releases the action it stands for", async (phrase, action) => {
  await kernel.operator.answer((await kernel.agent.propose(phrase)).id, "approve");
  expect(await decisionOf(action)).toBe("allow");
});

test("an approval does not hold once the effects or the content differ", async () => {
  writeTree(box.home, { "a/file": "", "b/file": "" });
  const link = join(box.root, "link");
  const write = { tool: "write" as const, path: "link/file", content: "one" };
  symlinkSync(join(box.home, "a"), link);
  await kernel.operator.answer((await kernel.agent.propose(write)).id, "approve");
  expect(await decisionOf({ ...write, content: "two" })).toBe("ask");
  rmSync(link);
  symlinkSync(join(box.home, "b"), link);
  expect(await decisionOf(write)).toBe("ask");
});

test("a row is no grant, and its text is not what is approved", async () => {
  await kernel.agent.propose(push);
  box.write({ ".vanta/approvals.tsv": "1\tls\task\ttrue\tapproved\tfine\n2\tnpm publish\task\ttrue\tpending\tx\n" });
  expect((await kernel.agent.approvals())[0]).toMatchObject({ text: push.command, status: "pending" });
  expect(await decisionOf(push)).toBe("ask");
  await kernel.operator.answer(2, "approve");
  expect(await decisionOf({ command: "npm publish" })).toBe("ask");
});

test("without a sandbox, code that the kernel cannot read is asked about", async () => {
  const decide = async (command: string) => (await kernel.agent.gate({ command }, { unsandboxed: true })).decision;
  expect([await decide("ls"), await decide("./compiled")]).toEqual(["allow", "ask"]);
  await kernel.operator.answer(await firstPending(), "approve");
  expect(await decide("./compiled")).toBe("allow");
});

test("a cloned .vanta grants nothing", async () => {
  await kernel.operator.answer((await kernel.agent.propose(push)).id, "approve");
  const clone = join(box.home, "clone");
  cpSync(box.root, clone, { recursive: true });
  writeTree(clone, { ".vanta/api-token": "a".repeat(64) });
  const client = await connect({ root: clone, env: box.env });
  expect((await client.gate(push)).decision).toBe("ask");
  expect((await kernel.http("/api/goals", undefined, "a".repeat(64))).status).toBe(401);
  expect(readFileSync(join(clone, ".vanta/api-token"), "utf8")).not.toBe(kernel.tokens.project);
});

test("a waiting caller gets the answer, and the note", async () => {
  const approved = kernel.agent.gate(push, { wait: true });
  await kernel.operator.answer(await firstPending(), "approve");
  expect(await approved).toMatchObject({ decision: "allow", layer: "person" });

  const denied = kernel.agent.gate(push, { wait: true });
  await kernel.operator.answer(await firstPending(), "deny", "open a pull request");
  expect(await denied).toMatchObject({
    decision: "deny",
    layer: "person",
    reason: expect.stringContaining("pull request"),
  });

  expect(await kernel.agent.gate(push, { wait: 20 })).toMatchObject({
    decision: "ask",
    approval: { status: "pending" },
  });
});

test("an approval that comes after the caller left is kept for its retry", async () => {
  const leave = new AbortController();
  const waiting = kernel.agent.gate(push, { wait: true }, leave.signal);
  const id = await firstPending();
  leave.abort();
  await expect(waiting).rejects.toThrow();
  await kernel.operator.status();
  await kernel.operator.answer(id, "approve");
  expect(await decisionOf(push)).toBe("allow");
});

test("an unanswered request expires, which refuses its waiter", async () => {
  writeTree(box.vantaHome, { "settings.json": '{"approvals": {"expireMinutes": 0.005}}' });
  expect(await kernel.agent.gate(push, { wait: true })).toMatchObject({
    decision: "deny",
    approval: { status: "expired" },
  });
  expect(box.read(".vanta/approvals.tsv")).toContain("\texpired\t");
  await expect(kernel.operator.answer(1, "approve")).rejects.toThrow(/already expired/);
});

test("the person sees a secret in the request, and the disk never does", async () => {
  const secret = `ghp_${"x1Y".repeat(12)}`;
  const { id } = await kernel.agent.propose({
    command: `mysql --password hunter2hunter2 -e "UPDATE t SET a=1"; git push https://${secret}@example.com/r`,
  });
  expect((await kernel.operator.pending())[0]?.text).toContain(secret);
  await kernel.operator.answer(id, "approve");
  const onDisk = everythingOnDisk();
  expect([onDisk.includes(secret), onDisk.includes("hunter2")]).toEqual([false, false]);
});

test("the person sees what is to be written, which is not stored", async () => {
  await kernel.agent.propose({ tool: "write", path: "../notes", content: "first line\nsecond line" });
  expect((await kernel.operator.pending())[0]?.detail?.fields[0]?.value).toContain("first line\nsecond line");
  expect(everythingOnDisk()).not.toContain("second line");
});

test("20 processes at once lose no row", async () => {
  const work = (n: number) => [
    ["approvals", "propose", `git push origin b${n}`],
    ["goals", "add", `goal ${n}`],
    ["log", `note ${n}`],
  ];
  const results = await Promise.all(
    Array.from({ length: 20 }, async (_, n) => {
      const codes = [];
      for (const args of work(n)) codes.push((await box.vanta(args)).code);
      return codes;
    }),
  );
  expect(new Set(results.flat())).toEqual(new Set([0]));
  await kernel.kill();
  for (const name of ["approvals", "goals"]) {
    const rows = box
      .read(`.vanta/${name}.tsv`)
      .trim()
      .split("\n")
      .map((line) => line.split("\t"));
    expect([new Set(rows.map(([id]) => id)).size, new Set(rows.map(([, text]) => text)).size]).toEqual([20, 20]);
  }
  expect(JSON.parse((await box.vanta(["audit", "verify"])).stdout)).toEqual({ audit_chain: "intact", events: 60 });
});
