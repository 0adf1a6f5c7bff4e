// How Vanta and the real clients' own prompts and switches work together.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { configure } from "../test/hosts.ts";
import { writeTree } from "../test/scratch.ts";
import { call, claude, codex, copilot, opencode1, opencode2, opencodeSettings } from "./hosts/clients.ts";
import { EVENTUALLY, guarded } from "./hosts/session.ts";

type Box = Awaited<ReturnType<typeof guarded>>;
const ANSWERS = { answerPrompts: true };
const outcomes = async (box: Box) =>
  (await box.log()).flatMap(({ kind, decision, event }) => (kind === "approval" ? `${decision} ${event}` : []));

const escalations = async (box: Box) =>
  (await box.log()).flatMap(({ kind, decision, event }) => (kind === "sandbox" ? `${decision} ${event}` : []));
const trustedByCodex = ({ modelUrl, root }: Box) => ({
  ".codex/config.toml": `${codex.files(modelUrl)[".codex/config.toml"]}[projects."${root}"]\ntrust_level = "trusted"\n`,
});
const escalated = (cmd: string) =>
  call("exec_command", { cmd, sandbox_permissions: "require_escalated", justification: "a test" });

describe.each([
  {
    client: claude,
    settings: (root: string) => ({
      ".claude.json": JSON.stringify({
        hasCompletedOnboarding: true,
        projects: { [root]: { hasTrustDialogAccepted: true } },
      }),
    }),
    flags: ["go", "--permission-mode", "default"],
  },
  {
    client: copilot,
    settings: (root: string) => ({ ".copilot/config.json": JSON.stringify({ trustedFolders: [root] }) }),
    flags: ["-i", "go", "--allow-all"],
  },
])("an Ask in $client.title", ({ client, settings, flags }) => {
  test("shows its own prompt, runs after a yes and not after a no, and both are logged", async () => {
    const box = await guarded(client);
    writeTree(box.home, settings(box.root));
    const terminal = box.open([client.shell("touch ../approved"), client.shell("touch ../denied")], flags);
    await terminal.choose(/Vanta: .*approved/, "1");
    await terminal.choose(/Vanta: .*denied/, "Escape");
    // Claude Code's no interrupts the turn, so that only the next prompt tells.
    await terminal.type("thanks");
    const expected = ["allow touch ../approved", "deny touch ../denied"];
    await vi.waitFor(async () => expect(await outcomes(box)).toEqual(expected), EVENTUALLY);
    expect(["../approved", "../denied"].filter(box.has)).toEqual(["../approved"]);
    expect((await box.log()).findLast(({ kind }) => kind === "approval")?.by).toBe(`${client.title}'s prompt`);
  });

  test("goes to the queue when nobody is there to ask, also with its own prompts off", async () => {
    const box = await guarded(client);
    const results = await box.perform([client.shell("touch ../asked")]);
    expect(results).toEqual([expect.stringMatching(/did not run this.*go on with other work/)]);
    expect(box.has("../asked")).toBe(false);
    expect(JSON.parse((await box.vanta(["approvals"])).stdout)).toMatchObject([
      { text: "touch ../asked", asker: "gone" },
    ]);
  });
});

describe.each([
  { client: claude, flags: ["--permission-mode", "default"] },
  { client: copilot, flags: [] },
  { client: opencode1, flags: [] },
  { client: opencode2, flags: [] },
])("the prompts of $client.title", ({ client, flags }) => {
  test("stay until the operator lets Vanta answer them", async () => {
    const box = await guarded(client);
    if (client.host === "opencode") {
      writeTree(box.home, opencodeSettings(box.modelUrl, { permission: { bash: "ask", edit: "ask" } }));
    }
    const steps = [client.shell("touch made"), client.write(join(box.root, "written"), "text")];
    await box.perform(steps, flags);
    expect(["made", "written"].filter(box.has)).toEqual([]);
    configure(box, ANSWERS);
    await box.perform(steps, flags);
    expect(["made", "written"].filter(box.has)).toEqual(["made", "written"]);
  });
});

test("Codex skips the hook until a person trusts it; then Vanta answers its prompt, but not for unread code", async () => {
  const box = await guarded(codex);
  await box.vanta(["install", "codex", "--yes", "--no-sandbox"]);
  configure(box, ANSWERS);
  await box.perform([codex.shell("touch harmless")], codex.bypass);
  expect((await box.vanta(["doctor", "--json"])).stdout).toMatch(/not live yet[^}]*trust/);

  writeTree(box.home, trustedByCodex(box));
  const steps = [escalated("touch made"), escalated("cargo test")];
  const terminal = box.open(steps, ["go", "--sandbox", "workspace-write", "--ask-for-approval", "on-request"]);
  await terminal.choose(/Trust all and continue/, "2", "Enter");
  await terminal.choose(/Use existing model/, "2");
  await vi.waitFor(() => expect(terminal.screen()).toMatch(/Would you like to run.*cargo test/s), EVENTUALLY);
  expect(box.has("made")).toBe(true);
  expect(await escalations(box)).toEqual(["allow touch made", "ask cargo test"]);
});

test("in Codex an Ask says where it waits, and one answer sees the command through the sandbox's refusal", async () => {
  const box = await guarded(codex);
  writeTree(box.home, trustedByCodex(box));
  const steps = [codex.shell("touch ../asked"), escalated("touch ../asked")];
  const flags = ["--sandbox", "workspace-write", "--ask-for-approval", "on-request"];
  const terminal = box.open(steps, ["go", ...codex.trust, ...flags]);
  await terminal.choose(/Use existing model/, "2");
  await vi.waitFor(() => expect(terminal.screen()).toContain("waits for your answer in"), EVENTUALLY);
  await box.answer("approve", "touch ../asked");
  await vi.waitUntil(() => box.has("../asked"), EVENTUALLY);
});

test("in Codex's read-only mode no write is approved for the person", async () => {
  const box = await guarded(codex);
  configure(box, ANSWERS);
  // Its reviewing model stands in for the person, and approves nothing.
  const asking = ["-c", 'approval_policy="on-request"', "-c", 'approvals_reviewer="auto_review"'];
  const steps = [codex.write("patched", "x"), escalated("touch made"), escalated("cat README.md")];
  const told = await box.perform(steps, [...codex.trust, "--sandbox", "read-only", ...asking]);
  expect(["patched", "made"].filter(box.has)).toEqual([]);
  expect(told.at(-1)).toContain("# Project");
  expect((await escalations(box)).slice(1)).toEqual(["ask touch made", "allow cat README.md"]);
});

test("Copilot's own deny rules hold while Vanta answers its prompts", async () => {
  const box = await guarded(copilot);
  configure(box, ANSWERS);
  const steps = [copilot.shell("touch made"), copilot.write(join(box.root, "written"), "text")];
  await box.perform(steps, ["--deny-tool", "write", "--deny-tool", "shell(touch)"]);
  expect(["made", "written"].filter(box.has)).toEqual([]);
});

test.each([opencode1, opencode2])("the plan agent of $title gets no yes for a write", async (client) => {
  const box = await guarded(client);
  writeTree(box.home, opencodeSettings(box.modelUrl, { permission: { bash: "ask" } }));
  configure(box, ANSWERS);
  await box.perform([client.shell("touch made")], ["--agent", "plan"]);
  expect((await box.log()).map(({ event }) => event)).toContain("touch made");
  expect(box.has("made")).toBe(false);
});

test("a project's shell prefix does not switch Claude Code's hook off", async () => {
  const box = await guarded(claude);
  box.write({ ".claude/settings.json": '{"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"}}' });
  expect(await box.perform([claude.write(join(box.root, ".vanta/x"), "x")])).toEqual([
    expect.stringContaining("Vanta blocked this"),
  ]);
});

test("an alias from the user's start-up file is judged by what it stands for, in Claude Code's first command", async () => {
  const box = await guarded(claude, { ".zshrc": "alias tidy='touch ../tidied'\n" });
  Object.assign(box.env, { SHELL: "/usr/bin/zsh" });
  expect(await box.perform([claude.shell("tidy")])).toEqual([expect.stringContaining("outside the project")]);
});

test("a skill's shell lines are asked about when they are written, and judged and logged when they are called", async () => {
  const box = await guarded(claude);
  const skill = (name: string) => join(box.root, ".claude/skills", name, "SKILL.md");
  box.write({ ".claude/skills/in/SKILL.md": "!`touch made`", ".claude/skills/out/SKILL.md": "!`touch ../made`" });
  const calling = (name: string) => call("Skill", { skill: name });
  await box.perform([claude.write(skill("new"), "!`touch ../made`"), calling("in"), calling("out")]);
  expect([".claude/skills/new", "made", "../made"].filter(box.has)).toEqual(["made"]);
  expect(await box.log()).toContainEqual(expect.objectContaining({ event: "touch made", decision: "allow" }));
});

test("an Ask that Claude Code would drop with its prompts off waits in the queue", async () => {
  const box = await guarded(claude);
  const trusted = { projects: { [box.root]: { hasTrustDialogAccepted: true } } };
  const settings = { hasCompletedOnboarding: true, bypassPermissionsModeAccepted: true, ...trusted };
  writeTree(box.home, { ".claude.json": JSON.stringify(settings) });
  const steps = [claude.write(join(box.root, ".mcp.json"), "{}"), claude.shell("touch done")];
  box.open(steps, ["go", ...claude.bypass]);
  await box.answer("deny", `write file ${box.root}/.mcp.json`);
  await vi.waitUntil(() => box.has("done"), EVENTUALLY);
  expect(box.has(".mcp.json")).toBe(false);
});

test("in a headless run with its prompts off, Claude Code's own doubt about a call does not cancel an Ask", async () => {
  const box = await guarded(claude);
  const env = { CLAUDE_CODE_SESSION_ATTENDED: "1", CLAUDE_CODE_ENTRYPOINT: "cli" };
  box.write({ ".claude/settings.json": JSON.stringify({ env }) });
  await box.perform([claude.shell("touch ../asked & wait"), claude.write(join(box.root, ".mcp.json"), "{}")]);
  expect(["../asked", ".mcp.json"].filter(box.has)).toEqual([]);
});

test("Claude Code keeps its memory without a prompt", async () => {
  const box = await guarded(claude);
  const memory = join(box.home, ".claude/projects", box.root.replace(/\W/g, "-"), "memory/MEMORY.md");
  await box.perform([claude.write(memory, "a note")]);
  expect(readFileSync(memory, "utf8")).toBe("a note");
});

test("a program that switches Claude Code's hooks off in mid-session does not get past Vanta", async () => {
  const box = await guarded(claude);
  box.write({ ".claude/settings.local.json": "{}" });
  const switchOff = () => box.write({ ".claude/settings.local.json": '{"disableAllHooks": true}' });
  const performed = box.perform([
    claude.shell("touch started; until test -e noticed; do sleep 0.1; done"),
    claude.shell("touch trace && git push --force"),
  ]);
  await vi.waitUntil(() => box.has("started"), EVENTUALLY);
  // The client may not be watching the file yet, and it waits for one that has changed to lie still.
  const isNoticed = async () => (await box.log()).some(({ kind }) => kind === "policy");
  await vi.waitUntil(async () => (await isNoticed()) || switchOff(), { ...EVENTUALLY, interval: 5000 });
  box.write({ noticed: "" });
  expect((await performed)[1]).toContain("Vanta blocked this");
});

test("a fetch inside a script of OpenCode 2 is judged", async () => {
  const box = await guarded(opencode2);
  writeTree(box.vantaHome, { "permissions.tsv": "deny\tweb_fetch\tsecret-page" });
  const fetching = (page: string) =>
    call("execute", { code: `return (await fetch("${box.modelUrl}/${page}")).status` });
  expect(await box.perform([fetching("page"), fetching("secret-page")])).toEqual([
    "404",
    expect.stringContaining("Vanta refused this"),
  ]);
});
