// What the person decides in the real Claude Code holds in Vanta too.
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { writeTree } from "../test/scratch.ts";
import { call, claude } from "./hosts/clients.ts";
import { EVENTUALLY, guarded } from "./hosts/session.ts";
import { byResults } from "./model-server.ts";

async function atTerminal() {
  const box = await guarded(claude, { "library/a.txt": "a\n" });
  const trusted = { hasTrustDialogAccepted: true };
  const projects = { [box.root]: trusted, [join(box.home, "library")]: trusted };
  writeTree(box.home, { ".claude.json": JSON.stringify({ hasCompletedOnboarding: true, projects }) });
  return box;
}

test("don't ask again becomes a rule, for a command and for a site that Vanta asks about", async () => {
  const box = await atTerminal();
  // The island has no way out, so the fetch fails.
  const fetch = call("WebFetch", { url: "https://docs.example.com/", prompt: "read it" });
  const terminal = box.open(
    [claude.shell("git commit --allow-empty -m x"), fetch, fetch],
    ["go", "--permission-mode", "default"],
  );
  await terminal.choose(/ask again for: git commit/, "2");
  await terminal.choose(/ask again for docs\.example\.com/, "2");
  const fetches = async () =>
    (await box.log()).flatMap(({ kind, tool, decision }) => (kind === "gate" && tool === "web_fetch" ? decision : []));
  await vi.waitFor(async () => expect(await fetches()).toEqual(["ask", "allow"]), EVENTUALLY);
  expect((await box.vanta(["permissions", "list"])).stdout).toMatch(/git commit.*docs\.example\.com/s);
});

test("--add-dir counts as inside the project", async () => {
  const box = await atTerminal();
  const steps = [claude.shell("touch ~/library/made"), claude.shell("touch ~/elsewhere")];
  const told = await box.perform(steps, [...claude.bypass, "--add-dir", "../../library"]);
  expect(told.map((result) => result.includes("outside the project"))).toEqual([false, true]);
  expect(box.has("../../library/made")).toBe(true);
});

test("so does a folder from /add-dir", async () => {
  const box = await atTerminal();
  const terminal = box.open([], ["hello", "--permission-mode", "acceptEdits"]);
  await vi.waitFor(() => expect(terminal.screen()).toMatch(/● done/), EVENTUALLY);
  await terminal.type(`/add-dir ${join(box.home, "library")}`);
  await terminal.choose(/Yes, for this session/, "1");
  // Claude Code writes its transcript a moment later than a scripted model answers.
  const steps = [claude.shell("ls"), claude.shell("sleep 1"), claude.write(join(box.home, "library/made"), "text")];
  box.play(byResults(steps));
  await terminal.type("go");
  await vi.waitFor(() => expect(box.has("../../library/made"), terminal.screen()).toBe(true), EVENTUALLY);
});
