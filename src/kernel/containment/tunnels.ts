// A port on loopback can be the near end of a tunnel to a production database.
import { readdir, readFile, readlink } from "node:fs/promises";
import { tcpSockets } from "../../platform/tcp-table.ts";

const TUNNEL = /^(?:ssh|autossh|kubectl|oc|cloud.sql.proxy|session-manager|cloudflared|tsh|flyctl|pscale)\n/;
const FRESH_MS = 1000;

const orNone = <T>(looking: Promise<T[]>): Promise<T[]> => looking.catch(() => []);

async function socketsOf(pid: string): Promise<string[]> {
  if (!TUNNEL.test(await readFile(`/proc/${pid}/comm`, "utf8"))) return [];
  const descriptors = await readdir(`/proc/${pid}/fd`);
  return Promise.all(descriptors.map((name) => readlink(`/proc/${pid}/fd/${name}`).catch(() => "")));
}

async function findPorts(): Promise<number[]> {
  const pids = (await orNone(readdir("/proc"))).filter((name) => /^\d/.test(name));
  const held = new Set((await Promise.all(pids.map((pid) => orNone(socketsOf(pid))))).flat());
  if (held.size === 0) return [];
  const listening = (await tcpSockets()).filter(({ listens, inode }) => listens && held.has(`socket:[${inode}]`));
  return listening.map(({ localPort }) => localPort);
}

/** For one command, whose tests may connect to hundreds of ports in a second. */
export function tunnelFinder(): (port: number) => Promise<boolean> {
  let ports: Promise<number[]> | undefined;
  let foundAt = 0;
  return async (port) => {
    if (!ports || Date.now() - foundAt > FRESH_MS) [ports, foundAt] = [findPorts(), Date.now()];
    return (await ports).includes(port);
  };
}
