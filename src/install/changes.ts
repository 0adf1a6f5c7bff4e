// Puts Vanta into the hosts that the user's environment leads to, and takes it out.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../hosts/host.ts";
import { HOSTS, hostNamed } from "../hosts/index.ts";
import { LAYOUTS } from "../hosts/setup/layouts.ts";
import { isManaged, isWrappedByManaged, managedFileOf } from "../hosts/setup/managed.ts";
import { claimHome } from "../hosts/setup/migrate.ts";
import {
  applyEdit,
  changesAnything,
  type HostEdit,
  planInstall,
  planUninstall,
  planWrapper,
} from "../hosts/setup/plan.ts";
import { installedFile, noteContained, noteInstalled } from "../hosts/setup/records.ts";
import { isUpgrade, placeHook } from "../hosts/setup/script.ts";
import { upgradeEntries } from "../hosts/setup/upkeep.ts";
import { wrapperIn } from "../hosts/setup/wrapper-setting.ts";
import { addressPath, readAddress } from "../kernel/address.ts";
import { findProgram, trustedPath } from "../kernel/containment/programs.ts";
import { wrapperPath, writeWrapper } from "../kernel/containment/wrapper.ts";
import { VantaError } from "../platform/errors.ts";
import { findHomes } from "../platform/home.ts";
import { buildVersion } from "../platform/installation.ts";

type Env = NodeJS.ProcessEnv;

const USUAL_BIN_FOLDERS = ["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin"];

export function hostsNamed(names: string[]): Host[] {
  return [...new Set(names)].map((name) => {
    const host = hostNamed(name);
    if (!host)
      throw new VantaError("invalid", `there is no host "${name}"; there are ${Object.keys(HOSTS).join(", ")}`);
    return host;
  });
}

const folderOf = (host: Host, env: Env): string => LAYOUTS[host.name].folder(findHomes(env).home, env);

export const fileOf = (host: Host, env: Env): string => join(folderOf(host, env), LAYOUTS[host.name].file);

export const isOnMachine = (host: Host, env: Env): boolean =>
  existsSync(folderOf(host, env)) || LAYOUTS[host.name].programs.some((name) => findProgram(name, trustedPath(env)));

/** All that `vanta install` does for one host. */
export interface Installation {
  host: Host;
  /** The file that holds the hook. */
  file: string;
  edits: HostEdit[];
  /** Why the host's commands will not run in the sandbox, if they will not. */
  uncontained?: string;
}

function whyNotWrapped(host: Host, file: string, env: Env): string | undefined {
  const setting = LAYOUTS[host.name].wrapper?.key.at(-1);
  if (setting === undefined) return host.answers.rewrite ? undefined : "it has no known way to wrap a command";
  if (isManaged(host)) return isWrappedByManaged(host) ? undefined : `${managedFileOf(host)} has another ${setting}`;
  const inEnvironment =
    host.name === "claude" && env[setting] && env[setting] !== wrapperPath(findHomes(env).vantaHome);
  return inEnvironment || wrapperIn(host, file) === "user" ? `you have set ${setting} yourself` : undefined;
}

/** `noSandbox` says why there is none, where there is none. */
export function planInstallation(host: Host, env: Env, noSandbox: string | undefined): Installation {
  const { vantaHome } = findHomes(env);
  const file = fileOf(host, env);
  const uncontained = noSandbox ?? whyNotWrapped(host, file, env);
  // With the user's own hook beside the managed one, each call would be judged and asked about twice.
  if (isManaged(host)) return { host, file, edits: editsToUninstall(host, env), uncontained };
  const edits = planWrapper(planInstall({ vantaHome, host, file }), uncontained ? undefined : wrapperPath(vantaHome));
  return { host, file, edits, uncontained };
}

/** The edits for each file that holds the hook: the host's folder may have been moved since it went in. */
export function editsToUninstall(host: Host, env: Env): HostEdit[] {
  const files = new Set([fileOf(host, env), installedFile(findHomes(env).vantaHome, host) ?? fileOf(host, env)]);
  return [...files].flatMap((file) => planWrapper(planUninstall(host, file), undefined)).filter(changesAnything);
}

export function install(installations: Installation[], env: Env): void {
  const homes = findHomes(env);
  const { vantaHome } = homes;
  claimHome(vantaHome);
  const upgrades = isUpgrade(vantaHome);
  // The scripts come first: a running host may take up the new settings at once.
  placeHook(homes, [...trustedPath(env).split(":").filter(Boolean), ...USUAL_BIN_FOLDERS]);
  if (installations.some(({ uncontained }) => !uncontained)) writeWrapper(vantaHome);
  for (const { host, file, edits, uncontained } of installations) {
    const real = edits.filter(changesAnything);
    for (const edit of real) applyEdit(edit);
    noteContained(vantaHome, host, !uncontained);
    if (real.length > 0 || installedFile(vantaHome, host) !== file) noteInstalled(vantaHome, host, file);
  }
  if (upgrades) upgradeEntries(vantaHome);
  // A kernel of another build may not understand the new hook. It ends once its address is gone.
  const running = readAddress(vantaHome);
  if (running && running.version !== buildVersion()) rmSync(addressPath(vantaHome), { force: true });
}

/** The scripts stay, so that sessions which are still running are not refused every call. */
export function uninstall(edits: HostEdit[], env: Env): void {
  const { vantaHome } = findHomes(env);
  for (const edit of edits) {
    applyEdit(edit);
    noteInstalled(vantaHome, edit.host, undefined);
    noteContained(vantaHome, edit.host, false);
  }
}
