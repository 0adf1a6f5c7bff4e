import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, expect, test } from "vitest";
import { decision, policyFiles } from "../../test/policy.ts";
import { checkout, scratch } from "../../test/scratch.ts";
import { editJsonc } from "../platform/config.ts";

const box = scratch();
afterEach(() => rmSync(join(box.root, ".vanta"), { recursive: true, force: true }));
afterAll(() => box.remove());

test.each([
  ["settings.json", '\uFEFF// mine\r\n{\r\n  "rules": [{"action": "deny", "command": "ls",},], /* more */\r\n}\r\n'],
  ["settings.json", '{"model": "a", "rules": [{"action": "deny", "tool": "*", "pattern": "ls"}]}'],
  ["permissions.tsv", "deny\tshell_cmd\tls"],
  ["permissions.tsv", "\uFEFFaction\ttool\tpattern\r\n\r\n# mine\r\nDeny \t shell_cmd\tls\t\t\r\n"],
  ["permissions.tsv", '"deny"\t"shell_cmd"\t"ls"\r"ask"\t"read_file"\t""\r'],
])("%s as people save it: %j", (name, text) => {
  const policy = policyFiles(box, { [name]: text }).policy();
  expect([policy.problems, decision(box, policy, "ls").decision, decision(box, policy, "pwd").decision]).toEqual([
    [],
    "deny",
    "allow",
  ]);
});

test.each([
  ["settings.json", '{\n  "roots": []\n  "rules": []\n}', ":3: not valid JSON: comma expected"],
  ["settings.json", "{\n  “roots”: []\n}", ":2: not valid JSON: invalid symbol at “roots”"],
  ["settings.json", '{"rules": [\n{"action": "allow",\n"comand": "ls"}]}', ":3: rules.0.comand is not a known key"],
  ["settings.json", '{"rules": [\n{"tool": "a"}]}', ":2: rules.0.action is missing"],
  ["settings.json", '{"rules": [],\n"rules": []}', ':2: "rules" is given twice'],
  ["settings.json", '{"autoMode": {\n"enabled": "yes"}}', ":2: autoMode.enabled: Invalid type: Expected boolean"],
  ["settings.json", "[]", ":1: expected an object"],
  ["settings.json", "{\0}\0", ":1: not UTF-8"],
  ["permissions.tsv", "ask\ta\t\ndeny shell_cmd ls", ":2: separate the columns with tabs"],
  ["permissions.tsv", "forbid\tshell_cmd\t", ":1: action: Invalid type"],
  ["permissions.tsv", "allow\tshell_cmd\t\tgit push", ':1: "git push" is not one of command=…'],
  ["permissions.tsv", "allow\tshell_cmd\t\tcommand=", ":1: command: it is blank"],
  ["permissions.tsv", "deny\t\t\trule=pushing", ':1: rule: "pushing" is not a rule id'],
  ["operator-profile.json", '{"declared": {"autonomyLevel": "lots"}}', ":1: declared.autonomyLevel"],
  ["hooks.json", '{"Stop": [],\n"preToolUse": []}', ":2: preToolUse: not an event"],
  [
    "hooks.json",
    '{"PreToolUse": [\n{"matcher": "(", "command": "a"}]}',
    ":2: PreToolUse.0.matcher: not a regular expression",
  ],
  ["hooks.json", '{"PreToolUse": [\n{"hooks": [{"command": "a"}]}]}', ':2: PreToolUse.0: a hook needs a "command"'],
])("a broken %s is named with its line, and everything is asked: %j", (name, text, fault) => {
  const policy = policyFiles(box, { [name]: text }).policy();
  expect(decision(box, policy, "ls")).toMatchObject({
    decision: "ask",
    layer: "config",
    reason: expect.stringContaining(name + fault),
  });
  expect(decision(box, policy, "rm -rf ~").decision).toBe("deny");
});

test("an edit holds at once, and the last good version stays in force while the file is broken", () => {
  const { policy, write, store } = policyFiles(box);
  expect(policy()).toBe(policy());
  expect(store.settingsOf(box.root, box.root)).toBe(policy().settings);
  write({ "permissions.tsv": "deny\tshell_cmd\tls" });
  expect(decision(box, policy(), "ls").decision).toBe("deny");
  write({ "permissions.tsv": "nonsense" });
  expect(decision(box, policy(), "ls").decision).toBe("deny");
  expect(decision(box, policy(), "pwd")).toMatchObject({
    decision: "allow",
    notice: expect.stringContaining("permissions.tsv:1"),
  });
  write({ "permissions.tsv": "" });
  expect(decision(box, policy(), "ls")).toEqual({ decision: "allow", layer: "kernel", reason: expect.any(String) });
});

test("a project's settings tighten, and what would loosen is reported", () => {
  const theirs = {
    autoMode: { enabled: true },
    roots: ["/etc"],
    approvals: { expireMinutes: 0.5 },
    plugins: { enabled: ["a"], trustProjectPlugins: true },
  };
  box.write({
    ".vanta/settings.json": JSON.stringify(theirs),
    ".vanta/settings.local.json": '{"approvals": {"expireMinutes": 900}}',
  });
  const { settings, notes } = policyFiles(box).policy();
  expect(settings).toMatchObject({
    autoMode: { enabled: false },
    roots: [],
    approvals: { expireMinutes: 0.5 },
    plugins: { enabled: [] },
  });
  expect(notes).toHaveLength(3);
});

test("the operator's file may be a link, which an edit keeps, and a project's may not", () => {
  const { policy, store, vantaHome } = policyFiles(box);
  const dotfile = join(box.home, "vanta-settings.json");
  writeFileSync(dotfile, "// mine\n");
  symlinkSync(dotfile, join(vantaHome, "settings.json"));
  store.settings.prepare((text) => editJsonc(text, ["autoMode", "enabled"], true))();
  expect(readFileSync(dotfile, "utf8")).toContain("// mine");
  expect(policy().settings.autoMode.enabled).toBe(true);
  box.write({ ".vanta/keep": "" });
  symlinkSync(dotfile, join(box.root, ".vanta/settings.json"));
  expect(policy().halted).toContain("not a plain file");
});

test("where the root is the home folder, its .vanta is the operator's and no project's", () => {
  const { policy } = policyFiles(box, {}, join(box.home, ".vanta"));
  writeFileSync(join(box.home, ".vanta/hooks.json"), '{"Stop": [{"command": "true"}]}');
  expect(policy(box.home).hooks).toMatchObject({ all: [{ source: "user" }], state: "none" });
});

test("the build holds a JSON Schema for each file", () => {
  const schema = (name: string) => JSON.parse(readFileSync(join(checkout, `dist/schemas/${name}.schema.json`), "utf8"));
  expect(schema("settings").properties.rules.items.properties.rule.enum).toContain("downloaded-code");
  expect(schema("hooks").properties.PreToolUse.items.properties.timeoutMs.default).toBe(10_000);
  expect(schema("operator-profile").properties.declared.properties.autonomyLevel.enum).toContain("low");
});
