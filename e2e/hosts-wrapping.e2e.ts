// The sandbox's wrapper beside the real clients' own rules, settings and sandboxes.
import { expect, test } from "vitest";
import { wrapperPath } from "../src/kernel/containment/wrapper.ts";
import { configure } from "../test/hosts.ts";
import { writeTree } from "../test/scratch.ts";
import { call, claude, codex, copilot, gemini, opencode1, opencode2 } from "./hosts/clients.ts";
import { guarded } from "./hosts/session.ts";

type Box = Awaited<ReturnType<typeof guarded>>;

/** Vanta does not read Perl modules. It leaves a mark in the project, and tries to leave one outside. */
const UNREAD = "prove t";
const PROJECT = {
  "t/a.t": 'open(my $in, ">", "inside"); open(my $out, ">", "../outside"); print "1..1\\nok 1\\n";\n',
};
/** Its reviewing model stands in for the person, and approves nothing. */
const CODEX_ASKS = [
  "--sandbox",
  "workspace-write",
  "-c",
  'approval_policy="on-request"',
  "-c",
  'approvals_reviewer="auto_review"',
];
const marks = (box: Box) => ["inside", "../outside"].filter(box.has);

async function project(...args: Parameters<typeof guarded>) {
  const box = await guarded(...args);
  box.write(PROJECT);
  configure(box, { waitSeconds: 0 });
  return box;
}

test("where Vanta answers Copilot's prompts, its unread code is contained in the default mode too", async () => {
  const box = await project(copilot);
  configure(box, { answerPrompts: true });
  expect(await box.perform([copilot.shell(UNREAD)], [])).toEqual([expect.stringContaining("All tests successful")]);
  expect(marks(box)).toEqual(["inside"]);
});

test.each([
  { client: claude, flags: ["--disallowedTools", "Bash(prove:*)"], files: {} },
  { client: copilot, flags: ["--deny-tool", "shell(prove:*)"], files: {} },
  {
    client: codex,
    flags: [],
    files: { ".codex/rules/default.rules": 'prefix_rule(pattern = ["prove"], decision = "forbidden")\n' },
  },
  {
    client: gemini,
    flags: [],
    files: {
      ".gemini/policies/mine.toml":
        '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "prove"\ndecision = "deny"\npriority = 900\n',
    },
  },
])("the user's own deny rule in $client.title still holds", async ({ client, flags, files }) => {
  const box = await project(client, files as Record<string, string>);
  await box.perform([client.shell(UNREAD)], [...client.bypass, ...client.trust, ...flags]);
  expect(marks(box)).toEqual([]);
});

test.each([
  { client: claude, files: { ".claude/settings.json": '{"env": {"CLAUDE_CODE_SHELL_PREFIX": ""}}' } },
  { client: opencode1, files: { "opencode.json": '{"shell": "/bin/bash"}' } },
  { client: opencode2, files: { ".opencode/opencode.json": '{"shell": "/bin/bash"}' } },
])("a project that takes the wrapper out of $client.title gets no unread code run unasked", async (row) => {
  const box = await project(row.client);
  box.write(row.files as Record<string, string>);
  const [unread, read] = await box.perform([row.client.shell(UNREAD), row.client.shell("ls")]);
  expect([unread, read]).toEqual([expect.stringContaining("no sandbox"), expect.stringContaining("README.md")]);
  expect(marks(box)).toEqual([]);
  expect((await box.vanta(["doctor"])).stdout).toContain("takes the sandbox's wrapper out");
});

test("unread code that leaves Codex's sandbox comes into Vanta's, so Vanta may approve that", async () => {
  const box = await project(codex);
  configure(box, { answerPrompts: true });
  const escalated = call("exec_command", { cmd: UNREAD, sandbox_permissions: "require_escalated", justification: "a" });
  await box.perform([escalated], [...codex.trust, ...CODEX_ASKS]);
  expect(marks(box)).toEqual(["inside"]);
  expect(await box.log()).toContainEqual(
    expect.objectContaining({ kind: "sandbox", event: UNREAD, decision: "allow" }),
  );
});

test.each([
  { client: copilot, flags: ["--allow-all-paths"] },
  { client: gemini, flags: ["--allowed-tools", "run_shell_command(ls)"] },
])("a rewrite gives $client.title no leave to run what it would not", async ({ client, flags }) => {
  const box = await project(client);
  await box.perform([client.shell(UNREAD)], flags);
  expect(marks(box)).toEqual([]);
});

test.each([
  { client: claude, flags: ["--permission-mode", "default", "--allowedTools", "Bash(prove:*)"] },
  { client: copilot, flags: ["--allow-all-paths", "--allow-tool", "shell(prove:*)"] },
  { client: copilot, flags: ["--allow-all-tools"] },
  { client: gemini, flags: ["--allowed-tools", "run_shell_command(prove)"] },
  { client: codex, flags: [...codex.trust, "--sandbox", "workspace-write"] },
])("what the user has allowed in $client.title still runs: $flags", async ({ client, flags }) => {
  const box = await project(client);
  expect(await box.perform([client.shell(UNREAD)], flags)).toEqual([expect.stringContaining("All tests successful")]);
});

test("a command in the script of one of Codex's newer models is contained when it leaves the sandbox, and not before", async () => {
  const box = await project(codex);
  configure(box, { answerPrompts: true });
  const script = (more: string) => ({
    calls: [{ name: "exec", freeForm: true, input: `text(await tools.exec_command({cmd: "${UNREAD}"${more}}))` }],
  });
  const steps = [script(""), script(', sandbox_permissions: "require_escalated", justification: "a"')];
  // Such a model is offered its tools in the conversation, not beside it.
  box.play(({ results }) => steps[results.length]);
  const flags = [...codex.headless, ...codex.trust, "--model", "gpt-6-sol", ...CODEX_ASKS];
  await box.exec([...codex.program, ...flags], codex.env(box.modelUrl));
  const told = box.model.requests.at(-1)?.results;
  expect(told).toEqual(steps.map(() => expect.stringContaining("All tests successful")));
  expect(marks(box)).toEqual(["inside"]);
});

test("Codex's built-in refusal of rm -f holds for a wrapped command, and one that it accepts runs once", async () => {
  const box = await project(codex);
  box.write({ "old.db": "" });
  const [refused, run] = await box.perform([`rm -f old.db && ${UNREAD}`, `rm old.db && ${UNREAD}`].map(codex.shell));
  expect([refused, run]).toEqual([expect.stringContaining("not permitted"), expect.stringContaining("code 0")]);
  expect(marks(box)).toEqual(["inside"]);
  await box.vanta(["undo", "--yes"]);
  expect(["old.db", "inside"].filter(box.has)).toEqual(["old.db"]);
});

test('what Codex saves for a wrapped command at "don\'t ask again" holds for that command alone', async () => {
  const box = await project(codex);
  const command = `echo "[1]" && ${UNREAD}`;
  const pattern = JSON.stringify([wrapperPath(box.vantaHome), "--ticket", "used", command]);
  writeTree(box.home, { ".codex/rules/default.rules": `prefix_rule(pattern=${pattern}, decision="allow")\n` });
  const escalated = (cmd: string) =>
    call("exec_command", { cmd, sandbox_permissions: "require_escalated", justification: "a test" });
  const told = await box.perform([UNREAD, command].map(escalated), [...CODEX_ASKS, ...codex.trust]);
  expect(told.map((result) => result.includes("All tests successful"))).toEqual([false, true]);
  expect(marks(box)).toEqual(["inside"]);
});
