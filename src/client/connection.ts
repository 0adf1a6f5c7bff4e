import { Agent, type IncomingMessage, type RequestOptions, request } from "node:http";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { readAddress } from "../kernel/address.ts";
import { FAULTS, type Fault, messageOf, VantaError } from "../platform/errors.ts";
import type { Homes } from "../platform/home.ts";
import { whileKernelLives } from "./handshake.ts";
import { reachKernel } from "./launcher.ts";

/** Well under the kernel's own limit, so that it never closes a connection that we are about to use. */
const IDLE_MS = 30_000;
const MAX_RESENDS = 8;

/** HTTP to the kernel. Every connection is proved before a token goes over it, and starts the kernel if need be. */
export class Connection extends Agent {
  readonly #homes: Homes;
  #first?: Socket;
  /** The process id of the kernel at the other end of each connection. */
  readonly #kernelPids = new WeakMap<Socket, number | undefined>();

  constructor(homes: Homes, first: Socket) {
    super({ keepAlive: true, timeout: IDLE_MS });
    this.#homes = homes;
    this.#first = first.unref();
    this.#kernelPids.set(first, readAddress(homes.vantaHome)?.pid);
  }

  override createConnection(_options: unknown, callback: unknown): undefined {
    // Node's types make the callback optional and its socket required; an agent is always given one, and an error comes alone.
    const done = callback as (error: Error | null, socket?: Socket) => void;
    const first = this.#first;
    this.#first = undefined;
    if (first && !first.destroyed) done(null, first.ref());
    else {
      reachKernel(this.#homes).then(({ socket, address }) => {
        this.#kernelPids.set(socket, address.pid);
        done(null, socket);
      }, done);
    }
  }

  /** The answer, once its status is known to be good. */
  async send(
    method: string,
    path: string,
    token: string,
    body?: string,
    signal?: AbortSignal,
  ): Promise<IncomingMessage> {
    const headers = { host: "127.0.0.1", authorization: `Bearer ${token}` };
    const response = await this.#exchange({ agent: this, method, path, headers, signal }, body, MAX_RESENDS);
    if (response.statusCode === 200) return response;
    const fault = (Object.keys(FAULTS) as Fault[]).find((each) => FAULTS[each] === response.statusCode);
    throw new VantaError(fault ?? "unavailable", JSON.parse(await text(response)).error);
  }

  async #exchange(options: RequestOptions, body: string | undefined, resends: number): Promise<IncomingMessage> {
    const { vantaHome } = this.#homes;
    const sent = request(options);
    try {
      return await whileKernelLives<IncomingMessage>(
        vantaHome,
        new Promise((resolve, reject) => sent.on("response", resolve).on("error", reject).end(body)),
      );
    } catch (error) {
      sent.destroy();
      if (error instanceof VantaError || options.signal?.aborted) throw error;
      // A kernel that is replaced takes its address with it. One that has crashed leaves it behind.
      const address = readAddress(vantaHome);
      const wasReplaced = !address || (sent.socket && address.pid !== this.#kernelPids.get(sent.socket));
      if (wasReplaced && resends > 0) return this.#exchange(options, body, resends - 1);
      throw new VantaError("unavailable", `the kernel did not answer: ${messageOf(error)}`);
    }
  }

  override destroy(): void {
    this.#first?.destroy();
    super.destroy();
  }
}
