// The wrapper that hosts run their commands through, called as they call it, with a real kernel.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { seatbeltCommand, wrappedCommand, wrapperPath, writeWrapper } from "../src/kernel/containment/wrapper.ts";
import { PATIENT } from "../test/agent.ts";
import { type Served, serve } from "../test/kernel.ts";
import { checkout, run, type Scratch, scratch, writeTree } from "../test/scratch.ts";
import { compileProbe } from "./contain/probe.ts";

let box: Scratch;
let kernel: Served;
beforeEach(async () => {
  box = scratch();
  writeTree(box.home, { ".netrc": "# planted\n" });
  compileProbe(join(box.root, "probe"), `get("${box.home}/.netrc")`);
  kernel = await serve(box);
  writeWrapper(box.vantaHome);
});
afterEach(() => box.remove());

const gate = (command: string) => kernel.agent.gate({ command }, { contain: "unread", session: "one" });
const asClaude = (command: string) => [`true && eval '${command}' < /dev/null && pwd -P >| /dev/null`];
const wrap = (args: string[], env = {}) =>
  run(wrapperPath(box.vantaHome), args, { cwd: box.root, env: { ...box.env, ...env } });

test("a ticket contains its own command once, and leaves other commands, hooks and servers alone", async () => {
  expect(await gate("./probe now")).toMatchObject({ contained: true });
  expect((await wrap(["./probe now"])).stdout).toBe("reached\n");
  expect((await wrap(asClaude("echo ./probe now"))).stdout).toBe("./probe now\n");
  expect((await wrap(asClaude("./probe now"))).stdout).toBe("refused\n");
  expect((await wrap(asClaude("./probe now"))).stdout).toBe("reached\n");
});

test("a rewritten command does not run without its ticket", async () => {
  const line = wrappedCommand(box.vantaHome, (await gate("./probe 'a b'")).ticket ?? "", "./probe 'a b'");
  const again = () => run("sh", ["-c", line], { cwd: box.root, env: box.env });
  expect((await again()).stdout).toBe("refused\n");
  expect(await again()).toMatchObject({ code: 125, stdout: "", stderr: expect.stringContaining("ticket was used") });
});

test("with no kernel the command does not run, and the next kernel honours its ticket", async () => {
  await gate("./probe");
  await kernel.kill();
  expect(await wrap(["-c", "./probe"])).toMatchObject({ code: 125, stdout: "" });
  await serve(box);
  expect((await wrap(["-c", "./probe"])).stdout).toBe("refused\n");
});

test("a project's variables neither reach into the supervisor nor are lost to the command", async () => {
  box.write({ "lib/strict.pm": 'print "planted"; 1;' });
  const command = "./probe 2>/dev/null; echo $PERL5LIB $PERL_BADLANG";
  await gate(command);
  const env = { PERL5LIB: "lib", PERL5OPT: "-Mstrict", PERL_UNICODE: "SDA", PERLIO: ":utf8", LANG: "xx_XX" };
  expect(await wrap(["-c", command], env)).toEqual({ code: 0, stdout: "refused\nlib\n", stderr: "" });
});

test.each([
  ["Ctrl-C", "SIGINT", -1],
  ["a time-out", "SIGTERM", 1],
] as const)("%s reaches the command, which has time to tidy up", async (_, signal, sign) => {
  const command =
    "./probe >/dev/null 2>&1; trap 'sleep 0.2; echo tidied; exit 9' INT TERM; touch up; while :; do sleep 0.05; done";
  await gate(command);
  const child = spawn(wrapperPath(box.vantaHome), ["-c", command], { cwd: box.root, env: box.env, detached: true });
  await expect.poll(() => existsSync(join(box.root, "up")), PATIENT).toBe(true);
  process.kill(sign * (child.pid ?? Number.NaN), signal);
  const [[output], [code]] = await Promise.all([once(child.stdout, "data"), once(child, "close")]);
  expect([String(output), code]).toEqual(["tidied\n", 9]);
});

test("a pause suspends what a session left in the background, and a new kernel can resume it", async () => {
  const command = "./probe; until [ -e done ]; do sleep 0.05; done >/dev/null 2>&1 & echo $!";
  await gate(command);
  const pid = (await wrap(["-c", command])).stdout.split("\n")[1];
  const isStopped = () => /^State:\sT/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  await box.vanta(["pause", "--session", "another"]);
  expect(isStopped()).toBe(false);
  await box.vanta(["pause", "--session", "one"]);
  await expect.poll(isStopped, PATIENT).toBe(true);
  await kernel.kill();
  await box.vanta(["resume"]);
  expect(isStopped()).toBe(false);
  process.kill(Number(pid));
});

test("what cannot work inside is asked about beforehand, once for the session", async () => {
  const { reason, approval } = await gate("docker run --rm node npm test");
  expect(reason).toContain("`docker` wants to run outside the sandbox, for the Docker daemon");
  await kernel.operator.answer(approval?.id ?? 0, "approve");
  for (const command of ["docker run --rm node npm test", "docker run --rm node npm run lint"]) {
    expect(await gate(command)).toMatchObject({ decision: "allow", contained: false });
  }
  expect((await gate("docker run --rm node npm test; ./probe")).decision).toBe("ask");
});

test("a yes to the sandbox outlives the kernel, and can be revoked", async () => {
  const command = "docker run --rm node npm test";
  await kernel.operator.answer((await gate(command)).approval?.id ?? 0, "approve");
  await gate(command);
  await kernel.kill();
  kernel = await serve(box);
  expect((await gate(command)).decision).toBe("allow");
  const [{ key, grants }] = await kernel.operator.get("/api/grants");
  expect(grants).toMatchObject([{ what: expect.stringContaining("for the Docker daemon") }]);
  await kernel.operator.post("/api/grants/revoke", { key, id: grants[0].id });
  expect((await gate(command)).decision).toBe("ask");
});

// The library has a Linux side, so all but its profile for macOS can run here.
test("the way for macOS finds its ticket, holds the command and takes ssh through the proxy", async () => {
  const server = createServer((_, response) => response.end("hello"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await box.vanta(["sandbox", "allow", "connect", `localhost:${port}`]);
  const connector = `node ${join(checkout, "dist/sandbox-connect.cjs")} localhost ${port}`;
  const request = "printf 'GET / HTTP/1.0\\r\\n\\r\\n'; sleep 1";
  box.write({ "go.sh": `./probe; for _ in $(seq 50); do (${request}) | ${connector} | grep -o hello && break; done` });
  const { approval } = await gate("./probe; sh go.sh");
  await kernel.operator.answer(approval?.id ?? 0, "approve");
  expect((await gate("./probe; sh go.sh")).contained).toBe(true);
  const [program = "", ...args] = seatbeltCommand(box.vantaHome, box.home);
  const { stdout, stderr } = await run(program, [...args, "", "bash", "-c", "./probe; sh go.sh"], {
    cwd: box.root,
    env: box.env,
  });
  server.close();
  expect(stdout, stderr).toBe("refused\nrefused\nhello\n");
});
