// Set-up as a newcomer meets it, in a real terminal.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadPolicy } from "../src/settings/policy.ts";
import { scratch, writeTree } from "../test/scratch.ts";
import { claudeSession, jsonl } from "../test/transcripts.ts";
import { openTerminal } from "./agent-terminal.ts";

const PERMISSIONS = {
  allow: ["Bash(npm publish:*)", "Bash(python3:*)", "Bash(git push --force:*)"],
  deny: ["Bash(terraform:*)"],
};

function newcomer() {
  const box = scratch();
  onTestFinished(() => box.remove());
  box.git("remote", "add", "origin", "https://github.com/example/project.git");
  const commands = ["ls", "touch a", "git push origin topic", "git push origin topic", "npm publish", "git push -f"];
  const past =
    jsonl([{ type: "user", message: {}, cwd: box.root, permissionMode: "default" }]) +
    claudeSession(box.root, commands);
  writeTree(box.home, {
    ".claude/settings.json": JSON.stringify({ permissions: PERMISSIONS }),
    ".claude/projects/any/old.jsonl": claudeSession(box.root, ["rm -rf ~"]),
    ".claude/projects/any/new.jsonl": past.replaceAll(
      /"timestamp":"[^"]+"/g,
      `"timestamp":"${new Date().toISOString()}"`,
    ),
  });
  const install = (...args: string[]) => {
    const terminal = openTerminal({ box, env: {} }, ["install", ...args]);
    onTestFinished(() => void terminal.tmux("kill-server"));
    return {
      ...terminal,
      async reply(question: string, answer: string) {
        await terminal.until(new RegExp(`${question}\\? \\[[^\\]]+\\]$`));
        terminal.type(`${answer}\r`);
      },
      /** All that it printed, with each run of white space as one space. */
      async ended(code: number) {
        const [printed = ""] = (await terminal.until(/exited with/)).split(`exited with ${code}\n`).slice(0, -1);
        return { text: printed.replace(/\s+/g, " "), lines: printed.split("\n").length };
      },
    };
  };
  const inForce = () => {
    const { settings, rules } = loadPolicy(box, box.root);
    const { enabled, preset } = settings.autoMode;
    const saved = rules.map(({ action, command }) => `${action} ${command}`);
    return { enabled, preset, answerPrompts: settings.hosts.answerPrompts, saved };
  };
  return { box, install, inForce };
}

test("it tells what Vanta would have done and what each choice would spare, and saves the choices", async () => {
  const { install, inForce } = newcomer();
  const terminal = install("claude");
  await terminal.reply("Use the preset", "maybe");
  await terminal.until(/Please answer y or n/);
  await terminal.reply("Use the preset", "y");
  await terminal.reply("Take them over", "");
  await terminal.reply("Let Vanta answer them", "YES");
  await terminal.reply("Install", "");
  const { text, lines } = await terminal.ended(0);
  for (const said of [
    /Found Claude Code\. The sandbox works here/,
    /In the last 30 days your agents took 6 actions\. Vanta would have asked 2 times, and stopped 1 action: ✗ git push -f/,
    /pull requests and issues\. That would have spared 1 question\./,
    /3 rules in ~\/\.claude\/settings\.json, for all of your agents\. That would have spared 1 question\./,
    /spared up to 2 of their prompts/,
    /Auto mode is on, with the preset own-branch/,
    /Took over 2 rules .* Left out: Bash\(python3:\*\): it would allow any command\. Left out: Bash\(git push --force:\*\)/,
    /To see it work/,
  ]) {
    expect(text).toMatch(said);
  }
  expect(text).not.toContain("vanta-hook.sh");
  expect(lines).toBeLessThan(50);
  expect(inForce()).toEqual({
    enabled: true,
    preset: "own-branch",
    answerPrompts: true,
    saved: ["deny terraform", "allow npm publish"],
  });
});

test("Enter alone widens nothing but by the user's own rules, and the project's file needs a yes of its own", async () => {
  const { box, install, inForce } = newcomer();
  box.write({ ".claude/settings.local.json": '{"permissions": {"allow": ["Bash(git push:*)"]}}' });
  const terminal = install("claude", "--no-sandbox");
  await terminal.reply("Use the preset", "");
  await terminal.reply("Take them over", "n");
  await terminal.until(/settings\.local\.json/);
  for (const question of ["Take them over", "Let Vanta answer them", "Install"]) await terminal.reply(question, "");
  expect((await terminal.ended(0)).text).toContain("No sandbox: you gave --no-sandbox");
  expect(inForce()).toEqual({ enabled: true, answerPrompts: false, saved: [] });
});

test("d shows the change; after a no, or Ctrl-C, nothing has changed", async () => {
  const { box, install } = newcomer();
  const declined = install("claude", "--auto", "--preset", "own-branch", "--host-rules");
  await declined.reply("Install", "d");
  await declined.until(/^\+.*vanta-hook\.sh/m);
  await declined.reply("Install", "n");
  expect((await declined.ended(1)).text).toContain("nothing was changed");

  const interrupted = install("claude");
  await interrupted.reply("Use the preset", "y");
  await interrupted.until(/Take them over/);
  interrupted.press("C-c");
  expect((await interrupted.ended(1)).text).toContain("nothing was changed");
  expect(existsSync(box.vantaHome)).toBe(false);
  expect(readFileSync(join(box.home, ".claude/settings.json"), "utf8")).not.toContain("vanta");
});

test("a no to uninstall is a failure, so that a script does not go on to remove the package", async () => {
  const { box } = newcomer();
  await box.vanta(["install", "claude", "--yes", "--no-sandbox"]);
  const terminal = openTerminal({ box, env: {} }, ["uninstall"]);
  onTestFinished(() => void terminal.tmux("kill-server"));
  await terminal.until(/Make these changes/);
  terminal.type("n");
  expect(await terminal.until(/exited with \d/)).toMatch(/nothing was changed\nexited with 1/);
});

test("whoever left auto mode off is offered it, and keeps it off with Enter", async () => {
  const { box, install, inForce } = newcomer();
  writeTree(box.vantaHome, { "settings.json": '{"autoMode": {"enabled": false}}' });
  const terminal = install("claude", "--no-sandbox", "--host-rules");
  for (const question of ["Switch auto mode on", "Let Vanta answer them", "Install"])
    await terminal.reply(question, "");
  expect((await terminal.ended(0)).text).toMatch(/would have asked 3 times.*Auto mode stays off/);
  expect(inForce().enabled).toBe(false);
});

test("--yes asks nothing and stays short, and takes no rule of a project's file", async () => {
  const { box, install, inForce } = newcomer();
  box.write({ ".claude/settings.local.json": '{"permissions": {"allow": ["Bash(git push:*)"]}}' });
  const { text, lines } = await install("claude", "--yes").ended(0);
  expect(text).toMatch(/Auto mode is on.*vanta install --host-rules/);
  expect(lines).toBeLessThan(12);
  expect(inForce().saved).toEqual([]);
  await box.vanta(["install", "claude", "--yes", "--host-rules"]);
  expect(inForce().saved).toEqual(["deny terraform", "allow npm publish"]);
});
