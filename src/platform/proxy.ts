// Which proxy an outgoing request goes through, by the variables that curl and most other programs read.
import { BlockList, isIP } from "node:net";
import { VantaError } from "./errors.ts";

type Variables = Record<string, string | undefined>;

export const PROXY_VARIABLE = /^(?:https?|no)_proxy$/i;

const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, "");
const isLoopback = (url: URL): boolean => /^(?:(?:.*\.)?localhost|127(?:\.\d+){3}|::1)$/.test(hostOf(url));

function isInSubnet(address: string, network: string, bits: number): boolean {
  const version = isIP(address);
  if (version === 0 || version !== isIP(network) || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const subnet = new BlockList();
  subnet.addSubnet(network, bits, family);
  return subnet.check(address, family);
}

/** One entry of NO_PROXY: `*`, a subnet, or a host, which covers its subdomains and may have a port. */
function exempts(entry: string, url: URL): boolean {
  const host = hostOf(url);
  if (entry === "*" || entry === host) return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return isInSubnet(host, network, Number(bits));
  const [, name, port] = /^\*?\.?\[?(.+?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  return name !== undefined && `.${host}`.endsWith(`.${name}`);
}

/** Undefined for a direct connection. An error names the variable and never its value, which may hold a password. */
export function proxyFor(url: URL, env: Variables): URL | undefined {
  const setName = (name: string): string | undefined => [name.toLowerCase(), name].find((each) => env[each]?.trim());
  const variable = setName(url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY");
  const exempt = env[setName("NO_PROXY") ?? ""]?.toLowerCase().split(/[\s,]+/) ?? [];
  if (!variable || exempt.some((entry) => exempts(entry, url))) return undefined;
  const given = env[variable]?.trim() ?? "";
  const address = given.includes("://") ? given : `http://${given}`;
  const proxy = /^https?:/i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  // A proxy on another machine cannot reach a server on this one, such as Ollama.
  if (isLoopback(url) && !(proxy && isLoopback(proxy))) return undefined;
  if (!proxy) throw new VantaError("invalid", `${variable} must be an http:// or https:// address`);
  return proxy;
}
