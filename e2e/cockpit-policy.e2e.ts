import { expect, test } from "vitest";
import { claude, sessionOf } from "../test/hosts.ts";
import { cockpits, eventually, press, textOf } from "./cockpit.ts";

const start = cockpits();

test("a host reads as it does in doctor, also when a project switches its hook off", async () => {
  const { page, go, box } = await start();
  const row = page.getByRole("region", { name: "Hosts" }).getByRole("listitem").filter({ hasText: "Claude Code" });
  await box.vanta(["install", "claude", "--yes"]);
  await go("Policy");
  await textOf(row).toMatch(/Not live yet$/);
  await sessionOf(box, claude).send("tool", claude.shell("ls"));
  await textOf(row).toMatch(/last called .*Live$/s);

  box.write({ ".claude/settings.local.json": '{"disableAllHooks": true}' });
  await textOf(row).toMatch(/disableAllHooks.*What to do: .*Not guarded$/s);
  const [cause = "none"] = /disableAllHooks[^·\n]*\w/.exec(await row.innerText()) ?? [];
  expect((await box.vanta(["doctor"])).stdout).toContain(cause);
});

test("a rule that is refused says why, in its dialog, and one for some branches is saved", async () => {
  const { page, go, kernel } = await start();
  const dialog = page.getByRole("dialog");
  await go("Policy");
  await press(page, "Add a rule…");
  for (const [command, cause] of [
    ["npm test && npm publish", /^[A-Z].*a rule names one command/i],
    ["git push --force", /Block, which no rule can lift/],
  ] as const) {
    await page.getByLabel("The command").fill(command);
    await page.keyboard.press("Enter");
    await textOf(dialog.getByRole("alert")).toMatch(cause);
    expect(await dialog.getByRole("alert").innerText()).not.toMatch(/rules\.0/i);
  }

  await page.getByLabel("The command").fill("git push");
  await page.getByLabel("Only on these branches").pressSequentially("!main");
  await press(page, "Save the rule");
  await textOf(page.getByRole("region", { name: "Rules" })).toContain("git push, on any branch but main");
  const decisionOn = (branch: string) =>
    eventually(async () => (await kernel.agent.explain(`git push origin ${branch}`)).decision);
  await decisionOn("topic").toBe("allow");
  await decisionOn("main").toBe("ask");
});

test("a review for trust shows each script, and then what has changed in it", async () => {
  const { page, go, box } = await start({ "check.sh": "echo one\necho two\n" });
  box.write({ ".vanta/hooks.json": JSON.stringify({ Stop: [{ command: "sh check.sh" }] }) });
  const script = page.getByRole("figure").filter({ hasText: /^\w[\w ]* check\.sh/ });
  await go("Policy");
  await press(page, "Review and trust…");
  await textOf(script).toMatch(/echo one\s+echo two/);
  await press(page, "Trust");
  await page.getByText("Trusted", { exact: true }).waitFor();
  box.write({ "check.sh": "echo one\necho three\n" });
  await press(page, "Review and trust…");
  await textOf(script).toMatch(/^Changed.*-\s+echo two\s+\+\s+echo three/s);
});

test("the mode's hint takes the profile into account, and the preset is switched", async () => {
  const { page, go, kernel } = await start();
  const mode = page.getByRole("region", { name: "Mode" });
  await go("Policy");
  await press(page, "Auto");
  await textOf(mode).toContain("No prompt");
  await press(page.getByRole("group", { name: "Work on its own branch" }), "On");
  await eventually(async () => (await kernel.http("/api/settings")).body.autoMode.preset).toBe("own-branch");
  await page.getByLabel("Autonomy").selectOption("low");
  await textOf(mode).toContain("low autonomy, so auto mode lets nothing more through");
});

test("an approval holds just once or for the session, and Policy revokes what a session holds", async () => {
  const { page, go, kernel, card } = await start();
  const post = (body: string, wait = false) =>
    kernel.agent.gate(
      { command: `curl -d ${body} https://api.example.com` },
      { session: "s", mode: "auto", wait, queue: wait },
    );
  const first = post("first", true);
  await press(card("first"), "Approve just once");
  expect([(await first).decision, (await post("more")).decision]).toEqual(["allow", "ask"]);

  const second = post("second", true);
  await press(card("second"), "This session…");
  await press(page, "Allow for this session");
  expect([(await second).decision, (await post("more")).decision]).toEqual(["allow", "allow"]);

  await go("Policy");
  await page.getByRole("button", { name: /^Revoke allow/ }).click();
  await textOf(page.getByRole("region", { name: "Approved for a session" })).toContain("No session holds a grant");
  expect((await post("more")).decision).toBe("ask");
});

test("agents are paused and resumed, and every view says when they are or the operator is away", async () => {
  const { page, go, kernel } = await start();
  const alerts = page.getByRole("region", { name: "Alerts" });
  const decision = async () => (await kernel.agent.gate({ command: "ls" })).decision;
  await press(page, "Pause agents…");
  await page.getByLabel("Agents to pause").selectOption({ label: "project" });
  await press(page, "Pause");
  await textOf(alerts).toContain("Paused: project");
  expect(await decision()).toBe("deny");
  await go("Goals");
  await press(alerts, "Resume");
  await eventually(decision).toBe("allow");

  await kernel.operator.post("/api/away", { away: true });
  await press(alerts, "I am back");
  await eventually(() => kernel.operator.get("/api/pause")).toEqual({ pauses: [] });
});
