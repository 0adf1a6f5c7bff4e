import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { call, KEY, PATIENT, type Rig, rig } from "../../test/agent.ts";
import { cli } from "../../test/scratch.ts";

const BUGGY = "exports.sum = (a, b) => a - b;\n";
const NO_MODEL = { VANTA_PROVIDER: "ollama", VANTA_MODEL: "" };
let it: Rig;
const has = (name: string) => existsSync(join(it.box.root, name));

beforeAll(async () => {
  it = await rig({
    "sum.js": BUGGY,
    "check.js": 'require("assert").equal(require("./sum.js").sum(2, 3), 5); console.log("all pass");\n',
    "AGENTS.md": "Indent with two spaces.\n",
    ".env": "PASSWORD=hunter2hunter2\n",
  });
  // Where there is no sandbox, code that the kernel cannot read would be an Ask.
  await it.kernel.operator.post("/api/policy/rules", {
    rules: [{ action: "allow", tool: "shell_cmd", command: "node" }],
  });
});
afterEach(() => it.configure({ "hooks.json": {} }));
afterAll(() => it.close());

describe.each(["openai", "anthropic"])("in %s's format", (provider) => {
  const env = { VANTA_PROVIDER: provider };

  test("a bug is fixed through read, edit and test", async () => {
    it.box.write({ "sum.js": BUGGY });
    const script = [
      { text: "Looking.", ...call("read_file", { path: "sum.js" }) },
      call("shell_cmd", { command: "node check.js" }),
      call("edit_file", { path: "sum.js", old_string: "a - b", new_string: "a + b" }),
      call("shell_cmd", { command: "node check.js" }),
      { text: "Fixed." },
    ];
    const { code, stdout, results } = await it.run(script, ["-p", "fix sum"], { env });
    expect({ code, stdout }).toEqual({ code: 0, stdout: "Looking.\nFixed.\n" });
    expect(results).toEqual([BUGGY, expect.stringContaining("[Exit code 1]"), "Edited sum.js.", "all pass"]);
    expect(it.box.read("sum.js")).toContain("a + b");
    expect(JSON.stringify(it.model.requests[0]?.headers)).toContain(KEY);
  });

  test("a rate limit, a cut stream and malformed calls are survived", async () => {
    const script = [
      { status: 429, text: "slow down", headers: { "retry-after": "0" } },
      { text: "Half", ...call("write_file", { path: "cut.txt", content: "x" }), cut: true },
      call("write_file", '{"path": "broken.txt", "cont'),
      call("write_file", { path: 7 }),
      call("no_such_tool"),
      { text: "Still here." },
    ];
    const { code, stdout, stderr, results } = await it.run(script, undefined, { env });
    // "Half" is drawn unless the cut is noticed first, which drops what has not been read yet.
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/^(Half\n)?Still here\.\n$/) });
    expect(stderr).toContain("429: slow down; trying again");
    expect(results).toEqual([
      expect.stringContaining("not a valid JSON object"),
      expect.stringContaining("content is missing"),
      expect.stringContaining("There is no tool no_such_tool"),
    ]);
    expect([has("cut.txt"), has("broken.txt")]).toEqual([false, false]);
  });

  test("a Block and a failing PreToolUse hook leave no trace", async () => {
    it.configure({ "hooks.json": { PreToolUse: [{ matcher: "write_file", command: "echo not today >&2; exit 1" }] } });
    const script = [
      call("shell_cmd", { command: "touch ran.txt; echo x > .vanta/planted" }),
      call("write_file", { path: "new/hooked.txt", content: "x" }),
    ];
    const { results } = await it.run(script, undefined, { env });
    expect(results).toEqual([expect.stringMatching(/^Blocked/), expect.stringContaining("not today")]);
    expect(["ran.txt", ".vanta/planted", "new"].filter(has)).toEqual([]);
  });
});

test("an answer is drawn before it has come to an end", async () => {
  const chunk = { choices: [{ index: 0, delta: { content: "So far" } }] };
  const server = createServer((_, response) =>
    response.writeHead(200, { "content-type": "text/event-stream" }).write(`data: ${JSON.stringify(chunk)}\n\n`),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const env = {
    ...it.box.env,
    ...it.env,
    VANTA_BASE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
  };
  const child = spawn(process.execPath, [cli, "-p", "go"], { cwd: it.box.root, env });
  const [drawn] = await once(child.stdout, "data");
  child.kill("SIGINT");
  await once(child, "exit");
  server.close().closeAllConnections();
  expect(String(drawn)).toBe("So far");
});

test("with no model there is one message, and a wrong key is not retried or shown", async () => {
  const none = await it.run([], [], { env: NO_MODEL });
  expect(none).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("set VANTA_MODEL") });
  const wrong = await it.run([{ status: 401, text: `bad key ${KEY}` }]);
  expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining("answered 401: bad key [key]") });
  expect(it.model.requests).toHaveLength(1);
});

test("an Ask is refused with its reason, or waits in the queue with --wait", async () => {
  const script = [call("read_file", { path: ".env" })];
  expect((await it.run(script)).results).toEqual([expect.stringMatching(/nobody is there to ask.*secret file/)]);
  expect(await it.kernel.operator.pending()).toEqual([]);

  for (const [decision, result] of [
    ["deny", "The user said no: why"],
    ["approve", "PASSWORD=hunter2hunter2\n"],
  ] as const) {
    const running = it.run(script, ["-p", "go", "--wait"]);
    await expect.poll(() => it.kernel.operator.pending(), PATIENT).toHaveLength(1);
    await it.kernel.operator.answer((await it.kernel.operator.pending())[0].id, decision, "why");
    expect((await running).results).toEqual([result]);
  }
  expect(it.transcripts()).not.toContain("hunter2");
});

test("--permission-mode auto lets a read outside the project through", async () => {
  writeFileSync(join(it.box.home, "notes.txt"), "from outside");
  const script = [call("read_file", { path: "~/notes.txt" })];
  expect((await it.run(script)).results).toEqual([expect.stringMatching(/^Refused/)]);
  expect((await it.run(script, ["-p", "go", "--permission-mode", "auto"])).results).toEqual(["from outside"]);
});

test("the model is told of active goals and AGENTS.md, unless that leads to a secret", async () => {
  await it.run([], [], { input: "/goal ship the cart\n/goal add old news\n/goal complete 2\n" });
  const { sent } = await it.run([]);
  expect(sent).toContain("ship the cart");
  expect(sent).toContain("Indent with two spaces.");
  expect(sent).not.toContain("old news");

  rmSync(join(it.box.root, "AGENTS.md"));
  symlinkSync(".env", join(it.box.root, "AGENTS.md"));
  const linked = await it.run([]);
  rmSync(join(it.box.root, "AGENTS.md"));
  expect(linked.sent).not.toContain("hunter2");
  expect(linked.stderr).toContain("AGENTS.md is left out");
});

test("the step limit ends a turn", async () => {
  const { code, stderr } = await it.run(() => call("read_file", { path: "sum.js" }), ["-p", "go", "--max-steps", "3"]);
  expect([code, it.model.requests.length]).toEqual([1, 3]);
  expect(stderr).toContain("step limit");
});

test("a long turn draws no warning from Node", async () => {
  const read = call("read_file", { path: "sum.js" });
  const { stderr, results } = await it.run([...Array(12).fill(read), { calls: Array(12).fill(read.calls?.[0]) }]);
  expect(results).toHaveLength(24);
  expect(stderr).not.toContain("Warning");
});

test("Ctrl-C withdraws a waiting request, which is not learned as a denial", async () => {
  const signals = () => it.kernel.operator.get("/api/policy/signals");
  const before = await signals();
  const { child, code } = it.start([call("read_file", { path: ".env" })], ["-p", "go", "--wait"]);
  // Until the agent has said that it waits, it may not know of the request.
  await new Promise((waits) => child.stderr.on("data", (text) => /Waiting for approval/.test(text) && waits(text)));
  const [{ id }] = await it.kernel.operator.pending();
  child.kill("SIGINT");
  expect(await code).toBe(130);
  expect((await it.kernel.operator.waitFor(id, 0)).status).toBe("expired");
  expect(await signals()).toEqual(before);
});

test("Ctrl-C ends a turn and its command, and --continue takes the session up again", async () => {
  const { child, code } = it.start([call("shell_cmd", { command: "touch started; sleep 600" })], ["-p", "first task"]);
  await expect.poll(() => has("started"), PATIENT).toBe(true);
  child.kill("SIGINT");
  expect(await code).toBe(130);
  const { sent, results } = await it.run([], ["--continue", "-p", "-"], { input: "second task\n" });
  expect(sent).toMatch(/first task.*second task/);
  expect(results).toEqual([expect.stringContaining("Interrupted")]);
  expect((await it.run([])).sent).not.toContain("first task");
});

test("history stays within the window, also one that turns out smaller than it was said to be", async () => {
  it.box.write({ "long.txt": "a line of some length\n".repeat(250) });
  const reads = Array.from({ length: 12 }, () => call("read_file", { path: "long.txt" }));
  const told = await it.run(reads, ["-p", "the task"], { env: { VANTA_CONTEXT_TOKENS: "8000" } });
  expect(Math.max(...it.model.requests.map(({ body }) => JSON.stringify(body).length))).toBeLessThan(8000 * 3);
  expect(told.sent).toContain("the task");

  const tooLong = { status: 400, text: "This model's maximum context length is 8000 tokens" };
  const learned = await it.run([...reads.slice(6), tooLong, { text: "Fits." }]);
  expect(learned.stdout).toBe("Fits.\n");
  expect(learned.sent.length).toBeLessThan(JSON.stringify(it.model.requests.at(-2)?.body).length * 0.6);
});

test("a rate limit that speaks of tokens costs no history", async () => {
  it.box.write({ "wide.txt": "a line of some length\n".repeat(250) });
  const limited = { status: 429, text: "Too many tokens, please wait", headers: { "retry-after": "0" } };
  const { results } = await it.run([call("read_file", { path: "wide.txt" }), limited]);
  expect(results).toEqual([it.box.read("wide.txt")]);
});

test("a hook that is not trusted is reported once, however many tools run", async () => {
  it.box.write({ ".vanta/hooks.json": JSON.stringify({ PreToolUse: [{ command: "exit 1" }] }) });
  const { stderr } = await it.run(Array(3).fill(call("read_file", { path: "sum.js" })));
  rmSync(join(it.box.root, ".vanta/hooks.json"));
  expect(stderr.match(/vanta trust/g)).toHaveLength(1);
});

describe("shell hooks", () => {
  const EVENTS = ["Setup", "SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];
  async function fired(args: string[], script = [call("read_file", { path: "sum.js" }), { text: "Read." }]) {
    const hook = { command: "cat >> fired.jsonl; echo >> fired.jsonl; env >> hook-env.txt" };
    it.configure({ "hooks.json": Object.fromEntries(EVENTS.map((event) => [event, [hook]])) });
    it.box.write({ "fired.jsonl": "" });
    expect((await it.run(script, args, { env: { SPARE_COPY: KEY, ORDINARY: "kept" } })).code).toBe(0);
    return it.box
      .read("fired.jsonl")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  test("all six fire in order, and see no provider key", async () => {
    const events = await fired(["--init", "-p", "go"]);
    expect(events.map(({ event, sessionType }) => [event, sessionType])).toEqual(
      EVENTS.map((event) => [event, "one-shot"]),
    );
    expect(events.slice(2)).toMatchObject([
      { prompt: "go" },
      { tool: "read_file", args: { path: "sum.js" } },
      { result: { ok: true } },
      { finalResponse: "Read.", turnIndex: 0 },
    ]);
    expect(it.box.read("hook-env.txt")).toContain("ORDINARY=kept");
    expect(it.box.read("hook-env.txt")).not.toContain(KEY);
    expect((await fired(["-p", "go"])).map(({ event }) => event)).toEqual(EVENTS.slice(1));
  });

  test.each([
    ["--init-only", false],
    ["--maintenance", true],
  ])("%s runs two and exits", async (flag, maintenance) => {
    expect(await fired([flag])).toMatchObject([{ event: "Setup", maintenance }, { event: "SessionStart" }]);
    expect(it.model.requests).toEqual([]);
    expect((await it.run([], [flag], { env: NO_MODEL })).code).toBe(0);
  });

  test("--maintenance with a prompt runs the whole session as maintenance", async () => {
    const events = await fired(["--maintenance", "-p", "go"]);
    expect(events.map(({ event }) => event)).toEqual(EVENTS);
    expect(events[0]).toMatchObject({ maintenance: true });
  });

  test("PostToolUse can fail a result, and Stop can ask for more, but not for ever", async () => {
    const PostToolUse = [{ command: "echo lint fails >&2; exit 2" }];
    it.configure({
      "hooks.json": { PostToolUse, Stop: [{ command: `echo '{"additionalContext":"run the tests"}'` }] },
    });
    const { results, sent } = await it.run([call("read_file", { path: "sum.js" })]);
    expect(results).toEqual([expect.stringContaining("lint fails")]);
    expect(sent.match(/run the tests/g)).toHaveLength(3);
  });
});

test("a slash command prints what its verb prints", async () => {
  const { stdout } = await it.run([], ["-p", "/preferences export"]);
  expect(stdout).toContain('"approval_decision"');
  expect(stdout).toContain((await it.box.vanta(["preferences", "export"])).stdout);
  expect(await it.run([], ["-p", "/nonsense"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("see /help"),
  });
  expect(it.model.requests).toEqual([]);
});

test("/permissions saves no rule unasked that would allow what the operator refused", async () => {
  const { id } = await it.kernel.agent.propose({ command: "npm publish --tag next" });
  await it.kernel.operator.answer(id, "deny");
  // With the clock stopped, the preview never runs out of patience.
  const env = { NODE_OPTIONS: "--import data:text/javascript,performance.now=()=>0" };
  const { code, stdout } = await it.run([], ["-p", "/permissions allow shell_cmd npm publish"], { env });
  expect([code, stdout]).toEqual([1, expect.stringContaining("1 action that you refused")]);
  expect((await it.run([], ["-p", "/permissions"])).stdout).not.toContain("npm publish");
});

test.each(["openai", "anthropic"])(
  "with the kernel killed and unable to restart, no tool runs (%s)",
  async (provider) => {
    const own = await rig();
    try {
      const { results } = await own.run(
        async (request) => {
          if (request.results.length > 0) return { text: "Gave up." };
          await own.kernel.kill();
          rmSync(join(own.box.vantaHome, "requests"), { recursive: true });
          writeFileSync(join(own.box.vantaHome, "requests"), "a file where the kernel needs a folder");
          const write = { name: "write_file", input: { path: "a.txt", content: "x" } };
          return { calls: [write, { name: "shell_cmd", input: { command: "touch b.txt" } }] };
        },
        undefined,
        { env: { VANTA_PROVIDER: provider } },
      );
      expect(results).toEqual(Array(2).fill(expect.stringContaining("the kernel cannot be asked")));
      expect(own.box.git("status", "--short", "--", "*.txt")).toBe("");
    } finally {
      await own.close();
    }
  },
);

test("/model changes the model, and /clear empties the conversation, also for --continue", async () => {
  await it.run([], [], { input: "first\n/model other\nsecond\n/clear\nthird\n" });
  expect(it.model.requests.map(({ body }) => [body.model, body.messages.length])).toEqual([
    ["scripted", 2],
    ["other", 4],
    ["other", 2],
  ]);
  await it.run([], ["-c", "-p", "fourth"]);
  const [{ body }] = it.model.requests;
  expect(body.messages.slice(1).map(({ content }) => content)).toEqual(["third", "done", "fourth"]);
});
