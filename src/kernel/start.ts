import { once } from "node:events";
import { rmSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setFlagsFromString } from "node:v8";
import { claimHome } from "../hosts/setup/migrate.ts";
import { keepHook } from "../hosts/setup/upkeep.ts";
import { codeOf, VantaError } from "../platform/errors.ts";
import { makePrivateFolder, writeAtomic } from "../platform/files.ts";
import type { Homes } from "../platform/home.ts";
import { addressPath, DEFAULT_PORT, formatAddress, kernelDir, readAddress } from "./address.ts";
import { exportOf } from "./export.ts";
import { multiplex } from "./hosts/multiplex.ts";
import { Kernel } from "./kernel.ts";
import { takeLock } from "./lock.ts";
import { createApi } from "./server.ts";

const TICK_MS = 1000;

/** Makes this process the user's kernel, unless there already is one. */
export async function startKernel(
  homes: Homes,
  chosen: { port?: number; root?: string } = {},
): Promise<Kernel | undefined> {
  const { vantaHome } = homes;
  if (!(await takeLock(makePrivateFolder(kernelDir(vantaHome))))) return undefined;
  // The kernel's own complaints go to a file, and a full disk must not end it.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  process.title = "vanta-kernel";
  // V8 would grow its heap to suit a busy server. This process stays resident on a laptop.
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=30");
  // The exporter's HTTP parser is WebAssembly, and optimising it takes V8 tens of megabytes that it never gives back.
  setFlagsFromString("--liftoff-only");
  claimHome(vantaHome);
  const kernel = new Kernel(homes);
  if (chosen.root !== undefined) {
    kernel.servedFrom = kernel.projects.checkout(chosen.root);
    kernel.servedFrom.project.moveIn();
  }

  const server = multiplex(createApi(kernel), kernel);
  if (!(await listen(server, chosen.port ?? DEFAULT_PORT))) {
    if (chosen.port !== undefined) {
      throw new VantaError(
        "conflict",
        `port ${chosen.port} is in use; choose another, or leave it out to get a free one`,
      );
    }
    kernel.displaced = true;
    await listen(server, 0);
  }
  kernel.port = (server.address() as AddressInfo).port;

  await kernel.containment.listen();
  const path = addressPath(vantaHome);
  const { port, version, handshake, tokens } = kernel;
  writeAtomic(path, formatAddress({ port, pid: process.pid, ...handshake, hookToken: tokens.hook, version }));
  const isFindable = (): boolean => readAddress(vantaHome)?.proof === handshake.proof;
  process.on("exit", () => {
    if (isFindable()) rmSync(path);
    kernel.projects.close();
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());
  setInterval(() => {
    // Without its address nobody can find this kernel, while its lock keeps another from starting.
    if (!isFindable()) process.exit();
    kernel.queue.expireOverdue();
    kernel.notifier.catchUp();
    kernel.projects.closeIdle();
    recordFolders(kernel.projects);
  }, TICK_MS);
  recordFolders(kernel.projects);
  // Only `vanta serve` has an environment. A kernel that starts on demand gets none of its starter's, where a
  // repository could have named its own address.
  void exportOf(kernel).resume(process.env);
  keepHook(homes);
  return kernel;
}

function recordFolders(projects: Kernel["projects"]): void {
  try {
    projects.recordFoldersWithPolicy();
  } catch {
    // It is tried again at the next tick, and an action in that project is refused with the cause.
  }
}

async function listen(server: Server, port: number): Promise<boolean> {
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
    return true;
  } catch (error) {
    if (codeOf(error) === "EADDRINUSE") return false;
    throw error;
  }
}
