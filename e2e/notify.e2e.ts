// Answering from the phone, through the real ntfy server. No action is ever run.
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterEach, beforeEach, expect, test } from "vitest";
import { claude, sessionOf } from "../test/hosts.ts";
import { type Served, serve } from "../test/kernel.ts";
import { type Scratch, scratch } from "../test/scratch.ts";
import { buttonOf, ntfyServer, press } from "./ntfy.ts";

const SECRET = `ghp_${"a1B2c3".repeat(6)}`;
const SOON = { timeout: 60_000 };

let box: Scratch;
let kernel: Served;
let ntfy: Awaited<ReturnType<typeof ntfyServer>>;
let topic: string;

beforeEach(async () => {
  box = scratch();
  [kernel, ntfy] = await Promise.all([serve(box), ntfyServer(box.base)]);
  const { code, stdout } = await box.vanta(["notify", "setup", ntfy.url]);
  expect(code).toBe(0);
  topic = JSON.parse(stdout).ntfy.topic;
});
afterEach(async () => {
  await ntfy.stop();
  await box.remove();
});

const ask = async (command) => (await kernel.agent.gate({ command }, { agent: "claude" })).approval.id;
const statusOf = async (id) => (await kernel.operator.waitFor(id, 0)).status;
const answerOf = async (id) => (await kernel.operator.waitFor(id, 60_000)).status;

test("a waiting call is released from the phone, once, with its secrets masked", async () => {
  const action = { command: `sudo frob --token ${SECRET}` };
  const waiting = kernel.agent.gate(action, { agent: "claude", wait: true });
  const notice = await ntfy.request(topic);
  expect(notice).toMatchObject({ title: "claude in project asks", message: expect.stringContaining("sudo frob") });
  expect(JSON.stringify(notice)).not.toContain(SECRET);
  await press(buttonOf(notice, "Approve"));
  expect(await waiting).toMatchObject({ decision: "allow", layer: "person" });
  expect((await kernel.operator.waitFor(1, 0)).answer.by).toBe("phone");

  // The same action again is another request, which the old button does not answer.
  const [again, marker] = [await ask(action.command), await ask("npm publish")];
  await press(buttonOf(notice, "Approve"));
  await expect
    .poll(async () => (await ntfy.notices(topic)).some(({ message }) => message.includes("npm publish")), SOON)
    .toBe(true);
  await press(
    buttonOf(
      (await ntfy.notices(topic)).find(({ message }) => message.includes("npm publish")),
      "Deny",
    ),
  );
  expect([await answerOf(marker), await statusOf(again)]).toEqual(["denied", "pending"]);
});

test("a forged answer does nothing, and an agent can read nothing that answers", async () => {
  const first = await ask("npm publish");
  const deny = buttonOf(await ntfy.request(topic), "Deny");
  const second = await ask("sudo ls");
  const forged = [
    deny.body.replace("denied", "approved"),
    deny.body.replace(` ${first} `, ` ${second} `),
    `approved ${first} ${"0".repeat(64)}`,
    "approved 1",
    "{",
  ];
  for (const body of forged) await press({ ...deny, body });
  await press(deny);
  expect([await answerOf(first), await statusOf(second)]).toEqual(["denied", "pending"]);

  const files = readdirSync(box.home, { recursive: true }).map((name) => join(box.home, String(name)));
  const secrets = new RegExp(`${topic}|${deny.url.split("/").at(-1)}|${deny.body.split(" ")[2]}`);
  const holders = files.filter(
    (path) => existsSync(path) && statSync(path).isFile() && secrets.test(readFileSync(path, "latin1")),
  );
  expect(holders).toEqual([join(box.vantaHome, "notify.json")]);
  for (const command of ["cat ~/.vanta/notify.json", "vanta notify"])
    expect((await kernel.agent.assess({ command })).risk).toBe("block");
  expect((await kernel.http("/api/notify")).status).toBe(403);
});

test("a server that is down, slow or restarted loses no request and no answer, and holds up no call", async () => {
  await ntfy.stop();
  const first = await ask("npm publish");
  await expect
    .poll(async () => (await kernel.operator.get("/api/notify")).problems.join(), SOON)
    .toContain("cannot be reached");
  expect((await box.vanta(["notify", "test"])).code).toBe(1);
  await ntfy.start();
  await press(buttonOf(await ntfy.request(topic), "Approve"));
  expect(await answerOf(first)).toBe("approved");

  ntfy.signal("SIGSTOP");
  const second = await ask("sudo ls");
  expect((await kernel.agent.gate({ command: "ls" })).decision).toBe("allow");
  ntfy.signal("SIGCONT");
  const notice = await ntfy.request(topic, 2);

  // Answered while no kernel listens, and then the server restarts too.
  await kernel.kill();
  await press(buttonOf(notice, "Approve"));
  await expect
    .poll(async () => (await ntfy.notices(buttonOf(notice, "Approve").url.split("/").at(-1))).length, SOON)
    .toBe(2);
  await ntfy.stop();
  kernel = await serve(box);
  await ntfy.start();
  expect(await answerOf(second)).toBe("approved");
});

test("the text can be reduced to the cause, and what cannot be shown whole cannot be approved", async () => {
  await ask(`sudo echo ${"long ".repeat(600)}`);
  expect((await ntfy.request(topic)).actions.map(({ label }) => label)).toEqual(["Deny"]);
  await box.vanta(["notify", "text", "cause"]);
  await ask("npm publish --tag nightly");
  expect(await ntfy.request(topic, 2)).toMatchObject({ title: "claude asks", message: "Publishing or releasing" });
});

test("a webhook and a command hear of a request and of a long turn's end", async () => {
  const heard = [];
  const hook = createServer(async (request, response) => {
    heard.push(await json(request));
    response.end();
  }).listen(0, "127.0.0.1");
  await once(hook, "listening");
  try {
    await box.vanta(["notify", "webhook", `http://127.0.0.1:${hook.address().port}/in`]);
    await box.vanta(["notify", "command", "cat >> notices.jsonl"]);
    await box.vanta(["notify", "long-turn", "0"]);
    await box.vanta(["install", "claude", "--yes", "--no-sandbox"]);
    await ask("sudo echo '$(touch made)'");
    const { send } = sessionOf(box, claude);
    await send("prompt", undefined, { prompt: "go" });
    await send("stop");
    const written = () =>
      readFileSync(join(box.home, "notices.jsonl"), "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
    for (const notices of [() => heard, written]) {
      await expect
        .poll(() => notices().map(({ type }) => type), SOON)
        .toEqual(expect.arrayContaining(["request", "turn"]));
    }
    expect(existsSync(join(box.home, "made"))).toBe(false);
  } finally {
    hook.close();
  }
});
