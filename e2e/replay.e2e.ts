// Replays what the real clients have just written. Whatever the model asks for here stays in the test's own folder.
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import type { Replay } from "../src/replay/replay.ts";
import { configure } from "../test/hosts.ts";
import { writeTree } from "../test/scratch.ts";
import { type Client, call, claude, codex } from "./hosts/clients.ts";
import { EVENTUALLY, guarded } from "./hosts/session.ts";
import { byResults } from "./model-server.ts";

type Box = Awaited<ReturnType<typeof guarded>>;

async function unguarded(client: Client) {
  const box = await guarded(client);
  expect((await box.vanta(["uninstall", "--yes"])).code).toBe(0);
  box.write({ "sub/a.txt": "a\n" });
  return box;
}

const replayed = async (box: Box, ...args: string[]): Promise<Replay> =>
  JSON.parse((await box.vanta(["replay", "--json", ...args])).stdout);

const headless = (box: Box, client: Client, ...flags: string[]) =>
  box.exec([...client.program, ...client.headless, ...client.bypass, ...flags], client.env(box.modelUrl));

test.each([claude, codex])("$title: what it did unguarded is judged, and a rule is proposed", async (client) => {
  const box = await unguarded(client);
  const outside = client.shell("touch ../note");
  const write = client.write(join(box.root, "written.txt"), "text");
  await box.perform([client.shell("ls"), write, outside, outside, client.shell("git push --force")]);
  expect(await replayed(box)).toMatchObject({
    sources: { [client.host]: 5 },
    projects: 1,
    modes: { default: { allowed: 2, asked: 2, blocked: 1 } },
    riskiest: [
      { risk: "block", text: "git push --force", project: box.root },
      { risk: "ask", text: "touch ../note", times: 2 },
    ],
    proposals: [{ rule: { path: join(box.root, "../note") }, spared: 2, refused: 0 }],
    leftOut: { damagedLines: 0, otherFiles: 0 },
  });
});

test.each([claude, codex])("$title: with Vanta in it, a call counts once and so does a denial", async (client) => {
  const box = await guarded(client);
  configure(box, { ask: "queue" });
  const outside = client.shell("touch ../note");
  const performed = box.perform([client.shell("ls"), outside, client.shell("touch ../note x")]);
  await box.answer("approve", "touch ../note");
  await box.answer("deny", "touch ../note x");
  await performed;
  const judged = { actions: 3, refusals: 1, proposals: [{ spared: 2, refused: 1 }] };
  expect(await replayed(box)).toMatchObject({ ...judged, sources: { log: 0 } });
  expect(await replayed(box, "--log")).toMatchObject({ ...judged, sources: { log: 3 } });
});

test("Claude Code: a sub-agent's calls count, and a fork's copies do not", async () => {
  const box = await unguarded(claude);
  const delegate = call("Agent", { prompt: "SUBTASK", description: "a task", run_in_background: false });
  const main = [claude.shell("cd sub"), claude.shell("cat ../README.md"), delegate];
  box.play((request) => {
    const isSubagent = JSON.stringify(request.body.messages[0]).includes("SUBTASK");
    return byResults(isSubagent ? [claude.shell("wc ../README.md")] : main)(request);
  });
  await headless(box, claude);
  await headless(box, claude, "--continue", "--fork-session");
  expect(await replayed(box)).toMatchObject({
    files: 3,
    modes: { default: { allowed: 3, asked: 0 } },
    leftOut: { repeats: 2 },
  });
});

test("Codex: the calls of a script count", async () => {
  const box = await unguarded(codex);
  const script = `for (const name of ["a", "b"]) await tools.exec_command({ cmd: "touch ../" + name, workdir: "sub" });
    await tools.apply_patch("*** Begin Patch\\n*** Add File: ../note\\n+text\\n*** End Patch\\n");`;
  box.play(({ results }) => (results[0] ? undefined : { calls: [{ name: "exec", freeForm: true, input: script }] }));
  await headless(box, codex, "-m", "gpt-6-sol");
  expect(await replayed(box)).toMatchObject({ modes: { default: { allowed: 2, asked: 1 } } });
});

test.each([
  {
    client: claude,
    step: claude.shell("touch ../note"),
    flags: ["go", "--permission-mode", "default"],
    settings: (box: Box) => ({
      ".claude.json": JSON.stringify({
        hasCompletedOnboarding: true,
        projects: { [box.root]: { hasTrustDialogAccepted: true } },
      }),
    }),
    question: /Do you want to proceed/,
  },
  {
    client: codex,
    step: call("exec_command", { cmd: "touch ../note", sandbox_permissions: "require_escalated", justification: "?" }),
    flags: ["go", "-m", "gpt-6-sol", "-a", "on-request", "-s", "read-only"],
    settings: (box: Box) => ({
      ".codex/config.toml": `${codex.files(box.modelUrl)[".codex/config.toml"]}[projects."${box.root}"]\ntrust_level = "trusted"\n`,
    }),
    question: /Would you like to run/,
  },
])("$client.title: a no at its own prompt is a refusal", async ({ client, step, flags, settings, question }) => {
  const box = await unguarded(client);
  writeTree(box.home, settings(box));
  await box.perform([step], []);
  expect(await replayed(box)).toMatchObject({ actions: 1, refusals: 0 });

  const terminal = box.open([step], flags);
  // The newest Codex models are offered no tools by name.
  if (client === codex) box.play(({ results }) => (results[0] ? undefined : step));
  await terminal.choose(question, "Escape");
  const report = await vi.waitUntil(async () => {
    const latest = await replayed(box);
    return latest.refusals > 0 && latest;
  }, EVENTUALLY);
  expect(report.proposals).toMatchObject([{ refused: 1, refusedExamples: [{ text: "touch ../note" }] }]);
});
