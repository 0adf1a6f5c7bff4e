import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { writeTree } from "../../../test/scratch.ts";
import { fixture } from "../../../test/verdicts.ts";
import { assess } from "../../commands/assess.ts";

const project = fixture();
afterAll(() => project.remove());

const linesOf = (stdout: string) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("assess exits by the risk, and neither it nor explain nor scope writes anything", async () => {
  const before = readdirSync(project.base, { recursive: true });
  const runs = await Promise.all(
    ["ls", "git push origin main", "rm -rf ~"].map((text) => project.vanta(["assess", text, "--json"])),
  );
  expect(runs.map(({ code }) => code)).toEqual([0, 3, 2]);
  expect(JSON.parse(runs[1].stdout)).toMatchObject({
    risk: "ask",
    needs_human: true,
    reason: "pushes main to origin",
    stage: "reversibility",
    rule: "push",
  });
  await project.vanta(["explain", "touch a"]);
  await project.vanta(["scope", "a"]);
  expect(readdirSync(project.base, { recursive: true })).toEqual(before);
});

test("among bare words, options belong to the action", async () => {
  expect((await project.vanta(["assess", "rm", "-rf", "/", "--help"])).code).toBe(2);
  expect(await project.vanta(["assess", "--jsn", "ls"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("did you mean --json?"),
  });
  expect((await project.vanta(["assess"])).code).toBe(1);
  expect((await project.vanta(["assess", ""])).code).toBe(3);
});

test("paths are relative to the working folder", async () => {
  expect((await project.vanta(["assess", "cat ../README.md"], { cwd: join(project.root, "src") })).code).toBe(0);
});

test("a batch answers every line in order, and a bad line with an Ask that says why", async () => {
  const long = JSON.stringify({ command: `echo ${"é".repeat(200_000)}` });
  const input = `\uFEFF{"command":"ls"}\r\n{oops\n\n[1]\n${long}\n{"tool":"read","path":"letter.txt","cwd":"papers"}`;
  const { code, stdout } = await project.vanta(["assess", "--batch"], { input });
  expect(code).toBe(0);
  expect(linesOf(stdout).map(({ risk, reason }) => (risk === "ask" ? reason : risk))).toEqual([
    "allow",
    "the line is not JSON",
    "the line is empty",
    'an action is an object with "command", "text" or "tool"',
    "allow",
    "reads ~/Documents/letter.txt, outside the project",
  ]);
});

test("a mode adds the gate's decision, which sets the exit code", async () => {
  const ask = (text: string, mode: string) => project.vanta(["assess", "--permission-mode", mode, text]);
  const [auto, plain, bad] = await Promise.all([
    ask("cat ~/.bashrc", "auto"),
    ask("cat ~/.bashrc", "default"),
    ask("ls", "wild"),
  ]);
  expect(JSON.parse(auto.stdout)).toMatchObject({ risk: "ask", decision: "allow", layer: "auto-mode" });
  expect([auto.code, plain.code, bad.code]).toEqual([0, 3, 1]);
});

test("a root that the operator added is inside", async () => {
  const other = fixture();
  writeTree(other.vantaHome, { "settings.json": '{"roots": ["~/Documents"]}' });
  expect((await other.vanta(["assess", "touch papers/x"])).code).toBe(0);
  await other.remove();
});

test("explain names the rule that changes the outcome, and still exits by the verdict", async () => {
  const other = fixture();
  writeTree(other.vantaHome, { "permissions.tsv": "deny\tshell_cmd\tmake" });
  const { code, stdout } = await other.vanta(["explain", "run shell command: make"]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/decision: deny, by rules.*permissions\.tsv:1/)]);
  await other.remove();
});

test("explain marks the deciding part, and shows the effects and each stage", async () => {
  const { code, stdout } = await project.vanta(["explain", "ls src && git push origin main"]);
  expect(code).toBe(3);
  expect(stdout).toContain("  ls src && git push origin main\n            ^^^^^^^^^^^^^^^^^^^^\n");
  expect(stdout).toContain(`  runs ls src\n    lists ${project.root}/src\n`);
  expect(stdout).toMatch(/1\. Block floor +passed\n.*4\. Reversibility +ask: pushes main to origin \[push\]/s);
});

test.each(["assess", "explain", "scope"])("%s shows control characters escaped", async (verb) => {
  const { stdout } = await project.vanta([verb, "cat ~/\x1b[2J\x9b\u202e\r"]);
  expect(stdout).toContain("[2J");
  expect(stdout).toMatch(/^[ -~\n]+$/);
});

test("scope follows links, also to what does not exist yet", async () => {
  const answers = await Promise.all(
    ["src/new/a.ts", "papers/new.txt", ".vanta/x"].map((path) => project.vanta(["scope", path])),
  );
  expect(answers.map(({ stdout }) => JSON.parse(stdout))).toMatchObject([
    { path: "src/new/a.ts", inside_scope: true },
    { inside_scope: false, real_path: join(project.home, "Documents/new.txt") },
    { inside_scope: true, protected: true },
  ]);
});

test("the library takes text or an action, and asks about anything else", () => {
  const risks = ["git status", { tool: "delete", path: ".git" }, null].map(
    (action) => assess(action, { root: project.root }).risk,
  );
  expect(risks).toEqual(["allow", "block", "ask"]);
});
