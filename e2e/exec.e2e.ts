// How `vanta exec` and the agent deal with the gate and their processes. What the sandbox holds is in sandbox.e2e.ts.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { call, PATIENT, rig } from "../test/agent.ts";
import { type Served, serve } from "../test/kernel.ts";
import { type Scratch, scratch, writeTree } from "../test/scratch.ts";

let box: Scratch;
let kernel: Served;
beforeEach(async () => {
  box = scratch({ ".env": "PORT=1\n" });
  kernel = await serve(box);
});
afterEach(() => box.remove());

test.each([
  ["approve", { code: 0, stdout: "PORT=1\n" }],
  ["deny", { code: 2, stdout: "", stderr: expect.stringContaining("denied by the operator: why") }],
] as const)("--wait hears the answer %s, however soon it comes", async (decision, ending) => {
  const events = await kernel.operator.events();
  const running = box.vanta(["exec", "--wait", "--", "cat", ".env"]);
  for await (const event of events) if (event.type === "approval") break;
  await kernel.operator.answer(1, decision, "why");
  expect(await running).toMatchObject(ending);
});

test("a hook that is not trusted is reported", async () => {
  box.write({ ".vanta/hooks.json": JSON.stringify({ PreToolUse: [{ command: "exit 1" }] }) });
  expect(await box.vanta(["exec", "--", "true"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("vanta trust"),
  });
});

test("the exit code is the command's, even when the kernel has gone for good meanwhile", async () => {
  const running = box.vanta(["exec", "-c", "touch started; until [ -e go ]; do sleep 0.05; done; exit 7"]);
  await expect.poll(() => existsSync(join(box.root, "started")), PATIENT).toBe(true);
  await kernel.kill();
  writeTree(box.vantaHome, { format: "99\n" });
  box.write({ go: "" });
  expect(await running).toMatchObject({ code: 7, stderr: expect.stringContaining("undo may miss") });
});

test("the agent's server answers later commands, has its refusal told, and ends with the session", async () => {
  const it = await rig({
    "serve.js": `const server = require("http").createServer((_, out) => {
      console.log("asked");
      require("fs").writeFile(["..", "outside"].join(require("./slash")), "", () => out.end("served"));
    }).listen(0, () => require("fs").writeFileSync("port", String(server.address().port)));`,
    "slash.js": 'module.exports = "/"',
    "ask.js": 'fetch("http://localhost:" + require("./read")).then((answer) => answer.text()).then(console.log)',
    "read.js": 'module.exports = require("fs").readFileSync("port")',
    "package.json": JSON.stringify({ scripts: { start: "node serve.js", test: "node ask.js" } }),
  });
  onTestFinished(() => it.close());
  const commands = ["npm start & until [ -s port ]; do sleep 0.05; done", "npm test -s", "npm test -s"];
  const { results } = await it.run(commands.map((command) => call("shell_cmd", { command })));
  expect(results?.slice(1)).toEqual([
    expect.stringMatching(/^served\nfor `npm start`, the sandbox refused a write to ~\/work\/outside/),
    "served",
  ]);
  const url = `http://127.0.0.1:${it.box.read("port")}`;
  await expect.poll(() => fetch(url).catch(() => "gone"), PATIENT).toBe("gone");
});
