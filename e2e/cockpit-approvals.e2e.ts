import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../src/client/client.ts";
import { writeTree } from "../test/scratch.ts";
import { cockpits, eventually, isFirefox, press, serveAgain, textOf } from "./cockpit.ts";

const start = cockpits();

test("a waiting gate call is released by one click and refused by another, in any project", async () => {
  const { page, box, kernel, ask } = await start();
  const other = join(box.home, "work/billing");
  mkdirSync(other);
  const first = await ask("git status && git push origin main");
  const second = await ask("git push origin next", "codex", kernel.operator.at(other));

  expect(await first.card.innerText()).toMatch(/claude\s+in\s+project.*left.*Pushes main to origin/s);
  expect(await first.card.locator("mark").allInnerTexts()).toEqual(["git push origin main"]);
  expect(await second.card.innerText()).toMatch(/codex\s+in\s+billing/);
  expect(await page.title()).toBe("(2) Vanta");

  await press(second.card, "Deny");
  expect(await second.answer).toMatchObject({ decision: "deny", layer: "person" });
  await second.card.getByText("Denied by the operator").waitFor();
  await press(first.card, "Approve");
  expect(await first.answer).toMatchObject({ decision: "allow", layer: "person" });
  await page.getByText("Nothing is waiting").waitFor();
  expect(await page.title()).toBe("Vanta");
});

test("nothing moves the request under the cursor: no new request, and no answer from elsewhere", async () => {
  const { page, kernel, ask } = await start();
  const [above, aimedAt] = [await ask("git push origin one"), await ask("git push origin two")];
  const button = aimedAt.card.getByRole("button", { name: "Approve" });
  await button.hover();
  const before = await button.boundingBox();
  await page.clock.install();
  await ask("git push origin three");
  await kernel.operator.answer(1, "deny");
  await above.card.getByText("Denied by the operator").waitFor();
  await page.clock.fastForward(60_000);
  await page.waitForTimeout(1500);
  expect(await button.boundingBox()).toEqual(before);

  await page.mouse.move(0, 0);
  await above.card.waitFor({ state: "detached" });
  expect(await kernel.operator.pending()).toHaveLength(2);
});

test.each([
  ["Always…", "Save the rule and approve", "allow", "Allowed by a new rule"],
  ["Never…", "Save the rule and deny", "deny", "Refused by a change of the policy"],
])("%s shows the rule, then saves it and answers all that it covers", async (choice, confirm, decision, ending) => {
  const { page, kernel, ask } = await start();
  const [{ card, answer }, same] = [await ask("git push origin main"), await ask("git push origin next")];
  await ask("npm publish");
  await press(card, choice);
  await textOf(page.getByRole("list", { name: "Rules to save" })).toContain("git push");
  expect((await kernel.http("/api/policy")).body.rules).toEqual([]);
  await press(page, confirm);
  await card.hover();
  expect([(await answer).decision, (await same.answer).decision]).toEqual([decision, decision]);
  await textOf(same.card).toContain(ending);
  expect(await kernel.operator.pending()).toMatchObject([{ text: "npm publish" }]);
  expect(await kernel.agent.gate({ command: "git push origin main" })).toMatchObject({ decision, layer: "rules" });
});

test("a request that a rule now refuses is not called approved", async () => {
  const { page, box, ask } = await start();
  const { card, answer } = await ask("git push origin main");
  writeTree(box.vantaHome, { "permissions.tsv": "deny\tshell_cmd\tgit push\n" });
  await press(card, "Approve");
  await textOf(page.locator(".toast")).toMatch(/^Could not approve request 1 in project: .*denied by the rule/);
  expect((await answer).decision).toBe("deny");
});

test("Always saves no rule that has not been on the screen, and no lone key saves one", async () => {
  const { page, kernel, card } = await start(undefined, { viewport: { width: 1000, height: 380 } });
  const hosts = ["a", "b", "c", "d"].map((name) => `curl https://${name}.example.com`);
  await kernel.agent.gate({ command: [...Array(60).fill("echo step"), ...hosts, "npm publish"].join("\n") });
  await press(card("npm publish"), "Always…");
  const rules = page.getByRole("list", { name: "Rules to save" }).getByRole("listitem");
  const save = page.getByRole("button", { name: "Save 5 rules and approve" });
  await eventually(() => rules.count()).toBe(5);
  expect(await save.isDisabled()).toBe(true);
  await page.keyboard.press("Control+Enter");
  await rules.last().evaluate((rule) => rule.scrollIntoView({ block: "center" }));
  await eventually(() => save.isEnabled()).toBe(true);
  for (const key of ["Enter", "Space"]) await page.keyboard.press(key);
  expect(await page.getByText("not sent yet").count()).toBe(0);
  await page.keyboard.press("Control+Enter");
  await eventually(async () => (await kernel.http("/api/policy")).body.rules).toHaveLength(5);
});

test("a card shows where an upload goes, however long its content, and says when a restart has lost that", async () => {
  const { page, box, kernel, card } = await start();
  const upload = { tool: "mcp__drive__upload", input: { content: "line\n".repeat(9000), path: "/Public" } };
  await kernel.agent.gate(upload);
  await textOf(card("drive")).toMatch(/28,\d+ more characters cannot be shown.*path\s+\/Public/s);

  await kernel.kill();
  await serveAgain(box, kernel.address.port);
  await textOf(card("drive")).toContain("Its content cannot be shown: the kernel has restarted");
  const agent = await connect({ root: box.root, env: box.env });
  await agent.gate(upload);
  agent.close();
  await textOf(card("drive")).toContain("/Public");
  expect(await page.getByText("cannot be shown: the kernel").count()).toBe(0);
});

test("a write, an edit and a patch are shown as diffs, and a write says whether it replaces a file", async () => {
  const { box, kernel, card } = await start();
  writeTree(box.home, { "notes/old.txt": "kept\nold line\n" });
  const [old, fresh] = ["~/notes/old.txt", "~/notes/new.txt"];
  await kernel.agent.gate({ tool: "write", path: old, content: "kept\nnew line\n" });
  await kernel.agent.gate({ tool: "write", path: fresh, content: "first\n" });
  await kernel.agent.gate({
    tool: "edit_file",
    input: { path: old, old_string: "old", new_string: "older", replace_all: true },
  });
  const patch = `*** Begin Patch\n*** Update File: ${join(box.home, "notes/old.txt")}\n@@\n-kept\n+gone\n*** End Patch`;
  await kernel.agent.gate({ tool: "apply_patch", input: { patch } });

  await textOf(card(`write file ${old}`)).toMatch(/Replaces .*kept\s+-\s+old line\s+\+\s+new line/s);
  await textOf(card(`write file ${fresh}`)).toMatch(/Creates .*\+\s+first/s);
  await textOf(card("edit file")).toMatch(/Edits .*-\s+old\s+\+\s+older\s+replace_all\s+true/s);
  await textOf(card("apply patch")).toMatch(/Edits .*-\s+kept\s+\+\s+gone/s);
  expect((await kernel.http("/api/approvals/1/file")).status).toBe(403);
});

// Firefox cannot be made to report a touch screen.
test.skipIf(isFirefox)("on a touch screen the answers are large and far apart", async () => {
  const { ask } = await start(undefined, { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true });
  const { card } = await ask("git push origin main");
  const [approve, deny] = await card
    .getByRole("button")
    .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
  expect(Math.min(approve.height, deny.height)).toBeGreaterThanOrEqual(44);
  expect(deny.left - approve.right).toBeGreaterThanOrEqual(16);
});

test("a card shows the line of a script that decides", async () => {
  const { ask } = await start({ "release.sh": "echo building\nnpm publish --tag next\n" });
  const { card } = await ask("sh release.sh");
  expect(await card.innerText()).toContain("sh release.sh runs npm publish --tag next");
});

test("the page is not live while the kernel is suspended", async () => {
  const { page, kernel, card } = await start();
  await kernel.agent.gate({ command: "git push origin main" });
  await card("git push").waitFor();
  process.kill(kernel.address.pid, "SIGSTOP");
  try {
    await textOf(page.getByRole("alert")).toContain("The kernel has stopped answering");
    expect(await page.getByText("Live", { exact: true }).count()).toBe(0);
    expect(await card("git push").getByRole("button", { name: "Approve" }).isDisabled()).toBe(true);
  } finally {
    process.kill(kernel.address.pid, "SIGCONT");
  }
  await page.getByText("Live", { exact: true }).waitFor();
});

test("a command cannot hide a part of itself", async () => {
  const { page, kernel, card } = await start();
  await kernel.agent.gate({ command: `echo hello${"\n".repeat(300)}git push origin main` });
  await textOf(card("hello").locator("pre")).toMatch(/echo hello\s+Show 296 more characters\s+git push origin main/);

  await kernel.agent.gate({ command: "cat ../a\u202etxt.exe\u200b\u001b[2K אב גד" });
  const command = card("txt.exe").locator("pre");
  expect(await command.innerText()).toBe("cat ../a\\u{202e}txt.exe\\u{200b}\\x1b[2K אב גד");
  const lefts = await command.evaluate((element) => {
    const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode() && !nodes.currentNode.textContent?.includes("א"));
    return [..."אבגד"].map((letter) => {
      const range = new Range();
      range.setStart(nodes.currentNode, nodes.currentNode.textContent?.indexOf(letter) ?? 0);
      range.setEnd(nodes.currentNode, range.startOffset + 1);
      return range.getBoundingClientRect().left;
    });
  });
  expect(lefts).toEqual(lefts.toSorted((a, b) => a - b));
  expect(await page.locator("body").innerText()).not.toMatch(/[\u202e\u200b]/);
});

test("a notification comes only once it was asked for, and leaves the command out", async () => {
  const { page, ask } = await start();
  // A headless browser has no desktop to show one on, and its pages always have the focus.
  await page.evaluate(`
    document.hasFocus = () => false;
    window.shown = [];
    window.Notification = class {
      static permission = "granted";
      static async requestPermission() {}
      constructor(title, { body }) { shown.push(title + ". " + body); }
      close() { shown.pop(); }
    };`);
  await ask("git push origin one");
  await page.getByRole("button", { name: "Notifications" }).click();
  await page.getByRole("button", { name: "Notifications", pressed: true }).waitFor();
  const { card } = await ask("git push origin two");
  expect(await page.evaluate("shown")).toEqual(["claude is waiting in project. Pushing to a remote"]);
  await press(card, "Deny");
  await eventually(() => page.evaluate("shown")).toEqual([]);
});
