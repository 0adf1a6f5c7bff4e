// Two real clients at once, with nobody at either. Whatever the model asks for could harm only the test's own folder.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeTree } from "../test/scratch.ts";
import { claude, codex } from "./hosts/clients.ts";
import { EVENTUALLY, guarded } from "./hosts/session.ts";
import { buttonOf, ntfyServer, press } from "./ntfy.ts";

/** The phone's server, reached from the island at the same address. */
async function phoneFor(box: Awaited<ReturnType<typeof guarded>>) {
  const ntfy = await ntfyServer(box.base);
  const [{ port }, socket] = [new URL(ntfy.url), join(box.base, "ntfy.sock")];
  const ends = [
    ["socat", `UNIX-LISTEN:${socket},fork`, `TCP:127.0.0.1:${port}`],
    box.inside(["socat", `TCP-LISTEN:${port},bind=127.0.0.1,fork`, `UNIX-CONNECT:${socket}`]),
  ].map(([program, ...args]) => spawn(program, args, { env: box.env, stdio: "ignore" }));
  onTestFinished(async () => {
    await ntfy.stop();
    for (const end of ends) end.kill();
  });
  await vi.waitFor(async () => expect((await box.vanta(["notify", "setup", ntfy.url])).code).toBe(0), EVENTUALLY);
  return { ntfy, topic: JSON.parse((await box.vanta(["notify"])).stdout).ntfy.topic };
}

test("the phone releases a headless run, the story tells it, and a pause stops both agents", async () => {
  const box = await guarded(claude);
  writeTree(box.home, codex.files(box.modelUrl));
  expect((await box.vanta(["install", "codex", "--yes"])).code).toBe(0);
  const { ntfy, topic } = await phoneFor(box);
  const stepsOf = (client) => [
    client.shell(`touch ../asked-${client.host}`),
    client.shell(`touch ready-${client.host}; until [ -e go ]; do sleep 0.1; done`),
    client.shell(`touch late-${client.host}`),
  ];
  box.play(({ tools, results }) =>
    tools.length > 0 ? stepsOf(tools.includes("Bash") ? claude : codex)[results.length] : undefined,
  );
  const runs = [claude, codex].map((client) =>
    box.exec([...client.program, ...client.headless, ...client.bypass, ...client.trust], client.env(box.modelUrl)),
  );

  const notices = [await ntfy.request(topic, 1), await ntfy.request(topic, 2)];
  const waiting = JSON.parse((await box.vanta(["approvals"])).stdout);
  expect(waiting.map(({ asker, createdAt, expiresAt }) => [asker, (expiresAt - createdAt) / 3_600_000])).toEqual([
    ["waits", 24],
    ["waits", 24],
  ]);
  for (const notice of notices) await press(buttonOf(notice, "Approve"));
  await vi.waitUntil(() => box.has("ready-claude") && box.has("ready-codex"), EVENTUALLY);
  await box.vanta(["pause"]);
  box.write({ go: "" });
  await Promise.all(runs);

  const made = ["../asked-claude", "../asked-codex", "late-claude", "late-codex"].filter(box.has);
  expect(made).toEqual(["../asked-claude", "../asked-codex"]);
  const sessions = JSON.parse((await box.vanta(["sessions"])).stdout);
  expect(sessions.map(({ agent, state }) => `${agent} ${state}`).sort()).toEqual(["claude ended", "codex ended"]);
  for (const { id, agent } of sessions) {
    const { turns } = JSON.parse((await box.vanta(["sessions", "show", id])).stdout);
    expect(turns).toMatchObject([
      {
        prompt: "go",
        lines: {
          asked: [{ text: `touch ../asked-${agent}`, answer: "approved" }],
          refused: [{ text: `touch late-${agent}`, reason: expect.stringContaining("paused") }],
        },
      },
    ]);
  }
});
