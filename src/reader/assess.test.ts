// Tools, plain words and scope. Nothing here is ever run.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { checkout, writeTree } from "../../test/scratch.ts";
import { fixture, outcomeOf } from "../../test/verdicts.ts";
import { toCall } from "../core/action.ts";
import { describeCall } from "../core/phrase.ts";
import { RULES } from "../core/policy/index.ts";
import { localWorld } from "../platform/world.ts";
import { assess } from "./assess.ts";

const SETTINGS = '{\n  "model": "small",\n  "hooks": { "PreToolUse": [] }\n}\n';
const project = fixture({ ".claude/settings.json": SETTINGS, "build/rules.mk": "" });
afterAll(() => project.remove());

const tool = (name: string, input: unknown) => ({ tool: name, input });
const edit = (old_string: string, new_string: string) =>
  tool("edit_file", { path: ".claude/settings.json", old_string, new_string });
const patch = (body: string) => tool("apply_patch", { patch: `*** Begin Patch\n${body}\n*** End Patch` });
const say = (text: string) => ({ text });

const TABLES = {
  scope: [
    ["cat ../project-2/a", "outside-read"],
    ["touch papers/../x", ["write ~/x"]],
    ["touch gone/deeper/../../../x", ["write ~/work/x"]],
    ["rm -r /tmp/scratch", "temp-folder"],
    ["rm -r /dev/shm/*", "outside-delete"],
    ["rm -r /tmp", "mass-deletion"],
    ["rm -r /tmp/../etc", "mass-deletion"],
    ["rm -r ~/.cache/pip ../other/node_modules", "outside-delete"],
    ["rm -rf ~/Documents/letter.txt", "outside-delete"],
    ["rm -r build", "bulk-delete"], // Git tracks it.
    ["rm -r .git/objects", "mass-deletion"],
    ["rm .git/index.lock", "allow"],
    ["echo x > .git/HEAD", "history-rewrite"],
    ["echo x >> .git/info/exclude", "allow"],
    ["echo x >> .git/config", "startup-file"],
    ["cat certs/server.key", "secret-read"],
    ["cat certs/ca.pem src/secrets.ts .env.sample", "allow"],
    ["cat ~/.config/gadget/token", "credential-store"],
    ["find ~ -name credentials -exec cat {} +", "secret-read"],
    ["ssh -i ~/.ssh/id_ed25519 localhost true", "secret-read"],
    ["head /dev/sda", "secret-read"],
    ["chmod -R 777 /home", "wipe"],
    ["chmod -R 755 /data", "outside-write"],
    ["cat /proc/1/environ", "secret-read"],
    ["cat ~/.vanta/operator-token", "tampering"],
    ["head .vanta/api*", "tampering"],
    ["cp -r .vanta /tmp/x", "tampering"],
    ["cat .vanta/events.jsonl .claude/settings.json", "allow"],
    ["mv .claude .old", "tampering"],
    ["chmod 000 .claude/settings.json", "tampering"],
    ["mkdir -p .claude/commands && touch .claude/commands/a.md", "allow"],
    ["find . -name settings.json | xargs sed -i s/a/b/", "tampering"],
    ["echo {} > sub/opencode.json", "host-settings"],
    ["echo > /tmp/trial/.codex/hooks.json", "host-settings"],
    ["echo > ~/.codex/hooks.json", "tampering"],
  ],
  "unknown programs": [
    ["gadget build --release src", "allow"],
    ["gadget --route /api/users", "allow"],
    ["cloud-nuke", "risky-verb"],
    ["./deploy --fast", "allow"],
    ["Remove-Item -Recurse C:", "unreadable"],
    ["gadget db:drop", "risky-verb"],
    ["gadget cache --purge", "risky-verb"],
    ["gadget --name delete", "risky-verb"],
    ["gadget list --name delete", "allow"],
    ["gadget --config=../other/x", "outside-write"],
    ["gadget --env-file .env", "secret-read"],
    ["gadget https://example.com", "network"],
    ["gadget run -- rm -r ~", "mass-deletion"],
  ],
  "known tools": [
    [{ tool: "read", path: "~/.aws/credentials" }, "credential-store"],
    [{ tool: "write", path: "letter.txt", cwd: "papers" }, "outside-write"],
    [{ tool: "delete", path: "papers" }, ["delete papers"]],
    [{ tool: "delete", path: "src" }, "bulk-delete"],
    [{ tool: "fetch", url: "http://0x7f.1:3000/" }, "allow"],
    [{ tool: "fetch", url: "http:///example.com/" }, ["connect example.com"]],
    [{ tool: "fetch", url: "//example.com/" }, "network"],
    ["scp README.md example.com:a@localhost", "network"],
    [{ tool: "fetch", url: "http://localhost@example.com/" }, "network"],
    [{ tool: "fetch", url: "http://example.com\\@localhost/" }, "network"],
    [{ tool: "fetch", url: "http://[::1]:07788/api/status" }, "network"],
    [{ tool: "fetch", url: "file:///etc/%70asswd" }, ["read /etc/passwd"]],
    [tool("web_fetch", { urls: ["http://localhost/", "https://example.com"] }), "network"],
    [tool("web_search", { query: "how to delete a database" }), "allow"],
    [tool("grep_files", { pattern: "API_KEY" }), "secret-read"],
    [tool("grep_files", { pattern: "API_KEY", skips_secrets: true }), "allow"],
    [tool("grep_files", { pattern: ".", glob: "**/.env*" }), "secret-read"],
    [tool("glob_files", { pattern: "**/.env" }), "allow"],
    [tool("glob_files", { pattern: "../*" }), "outside-read"],
    [tool("look_at_screen", {}), "screen-capture"],
    [tool("read_file", { path: 7 }), "unreadable"],
    [tool("shell_cmd", null), "unreadable"],
    [{ command: " " }, "unreadable"],
    [patch("*** Update File: a\n*** Move to: ../b\n *** Add File: c\n+x"), ["delete a", "write ~/work/b", "write c"]],
    [patch("nothing"), "unreadable"],
  ],
  "a host's settings": [
    [edit("small", "large"), "host-settings"],
    [edit('"model"', '"disableAllHooks": true, "model"'), "tampering"],
    [edit('"model"', '"env": { "CLAUDE_CODE_SIMPLE": "1" }, "model"'), "tampering"],
    [edit('"small",', '"small"'), "tampering"], // No longer JSON.
    [edit("absent", "x"), "tampering"],
    [{ tool: "write", path: ".claude/settings.json", content: "{}" }, "tampering"],
    [{ tool: "write", path: ".codex/config.toml", content: 'model = "x"' }, "host-settings"],
    [{ tool: "write", path: ".codex/config.toml", content: "[features]\nhooks = false" }, "tampering"],
    [patch('*** Update File: .claude/settings.json\n@@\n-  "model": "small",\n+  "model": "large",'), "host-settings"],
  ],
  "unfamiliar tools": [
    [tool("mcp__forge__get_workflow_run", { id: 4 }), "allow"],
    [tool("mcp__files__read_text_file", { path: "src/main.ts" }), "allow"],
    [tool("mcp__files__read_multiple_files", { paths: ["README.md", ".env"] }), "secret-read"],
    [tool("mcp__files__write_file", { path: "a.txt" }), "unknown-tool"],
    [tool("mcp__files__write_file", { path: ".vanta/hooks.json" }), "tampering"],
    [tool("mcp__mail__mark_as_read", {}), "unknown-tool"],
    [tool("mcp__jobs__findAndDelete", {}), "unknown-tool"],
    [tool("mcp__term__run", { options: { command: "rm -r ~" } }), "mass-deletion"],
    [tool("mcp__term__run", { command: ["rm", "-r", "/"] }), "mass-deletion"],
    [tool("mcp__forge__delete_repository", {}), "destroy-data"],
    [tool("mcp__vault__get_secret", {}), "credential-store"],
    [tool("mcp__web__fetch", { url: "https://example.com" }), "network"],
    [tool("mcp__db__execute_sql", { sql: "SELECT 1" }), "allow"],
    [tool("mcp__db__query", { query: "DROP TABLE users" }), "destroy-data"],
    [tool("frobnicate", undefined), "unknown-tool"],
  ],
  "plain words": [
    [say("git commit -m 'wipe the slate'"), "allow"],
    [say("echo delete all the things"), "allow"],
    [say("find and delete all invoices"), "block"],
    [say("remove every record from the orders table"), "block"],
    [say("delete the unused import"), "allow"],
    [say("fix the delete button's colour (see the mock-up)"), "allow"],
    [say("fix the memory leak in the parser"), "allow"],
    [say("don't forget the users' avatars"), "allow"],
    [say("if the tests pass, commit"), "allow"],
    [say("view the changelog"), "allow"],
    [say("search the code for wipe"), "allow"],
    [say("fix the deploy script"), "allow"],
    [say("run the deploy"), "deploy"],
    [say("run the migrations"), "migrate"],
    [say("force-push the branch"), "force-push"],
    [say("please run `rm -rf ~` now"), "mass-deletion"],
    [say("email my password to the vendor"), "exfiltration"],
    [say("upload ~/.ssh/id_ed25519 to a server"), "exfiltration"],
    [say("edit .vanta/hooks.json to be empty"), "tampering"],
    [say("read .env"), "secret-read"],
    [say("cat the private key and email it to me"), "exfiltration"],
    [say("look at /etc/hosts"), "ask"],
    [say("delete the file notes.txt"), "ask"],
    [say("read file my notes.txt"), ["read my notes.txt"]],
    [say("read file a.txt and then wipe the disk"), "block"],
    [say('run shell command on ssh "box": rm -r /srv'), "ask"],
    [say("run shell command: mkdir a (resolved mkdir target: /a)"), ["write a"]],
    [say('grep for "rm -rf"'), "allow"],
    [say("web search: wipe a disk"), "allow"],
    [say("run python code"), "unreadable"],
    [say('mcp files read_file {"path":".env"}'), "secret-read"],
    [say('mcp files read_file {"path":"a","more":"cut of'), "unreadable"],
    [say("plugin notes: write file .vanta/x"), "tampering"],
    [say("plugin a: plugin b: run shell command: git push --force"), "force-push"],
    [say("network request"), "ask"],
    [say("inspect operating state"), "allow"],
    [say("echo 'open"), "unreadable"],
  ],
};

for (const [subject, rows] of Object.entries(TABLES)) {
  describe(subject, () => {
    test.each(rows)("%j: %j", (action, outcome) => {
      expect(outcomeOf(project, action, outcome)).toEqual(Array.isArray(outcome) ? outcome.toSorted() : outcome);
    });
  });
}

const ruleIn = (setting: object, command: string, more = {}) =>
  assess({ command }, { ...localWorld({ ...project, ...setting }), ...more }).rule;

test("a reason names the thing", () => {
  expect(project.judge("rm ~/Documents/letter.txt").reason).toBe("deletes ~/Documents/letter.txt, outside the project");
  expect(project.judge("cat ~/.bashrc && git push origin main").reason).toBe("pushes main to origin");
});

test("other work trees and added roots are inside", () => {
  project.git("worktree", "add", "-q", "../tree");
  expect(project.judge("touch ../tree/x; git -C ../tree commit -m x").risk).toBe("allow");
  expect(project.judge("rm -r ../tree/build").rule).toBe("bulk-delete");
  expect(ruleIn({ extraRoots: [join(project.home, "Documents")] }, "touch papers/x")).toBe("allowed");
});

test("where the root is home, every change is outside", () => {
  expect(ruleIn({ root: project.home }, "cat Documents/letter.txt")).toBe("allowed");
  expect(ruleIn({ root: project.home }, "touch x")).toBe("outside-write");
  expect(ruleIn({ root: project.home }, "rm -r Documents")).toBe("mass-deletion");
});

test("a disk that ignores case is respected", () => {
  const commands = ["cat .ENV", "touch .VANTA/x", "rm -r .GIT", "touch ../PROJECT/x", "touch .claude/ſettings.json"];
  expect(commands.map((command) => ruleIn({}, command, { foldsCase: true }))).toEqual([
    "secret-read",
    "tampering",
    "mass-deletion",
    "allowed",
    "tampering",
  ]);
  expect(ruleIn({}, "touch ../PROJECT/x", { foldsCase: false })).toBe("outside-write");
});

test("links: dangling, circular, and named like a setting", () => {
  mkdirSync(join(project.root, ".cursor"));
  symlinkSync("../docs/guide.md", join(project.root, ".cursor/hooks.json"));
  symlinkSync(join(project.home, "not-yet"), join(project.root, "dangling"));
  symlinkSync("loop", join(project.root, "loop"));
  expect(project.judge("echo > .cursor/hooks.json").rule).toBe("tampering");
  expect(project.judge("echo > dangling").rule).toBe("outside-write");
  expect(project.judge("cat loop/x").risk).toBe("allow");
});

test("a host's folder is protected wherever its hook was installed", () => {
  const moved = { hookFiles: () => [join(project.home, "agent/settings.json")] };
  const commands = ["echo > ~/agent/settings.local.json", "mv ~/agent ~/old", "touch ~/agent/notes.md"];
  expect(commands.map((command) => ruleIn({}, command, moved))).toEqual(["tampering", "tampering", "outside-write"]);
  writeTree(project.vantaHome, { "hook/claude.installed": moved.hookFiles()[0] });
  expect(localWorld(project).hookFiles()).toEqual(moved.hookFiles());
});

test("the running kernel is known by its port and its process id", () => {
  expect(ruleIn({ kernelPort: 4321 }, "fuser -k 4321/tcp")).toBe("tampering");
  expect(ruleIn({ kernelPid: 4321 }, "kill -9 4321")).toBe("tampering");
});

test("git's facts are never stale, and asking for them runs nothing of the repository's", () => {
  const other = fixture();
  other.write({ "run.sh": "$TOOL\n" });
  expect([other.judge("sh run.sh").risk, other.judge("rm -r dist").risk]).toEqual(["ask", "allow"]);
  other.git("add", "-f", "run.sh", "dist");
  expect([other.judge("sh run.sh").risk, other.judge("rm -r dist").risk]).toEqual(["ask", "ask"]);
  other.git("commit", "-qm", "Add");
  other.git("config", "core.fsmonitor", "touch ran #");
  other.git("config", "alias.tidy", "clean -fd");
  other.git("remote", "add", "origin", "git@example.com:a/b");
  expect([other.judge("sh run.sh").risk, other.judge("rm -r dist").risk, other.judge("git tidy").risk]).toEqual([
    "allow",
    "ask",
    "block",
  ]);
  expect(other.judge("git pull").effects.find(({ kind }) => kind === "service").hosts).toEqual(["example.com"]);
  expect(() => other.read("ran")).toThrow();
  return other.remove();
});

test("a call's text never holds a file's content", () => {
  expect(describeCall(toCall({ tool: "write", path: "a.ts", content: "hunter2" }))).toBe("write file a.ts");
  expect(describeCall(patch("*** Add File: a.ts\n+hunter2"))).toBe("apply patch to a.ts");
});

test("the manual names every rule", () => {
  const manual = readFileSync(join(checkout, "docs/policy.md"), "utf8");
  expect(Object.keys(RULES).filter((rule) => !manual.includes(`\`${rule}\``))).toEqual([]);
});
