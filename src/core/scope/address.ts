import { ANY, MARK } from "../marks.ts";

export interface Address {
  /** Null when it is only known at run time. */
  host: string | null;
  port?: number;
  /** What follows the host, with its leading slash. */
  path: string;
}

const AUTHORITY = /^(?:[a-z][a-z\d+.-]*:\/{2,})?([^/?#]*)(.*)$/is;

/** The host as a resolver reads it: `0x7f.1` and `2130706433` are 127.0.0.1. */
function canonical(host: string): string {
  if (host === "localhost" || !URL.canParse(`http://${host}`)) return host.toLowerCase();
  return new URL(`http://${host}`).hostname.replace(/\.$/, "");
}

/** Reads a URL, `user@host:path`, `host:port` or a bare host. */
export function parseAddress(text: string): Address {
  const [, authority = "", path = ""] = AUTHORITY.exec(text.trim()) ?? [];
  const hostAndPort = authority.slice(authority.lastIndexOf("@") + 1);
  const bracketed = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(hostAndPort) ? `[${hostAndPort}]` : hostAndPort;
  const [, host = "", port = ""] = /^(\[[^\]]*\]|[^:]*):?(.*)$/s.exec(bracketed) ?? [];
  // Clients disagree on where a backslash ends the host, and `a:b@c` is a sign-in at c for curl but a path on a for scp.
  const isAmbiguous = authority.includes("\\") || (!text.includes("://") && /^[^:]*:.*@/s.test(authority));
  // Only `:3000`, a port alone, means this machine.
  const isMissing = host === "" && authority[0] !== ":" && text.trim() !== "";
  if (MARK.test(host) || isAmbiguous || isMissing || authority.startsWith(ANY)) return { host: null, path };
  return { host: canonical(host || "localhost"), port: /^\d+$/.test(port) ? Number(port) : undefined, path };
}

export const isLoopback = (host: string | null): boolean =>
  host !== null &&
  /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/.test(host);

/** Only a name counts, and none that is kept for a private network or that spells an address, as `10.0.0.1.nip.io` does. */
export const isPublic = (host: string | null): boolean =>
  host !== null &&
  /\.[a-z][a-z\d-]+$/.test(host) &&
  !/\.(?:local(?:host|domain)?|internal|intranet|private|corp|home|lan|test|arpa|svc|consul|ts\.net|localtest\.me|lvh\.me|nip\.io|sslip\.io)$|(?:^|[.-])\d{1,3}(?:[.-]\d{1,3}){3}\./.test(
    `.${host}`,
  );

const MAX_ADDRESS = 400;
const MAX_QUERY = 200;

/** Whether text could hide data: it is not all known, or holds a run that reads like an encoding. A commit's id does not. */
export function mayCarryData(text: string): boolean {
  if (MARK.test(text) || text.length > MAX_ADDRESS || text.replace(/^[^?]*/, "").length > MAX_QUERY) return true;
  const runs = text.match(/[a-z\d]{24,}/gi) ?? [];
  const isId = (run: string): boolean => /^(?:[\da-f]{40}|[\da-f]{64})$/.test(run);
  const isEncoded = (run: string): boolean => run.length > 48 || /\d\D+\d/.test(run);
  return runs.filter(isId).length > 1 || runs.some((run) => !isId(run) && isEncoded(run));
}
