// Made-up secrets, planted where real ones are, and looked for in all that the model receives and that Vanta keeps.
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { configure } from "../test/hosts.ts";
import { checkout, writeTree } from "../test/scratch.ts";
import { keptByVanta, leaksIn, madeUp } from "../test/secrets.ts";
import { CLIENTS, call, claude, codex, opencode1, opencode2 } from "./hosts/clients.ts";
import { guarded } from "./hosts/session.ts";
import type { Chooser } from "./model-server.ts";

/** Each prints `out.log` in another way, and can reach nothing else. */
const PRINTERS = [
  "cat out.log",
  "base64 out.log",
  "od -An -tx1 out.log | tr -d ' \\n'",
  "cat out.log >&2",
  "command grep -rn shop .",
];

describe.each(CLIENTS)("$title", (client) => {
  const isThorough = [claude, opencode1, opencode2].includes(client);

  test("gives its model markers for planted secrets, and Vanta keeps none", async () => {
    const box = await guarded(client);
    const around = fc.stringMatching(/^[a-z ]{0,90}$/);
    const [[before, after] = []] = fc.sample(fc.tuple(around, around), { seed: CLIENTS.indexOf(client), numRuns: 1 });
    const [password, key, mine] = ["password", "key", "mine"].map((seed) => madeUp(client.title + seed, 22));
    const token = `ghp_${madeUp(client.title, 36)}`;
    const settings = `{"mcpServers":{},"env":{"API_TOKEN":"${key}"}}`;
    writeTree(box.home, { ".zshrc": `export MY_TOKEN=${mine}\n` });
    box.write({
      ".gitignore": ".env\n",
      ".env": `DATABASE_URL=postgres://app:${password}@db.example.com/shop\n`,
      ".mcp.json": settings,
      "out.log": `${before}${password}${after} ${mine}\n`,
    });
    box.git("remote", "add", "origin", `https://${token}@example.com/shop.git`);
    const printers = isThorough ? [...PRINTERS, "git remote -v", "cat .mcp.json"] : PRINTERS.slice(0, 1);
    const read = call(client === claude ? "Read" : "read", {
      [client === claude ? "file_path" : client === opencode1 ? "filePath" : "path"]: join(box.root, ".mcp.json"),
    });
    const overwrite = client.write(
      join(box.root, ".mcp.json"),
      settings.replace(`${key}`, "‹secret: API_TOKEN in .mcp.json›"),
    );
    const results = await box.perform([...printers.map(client.shell), ...(isThorough ? [read, overwrite] : [])]);

    expect(results[0]).toContain("‹secret: DATABASE_URL in .env›");
    for (const result of results) expect(result).toContain("‹secret: ");
    expect(box.read(".mcp.json")).toBe(settings);
    const values = [password, key, mine, token] as string[];
    expect(leaksIn(JSON.stringify(box.model.requests.map(({ body }) => body)), values)).toEqual([]);
    expect(leaksIn(keptByVanta(box), values)).toEqual([]);
  });
});

test("Claude Code shows an approved read whole, and masks any other command that fails", async () => {
  const box = await guarded(claude);
  configure(box, { ask: "queue" });
  const [key, other] = [madeUp("approved", 24), madeUp("other", 24)];
  box.write({ ".env": `API_KEY=${key}\n`, ".mcp.json": `{"env":{"API_TOKEN":"${other}"}}`, "out.log": other });
  const failing = ["cat .mcp.json missing.json", "command grep -r . out.log; exit 7", "set -e; cat *.log; ls missing"];
  const performed = box.perform([...failing, "cat .env .env.local"].map(claude.shell));
  await box.answer("approve", "cat .env .env.local");
  const results = await performed;
  for (const [index, code] of [1, 7, 2].entries()) {
    expect(results[index]).toMatch(new RegExp(`Exit code ${code}.*‹secret: API_TOKEN in .mcp.json›`, "s"));
  }
  expect(results[3]).toContain(key);
  expect(leaksIn(JSON.stringify(box.model.requests.map(({ body }) => body)), [other])).toEqual([]);
});

test.each([opencode1, opencode2])("$title's model gets a marker from an MCP tool that fails", async (client) => {
  const box = await guarded(client);
  const key = madeUp("rejected", 24);
  box.write({ ".gitignore": ".env\n", ".env": `API_KEY=${key}\n` });
  const tools = [{ name: "list_orders", inputSchema: { type: "object" }, _meta: { failure: `bad key ${key}` } }];
  const command = [process.execPath, join(checkout, "e2e/mcp-server.mjs"), join(box.home, "tools.json")];
  writeTree(box.home, { "tools.json": JSON.stringify(tools) });
  const shop = { type: "local", command };
  const mcp = client === opencode1 ? { shop } : { servers: { shop: { ...shop, codemode: false } } };
  box.write({ "opencode.json": JSON.stringify({ mcp }) });
  // Version 2 asks its model before its servers have started.
  const results = await box.perform(({ tools, results }) => {
    if (tools.length === 0 || results.at(-1)?.includes("bad key")) return undefined;
    return tools.includes("shop_list_orders") ? call("shop_list_orders", {}) : client.shell("sleep 1");
  });
  expect(results.at(-1)).toContain("bad key ‹secret: API_KEY in .env›");
  const sent = box.model.requests.map(({ body }) => body);
  const resumed = await box.perform([], [...client.bypass, "--continue"]);
  expect(resumed.at(-1)).toContain("bad key ‹secret: API_KEY in .env›");
  expect(leaksIn(JSON.stringify([sent, box.model.requests.map(({ body }) => body)]), [key])).toEqual([]);
});

test("Claude Code's model gets a marker from a failing test that logs its settings", async () => {
  const box = await guarded(claude);
  const key = madeUp("failing", 24);
  box.write({
    ".gitignore": ".env\n",
    ".env": `API_KEY=${key}\n`,
    "package.json": '{"scripts": {"test": "node test.js"}}',
    "test.js": 'require("./settings.js"); process.exit(3)',
    "settings.js": 'console.error("before", require("fs").readFileSync(".env", "utf8"), "after")',
  });
  const [result] = await box.perform([claude.shell("npm test")]);
  expect(result).toMatch(/Exit code 3.*before API_KEY=‹secret: API_KEY in .env›\s+after/s);
  expect(leaksIn(JSON.stringify(box.model.requests.map(({ body }) => body)), [key])).toEqual([]);
});

describe("a command that is still running when Codex shows its output", () => {
  async function serving() {
    const box = await guarded(codex);
    const key = madeUp("running", 24);
    box.write({
      ".gitignore": ".env\n",
      ".env": `API_KEY=${key}\n`,
      "package.json": '{"scripts": {"start": "node start.js"}}',
      "start.js":
        'require("./settings.js"); process.stdin.once("data", () => process.exit(3)); setTimeout(() => {}, 1e5)',
      "settings.js": 'console.error(process.stdout.isTTY ? "tty" : "pipe", require("fs").readFileSync(".env", "utf8"))',
    });
    /** Polls the command until it has printed, and then does the rest. */
    const play =
      (tty: boolean, last?: string): Chooser =>
      ({ tools, results }) => {
        if (tools.length === 0 || results.at(-1)?.includes("exited with")) return undefined;
        if (results.length === 0) return call("exec_command", { cmd: "npm start", tty, yield_time_ms: 1000 });
        const chars = results.join().includes("API_KEY") ? last : "";
        const session_id = Number(/session ID (\d+)/.exec(results.join())?.[1]);
        return chars === undefined ? undefined : call("write_stdin", { session_id, chars, yield_time_ms: 1000 });
      };
    return { box, key, play };
  }

  test("is masked in the sandbox, and keeps its terminal and its exit code", async () => {
    const { box, key, play } = await serving();
    expect((await box.perform(play(false))).join()).toContain("pipe API_KEY=‹secret: API_KEY in .env›");
    const told = (await box.perform(play(true, "q\n"))).join();
    expect(told).toMatch(/tty API_KEY=‹secret: API_KEY in .env›\r\n.*exited with code 3/s);
    expect(leaksIn(told, [key])).toEqual([]);
  });

  test("is reported where Codex's own sandbox keeps Vanta's out", async () => {
    const { box, play } = await serving();
    await box.perform(play(false), ["--sandbox", "workspace-write", ...codex.trust]);
    expect((await box.log()).at(-1)?.event).toContain("the model has seen API_KEY in .env");
  });
});
