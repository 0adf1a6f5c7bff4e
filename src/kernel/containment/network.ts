// Where one contained command may connect. It connects to an address, and is granted names, so its lookups are answered here.
import { lookup } from "node:dns/promises";
import { readFileSync } from "node:fs";
import { isLoopback, parseAddress } from "../../core/scope/address.ts";
import { RecentMap } from "../../platform/recent.ts";
import { type HostGrant, isGranted } from "./host-grants.ts";

/** A name server, Docker's daemon, and the debuggers of Chrome and Node, which run what they are sent. */
const CLOSED_PORTS = [53, 2375, 2376, 9222, 9229];
/** On loopback, these lead to another host. */
const PROXY_VARIABLE = /^(?:https?|all)_proxy$/i;
/** A package manager goes where these say, which the kernel cannot know from the command. */
const REGISTRY_VARIABLE = /^(?:npm_config_registry|(?:pip|uv)_(?:extra_)?index_url|uv_default_index|goproxy)$/i;
const DATABASE_SOCKET = /\/(?:\.s\.PGSQL\.\d+|(?:mysqld?x?|mariadb|redis|valkey|mongodb|memcached)[\w.-]*\.sock)$/;
const MAX_NAMES = 4096;

export type Variables = Record<string, string | undefined>;

const hostOf = (address: string): string => parseAddress(address).host ?? address;

function serversIn(env: Variables, variable: RegExp): Required<HostGrant>[] {
  return Object.entries(env)
    .flatMap(([name, value = ""]) => (variable.test(name) ? value.split(/[\s,|]+/) : []))
    .flatMap((url) => {
      const { host, port = url.startsWith("https:") ? 443 : 80 } = parseAddress(url);
      return host !== null && /[.:]/.test(url) ? [{ host, port }] : [];
    });
}

function namesInHostsFile(host: string): string[] {
  try {
    const lines = readFileSync("/etc/hosts", "utf8").toLowerCase().replace(/#.*/g, "").split("\n");
    return lines.flatMap((line) => {
      const [address = "", ...names] = line.trim().split(/\s+/);
      return names.length > 0 && hostOf(address) === host ? names : [];
    });
  } catch {
    return [];
  }
}

export const isDatabaseSocket = (path: string): boolean => DATABASE_SOCKET.test(path);

export class Network {
  /** The ports of loopback that are closed unless a grant names them. The kernel's are closed even then. */
  readonly closedPorts: number[];
  readonly hosts: HostGrant[];
  readonly #kernelPorts: number[];
  readonly #names = new RecentMap<string, string[]>(MAX_NAMES);
  readonly #standIns = new RecentMap<string, string>(MAX_NAMES);
  #standInCount = 0;

  constructor(granted: HostGrant[], kernelPorts: number[], env: Variables) {
    const proxies = serversIn(env, PROXY_VARIABLE);
    const goesOut = granted.some(({ host }) => !isLoopback(host));
    this.hosts = goesOut ? [...granted, ...serversIn(env, REGISTRY_VARIABLE), ...proxies] : granted;
    this.#kernelPorts = kernelPorts;
    const localProxies = proxies.filter(({ host }) => isLoopback(host)).map(({ port }) => port);
    this.closedPorts = [...kernelPorts, ...CLOSED_PORTS, ...localProxies];
  }

  /**
   * A name that is not granted is never looked up, as the lookup itself could carry data out. It gets an address from
   * the range kept for benchmarks, so that the connection that follows shows which port was wanted.
   */
  async resolve(name: string): Promise<string[] | undefined> {
    if (isLoopback(name)) return ["127.0.0.1", "::1"];
    if (name.endsWith(".invalid")) return undefined;
    const isNamed = this.hosts.some(({ port = 0 }) => isGranted(this.hosts, { host: name, port }));
    const addresses = isNamed ? await realAddresses(name) : [this.#standInFor(name)];
    for (const host of addresses?.map(hostOf) ?? []) {
      this.#names.set(host, [...new Set([name, ...(this.#names.get(host) ?? [])])]);
    }
    return addresses;
  }

  /** Undefined when the connection may be made; else the host and port, as a person would name them. */
  refusal(address: string, port: number, leadsElsewhere: boolean): string | undefined {
    const host = hostOf(address);
    if (isLoopback(host)) {
      const isClosed = leadsElsewhere || this.closedPorts.includes(port);
      const isOpen = !this.#kernelPorts.includes(port) && (!isClosed || isGranted(this.hosts, { host, port }));
      return isOpen ? undefined : `localhost:${port}`;
    }
    const names = [...(this.#names.get(host) ?? []), ...namesInHostsFile(host), host];
    return names.some((name) => isGranted(this.hosts, { host: name, port })) ? undefined : `${names[0]}:${port}`;
  }

  #standInFor(name: string): string {
    const count = this.#standInCount++;
    const address = this.#standIns.get(name) ?? `198.18.${Math.floor(count / 254) % 256}.${1 + (count % 254)}`;
    this.#standIns.set(name, address);
    return address;
  }
}

const realAddresses = (name: string): Promise<string[] | undefined> =>
  lookup(name, { all: true }).then(
    (found) => found.map(({ address }) => address),
    () => undefined,
  );
