// Starts a stdio MCP server, and stands between it and the client on this process's own input and output.
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { messageOf, VantaError } from "../platform/errors.ts";
import { findHomes } from "../platform/home.ts";
import { Definitions } from "./definitions.ts";
import { Guard, type GuardOptions } from "./guard.ts";
import { Relay } from "./relay.ts";

const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
/** How long the calls that a client sent before it closed its output may still take at the gate. */
const LAST_CALLS_MS = 5000;

export interface GatewayOptions extends GuardOptions {
  command: string[];
  trustsAnnotations: boolean;
}

/** Returns once the client has gone. Throws if the server ends first. */
export async function runGateway(options: GatewayOptions): Promise<void> {
  const { warn } = options;
  const [command = "", ...args] = options.command;
  const limit = { maxBufferSize: MAX_MESSAGE_BYTES };
  // By itself the SDK passes on only a few variables, and a server's keys come in others.
  const server = new StdioClientTransport({ command, args, env: process.env as Record<string, string>, ...limit });
  // The SDK stops writing when its input ends, at which time answers may still be due.
  const input = new PassThrough();
  const client = new StdioServerTransport(input, process.stdout, limit);
  const definitions = new Definitions(findHomes().vantaHome, options.server, options.trustsAnnotations);
  const relay = new Relay({ client, server, definitions, guard: new Guard(options, definitions), warn });

  const ended = new Promise<"server" | "input" | "client">((resolve) => {
    server.onclose = () => resolve("server");
    client.onclose = () => resolve("client");
    process.stdin.on("end", () => setImmediate(resolve, "input"));
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => resolve("client"));
  });
  await server.start().catch((error: unknown) => {
    throw new VantaError("invalid", `${command} could not be started: ${messageOf(error)}`);
  });
  server.onerror = (error) => warn(`a message of the server was dropped: ${error.message}`);
  client.onerror = (error) => warn(`a message of the client was dropped: ${error.message}`);
  await client.start();
  process.stdin.pipe(input, { end: false });

  const first = await ended;
  if (first === "input") await Promise.race([relay.idle(), sleep(LAST_CALLS_MS, undefined, { ref: false })]);
  relay.cancelWaiting();
  await server.close();
  relay.serverEnded();
  await relay.idle();
  process.stdin.destroy();
  if (first === "server") throw new VantaError("conflict", `${command} has ended`);
}
