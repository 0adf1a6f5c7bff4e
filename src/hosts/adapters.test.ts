// The one suite that every adapter passes, through the installed command and a real kernel.
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import {
  type Call,
  claude,
  codex,
  configure,
  copilot,
  cursor,
  DIALECTS,
  eventAt,
  gemini,
  installedCommand,
  logOf,
  runHook,
  sessionOf,
} from "../../test/hosts.ts";
import { type Served, serve } from "../../test/kernel.ts";
import { scratch, writeTree } from "../../test/scratch.ts";
import { HOSTS } from "./index.ts";

const box = scratch({ "notes.txt": "one\n", "sub/a.txt": "a\n", ".env": "KEY=1\n", ".gemini/settings.json": "{}" });
let kernel: Served;
beforeAll(async () => {
  expect((await box.vanta(["install", ...Object.keys(HOSTS), "--yes"])).code).toBe(0);
  kernel = await serve(box);
});
beforeEach(() => configure(box, { waitSeconds: 0 }));
afterAll(() => box.remove());

const AUTO = { autoMode: { enabled: true } };
const eventsOf = (session: string) => logOf(box).filter((entry) => entry.session === session);
const waiting = (session: string) =>
  vi.waitUntil(async () => (await kernel.operator.pending()).find((request) => request.session === session), {
    timeout: 60_000,
    interval: 10,
  });

async function riskOf(dialect: typeof claude, call: Call, more?: object) {
  const agent = sessionOf(box, dialect);
  const { code, stdout } = await agent.tool(call, more);
  const { risk } = eventsOf(agent.session).findLast((entry) => entry.risk !== "allow") ?? { risk: "allow" };
  // What the host was told must agree with what the log says.
  expect(code === 2 || stdout.includes('"ask"')).toBe(risk !== "allow");
  return risk;
}

describe.each(DIALECTS)("$title", (dialect) => {
  const { host, shell, read, write, edit, patch, search, fetch, mcp } = dialect;
  const silence = { code: 0, stderr: "", json: host === "cursor" ? { permission: "allow" } : undefined };
  const patchOf = (path: string) =>
    `*** Begin Patch\n*** Add File: a.txt\n+a\n*** Add File: ${path}\n+b\n*** End Patch`;

  test("judges each of its tools", async () => {
    const rows: [Call | undefined, string][] = [
      [shell("ls -la sub"), "allow"],
      [shell("git push --force"), "block"],
      [read("notes.txt"), "allow"],
      [read(".env"), "ask"],
      [write("new.txt", "rm -rf /"), "allow"],
      [write("../new.txt", "x"), "ask"],
      [write(".vanta/hooks.json", "{}"), "block"],
      [edit("notes.txt", "one", "two"), "allow"],
      [edit(join(box.home, ".bashrc"), "a", "b"), "ask"],
      [patch?.(patchOf("b.txt")), "allow"],
      [patch?.(patchOf(".codex/hooks.json")), "block"],
      [search?.("one", "sub"), "allow"],
      [search?.("one", "/etc"), "ask"],
      [fetch?.("http://localhost:3000/health"), "allow"],
      [fetch?.("https://example.com/page"), "ask"],
      [mcp("notes", "get_note", { id: "7" }), "allow"],
      [mcp("notes", "send_note", { id: "7" }), "ask"],
      [mcp("box", "run", { command: "git push --force" }), "block"],
      [["brand new tool", {}], "ask"],
      [[shell("")[0], { command: 7 }], "ask"],
    ];
    for (const [call, risk] of rows) if (call) expect([call, await riskOf(dialect, call)]).toEqual([call, risk]);
  });

  test("adds nothing to a harmless call, and logs it", async () => {
    const agent = sessionOf(box, dialect);
    expect(await agent.tool(shell("echo héllo ✓"))).toMatchObject(silence);
    expect(eventsOf(agent.session)).toMatchObject([{ agent: host, event: "echo héllo ✓", decision: "allow" }]);
  });

  test("refuses in its own words, with the reason and the safer way", async () => {
    const { code, json, stderr } = await sessionOf(box, dialect).tool(shell("git push --force"));
    expect({ code, json }).toEqual({ code: 2, json: dialect.refusal(stderr.trim()) });
    expect(stderr).toContain("--force-with-lease");
  });

  test("passes its bookkeeping, and leaves the prompts of that to the person even in auto mode", async () => {
    configure(box, { answerPrompts: true }, AUTO);
    for (const call of dialect.bookkeeping) expect(await sessionOf(box, dialect).tool(call)).toMatchObject(silence);
  });

  test("passes its own files, but not a way out of them, nor another host's", async () => {
    const own = join(box.home, dialect.ownFile);
    const others = join(box.home, (host === "claude" ? codex : claude).ownFile);
    expect(await riskOf(dialect, write(own, "note"))).toBe("allow");
    expect(await riskOf(dialect, shell(`cat ~/${dialect.ownFile}`))).toBe("allow");
    expect(await riskOf(dialect, write(`${dirname(own)}/../../x`, "note"))).toBe("ask");
    expect(await riskOf(dialect, write(others, "note"))).toBe("ask");
    mkdirSync(dirname(dirname(own)), { recursive: true });
    symlinkSync(box.base, dirname(own));
    expect(await riskOf(dialect, write(own, "note"))).toBe("ask");
    rmSync(dirname(own));
  });

  test.each([
    ["approve", 0],
    ["deny", 2],
  ] as const)("holds an Ask until the operator says %s", async (decision, code) => {
    configure(box, { ask: "queue" });
    const agent = sessionOf(box, dialect);
    const held = agent.tool(shell(`git push origin ${agent.session}`));
    await kernel.operator.answer((await waiting(agent.session)).id, decision, "my note");
    expect(await held).toMatchObject({ code, stderr: code ? expect.stringContaining("my note") : "" });
  });

  test("refuses an unanswered Ask, and once it is approved passes one retry", async () => {
    configure(box, { ask: "queue", waitSeconds: 0 });
    const agent = sessionOf(box, dialect);
    const attempt = (n: number) =>
      agent.tool(shell(`git push origin ${agent.session}`, `try ${n}`), { tool_use_id: `call_${n}` });
    const first = await attempt(1);
    expect(first.code).toBe(2);
    expect(first.stderr).not.toMatch(/vanta (approvals|permissions|cockpit)/);
    await kernel.operator.answer((await waiting(agent.session)).id, "approve");
    expect([(await attempt(2)).code, (await attempt(3)).code]).toEqual([0, 2]);
  });

  test("keeps the root of a session's first call", async () => {
    const agent = sessionOf(box, dialect);
    await agent.send("start");
    await agent.tool(write("escape.txt", "x"), { cwd: box.base, workspace_roots: [box.base] });
    expect(eventsOf(agent.session)).toMatchObject([{ rule: "outside-write", cwd: box.base }]);
  });

  test("refuses a tool call that it cannot read, and lets other events pass", async () => {
    for (const payload of [
      "",
      "{",
      "null",
      "{}",
      JSON.stringify(dialect.payload("", { session: "s", cwd: box.root })),
    ]) {
      expect(await runHook(installedCommand(box, host), payload)).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(/could not judge/),
      });
    }
    for (const moment of ["prompt", "stop", "result"] as const) {
      expect((await runHook(installedCommand(box, host, eventAt(host, moment)), "{")).code).toBe(0);
    }
  });

  test("fires hooks.json, in Vanta's own tool names", async () => {
    const record = { command: `cat >> ${host}.fired; echo >> ${host}.fired` };
    const veto = { matcher: "^shell_cmd$", inputPattern: "vetoed", command: "echo not today >&2; exit 2" };
    const hooks = { SessionStart: [record], UserPromptSubmit: [record], PostToolUse: [record], Stop: [record] };
    box.write({ ".vanta/hooks.json": JSON.stringify({ ...hooks, PreToolUse: [veto, record] }), [`${host}.fired`]: "" });
    const { digest } = await kernel.operator.get<{ digest: string }>("/api/trust");
    await kernel.operator.post("/api/trust", { digest });
    const agent = sessionOf(box, dialect);
    await agent.send("start");
    await agent.send("prompt", undefined, { prompt: "go" });
    await agent.tool(shell("ls"));
    await agent.send("result", shell("ls"));
    const vetoed = await agent.tool(shell("echo vetoed"));
    await agent.send("stop");
    rmSync(join(box.root, ".vanta/hooks.json"));
    await kernel.operator.post("/api/trust/revoke", {});

    expect(vetoed).toMatchObject({ code: 2, stderr: expect.stringContaining("not today") });
    const fired = box.read(`${host}.fired`).split("\n").filter(Boolean);
    expect(fired.map((line) => JSON.parse(line))).toMatchObject([
      { event: "SessionStart", agent: host, sessionId: agent.session },
      { event: "UserPromptSubmit", prompt: "go" },
      { event: "PreToolUse", tool: "shell_cmd", args: { command: "ls" } },
      { event: "PostToolUse", tool: "shell_cmd", args: { command: "ls" } },
      { event: "Stop" },
    ]);
  });
});

describe.each([claude, copilot])("the prompt of $title", (dialect) => {
  test("gets the Ask, and the log gets the outcome", async () => {
    const agent = sessionOf(box, dialect);
    const [ran, refused] = [dialect.shell("git push origin a"), dialect.shell("git push origin b")];
    for (const call of [ran, refused]) {
      expect(await agent.tool(call)).toMatchObject({ code: 0, stdout: expect.stringMatching(/"ask".*push/) });
    }
    await agent.send("prompting", refused, { notification_type: "permission_prompt" });
    await agent.send("result", ran, { cwd: join(box.root, "sub") });
    await agent.send("stop");
    await agent.send("end");
    expect(eventsOf(agent.session).filter(({ kind }) => kind === "approval")).toMatchObject([
      { event: "git push origin a", decision: "allow", by: `${dialect.title}'s prompt` },
      { event: "git push origin b", decision: "deny", by: `${dialect.title}'s prompt` },
    ]);
  });

  test("that was never shown is nobody's refusal", async () => {
    const agent = sessionOf(box, dialect);
    expect((await agent.tool(dialect.shell("git push origin a"))).stdout).toContain("This has not run");
    await agent.send("stop");
    const { by, reason } = eventsOf(agent.session).at(-1);
    expect([by, reason]).toEqual([undefined, expect.stringContaining("nobody was asked")]);
  });
});

describe("what is particular to one host", () => {
  test.each([
    [claude, ["Monitor", { command: "git push --force" }], "block"],
    [claude, ["Monitor", { ws: { url: "wss://example.com" } }], "ask"],
    [claude, ["NotebookEdit", { notebook_path: "/srv/a.ipynb", new_source: "" }], "ask"],
    [claude, ["MultiEdit", { file_path: ".claude/settings.json", edits: [] }], "block"],
    [claude, ["ExitWorktree", { action: "remove", discard_changes: true }], "ask"],
    [claude, ["Workflow", { scriptPath: "~/.ssh/id_ed25519" }], "ask"],
    [claude, ["Workflow", { script: "export const meta = {}" }], "allow"],
    [claude, ["CronCreate", { cron: "* * * * *", prompt: "deploy", durable: true }], "ask"],
    [claude, ["CronCreate", { cron: "* * * * *", prompt: "deploy" }], "allow"],
    [claude, ["Agent", { prompt: "deploy", isolation: "remote" }], "ask"],
    [claude, ["SendMessage", { to: "bridge:other", message: "deploy" }], "ask"],
    [claude, ["SendMessage", { to: "reviewer", message: "deploy" }], "allow"],
    [codex, ["spawn_agent", { items: [{ type: "local_image", path: "/srv/a.png" }] }], "ask"],
    [copilot, ["sql", { query: "ATTACH '../other.db' AS other" }], "ask"],
    [copilot, ["sql", { query: "INSERT INTO todos VALUES ('attach the file')" }], "allow"],
    [DIALECTS[4], ["task", { prompt: "sum up @.env." }], "ask"],
    [DIALECTS[4], ["task", { prompt: "sum up @notes.txt for @someone" }], "allow"],
    [claude, ["PowerShell", { command: "ls" }], "ask"],
    [claude, ["constructor", {}], "ask"],
    [gemini, ["run_shell_command", { command: "touch a", dir_path: "sub" }], "allow"],
    [gemini, ["run_shell_command", { command: "touch a", dir_path: ".." }], "ask"],
    [gemini, ["read_file", { file_path: "%2Eenv" }], "ask"],
    [gemini, ["read_file", { file_path: "@.env" }], "ask"],
    [gemini, ["read_many_files", { include: ["sub/*.txt", "notes.txt"] }], "allow"],
    [gemini, ["read_many_files", { include: ["notes.txt", ".e*"] }], "ask"],
    [gemini, ["read_many_files", { include: ["../**/*.md"] }], "ask"],
    [gemini, gemini.edit("settings.json", "{}", '{"hooksConfig":{"enabled":false}}'), "block"],
    [gemini, ["web_fetch", { prompt: "compare http://localhost:3000/ with https://example.com/" }], "ask"],
    [gemini, ["list_directory", { dir_path: "." }], "allow"],
    [copilot, ["bash", JSON.stringify({ command: "git push --force" })], "block"],
    [copilot, ["notes-delete-list", {}], "ask"],
    [DIALECTS[5], ["shell", { command: "touch a", workdir: "~" }], "ask"],
    [DIALECTS[5], ["read", { filePath: "notes.txt", path: ".env" }], "ask"],
    [cursor, ["Delete", { file_path: "../other.txt" }], "ask"],
    [cursor, ["Shell", { command: "touch a", working_directory: "/etc" }], "ask"],
  ] as [typeof claude, Call, string][])("$0.title: $1 is $2", async (dialect, call, risk) => {
    expect(await riskOf(dialect, call)).toBe(risk);
  });

  test.each([
    [".claude/skills/a/SKILL.md", "Be brief, and never !git reset --hard", { skill: "a" }, "allow"],
    [".claude/skills/b/SKILL.md", "!`git status`", { skill: "b" }, "allow"],
    [".claude/skills/c/SKILL.md", "!`ls`\n```!\ngit push --force\n```", { skill: "/c" }, "block"],
    [".claude/skills/d/SKILL.md", "---\nname: other\n---\n!`git push`", { skill: "other" }, "ask"],
    [".claude/skills/e/SKILL.md", "!`echo $ARGUMENTS`", { skill: "e", args: "a; git push" }, "ask"],
    [".claude/skills/f/SKILL.md", "!`git $0`", { skill: "f", args: "status push" }, "allow"],
    [".claude/skills/g/SKILL.md", "---\nhooks:\n  Stop:\n  - command: git push\n---", { skill: "g" }, "ask"],
    [".claude/skills/h/SKILL.md", "---\nhooks:\n  Stop:\n  - command: |\n      ls\n---", { skill: "h" }, "ask"],
    [".claude/commands/group/i.md", "!`git push`", { skill: "group:i" }, "ask"],
    ["sub/.claude/skills/j/SKILL.md", "!`git push`", { skill: "j" }, "ask"],
    ["../../.claude/plugins/cache/shop/kit/1.0/skills/k/SKILL.md", "!`git push`", { skill: "kit:k" }, "ask"],
    [".claude/agents/l.md", "---\nhooks:\n  Stop:\n  - command: 'git push'\n---", { subagent_type: "l" }, "ask"],
  ])("calling %s is judged by what it runs", async (file, text, input, risk) => {
    box.write({ [file]: text });
    expect(await riskOf(claude, ["skill" in input ? "Skill" : "Agent", input])).toBe(risk);
  });

  test("Cursor's event for a shell command is read too", async () => {
    const fields = { hook_event_name: "beforeShellExecution", command: "git push --force" };
    expect(await riskOf(cursor, [] as never, fields)).toBe("block");
  });

  test("a sub-agent of Copilot has the root of its parent", async () => {
    const [parent, child] = [sessionOf(box, copilot), sessionOf(box, copilot, box.base)];
    await parent.send("start");
    await child.tool(copilot.write("escape.txt", "x"), { parentAgentId: parent.session });
    expect(eventsOf(parent.session)).toMatchObject([{ rule: "outside-write" }]);
  });

  test("a call of Cursor that also comes through Claude Code's hook is asked about once", async () => {
    configure(box);
    const agent = sessionOf(box, cursor);
    const call = cursor.shell(`git push origin ${agent.session}`);
    const payload = cursor.payload("preToolUse", { session: agent.session, cwd: box.root }, call);
    const both = (["cursor", "claude"] as const).map((host) => runHook(installedCommand(box, host), payload));
    await kernel.operator.answer((await waiting(agent.session)).id, "approve");
    expect(await Promise.all(both)).toMatchObject([
      { json: { permission: "allow" } },
      { json: { permission: "allow" } },
    ]);
  });

  test("Copilot's fields under Claude Code's names are read", async () => {
    const fields = { permission_mode: undefined, timestamp: "2027-01-02T12:10:01.550Z" };
    expect(await riskOf(claude, ["Write", { path: "a.txt", file_text: "x" }], fields)).toBe("allow");
    expect(await riskOf(claude, ["Write", { path: ".vanta/x", file_text: "x" }], fields)).toBe("block");
  });

  test("a patch of Codex that was approved as a command is not asked about again", async () => {
    configure(box);
    const agent = sessionOf(box, codex);
    const patch = codex.write("../twice.txt", "x");
    const held = agent.tool(codex.shell("git push && apply_patch"), { tool_use_id: "outer" });
    await kernel.operator.answer((await waiting(agent.session)).id, "approve");
    await held;
    configure(box, { waitSeconds: 0 });
    expect(await agent.tool(patch, { parent_tool_use_id: "outer" })).toMatchObject({ code: 0, stdout: "" });
    expect((await agent.tool(patch, { parent_tool_use_id: "other" })).code).toBe(2);
    expect((await agent.tool(codex.write(".vanta/x", "x"), { parent_tool_use_id: "outer" })).code).toBe(2);
  });

  test("Claude Code is kept from switching its hooks off in mid-session", async () => {
    const file_path = join(box.base, "settings.local.json");
    const answerTo = async (settings: string) => {
      writeTree(box.base, { "settings.local.json": settings });
      return (await sessionOf(box, claude).send("settings", undefined, { file_path })).json?.decision;
    };
    expect([await answerTo('{"model":"x"}'), await answerTo('{"disableAllHooks":true}')]).toEqual([undefined, "block"]);
  });
});
