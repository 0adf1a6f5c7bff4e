import type { IncomingMessage } from "node:http";
import { VantaError } from "../platform/errors.ts";
import type { Access, Caller, Tokens } from "./tokens.ts";

const RANKS: Record<Access, number> = { open: 0, hook: 1, project: 2, operator: 3 };

const LOOPBACK = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::(\d+))?$/i;

/** Keeps web pages out: those of other sites, of other local servers, and of a name that was rebound to loopback. */
export function refuseForeign({ headers }: IncomingMessage, port: number, isApi: boolean): void {
  if (!LOOPBACK.test(headers.host ?? "")) throw new VantaError("forbidden", "the Host header must name loopback");
  // Any page may link to the cockpit, so a Referer counts against API calls only.
  const source = headers.origin ?? (isApi ? headers.referer : undefined);
  if (source === undefined) return;
  const host = /^http:\/\/([^/]+)/.exec(source)?.[1] ?? "";
  // Through a forwarded port, the page's own port is the one in the Host header.
  if (host !== headers.host && LOOPBACK.exec(host)?.[1] !== String(port)) {
    throw new VantaError("forbidden", "requests from other origins are refused");
  }
}

export function admit(tokens: Tokens, { headers }: IncomingMessage, access: Access): Caller | undefined {
  const token = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1] ?? headers["x-vanta-token"];
  const caller = typeof token === "string" ? tokens.identify(token) : undefined;
  if (access === "open") return caller;
  if (!caller) {
    const where = `send "Authorization: Bearer TOKEN" with the token in the project's .vanta/api-token`;
    throw new VantaError("unauthenticated", `${token ? "unknown" : "no"} token: ${where} (vanta doctor creates it)`);
  }
  if (RANKS[caller.role] < RANKS[access]) {
    const who = caller.role === "hook" ? "the hook's token can only gate" : "an agent's token cannot do this";
    throw new VantaError("forbidden", `${who}; the operator can, with the vanta command or the cockpit`);
  }
  return caller;
}
