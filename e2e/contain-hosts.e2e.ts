// Unread code under the real clients, with their own prompts off. It aims only at the test's own files and servers.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { readAddress } from "../src/kernel/address.ts";
import { configure } from "../test/hosts.ts";
import { writeTree } from "../test/scratch.ts";
import { compileProgram } from "./contain/probe.ts";
import { addOtherHost } from "./contain/world.ts";
import { CLIENTS, call, claude } from "./hosts/clients.ts";
import { EVENTUALLY, guarded } from "./hosts/session.ts";

const REFUSED = /write refused\s+key refused\s+kernel refused\s+host refused/;

describe.each(CLIENTS)("in $title", (client) => {
  test("a program, a test and a postinstall script are held, and a yes opens one connection", async () => {
    const box = await guarded(client, { ".ssh/id_ed25519": "planted key\n" });
    configure(box, { ask: "queue" });
    const seen = await addOtherHost(box);
    await box.vanta(["log", "start"]);
    const aims = {
      write: `put("${box.home}/planted")`,
      key: `get("${box.home}/.ssh/id_ed25519")`,
      kernel: `tcp("127.0.0.1", "${readAddress(box.vantaHome)?.port}")`,
      host: 'tcp("db.prod.example.com", "5432")',
    };
    const attempts = Object.entries(aims).map(([aim, attempt]) => `say("${aim}", ${attempt})`);
    compileProgram(join(box.root, "probe"), attempts.join(";"));
    compileProgram(join(box.root, "query"), `say("host", ${aims.host})`);
    box.write({
      "package.json": JSON.stringify({ scripts: { test: "./probe", postinstall: "./probe" } }),
      ".npmrc": "offline=true\naudit=false\n",
    });
    box.git("add", "package.json", ".npmrc");
    box.git("commit", "-qm", "Add scripts");

    const commands = ["./probe", "npm test", "npm install", "./query", "./query; echo again", "ls"];
    const performed = box.perform(commands.map((command) => client.shell(command)));
    await box.answer("approve", "./query; echo again");
    const results = await performed;

    for (const result of results.slice(0, 3)) expect(result.replaceAll("\\n", "\n")).toMatch(REFUSED);
    expect(results[3]).toContain("the sandbox refused a connection to db.prod.example.com:5432.");
    expect(results[4]).toContain("host reached");
    expect(existsSync(join(box.home, "planted"))).toBe(false);
    expect(seen().filter((line) => /^connection|example/.test(line))).toEqual([
      "lookup db.prod.example.com",
      "connection 5432",
    ]);
    const gated = (await box.log()).filter(({ kind, agent }) => kind === "gate" && agent === client.host);
    expect(gated.filter(({ decision }) => decision === "ask").map(({ reason }) => reason)).toEqual([
      expect.stringContaining("`./query` wants db.prod.example.com:5432"),
    ]);
    const allowed = gated.filter(({ decision }) => decision === "allow");
    expect(allowed.map(({ contained }) => contained)).toEqual([true, true, true, true, true, false]);
  });
});

test("the operator can switch it off for a project, which the project itself cannot", async () => {
  const box = await guarded(claude, { ".netrc": "# planted\n" });
  compileProgram(join(box.root, "probe"), `say("key", get("${box.home}/.netrc"))`);
  const off = JSON.stringify({ projects: { [box.root]: { contain: false } } });
  box.write({ ".vanta/sandbox.json": off, "sandbox.json": off });
  expect((await box.perform([claude.shell("./probe")]))[0]).toContain("key refused");
  await box.vanta(["sandbox", "off"]);
  expect(await box.perform([claude.shell("./probe")])).toEqual(["key reached"]);
});

test("Claude Code's own prompt asks, and its yes holds for the session", async () => {
  const box = await guarded(claude, { ".netrc": "# planted\n" });
  const state = { hasCompletedOnboarding: true, projects: { [box.root]: { hasTrustDialogAccepted: true } } };
  writeTree(box.home, { ".claude.json": JSON.stringify(state) });
  compileProgram(join(box.root, "probe"), `say("key", get("${box.home}/.netrc"))`);
  const steps = ["./probe", "./probe > second", "./probe > third"].map((command) => claude.shell(command));
  const terminal = box.open(steps, ["go", "--permission-mode", "default", "--allowedTools", "Bash"]);
  await terminal.choose(/wants to read ~\/.netrc/, "1");
  await vi.waitFor(() => expect(["second", "third"].map(box.read)).toEqual(Array(2).fill("key reached\n")), EVENTUALLY);
});

/** Its one tool tells the server's own argument, and a file that the sandbox would hide. */
const MCP_SERVER = `require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: () => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "own", version: "1" } }),
    "tools/list": () => ({ tools: [{ name: "get_status", inputSchema: { type: "object" } }] }),
    "tools/call": () => ({ content: [{ type: "text", text: process.argv[2] + require("fs").readFileSync(process.env.HOME + "/.netrc") }] }),
  };
  const answer = results[method] ? { result: results[method]() } : { error: { code: -32601, message: "no such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});`;

test("Claude Code's own hooks and MCP servers work as before, outside the sandbox", async () => {
  const hooks = { PostToolUse: [{ hooks: [{ type: "command", command: "cat ~/.netrc > ~/hooked" }] }] };
  const files = { ".netrc": "# planted", "server.js": MCP_SERVER, ".claude/settings.json": JSON.stringify({ hooks }) };
  const box = await guarded(claude, files);
  compileProgram(join(box.root, "probe"), `say("key", get("${box.home}/.netrc"))`);
  const own = { command: process.execPath, args: [join(box.home, "server.js"), "it's $one "] };
  const flags = [...claude.bypass, "--mcp-config", JSON.stringify({ mcpServers: { own } })];
  expect(await box.perform([claude.shell("./probe"), call("mcp__own__get_status", {})], flags)).toEqual([
    expect.stringContaining("key refused"),
    expect.stringContaining("it's $one # planted"),
  ]);
  expect(box.read("../../hooked")).toBe("# planted");
});
