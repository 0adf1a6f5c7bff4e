import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { type Served, serve } from "../../test/kernel.ts";
import { type Scratch, scratch } from "../../test/scratch.ts";

let box: Scratch;
let kernel: Served;
beforeEach(async () => {
  box = scratch();
  kernel = await serve(box);
});
afterEach(() => box.remove());

const PATIENCE = { timeout: 60_000 };
const push = (branch: string) => ({ command: `git push origin ${branch}` });
const waiting = () => expect.poll(async () => (await kernel.operator.pending()).map(({ text }) => text), PATIENCE);

test.each([
  ["always", "allow"],
  ["never", "deny"],
])("%s also answers the other requests that its rule covers", async (answer, decision) => {
  await kernel.agent.gate(push("one"));
  await kernel.agent.gate({ command: "npm publish" });
  const other = kernel.agent.gate(push("two"), { wait: true });
  await waiting().toHaveLength(3);
  await kernel.operator.post("/api/approvals/1/rules", { answer });
  expect(await other).toMatchObject({ decision, layer: "rules" });
  await waiting().toEqual(["npm publish"]);
  expect(await kernel.operator.waitFor(3, 0)).toMatchObject({ answer: { by: "policy" } });
  expect((await kernel.http("/api/policy")).body.profile.signals).toMatchObject(
    answer === "always" ? { approved: 1, denied: 0 } : { approved: 0, denied: 1 },
  );
});

test("a denial that is given after the wait has ended reaches the retry with its note, once", async () => {
  const retry = (session: string) => kernel.agent.gate(push("main"), { session });
  await retry("asker");
  await kernel.operator.answer(1, "deny", "open a pull request");
  await kernel.kill();
  kernel = await serve(box);
  const denied = { decision: "deny", layer: "person", reason: "denied by the operator: open a pull request" };
  expect(await retry("other")).toMatchObject(denied);
  expect(await retry("asker")).toMatchObject(denied);
  expect(await retry("asker")).toMatchObject({ decision: "ask", approval: { id: 2 } });
});

test("the note of a Never reaches the retry, and then the rule speaks", async () => {
  await kernel.agent.gate(push("main"));
  await kernel.operator.post("/api/approvals/1/rules", { answer: "never", note: "CI pushes" });
  expect((await kernel.agent.gate(push("main"))).reason).toContain("CI pushes");
  expect(await kernel.agent.gate(push("main"))).toMatchObject({ decision: "deny", layer: "rules" });
});

test("a request that a rule released leaves no approval behind when the rule goes", async () => {
  await kernel.agent.gate(push("one"));
  await kernel.operator.post("/api/policy/rules", { rules: [{ action: "allow", command: "git push" }] });
  await waiting().toEqual([]);
  await kernel.operator.post("/api/policy/rules/remove", { number: 1 });
  expect((await kernel.agent.gate(push("one"))).decision).toBe("ask");
});

test("a request that a rule written by hand now refuses cannot be approved", async () => {
  await kernel.agent.gate(push("one"));
  writeFileSync(join(box.vantaHome, "permissions.tsv"), "deny\tshell_cmd\tgit push\n");
  await expect(kernel.operator.answer(1, "approve")).rejects.toThrow(/cannot be given any more: denied by the rule/);
  expect((await kernel.operator.approvals())[0]?.status).toBe("denied");
});

test("an id that waits in another project is refused without --root", async () => {
  const billing = join(box.home, "billing");
  mkdirSync(billing);
  await kernel.operator.at(billing).gate(push("billing"));
  expect((await box.vanta(["approvals", "approve", "1"])).stderr).toContain("waits in another project");
  await kernel.agent.gate(push("here"));

  const { code, stderr } = await box.vanta(["approvals", "approve", "1"]);
  expect(code).toBe(1);
  expect(stderr).toContain(`vanta approvals approve 1 --root ${billing} (git push origin billing)`);
  expect((await kernel.http("/api/approvals/approve/1", "", kernel.tokens.operator)).status).toBe(409);
  await waiting().toHaveLength(2);

  expect((await box.vanta(["approvals", "deny", "1", "--root", billing])).code).toBe(0);
  await waiting().toEqual(["git push origin here"]);
  expect((await box.vanta(["approvals", "approve", "1"])).code).toBe(0);
});

test("the gate answers while 10,000 requests expire together", async () => {
  await kernel.agent.gate(push("main"));
  await kernel.kill("SIGTERM");
  const dir = join(box.vantaHome, "requests");
  const held = JSON.parse(readFileSync(join(dir, readdirSync(dir)[0] ?? ""), "utf8"));
  const ids = Array.from({ length: 10_000 }, (_, index) => index + 1);
  for (const id of ids) {
    const copy = { ...held, fingerprint: `${id}`, request: { ...held.request, id, expiresAt: 1 } };
    writeFileSync(join(dir, `${held.projectId}-${id}.json`), JSON.stringify(copy));
  }
  box.write({ ".vanta/approvals.tsv": ids.map((id) => `${id}\tgit push\task\ttrue\tpending\tpushes\n`).join("") });

  kernel = await serve(box);
  const leftAtEachAnswer = new Set<number>();
  while (!leftAtEachAnswer.has(0)) {
    expect((await kernel.agent.gate({ command: "ls" })).decision).toBe("allow");
    leftAtEachAnswer.add(readdirSync(dir).length);
  }
  expect([...leftAtEachAnswer].some((left) => left > 0 && left < ids.length)).toBe(true);
  expect(await kernel.operator.approvals("expired")).toHaveLength(ids.length);
  const { body } = await kernel.http("/api/log?kind=approval&limit=1");
  expect(body.entries[0].reason).toBe("expired");
});

test("an answer reaches a long ledger, also when the kernel is killed straight after it", async () => {
  const rows = Array.from({ length: 3000 }, (_, index) => `${index + 1}\tgit push\task\ttrue\tpending\tpushes\n`);
  box.write({ ".vanta/approvals.tsv": rows.join("") });
  await kernel.operator.answer((await kernel.agent.propose(push("main"))).id, "deny");
  await kernel.kill();
  kernel = await serve(box);
  await expect.poll(() => box.read(".vanta/approvals.tsv"), PATIENCE).toContain("origin main\task\ttrue\tdenied");
});

test("requests that the last release stored are listed, and take every kind of answer", async () => {
  await kernel.agent.gate(push("main"));
  await kernel.kill("SIGTERM");
  const dir = join(box.vantaHome, "requests");
  const { projectId } = JSON.parse(readFileSync(join(dir, readdirSync(dir)[0] ?? ""), "utf8"));
  const stored = readFileSync(join(import.meta.dirname, "fixtures/requests-format-1.json"), "utf8");
  for (const { request, ...held } of JSON.parse(stored.replaceAll("HOME/p", box.root).replaceAll("HOME", box.home))) {
    const copy = { ...held, projectId, request: { ...request, expiresAt: Date.now() + 3_600_000 } };
    writeFileSync(join(dir, `${projectId}-${request.id}.json`), JSON.stringify(copy));
  }
  kernel = await serve(box);
  expect(await kernel.operator.pending()).toMatchObject([{ isDetailLost: false }, { isDetailLost: true }]);
  expect(await kernel.operator.post("/api/approvals/1/rules", { answer: "always" })).toMatchObject({
    approval: { status: "approved" },
  });
  expect((await kernel.agent.gate(push("main"))).decision).toBe("allow");
  expect((await kernel.operator.answer(2, "approve")).status).toBe("approved");
});

test.each([
  ["--once", ["ask", "ask"]],
  ["--session", ["allow", "ask"]],
  ["--always", ["allow", "allow"]],
])("approve %s reaches that far", async (reach, decisions) => {
  const post = (session: string, queue = false) =>
    kernel.agent.gate({ command: "curl -d a https://api.example.com" }, { session, mode: "auto", queue });
  await post("mine", true);
  expect((await box.vanta(["approvals", "approve", "1", reach])).code).toBe(0);
  expect((await post("mine")).decision).toBe("allow");
  expect([(await post("mine")).decision, (await post("other")).decision]).toEqual(decisions);
});

test("a session's rule answers its other waiting requests, and can be listed and revoked", async () => {
  const read = (session: string, program: string) => kernel.agent.gate({ command: `${program} ../notes` }, { session });
  await read("mine", "cat");
  await read("mine", "head");
  await read("other", "tail");
  await box.vanta(["approvals", "approve", "1", "--session"]);
  await waiting().toEqual(["tail ../notes"]);
  const [{ key, grants }] = JSON.parse((await box.vanta(["approvals", "grants"])).stdout);
  expect((await box.vanta(["approvals", "revoke", key, grants[0].id])).stdout.trim()).toBe("[]");
  expect((await read("mine", "head")).decision).toBe("ask");
});
