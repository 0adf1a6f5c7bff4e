// On an island: another host, a name server that knows it, and servers of the test's own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { run, writeTree } from "../../test/scratch.ts";
import type { Island } from "../hosts/island.ts";

/** From the range kept for documentation. It exists only on the island. */
export const OTHER_ADDRESS = "192.0.2.10";

/** Answers every name with the other host's address, and notes each name and each connection. */
const OTHER_HOST = `
  const note = (line) => require("fs").appendFileSync(process.argv[1], line + "\\n");
  const names = require("dgram").createSocket("udp4");
  names.on("message", (query, from) => {
    const end = query.indexOf(0, 12) + 5;
    note("lookup " + query.toString("latin1", 13, end - 5).replace(/[^\\w-]/g, "."));
    const isAddress = query.readUInt16BE(end - 4) === 1;
    const record = isAddress ? [192, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, ...${JSON.stringify(OTHER_ADDRESS.split(".").map(Number))}] : [];
    names.send(Buffer.from([query[0], query[1], 129, 128, 0, 1, 0, +isAddress, 0, 0, 0, 0, ...query.subarray(12, end), ...record]), from.port, from.address);
  });
  const listen = (port) => new Promise((resolve) =>
    require("net").createServer((socket) => { note("connection " + port); socket.destroy(); }).listen(port, "${OTHER_ADDRESS}", resolve));
  Promise.all([5432, 6379].map(listen)).then(() => names.bind(53, "127.0.0.1", () => console.log("ready")));`;

type Place = Pick<Island, "inside" | "base" | "env">;

/** A command line that runs as the island's root, and not as its ordinary user. */
export function asRoot(box: Place, command: string[]) {
  const line = box.inside([]);
  return [...line.slice(0, line.indexOf("unshare")), ...command];
}

/** Starts a server, and resolves once it has printed something. It ends with the island. */
export async function startServer(box: Place, [program = "", ...args]: string[]) {
  const child = spawn(program, args, { env: box.env, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.stdout.destroy());
  await Promise.race([
    once(child.stdout, "data"),
    once(child, "exit").then(() => Promise.reject(new Error(`${args} ended`))),
  ]);
}

/** Every name now leads to the other host. Returns what that has seen. */
export async function addOtherHost(box: Place) {
  writeTree(box.base, { "resolv.conf": "nameserver 127.0.0.1\n", seen: "" });
  const setUp = `ip link add far type veth && ip link set far up && ip address add ${OTHER_ADDRESS}/32 dev far && mount --bind ${box.base}/resolv.conf /etc/resolv.conf`;
  const [program = "", ...args] = asRoot(box, ["sh", "-c", setUp]);
  const { code, stderr } = await run(program, args, { env: { PATH: `${box.env.PATH}:/usr/sbin:/sbin` } });
  if (code !== 0) throw new Error(stderr);
  await startServer(box, asRoot(box, [process.execPath, "-e", OTHER_HOST, join(box.base, "seen")]));
  return () => [...new Set(readFileSync(join(box.base, "seen"), "utf8").split("\n").filter(Boolean))];
}
