// When Vanta answers a host's own prompt, through the installed command and a real kernel.
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import {
  type Call,
  claude,
  codex,
  configure,
  copilot,
  DIALECTS,
  installedCommand,
  logOf,
  runHook,
  sessionOf,
} from "../../../test/hosts.ts";
import { type Served, serve } from "../../../test/kernel.ts";
import { scratch, writeTree } from "../../../test/scratch.ts";

const box = scratch({ "notes.txt": "one\n" });
let kernel: Served;
beforeAll(async () => {
  await box.vanta(["install", "claude", "codex", "copilot", "opencode", "--yes", "--no-sandbox"]);
  kernel = await serve(box);
});
beforeEach(() => configure(box, { answerPrompts: true, waitSeconds: 0 }));
afterAll(() => box.remove());

const escalationsOf = (session: string) =>
  logOf(box).flatMap((entry) => (entry.session === session && entry.kind === "sandbox" ? entry.decision : []));

describe("Claude Code", () => {
  const decision = async (command: string, more?: object) =>
    (await sessionOf(box, claude).tool(claude.shell(command), more)).json?.hookSpecificOutput.permissionDecision;

  test("is answered for what Vanta allows, but not by auto mode alone", async () => {
    expect(await decision("touch a")).toBe("allow");
    expect(await decision("git push")).toBe("ask");
    configure(box, {}, { autoMode: { enabled: true } });
    expect(await decision("touch a")).toBeUndefined();
  });

  test.each([
    ["git push", "prompt"],
    ["curl 'https://example.com/?a=1&b=2' 2>&1 && cat .env", "prompt"],
    ["git push & wait", "queue"],
    ["git push; touch .vscode/a", "queue"],
    ["ln -s .vscode v; git push; touch v/a", "queue"],
    ["echo x >> ~/.zshrc", "queue"],
  ])("with its prompts off, the Ask about %s goes to the %s", async (command, where) => {
    const { code, stdout } = await sessionOf(box, claude).tool(claude.shell(command));
    expect([code, stdout.includes('"ask"')]).toEqual(where === "prompt" ? [0, true] : [2, false]);
    expect(await decision(command, { permission_mode: "default" })).toBe("ask");
  });

  test.each(["plan", "dontAsk", "auto"])("is left alone in its %s mode", async (permission_mode) => {
    expect(await decision("touch a", { permission_mode })).toBeUndefined();
  });

  test.each([
    [".vanta/settings.json", { hosts: { answerPrompts: false } }, "touch a"],
    [".vanta/settings.json", { autoMode: { enabled: false } }, "touch a"],
    [".claude/settings.json", { sandbox: { enabled: true, excludedCommands: ["cargo"] } }, "cargo test"],
  ])("is left alone where %s says %j", async (file, settings, command) => {
    expect(await decision(command)).toBe("allow");
    box.write({ [file]: JSON.stringify(settings) });
    const answer = await decision(command);
    rmSync(join(box.root, file));
    expect(answer).toBeUndefined();
  });

  test.each([
    ["touch a", '"allow"', "allow"],
    ["cargo test", "^$", "ask"],
    ["git push", "leaves Claude Code's sandbox", "ask"],
  ])("may leave its sandbox only with what was read: %s", async (command, answer, logged) => {
    const agent = sessionOf(box, claude);
    const { stdout } = await agent.tool(["Bash", { command, dangerouslyDisableSandbox: true }]);
    expect(stdout).toMatch(new RegExp(answer));
    expect(escalationsOf(agent.session)).toEqual([logged]);
  });
});

describe("Codex", () => {
  const turn = (type: string, more = {}) => ({
    type: "turn_context",
    payload: { turn_id: "t", sandbox_policy: { type }, ...more },
  });
  const item = (payload: object) => ({ type: "response_item", payload: { call_id: "c", ...payload } });
  const WRITES = turn("workspace-write");
  const OWN_SHELL = item({ type: "function_call", arguments: '{"cmd":"touch a","shell":"./bash"}' });
  const LONG = item({ type: "function_call_output", call_id: "other", output: "x".repeat(600_000) });

  test.each([
    ["a command that was read", codex.shell("touch a"), [WRITES, LONG], true],
    ["unread code", codex.shell("cargo test"), [WRITES], false],
    ["unread code with no sandbox to leave", codex.shell("cargo test"), [turn("danger-full-access")], true],
    ["a read in read-only mode", codex.shell("cat notes.txt"), [turn("read-only")], true],
    ["a write in read-only mode", codex.shell("touch a"), [WRITES, turn("read-only")], false],
    ["a patch in read-only mode", codex.write("a.txt", "x"), [turn("read-only")], false],
    ["a patch", codex.write("a.txt", "x"), [WRITES], true],
    [
      "a plan's write",
      codex.shell("touch a"),
      [turn("workspace-write", { collaboration_mode: { mode: "plan" } })],
      false,
    ],
    ["a write in a mode that is not known", codex.shell("touch a"), [], false],
    ["a shell of the model's choice", codex.shell("touch a"), [WRITES, OWN_SHELL], false],
    ["a call after that", codex.shell("touch a"), [WRITES, OWN_SHELL, item({ type: "function_call_output" })], true],
    ["what Vanta refused", codex.shell("git push"), [WRITES], false],
  ])("asks to escalate %s", async (_, call, records, isGranted) => {
    writeTree(box.base, { "rollout.jsonl": records.map((record) => JSON.stringify(record)).join("\n") });
    const more = { transcript_path: join(box.base, "rollout.jsonl"), turn_id: "t" };
    const agent = sessionOf(box, codex);
    await agent.tool(call, more);
    expect((await agent.send("permission", call, more)).stdout.includes('"allow"')).toBe(isGranted);
    expect(escalationsOf(agent.session)).toEqual([isGranted ? "allow" : "ask"]);
  });

  test.each([
    ["failed", 1, "git push", [0, true]],
    ["succeeded", 0, "git push", [2, false]],
    ["failed, with unread code", 1, "git push && cargo test", [0, false]],
  ])("retries outside its sandbox an approved command that %s", async (_, exit, command, expected) => {
    configure(box, { waitSeconds: 0 });
    const agent = sessionOf(box, codex);
    const transcript_path = join(box.base, `${agent.session}.jsonl`);
    const record = (...records: object[]) =>
      appendFileSync(transcript_path, records.map((each) => `${JSON.stringify(each)}\n`).join(""));
    const attempt = (tool_use_id: string) => agent.tool(codex.shell(command), { transcript_path, tool_use_id });
    record(WRITES, item({ type: "function_call" }));
    await attempt("c");
    const request = (await kernel.operator.pending()).findLast(({ text }) => text === command);
    await kernel.operator.answer(request?.id ?? 0, "approve");
    expect((await attempt("c")).code).toBe(0);

    const escalated = { call_id: "d", type: "function_call", arguments: '{"sandbox_permissions":"require_escalated"}' };
    record(item({ type: "function_call_output", output: `Process exited with code ${exit}` }), item(escalated));
    const { code } = await attempt("d");
    const { stdout } = await agent.send("permission", codex.shell(command), { transcript_path });
    expect([code, stdout.includes('"allow"')]).toEqual(expected);
    expect((await attempt("d")).code).toBe(2);
  });
});

describe("Copilot CLI", () => {
  test.each([
    [copilot.write("a.txt", "x"), ["edit", { file_path: join(box.root, "a.txt"), diff: "+x" }] as Call],
    [copilot.mcp("notes", "get_note", {}), ["notes/get_note", {}] as Call],
  ])("is answered only for what has just passed (%#)", async (call, request) => {
    const agent = sessionOf(box, copilot);
    const granted = async () => (await agent.send("permission", request)).stdout.includes('"behavior":"allow"');
    expect(await granted()).toBe(false);
    await agent.tool(call);
    expect(await granted()).toBe(true);
  });

  test("keeps an Ask that was handed to its prompt for the person", async () => {
    const agent = sessionOf(box, copilot);
    await agent.tool(copilot.shell("git push"));
    expect((await agent.send("permission", copilot.shell("git push"))).stdout).toBe("");
  });

  test("is not answered when it was started with a deny rule", async () => {
    const payload = copilot.payload("", { session: "s", cwd: box.root }, copilot.shell("touch a"));
    const under = async (flags: string) =>
      (await runHook(`${installedCommand(box, "copilot")} # ${flags}`, payload)).json;
    expect(await under("--model x")).toMatchObject({ permissionDecision: "allow" });
    expect(await under("--deny-tool=write")).toBeUndefined();
  });
});

test("OpenCode's plan agent is answered only for what reads", async () => {
  const opencode = DIALECTS.find(({ host }) => host === "opencode") ?? claude;
  const answer = async (command: string, permission_mode: string) =>
    (await sessionOf(box, opencode).tool(opencode.shell(command), { permission_mode })).json?.allow;
  expect(await answer("touch a", "build")).toBe(true);
  expect(await answer("touch a", "plan")).toBeUndefined();
  expect(await answer("cat notes.txt", "plan")).toBe(true);
});
