import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { call, PATIENT, type Rig, rig } from "../test/agent.ts";
import { writeTree } from "../test/scratch.ts";
import { openTerminal, processesWith } from "./agent-terminal.ts";

let it: Rig;
let terminal: ReturnType<typeof openTerminal>;
const lastResults = () => it.model.requests.at(-1)?.results;

beforeEach(async () => {
  it = await rig({ "sum.js": "a - b\n", ".env": "PORT=1\n" });
  writeTree(it.box.home, { "notes/todo.txt": "milk\n" });
  terminal = openTerminal(it);
});
afterEach(async () => {
  await terminal.close();
  await it.close();
});

test("the prompt shows the action, the reason and the diff; yes does it, and /undo takes it back", async () => {
  it.play([
    call("edit_file", { path: "~/notes/todo.txt", old_string: "milk", new_string: "bread" }),
    { text: "Changed." },
  ]);
  await terminal.send("change it");
  expect(await terminal.until(/Allow\?/)).toMatch(
    /│ -milk\n.*│ \+bread\n.*\n.*edit file ~\/notes\/todo.txt\n.*outside the project/,
  );
  const todo = () => readFileSync(join(it.box.home, "notes/todo.txt"), "utf8");
  expect(todo()).toBe("milk\n");
  await terminal.answer("y");
  await terminal.until(/Changed\./);
  expect(todo()).toBe("bread\n");

  await terminal.send("/undo");
  await terminal.until(/\[y\/N\]$/);
  terminal.type("y\r");
  await terminal.until(/Undid/);
  expect(todo()).toBe("milk\n");
  await terminal.send("and now?");
  await terminal.until(/done\n/);
  expect(JSON.stringify(it.model.requests.at(-1)?.body)).toContain("The user undid this");
});

test.each([
  ["always", "milk\n"],
  ["never", expect.stringMatching(/^Refused: /)],
])('"%s" shows its rule first, and holds in the next run', async (word, result) => {
  const script = [call("read_file", { path: "~/notes/todo.txt" })];
  it.play(script);
  await terminal.send("read it");
  await terminal.until(new RegExp(`${word} +saves: .*notes`));
  await terminal.answer(word);
  await terminal.until(/done\n/);
  expect((await it.run(script)).results).toEqual([result]);
});

test('"session" holds until the session ends, and no longer', async () => {
  const read = call("read_file", { path: "~/notes/todo.txt" });
  it.play([read, read]);
  await terminal.send("read it twice");
  await terminal.until(/session +until the session ends: .*notes/);
  await terminal.answer("s");
  await terminal.until(/done\n/);
  expect(lastResults()).toEqual(["milk\n", "milk\n"]);
  expect((await it.run([read])).results).toEqual([expect.stringMatching(/^Refused/)]);
});

test("typing ahead answers nothing, a no carries its words, and the cockpit can answer too", async () => {
  let release = () => {};
  const typed = new Promise<void>((resolve) => {
    release = resolve;
  });
  it.play(({ results }) => typed.then(() => (results.length < 2 ? call("read_file", { path: ".env" }) : undefined)));
  await terminal.send("look");
  await terminal.until(/thinking/);
  terminal.type("y\r");
  await terminal.spinnerTurns();
  release();
  await terminal.answer("n ask me later");
  await terminal.until(/request 2.*Allow\?/s);
  await it.kernel.operator.answer(2, "approve");
  await terminal.until(/› y\n.*done/s);
  expect(lastResults()).toEqual(["The user said no: ask me later", "PORT=1\n"]);
});

test("Ctrl-C stops a command with all that it started, and a question, but not the session", async () => {
  const command = `(trap '' INT; while true; do touch beat; sleep 0.05; done) & wait # ${it.box.base}`;
  it.play([call("shell_cmd", { command }), call("read_file", { path: ".env" })]);
  const beat = join(it.box.root, "beat");
  await terminal.send("spin");
  await expect.poll(() => existsSync(beat), PATIENT).toBe(true);
  const spinning = () => processesWith(command, "cmdline");
  expect(spinning()).not.toEqual([]);
  terminal.press("C-c");
  await terminal.until(/Interrupted\.\n\n›$/);
  await expect.poll(spinning, PATIENT).toEqual([]);

  await terminal.send("look");
  await terminal.until(/Allow\?/);
  terminal.press("Escape");
  await terminal.until(/Interrupted.*Interrupted\.\n\n›$/s);
  expect(await it.kernel.operator.pending()).toEqual([]);
  terminal.press("C-d");
  expect(await terminal.until(/exited with 0.*icanon/s)).not.toContain("-icanon");
});

test("a paste is one message, and the model's escape codes stay text", async () => {
  it.play([{ text: "\x1b[2Jwiped? ⚠️" }]);
  await terminal.until(/›$/);
  terminal.tmux("set-buffer", "first line\n\tsecond line\n");
  terminal.tmux("paste-buffer", "-p");
  await terminal.until(/\[paste 1, 2 lines\]/);
  terminal.type(" \\\rthird\r");
  expect(await terminal.until(/wiped.*›$/s)).toMatch(/sandbox on.*\\x1b\[2Jwiped\? ⚠️/s);
  expect(it.model.requests.map(({ body }) => body.messages.at(-1).content)).toEqual([
    "first line\n\tsecond line \nthird",
  ]);
});

test("with no sandbox the banner says so, and code that the kernel cannot read is an Ask", async () => {
  writeTree(it.box.home, { "bin/bwrap": "" });
  await terminal.close();
  terminal = openTerminal(it, [], { PATH: `${it.box.home}/bin:${it.box.env.PATH}` });
  it.play([call("shell_cmd", { command: "cat sum.js" }), call("shell_cmd", { command: "make" })]);
  await terminal.send("build");
  expect(await terminal.until(/Allow\?/)).toMatch(/no sandbox.*To get one.*│ make\n/s);
  expect(lastResults()).toEqual(["a - b"]);
});

test("closing the terminal in the middle of a command ends the agent, with a plugin loaded too", async () => {
  it.configure({
    "settings.json": { plugins: { enabled: ["timer"] } },
    "plugins/timer/plugin.json": { name: "timer", version: "1" },
    "plugins/timer/index.js": "exports.register = (ctx) => { ctx.log('loaded'); setInterval(() => {}, 1000); };",
  });
  const doomed = openTerminal(it);
  it.play([call("shell_cmd", { command: "touch started; sleep 600" })]);
  await doomed.send("wait");
  await expect.poll(() => existsSync(join(it.box.root, "started")), PATIENT).toBe(true);
  expect(doomed.screen()).toContain("loaded");
  await doomed.close();
});

test("the prompt for a plugin's tool shows all of its arguments", async () => {
  it.configure({
    "settings.json": { plugins: { enabled: ["mail"] } },
    "permissions.tsv": "ask\tplugin_mail_send\t",
    "plugins/mail/plugin.json": { name: "mail", version: "1" },
    "plugins/mail/index.js": `exports.register = (ctx) =>
      ctx.registerTool({ schema: { name: "plugin_mail_send" }, describeForSafety: () => "", execute() {} });`,
  });
  await terminal.close();
  terminal = openTerminal(it);
  it.play([call("plugin_mail_send", { body: "word ".repeat(60), to: "everyone" })]);
  await terminal.send("send it");
  expect(await terminal.until(/Allow\?/)).toContain('"to": "everyone"');
});

test.each([
  ["y\r", 0, "a - b\n"],
  ["\x03", 1, "changed"],
  ["\x04", 1, "changed"],
])("vanta undo, answered with %j, exits with %i", async (keys, code, content) => {
  await it.run([call("write_file", { path: "sum.js", content: "changed" })]);
  await terminal.close();
  terminal = openTerminal(it, ["undo"]);
  await terminal.until(/\[y\/N\]$/);
  terminal.type(keys);
  expect(await terminal.until(/exited with \d/)).toContain(`exited with ${code}`);
  expect(it.box.read("sum.js")).toBe(content);
});
