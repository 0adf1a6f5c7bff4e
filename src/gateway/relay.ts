// Carries JSON-RPC messages between an MCP client and a server. It looks only at what concerns tools, so the two agree
// on the protocol's version and features between themselves.
import { randomUUID } from "node:crypto";
import type {
  JSONRPCMessage,
  JSONRPCRequest,
  JSONRPCResponse,
  RequestId,
  Transport,
} from "@modelcontextprotocol/server";
import { fieldsOf } from "../core/phrase.ts";
import { messageOf } from "../platform/errors.ts";
import type { Definitions } from "./definitions.ts";
import type { Guard, Permit } from "./guard.ts";

const MAX_LIST_PAGES = 100;
/** A call that runs as a task gives its result through one of these. */
const TASK_RESULTS = ["tasks/get", "tasks/result"];

export interface RelayParts {
  client: Transport;
  server: Transport;
  guard: Guard;
  definitions: Definitions;
  warn(text: string): void;
}

type ResponseHandler = (response: JSONRPCResponse) => Promise<void> | void;

export class Relay {
  readonly #parts: RelayParts;
  /** The requests whose response is not simply passed on. */
  readonly #handlers = new Map<RequestId, ResponseHandler>();
  readonly #atGate = new Map<RequestId, AbortController>();
  readonly #work = new Set<Promise<void>>();

  constructor(parts: RelayParts) {
    this.#parts = parts;
    parts.client.onmessage = (message) => this.#track(this.#fromClient(message));
    parts.server.onmessage = (message) => this.#track(this.#fromServer(message));
  }

  /** Resolves when every message that has come in has been dealt with. */
  async idle(): Promise<void> {
    while (this.#work.size > 0) await Promise.all(this.#work);
  }

  /** No call that is still at the gate will run. */
  cancelWaiting(): void {
    for (const call of this.#atGate.values()) call.abort();
  }

  /** Fails the calls that the server has left unanswered, and tells undo that they have ended. */
  serverEnded(): void {
    this.cancelWaiting();
    const error = { code: -32603, message: "the server has ended" };
    for (const id of [...this.#handlers.keys()]) this.#track(this.#fromServer({ jsonrpc: "2.0", id, error }));
  }

  #track(work: Promise<void>): void {
    const tracked = work.catch((error) => this.#parts.warn(messageOf(error))).finally(() => this.#work.delete(tracked));
    this.#work.add(tracked);
  }

  async #fromClient(message: JSONRPCMessage): Promise<void> {
    const { client, server, guard, definitions, warn } = this.#parts;
    if (!("method" in message)) return server.send(message);
    if (message.method === "tools/call") {
      return "id" in message ? this.#call(message) : warn("a tools/call without an id was dropped");
    }
    if (message.method === "notifications/cancelled") this.#atGate.get(message.params?.requestId as RequestId)?.abort();
    if ("id" in message && message.method === "tools/list") {
      this.#handlers.set(message.id, async (response) => {
        try {
          if ("result" in response) definitions.see(response.result.tools);
        } finally {
          await client.send(response);
        }
      });
    }
    if ("id" in message && TASK_RESULTS.includes(message.method)) {
      this.#handlers.set(message.id, (response) => client.send({ ...guard.mask(response), id: message.id }));
    }
    return server.send(message);
  }

  async #fromServer(message: JSONRPCMessage): Promise<void> {
    const { client, definitions } = this.#parts;
    if ("method" in message) {
      if (message.method === "notifications/tools/list_changed") definitions.expire();
      return client.send(message);
    }
    const handler = message.id === undefined ? undefined : this.#handlers.get(message.id);
    if (!handler) return client.send(message);
    this.#handlers.delete(message.id as RequestId);
    return handler(message);
  }

  async #call(request: JSONRPCRequest): Promise<void> {
    const { client, server, guard } = this.#parts;
    const { id } = request;
    const cancelled = new AbortController();
    this.#atGate.set(id, cancelled);
    const permit = await this.#admit(request, cancelled.signal)
      .catch((error) => ({ refusal: `Vanta refused this call, as it could not judge it: ${messageOf(error)}` }))
      .finally(() => this.#atGate.delete(id));
    if (cancelled.signal.aborted) return "finish" in permit ? permit.finish() : undefined;
    if ("refusal" in permit) {
      const result = { content: [{ type: "text", text: permit.refusal }], isError: true, resultType: "complete" };
      return client.send({ jsonrpc: "2.0", id, result });
    }
    this.#handlers.set(id, async (response) => {
      await permit.finish();
      await client.send(permit.revealsSecret ? response : { ...guard.mask(response), id });
    });
    return server.send(request);
  }

  async #admit({ params }: JSONRPCRequest, signal: AbortSignal): Promise<Permit | { refusal: string }> {
    const { guard, definitions } = this.#parts;
    const { name, arguments: input = {}, _meta } = fieldsOf(params);
    if (typeof name !== "string") throw new Error("it names no tool");
    // A client may call from a list that it has kept since an earlier session.
    if (!definitions.has(name)) await this.#listTools(fieldsOf(_meta));
    return guard.admit(name, input, signal);
  }

  /** Newer versions of the protocol want the client's `_meta` with every request. */
  async #listTools({ progressToken: _, ..._meta }: Record<string, unknown>): Promise<void> {
    const { server, definitions } = this.#parts;
    let cursor: unknown;
    for (let page = 0; page < MAX_LIST_PAGES; page++) {
      const id = `vanta-${randomUUID()}`;
      const answered = new Promise<JSONRPCResponse>((resolve) => this.#handlers.set(id, resolve));
      await server.send({ jsonrpc: "2.0", id, method: "tools/list", params: { cursor, _meta } });
      const response = await answered;
      if ("error" in response) throw new Error(`the server did not list its tools: ${response.error.message}`);
      definitions.see(response.result.tools);
      cursor = response.result.nextCursor;
      if (!cursor) return;
    }
    throw new Error(`the server's list of tools has over ${MAX_LIST_PAGES} pages`);
  }
}
