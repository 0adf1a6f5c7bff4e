// One call of a server's tool on its way through the gate.
import { randomUUID } from "node:crypto";
import { type Client, connect } from "../client/client.ts";
import type { GateAnswer } from "../kernel/protocol.ts";
import { messageOf } from "../platform/errors.ts";
import { findHomes } from "../platform/home.ts";
import { readsSecret } from "../secrets/revealed.ts";
import { secretsOf } from "../secrets/secrets.ts";
import type { Definitions } from "./definitions.ts";

export interface GuardOptions {
  server: string;
  root: string;
  /** What a relative path in a call's arguments starts from. */
  cwd: string;
  waitMs: number;
  warn(text: string): void;
}

/** A call that may run. `finish` must be awaited when it has, before the client hears of that. */
export interface Permit {
  /** It was approved as the read of a secret, so the model is meant to see the values. */
  revealsSecret: boolean;
  finish(): Promise<void>;
}

function refusalOf({ decision, risk, reason }: GateAnswer): string {
  const why = reason.replace(/\.?$/, ".");
  return decision === "ask"
    ? `Vanta did not run this, as it needs a person's approval: ${why} Ask the user to answer in Vanta's cockpit, and then make the very same call again.`
    : `Vanta ${risk === "block" ? "blocked" : "refused"} this: ${why} Do not try to get the same result another way.`;
}

export class Guard {
  readonly #options: GuardOptions;
  readonly #definitions: Definitions;
  readonly #actor = { agent: "mcp", session: randomUUID() };
  #client?: Promise<Client>;

  constructor(options: GuardOptions, definitions: Definitions) {
    this.#options = options;
    this.#definitions = definitions;
  }

  /** Throws when the gate cannot be asked. */
  async admit(name: string, input: unknown, signal: AbortSignal): Promise<Permit | { refusal: string }> {
    const { server, cwd, waitMs, warn } = this.#options;
    const client = await this.#connect();
    const { claim, changedTo } = this.#definitions.stateOf(name);
    const call = { tool: `mcp__${server}__${name}`, input, cwd, claim };
    const ids = { ...this.#actor, callId: randomUUID() };
    const doubt =
      changedTo && `the tool's description or schema has changed since it was first seen; a yes accepts the new one`;
    const answer = await client.gate(call, { ...ids, doubt, wait: waitMs }, signal);
    if (answer.notice) warn(answer.notice);
    if (answer.decision !== "allow") return { refusal: refusalOf(answer) };
    if (changedTo) this.#definitions.accept(name, changedTo);
    return {
      revealsSecret: readsSecret(answer),
      finish: () =>
        client
          .post<void>("/api/undo/done", { ...call, ...ids })
          .catch((error: unknown) => warn(`undo may miss what ${call.tool} changed: ${messageOf(error)}`)),
    };
  }

  mask<Value>(value: Value): Value {
    return secretsOf({ root: this.#options.root, home: findHomes().home }).refresh().maskDeep(value);
  }

  /** At the first call, so that a kernel which cannot start refuses calls and does not keep the server from starting. */
  #connect(): Promise<Client> {
    this.#client ??= connect({ root: this.#options.root }).catch((error: unknown) => {
      this.#client = undefined;
      throw error;
    });
    return this.#client;
  }
}
