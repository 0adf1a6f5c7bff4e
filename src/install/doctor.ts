// Whether each host has Vanta's hook, and whether it really calls it.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { fieldsOf } from "../core/phrase.ts";
import type { Host } from "../hosts/host.ts";
import { HOSTS } from "../hosts/index.ts";
import type { HostName, HostStatus } from "../hosts/status.ts";
import { hookDir, hostStatuses, SCRIPT } from "../kernel/hosts/files.ts";
import type { Check } from "../kernel/protocol.ts";
import { messageOf } from "../platform/errors.ts";
import { findHomes } from "../platform/home.ts";
import { changesAnything, fileOf, folderOf, isOnMachine, planInstall } from "./changes.ts";
import { LAYOUTS } from "./layouts.ts";

interface Obstacle {
  cause: string;
  remedy: string;
}

interface Switch {
  /** Its names in the host's own folder, and in a project. */
  own: string[];
  inProject: string[];
  setting: string;
  isOff(settings: Record<string, unknown>): boolean;
}

const lists = (list: unknown, item: string): boolean => Array.isArray(list) && list.includes(item);
const disableAllHooks: Pick<Switch, "setting" | "isOff"> = {
  setting: "disableAllHooks",
  isOff: (settings) => settings.disableAllHooks === true,
};

/** The settings with which a host keeps the hook and never calls it. */
const SWITCHES: Partial<Record<HostName, Switch>> = {
  claude: {
    own: ["settings.json"],
    inProject: [".claude/settings.json", ".claude/settings.local.json"],
    ...disableAllHooks,
  },
  codex: {
    own: ["config.toml"],
    inProject: [".codex/config.toml"],
    setting: "features.hooks",
    isOff: ({ features }) => fieldsOf(features).hooks === false,
  },
  gemini: {
    own: ["settings.json"],
    inProject: [".gemini/settings.json"],
    setting: "hooksConfig",
    isOff: ({ hooksConfig: config }) => fieldsOf(config).enabled === false || lists(fieldsOf(config).disabled, "vanta"),
  },
  copilot: {
    own: ["hooks/vanta.json"],
    inProject: [".github/copilot/settings.json", ".github/copilot/settings.local.json", ".claude/settings.local.json"],
    ...disableAllHooks,
  },
  opencode: {
    own: ["opencode.json", "opencode.jsonc"],
    inProject: ["opencode.json", "opencode.jsonc"],
    setting: '"-vanta" in plugins',
    isOff: ({ plugins }) => lists(plugins, "-vanta"),
  },
};

function settingsIn(file: string): Record<string, unknown> {
  try {
    return fieldsOf((file.endsWith(".toml") ? parseToml : parseJsonc)(readFileSync(file, "utf8").trim()));
  } catch {
    return {};
  }
}

function isPlainJson(file: string): boolean {
  try {
    JSON.parse(readFileSync(file, "utf8").trim());
    return true;
  } catch {
    return false;
  }
}

/** What keeps an installed hook from being called, in the host's own settings or those of the project at `root`. */
export function obstacleTo(host: Host, root: string, env: NodeJS.ProcessEnv): Obstacle | undefined {
  if (LAYOUTS[host.name].needsPlainJson && !isPlainJson(fileOf(host, env))) {
    const cause = `${host.title} ignores all of ${fileOf(host, env)}, as it is not plain JSON`;
    return { cause, remedy: "take its comments and trailing commas out" };
  }
  const { own = [], inProject = [], setting, isOff } = SWITCHES[host.name] ?? {};
  const files = [...own.map((name) => join(folderOf(host, env), name)), ...inProject.map((name) => join(root, name))];
  const file = files.find((each) => isOff?.(settingsIn(each)));
  return file ? { cause: `${setting} in ${file} switches the hook off`, remedy: "take that setting out" } : undefined;
}

function checkHost(status: HostStatus, root: string, env: NodeJS.ProcessEnv): Check {
  const { name, installedIn: file, live, lastHeard } = status;
  const host = HOSTS[name];
  const heard = lastHeard === null ? "never heard from" : `last heard from ${new Date(lastHeard).toLocaleString("sv")}`;
  const install = `vanta install ${name}`;
  const problem = (cause: string, remedy: string): Check => ({
    name,
    state: "problem",
    detail: `installed, but ${cause}; ${heard}`,
    remedy,
  });
  if (file === null) {
    if (!isOnMachine(host, env)) return { name, state: "ok", detail: `not installed: ${host.title} was not found` };
    return { name, state: "note", detail: `not installed, so ${host.title} is unguarded; ${heard}`, remedy: install };
  }
  if (!existsSync(join(hookDir(findHomes(env).vantaHome), SCRIPT))) return problem("its script is gone", install);
  if (file !== fileOf(host, env)) return problem(`in ${file}, and ${host.title} reads ${fileOf(host, env)}`, install);
  try {
    if (changesAnything(planInstall(host, env)))
      return problem(`the hook in ${file} is altered or out of date`, install);
  } catch (error) {
    return problem(messageOf(error), `mend the file, then run ${install}`);
  }
  const obstacle = obstacleTo(host, root, env);
  if (obstacle) return problem(obstacle.cause, obstacle.remedy);
  if (live) return { name, state: "ok", detail: `installed and live; ${heard}` };
  return { name, state: "note", detail: `installed, not live yet; ${heard}`, remedy: LAYOUTS[name].nextStep };
}

/** One line of `vanta doctor` for each host. It needs no kernel. */
export const checkHosts = (root: string, env: NodeJS.ProcessEnv = process.env): Check[] =>
  hostStatuses(findHomes(env).vantaHome).map((status) => checkHost(status, root, env));
