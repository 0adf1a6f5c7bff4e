// One command in the sandbox, from the taking of its ticket to the end of its last process.
import { isLoopback } from "../../core/scope/address.ts";
import { isWithin } from "../../core/scope/paths.ts";
import type { World } from "../../platform/world.ts";
import { mayRunHooks, withGitSettings } from "./git-hooks.ts";
import { type Grants, grantsOf, withOpenings } from "./grants.ts";
import type { HostGrant } from "./host-grants.ts";
import { copyGitSettings, type SettingsCopy } from "./husky.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { makeMountPoints } from "./mount-points.ts";
import { isDatabaseSocket, Network, type Variables } from "./network.ts";
import { Refusals } from "./refusals.ts";
import { pnpmVariables } from "./scratch.ts";
import { type Step, stepsApart, stepsOf, without } from "./steps.ts";
import type { Ticket } from "./tickets.ts";
import { tunnelFinder } from "./tunnels.ts";

/** Without these, a user who is not in /etc/passwd has no name. */
const USER_DATABASE = /^\/var\/lib\/sss\/pipes\/nss$|^\/run\/systemd\/userdb\//;

export interface SandboxPlan {
  ticket: string;
  layout: Layout;
  hosts: HostGrant[];
  closedPorts: number[];
  sockets: Grants["sockets"];
  /** Null unsets one. */
  variables: Record<string, string | null>;
}

export class Confinement {
  readonly ticket: Ticket;
  readonly world: World;
  readonly env: Variables;
  readonly grants: Grants;
  readonly layout: Layout;
  readonly network: Network;
  readonly refusals: Refusals;
  /** Only the supervisor on Linux can run a step apart. */
  readonly apart: Step[];
  /** The variables that it does not get. */
  readonly #withheld: string[];
  readonly #isTunnel = tunnelFinder();
  #gitSettings?: SettingsCopy;
  #removeMountPoints?: () => void;

  constructor(ticket: Ticket, world: World, env: Variables) {
    this.ticket = ticket;
    this.world = world;
    this.env = env;
    const steps = process.platform === "linux" && !ticket.isStep ? stepsOf(ticket.verdict) : [];
    this.apart = stepsApart(steps, (step) => mayRunHooks(step, world));
    this.grants = withOpenings(grantsOf(without(ticket.verdict, this.apart), world), ticket.openings, world);
    this.layout = layoutOf(world, this.grants, env);
    this.network = new Network(this.grants.hosts, world.kernelPorts, env);
    this.refusals = new Refusals(world);
    this.#withheld = Object.keys(env).filter(
      (name) => !this.grants.keepsVariable(name) && !isForLocalDatabase(name, env),
    );
  }

  /** Makes what the command needs on disk. Returns the changes to its variables; undefined unsets one. */
  prepare(): Variables {
    const { world, env, grants } = this;
    this.#removeMountPoints = makeMountPoints(this.layout.mountPoints);
    if (grants.programs.has("husky") && !grants.gitSettings) this.#gitSettings = copyGitSettings(world);
    return {
      ...Object.fromEntries(this.#withheld.map((name) => [name, undefined])),
      ...pnpmVariables(world, env, grants.programs),
      // npm's look for a newer npm would be a refusal after every script.
      npm_config_update_notifier: "false",
      // Chromium does not start without a folder for its crash reports, and its usual one holds the user's cookies.
      ...(process.platform === "linux" && { CHROME_CONFIG_HOME: "/dev/shm" }),
      ...(this.#gitSettings && { GIT_CONFIG: this.#gitSettings.path }),
      ...(!grants.repository && { GIT_OPTIONAL_LOCKS: "0" }),
      ...(this.layout.repository && withGitSettings(env, "maintenance.auto=false", "gc.auto=0")),
    };
  }

  /** As `prepare`, for a sandbox that has no supervisor to ask as it goes. */
  plan(): SandboxPlan {
    const { layout, network, grants, world } = this;
    const variables = Object.fromEntries(Object.entries(this.prepare()).map(([name, value]) => [name, value ?? null]));
    return {
      ticket: this.ticket.id,
      layout,
      hosts: network.hosts,
      closedPorts: world.kernelPorts,
      sockets: grants.sockets,
      variables,
    };
  }

  readOutput(output: string): void {
    this.refusals.readOutput(output, this.layout.hidden, this.#withheld);
  }

  async mayConnect(address: string, port: number, program: string): Promise<boolean> {
    const refused = this.network.refusal(address, port, await this.#isTunnel(port));
    if (refused) this.refusals.connection(refused, program);
    return !refused;
  }

  /** Of a socket that no contained process made. */
  mayUseSocket(path: string): boolean {
    const { sockets } = this.grants;
    const isOpen = sockets === "all" || sockets.includes(path) || isDatabaseSocket(path) || USER_DATABASE.test(path);
    if (isOpen && !isWithin(path, this.world.vantaHome)) return true;
    this.refusals.socket(path);
    return false;
  }

  /** Before git runs outside, which must find the hooks that the command has set up. */
  async takeOverGitSettings(): Promise<void> {
    await this.#gitSettings?.takeOver().catch(() => this.refusals.write(`${this.world.root}/.git/config`));
  }

  /** Whether whoever waits for the command must wait for `tidy` too. */
  get needsTidying(): boolean {
    return this.#gitSettings !== undefined || this.layout.mountPoints.some(({ isKept }) => !isKept);
  }

  /** When the command itself has ended. */
  async tidy(): Promise<void> {
    this.#removeMountPoints?.();
    await this.takeOverGitSettings();
    this.#gitSettings?.remove();
    this.#gitSettings = undefined;
  }
}

/** `DATABASE_URL` and `PGPASSWORD` count as secrets, and tests need those of their local database. */
function isForLocalDatabase(name: string, env: Variables): boolean {
  const host = name === "PGPASSWORD" ? env.PGHOST : env.MYSQL_HOST;
  if (name === "PGPASSWORD" || name === "MYSQL_PWD") return !host || host.startsWith("/") || isLoopback(host);
  return /^(?:sqlite|file):|^[\w+]+:\/\/(?:[^/@]*@)?(?:localhost|127\.0\.0\.1|\[::1\])?(?::\d+)?(?:\/|$)/.test(
    env[name] ?? "",
  );
}
