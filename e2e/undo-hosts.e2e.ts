// A person says no at the real client's prompt, or presses Esc, and then edits by hand. The edit outlives the undo.
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { writeTree } from "../test/scratch.ts";
import { call, claude, codex } from "./hosts/clients.ts";
import { EVENTUALLY, guarded } from "./hosts/session.ts";

type Box = Awaited<ReturnType<typeof guarded>>;
type Terminal = ReturnType<Box["open"]>;

const GENERATOR = "npm test";
const FILES = {
  "package.json": '{ "scripts": { "test": "node --test" } }\n',
  "slow.test.js":
    'require("node:fs").writeFileSync("made.txt", "half");\nsetInterval(() => console.log("still at work"), 5);\n',
  "notes.txt": "first\n",
};
const DECLINED = `echo agent > notes.txt; ${GENERATOR}`;

async function editByHandAndUndo(box: Box) {
  box.write({ "notes.txt": "by hand\n", "mine.txt": "by hand\n" });
  const { stdout, stderr } = await box.vanta(["undo", "turn", "--yes", "--json"]);
  expect(stderr).toBe("");
  // Codex lets a command run on after Esc, so what changes from then on is listed as uncertain.
  expect(JSON.parse(stdout).uncovered.filter((sentence) => !/^(notes|mine)\.txt \(uncertain/.test(sentence))).toEqual(
    [],
  );
  expect(["notes.txt", "mine.txt"].map(box.read)).toEqual(["by hand\n", "by hand\n"]);
  expect(["written.txt", "made.txt"].filter(box.has)).toEqual([]);
}

describe.each([
  {
    client: claude,
    trust: (box: Box) => ({
      ".claude.json": JSON.stringify({
        hasCompletedOnboarding: true,
        projects: { [box.root]: { hasTrustDialogAccepted: true } },
      }),
    }),
    flags: ["go", "--permission-mode", "acceptEdits"],
    asked: (command: string) => claude.shell(command),
    greet: async (_: Terminal) => {},
    question: /Do you want to proceed/,
  },
  {
    client: codex,
    trust: (box: Box) => ({
      ".codex/config.toml": `${codex.files(box.modelUrl)[".codex/config.toml"]}[projects."${box.root}"]\ntrust_level = "trusted"\n`,
    }),
    flags: ["go", "--sandbox", "workspace-write", "--ask-for-approval", "on-request", ...codex.trust],
    asked: (cmd: string) =>
      call("exec_command", { cmd, sandbox_permissions: "require_escalated", justification: "a test" }),
    greet: (terminal: Terminal) => terminal.choose(/Use existing model/, "2"),
    question: /Would you like to run/,
  },
])("in $client.title", ({ client, trust, flags, asked, greet, question }) => {
  async function open(command: string) {
    const box = await guarded(client);
    box.write(FILES);
    writeTree(box.home, trust(box));
    const terminal = box.open([client.write(join(box.root, "written.txt"), "agent"), asked(command)], flags);
    await greet(terminal);
    return { box, terminal };
  }

  test("an edit after a declined prompt stays", async () => {
    const { box, terminal } = await open(DECLINED);
    await terminal.choose(question, "Escape");
    expect(box.has("written.txt")).toBe(true);
    await editByHandAndUndo(box);
  });

  test("an edit after Esc stays, and what the command did before goes", async () => {
    const { box, terminal } = await open(GENERATOR);
    await terminal.choose(question, "1");
    await vi.waitUntil(() => box.has("made.txt"), EVENTUALLY);
    await terminal.press("Escape");
    await vi.waitFor(() => expect(terminal.screen()).toMatch(/interrupted/i), EVENTUALLY);
    await editByHandAndUndo(box);
  });
});

// On the island the kernel and the client are in two user namespaces, so neither sees the other's working folder.
test("what a command of Codex wrote long before its end is undone", async () => {
  const box = await guarded(codex);
  box.write({ "t/a.t": 'open(my $file, ">", "early.txt"); print "1..1\\nok 1\\n";\n' });
  await box.perform([call("exec_command", { cmd: "prove t && sleep 6", yield_time_ms: 30_000 })]);
  expect(box.has("early.txt")).toBe(true);
  expect(await box.vanta(["undo", "turn", "--yes"])).toMatchObject({ code: 0 });
  expect(box.has("early.txt")).toBe(false);
});
