// The real ntfy server, on loopback, and a phone that reads its notices and presses their buttons.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect } from "vitest";
import { ntfyProgram } from "./install.ts";

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Its messages are kept in `folder`, so they outlive a restart. */
export async function ntfyServer(folder: string) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const flags = [
    "--config",
    "/dev/null",
    "--listen-http",
    `127.0.0.1:${port}`,
    "--cache-file",
    join(folder, "ntfy.db"),
    "--visitor-request-limit-exempt-hosts",
    "127.0.0.1",
  ];
  let child: ReturnType<typeof spawn> | undefined;
  const server = {
    url,
    async start() {
      child = spawn(ntfyProgram, ["serve", ...flags], { env: { HOME: folder }, stdio: "ignore" });
      const isUp = () =>
        fetch(`${url}/v1/health`).then(
          ({ ok }) => ok,
          () => false,
        );
      await expect.poll(isUp, { timeout: 60_000 }).toBe(true);
    },
    async stop() {
      if (child?.kill("SIGKILL")) await once(child, "exit");
      child = undefined;
    },
    signal: (name: NodeJS.Signals) => child?.kill(name),
    async notices(topic: string) {
      const lines = await (await fetch(`${url}/${topic}/json?poll=1`)).text();
      return lines
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    },
    /** The nth request that has reached the phone, counting from 1. */
    async request(topic: string, nth = 1) {
      const requests = async () => (await server.notices(topic)).filter(({ actions }) => actions?.length);
      await expect.poll(async () => (await requests()).length, { timeout: 90_000 }).toBeGreaterThanOrEqual(nth);
      return (await requests())[nth - 1];
    },
  };
  await server.start();
  return server;
}

export const buttonOf = (notice, label: string) => notice.actions.find((action) => action.label === label);

/** Does what the phone's app does for a button. */
export async function press({ url, method, headers, body }) {
  expect((await fetch(url, { method, headers, body })).ok).toBe(true);
}
