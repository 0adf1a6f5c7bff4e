import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { readText, writeAtomic } from "../platform/files.ts";
import { PROJECT_ID_LENGTH } from "../platform/project-state.ts";
import { operatorTokenPath } from "./address.ts";

/** `name` is what the log calls them. */
export type Caller = { name: string } & ({ role: "operator" | "hook" } | { role: "project"; projectId: string });

/** The least token that something takes. */
export type Access = "open" | Caller["role"];

export const newSecret = (): string => randomBytes(32).toString("hex");

export function isSameSecret(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}

export class Tokens {
  readonly hook: string = newSecret();
  readonly #operator: string;
  readonly #known = new Map<string, Caller>();

  constructor(vantaHome: string) {
    const path = operatorTokenPath(vantaHome);
    const saved = readText(path)?.trim() ?? "";
    this.#operator = /^[0-9a-f]{64}$/.test(saved) ? saved : newSecret();
    if (this.#operator !== saved) writeAtomic(path, this.#operator);
    this.#known.set(this.#operator, { role: "operator", name: "operator" });
    this.#known.set(this.hook, { role: "hook", name: "hook" });
  }

  /** The project's id and our signature of it, so a token that came with a cloned folder opens nothing. */
  ofProject(projectId: string): string {
    return projectId + createHmac("sha256", this.#operator).update(projectId).digest("hex").slice(PROJECT_ID_LENGTH);
  }

  /** A token that lasts as long as this kernel runs. */
  issue(caller: Caller): string {
    const token = newSecret();
    this.#known.set(token, caller);
    return token;
  }

  identify(token: string): Caller | undefined {
    const known = this.#known.get(token);
    if (known) return known;
    const projectId = token.slice(0, PROJECT_ID_LENGTH);
    if (!isSameSecret(token, this.ofProject(projectId))) return undefined;
    const caller: Caller = { role: "project", projectId, name: "agent" };
    this.#known.set(token, caller);
    return caller;
  }
}
