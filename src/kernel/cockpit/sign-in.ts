import { createHmac } from "node:crypto";
import { VantaError } from "../../platform/errors.ts";
import { readText } from "../../platform/files.ts";
import { operatorTokenPath } from "../address.ts";
import { isSameSecret, newSecret, type Tokens } from "../tokens.ts";
import type { Greeting, Pass, Session } from "./protocol.ts";

const CODE_LIFETIME_MS = 5 * 60_000;

/** What the sign-in uses of the kernel. */
export interface SignInParts {
  readonly vantaHome: string;
  readonly url: string;
  readonly port: number;
  readonly version: string;
  readonly tokens: Pick<Tokens, "issue">;
}

const sign = (key: string, text: string): string => createHmac("sha256", key).update(text).digest("hex");

/** Secrets that each give a project's root once. */
class OneTimeCodes {
  readonly #codes = new Map<string, { project: string; expiresAt: number }>();

  issue(project: string): string {
    const code = newSecret().slice(0, 32);
    this.#codes.set(code, { project, expiresAt: Date.now() + CODE_LIFETIME_MS });
    return code;
  }

  take(code: string): string | undefined {
    const found = this.#codes.get(code);
    this.#codes.delete(code);
    return found && found.expiresAt > Date.now() ? found.project : undefined;
  }
}

/**
 * The cockpit's sign-in. It uses no cookie, as a browser sends those to every port of a host. Whoever takes this port
 * after the kernel also gets the page's origin, so all that a page stores or sends is worthless once this kernel is gone.
 */
export class SignIn {
  readonly #kernel: SignInParts;
  readonly #links = new OneTimeCodes();
  readonly #tickets = new OneTimeCodes();
  /** New with each kernel, so that an answer given to an earlier listener opens nothing. */
  readonly #challenge = newSecret();
  readonly #secret: string;
  readonly #token: string;

  constructor(kernel: SignInParts) {
    this.#kernel = kernel;
    this.#secret = readText(operatorTokenPath(kernel.vantaHome)) || newSecret();
    this.#token = kernel.tokens.issue({ role: "operator", name: "operator (cockpit)" });
  }

  link(project: string): string {
    return `${this.#kernel.url}/sign-in/${this.#links.issue(project)}`;
  }

  /** Trades a link's code, which others may have seen, for a ticket that only the browser that followed it sees. */
  follow(code: string): string | undefined {
    const project = this.#links.take(code);
    return project && this.#tickets.issue(project);
  }

  redeem(ticket: string): Session {
    const project = this.#tickets.take(ticket);
    if (!project) throw new VantaError("unauthenticated", "this link has been used or has expired");
    return { token: this.#token, version: this.#kernel.version, project };
  }

  pass(): Pass {
    const id = newSecret();
    return { id, key: this.#keyOf(id) };
  }

  greet(id: string, nonce: string): Greeting {
    return { challenge: this.#challenge, proof: sign(this.#keyOf(id), `kernel ${nonce}`) };
  }

  resume(id: string, proof: string): Session {
    if (!isSameSecret(proof, sign(this.#keyOf(id), `page ${this.#challenge}`))) {
      throw new VantaError("unauthenticated", "this page is not signed in; run vanta cockpit");
    }
    return { token: this.#token, version: this.#kernel.version };
  }

  /** Bound to the port, so that a listener on the old one gains nothing by relaying to a kernel on another. */
  #keyOf(id: string): string {
    return sign(this.#secret, `cockpit pass ${this.#kernel.port} ${id}`);
  }
}
