import { expect, test } from "vitest";
import { cockpits, eventually, press, textOf } from "./cockpit.ts";

const start = cockpits();

async function startActivity(files?: Record<string, string>) {
  const cockpit = await start(files);
  const { page, kernel } = cockpit;
  const rows = page.getByRole("list", { name: "Log" }).getByRole("listitem");
  const gate = (command: string, options = {}) => kernel.agent.gate({ command }, { agent: "claude", ...options });
  const addRule = (action: string, command: string) =>
    kernel.operator.post("/api/policy/rules", { rules: [{ action, command }] });
  return { ...cockpit, rows, gate, addRule, row: (text: string) => rows.filter({ hasText: text }) };
}

test("the chart, the filters and Try show the gate's decision, and each action counts once", async () => {
  const { page, go, kernel, rows, gate, addRule } = await startActivity();
  await addRule("deny", "npm test");
  for (let tries = 0; tries < 3; tries++) await gate("npm test");
  await gate("cat ../notes.txt", { mode: "auto" });
  await kernel.agent.assess("git push origin main");
  for (let tries = 0; tries < 3; tries++) await gate("git push origin main");
  await kernel.operator.answer(1, "approve");
  await gate("git push origin main");

  await go("Activity");
  const chart = page.getByRole("region", { name: "Decisions over time" });
  await textOf(chart).toMatch(/Allowed 1\s+Asked 1\s+Refused 3/);
  await textOf(page.getByRole("region", { name: "Commonest causes" })).toMatch(/Pushing to a remote\s+1$/);
  await textOf(rows.filter({ hasText: "git push" }).locator(".badge")).toBe("Approved\nAsked\nAssessed");
  await press(chart, "Refused 3");
  await textOf(rows.locator("code")).toBe("npm test\nnpm test\nnpm test");

  await rows.locator("code").first().click();
  await press(page, "Try it against today's policy");
  await textOf(page.getByRole("region", { name: "Decision" })).toMatch(/^Refuse\s+It would be refused/);
});

test("a cause says what it means, finds its prompts, and offers what would have spared them", async () => {
  const { page, go, kernel, rows, gate, addRule } = await startActivity();
  await addRule("ask", "ls");
  for (const command of ["ls", "git push origin a", "git push origin b"]) await gate(command, { queue: false });
  await go("Activity");
  await page.getByRole("button", { name: "One of your own rules asks" }).click();
  await textOf(rows.locator("code")).toBe("ls");

  await page.getByRole("button", { name: "Pushing to a remote" }).click();
  const remedies = page.getByRole("region", { name: "Remedies" });
  await textOf(remedies).toMatch(/git push.*Would have spared 2 of the latest 2 prompts/s);
  await press(remedies, "Save…");
  await press(page, "Save");
  await textOf(remedies).toContain("Today's policy already spares 2 of the latest 2 prompts");
  expect((await kernel.agent.explain("git push origin c")).decision).toBe("allow");
});

test("an entry is tried again in its folder, and not at all when the log holds only part of it", async () => {
  const { page, go, kernel, row, gate } = await startActivity({ "src/a.ts": "" });
  await kernel.agent.gate({ command: "rm -rf ../.git", cwd: "src" });
  await gate(`echo ${"padding ".repeat(2000)}`);
  await go("Activity");
  await row("padding").locator("code").click();
  await textOf(row("padding")).toContain("it cannot be tried again as it was");
  await row("rm -rf").locator("code").click();
  await press(page, "Try it against today's policy");
  expect(await page.getByLabel("In the folder").inputValue()).toMatch(/\/src$/);
  await textOf(page.getByRole("region", { name: "Decision" })).toMatch(/^Block/);
});

test("a click on a value filters, with a count, and Back and a reload keep the filters", async () => {
  const { page, go, rows, row, gate } = await startActivity();
  await gate("echo one", { session: "first" });
  await gate("echo two", { session: "second" });
  await gate("echo three", { agent: "codex" });
  const shows = async (count: string, ...commands: string[]) => {
    await page.getByText(count, { exact: true }).waitFor();
    await textOf(rows.locator(".what")).toBe(commands.join("\n"));
  };
  await go("Activity");
  await press(row("echo one"), "claude");
  await shows("2 entries", "echo two", "echo one");
  await row("echo two").locator("code").click();
  await press(row("echo two"), "second");
  await shows("1 entry", "echo two");
  await page.reload();
  await shows("1 entry", "echo two");
  await go("Goals");
  await page.goBack();
  await page.goBack();
  await shows("2 entries", "echo two", "echo one");
  await page.getByRole("searchbox").fill("one");
  await shows("1 entry", "echo one");
  await eventually(() => new URL(page.url()).search).toBe("?agent=claude&q=one");
});

test("a forged line is marked, and a broken chain shows in every view", async () => {
  const { page, go, box, rows, gate } = await startActivity();
  for (const word of ["one", "two", "three"]) await gate(`echo ${word}`);
  await go("Activity");
  await page.getByText("Chain intact").waitFor();
  box.write({ ".vanta/events.jsonl": box.read(".vanta/events.jsonl").replace("echo two", "echo 2wo") });
  await page.getByRole("searchbox").fill("echo");
  await page.getByText("Chain broken").waitFor();
  await textOf(rows.filter({ hasText: "Fails its check" }).locator("code")).toBe("echo 2wo");
  await go("Goals");
  await page.getByRole("link", { name: "The log of project fails its check" }).waitFor();
});

test("what auto mode allowed on the strength of undo has a filter", async () => {
  const { page, go, rows, gate } = await startActivity({ "docs/a.md": "a\n" });
  for (const command of ["rm -r docs", "cat ../notes.txt"]) await gate(command, { mode: "auto" });
  await go("Activity");
  await press(page, "Relied on undo");
  await textOf(rows.locator("code")).toBe("rm -r docs");
});
