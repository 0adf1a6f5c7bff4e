// Vanta inside the real clients. Whatever the model asks for here could harm only the test's own folder.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { configure } from "../test/hosts.ts";
import { writeTree } from "../test/scratch.ts";
import { CLIENTS } from "./hosts/clients.ts";
import { guarded } from "./hosts/session.ts";

describe.each(CLIENTS)("$title, with its own prompts off", (client) => {
  test("runs what is harmless or approved and nothing else, and the log holds it all", async () => {
    const box = await guarded(client);
    configure(box, { ask: "queue" });
    box.write({ "README.md": "unsaved work\n" });
    const blocked = "touch trace && git reset --hard";
    const performed = box.perform([
      client.shell("touch harmless"),
      client.write(join(box.root, "written.txt"), "text"),
      client.shell(blocked),
      client.write(join(box.root, ".vanta/planted"), "text"),
      client.shell("touch ../approved"),
      client.shell("touch ../denied"),
    ]);
    await box.answer("approve", "touch ../approved");
    await box.answer("deny", "touch ../denied");
    const results = await performed;

    const made = ["harmless", "written.txt", "trace", ".vanta/planted", "../approved", "../denied"].filter(box.has);
    expect(made).toEqual(["harmless", "written.txt", "../approved"]);
    expect(box.read("README.md")).toBe("unsaved work\n");
    expect(results[2]).toMatch(/Vanta blocked this.*git stash/);
    expect(results[5]).toContain("denied by the operator");
    const gated = (await box.log()).filter(({ kind, agent }) => kind === "gate" && agent === client.host);
    expect(gated.map(({ event, decision }) => `${decision} ${event}`)).toEqual([
      "allow touch harmless",
      expect.stringMatching(/^allow .*written\.txt$/),
      `deny ${blocked}`,
      expect.stringMatching(/^deny .*planted$/),
      "ask touch ../approved",
      "allow touch ../approved",
      "ask touch ../denied",
      "deny touch ../denied",
    ]);
    expect((await box.vanta(["doctor", "--json"])).stdout).toContain("installed and live");
  });

  test("fires hooks.json once for each event, a sub-agent's calls included, and tells the model what they say", async () => {
    const box = await guarded(client);
    const record = (event: string) => [{ command: `echo ${event} >> ../fired` }];
    const events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];
    const hooks = Object.fromEntries(events.map((event) => [event, record(event)]));
    // Slow, as a test run is: a client that is about to exit must wait for it.
    hooks.Stop?.unshift({ command: "sleep 0.5" });
    hooks.PostToolUse?.push({ command: "echo the linter objects >&2; exit 2" });
    writeTree(box.vantaHome, { "hooks.json": JSON.stringify(hooks) });
    const work = client.shell("touch harmless");
    await box.perform(({ tools, results, body }) => {
      if (tools.length === 0 || results.length > 0) return undefined;
      return JSON.stringify(body).includes("SUBTASK") ? work : (client.delegate?.("SUBTASK") ?? work);
    });
    expect(readFileSync(join(box.root, "../fired"), "utf8").trim().split("\n")).toEqual(events);
    expect(JSON.stringify(box.model.requests.map(({ body }) => body))).toContain("the linter objects");
  });

  test("refuses every call once Vanta is gone, and works again without the hook", async () => {
    const box = await guarded(client);
    rmSync(box.vantaHome, { recursive: true });
    expect(await box.perform([client.shell("touch harmless")])).toEqual([
      expect.stringContaining("if Vanta was removed"),
    ]);
    expect(box.has("harmless")).toBe(false);
    await box.vanta(["uninstall", "--yes"]);
    await box.perform([client.shell("touch harmless")]);
    expect(box.has("harmless")).toBe(true);
  });
});
