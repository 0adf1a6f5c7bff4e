import { isLoopback } from "../../core/scope/address.ts";

/** `*.example.com` covers subdomains, and `*` any other machine. Without a port, every port. */
export interface HostGrant {
  host: string;
  port?: number;
}

export function isGranted(grants: HostGrant[], asked: Required<HostGrant>): boolean {
  const isLocal = isLoopback(asked.host);
  return grants.some(({ host, port = asked.port }) => {
    if (port !== asked.port || isLoopback(host) !== isLocal) return false;
    return isLocal || (host.startsWith("*") ? asked.host.endsWith(host.slice(1)) : host === asked.host);
  });
}
