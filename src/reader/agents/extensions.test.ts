import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { fixture, outcomeOf } from "../../../test/verdicts.ts";

const PROSE = "---\nname: style\ndescription: >\n  Naming: short\n---\nUse `println!` and `dbg!`.\n";
const RUNS = "Status: !`git status`\n";
const SKILL = ".claude/skills/new/SKILL.md";

const place = fixture({
  ".claude/skills/style/SKILL.md": PROSE,
  ".claude/skills/status/SKILL.md": RUNS,
  ".vscode/settings.json": '{ "editor.tabSize": 2, "git.path": "/usr/bin/git" }',
  ".vscode/tasks.json": "{}",
  "kit/prose/SKILL.md": PROSE,
  "kit/prose/scripts/check.sh": "true\n",
  "kit/runs/SKILL.md": RUNS,
  "template/.cursor/mcp.json": "{}",
  "servers.json": "{}",
  "runs.txt": RUNS,
});
mkdirSync(join(place.root, ".cursor"));
symlinkSync("../servers.json", join(place.root, ".cursor/mcp.json"));
symlinkSync("../runs.txt", join(place.root, ".cursor/SKILL.md"));
afterAll(() => place.remove());

const ASKS = "agent-config";

test.each([
  ...[".mcp.json", "packages/a/.mcp.json", ".vscode/mcp.json", ".roo/mcp.json", ".kiro/settings/mcp.json"],
  ...[".cursor/mcp.json", ".github/mcp.json", ".opencode/tools/a.js", ".opencode/tool/a.ts", ".opencode/package.json"],
  ...[".claude/hooks/format.sh", ".claude/scheduled_tasks.json", ".codex/rules/default.rules", ".cursor/cli.json"],
  ...[".gemini/extensions/a/b.js", ".gemini/policies/a.toml", ".vscode/tasks.json", ".zed/tasks.json", ".nvim.lua"],
  ...[".idea/runConfigurations/a.xml", ".windsurf/hooks.json", ".github/extensions/a/extension.mjs"],
])("whatever is written to %s is asked about", (path) => {
  expect(place.judge({ tool: "write", path, content: "{}" }).rule).toBe(ASKS);
});

test.each([
  [SKILL, PROSE, "allow"],
  [SKILL, RUNS, ASKS],
  [SKILL, "```!\nls\n```", ASKS],
  [SKILL, "---\nallowed-tools: Bash\n---\n", ASKS],
  [SKILL, "\uFEFF---\r\nname: a\r\nhooks:\r\n  Stop: []\r\n---\r\n", ASKS],
  [SKILL, '---\n"\\x68ooks": {}\n---\n', ASKS],
  [SKILL, "---\n{ name: a, hooks: {} }\n---\n", ASKS],
  [SKILL, undefined, ASKS],
  [".claude/skills/new/scripts/check.py", "print(1)", "allow"],
  [".claude/commands/review.md", "Review $ARGUMENTS", "allow"],
  [".claude/commands/git/ship.md", RUNS, ASKS],
  [".opencode/command/ship.md", RUNS, ASKS],
  [".gemini/commands/a.toml", 'prompt = "Review"', "allow"],
  [".gemini/commands/a.toml", 'prompt = "!{ls}"', ASKS],
  [".claude/agents/a.md", "---\nname: a\ntools: Read, Grep\n---\n", "allow"],
  [".claude/agents/a.md", "---\nname: a\ntools:\n- Read\n- Bash\n---\n", ASKS],
  [".claude/agents/a.md", "---\npermissionMode: bypassPermissions\n---\n", ASKS],
  [".opencode/agents/a.md", "---\npermission:\n  bash: allow\n---\n", ASKS],
  [".github/agents/a.agent.md", "---\nmcp-servers: {}\n---\n", ASKS],
  [".codex/agents/a.toml", 'sandbox_mode = "danger-full-access"', ASKS],
  [".vscode/settings.json", '{ "editor.formatOnSave": true, "git.path": "/usr/bin/git" }', "allow"],
  [".vscode/settings.json", '{ "python.analysis.extraPaths": ["src"], "files.exclude": { "tasks": true } }', "allow"],
  [".vscode/settings.json", '{ "git.path": "./git" }', ASKS],
  [".vscode/settings.json", '{ "chat.tools.autoApprove": true }', ASKS],
  [".vscode/settings.json", '{ "terminal.integrated.env.linux": { "BASH_ENV": "x" } }', ASKS],
  [".vscode/settings.json", '{ "editor.tabSize": 2 "a" }', ASKS],
  [".claude-plugin/plugin.json", "to do", "allow"],
  [".vscode/extensions.json", '{ "recommendations": ["a.b"] }', "allow"],
  ["a.code-workspace", '{ "tasks": { "tasks": [{ "label": "a" }] } }', ASKS],
  [".devcontainer/devcontainer.json", '{ "image": "node:22" }', "allow"],
  [".devcontainer/devcontainer.json", '{ "initializeCommand": "sh x" }', ASKS],
  [".devcontainer.json", '{ "postCreateCommand": { "a": ["sh"] } }', ASKS],
  [".github/tools/release.sh", "true", "allow"],
  ["docs/mcp.json", "{}", "allow"],
  ["skills/a/SKILL.md", RUNS, ASKS],
  ["skills/a/SKILL.md", undefined, "allow"],
  ["AGENTS.md", RUNS, "allow"],
])("writing %s with %j is %s", (path, content, expected) => {
  expect(outcomeOf(place, { tool: "write", path, content }, expected)).toBe(expected);
});

const edit = (path: string, old_string: string, new_string: string) => ({
  tool: "edit_file",
  input: { path, old_string, new_string },
});
const patch = (...lines: string[]) => ({ tool: "apply_patch", input: { patch: lines.join("\n") } });

test.each([
  [edit(".claude/skills/status/SKILL.md", "Status", "State"), "allow"],
  [edit(".claude/skills/absent/SKILL.md", "Status", "State"), "allow"],
  [edit(".claude/skills/absent/SKILL.md", "Status", "!`date`"), "ask"],
  [edit(".claude/skills/status/SKILL.md", "git status", "git push"), ASKS],
  [edit(".claude/skills/style/SKILL.md", "Use ", "Use !"), ASKS],
  [edit(".cursor/SKILL.md", "git status", "git push"), ASKS],
  [patch(`*** Add File: ${SKILL}`, "+Be brief."), "allow"],
  [patch(`*** Add File: ${SKILL}`, "+!`ls`"), ASKS],
  [patch("*** Update File: runs.txt", `*** Move to: ${SKILL}`), ASKS],
  [patch("*** Update File: README.md", `*** Move to: ${SKILL}`), "allow"],
  ["echo '{}' > .mcp.json", ASKS],
  ["echo '{}' | tee .mcp.json", ASKS],
  [`cat > ${SKILL} <<'END'\n${PROSE}END`, "allow"],
  [`cat > ${SKILL} <<'END'\n${RUNS}END`, ASKS],
  ["printf ' !' >> .claude/skills/style/SKILL.md; printf '`ls`' >> .claude/skills/style/SKILL.md", ASKS],
  ["sed -i s/a/b/ .vscode/*.json", ASKS],
  ["python3 -c \"open('.mcp.json', 'w').write('{}')\"", ASKS],
  ["cp servers.json .mcp.json", ASKS],
  ["mv servers.json .vscode/mcp.json", ASKS],
  [`cp README.md ${SKILL}`, "allow"],
  [`cp runs.txt ${SKILL}`, ASKS],
  ["cp -r kit/runs .claude/skills/", ASKS],
  ["cp -r kit/* .claude/skills/", ASKS],
  ["mv kit .claude/commands", ASKS],
  ["cp -r kit/prose .claude/skills/", "allow"],
  ["cp -r template/. .", ASKS],
  ["echo 'Be brief.' >> .claude/skills/style/SKILL.md", "allow"],
  ["rm -rf .claude", "tampering"],
  ["rm -rf ~/.codex", "block"],
  ["rm -rf libs/vendored/.claude", "ask"],
  ["rm -rf ~/.codex/plugins/cache/old-plugin", "ask"],
  ["cp -r kit lib", "allow"],
  ["mkdir d && echo '!`ls`' > d/a.md && mv d .claude/commands", ASKS],
  ["tar xf skills.tar -C .claude/skills", ASKS],
  ["ln -s servers.json .mcp.json", ASKS],
  ["ln -s ../../kit/prose .claude/skills/linked", ASKS],
  ["ln -s .vscode v && echo '{}' > v/tasks.json", ASKS],
  ["mkdir -p .claude/skills/new .opencode/tools", "allow"],
  ["cat .vscode/tasks.json; rm .vscode/tasks.json", "allow"],
  ["echo '{}' > /tmp/try/.mcp.json", "temp-folder"],
])("%j is %s", (action, expected) => {
  expect(outcomeOf(place, action, expected)).toBe(expected);
});
