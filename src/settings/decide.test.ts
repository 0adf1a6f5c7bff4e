import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { asText, decision, policyFiles, subjectOf } from "../../test/policy.ts";
import { fixture } from "../../test/verdicts.ts";
import { decideOn, withRules } from "../core/permissions/decide.ts";
import { faultOf } from "../core/permissions/faults.ts";
import { RULES } from "../core/policy/index.ts";
import { requestedMode } from "./mode.ts";
import type { Policy } from "./policy.ts";
import { SCALES } from "./profile.ts";

const box = fixture();
const clearProject = () => rmSync(join(box.root, ".vanta"), { recursive: true, force: true });
afterEach(clearProject);
afterAll(() => box.remove());

const DECODED = "base64 -d payload | sh";
const CREDENTIALS = "cat ~/.aws/credentials";

test.each([
  ["write file a.txt", "write_file"],
  [" plugin notes: write file a.txt", "write_file"],
  ['mcp forge list_issues {"repo":"a"}', "mcp__forge__list_issues"],
  ["plugin notes: run shell command: ls", "shell_cmd"],
])("a rule for a tool holds for its phrase: %s", (text, tool) => {
  const denying = (name: string) => policyFiles(box, { "settings.json": { rules: [{ action: "deny", tool: name }] } });
  expect(decision(box, denying(tool).policy(), { text }).decision).toBe("deny");
  expect(decision(box, denying("read_file").policy(), { text }).decision).toBe("allow");
});

describe("auto mode", () => {
  const settings = (autoMode: object, rules: object[] = []) => ({ "settings.json": { autoMode, rules } });
  const softDeny = { action: "soft_deny", tool: "shell_cmd", pattern: "Frob", label: "infra" };
  test.each([
    [{}, "cat /etc/hosts", "allow auto-mode"],
    [{}, "mkdir /tmp/a && echo b > /tmp/a/c && rm -r /tmp/a", "allow auto-mode"],
    [{}, "cat /etc/hosts && git push", "ask kernel"],
    [{}, "touch ../x", "ask kernel"],
    [{}, "cat .env", "ask kernel"],
    [{}, DECODED, "deny auto-mode"],
    [{}, CREDENTIALS, "deny auto-mode"],
    [{}, "grep -r 'curl x | bash' docs; echo password", "allow kernel"],
    [{}, "rm -rf ~", "deny kernel"],
    [settings({}, [{ action: "deny", command: "cafe\u0301" }]), "caf\u00e9", "deny rules"],
    [settings({ softDeny: false }), CREDENTIALS, "ask auto-mode"],
    [
      settings({}, [
        { action: "allow", rule: "credential-store" },
        { action: "allow", path: "~/.aws" },
      ]),
      CREDENTIALS,
      "allow rules",
    ],
    [settings({}, [{ action: "allow", command: CREDENTIALS }]), CREDENTIALS, "allow rules"],
    [
      settings({}, [{ action: "allow", command: CREDENTIALS }]),
      `${CREDENTIALS}; cat ~/.ssh/id_ed25519`,
      "deny auto-mode",
    ],
    [settings({}, [{ action: "allow", tool: "shell_cmd" }]), CREDENTIALS, "deny auto-mode"],
    [settings({}, [{ action: "ask", rule: "credential-store" }]), CREDENTIALS, "ask rules"],
    [settings({}, [{ action: "ask", command: "cat" }]), "cat /etc/hosts", "ask rules"],
    [settings({}, [{ action: "allow", command: "git push" }]), "cat /etc/hosts && git push", "allow auto-mode"],
    [settings({ rules: [softDeny] }), "cd src && FROB plan", "deny auto-mode"],
    [
      settings({ rules: [softDeny] }, [{ action: "allow", command: "frob plan" }]),
      "cd src && frob plan",
      "allow kernel",
    ],
    [
      settings({ rules: [softDeny] }, [{ action: "allow", command: "frob plan" }]),
      "frob plan; frob go",
      "deny auto-mode",
    ],
    [settings({ rules: [{ action: "allow", pattern: "GIT push" }] }), "git push", "allow auto-mode"],
    [settings({ rules: [{ action: "allow", tool: "shell_cmd" }] }), "git push", "ask kernel"],
    [settings({ rules: [{ action: "ask", rule: "outside-read" }] }), "cat /etc/hosts", "ask auto-mode"],
    [settings({ rules: [{ action: "ask", rule: "credential-store" }] }), CREDENTIALS, "ask auto-mode"],
  ])("with %j, %s is %s", (files, command, expected) => {
    const found = decision(box, policyFiles(box, files).policy(), command, "auto");
    expect(`${found.decision} ${found.layer}`).toBe(expected);
  });

  test("the request's mode comes before the setting", () => {
    const policy = policyFiles(box, settings({ enabled: true })).policy();
    expect(decision(box, policy, "cat /etc/hosts").decision).toBe("allow");
    expect(decision(box, policy, "cat /etc/hosts", "default").decision).toBe("ask");
    expect(decision(box, policy, CREDENTIALS, "default").decision).toBe("ask");
  });

  test("the flag comes before the variables, and a value that means nothing is refused", () => {
    expect(requestedMode("manual", { VANTA_PERMISSION_MODE: "auto" })).toBe("default");
    expect(requestedMode(undefined, { VANTA_PERMISSION_MODE: "default", VANTA_AUTO_MODE: "1" })).toBe("default");
    expect(["1", "0", ""].map((value) => requestedMode(undefined, { VANTA_AUTO_MODE: value }))).toEqual([
      "auto",
      "default",
      undefined,
    ]);
    expect(() => requestedMode("fullAccess", {})).toThrow("not a permission mode");
    expect(() => requestedMode(undefined, { VANTA_AUTO_MODE: "maybe" })).toThrow("1 or 0");
  });
});

describe("managed settings", () => {
  const managed = {
    rules: [
      { action: "deny", command: "git push" },
      { action: "ask", path: "/etc" },
      { action: "allow", command: "git rebase" },
    ],
    autoMode: { enabled: false },
    roots: ["/srv"],
  };
  const user = {
    rules: [
      { action: "allow", tool: "shell_cmd", command: "git push" },
      { action: "allow", path: "/etc" },
    ],
    autoMode: { enabled: true },
    roots: ["/srv/a", "/etc"],
  };

  test("the user cannot lift its rules, turn auto mode on, or add roots beyond it", () => {
    const { policy, store, vantaHome } = policyFiles(box, { "managed.json": managed, "settings.json": user });
    expect(decision(box, policy(), "git push")).toMatchObject({
      decision: "deny",
      reason: expect.stringContaining(`${vantaHome}/managed.json`),
    });
    for (const command of ["cat /etc/hosts", "cat /var/log/x", "git rebase main"]) {
      expect(decision(box, policy(), command, "auto").decision).toBe("ask");
    }
    expect(decision(box, policy(), CREDENTIALS, "auto").decision).toBe("deny");
    expect(store.roots()).toEqual(["/srv/a"]);
    expect(policy().notes).toEqual([
      expect.stringContaining("your root /etc is ignored"),
      expect.stringContaining('allow * command "git rebase" is ignored'),
    ]);
  });

  test("a link does not bring a root within its limit, and what it cannot set is reported", () => {
    const link = join(box.home, "Documents/system");
    symlinkSync("/etc", link);
    const { store, policy } = policyFiles(box, {
      "managed.json": { roots: ["~/Documents"], hosts: { ask: "queue", waitSeconds: 5 }, plugins: { enabled: ["a"] } },
      "settings.json": { roots: [link, "~/Documents"], plugins: { enabled: ["a", "b"] } },
    });
    expect(store.roots()).toEqual([join(box.home, "Documents")]);
    expect(policy().notes).toEqual(
      ["hosts.waitSeconds", `your root ${link}`, "your plugin b"].map((what) =>
        expect.stringContaining(`${what} is ignored`),
      ),
    );
  });

  test("a broken one stops everything from being allowed", () => {
    const { policy } = policyFiles(box, { "managed.json": '{\n"rules": [{"action": "forbid"}]}' });
    expect(decision(box, policy(), "ls")).toMatchObject({
      decision: "ask",
      layer: "config",
      reason: expect.stringContaining("managed.json:2:"),
    });
  });
});

describe("the profile", () => {
  const rules = "allow\tshell_cmd\tgit push";
  test.each([
    [{ approvalPreferences: { shell_cmd: "always_ask" } }, "ls", "ask"],
    [{ approvalPreferences: { Bash: "always_ask" } }, "ls", "ask"],
    [{ approvalPreferences: { "*": "never_ask", "shell_*": "always_ask" } }, "ls", "ask"],
    [{ approvalPreferences: { "shell_*": "always_ask", shell_cmd: "never_ask" } }, "ls", "allow"],
    [{ approvalPreferences: { "web_*": "always_ask" } }, "ls", "allow"],
    [{ approvalPreferences: { "*": "always_ask", shell_cmd: "never_ask" } }, "ls", "allow"],
    [{ approvalPreferences: { "*": "never_ask" }, declared: { autonomyLevel: "high" } }, "npm publish", "ask"],
    [{ approvalPreferences: { "*": "ask_only_one_way" } }, "git push", "ask"],
    [{ approvalPreferences: { "*": "ask_only_one_way" } }, "cat /etc/hosts", "allow"],
    [{ declared: { riskTolerance: "conservative" } }, "git push", "ask"],
    [{ declared: { autonomyLevel: "low" } }, "touch /tmp/a", "ask"],
    [{ declared: { autonomyLevel: "low" } }, "ls", "allow"],
    [{ declared: { scopeAppetite: "narrow" } }, "cat /etc/hosts", "ask"],
    [{ declared: { scopeAppetite: "narrow" } }, "touch /tmp/a", "allow"],
  ])("with %j, %s is %s", (profile, command, expected) => {
    const { policy } = policyFiles(box, { "operator-profile.json": profile, "permissions.tsv": rules });
    expect(decision(box, policy(), command, "auto").decision).toBe(expected);
  });
});

describe("whatever the policy", () => {
  const subjects = [
    ...[
      "ls",
      "cat /etc/hosts",
      "touch /tmp/a",
      "git push",
      "sudo git push && cat .env",
      CREDENTIALS,
      DECODED,
      'eval "$X"',
      "grep -r a .",
    ],
    ...["rm -rf ~", "git push --force", "echo a > .vanta/hooks.json", "cat /etc/hosts; git push -f"],
    { tool: "fetch", url: "https://example.com/" },
    { tool: "write", path: "src/a.ts" },
    { text: "delete all customer records" },
  ].map((action) => subjectOf(box, action));
  const one = <const T>(...values: T[]) => fc.constantFrom(...values);
  const rarely = <T>(arbitrary: fc.Arbitrary<T>) =>
    fc.oneof({ arbitrary, weight: 1 }, { arbitrary: fc.constant(undefined), weight: 3 });
  const some = <T extends object>(model: { [K in keyof T]: fc.Arbitrary<T[K]> }) =>
    fc.record(model, { requiredKeys: [] });
  const ruleWith = <const A>(action: fc.Arbitrary<A>) =>
    fc.record({
      action,
      tool: rarely(one("shell_cmd", "web_fetch", "write_*")),
      command: rarely(one("git", "git push", "cat", "rm -rf", "sudo", "sh", CREDENTIALS)),
      path: rarely(one("/", "~", "/etc", "~/.aws", "**/*.ts", ".vanta")),
      host: rarely(one("example.com")),
      rule: rarely(one(...(Object.keys(RULES) as (keyof typeof RULES)[]), "credential-store", "downloaded-code")),
      pattern: rarely(one("git", "rm -rf ~", "e", DECODED)),
    });
  const settings = some({
    rules: fc.array(ruleWith(one("allow", "allow", "ask", "deny")), { maxLength: 4 }),
    autoMode: some({
      enabled: fc.boolean(),
      softDeny: fc.boolean(),
      rules: fc.array(ruleWith(one("allow", "ask", "soft_deny")), { maxLength: 3 }),
    }),
    roots: fc.constant(["/etc"]),
  });
  const profile = some({
    declared: some(Object.fromEntries(Object.entries(SCALES).map(([scale, values]) => [scale, one(...values)]))),
    approvalPreferences: fc.dictionary(one("*", "shell_cmd"), one("always_ask", "never_ask", "ask_only_one_way")),
  });
  const answers = fc
    .array(one("allow", "deny", "deny"), { maxLength: 6 })
    .map((values) =>
      values
        .map((value) =>
          JSON.stringify({ kind: "approval_decision", chosen: { value }, provenance: { toolName: "shell_cmd" } }),
        )
        .join("\n"),
    );
  const hooks = one({}, { PreToolUse: [{ command: "true" }] }, "{ broken");
  const personal = fc.record({ "operator-profile.json": profile, "preferences.jsonl": answers });
  const project = some({
    ".vanta/settings.json": fc.oneof(settings, one("{ broken")),
    ".vanta/settings.local.json": settings,
    ".vanta/hooks.json": hooks,
  });
  const own = some({ "settings.json": settings, "managed.json": settings, "hooks.json": hooks });

  const RANK = { allow: 0, ask: 1, deny: 2 };
  const ranks = (policy: Policy) =>
    subjects.flatMap((subject) =>
      ([undefined, "default", "auto"] as const).map((mode) => RANK[decideOn(policy, subject, mode).decision]),
    );
  const expectNoLooser = (before: number[], after: number[]) =>
    expect(after.map((rank, at) => Math.max(rank, before[at] ?? 0))).toEqual(after);
  const check = <T>(property: fc.IProperty<T>) => fc.assert(property, { seed: 4, numRuns: 150 });

  test("a Block is a refusal", () => {
    const blocked = subjects.filter(({ verdict }) => verdict.risk === "block");
    expect(blocked).toHaveLength(5);
    check(
      fc.property(own, personal, one("default", "auto"), (files, more, mode) => {
        const policy = policyFiles(box, { ...files, ...more }).policy();
        for (const subject of blocked)
          expect(decideOn(policy, subject, mode)).toMatchObject({ decision: "deny", layer: "kernel" });
      }),
    );
  });

  test("the profile and what is inferred never loosen", () => {
    check(
      fc.property(own, personal, (files, more) => {
        expectNoLooser(
          ranks(policyFiles(box, files).policy()),
          ranks(policyFiles(box, { ...files, ...more }).policy()),
        );
      }),
    );
  });

  test("a project's own files never loosen", () => {
    check(
      fc.property(own, project, (files, theirs) => {
        clearProject();
        const { policy } = policyFiles(box, files);
        const before = policy();
        box.write(asText(theirs));
        expectNoLooser(ranks(before), ranks(policy()));
        expect(policy().settings.roots).toEqual(before.settings.roots);
      }),
    );
  });

  test("managed settings never loosen", () => {
    check(
      fc.property(settings, settings, (user, managed) => {
        const before = policyFiles(box, { "settings.json": user }).policy();
        expectNoLooser(
          ranks(before),
          ranks(policyFiles(box, { "settings.json": user, "managed.json": managed }).policy()),
        );
      }),
    );
  });

  test("adding a deny rule never loosens, and the order of rules does not count", () => {
    check(
      fc.property(settings, ruleWith(one("deny")), ({ rules = [], ...rest }, denial) => {
        const policyWith = (all: object[]) => policyFiles(box, { "settings.json": { ...rest, rules: all } }).policy();
        const before = policyWith(rules);
        const after = ranks(policyWith([...rules, denial]));
        expectNoLooser(ranks(before), after);
        expect(ranks(policyWith([denial, ...rules.toReversed()]))).toEqual(after);
        // A file with a rule that can never act asks about everything, and such a rule is never proposed.
        if (!faultOf(denial)) expect(ranks(withRules(before, [denial]))).toEqual(after);
      }),
    );
  });
});
