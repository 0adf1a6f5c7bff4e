import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shellQuote } from "../src/platform/quote.ts";
import { claude, codex, configure, sessionOf } from "../test/hosts.ts";
import { cli, run } from "../test/scratch.ts";
import { cockpits, eventually, press, textOf } from "./cockpit.ts";

const start = cockpits();

test("Sessions puts a question first, tells a turn, shows its diff and undoes it", async () => {
  const { page, go, box } = await start();
  await box.vanta(["install", "claude", "codex", "--yes", "--no-sandbox"]);
  configure(box, { waitSeconds: 0 });
  const [asking, writing] = [sessionOf(box, codex), sessionOf(box, claude)];
  await asking.send("prompt", undefined, { prompt: "Release it\u001b[2J" });
  await asking.tool(codex.shell("npm publish"));
  await page.getByText("Its agent is not waiting").waitFor();
  const write = claude.write(join(box.root, "notes.md"), "first note\n");
  await writing.send("prompt", undefined, { prompt: "Write <b>notes</b>" });
  await writing.tool(write);
  box.write({ "notes.md": "first note\n" });
  await writing.send("result", write);
  await writing.tool(claude.shell("rm -rf ~"));
  await writing.send("stop");

  const atTerminal = async (...args) => {
    const line = [process.execPath, cli, ...args].map(shellQuote).join(" ");
    return (await run("script", ["-qec", line, "/dev/null"], { cwd: box.root, env: { ...box.env, NO_COLOR: "1" } }))
      .stdout;
  };
  const listed = await atTerminal("sessions");
  expect(listed).toMatch(/codex in .*Release it.*claude in .*1 refused/s);
  expect(listed).not.toContain("\u001b[2J");
  expect(await atTerminal("sessions", "show", writing.session)).toMatch(/Refused\s+rm -rf ~.*Changed\s+notes\.md/s);

  await go("Sessions");
  await textOf(page.getByRole("region", { name: "Needs you" })).toMatch(/Release it.*\s+codex in project on main/);
  await page.getByRole("link", { name: "Write <b>notes</b>" }).click();
  await page.reload();
  await textOf(page.getByRole("article")).toMatch(/Refused 1\s+rm -rf ~.*Changed\s+notes\.md/s);
  await press(page, "Pause this session");
  await page.getByRole("button", { name: "Resume this session" }).waitFor();
  expect((await writing.tool(claude.shell("ls"))).code).toBe(2);

  await press(page, "See the diff, or undo…");
  await page.getByRole("dialog").getByText("first note").waitFor();
  await press(page.getByRole("dialog"), "Undo");
  await eventually(() => existsSync(join(box.root, "notes.md"))).toBe(false);
  await page.getByText("Undone", { exact: true }).waitFor();
  expect(await atTerminal("approvals", "approve", "1")).toContain("a yes holds for when it makes the same call again");
});
