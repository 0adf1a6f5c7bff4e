// No stray, repeated or held key approves, and an approval can be taken back.
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { cockpits, eventually, press, textOf } from "./cockpit.ts";

const start = cockpits();
const CHORD = "Control+Enter";

/** A cockpit with requests waiting, and a clock that only the test moves. */
async function startWith(count: number) {
  const cockpit = await start();
  const { page, kernel, card } = cockpit;
  for (let id = 1; id <= count; id++) await kernel.agent.gate({ command: `git push origin branch-${id}-x` });
  await card(`branch-${count}-x`).waitFor();
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);

  /** Lets every countdown run out, and gives the requests that no longer wait. */
  async function answered() {
    await passTime(page, 4);
    const rows = await kernel.operator.approvals();
    return rows.flatMap(({ id, status }) => (status === "pending" ? [] : `${id} ${status}`));
  }
  return { ...cockpit, answered, request: (id: number) => card(`branch-${id}-x`) };
}

/** A second at a time, so that the page's calls are answered before it gives up on them. */
async function passTime(page: Page, seconds: number) {
  for (let passed = 0; passed < seconds; passed++) {
    await page.clock.runFor(1000);
    await page.evaluate("fetch('/api/status').then(() => {})");
    await page.getByText("Sending the approval").waitFor({ state: "detached" });
  }
}

const keys = async (page: Page, ...names: string[]) => {
  for (const name of names) await page.keyboard.press(name);
};

test("keys alone move, approve, deny, and send a note", async () => {
  const { page, kernel, answered } = await startWith(3);
  await keys(page, "j", "j", "n");
  await page.keyboard.type("add a changelog and ask again\n");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await keys(page, "j", CHORD, "k", "d", "Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await answered()).toEqual(["1 denied", "2 denied", "3 approved"]);
  expect((await kernel.operator.waitFor(2, 0)).answer?.note).toBe("add a changelog and ask again");
});

test("a note for a request that is out of sight, or has just ended, goes into the dialog", async () => {
  const { page, kernel, request, answered } = await startWith(30);
  await keys(page, "j");
  await request(20).scrollIntoViewIfNeeded();
  await keys(page, "n");
  await page.keyboard.type("bad tag");
  await textOf(page.getByRole("dialog")).toContain("branch-1-x");
  expect(await page.getByLabel("Note for the agent").inputValue()).toBe("bad tag");

  await keys(page, "Escape", "j");
  await kernel.operator.post("/api/approvals/withdraw/2");
  await request(2).getByText("Expired").waitFor();
  await keys(page, "n");
  await page.keyboard.type("bad tag\n");
  await textOf(page.getByRole("dialog")).toContain("This can no longer be answered. Expired.");
  expect(await answered()).toEqual(["2 expired"]);
});

test("a text that is typed at the page answers nothing", async () => {
  const { page, answered } = await startWith(3);
  await keys(page, "j");
  await page.keyboard.type("a bad tag, and Add 2 JSON files\n \n");
  await keys(page, CHORD);
  expect(await page.getByRole("dialog").count()).toBe(0);
  expect(await answered()).toEqual([]);
});

test("the selection never passes to a neighbour by itself", async () => {
  const { page, kernel, request, answered } = await startWith(3);
  await keys(page, CHORD, "j");
  await kernel.operator.answer(1, "deny");
  await request(1).getByText("Denied by the operator").waitFor();
  await passTime(page, 3);
  await request(1).waitFor({ state: "detached" });
  await keys(page, CHORD);
  expect(await answered()).toEqual(["1 denied"]);
});

test("a key that is held or pressed again, or a second click, approves one request only", async () => {
  const { page, request, answered } = await startWith(4);
  await keys(page, "j", CHORD, CHORD);
  await page.keyboard.down("Control");
  await page.keyboard.down("Enter");
  expect(await answered()).toEqual(["1 approved"]);
  await keys(page, "Escape");
  await request(2).locator("header").click();
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await page.keyboard.up("Control");

  await press(request(3), "Approve");
  await page.mouse.down();
  await page.mouse.up();
  await keys(page, "Space", "Enter");
  expect(await answered()).toEqual(["1 approved", "3 approved"]);
  await page.mouse.down();
  await page.mouse.up();
  expect(await answered()).toEqual(["1 approved", "3 approved"]);
});

test.each([
  ["the chord", [], CHORD],
  ["Space on the button", ["Tab"], "Space"],
])("%s approves no card that is barely in view", async (_, before, key) => {
  const { page, request, answered } = await startWith(10);
  await keys(page, "j", ...before);
  await request(1).evaluate((card) => {
    const scroller = card.closest(".scroller") as Element;
    const command = card.querySelector(".command") as Element;
    scroller.scrollBy(0, command.getBoundingClientRect().bottom - scroller.getBoundingClientRect().top - 4);
  });
  await keys(page, key, CHORD);
  expect(await answered()).toEqual([]);
  await keys(page, CHORD);
  expect(await answered()).toEqual(["1 approved"]);
});

test("an approval can be taken back, from any view, and releases nothing until then", async () => {
  const { page, kernel, go, request, answered } = await startWith(2);
  await press(request(1), "Approve");
  await passTime(page, 2);
  await textOf(request(1)).toMatch(/Approving in [12] s/);
  expect((await kernel.agent.gate({ command: "git push origin branch-1-x" })).decision).toBe("ask");
  await press(request(1), "Take back");

  await press(request(2), "Always…");
  await page.getByRole("list", { name: "Rules to save" }).waitFor();
  await page.clock.runFor(100);
  await press(page, "Save the rule and approve");
  await go("Goals");
  await page.getByText("1 approval not sent yet").waitFor();
  await keys(page, "Escape");
  expect(await answered()).toEqual([]);
  expect((await kernel.http("/api/policy")).body.rules).toEqual([]);
});

test("a long card keeps the focus and its keys when it is unfolded", async () => {
  const { page, kernel, card, answered } = await startWith(1);
  await kernel.agent.gate({ command: `npm publish\n${"echo step\n".repeat(300)}` });
  await card("npm publish")
    .getByRole("button", { name: /more characters/ })
    .press("Enter");
  await eventually(() => page.locator("article:focus").count()).toBe(1);
  await card("npm publish").locator("footer").scrollIntoViewIfNeeded();
  await keys(page, CHORD);
  expect(await answered()).toEqual(["2 approved"]);
});

test("the compact list offers answers only on the row that is unfolded", async () => {
  const { page, request, answered } = await startWith(3);
  await press(page, "Compact");
  await eventually(() => page.getByRole("button", { name: "Approve" }).count()).toBe(0);
  await request(2).click();
  await press(page, "Approve");
  expect(await answered()).toEqual(["2 approved"]);
});
