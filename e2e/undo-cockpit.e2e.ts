// The cockpit's Undo view, in a real browser.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Served } from "../test/kernel.ts";
import { cockpits, eventually, press, textOf } from "./cockpit.ts";

const start = cockpits();

/** Gates a command, does its work for it, and reports it. */
async function act({ agent }: Served, command: string, work: () => void) {
  await agent.gate({ command }, { agent: "claude" });
  work();
  await agent.post("/api/undo/done", { command, agent: "claude" });
}
const prompt = ({ agent }: Served, prompt: string) => agent.post("/api/undo/turn", { prompt, agent: "claude" });

test("the preview follows the choice, and nothing that was saved after it is overwritten", async () => {
  const { page, go, box, kernel } = await start({ "a.txt": "first\n", "b.txt": "second\n" });
  await act(kernel, "rm a.txt b.txt", () => ["a.txt", "b.txt"].map((name) => rmSync(join(box.root, name))));
  box.write({ "b.txt": "later\n" });

  await go("Undo");
  await press(page, "Undo step 1");
  const dialog = page.getByRole("dialog");
  await textOf(dialog).toMatch(/Later work is in 1 path.*Not put back.*1 path will be put back.*Leave b\.txt/s);
  await press(page, "Overwrite it");
  await textOf(dialog).toMatch(/2 paths will be put back.*Restore b\.txt.*later.*second/s);
  await textOf(dialog).not.toContain("Not put back");

  box.write({ "b.txt": "saved since\n" });
  await press(page, "Undo");
  await textOf(dialog).toMatch(/saved since.*changed since the preview/s);
  expect([existsSync(join(box.root, "a.txt")), box.read("b.txt")]).toEqual([false, "saved since\n"]);

  await dialog.getByLabel("Put back a.txt").click();
  await textOf(dialog).toContain("Leave a.txt");
  await press(page, "Undo");
  await dialog.waitFor({ state: "detached" });
  expect([existsSync(join(box.root, "a.txt")), box.read("b.txt")]).toEqual([false, "second\n"]);

  await press(page, "Redo step 1");
  await textOf(dialog).toContain("1 path will be put back");
  await press(page, "Redo");
  await eventually(() => box.read("b.txt")).toBe("saved since\n");
});

test("a turn of over 100 actions has its row, and every action can be reached", async () => {
  const { page, go, box, kernel } = await start();
  await prompt(kernel, "Write the numbers");
  for (let n = 1; n <= 104; n++) await act(kernel, `echo ${n} > ${n}.txt`, () => box.write({ [`${n}.txt`]: `${n}\n` }));
  await go("Undo");
  await textOf(page.getByRole("main")).toMatch(/Write the numbers.*104 actions.*echo 104/s);
  for (const hidden of [99, 49]) await press(page, `Show earlier actions (${hidden})`);
  await textOf(page.getByRole("main")).toContain("echo 1 > 1.txt");
  await press(page, "Undo step 1");
  await textOf(page.getByRole("dialog")).toContain("104 paths will be put back");
});

test("a diff has line numbers, counts and changed words, and no carriage returns", async () => {
  const lines = (word: string) => `one\r\ntwo\r\nconst colour = "${word}";\r\nfour\r\n`;
  const { page, go, box, kernel } = await start({ "a.ts": lines("red") });
  await act(kernel, "sed -i s/red/blue/ a.ts", () => box.write({ "a.ts": lines("blue") }));
  await go("Undo");
  await press(page, "Undo step 1");
  const dialog = page.getByRole("dialog");
  await textOf(dialog.getByRole("list", { name: "Files" })).toMatch(/a\.ts\s+\+1\s+−1/);
  await textOf(dialog.locator("mark")).toBe("blue\nred");
  await textOf(dialog).not.toContain("x0d");
  expect(await dialog.locator(".file-diff > .block i").first().getAttribute("data-number")).toBe("3");
});
