// Puts Vanta into the hosts that the user's environment leads to, and takes it out.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../hosts/host.ts";
import { HOSTS, hostNamed } from "../hosts/index.ts";
import { LAYOUTS } from "../hosts/setup/layouts.ts";
import { claimHome } from "../hosts/setup/migrate.ts";
import {
  applyEdit,
  changesAnything,
  type HostEdit,
  holdsHook,
  planInstall,
  planUninstall,
} from "../hosts/setup/plan.ts";
import { installedFile, noteInstalled } from "../hosts/setup/records.ts";
import { isUpgrade, placeHook } from "../hosts/setup/script.ts";
import { upgradeEntries } from "../hosts/setup/upkeep.ts";
import { VantaError } from "../platform/errors.ts";
import { findHomes } from "../platform/home.ts";
import { findProgram, trustedPath } from "../sandbox/programs.ts";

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

export const editToInstall = (host: Host, env: Env): HostEdit =>
  planInstall({ vantaHome: findHomes(env).vantaHome, host, file: fileOf(host, env) });

/** One edit for each file that holds the hook: the host's folder may have been moved since it went in. */
export function editsToUninstall(host: Host, env: Env): HostEdit[] {
  const files = new Set([fileOf(host, env), installedFile(findHomes(env).vantaHome, host) ?? fileOf(host, env)]);
  return [...files].filter(holdsHook).map((file) => planUninstall(host, file));
}

export function install(edits: HostEdit[], env: Env): void {
  const homes = findHomes(env);
  claimHome(homes.vantaHome);
  const upgrades = isUpgrade(homes.vantaHome);
  // The script comes first: a running host may take up the new settings at once.
  placeHook(homes, [...trustedPath(env).split(":").filter(Boolean), ...USUAL_BIN_FOLDERS]);
  for (const edit of edits) {
    const { host, file } = edit;
    if (changesAnything(edit)) applyEdit(edit);
    if (changesAnything(edit) || installedFile(homes.vantaHome, host) !== file) {
      noteInstalled(homes.vantaHome, host, file);
    }
  }
  if (upgrades) upgradeEntries(homes.vantaHome);
}

/** The script stays, so that sessions which are still running are not refused every call. */
export function uninstall(edits: HostEdit[], env: Env): void {
  for (const edit of edits) {
    applyEdit(edit);
    noteInstalled(findHomes(env).vantaHome, edit.host, undefined);
  }
}
