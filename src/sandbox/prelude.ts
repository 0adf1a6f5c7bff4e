// The lines of bash that run inside the sandbox before the command.
import { createServer } from "node:net";
import { isLoopback } from "../core/scope/address.ts";
import { codeOf } from "../platform/errors.ts";
import { shellQuote } from "../platform/quote.ts";
import type { HostGrant } from "./hosts.ts";

/** The command travels in a variable: the library would quote it three times over. */
export const SCRIPT_VARIABLE = "VANTA_SANDBOXED_SCRIPT";

/** Where the library's relay to its proxy listens, inside the sandbox. */
const PROXY_PORT = 3128;
const FIRST_FREE_PORT = 1024;

const awaitListener = (port: number): string =>
  `for _ in {1..400}; do grep -qs ':${port.toString(16).toUpperCase().padStart(4, "0")} 0*:0000 0A' /proc/net/tcp{,6} && break; sleep 0.005; done`;

const forward = (port: number): string =>
  `socat TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr PROXY:127.0.0.1:localhost:${port},proxyport=${PROXY_PORT},"proxyauth=\${login%%@*}" </dev/null >/dev/null 2>&1 &`;

/** Found by trying to listen, so that the server sees no visitor. */
function isTaken(port: number, host: string): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().on("error", (error) => resolve(codeOf(error) === "EADDRINUSE"));
    server.listen(port, host, () => server.close(() => resolve(false)));
  });
}

/** On Linux the sandbox has a loopback of its own, in which a named server outside has to be made to appear. */
async function networkLines(hosts: HostGrant[]): Promise<string[]> {
  if (process.platform !== "linux" || hosts.length === 0) return [];
  const local = [...new Set(hosts.filter(({ host }) => isLoopback(host)).map(({ port }) => port ?? 0))];
  const served: number[] = [];
  // A free port is left free: the command may be about to start that server itself.
  for (const port of local.filter((each) => each >= FIRST_FREE_PORT && each < 2 ** 16)) {
    if ((await isTaken(port, "127.0.0.1")) || (await isTaken(port, "::1"))) served.push(port);
  }
  const direct = local.some((port) => port < FIRST_FREE_PORT) ? "" : "localhost,127.0.0.1,::1";
  return [
    `export NO_PROXY=${direct} no_proxy=${direct}`,
    `login=\${HTTP_PROXY#http://}`,
    ...served.map(forward),
    ...[PROXY_PORT, ...served].map(awaitListener),
  ];
}

/** `path` is the command's own `PATH`, which comes into force only here. */
export async function preludeFor(hosts: HostGrant[], path: string): Promise<string> {
  // In a process group apart from the sandbox's helpers, so that Ctrl-C can be sent to the command alone.
  const start = `${process.platform === "linux" ? "setsid " : ""}env PATH=${shellQuote(path)} bash -c "$1"`;
  const script = `set -- "$${SCRIPT_VARIABLE}"; unset ${SCRIPT_VARIABLE}; exec ${start}`;
  return [...(await networkLines(hosts)), script].join("\n");
}
