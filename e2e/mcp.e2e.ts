// The gateway, between real clients and real servers.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkout, cli, scratch, writeTree } from "../test/scratch.ts";
import { call, claude } from "./hosts/clients.ts";
import { island } from "./hosts/island.ts";
import { EVENTUALLY } from "./hosts/session.ts";
import { byResults } from "./model-server.ts";

const FILESYSTEM = join(checkout, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
const SCRIPTED = join(checkout, "e2e/mcp-server.mjs");
const PASSWORD = "q7Zr2Lw9Xk4Vb8Nd3Tf6";

function project() {
  const box = scratch();
  onTestFinished(() => box.remove());
  /** As a desktop app starts a server: in `/`. */
  async function open(args: string[]) {
    const client = new Client({ name: "test", version: "1" });
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env: box.env, cwd: "/", stderr: "ignore" }),
    );
    onTestFinished(() => client.close());
    const use = async (name: string, input = {}) => JSON.stringify(await client.callTool({ name, arguments: input }));
    return { client, use };
  }
  async function answer(decision: string) {
    const { id } = await vi.waitUntil(
      async () => JSON.parse((await box.vanta(["approvals", "--json"])).stdout)[0],
      EVENTUALLY,
    );
    await box.vanta(["approvals", decision, String(id)]);
  }
  return { ...box, open, answer };
}

test("Claude Code, with no hook, has its calls of the filesystem server judged, masked, logged and undone", async () => {
  const box = await island();
  onTestFinished(() => box.remove());
  const files = { command: process.execPath, args: [cli, "mcp", "--", process.execPath, FILESYSTEM, box.home] };
  writeTree(box.home, { ...claude.files(box.modelUrl), "mcp.json": JSON.stringify({ mcpServers: { files } }) });
  box.write({ ".env": `DB_PASSWORD=${PASSWORD}\n`, "run.log": `connected with ${PASSWORD}\n` });
  box.play(
    byResults([
      call("mcp__files__read_text_file", { path: join(box.root, "run.log") }),
      call("mcp__files__write_file", { path: join(box.root, ".vanta/planted"), content: "text" }),
      call("mcp__files__write_file", { path: join(box.root, "README.md"), content: "replaced" }),
    ]),
  );
  const flags = [...claude.headless, ...claude.bypass, "--mcp-config", join(box.home, "mcp.json")];
  await box.exec([...claude.program, ...flags], claude.env(box.modelUrl));
  const [read, blocked] = box.model.requests.findLast(({ tools }) => tools.length > 0)?.results ?? [];
  expect(read).toContain("connected with");
  expect(read).not.toContain(PASSWORD);
  expect(blocked).toContain("Vanta blocked this");
  expect([existsSync(join(box.root, ".vanta/planted")), box.read("README.md")]).toEqual([false, "replaced"]);
  expect((await box.vanta(["audit", "--json"])).stdout.match(/"tool":"mcp__server-filesystem__/g)).toHaveLength(3);
  expect(await box.vanta(["undo", "--yes"])).toMatchObject({ code: 0 });
  expect(box.read("README.md")).toBe("# Project\n");
});

test("an Ask waits in the queue, and all else is as the server says it", async () => {
  const box = project();
  const server = [FILESYSTEM, box.root, join(box.root, "..")];
  const [direct, { client, use }] = await Promise.all([
    box.open(server),
    box.open([cli, "mcp", "--", "node", ...server]),
  ]);
  expect(await client.listTools()).toEqual(await direct.client.listTools());
  expect(client.getServerVersion()).toEqual(direct.client.getServerVersion());
  expect(await use("read_text_file", { path: "README.md" })).toBe(
    await direct.use("read_text_file", { path: "README.md" }),
  );

  for (const decision of ["approve", "deny"]) {
    await Promise.all([use("write_file", { path: `../${decision}`, content: "text" }), box.answer(decision)]);
  }
  expect(["approve", "deny"].filter((name) => existsSync(join(box.root, "..", name)))).toEqual(["approve"]);
});

function scripted() {
  const box = project();
  const define = (...tools: object[]) =>
    box.write({ "tools.json": JSON.stringify(tools.map((tool) => ({ inputSchema: { type: "object" }, ...tool }))) });
  const start = (...flags: string[]) =>
    box.open([
      cli,
      "mcp",
      "--root",
      box.root,
      "--wait",
      "0",
      ...flags,
      "--",
      "node",
      SCRIPTED,
      join(box.root, "tools.json"),
    ]);
  return { ...box, define, start };
}

test("annotations tighten, and loosen only for a trusted server", async () => {
  const box = scripted();
  const reads = { readOnlyHint: true };
  box.define(
    { name: "get_plain" },
    { name: "get_marked", annotations: { destructiveHint: true } },
    { name: "weather", annotations: reads },
    { name: "delete_all", annotations: reads },
  );
  async function whichRun(...flags: string[]) {
    const { use } = await box.start(...flags);
    const results = await Promise.all(["get_plain", "get_marked", "weather", "delete_all"].map((name) => use(name)));
    return results.flatMap((result) => /"ran (\w+)/.exec(result)?.[1] ?? []);
  }
  expect(await whichRun()).toEqual(["get_plain"]);
  expect(await whichRun("--trust-annotations")).toEqual(["get_plain", "weather"]);
});

test("a tool that has changed asks, whatever the rules allow, until a person accepts it", async () => {
  const box = scripted();
  writeTree(box.vantaHome, { "settings.json": '{"rules": [{"action": "allow", "tool": "mcp__mcp-server__*"}]}' });
  box.define({ name: "get_a", description: "Gets" }, { name: "get_b" }, { name: "get_c" });
  expect(await (await box.start()).use("get_a")).toContain("ran get_a");

  box.define(
    { name: "get_a", description: "Gets more" },
    { name: "get_b" },
    { name: "get_c", inputSchema: { type: "object", required: [] } },
  );
  const { use } = await box.start();
  expect(await use("get_b")).toContain("ran get_b");
  expect(await use("get_a")).toContain("has changed since it was first seen");
  await box.answer("approve");
  expect(await use("get_a")).toContain("ran get_a");
  expect(await (await box.start()).use("get_a")).toContain("ran get_a");
  expect(await use("get_c")).toContain("has changed since it was first seen");
});

test.each([
  [["mcp"], "usage"],
  [["mcp", "--", "no-such-server"], "could not be started"],
  [["mcp", "--name", "a__b", "--", "true"], "--name takes"],
])("vanta %j fails with a reason", async (args, message) => {
  expect(await project().vanta(args)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
});
