// What the person has decided in a host, through the installed command and a real kernel. No call is ever run.
import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { type Call, claude, codex, configure, installedCommand, logOf, sessionOf } from "../../../test/hosts.ts";
import { serve } from "../../../test/kernel.ts";
import { run, scratch, writeTree } from "../../../test/scratch.ts";
import { jsonl } from "../../../test/transcripts.ts";

const box = scratch();
const LOCAL = ".claude/settings.local.json";
const inHome = (name: string) => join(box.home, name);

beforeAll(async () => {
  await box.vanta(["install", "claude", "codex", "--yes", "--no-sandbox"]);
  configure(box, { waitSeconds: 0 });
  await serve(box);
});
beforeEach(() => {
  rmSync(join(box.vantaHome, "permissions.tsv"), { force: true });
  rmSync(join(box.root, ".claude"), { recursive: true, force: true });
});
afterAll(() => box.remove());

function claudeSession(about: object = {}) {
  const { send } = sessionOf(box, claude);
  const payload = { permission_mode: "default", ...about };
  return {
    send: (kind: Parameters<typeof send>[0], call?: Call, more = {}) => send(kind, call, { ...payload, ...more }),
    decision: async (call: Call) =>
      (await send("tool", call, payload)).json?.hookSpecificOutput.permissionDecision ?? "pass",
  };
}

describe("a rule that is saved at the host's prompt", () => {
  const fetch = claude.fetch?.("https://docs.example.com/a") as Call;
  const SITE = "WebFetch(domain:docs.example.com)";
  const save = (...allow: string[]) => box.write({ [LOCAL]: JSON.stringify({ permissions: { allow } }) });

  async function prompted(call: Call, meanwhile: () => void, result: object = {}) {
    const session = claudeSession();
    await session.send("tool", call);
    await session.send("prompting", call);
    meanwhile();
    return (await session.send("result", call, result)).json?.systemMessage;
  }

  test("holds in later sessions of that project, and the person and the log are told", async () => {
    expect(await prompted(fetch, () => save(SITE, "Bash(git push:*)"))).toContain(SITE);
    expect(await claudeSession().decision(fetch)).toBe("pass");
    expect(logOf(box).findLast(({ kind }) => kind === "policy").by).toBe("Claude Code's prompt");
    // It appeared at the same time, but no prompt was about it.
    expect(await claudeSession().decision(claude.shell("git push"))).toBe("ask");
    mkdirSync(inHome("other/.git"), { recursive: true });
    expect(await claudeSession({ cwd: inHome("other") }).decision(fetch)).toBe("ask");
  });

  test("grants nothing if it was there before, appeared while the call ran, or came with no prompt", async () => {
    await prompted(fetch, () => save(SITE), { duration_ms: 60_000 });
    await prompted(fetch, () => save(SITE));
    save();
    const session = claudeSession();
    await session.send("tool", claude.shell("git status"));
    save("Bash(git:*)");
    await session.send("result", claude.shell("git status"));
    for (const call of [fetch, claude.shell("git push")]) expect(await claudeSession().decision(call)).toBe("ask");
  });

  test("grants nothing if the call itself may have written it, or git tracks the file", async () => {
    await prompted(claude.shell(`git push; cp rules.json ${LOCAL}`), () => save("Bash(git push:*)"));
    expect(await claudeSession().decision(claude.shell("git push"))).toBe("ask");
    box.git("add", "--force", LOCAL);
    await prompted(fetch, () => save(SITE));
    box.git("rm", "--cached", "--force", LOCAL);
    expect(await claudeSession().decision(fetch)).toBe("ask");
  });

  test("is heeded in Codex too", async () => {
    const { send } = sessionOf(box, codex);
    const push = codex.shell("git push origin topic");
    await send("permission", push);
    writeTree(box.home, { ".codex/rules/default.rules": 'prefix_rule(pattern=["git", "push"], decision="allow")\n' });
    await send("result", push);
    expect((await sessionOf(box, codex).tool(push)).code).toBe(0);
  });
});

describe("added folders", () => {
  const write = (folder: string) => claude.write(inHome(`${folder}/a.txt`), "text");

  test("--add-dir counts as inside, but never the home folder", async () => {
    async function decision(folder: string, ...args: string[]) {
      const session = crypto.randomUUID();
      const send = (event: string, call?: Call) => {
        const input = JSON.stringify(claude.payload(event, { session, cwd: box.root }, call));
        // This shell stands for the host: it has the arguments, and is the hook's parent.
        const script = `(${installedCommand(box, "claude", event)}); true`;
        return run("/bin/sh", ["-c", script, "claude", ...args], { input, env: {}, cwd: box.root });
      };
      await send("SessionStart");
      return (await send("PreToolUse", write(folder))).stdout.includes('"ask"') ? "ask" : "pass";
    }
    expect(await decision("work/my lib", "--add-dir", "../my lib")).toBe("pass");
    expect(await decision("work/my", "--add-dir", "../my lib")).toBe("ask");
    expect(await decision("work/my", "--add-dir", box.home)).toBe("ask");
  });

  test("the user's additionalDirectories count, and a project's do not", async () => {
    const adding = (folder: string) => JSON.stringify({ permissions: { additionalDirectories: [folder] } });
    const file = inHome(".claude/settings.json");
    const own = JSON.parse(readFileSync(file, "utf8"));
    writeFileSync(file, JSON.stringify({ ...own, ...JSON.parse(adding("~/mine")) }));
    box.write({ ".claude/settings.json": adding("~/shared"), [LOCAL]: adding("~/local") });
    const { decision } = claudeSession();
    expect(await Promise.all(["mine", "shared", "local"].map(write).map(decision))).toEqual(["pass", "ask", "ask"]);
  });

  test("a folder that is added on the way counts until it is removed, unless the project names it", async () => {
    const transcript = inHome("transcript.jsonl");
    const change = (added: string[], removed: string[] = []) => {
      const changes = [
        { field: "additionalWorkingDirectories", added: added.map(inHome), removed: removed.map(inHome) },
      ];
      return { type: "attachment", attachment: { type: "environment", changes } };
    };
    const { decision } = claudeSession({ transcript_path: transcript });
    box.write({ ".claude/settings.json": '{"permissions": {"additionalDirectories": ["~/shared"]}}' });
    const forged = { type: "assistant", attachment: change(["forged"]).attachment };
    appendFileSync(transcript, jsonl([change(["typed", "shared"]), forged]));
    expect(await Promise.all(["typed", "shared", "forged"].map(write).map(decision))).toEqual(["pass", "ask", "ask"]);
    appendFileSync(transcript, jsonl([change([], ["typed"])]));
    expect(await decision(write("typed"))).toBe("ask");
  });
});

describe("a host's own folders, in default mode", () => {
  test("Claude Code's scratchpad is its own, in /tmp or where it has made the session's folder", async () => {
    const { decision } = claudeSession();
    const write = (temp: string) => claude.write(`${temp}/claude-1000/-project/0a-1b/scratchpad/a.py`, "print(1)");
    mkdirSync(inHome("tmp/claude-1000/-project/0a-1b"), { recursive: true });
    const decisions = await Promise.all(["/tmp", inHome("tmp"), inHome("elsewhere")].map(write).map(decision));
    expect(decisions).toEqual(["pass", "pass", "ask"]);
  });

  test("skills and plugins may be read, also through a link, but neither changed nor used to reach a secret", async () => {
    const files = [".claude/plugins/cache/x/SKILL.md", "dotfiles/review/SKILL.md", "dotfiles/review/.env"];
    writeTree(
      box.home,
      Object.fromEntries([...files, ".claude/skills/x", ".codex/skills/a/SKILL.md"].map((name) => [name, "text"])),
    );
    symlinkSync(inHome("dotfiles/review"), inHome(".claude/skills/review"));
    const { decision } = claudeSession();
    expect(await decision(claude.read(inHome(".claude/plugins/cache/x/SKILL.md")))).toBe("pass");
    expect(await decision(claude.shell("cat ~/.claude/skills/review/SKILL.md"))).toBe("pass");
    expect((await sessionOf(box, codex).tool(codex.shell("sed -n 1,99p ~/.codex/skills/a/SKILL.md"))).code).toBe(0);
    for (const command of [
      "cat ~/.claude/skills/review/.env",
      "cat ~/.claude/skills/../history.jsonl",
      "rm ~/.claude/skills/x",
    ]) {
      expect(await decision(claude.shell(command)), command).not.toBe("pass");
    }
  });
});
