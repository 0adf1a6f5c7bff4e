// A scratch home and project on a network of their own, with only loopback. The scripted model is bridged in.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { cli, run, scratch } from "../../test/scratch.ts";
import { type Chooser, startModel } from "../model-server.ts";

const MODEL_PORT = 18080;
const BRIDGE = `
  const net = require("node:net");
  net.createServer((inner) => {
    const outer = net.connect(process.argv[1]);
    for (const [from, to] of [[inner, outer], [outer, inner]]) from.on("error", () => to.destroy()).pipe(to);
  }).listen(${MODEL_PORT}, "127.0.0.1", () => console.log("ready"));
  process.stdin.resume().on("end", process.exit);`;

function splice(inner: Socket, outer: Socket) {
  inner.on("error", () => outer.destroy()).pipe(outer);
  outer.on("error", () => inner.destroy()).pipe(inner);
}

export async function island(files?: Record<string, string>) {
  const box = scratch(files);
  const env = { ...box.env, TMPDIR: join(box.base, "tmp") };
  mkdirSync(env.TMPDIR);
  let script: Chooser = () => undefined;
  const model = await startModel((request) => script(request));
  const socket = join(box.base, "model.sock");
  const bridge = createServer((inner) => splice(inner, connect(Number(new URL(model.url).port), "127.0.0.1")));
  await once(bridge.listen(socket), "listening");

  // The bridge is process 1 in there, so its end is the end of the kernel and of whatever a client left running.
  const isolation = ["--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
  const start = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", process.execPath, "-e", BRIDGE, socket];
  const holder = spawn("unshare", [...isolation, ...start], {
    env: { PATH: `${env.PATH}:/usr/sbin:/sbin` },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const ended = once(holder, "exit");
  await Promise.race([
    once(holder.stdout, "data"),
    ended.then(() => Promise.reject(new Error("these tests need Linux user namespaces, unshare, nsenter and ip"))),
  ]);

  const entry = [
    ...[`--target=${holder.pid}`, "--user", "--net", "--mount", "--preserve-credentials"],
    `--pid=/proc/${holder.pid}/ns/pid_for_children`,
  ];
  /** A command line that runs in there as an ordinary user: Claude Code refuses its bypass mode to root. */
  const inside = (command: string[], cwd = box.root) => [
    ...["nsenter", ...entry, "unshare", "--map-user=1000", "--map-group=1000"],
    ...[`--wd=${cwd}`, ...command],
  ];
  function exec(command: string[], more: Record<string, string> = {}, cwd = box.root) {
    const [program = "", ...args] = inside(command, cwd);
    return run(program, args, { env: { ...env, PWD: cwd, ...more } });
  }

  return {
    ...box,
    env,
    model,
    modelUrl: `http://127.0.0.1:${MODEL_PORT}`,
    inside,
    exec,
    /** As the root of its namespaces, whose mounts are seen in there only. */
    asRoot: (command: string[], more: Record<string, string> = {}) =>
      run("nsenter", [...entry, "env", `--chdir=${box.root}`, ...command], { env: { ...env, ...more } }),
    vanta: (args: string[]) => exec([process.execPath, cli, ...args]),
    play(next: Chooser) {
      model.requests.length = 0;
      script = next;
    },
    async remove() {
      holder.stdin.end();
      await ended;
      bridge.close();
      await model.close();
      rmSync(box.base, { recursive: true, force: true });
    },
  };
}

export type Island = Awaited<ReturnType<typeof island>>;
