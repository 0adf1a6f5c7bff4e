import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Served, serve } from "../../test/kernel.ts";
import { scratch } from "../../test/scratch.ts";

const box = scratch({ "README.md": "# Project\n", "src/a.ts": "export {};\n" });
let kernel: Served;
beforeAll(async () => {
  kernel = await serve(box);
});
afterAll(() => box.remove());

/** Unlike fetch, this sends any header as given. */
async function statusWith(headers: Record<string, string>, path = "/api/goals") {
  const [response] = await once(request(kernel.url + path, { headers, agent: false }).end(), "response");
  response.resume();
  return response.statusCode;
}
const events = () =>
  box
    .read(".vanta/events.jsonl")
    .trim()
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

test("health is open, and has counts", async () => {
  await kernel.http("/api/goals", "count me");
  expect((await kernel.http("/api/status", undefined, "")).body).toMatchObject({
    status: "ready",
    root: box.root,
    counts: { active_goals: 1, pending_approvals: 0 },
  });
});

test("the curl that serve prints works", () => {
  const command = /curl .*/.exec(kernel.banner)?.[0] ?? "";
  expect(command).toContain(kernel.url);
  expect(JSON.parse(execFileSync("sh", ["-c", command], { env: box.env, encoding: "utf8" })).risk).toBe("ask");
});

test("without a token the answer is 401 and says where the token is", async () => {
  expect(await kernel.http("/api/goals", undefined, "")).toEqual({
    status: 401,
    body: { error: expect.stringContaining(".vanta/api-token") },
  });
  expect(await statusWith({ origin: kernel.url, referer: `${kernel.url}/` })).toBe(401);
  expect(await statusWith({ authorization: `Bearer ${kernel.tokens.project.slice(0, 16)}${"0".repeat(48)}` })).toBe(
    401,
  );
  expect(await statusWith({ "x-vanta-token": kernel.tokens.project })).toBe(200);
});

test.each([
  { origin: "http://localhost.example.com" },
  { origin: "http://localhost:1" },
  { origin: "null" },
  { referer: "https://example.com//localhost" },
  { host: "rebound.example.com" },
  { host: "127.0.0.1.example.com" },
])("%o is foreign, even with a token", async (headers) => {
  expect(await statusWith({ ...headers, "x-vanta-token": kernel.tokens.project })).toBe(403);
});

test("each token opens only its own routes", async () => {
  const { hook, operator, project } = kernel.tokens;
  expect((await kernel.http("/api/gate", { tool: "read", path: "README.md" }, hook)).body.decision).toBe("allow");
  expect((await kernel.http("/api/goals", undefined, hook)).status).toBe(403);
  expect((await kernel.http("/api/projects", undefined, project)).status).toBe(403);
  expect((await kernel.http(`/api/goals?root=${box.home}`, undefined, project)).status).toBe(403);
  expect((await kernel.http("/api/projects", undefined, operator)).body).toEqual([box.root]);
});

test("failures have real status codes", async () => {
  const status = async (path: string, body?: unknown) => (await kernel.http(path, body)).status;
  expect(await status("/api/spawn", "{}")).toBe(404);
  expect(await status("/api/assess")).toBe(405);
  expect(await status("/api/goals", "  ")).toBe(400);
  expect(await status("/api/goals/complete/99", "")).toBe(404);
  expect(await status("/api/goals/complete/x", "")).toBe(400);
  expect(await status("/api/assess", '{"command": "ls"')).toBe(400);
  expect(await status("/api/assess", { cmd: "ls" })).toBe(400);
  expect(await status("/api/gate", { command: "ls", mode: "anything" })).toBe(400);
});

test("a goal is the body's text, or the text of a body that is labelled as JSON", async () => {
  const add = async (type: string) => {
    const headers = { "x-vanta-token": kernel.tokens.project, "content-type": type };
    return (await (await fetch(`${kernel.url}/api/goals`, { method: "POST", headers, body: '{"text":"a"}' })).json())
      .text;
  };
  expect([await add("text/plain"), await add("application/json")]).toEqual(['{"text":"a"}', "a"]);
});

test("any other GET is the cockpit", async () => {
  const response = await fetch(`${kernel.url}/some/page`);
  expect([response.status, response.headers.get("content-type")]).toEqual([200, expect.stringContaining("text/html")]);
});

test("a body over the limit is refused, not cut short and judged", async () => {
  const before = events().length;
  const body = `echo ${"a".repeat(2 ** 20)}; git push`;
  expect((await kernel.http("/api/assess", body)).status).toBe(413);
  const chunked = request(`${kernel.url}/api/assess`, {
    method: "POST",
    headers: { "x-vanta-token": kernel.tokens.project },
  });
  chunked.write(body);
  expect((await once(chunked.end(), "response"))[0].statusCode).toBe(413);
  expect(events()).toHaveLength(before);
});

test("idle and half-sent requests delay nobody", async () => {
  const stalled = [
    "",
    "POST /api/as",
    `POST /api/assess HTTP/1.1\r\nHost: localhost\r\nX-Vanta-Token: ${kernel.tokens.project}\r\nContent-Length: 9\r\n\r\nls`,
  ].map((text) => {
    const socket = connect(kernel.address.port, "127.0.0.1");
    socket.write(text);
    return socket;
  });
  expect((await kernel.http("/api/assess", "ls")).body.risk).toBe("allow");
  for (const socket of stalled) socket.destroy();
});

test("assess takes text or JSON and logs it; explain logs nothing", async () => {
  expect((await kernel.http("/api/assess", " git push --force\n")).body).toMatchObject({
    risk: "block",
    needs_human: true,
  });
  expect((await kernel.http("/api/assess", "{ ls; }")).body.risk).toBe("allow");
  expect((await kernel.http("/api/assess", "")).body.risk).toBe("ask");
  expect((await kernel.http("/api/assess", { tool: "write", path: "a", content: "private words" })).body.risk).toBe(
    "allow",
  );
  const logged = events();
  expect(logged.at(-1)).toMatchObject({ kind: "assess", event: "write file a", risk: "allow" });
  expect(JSON.stringify(logged)).not.toContain("private words");
  expect(await kernel.agent.explain({ command: "git push" })).toMatchObject({ decision: "ask", text: "git push" });
  expect(events()).toEqual(logged);
});

test("a long command, read on another thread, gets the same verdict", async () => {
  const command = `echo ${"a".repeat(20_000)}; git push --force`;
  const verdicts = await Promise.all(
    [command, command.replace("--force", "--dry-run")].map((each) => kernel.agent.assess({ command: each })),
  );
  expect(verdicts.map((verdict) => verdict.risk)).toEqual(["block", "allow"]);
});

test("the stream carries what happens", async () => {
  const stream = await kernel.agent.events();
  await kernel.agent.addGoal("streamed");
  for await (const event of stream) {
    expect(event).toMatchObject({ type: "audit", project: box.root, entry: { kind: "goal" } });
    break;
  }
});

test.each([
  ["status", "executed", "native.status", '"ready"'],
  ["list goals", "executed", "native.goals", "count me"],
  ["approvals", "executed", "native.approvals", "["],
  ["read file README.md", "executed", "native.read_file", "# Project"],
  ["list files in src", "executed", "native.list_files", "a.ts"],
  ["list files", "executed", "native.list_files", "src/"],
  ["read file ../elsewhere", "needs_approval", "native.approval_gate", "outside"],
  ["read file .vanta/api-token", "blocked", "none", ""],
  ["touch marker", "unsupported", "none", "not a native action"],
])("run %s is %s", async (instruction, decision, tool, output) => {
  expect((await kernel.http("/api/run", instruction)).body).toEqual({
    decision,
    executed: decision === "executed",
    tool,
    output: expect.stringContaining(output),
    fallback_used: false,
  });
  expect(box.git("status", "--porcelain")).toBe("");
});
