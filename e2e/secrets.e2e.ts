// Made-up secrets, planted where real ones are, and looked for in all that the model receives and that Vanta keeps.
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { configure } from "../test/hosts.ts";
import { writeTree } from "../test/scratch.ts";
import { keptByVanta, leaksIn, madeUp } from "../test/secrets.ts";
import { CLIENTS, call, claude, opencode1, opencode2 } from "./hosts/clients.ts";
import { guarded } from "./hosts/session.ts";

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

test("Claude Code shows an approved read whole, and asks first where a failure would keep a secret unmasked", async () => {
  const box = await guarded(claude);
  configure(box, { ask: "queue" });
  const key = madeUp("approved", 24);
  box.write({ ".env": `API_KEY=${key}\n`, ".mcp.json": `{"env":{"API_TOKEN":"${madeUp("other", 24)}"}}` });
  const performed = box.perform([claude.shell("cat .env"), claude.shell("cat .mcp.json missing.json")]);
  await box.answer("approve", "cat .env");
  await box.answer("deny", "cat .mcp.json missing.json");
  expect((await performed)[0]).toContain(key);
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
