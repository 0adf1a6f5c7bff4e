import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { claudeSession, codexCall, codexSession, jsonl, REJECTED } from "../../../test/transcripts.ts";
import { describeCall } from "../../core/phrase.ts";
import type { PastCall } from "./reader.ts";
import { LONGEST_LINE_MIB, Transcript } from "./transcript.ts";

function read(text: string, { file = "/t.jsonl", chunkBytes = 1 << 16 } = {}) {
  const seen = { past: [] as PastCall[], calls: [] as string[], refused: [] as string[], missed: 0 };
  const told = ({ call }: PastCall) => `${call.cwd}: ${describeCall(call)}`;
  const transcript = new Transcript({
    file,
    home: "/home/u",
    folder: "/here",
    listener: {
      called: (past) => seen.past.push(past) && seen.calls.push(told(past)),
      refused: (past) => seen.refused.push(told(past)),
      missed: () => seen.missed++,
    },
  });
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += chunkBytes) transcript.push(bytes.subarray(at, at + chunkBytes));
  transcript.end();
  return { ...seen, damaged: transcript.damagedLines, long: transcript.longLines };
}

describe("Claude Code", () => {
  test("calls are translated, each in its own folder, and bookkeeping is left out", () => {
    const uses = [
      "cd sub",
      { name: "Read", input: { file_path: "a.ts" }, cwd: "/p/sub" },
      { name: "TodoWrite", input: { todos: [] } },
      { name: "mcp__db__query", input: { sql: "select 1" } },
    ];
    const { calls, past } = read(claudeSession("/p", uses));
    expect(calls).toEqual(["/p: cd sub", "/p/sub: read file a.ts", '/p: mcp db query {"sql":"select 1"}']);
    expect(past.map(({ folder }) => folder)).toEqual(["/p", "/p", "/p"]);
  });

  test("a sub-agent that starts after a cd has the root of its session", () => {
    const file = "/home/u/.claude/projects/-work-my-app/s/subagents/agent-1.jsonl";
    expect(read(claudeSession("/work/my.app/src/ui", ["ls"]), { file }).past[0]?.folder).toBe("/work/my.app");
  });

  test.each([
    [{ error: REJECTED }, true],
    [{ error: "Permission to use Bash with command git push has been denied." }, true],
    [{ error: "Permission for this tool use was denied. The tool use was rejected." }, true],
    [{ error: "Permission for this tool use was denied. It requires approval, and nobody can answer" }, false],
    [{ error: `Exit code 1\n${REJECTED}` }, false],
    [{ output: REJECTED }, false],
  ])("%j is a refusal: %s", (result, isRefusal) => {
    const { refused } = read(claudeSession("/p", ["ls", { command: "git push", ...result }]));
    expect(refused).toEqual(isRefusal ? ["/p: git push"] : []);
  });
});

describe("Codex", () => {
  const patch = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch";

  test.each([
    ["exec_command", { cmd: "ls", workdir: "sub" }, "/p/sub: ls"],
    ["shell_command", { command: "ls -a" }, "/p: ls -a"],
    ["shell", { command: ["bash", "-lc", "ls | wc"], workdir: "/q" }, "/q: ls | wc"],
    ["container.exec", { command: ["echo", "a; b"] }, "/p: echo 'a; b'"],
    ["shell", { command: ["apply_patch", patch] }, "/p: apply patch to a.txt"],
    ["apply_patch", patch, "/p: apply patch to a.txt"],
    ["apply_patch", { input: patch }, "/p: apply patch to a.txt"],
    ["view_image", { path: "a.png" }, "/p: read file a.png"],
    ["db__query", {}, "/p: mcp db query {}"],
    ["mcp__db__query", {}, "/p: mcp db query {}"],
    ["update_plan", {}, undefined],
    ["write_stdin", { chars: "" }, undefined],
  ])("%s %j", (name, input, call) => {
    expect(read(codexSession("/p", codexCall(name, input))).calls).toEqual(call ? [call] : []);
  });

  test("an MCP tool in a namespace, a local shell call, and a later turn's folder", () => {
    const local = { type: "local_shell_call", call_id: "c", action: { command: ["ls"] } };
    const text =
      codexSession("/p", codexCall("query", {}, "", { namespace: "mcp__db" })) +
      jsonl([
        { type: "turn_context", payload: { cwd: "/p/sub" } },
        { type: "response_item", payload: local },
      ]);
    expect(read(text).calls).toEqual(["/p: mcp db query {}", "/p/sub: ls"]);
  });

  test("the oldest rollouts name their folder in a message", () => {
    const context = "<environment_context>\n  <cwd>/old</cwd>\n</environment_context>";
    const message = { type: "message", role: "user", content: [{ type: "input_text", text: context }] };
    const header = { id: "s", timestamp: "2025-08-01T00:00:00Z", instructions: null };
    const text = jsonl([header, { record_type: "state" }, message, ...codexCall("shell", { command: ["ls"] })]);
    expect(read(text).calls).toEqual(["/old: ls"]);
  });

  test.each([
    [{}, "exec command rejected by user", true],
    [{}, { content: "exec command rejected by user", success: false }, true],
    [{}, 'exec_command failed for `git push`: Rejected("rejected by user")', true],
    [{ sandbox_permissions: "require_escalated" }, "Wall time: 1.2 seconds\naborted by user", true],
    [{}, "Wall time: 1.2 seconds\naborted by user", false],
    [{}, "Output:\nexec command rejected by user", false],
  ])("%j answered by %j is a refusal: %s", (more, output, isRefusal) => {
    const { refused } = read(codexSession("/p", codexCall("exec_command", { cmd: "git push", ...more }, output)));
    expect(refused).toEqual(isRefusal ? ["/p: git push"] : []);
  });

  const script = `const patch = ${JSON.stringify(patch)};
    text("tools.exec_command({cmd: 'only mentioned'})");
    await Promise.all([tools.exec_command({ cmd: \`ls\`, "workdir": "sub" }), tools.apply_patch(patch)]);
    for (const name of ["a"]) await tools.exec_command({ cmd: "touch " + name });`;

  test("a script is read where its calls were not recorded, and what it computes is counted", () => {
    const { calls, missed } = read(codexSession("/p", codexCall("exec", script)));
    expect({ calls, missed }).toEqual({ calls: ["/p/sub: ls", "/p: apply patch to a.txt"], missed: 1 });
  });

  test("a script's recorded calls are taken in its place", () => {
    const ran = (id: string, status: string) => ({
      type: "item_completed",
      item: { type: "CommandExecution", id, command: ["/bin/zsh", "-lc", "touch a"], cwd: "file:///p/a%20b", status },
    });
    const items = [...codexCall("exec", script), ran("exec-1", "declined"), ran("typed-by-the-person", "completed")];
    expect(read(codexSession("/p", items, { history_mode: "paginated" }))).toMatchObject({
      calls: ["/p/a b: touch a"],
      refused: ["/p/a b: touch a"],
      missed: 0,
    });
  });
});

describe("Vanta's log", () => {
  const log = (...entries: object[]) =>
    jsonl(entries.map((entry, at) => ({ ts: 1, seq: at + 1, h: `${at}`, ...entry })));
  const push = { event: "git push", tool: "shell_cmd" };

  test.each([
    ["shell_cmd", "read file x"],
    ["read_file", "read file a b.txt"],
    ["edit_file", "edit file a.ts"],
    ["apply_patch", "apply patch to a.ts, b.ts"],
    ["web_fetch", "fetch url https://a.example https://b.example"],
    ["grep_files", 'grep for "x" in src'],
    ["mcp__db__query", 'mcp db query {"sql":"select 1"}'],
  ])("%s is made again from %s", (tool, event) => {
    const { calls, past } = read(log({ kind: "gate", tool, event }));
    expect([past[0]?.call.tool, ...calls]).toEqual([tool, `/here: ${event}`]);
  });

  test("a denial is of the call that asked, and an expiry is no denial", () => {
    const answer = (reason: string) => ({ ...push, kind: "approval", decision: "deny", reason });
    const text = log(
      { kind: "note", event: "hi" },
      { ...push, kind: "gate", cwd: "/p" },
      answer("expired"),
      answer("denied"),
    );
    expect(read(text)).toMatchObject({ calls: ["/p: git push"], refused: ["/p: git push"] });
  });

  test.each([{}, { kind: "gate", tool: "shell_cmd", inherited: true }])(
    "a decision of the reference implementation is the action inside its text (%j)",
    (fields) => {
      const decided = (action: string, resolution: string) => ({
        ...fields,
        event: JSON.stringify({ kind: "gate", tool: "shell_cmd", action, resolution }),
      });
      const text = log({ event: "work started" }, decided("read file a", "allow"), decided("git push", "denied"));
      expect(read(text)).toMatchObject({
        calls: ["/here: read file a", "/here: git push"],
        refused: ["/here: git push"],
      });
    },
  );

  test("an action that is assessed and then gated is one call", () => {
    const gated = { ...push, kind: "gate" };
    expect(read(log({ ...push, kind: "assess" }, gated, gated)).calls).toHaveLength(2);
  });
});

describe("lines", () => {
  const session = claudeSession("/p", ["echo héllo 世界", "ls"]);
  const calls = ["/p: echo héllo 世界", "/p: ls"];

  test.each([
    ["chunks that split characters", session, 1],
    ["a BOM and CRLF", `\uFEFF${session.replaceAll("\n", "\r\n")}`, 100],
    ["blank lines, and no last newline", session.replaceAll("\n", "\n\n").trimEnd(), 100],
    ["spaces in the JSON", session.replaceAll('":', '": '), 100],
  ])("%s", (_, text, chunkBytes) => {
    expect(read(text, { chunkBytes })).toMatchObject({ calls, damaged: 0 });
  });

  test("damaged and overlong lines are counted, and cost no other line", () => {
    const long = claudeSession("/p", [`echo ${"x".repeat(LONGEST_LINE_MIB << 20)}`]);
    const text = `\0\0\0\n${long}{"type":"assis\n${session}{"type":"tool_use"`;
    expect(read(text)).toMatchObject({ calls, damaged: 3, long: 1 });
  });

  test("a field of any type, anywhere, costs no later line", () => {
    const sessions = [
      session,
      codexSession("/p", [...codexCall("shell", { command: ["ls"] }), ...codexCall("exec", "tools.a({})")]),
      jsonl([{ ts: 1, h: "h", kind: "gate", tool: "edit_file", event: "edit file a", risk: "ask", rule: "push" }]),
    ];
    const odd = fc.oneof(fc.jsonValue(), fc.constantFrom({ toString: 1 }, "constructor", "__proto__"));
    const property = fc.property(fc.constantFrom(...sessions), fc.nat(60), odd, (text, place, value) => {
      let at = 0;
      const spoil = (_: string, old: unknown) => (at++ === place ? value : old);
      const spoiled = jsonl(
        text
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line, spoil)),
      );
      expect(read(text + spoiled + text).calls.length).toBeGreaterThanOrEqual(2 * read(text).calls.length);
    });
    fc.assert(property, { seed: 7, numRuns: 1500 });
  });
});
