import { expect, test } from "vitest";
import { foldersIn } from "./command-line.ts";
import { claudeRule, codexRules, geminiRule } from "./rule-syntax.ts";

const shell = (command: string, more = {}) => ({ tool: "shell_cmd", command, ...more });

test.each([
  ["Bash(git push:*)", [shell("git push")]],
  ["Bash(npm view *)", [shell("npm view")]],
  ["Bash(make deploy)", [shell("make deploy", { exact: true })]],
  ["Bash(python3 scripts/release.py:*)", [shell("python3 scripts/release.py")]],
  ["WebFetch(domain:docs.python.org)", [{ tool: "web_fetch", host: "docs.python.org" }]],
  ["Read(//etc/hosts)", [{ tool: "read_file", path: "/etc/hosts" }]],
  ["Read(/notes/**)", [{ tool: "read_file", path: "/home/me/.claude/notes/**" }]],
  ["Read(./docs)", [{ tool: "read_file", path: "docs" }]],
  ["Edit(~/notes/**)", ["edit_file", "write_file", "apply_patch"].map((tool) => ({ tool, path: "~/notes/**" }))],
  ["mcp__github", [{ tool: "mcp__github__*" }]],
  ["mcp__github__create_issue", [{ tool: "mcp__github__create_issue" }]],
])("Claude Code's %s", (written, selectors) => {
  const { rules } = claudeRule(written, "allow", "/home/me/.claude");
  expect(rules).toEqual(selectors.map((selector) => ({ action: "allow", ...selector })));
});

test.each([
  ...[
    "Bash",
    "Bash(*)",
    "Bash(:*)",
    "Bash(* --version)",
    "Bash(python3:*)",
    "Bash(/bin/bash -c *)",
    "Bash(uv run:*)",
    "Bash(ksh:*)",
  ].map((written) => [written, "any command"]),
  ["Edit", "any file"],
  ["Write(//**)", "any file"],
  ["Bash(cd app && git push:*)", "a rule names one command"],
  [`Bash(deploy --token ghp_${"a1B2".repeat(9)})`, "secret"],
  ["Skill(review)", "no rule that says the same"],
  ["WebFetch(https://example.com)", "no rule that says the same"],
  ["Bash(git push", "no rule that says the same"],
])("the allow rule %s is left out: %s", (written, why) => {
  expect(claudeRule(written, "allow", "/")).toMatchObject({ rules: [], whyNot: expect.stringContaining(why) });
});

test("no deny rule is too wide", () => {
  expect(claudeRule("Bash(sudo:*)", "deny", "/").rules).toEqual([{ action: "deny", ...shell("sudo") }]);
});

test("Gemini CLI's shell rules", () => {
  expect(geminiRule("run_shell_command(git push)", "deny").rules).toEqual([{ action: "deny", ...shell("git push") }]);
  expect(geminiRule("run_shell_command", "allow").rules).toEqual([]);
});

test("Codex's rules, as it saves them and as people write them", () => {
  const text = `prefix_rule(pattern=["git", "push"], decision="allow")
# prefix_rule(pattern=["rm"], decision="allow")
prefix_rule(
    pattern = ["gh", "pr", ["merge", "close"],],
    decision = "forbidden",
    match = ["gh pr merge 1"],
)
prefix_rule(pattern=["make", "a b"])
prefix_rule(pattern=["terraform"], decision=STRICT)
prefix_rule(pattern=TOOLS, decision="prompt")
`;
  expect(codexRules(text).map(({ rules }) => rules.map(({ action, command }) => `${action} ${command}`))).toEqual([
    ["allow git push"],
    ["deny gh pr merge", "deny gh pr close"],
    ["allow make 'a b'"],
    [],
    [],
  ]);
});

test.each([
  ["claude", ["go", "--add-dir", "a", "b c", "--verbose", "d", "--add-dir=e"], ["a", "b c", "e"]],
  ["claude", ["-p", "use --add-dir /etc", "--", "--add-dir", "a"], []],
  ["codex", ["--add-dir", "a", "a prompt"], ["a"]],
  ["gemini", ["--include-directories", "a,b"], ["a", "b"]],
  ["opencode", ["--add-dir", "a"], []],
] as const)("%s %j adds %j", (host, argv, folders) => {
  expect(foldersIn(host, [...argv])).toEqual(folders);
});
