import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { claude, codex, configure, sessionOf } from "../../test/hosts.ts";
import { serve } from "../../test/kernel.ts";
import { type Scratch, scratch, writeTree } from "../../test/scratch.ts";
import { HOSTS } from "../hosts/index.ts";
import { withEntries } from "../hosts/setup/entries.ts";
import type { HostStatus } from "../hosts/status.ts";
import { fileOf } from "./changes.ts";
import { checkHosts } from "./doctor.ts";

describe("editing settings", () => {
  const ours = { matcher: "*", hooks: [{ command: "bash /x/vanta-hook.sh claude PreToolUse" }] };
  const wanted = { PreToolUse: ours, Stop: { hooks: [{ command: "bash /x/vanta-hook.sh claude Stop" }] } };
  const theirs = '{ "hooks": [{ "command": "./mine.sh" }] }';

  test.each([
    "{}",
    '{"model":"x"}',
    '\uFEFF{\r\n\t"model": "x"\r\n}\r\n',
    '// mine\n{\n    "url": "http://x" // why\n    /* end */\n}\n',
    '{\n  "model": "x",\n}',
    "{ // nothing yet\n}",
    `{\n  "hooks": {\n    // first\n    "PreToolUse": [${theirs} /* , */], // second\n    "Other": []\n  },\n  "z": 1\n}`,
    `{"hooks": {"Stop": [${theirs}]}, "hooks": {"PreToolUse": [${theirs}]}}`,
  ])("puts the hook into %j once, and takes it out to the byte", (before) => {
    const after = withEntries(before, wanted, {});
    expect(parse(after.trim()).hooks.PreToolUse.at(-1)).toEqual(ours);
    expect(withEntries(after, wanted, {})).toBe(after);
    expect(withEntries(after, {}, {})).toBe(before);
    if (before.includes("\r\n")) expect(after).not.toMatch(/[^\r]\n/);
  });

  test("does so for any settings, however they are indented", () => {
    const settings = fc.dictionary(
      fc.string().filter((key) => key !== "hooks"),
      fc.jsonValue({ maxDepth: 2 }),
    );
    const holds = fc.property(settings, fc.constantFrom(0, 2, 4, "\t"), (value, indent) => {
      const before = JSON.stringify(value, null, indent);
      const after = withEntries(before, wanted, {});
      expect(JSON.parse(after)).toEqual({ ...JSON.parse(before), hooks: { PreToolUse: [ours], Stop: [wanted.Stop] } });
      expect(withEntries(after, {}, {})).toBe(before);
    });
    fc.assert(holds, { seed: 7, numRuns: 100 });
  });

  test("replaces an altered or doubled hook, and keeps one that the user put beside it", () => {
    const mine = { command: "./mine.sh" };
    const before = {
      hooks: { PreToolUse: [{ matcher: "Bash", hooks: [...ours.hooks, mine] }, ours, ours], Gone: [ours] },
    };
    expect(JSON.parse(withEntries(JSON.stringify(before), { PreToolUse: ours }, {}))).toEqual({
      hooks: { PreToolUse: [{ matcher: "Bash", hooks: [mine] }, ours] },
    });
  });
});

describe("the commands", () => {
  let box: Scratch;
  beforeEach(() => {
    box = scratch();
    // No agent that this machine really has may be found.
    box.env.PATH = join(box.base, "bin");
  });
  afterEach(() => box.remove());
  const inHome = (name: string) => join(box.home, name);
  const checkOf = (name: string) => checkHosts(box.root, box.env).find((check) => check.name === name);

  test("install takes the hosts that it finds, by folder or by program", async () => {
    expect(await box.vanta(["install", "--yes"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/no agent was found/),
    });
    mkdirSync(inHome(".codex"));
    writeTree(box.base, { "bin/gemini": "" });
    const { stdout } = await box.vanta(["install", "--yes"]);
    expect(stdout).toMatch(/Codex: installed.*trust/);
    expect(Object.values(HOSTS).flatMap((host) => (existsSync(fileOf(host, box.env)) ? host.name : []))).toEqual([
      "codex",
      "gemini",
    ]);
  });

  test("nothing changes in a dry run, or without a yes, and no key is shown", async () => {
    const before = '{ "env": { "ANTHROPIC_API_KEY": "sk-ant-api03-abcdefghijklmnopqrstuvwxyz012345" } }';
    writeTree(box.home, { ".claude/settings.json": before });
    const dry = await box.vanta(["install", "claude", "--dry-run", "--auto"]);
    expect(dry).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\+.*vanta-hook\.sh/m) });
    expect(dry.stdout).not.toContain("abcdefghij");
    expect(await box.vanta(["install", "claude"])).toMatchObject({ code: 1, stderr: expect.stringContaining("--yes") });
    expect(readFileSync(inHome(".claude/settings.json"), "utf8")).toBe(before);
    expect(existsSync(box.vantaHome)).toBe(false);
  });

  test("a repeat changes nothing, and uninstall leaves no file behind", async () => {
    const texts = () => Object.values(HOSTS).map((host) => readFileSync(fileOf(host, box.env), "utf8"));
    await box.vanta(["install", ...Object.keys(HOSTS), "--yes"]);
    const first = texts();
    expect((await box.vanta(["install"])).stdout.match(/already installed/g)).toHaveLength(6);
    expect(texts()).toEqual(first);
    expect((await box.vanta(["uninstall", "--dry-run"])).stdout).toMatch(/^-.*vanta-hook\.sh/m);
    expect((await box.vanta(["uninstall", "--yes"])).stdout).not.toMatch(/^-/m);
    expect(Object.values(HOSTS).filter((host) => existsSync(fileOf(host, box.env)))).toEqual([]);
  });

  test("a repeat says how to make a hook live only until the host has called it", async () => {
    const install = async () => (await box.vanta(["install", "claude", "codex", "--yes", "--no-sandbox"])).stdout;
    await install();
    await sessionOf(box, codex).send("prompt", undefined, { prompt: "Hello" });
    expect(await install()).toMatch(
      /Claude Code: already installed. To make it live.*Codex: already installed, and live/s,
    );
  });

  test("undo's copies go only with --purge and a yes", async () => {
    writeTree(box.vantaHome, { "undo/objects/a": "a copy" });
    const isKeptBy = async (...flags: string[]) => {
      await box.vanta(["uninstall", ...flags]);
      return existsSync(join(box.vantaHome, "undo"));
    };
    for (const flags of [["--yes"], ["--purge"], ["--purge", "--yes", "--dry-run"]]) {
      expect(await isKeptBy(...flags)).toBe(true);
    }
    expect(await isKeptBy("--purge", "--yes")).toBe(false);
  });

  test.runIf(process.platform === "linux")(
    "the sandbox's wrapper is set beside the user's settings, and goes without a trace",
    async () => {
      const files = {
        ".claude/settings.json": '{\n  "env": {\n    "A": "1"\n  }\n}\n',
        ".config/opencode/opencode.jsonc": '// mine\n{ "model": "a/b" }',
      };
      const texts = () => Object.keys(files).map((name) => readFileSync(inHome(name), "utf8"));
      const wrapped = () => texts().map((text) => text.includes(`"${box.vantaHome}/hook/vanta-shell"`));
      const install = (...flags: string[]) =>
        box.vanta(["install", "claude", "opencode", "--yes", ...flags], { env: { PATH: "/usr/bin:/bin" } });
      writeTree(box.home, files);
      await install();
      expect(wrapped()).toEqual([true, true]);
      expect(checkOf("opencode")?.detail).toContain("unread code is contained");
      await install("--no-sandbox");
      expect(wrapped()).toEqual([false, false]);
      expect(checkOf("opencode")?.detail).toContain("not contained");
      await install();
      await box.vanta(["uninstall", "--yes"]);
      expect(texts()).toEqual(Object.values(files));

      writeTree(box.home, { ".config/opencode/opencode.jsonc": '{ "shell": "/bin/zsh" }' });
      expect((await install()).stdout).toContain("not contained: you have set shell yourself");
      expect(wrapped()).toEqual([true, false]);
    },
  );

  test("settings stay a link, with their mode, wherever the environment moved them", async () => {
    writeTree(box.home, { "dotfiles/claude.json": "{}\n", "it's moved/x": "" });
    chmodSync(inHome("dotfiles/claude.json"), 0o640);
    symlinkSync(inHome("dotfiles/claude.json"), inHome("it's moved/settings.json"));
    await box.vanta(["install", "claude", "--yes"], { env: { CLAUDE_CONFIG_DIR: inHome("it's moved") } });
    expect(readFileSync(inHome("dotfiles/claude.json"), "utf8")).toContain("vanta-hook.sh");
    expect(statSync(inHome("dotfiles/claude.json")).mode & 0o777).toBe(0o640);
    await box.vanta(["uninstall", "--yes"]);
    expect(lstatSync(inHome("it's moved/settings.json")).isSymbolicLink()).toBe(true);
    expect(readFileSync(inHome("dotfiles/claude.json"), "utf8")).toBe("{}\n");
  });

  test("a link to settings that do not exist yet stays a link", async () => {
    writeTree(box.home, { "dotfiles/x": "", ".claude/x": "" });
    symlinkSync("../dotfiles/claude.json", inHome(".claude/settings.json"));
    await box.vanta(["install", "claude", "--yes"]);
    expect(readFileSync(inHome("dotfiles/claude.json"), "utf8")).toContain("vanta-hook.sh");
  });

  test.each([
    ['{\n  "a": 1\n  "b": 2\n}', "line 3 is not valid JSON"],
    ['{"hooks": []}', '"hooks" must be an object'],
    [Buffer.from('{"a": "\xe9"}', "latin1"), "utf-8"],
  ])("settings that cannot be read are named, and no host is changed (%#)", async (content, cause) => {
    mkdirSync(inHome(".gemini"));
    writeFileSync(inHome(".gemini/settings.json"), content);
    const { code, stderr } = await box.vanta(["install", "claude", "gemini", "--yes"]);
    expect(code).toBe(1);
    expect(stderr).toMatch(new RegExp(`\\.gemini/settings\\.json: .*${cause}`));
    expect(existsSync(inHome(".claude"))).toBe(false);
  });

  test("comments are kept, and named where the host would skip the file for them", async () => {
    writeTree(box.home, { ".claude/settings.json": "// mine\n{}", ".gemini/settings.json": "// mine\n{}" });
    const { stdout } = await box.vanta(["install", "--yes"]);
    expect(readFileSync(inHome(".claude/settings.json"), "utf8")).toMatch(/^\/\/ mine\n/);
    expect(stdout.match(/Not guarded yet: \w+/g)).toEqual(["Not guarded yet: Claude"]);
    expect([checkOf("claude")?.state, checkOf("gemini")?.state]).toEqual(["problem", "note"]);
  });

  test("auto mode is switched on only when asked for, and the project stays untouched", async () => {
    await box.vanta(["install", "claude", "--yes"]);
    expect((await sessionOf(box, claude).tool(claude.shell("ls"))).stdout).toBe("");
    await box.vanta(["install", "claude", "--yes", "--auto"]);
    expect((await sessionOf(box, claude).tool(claude.shell("ls"))).stdout).toContain('"allow"');
    expect(existsSync(join(box.root, ".vanta"))).toBe(false);
  });

  test("doctor and the API tell installed from live", async () => {
    mkdirSync(inHome(".claude"));
    expect(checkOf("claude")).toMatchObject({ state: "note", remedy: "vanta install claude" });
    await box.vanta(["install", "claude", "--yes"]);
    configure(box);
    expect(checkOf("claude")).toMatchObject({
      state: "note",
      detail: expect.stringContaining("installed, not live yet; never heard from"),
    });

    const kernel = await serve(box);
    await sessionOf(box, claude).send("start");
    expect(checkOf("claude")).toMatchObject({ state: "ok", detail: expect.stringMatching(/live; last heard from \d/) });
    expect((await kernel.operator.get<HostStatus[]>("/api/hosts")).slice(0, 2)).toMatchObject([
      { name: "claude", installedIn: inHome(".claude/settings.json"), live: true, lastHeard: expect.any(Number) },
      { name: "codex", installedIn: null, live: false, lastHeard: null },
    ]);

    box.write({ ".claude/settings.local.json": '{"disableAllHooks": true}' });
    expect(checkOf("claude")).toMatchObject({ state: "problem", detail: expect.stringContaining("disableAllHooks") });
    const [shown] = await kernel.operator.get<HostStatus[]>("/api/hosts");
    expect(shown).toMatchObject({ state: "broken", live: false, remedy: "take that setting out" });
    expect(checkOf("claude")?.detail).toContain(shown?.detail);
    const settings = inHome(".claude/settings.json");
    writeFileSync(settings, readFileSync(settings, "utf8").replace('"*"', '"Bash"'));
    expect(checkOf("claude")).toMatchObject({ state: "problem", detail: expect.stringContaining("altered") });
  });
});
