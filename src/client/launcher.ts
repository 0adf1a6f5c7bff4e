import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { addressPath, kernelDir, readAddress } from "../kernel/address.ts";
import { messageOf, VantaError } from "../platform/errors.ts";
import { makePrivateFolder, readText } from "../platform/files.ts";
import type { Homes } from "../platform/home.ts";
import { buildVersion, builtFile } from "../platform/installation.ts";
import { signalProcess } from "../platform/process.ts";
import { greet, type Proven, silentKernel } from "./handshake.ts";

const START_MS = 15_000;
const POLL_MS = 5;
const TURN_MS = 300;
const LOG_LIMIT = 2 ** 20;

const logPath = (vantaHome: string): string => join(kernelDir(vantaHome), "errors.log");

/** A connection to a kernel of this version. It starts one, or replaces one of another version, as needed. */
export async function reachKernel(homes: Homes): Promise<Proven> {
  const deadline = Date.now() + START_MS;
  let child: ChildProcess | undefined;
  while (Date.now() < deadline) {
    if (child?.exitCode || child?.signalCode) {
      const cause = readText(logPath(homes.vantaHome))?.trim().split("\n").at(-1) || "it gave no reason";
      throw new VantaError("unavailable", `the kernel could not start: ${cause}`);
    }
    const found = await greet(homes.vantaHome);
    if (typeof found !== "object") {
      // Our kernel has found the lock taken, so the silent listener is no stranger.
      if (found === "silent" && child?.exitCode === 0) throw silentKernel(readAddress(homes.vantaHome)?.pid);
      if (!child || child.exitCode === 0) child = startInBackground(homes);
    } else if (found.address.version === buildVersion()) {
      // Another launcher won. Ours must not linger, or it could take over after a `vanta stop`.
      if (child && child.pid !== found.address.pid) child.kill();
      return found;
    } else await replaceKernel(homes.vantaHome, found);
    await sleep(POLL_MS);
  }
  throw new VantaError("unavailable", `the kernel does not answer; see ${logPath(homes.vantaHome)}`);
}

/** A kernel that has only just started gets its turn first. Otherwise two builds could stop each other's for ever. */
export async function replaceKernel(vantaHome: string, proven: Proven): Promise<void> {
  const started = statSync(addressPath(vantaHome), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  await sleep(Math.max(0, Math.min(TURN_MS, started + TURN_MS - Date.now())));
  if (!proven.socket.destroyed) await stopKernel(proven);
}

/** A signal, because every version of the kernel understands it. Returns once the kernel has gone. */
export async function stopKernel({ socket, address }: Proven): Promise<void> {
  const closed = new Promise((resolve) => socket.resume().once("close", resolve));
  const signal = (name: NodeJS.Signals): void => {
    if (!signalProcess(address.pid, name)) socket.destroy();
  };
  signal("SIGTERM");
  const impatience = setTimeout(() => signal("SIGKILL"), 5000);
  await closed;
  clearTimeout(impatience);
}

function startInBackground({ home, vantaHome }: Homes): ChildProcess {
  try {
    makePrivateFolder(kernelDir(vantaHome));
    const path = logPath(vantaHome);
    const log = openSync(path, (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LOG_LIMIT ? "w" : "a", 0o600);
    // It outlives whoever starts it and serves every project, so it takes nothing from their environment.
    const PATH = `${dirname(process.execPath)}:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin`;
    const child = spawn(process.execPath, [builtFile("kernel.cjs")], {
      cwd: "/",
      env: { HOME: home, VANTA_HOME: vantaHome, PATH },
      detached: true,
      stdio: ["ignore", "ignore", log],
    });
    closeSync(log);
    // A failure to spawn also sets the exit code, which the caller watches.
    child.on("error", () => {}).unref();
    return child;
  } catch (error) {
    throw new VantaError("unavailable", `the kernel could not start: ${messageOf(error)}`);
  }
}
