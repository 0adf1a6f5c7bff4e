// Real captures of a real X server.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, PATIENT, type Rig, rig } from "../test/agent.ts";

let it: Rig;
const servers: ChildProcess[] = [];

/** `-wr` makes the screen white, and `-br` black. */
async function screen(background: "-wr" | "-br") {
  const args = ["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "320x200x24", background];
  const server = spawn("Xvfb", args, { stdio: ["ignore", "pipe", "ignore"] });
  servers.push(server);
  const [number] = await once(server.stdout, "data");
  return { DISPLAY: `:${String(number).trim()}`, TMPDIR: join(it.box.base, "tmp") };
}

const picturesIn = (sent: string) =>
  [...sent.matchAll(/iVBORw0KGgo[\w+/=]+/g)].map(([data]) => PNG.sync.read(Buffer.from(data, "base64")));

beforeAll(async () => {
  it = await rig();
  mkdirSync(join(it.box.base, "tmp"));
});
afterAll(async () => {
  for (const server of servers) server.kill();
  await it.close();
});

test.each(["openai", "anthropic"])(
  "/look sends one capture with the next message, and keeps none (%s)",
  async (provider) => {
    const env = { ...(await screen("-wr")), VANTA_PROVIDER: provider };
    const { stdout, sent } = await it.run([], [], { env, input: "/look screen\nwhat is this?\nand then?\n" });
    expect(stdout).toContain("Captured 320×200");
    expect(picturesIn(sent).map(({ width, height, data }) => [width, height, data[0]])).toEqual([[320, 200, 255]]);
    expect(readdirSync(env.TMPDIR)).toEqual([]);
    expect(picturesIn(it.transcripts())).toEqual([]);
  },
);

test("a black capture is detected and never sent", async () => {
  const env = await screen("-br");
  const { stderr, sent } = await it.run([], [], { env, input: "/look screen\nwhat is this?\n" });
  expect(stderr).toMatch(/blank.*Privacy & Security → Screen Recording/s);
  expect(sent).toContain("what is this?");
  expect(picturesIn(sent)).toEqual([]);
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});

test("the model's own look needs a person each time, whatever the rules and the mode", async () => {
  const env = await screen("-wr");
  await it.kernel.operator.post("/api/policy/rules", { rules: [{ action: "allow", tool: "look_*" }] });
  const running = it.run(
    [call("look_at_screen"), call("look_at_screen")],
    ["-p", "go", "--wait", "--permission-mode", "auto"],
    { env },
  );
  for (const decision of ["approve", "deny"] as const) {
    await expect.poll(() => it.kernel.operator.pending(), PATIENT).toHaveLength(1);
    await it.kernel.operator.answer((await it.kernel.operator.pending())[0].id, decision);
  }
  const { results, sent } = await running;
  expect(results).toEqual([expect.stringContaining("Captured 320×200"), "The user said no."]);
  expect(picturesIn(sent)).toHaveLength(1);
});
