import { execFile } from "node:child_process";
import { readdir, readFile, readlink } from "node:fs/promises";
import { promisify } from "node:util";
import { tcpSockets } from "../platform/tcp-table.ts";
import { DEFAULT_PORT } from "./address.ts";
import type { Check } from "./protocol.ts";

export interface Listener {
  url: string;
  /** True when the default port was wanted and someone else had it. */
  displaced: boolean;
}

interface Holder {
  pid: string;
  name: string;
}

/** Who holds the default port, when the kernel could not have it. The holder is looked up, never contacted. */
export async function checkPort({ displaced, url }: Listener): Promise<Check> {
  if (!displaced) return { name: "port", state: "ok", detail: `the kernel (pid ${process.pid}) listens on ${url}` };
  const holder = await (process.platform === "linux" ? holderFromProc() : holderFromLsof()).catch(() => undefined);
  const who = holder ? `is held by ${holder.name} (pid ${holder.pid})` : "was held by another program";
  return {
    name: "port",
    // Another user's kernel, or one with another VANTA_HOME, has as much right to the port.
    state: holder && holder.name !== "vanta-kernel" ? "problem" : "note",
    detail: `port ${DEFAULT_PORT} ${who}, so the kernel listens on ${url}; send no token to ${DEFAULT_PORT}`,
    remedy: `end that program (lsof -nP -iTCP:${DEFAULT_PORT} -sTCP:LISTEN names it), then run vanta stop`,
  };
}

async function holderFromLsof(): Promise<Holder | undefined> {
  const { stdout } = await promisify(execFile)("lsof", ["-nP", `-iTCP:${DEFAULT_PORT}`, "-sTCP:LISTEN", "+c0", "-Fpc"]);
  const [, pid, name] = /^p(\d+)\nc(.*)/.exec(stdout) ?? [];
  return pid && name ? { pid, name } : undefined;
}

/** Many Linux machines have no lsof. */
async function holderFromProc(): Promise<Holder | undefined> {
  const inode = (await tcpSockets()).find(({ listens, localPort }) => listens && localPort === DEFAULT_PORT)?.inode;
  if (inode === undefined) return undefined;
  for (const pid of (await readdir("/proc")).filter((name) => /^\d+$/.test(name))) {
    const fds = await readdir(`/proc/${pid}/fd`).catch(() => []);
    const links = await Promise.all(fds.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => "")));
    if (links.includes(`socket:[${inode}]`)) return { pid, name: (await readFile(`/proc/${pid}/comm`, "utf8")).trim() };
  }
  return undefined;
}
