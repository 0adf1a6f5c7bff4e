import { once } from "node:events";
import { chmodSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, KEY, type Rig, rig } from "../../../test/agent.ts";
import { writeTree } from "../../../test/scratch.ts";

let it: Rig;
const at = (name: string) => join(it.box.root, name);
const says = (text: string) => expect.stringContaining(text);

beforeAll(async () => {
  it = await rig({
    ".gitignore": "out/\n",
    "out/built.js": "needle built\n",
    "src/a.ts": "one\nneedle a\n",
    "src/deep/b.ts": "NEEDLE b\n",
    "src/server.pem": "needle key\n",
    ".env": "needle secret\n",
    ".env.example": "needle example\n",
  });
  writeTree(it.box.home, { "outside/notes.txt": "needle outside\n" });
  symlinkSync(join(it.box.home, "outside"), at("door"));
  symlinkSync(".env", at("innocent.txt"));
});
afterAll(() => it.close());

test("searches leave out secrets, ignored files and what lies behind a link", async () => {
  expect(
    await it.results(
      call("grep_files", { pattern: "needle" }),
      call("grep_files", { pattern: "needle", ignore_case: true, glob: "*.ts", path: "src", skips_secrets: false }),
      call("grep_files", { pattern: "needle", glob: ".env" }),
      call("grep_files", { pattern: "needle", path: "out" }),
      call("grep_files", { pattern: "(" }),
      call("glob_files", { pattern: "**/*", path: null }),
      call("glob_files", { pattern: "src/**/*.{ts,pem}" }),
      call("glob_files", { pattern: "{src,out}/*.ts" }),
      call("glob_files", { pattern: "src/a.ts" }),
    ),
  ).toEqual([
    ".env.example:1:needle example\nsrc/a.ts:2:needle a",
    "src/a.ts:2:needle a\nsrc/deep/b.ts:1:NEEDLE b",
    "Nothing found.",
    "out/built.js:1:needle built",
    says("Invalid regular expression"),
    ".env.example\n.gitignore\nsrc/a.ts\nsrc/deep/b.ts",
    "src/a.ts\nsrc/deep/b.ts",
    "src/a.ts",
    "src/a.ts",
  ]);
});

test("a search reads a long file to its end, and nothing of the file before it", async () => {
  const long = `${"filler\n".repeat(20_000)}größe marker\n`;
  it.box.write({ "out/big/a.txt": long, "out/big/b.txt": "short\n", "out/big/c.bin": `${long}\0` });
  const searches = ["marker", "größe", "absent|MARKER"].map((pattern) =>
    call("grep_files", { pattern, path: "out/big", ignore_case: true }),
  );
  expect(await it.results(...searches)).toEqual(Array(3).fill("out/big/a.txt:20001:größe marker"));
});

test("no tool reaches a secret or the outside unasked", async () => {
  const results = await it.results(
    call("read_file", { path: "innocent.txt" }),
    call("read_file", { path: "door/notes.txt" }),
    call("write_file", { path: "door/notes.txt", content: "x" }),
    call("edit_file", { path: ".env", old_string: "guess", new_string: "x" }),
    call("grep_files", { pattern: "needle", path: ".env" }),
    call("grep_files", { pattern: "needle", path: "door" }),
    call("glob_files", { pattern: "door/*" }),
    call("glob_files", { pattern: "../../outside/*" }),
    call("look_at_screen"),
  );
  expect(results).toEqual(Array(9).fill(says("needs approval")));
  expect(it.box.read("door/notes.txt")).toBe("needle outside\n");
});

test("a glob cannot walk a folder other than the one that was judged", async () => {
  const patterns = ["../../(outside/notes.txt|x/../../work/project/a)", "~/(outside/\\w+.txt|x/../../work/project/a)"];
  const results = await it.results(...patterns.map((pattern) => call("glob_files", { pattern })));
  expect(results).toEqual(Array(2).fill(says("a plain pattern")));
});

test("an edit keeps a file's line ends, mark and mode, and refuses what it would damage", async () => {
  it.box.write({ "win.sh": "\uFEFFa\r\nb\r\nb\r\n" });
  chmodSync(at("win.sh"), 0o775);
  writeFileSync(at("latin.txt"), Buffer.from("caf\xe9", "latin1"));
  const edit = (old_string: string, new_string: string, more = {}) =>
    call("edit_file", { path: "win.sh", old_string, new_string, ...more });
  expect(
    await it.results(
      edit("b", "c"),
      edit("z", "c"),
      edit("a\nb", "$&\nx\nb"),
      edit("b", "c", { replace_all: true }),
      edit("caf", "x", { path: "latin.txt" }),
      call("write_file", { path: "new/", content: "" }),
      call("write_file", { path: "new/folder/empty.txt", content: "" }),
    ),
  ).toEqual([
    says("occurs 2 times"),
    says("not in the file"),
    says("Edited"),
    says("Edited"),
    says("not UTF-8"),
    says("names a folder"),
    says("Wrote"),
  ]);
  expect(it.box.read("win.sh")).toBe("\uFEFF$&\r\nx\r\nc\r\nc\r\n");
  expect(statSync(at("win.sh")).mode & 0o777).toBe(0o775);
  expect(readFileSync(at("latin.txt"), "latin1")).toBe("caf\xe9");
  expect(it.box.read("new/folder/empty.txt")).toBe("");
});

test("a file is read in pages", async () => {
  it.box.write({ "long.txt": Array.from({ length: 2500 }, (_, index) => `${index + 1}\n`).join(""), blob: "a\0b" });
  expect(
    await it.results(
      call("read_file", { path: "long.txt" }),
      call("read_file", { path: "long.txt", offset: 2499 }),
      ...["src", "missing.txt", "blob"].map((path) => call("read_file", { path })),
    ),
  ).toEqual([
    says("2000\n[Lines 1-2000 of 2500."),
    "2499\n2500\n",
    says("is a folder"),
    says("no file"),
    says("not UTF-8"),
  ]);
});

test("a command has no provider key, a time limit, and a bounded output", async () => {
  const script = [
    call("shell_cmd", { command: 'echo "[$SPARE_COPY] $ORDINARY"' }),
    call("shell_cmd", { command: "sleep 600", timeout_seconds: 1 }),
    call("shell_cmd", { command: "seq 500000" }),
  ];
  const { results } = await it.run(script, undefined, { env: { SPARE_COPY: KEY, ORDINARY: "kept" } });
  expect(results).toEqual([
    "[] kept",
    says("Stopped after 1 s"),
    expect.stringMatching(/^1\n2\n.*left out.*\n500000$/s),
  ]);
  expect(results[2].length).toBeLessThan(31_000);
});

test("web_fetch has each redirect judged", async () => {
  const visited: string[] = [];
  const redirects = { "/moved": "/page", "/circle": "/circle", "/file": `file://${at(".env")}`, "/on": "/forbidden" };
  const server = createServer(({ url = "" }, response) => {
    visited.push(url);
    if (redirects[url]) response.writeHead(302, { location: redirects[url] }).end();
    else response.writeHead(200, { "content-type": "text/html" }).end("<script>x()</script><h1>A &amp; B</h1><p>c</p>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  await it.kernel.operator.post("/api/policy/rules", {
    rules: [{ action: "deny", tool: "web_fetch", pattern: "/forbidden" }],
  });
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const results = await it.results(...Object.keys(redirects).map((path) => call("web_fetch", { url: origin + path })));
  server.close();
  expect(results).toEqual([
    "A & B\nc",
    says("More than 5 redirects"),
    says("not an http or https address"),
    says("Refused"),
  ]);
  expect(visited).not.toContain("/forbidden");
});

test("web_fetch loses no text unsaid", async () => {
  const pages = { "/icon": "<svg-icon></svg-icon><p>a</p><svg/><p>b</p>", "/huge": "word ".repeat(600_000) };
  const server = createServer(({ url = "" }, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(pages[url]),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const results = await it.results(...Object.keys(pages).map((path) => call("web_fetch", { url: origin + path })));
  server.close();
  expect(results.map((text) => text.slice(-100))).toEqual(["a\nb", says("first 2 MiB")]);
});
