import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cli, run, scratch, writeTree } from "../../test/scratch.ts";
import { completionsIn } from "./completion.ts";

test.each([
  ["loops ", "list add run pause resume kill clear"],
  ["loops run tests --", "--once --wait --max-steps --permission-mode --help"],
  ["loops add goal --agent ", "vanta claude codex"],
  ["loops add goal --check ", ""],
  ["loops kill ", ""],
  ["sandbox allow git ", "history settings"],
  ["audit export ", "on off"],
  ["install claude --yes co", "codex copilot"],
  ["install --preset ", "own-branch"],
  ["undo --ke", "--keep-later"],
  ["agent --permission-mode ", "default auto"],
  ["exec -- git --", ""],
])("vanta %s goes on with: %s", async (line, expected) => {
  const [verb, ...words] = line.split(" ");
  const current = words.pop();
  const { help } = await import(`./verbs/${verb}.ts`);
  const choices = new Set(completionsIn(verb, help, words, current));
  expect([...choices].filter((each) => each.startsWith(current)).join(" ")).toBe(expected);
});

const box = scratch();
afterAll(() => box.remove());
writeTree(box.base, { "bin/vanta": `#!/bin/sh\nexec "${process.execPath}" "${cli}" "$@"\n` });
chmodSync(join(box.base, "bin/vanta"), 0o755);
const env = { ...box.env, PATH: `${box.base}/bin:${box.env.PATH}` };

test.each([
  [
    "bash",
    'eval "$(vanta completions bash)"; COMP_WORDS=(vanta audit export ""); COMP_CWORD=3; _vanta; echo $COMPREPLY ${COMPREPLY[1]}',
  ],
  [
    "zsh",
    'compdef() :; compadd() echo $choices; eval "$(vanta completions zsh)"; words=(vanta audit export ""); CURRENT=4; _vanta',
  ],
])("the script for %s offers what the help gives", async (shell, script) => {
  expect(await run(shell, ["-c", script], { env })).toEqual({ code: 0, stdout: "on off\n", stderr: "" });
});

test.each([
  ["audit --folow", "there is no flag --folow; did you mean --follow?"],
  ["status --jsno", "there is no flag --jsno; did you mean --json?"],
  ["goals --jsno", "there is no flag --jsno; did you mean --json?"],
  ["assess --bacth", "there is no flag --bacth; did you mean --batch?"],
  ["permissions allow --comand ls", "there is no flag --comand; did you mean --command?"],
  ["exec --wiat -- true", "there is no flag --wiat; did you mean --wait?"],
  ["--mode=auto", "there is no flag --mode; did you mean --permission-mode?"],
  ["pause --everything", "there is no flag --everything; the flags here are --project, --session, --note, --json"],
  ["audit --since", "--since needs a value"],
  ["audit --grep --json", "--grep needs a value"],
  ["audit --json=yes", "--json takes no value"],
  ["aprovals", 'there is no verb "aprovals"; did you mean approvals?'],
])("vanta %s says: %s", async (words, message) => {
  expect(await box.vanta(words.split(" "))).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
});
