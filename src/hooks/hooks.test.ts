import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { asText, decision, policyFiles } from "../../test/policy.ts";
import { type Scratch, scratch, writeTree } from "../../test/scratch.ts";
import { localWorld } from "../platform/world.ts";
import { fire } from "./fire.ts";
import { scriptsOf } from "./scripts.ts";
import type { HookInput } from "./shapes.ts";
import { reviewTrust } from "./trust.ts";

let box: Scratch;
beforeEach(() => {
  box = scratch();
});
afterEach(() => box.remove());

const BEFORE: HookInput = { event: "PreToolUse", tool: "shell_cmd", args: { command: "ls" } };
const after = (ok: boolean): HookInput => ({
  event: "PostToolUse",
  tool: "edit_file",
  args: {},
  result: { ok, output: "" },
});

function withHooks(own: object = {}) {
  const { store, policy, write, vantaHome } = policyFiles(box, { "hooks.json": own });
  const done = new Set<string>();
  const review = (root = box.root) => reviewTrust(store.hooks, { home: box.home, vantaHome }, root, box.root);
  return {
    policy,
    review,
    fire: (input: HookInput, root = box.root) =>
      fire(store.hooks.inForce(root, box.root), input, { root, home: box.home, done }),
    trust: () => write({ "trusted.json": { [box.root]: review().grant } }),
  };
}

describe("PreToolUse fails closed", () => {
  test.each([
    [{ command: "echo no >&2; echo other; exit 2" }, /^no$/],
    [{ command: "echo not today; exit 1" }, /^not today$/],
    [{ command: "exit 3" }, /exit code 3/],
    [{ command: "./missing.sh" }, /exit code 127.*missing\.sh/],
    [{ args: ["./missing.sh"] }, /could not start/],
    [{ args: ["a\0b"] }, /could not start/],
    [{ command: "kill -TERM $$" }, /ended by SIGTERM/],
    [{ type: "http", url: "unused" }, /type http are not supported/],
  ])("%j", async (hook, reason) => {
    const outcome = await withHooks({ PreToolUse: [{ command: "true" }, hook, { command: "true" }] }).fire(BEFORE);
    expect(outcome.blocked).toMatch(reason);
    expect(outcome.runs).toHaveLength(2);
  });

  test("a time limit ends the hook's whole process group", async () => {
    execFileSync("mkfifo", [join(box.root, "held")]);
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const command = "trap '' TERM; sleep 1000 > held & wait";
    const outcome = withHooks({ PreToolUse: [{ command, timeoutMs: 1000 }] }).fire(BEFORE);
    // The pipe opens once the hook's child is there, and ends once that has gone.
    const held = await open(join(box.root, "held"));
    vi.advanceTimersByTime(1000);
    expect(await outcome).toMatchObject({
      blocked: expect.stringContaining("timed out after 1000 ms"),
      runs: [{ exitCode: 124 }],
    });
    expect(await held.readFile("utf8")).toBe("");
    await held.close();
  });

  test("a hook that leaves a process behind, ignores a large input or prints without end has still passed", async () => {
    const commands = ["while [ -e README.md ]; do sleep 0.1; done &", "head -c 5000000 /dev/zero"];
    const hooks = commands.map((command) => ({ command, timeoutMs: 100_000 }));
    const outcome = await withHooks({ PreToolUse: hooks }).fire({ ...BEFORE, args: "x".repeat(1e6) });
    expect(outcome.blocked).toBeUndefined();
    expect(outcome.runs[1].stdout).toHaveLength(65_536);
  });

  test("once is used up only by passing", async () => {
    const { fire } = withHooks({ PreToolUse: [{ command: "test -e ready", once: true }] });
    expect([(await fire(BEFORE)).blocked, (await fire(BEFORE)).blocked]).not.toContain(undefined);
    box.write({ ready: "" });
    expect([(await fire(BEFORE)).runs.length, (await fire(BEFORE)).runs.length]).toEqual([1, 0]);
  });
});

test("a hook reads the event on stdin, in the project's root", async () => {
  await withHooks({ PreToolUse: [{ args: ["sh", "-c", 'cat > "$VANTA_ROOT/$0"', "seen $(x)"] }] }).fire(BEFORE);
  expect(JSON.parse(box.read("seen $(x)"))).toEqual({
    ...BEFORE,
    sessionType: "interactive",
    maintenance: false,
    cwd: box.root,
  });
});

test.each<[object, HookInput, boolean]>([
  [{ matcher: "shell" }, BEFORE, true],
  [{ matcher: "*" }, BEFORE, true],
  [{ matcher: "^Shell" }, BEFORE, false],
  [{ matcher: "shell", toolNamePattern: "file" }, BEFORE, false],
  [{ inputPattern: '"command":"ls' }, BEFORE, true],
  [{ inputPattern: "rm" }, BEFORE, false],
  [{ inputPattern: "cafe\u0301" }, { ...BEFORE, args: { command: "cat caf\u00e9" } }, true],
  [{ inputPattern: "caf\u00e9" }, { ...BEFORE, args: { command: "cat cafe\u0301" } }, true],
  [{ sessionType: "one-shot" }, BEFORE, false],
  [{ sessionType: "one-shot" }, { ...BEFORE, sessionType: "one-shot" }, true],
  [{ maintenance: true }, { event: "Setup" }, false],
  [{ maintenance: true, matcher: "nothing to match" }, { event: "Setup", maintenance: true }, true],
  [{ maintenance: false }, { event: "Setup", maintenance: true }, false],
  [{ matcher: "resume" }, { event: "SessionStart", source: "startup" }, false],
  [{ promptPattern: "^fix" }, { event: "UserPromptSubmit", prompt: "explain" }, false],
  [{ onError: true }, after(true), false],
  [{ onError: true }, after(false), true],
])("the filter %j on %j: %s", async (filter, input, runs) => {
  const outcome = await withHooks({ [input.event]: [{ command: "true", ...filter }] }).fire(input);
  expect(outcome.runs).toHaveLength(runs ? 1 : 0);
});

test.each<[object, HookInput, object]>([
  [{ command: "echo lint >&2; exit 2" }, after(true), { blocked: "lint", notices: [] }],
  [{ command: "echo lint; exit 2", continueOnBlock: true }, after(true), { additionalContext: "lint", notices: [] }],
  [{ command: "exit 1" }, after(true), { notices: [expect.stringContaining("exit code 1")] }],
  [
    { command: "exit 2" },
    { event: "UserPromptSubmit", prompt: "" },
    { notices: [expect.stringContaining("exit code 2")] },
  ],
  [{ command: `echo '{"additionalContext":"go on"}'` }, { event: "Stop" }, { additionalContext: "go on", notices: [] }],
  [{ command: "echo done" }, { event: "Stop" }, { notices: [] }],
])("%j after %j", async (hook, input, expected) => {
  const { runs: _, ...outcome } = await withHooks({ [input.event]: [hook] }).fire(input);
  expect(outcome).toEqual(expected);
});

test("Setup hooks run side by side", async () => {
  const meets = (own: string, other: string) => ({
    command: `touch ${own}; until [ -e ${other} ]; do sleep 0.02; done`,
  });
  const { runs } = await withHooks({ Setup: [meets("a", "b"), meets("b", "a")] }).fire({ event: "Setup" });
  expect(runs.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
});

describe("a project's hooks", () => {
  const guarded = () => {
    box.write(
      asText({
        ".vanta/hooks.json": { PreToolUse: [{ command: "sh guard.sh >> log.txt" }] },
        "guard.sh": ". ./lib.sh\n",
        "lib.sh": "echo ran\n",
      }),
    );
    return withHooks();
  };

  test("do not run until trusted, whatever the project says, and that is reported", async () => {
    const { fire, policy } = guarded();
    box.write({ ".vanta/trust.json": '{"version":1,"project":true}' });
    expect(await fire(BEFORE)).toEqual({ runs: [], notices: [expect.stringContaining("not trusted")] });
    expect(decision(box, policy(), "ls")).toMatchObject({
      decision: "allow",
      notice: expect.stringContaining("vanta trust"),
    });
    expect(existsSync(join(box.root, "log.txt"))).toBe(false);
  });

  test.each([".vanta/hooks.json", "guard.sh", "lib.sh"])(
    "need trust again after %s changes, and all is asked till then",
    async (name) => {
      const { fire, policy, trust, review } = guarded();
      trust();
      await fire(BEFORE);
      await fire(BEFORE);
      box.write({ [name]: `${box.read(name)}\n` });
      expect(decision(box, policy(), "ls")).toMatchObject({ decision: "ask", layer: "config" });
      expect(review().view.hooks.files.filter(({ changed }) => changed)).toMatchObject([{ path: name }]);
      await fire(BEFORE);
      expect(box.read("log.txt")).toBe("ran\nran\n");
      trust();
      expect(decision(box, policy(), "ls").decision).toBe("allow");
    },
  );

  test("still guard when a script or the file itself is deleted, or the file is broken", async () => {
    const { fire, policy, trust } = guarded();
    trust();
    rmSync(join(box.root, "guard.sh"));
    expect((await fire(BEFORE)).blocked).toContain("guard.sh");
    box.write({ ".vanta/hooks.json": "{ broken" });
    expect((await fire(BEFORE)).blocked).toContain("guard.sh");
    rmSync(join(box.root, ".vanta/hooks.json"));
    expect(decision(box, policy(), "ls").layer).toBe("config");
    trust();
    expect(decision(box, policy(), "ls").decision).toBe("allow");
  });

  test("hold in another work tree, with or without a copy of the files", async () => {
    const { fire, trust } = guarded();
    trust();
    const tree = join(box.home, "work/tree");
    box.git("worktree", "add", "-q", tree);
    expect((await fire(BEFORE, tree)).runs).toMatchObject([{ exitCode: 0 }]);
    writeTree(
      tree,
      Object.fromEntries([".vanta/hooks.json", "guard.sh", "lib.sh"].map((name) => [name, box.read(name)])),
    );
    await fire(BEFORE, tree);
    expect(readFileSync(join(tree, "log.txt"), "utf8")).toBe("ran\n");
    writeTree(tree, { "lib.sh": "echo other\n" });
    expect((await fire(BEFORE, tree)).runs).toEqual([]);
  });

  test.each([
    ["./check > out.txt", ["check"]],
    ["cd tools && python3 -u lint.py data.json", ["lint.py", "tools/lint.py"]],
    ['"$VANTA_ROOT"/check', ["check"]],
    ["timeout 5 bash absent", ["absent"]],
    ["unheard-of-runner tools/lint.py", ["tools/lint.py"]],
    ['unheard-of-runner "$PROJECT_DIR"/tools/lint.py', ["tools/lint.py"]],
    ["npm run lint", ["package.json"]],
    ["cat README.md | tee -a made.js; /usr/bin/true", []],
  ])("%s is bound to %j", (command, expected) => {
    box.write({ check: "#!/bin/sh\n", "tools/lint.py": "", "tools/data.json": "" });
    chmodSync(join(box.root, "check"), 0o755);
    expect([...new Set(scriptsOf(command, localWorld(box)))].sort()).toEqual(expected);
  });

  test("stay trusted when a dependency is added, and not when a package script changes", () => {
    const manifest = (scripts: object, dependencies = {}) =>
      box.write(asText({ "package.json": { scripts, dependencies } }));
    box.write(asText({ ".vanta/hooks.json": { Stop: [{ args: ["npm", "run", "lint"] }] } }));
    manifest({ lint: "true" });
    const { trust, policy } = withHooks();
    trust();
    manifest({ lint: "true" }, { more: "1" });
    expect(policy().hooks.state).toBe("trusted");
    manifest({ lint: "false" });
    expect([policy().hooks.state, policy().halted]).toEqual(["changed", undefined]);
  });
});

test("a project's plugins are trusted as they were, file for file", () => {
  box.write({ ".vanta/plugins/a/index.js": "" });
  const { trust, review } = withHooks();
  expect(review().view.plugins.state).toBe("untrusted");
  trust();
  expect(review().view.plugins.state).toBe("trusted");
  box.write({ ".vanta/plugins/a/node_modules/b/index.js": "" });
  expect(review().view.plugins.state).toBe("changed");
});
