// Secrets through the real kernel and the real agent: none reaches the model or stays in a file of Vanta's.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { call, type Rig, rig } from "../../test/agent.ts";
import { keptByVanta, leaksIn, madeUp } from "../../test/secrets.ts";

vi.setConfig({ testTimeout: 120_000 });

const KNOWN = madeUp("known", 20);
let it: Rig;
beforeAll(async () => {
  it = await rig({ ".gitignore": ".env\n" });
  it.box.write({ ".env": `SERVICE_KEY=${KNOWN}\n`, "out.log": `started with ${KNOWN}\n` });
});
afterAll(() => it.close());

/** Each is only judged and queued. `@` is a value that Vanta has seen nowhere else. */
const GIVEN_AWAY_BY_PLACE = [
  "echo @ | docker login -u me --password-stdin",
  "gh secret set NAME --body @",
  "kubectl create secret generic db --from-literal=word=@",
  "DB_PASSWORD2=@ npm publish",
  "psql 'postgres://app:a/b;@#db.example.com/shop' -c 'update a set b = 1'",
  "cat > .env <<EOF\nWORD=@\nEOF",
  { tool: "write", path: ".env", content: "WORD=@\n" },
  { tool: "edit_file", input: { path: ".env", old_string: "A=b", new_string: "WORD=@" } },
  { tool: "mcp__files__write_file", input: { path: ".env", content: "WORD=@\n" } },
].map((action) => JSON.stringify(typeof action === "string" ? { command: action } : action));

test.each(GIVEN_AWAY_BY_PLACE)("nothing is kept of %s", async (template) => {
  const value = madeUp(template, 20).toLowerCase();
  const { body } = await it.kernel.http("/api/gate", template.replace("@", value).replace("#", "@"));
  expect(body.decision).toBe("ask");
  await it.kernel.operator.answer(body.approval.id, "deny");
  await it.kernel.http("/api/gate", template.replace("@", value).replace("#", "@"));
  await it.kernel.http("/api/gate", template.replace("@", value).replace("#", "@"));
  expect(leaksIn(keptByVanta(it.box), [value])).toEqual([]);
});

test("a known value is kept in no file, whatever holds it and however it is encoded", async () => {
  const words = fc.stringMatching(/^[a-z]{0,12}$/);
  const encode = fc.constantFrom(String, btoa, (text: string) => Buffer.from(text).toString("hex"));
  const posts = fc.constantFrom<(text: string) => [string, unknown]>(
    (text) => ["/api/gate", { command: `npm publish --tag ${text}` }],
    (text) => ["/api/gate", { tool: "mcp__chat__frobnicate", input: { note: text } }],
    (text) => ["/api/gate", { tool: "write", path: "../a.txt", content: text }],
    (text) => ["/api/gate", { command: `echo ${text} > .env.local` }],
    (text) => ["/api/assess", `look at ${text}`],
    (text) => ["/api/log", text],
    (text) => ["/api/goals", text],
  );
  for (const [before, after, encoded, post] of fc.sample(fc.tuple(words, words, encode, posts), {
    seed: 1,
    numRuns: 60,
  })) {
    const [route, body] = post(encoded(before + KNOWN + after));
    expect((await it.kernel.http(route, body)).status).toBe(200);
  }
  expect(leaksIn(keptByVanta(it.box), [KNOWN])).toEqual([]);
  const { stdout: waiting } = await it.box.vanta(["approvals", "--json"]);
  expect(waiting).toContain("frobnicate");
  expect(leaksIn(waiting, [KNOWN])).toEqual([]);
});

test("the agent's model gets a marker, which cannot be written over the value, and a prompt's key is not kept", async () => {
  const token = `ghp_${madeUp("prompt", 36)}`;
  const marked = "started with ‹secret: SERVICE_KEY in .env›\n";
  const script = [
    call("read_file", { path: "out.log" }),
    call("shell_cmd", { command: "base64 out.log; cat out.log; false" }),
    call("write_file", { path: "out.log", content: marked }),
  ];
  const { results, sent } = await it.run(script, ["-p", `use ${token}`]);
  expect(results).toEqual([marked, expect.stringContaining(marked), expect.stringMatching(/^Blocked: .*marker/)]);
  expect(it.box.read("out.log")).toContain(KNOWN);
  expect(leaksIn(sent, [KNOWN])).toEqual([]);
  expect(leaksIn(keptByVanta(it.box), [token])).toEqual([]);
});

test("the operator, and no agent, strikes a value that got in", async () => {
  const value = madeUp("unknown", 20);
  await it.kernel.http("/api/gate", { command: `npm publish --tag ${value}` });
  expect((await it.kernel.http("/api/log/strike", { value })).status).toBe(403);
  const { stdout } = await it.box.vanta(["audit", "strike"], { input: `${value}\n` });
  expect(JSON.parse(stdout)).toEqual({ events: 1, files: ["approvals.tsv"] });
  expect(
    spawnSync("grep", ["-rl", value, join(it.box.root, ".vanta"), join(it.box.vantaHome, "projects")]).status,
  ).toBe(1);
  expect((await it.box.vanta(["audit", "verify"])).stdout).toContain("intact");
});
