// Whether each host has Vanta's hook, and whether it really calls it. `vanta doctor` and the cockpit both show this.
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fieldsOf } from "../../core/phrase.ts";
import { messageOf } from "../../platform/errors.ts";
import type { Homes } from "../../platform/home.ts";
import type { Host } from "../host.ts";
import { HOSTS } from "../index.ts";
import { isPlainJson, settingsIn } from "../settings-files.ts";
import type { HostName, HostStatus, Obstacle } from "../status.ts";
import { folderHolding, LAYOUTS } from "./layouts.ts";
import { isManaged, managedFileOf, managedObstacle } from "./managed.ts";
import { changesAnything, holdsHook, planInstall } from "./plan.ts";
import { hostFolder, installedFile, isContained, timesOf } from "./records.ts";
import { isScriptAltered, otherBuild } from "./script.ts";
import { wrapperIn, wrapperOverriddenIn } from "./wrapper-setting.ts";

/** What only the user's own environment tells. The kernel keeps none, and goes by the usual folders. */
export interface Surroundings {
  isOnMachine(host: Host): boolean;
  /** The file from which the host reads its hooks. */
  fileOf(host: Host): string;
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

/** What keeps the hook in `file` from being called, in the host's own settings or those of a project in `roots`. */
export function obstacleTo(host: Host, file: string, roots: string[]): Obstacle | undefined {
  if (isManaged(host)) return managedObstacle(host, roots, folderHolding(host.name, file));
  if (LAYOUTS[host.name].needsPlainJson && !isPlainJson(file)) {
    const cause = `${host.title} ignores all of ${file}, as it is not plain JSON`;
    return { cause, remedy: "take its comments and trailing commas out" };
  }
  const { own = [], inProject = [], setting, isOff } = SWITCHES[host.name] ?? {};
  const files = [
    ...own.map((name) => join(folderHolding(host.name, file), name)),
    ...roots.flatMap((root) => inProject.map((name) => join(root, name))),
  ];
  const off = files.find((each) => isOff?.(settingsIn(each)));
  return off ? { cause: `${setting} in ${off} switches the hook off`, remedy: "take that setting out" } : undefined;
}

function damageTo(vantaHome: string, host: Host, file: string, readsFrom: string): Obstacle | undefined {
  const remedy = `vanta install ${host.name}`;
  if (isScriptAltered(vantaHome)) return { cause: "its script is altered or gone", remedy };
  if (file !== readsFrom) return { cause: `in ${file}, and ${host.title} reads ${readsFrom}`, remedy };
  const setting = LAYOUTS[host.name].wrapper?.key.at(-1);
  if (setting && isContained(vantaHome, host) && wrapperIn(host, file) !== "vanta") {
    return { cause: `its ${setting} no longer names the sandbox's wrapper`, remedy };
  }
  try {
    const isAltered = changesAnything(planInstall({ vantaHome, host, file }));
    return isAltered ? { cause: `the hook in ${file} is altered or out of date`, remedy } : undefined;
  } catch (error) {
    return { cause: messageOf(error), remedy: `mend the file, then run ${remedy}` };
  }
}

export const formatTime = (ms: number): string => new Date(ms).toLocaleString("sv");

function statusOf({ home, vantaHome }: Homes, host: Host, roots: string[], around?: Surroundings): HostStatus {
  const { name, title } = host;
  const recorded = installedFile(vantaHome, host);
  const managed = isManaged(host) ? managedFileOf(host) : undefined;
  const file = managed ?? (recorded !== undefined && holdsHook(recorded) ? recorded : null);
  const { installed = 0, restored = 0, heard } = timesOf(vantaHome, host);
  const lastHeard = heard === undefined ? null : Math.round(heard);
  const isSetUp = file !== null && isContained(vantaHome, host);
  const override = isSetUp && !managed ? wrapperOverriddenIn(host, roots) : undefined;
  const contained = isSetUp && !override;
  const status = (state: HostStatus["state"], detail: string, remedy?: string): HostStatus => {
    return { name, title, installedIn: file, live: state === "live", lastHeard, state, contained, detail, remedy };
  };

  if (file === null) {
    return (around?.isOnMachine(host) ?? existsSync(LAYOUTS[name].folder(home, {})))
      ? status("unguarded", `not installed, so ${title} is unguarded`, `vanta install ${name}`)
      : status("absent", `not installed: ${title} was not found`);
  }
  if (managed) {
    const obstacle = managedObstacle(host, roots, hostFolder({ home, vantaHome }, host));
    if (obstacle) return status("broken", `managed, but ${obstacle.cause}`, obstacle.remedy);
    return (heard ?? -1) < statSync(managed).mtimeMs
      ? status("waiting", `managed in ${managed}, not live yet`, "start a new session")
      : status("live", `managed in ${managed}, and live`);
  }
  const obstacle = damageTo(vantaHome, host, file, around?.fileOf(host) ?? file) ?? obstacleTo(host, file, roots);
  if (obstacle) return status("broken", `installed, but ${obstacle.cause}`, obstacle.remedy);
  if (restored > Math.max(installed, heard ?? 0)) {
    const detail = `installed, but its script was found altered and was put back at ${formatTime(restored)}`;
    return status("waiting", detail, "calls before that may have gone unguarded; find out what changed it");
  }
  if ((heard ?? -1) < installed) return status("waiting", "installed, not live yet", LAYOUTS[name].nextStep);
  if (override) {
    const detail = `installed and live, but ${override} takes the sandbox's wrapper out, so unread code asks`;
    return status("live", detail, "take that setting out");
  }
  const other = otherBuild(vantaHome);
  return status("live", `installed and live${other ? `, with the copy of Vanta in ${dirname(other)}` : ""}`);
}

export const hostStatuses = (homes: Homes, roots: string[], around?: Surroundings): HostStatus[] =>
  Object.values(HOSTS).map((host) => statusOf(homes, host, roots, around));
