import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { type Served, serve } from "../../../test/kernel.ts";
import { asText } from "../../../test/policy.ts";
import { type Scratch, scratch, writeTree } from "../../../test/scratch.ts";
import { runLifecycle } from "../../commands/hooks.ts";
import { policyRoutes } from "./policy.ts";

let box: Scratch;
let kernel: Served;
beforeEach(async () => {
  box = scratch();
  kernel = await serve(box);
});
afterEach(() => box.remove());

const gate = (command: string, options = {}) => kernel.agent.gate({ command }, options);
const outcome = async (command: string, options = {}) => {
  const { decision, layer } = await gate(command, options);
  return `${decision} ${layer}`;
};
const own = (name: string) => readFileSync(join(box.vantaHome, name), "utf8");
const policyEvents = () =>
  box
    .read(".vanta/events.jsonl")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line))
    .filter(({ kind }) => kind === "policy");

async function vanta(...args: string[]) {
  const { code, stdout, stderr } = await box.vanta(args);
  expect([code, code === 0 ? "" : stderr]).toEqual([0, ""]);
  return stdout;
}

test("no token but the operator's changes the policy or fires a hook", async () => {
  for (const { path } of policyRoutes.filter(({ method }) => method === "POST")) {
    for (const token of [kernel.tokens.project, kernel.tokens.hook]) {
      expect((await kernel.http(path.replace(":id", "1"), {}, token)).status).toBe(403);
    }
  }
  expect((await kernel.http("/api/policy")).body).toMatchObject({ mode: "default", rules: [], problems: [] });
});

test("rules are added, listed and removed, and each change is logged once", async () => {
  writeTree(box.vantaHome, { "permissions.tsv": "# mine\nask\tread_file\t" });
  await vanta("permissions", "allow", "shell_cmd", "git push");
  await vanta("permissions", "deny", "shell_cmd", "git", "push", "--tags", "--project");
  expect([await outcome("CI=1 git push"), await outcome("env git push origin --tags")]).toEqual([
    "allow rules",
    "deny rules",
  ]);
  expect(JSON.parse(await vanta("permissions", "list")).rules).toMatchObject([
    { number: 1 },
    { command: "git push" },
    { project: box.root },
  ]);
  await vanta("permissions", "remove", "2");
  expect(await outcome("git push")).toBe("ask kernel");
  expect(own("permissions.tsv")).toMatch(/^# mine\nask\tread_file\t\ndeny\t[^\n]*\n$/);
  expect(policyEvents().map(({ event }) => event.split(":")[0])).toEqual([
    "added the rule",
    "added the rule",
    "removed the rule",
  ]);
});

test.each([
  [["permissions", "allow", "shell_cmd", ""], "blank"],
  [["permissions", "allow", "--rule", "force-push"], "no rule can lift"],
  [["permissions", "allow", "shell_cmd", "frob --password hunter2hunter2"], "holds a secret"],
  [["permissions", "remove", "7"], "no rule 7"],
  [["permissions", "roots", "add", "../.."], "whole home folder"],
  [["auto-mode", "config", "allow", "shell_cmd"], "whole shell"],
  [["preferences", "set", "autonomy", "lots"], "low, medium, high"],
])("vanta %j is refused, and changes nothing", async (args, message) => {
  expect(await box.vanta(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(
    ["permissions.tsv", "settings.json", "operator-profile.json"].filter((name) =>
      existsSync(join(box.vantaHome, name)),
    ),
  ).toEqual([]);
});

test("a hand edit holds at once and is logged, also one made while no kernel ran", async () => {
  await gate("ls");
  writeTree(box.vantaHome, { "permissions.tsv": "deny\tshell_cmd\tls" });
  expect(await outcome("ls")).toBe("deny rules");
  await kernel.kill();
  writeTree(box.vantaHome, { "permissions.tsv": "nonsense" });
  kernel = await serve(box);
  expect(await outcome("pwd")).toBe("ask config");
  expect(policyEvents().map(({ event }) => event)).toEqual([
    expect.stringContaining("permissions.tsv"),
    expect.stringContaining("broken"),
  ]);
  expect(await box.vanta(["permissions", "deny", "read_file"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("permissions.tsv:1"),
  });
  expect(await box.vanta(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringContaining("permissions.tsv:1") });
  expect(own("permissions.tsv")).toBe("nonsense");
});

test("auto mode and the roots are adjusted, and the file keeps its comments", async () => {
  writeTree(box.home, { ".vanta/settings.json": "{\n  // mine\n}\n", "work/other/a": "" });
  await vanta("auto-mode", "config", "on");
  const shown = await vanta("auto-mode", "config", "soft-deny", "shell_cmd", "frob");
  expect(shown).toMatch(/^enabled yes\n.*\nsoft_deny yes\n1\. soft_deny · shell_cmd · command "frob" · \*\n/);
  await vanta("permissions", "roots", "add", "../other");
  expect(await Promise.all(["cat /etc/hosts", "frob", "touch ../other/b"].map((command) => outcome(command)))).toEqual([
    "allow auto-mode",
    "deny auto-mode",
    "allow kernel",
  ]);
  await vanta("auto-mode", "config", "remove", "1");
  await vanta("permissions", "roots", "remove", "../other");
  expect([await outcome("frob"), await outcome("touch ../other/b")]).toEqual(["allow kernel", "ask kernel"]);
  expect(own("settings.json")).toContain("// mine");
});

test("a rule that can never act is refused with the cause, or named when it is in a file", async () => {
  for (const [words, cause] of [
    [["allow", "shell_cmd", "git push --force"], "force-push is a Block"],
    [["allow", "--rule", "host-settings"], "only a person can answer"],
    [["allow", "look_at_screen"], "only a person can answer"],
    [["deny", "--command", "ls && pwd"], "one command"],
  ]) {
    const { code, stderr } = await box.vanta(["permissions", ...words]);
    expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
  }
  await expect(
    kernel.operator.post("/api/policy/rules", { rules: [{ action: "deny", command: "a 'b" }] }),
  ).rejects.toThrow("not closed");
  writeTree(box.vantaHome, {
    "permissions.tsv": "allow\tshell_cmd\tgit push -f\nallow\tshell_cmd\tgit reset --hard\n",
  });
  expect((await kernel.operator.get("/api/policy")).notes).toEqual([
    expect.stringMatching(/tsv:1: .* would never act/),
  ]);
});

test("always and never save the rules that they showed, and answer the request", async () => {
  for (const [command, answer, status, next] of [
    ["git push origin main", "always", "approved", "allow rules"],
    ["git rebase main", "never", "denied", "deny person"],
  ]) {
    const path = `/api/approvals/${(await gate(command)).approval?.id}/rules`;
    const shown = await kernel.operator.get(path);
    expect(await kernel.operator.post(path, { answer })).toMatchObject({ approval: { status }, rules: shown[answer] });
    expect([await outcome(command), await outcome(command)]).toEqual([next, next.replace("person", "rules")]);
    await expect(kernel.operator.post(path, { answer })).rejects.toThrow("already");
  }
});

test("answers are learned from, shown, exported and reset", async () => {
  for (let round = 0; round < 3; round++) {
    await kernel.operator.answer((await gate("cat /etc/hosts")).approval.id, "deny");
    expect(await outcome("cat /etc/hosts")).toBe("deny person");
  }
  expect(await outcome("cat /etc/hosts", { mode: "auto" })).toBe("ask profile");
  expect(JSON.parse(await vanta("preferences", "set", "write", "always_ask"))).toMatchObject({
    inferred: { autonomyLevel: "low" },
    evidence: { autonomyLevel: "3 of 3 requests denied" },
    approvalPreferences: { write_file: "always_ask" },
  });
  expect(JSON.parse(own("operator-profile.json"))).toMatchObject({
    declared: { autonomyLevel: "medium" },
    inferred: { autonomyLevel: "low" },
  });
  expect(await vanta("preferences", "export")).toBe(own("preferences.jsonl"));
  await vanta("preferences", "reset");
  expect(await outcome("cat /etc/hosts", { mode: "auto" })).toBe("allow auto-mode");
  expect(policyEvents()).toHaveLength(2);
});

test("a project's PreToolUse hook runs once trusted, after the gate, and can only refuse", async () => {
  const command = `cat >> seen; echo '{"decision":"allow"}'; if [ -e stop ]; then echo not now >&2; exit 1; fi`;
  box.write(asText({ ".vanta/hooks.json": { PreToolUse: [{ matcher: "shell_cmd", command }] } }));
  expect(await gate("ls")).toMatchObject({ decision: "allow", notice: expect.stringContaining("not trusted") });
  expect(await box.vanta(["trust"])).toMatchObject({ code: 1, stdout: expect.stringContaining(command) });
  await expect(kernel.operator.post("/api/trust", { digest: "of something else" })).rejects.toThrow("have changed");
  await vanta("trust", "--yes");

  const asked = await gate("git push");
  expect([asked.decision, await outcome("git push -f"), existsSync(join(box.root, "seen"))]).toEqual([
    "ask",
    "deny kernel",
    false,
  ]);
  expect((await kernel.agent.gate("git status")).decision).toBe("allow");
  expect(JSON.parse(box.read("seen"))).toMatchObject({
    event: "PreToolUse",
    tool: "shell_cmd",
    args: { command: "git status" },
  });
  box.write({ stop: "" });
  await kernel.operator.answer(asked.approval.id, "approve");
  expect(await gate("git push")).toMatchObject({ decision: "deny", layer: "hook", reason: "not now" });
  expect(await box.vanta(["hooks", "test", "PreToolUse"])).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("not now"),
  });
  await vanta("trust", "--revoke");
  expect(await outcome("ls")).toBe("allow kernel");
  expect(JSON.parse(await vanta("hooks", "list")).hooks).toMatchObject([{ trust: "untrusted" }]);
});

test("hooks get the operator's environment within that session only, and never the kernel's", async () => {
  await kernel.kill();
  kernel = await serve(box, { WORD: "kernel" });
  const note = [{ command: 'echo "${WORD:-none}" >> words' }];
  writeTree(box.vantaHome, asText({ "hooks.json": { SessionStart: note, PreToolUse: note } }));
  await kernel.operator.post("/api/hooks/fire", {
    input: { event: "SessionStart", sessionId: "a" },
    env: { WORD: "operator" },
  });
  await gate("ls", { session: "a" });
  await gate("ls", { session: "b" });
  expect(box.read("words")).toBe("operator\noperator\nnone\n");
});

test("a session starts with Setup and then SessionStart, and a failure is told", async () => {
  const hooks = {
    Setup: [{ command: "echo setup >> order", maintenance: true }],
    SessionStart: [{ command: "echo start >> order; exit 1" }],
  };
  writeTree(box.vantaHome, asText({ "hooks.json": hooks }));
  const started = await runLifecycle(kernel.operator, {
    events: ["Setup", "SessionStart"],
    maintenance: true,
    sessionType: "one-shot",
  });
  expect([box.read("order"), started]).toEqual([
    "setup\nstart\n",
    { failed: true, notices: [expect.stringContaining("exit code 1")] },
  ]);
});
