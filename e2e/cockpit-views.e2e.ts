import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { expect, test } from "vitest";
import { signInLink } from "../test/browser.ts";
import { cockpits, eventually, loopFiles, press, textOf } from "./cockpit.ts";

const start = cockpits();
const HOOKS = JSON.stringify({ PreToolUse: [{ matcher: "shell_cmd", command: "exit 1" }] });

test("Activity is live, searches, filters, pages and explains", async () => {
  const { page, go, kernel } = await start();
  const rows = page.getByRole("list", { name: "Log" }).getByRole("listitem");
  for (let number = 1; number <= 120; number++)
    await kernel.agent.gate({ command: `echo ${number}` }, { agent: "claude" });
  await kernel.agent.gate({ command: "git push --force" }, { agent: "codex" });
  await go("Activity");
  await page.getByText("Chain intact · 121 events").waitFor();
  await eventually(() => rows.count()).toBe(100);

  await kernel.agent.gate({ command: "git push origin main" }, { agent: "claude" });
  await textOf(rows.first()).toMatch(/Asked\s+git push origin main/);
  await textOf(page.getByRole("region", { name: "Decisions over time" })).toMatch(/Allowed 120\s+Asked 1\s+Refused 1/);
  await press(page, "Show older");
  await eventually(() => rows.count()).toBe(122);

  for (const [filter, choice] of [
    ["Outcome", "Refused"],
    ["Agent", "codex"],
  ]) {
    await page.getByLabel(filter, { exact: true }).selectOption({ label: choice });
    await textOf(rows.locator("code")).toBe("git push --force");
    await page.getByLabel(filter, { exact: true }).selectOption("");
    await eventually(() => rows.count()).toBe(100);
  }
  await page.getByLabel("Time", { exact: true }).selectOption({ label: "Last hour" });
  await page.getByLabel("Project", { exact: true }).selectOption({ label: "project" });
  await page.getByRole("region", { name: "Commonest causes" }).getByRole("button", { name: "Pushing" }).click();
  await textOf(rows.locator("code")).toBe("git push origin main");
  await page.getByRole("searchbox").fill("force");
  await press(page, "Clear the filters");
  await page.keyboard.press("/");
  await eventually(() => page.locator("input:focus").count()).toBe(1);
  await page.keyboard.type("FORCE git");
  await eventually(() => rows.count()).toBe(1);
  await rows.locator("code").click();
  await textOf(rows).toMatch(/Decided by\s+The kernel.*whatever the remote holds \(force-push, Block floor\)/s);
});

test("Activity names who answered, and a broken chain", async () => {
  const { page, go, box, ask } = await start();
  const { card, answer } = await ask("git push origin main");
  await press(card, "Deny");
  await answer;
  box.write({ ".vanta/events.jsonl": box.read(".vanta/events.jsonl").replace("origin main", "origin mein") });
  await go("Activity");
  await page.getByText("Chain broken").waitFor();
  await page.getByRole("listitem").filter({ hasText: "Denied" }).locator("code").click();
  await textOf(page.getByRole("list", { name: "Log" })).toMatch(/Decided by\s+Operator \(cockpit\)/);
});

test("Try gives the verdict as one types, and runs, queues and logs nothing", async () => {
  const { page, go, box, kernel } = await start();
  const verdict = page.getByRole("region", { name: "Decision" });
  await go("Try");
  await page.keyboard.type("touch made");
  await textOf(verdict).toMatch(/^Allow/);
  await page.keyboard.type(" && cat ../notes.txt");
  await textOf(verdict).toMatch(/^Ask.*would wait for you/s);
  await press(page, "Auto");
  await textOf(verdict).toMatch(/^Allow.*without a prompt.*Decided by\s+Auto mode/s);
  await page.getByLabel("Action").fill("git push --force");
  await textOf(verdict).toMatch(/^Block/);
  expect(existsSync(join(box.root, "made"))).toBe(false);
  expect((await kernel.agent.status()).counts).toMatchObject({ events: 0, pending_approvals: 0 });
});

test("goals are added, completed, reopened, edited and removed; loops are cleared, paused, resumed and killed", async () => {
  const { page, go, box, kernel } = await start();
  await go("Goals");
  await page.getByLabel("New goal").fill("Ship it");
  await page.keyboard.press("Enter");
  await press(page, "Complete goal 1");
  await textOf(page.getByRole("region", { name: "Done" })).toContain("Ship it");
  expect(await kernel.agent.goals()).toEqual([{ id: 1, text: "Ship it", status: "done" }]);
  await press(page, "Reopen goal 1");
  await press(page, "Edit goal 1");
  await page.getByLabel("Goal", { exact: true }).fill("Ship it today");
  await page.keyboard.press("Enter");
  await textOf(page.getByRole("region", { name: "Active" })).toContain("Ship it today");
  await press(page, "Remove goal 1");
  await press(page, "Remove");
  await eventually(() => kernel.agent.goals()).toEqual([]);

  await go("Loops");
  await page.getByText("No loops in this project").waitFor();
  box.write({ ...loopFiles("Tidy up", "stuck"), ".vanta/loops/torn.json": "{" });
  await textOf(page.getByRole("alert")).toContain("torn.json cannot be read");
  const status = () => eventually(async () => (await kernel.agent.loops())[0]?.status);
  for (const [button, after] of [
    ["Clear escalation", "active"],
    ["Pause", "paused"],
    ["Resume", "active"],
    ["Kill…", "active"],
    ["Kill", "killed"],
  ]) {
    await press(page, button);
    await status().toBe(after);
  }
  await expect(kernel.agent.steerLoop("tidy", "pause")).rejects.toThrow(/is killed/);

  await kernel.operator.post("/api/loops/add", { id: "green", goal: "Stay green", check: "true" });
  await kernel.operator.post("/api/loops/begin/green", { pid: process.pid });
  await kernel.operator.post("/api/loops/end/green", { done: true });
  await textOf(page.getByRole("article", { name: "Loop green" })).toMatch(/Done.*Last run\s+(just now|\d+ s ago)/s);
  await expect(kernel.agent.steerLoop("green", "pause")).rejects.toThrow(/is done/);
});

test("Policy changes the mode, the rules, the profile and trust", async () => {
  const { page, go, box, kernel } = await start();
  const layerOf = (command: string) =>
    eventually(async () => (await kernel.agent.gate({ command }, { queue: false })).layer);
  await go("Policy");
  await press(page, "Auto");
  await layerOf("cat ../notes.txt").toBe("auto-mode");

  await press(page, "Add a rule…");
  await page.keyboard.type("git push");
  await page.keyboard.press("Enter");
  await layerOf("git push origin main").toBe("rules");
  await page.getByRole("button", { name: "Remove the rule" }).click();
  await layerOf("git push origin main").toBe("kernel");

  const risk = () => eventually(async () => (await kernel.http("/api/policy")).body.profile.declared.riskTolerance);
  await page.getByLabel("Risk").selectOption("conservative");
  await risk().toBe("conservative");
  await press(page, "Reset…");
  await press(page, "Reset");
  await risk().toBe("balanced");

  box.write({ ".vanta/hooks.json": HOOKS });
  await page.getByText("exit 1").waitFor();
  await press(page, "Review and trust…");
  await textOf(page.getByRole("dialog")).toContain("exit 1");
  await press(page, "Trust");
  await layerOf("ls").toBe("hook");
  await press(page, "Revoke trust");
  await layerOf("ls").toBe("kernel");
});

test("trust is given only to what the dialog showed", async () => {
  const { page, go, box, kernel } = await start();
  box.write({ ".vanta/hooks.json": HOOKS });
  await go("Policy");
  await press(page, "Review and trust…");
  box.write({ ".vanta/hooks.json": HOOKS.replace("exit 1", "exit 22") });
  await page.getByText("exit 22").first().waitFor();
  await press(page, "Trust");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect((await kernel.http("/api/trust")).body.hooks.state).toBe("untrusted");
});

test("markup in a command, an agent's name, a goal and a loop stays text", async () => {
  const markup = `<img src=x onerror="document.title='run'"><b>bold</b></script>`;
  const { page, go, box, kernel } = await start();
  await kernel.agent.gate({ command: `git push origin main # ${markup}` }, { agent: markup });
  await kernel.agent.addGoal(markup);
  box.write(loopFiles(markup, markup));
  for (const view of ["Approvals", "Activity", "Goals", "Loops"]) {
    await go(view);
    await textOf(page.getByRole("main")).toContain(markup);
    expect(await page.locator("body :is(img, b, script)").count()).toBe(0);
  }
  expect(await page.title()).toBe("(1) Vanta");
});

test.each([
  ["light", 1360],
  ["dark", 1360],
  ["light", 360],
] as const)(
  "axe finds nothing serious, and nothing overflows, in the %s theme at %i px",
  async (colorScheme, width) => {
    const { page, go, box, kernel } = await start(undefined, { colorScheme, viewport: { width, height: 800 } });
    for (const command of [
      "git push origin main",
      `cat ../${"long".repeat(200)}\u200b`,
      "git push --force",
      "rm README.md",
    ]) {
      await kernel.agent.gate({ command }, { agent: "claude", session: "first" });
    }
    rmSync(join(box.root, "README.md"));
    await kernel.agent.post("/api/undo/done", { command: "rm README.md", agent: "claude", session: "first" });
    await kernel.agent.addGoal("Ship it");
    await kernel.operator.post("/api/away", { away: true });
    box.write({ ...loopFiles("Tidy up", "stuck"), ".vanta/hooks.json": HOOKS });

    async function check(sign: string) {
      await page.getByText(sign).filter({ visible: true }).first().waitFor();
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ preload: false })");
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${sign}: ${id} ${node.html}`))).toEqual([]);
      const tooWide = await page
        .locator("html, .scroller, dialog")
        .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).length);
      expect(tooWide, sign).toBe(0);
    }
    await check("Pushes main");
    await page.keyboard.press("j");
    await page.keyboard.press("Shift+A");
    await check("This is saved");
    await page.keyboard.press("Escape");
    await go("Activity");
    await page.getByRole("listitem").filter({ hasText: "Refused" }).locator("code").click();
    await check("Chain intact");
    await go("Try");
    await page.keyboard.type("git push --force");
    await check("It would be refused");
    for (const [view, sign] of [
      ["Sessions", "claude"],
      ["Goals", "Ship it"],
      ["Loops", "Tidy up"],
      ["Policy", "Claude Code"],
      ["Undo", "rm README.md"],
    ]) {
      await go(view);
      await check(sign);
    }
    await press(page, "Undo step 1");
    await check("# Project");
    await page.keyboard.press("Escape");
    await page.evaluate("sessionStorage.session = 'dead'");
    await page.reload();
    await check("Sign in to");
    await page.goto(await signInLink(box));
    await page.getByText("Pushes main").waitFor();
    await kernel.kill();
    await check("The kernel does not answer");
  },
);

test("a log entry that was edited into nonsense takes nothing else off the page", async () => {
  const { page, go, box, kernel, ask } = await start();
  for (const command of ["echo one", "echo two"]) await kernel.agent.gate({ command });
  box.write({
    ".vanta/events.jsonl": box.read(".vanta/events.jsonl").replace('"tool":"shell_cmd"', '"agent":1234567890'),
  });
  await go("Activity");
  await textOf(page.getByRole("list", { name: "Log" })).toMatch(/echo two.*cannot be shown/s);
  await go("Approvals");
  const { card, answer } = await ask("git push origin main");
  await press(card, "Approve");
  expect((await answer).decision).toBe("allow");
});
