// Vanta's hook in the hosts' managed settings, which hold for every user and which only root can change.
import { join } from "node:path";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { fieldsOf } from "../../core/phrase.ts";
import { editJsonc } from "../../platform/config.ts";
import { messageOf, VantaError } from "../../platform/errors.ts";
import { readText } from "../../platform/files.ts";
import { howToClose, MANAGED_HOME, openToUsers } from "../../platform/managed.ts";
import type { Host } from "../host.ts";
import { CLAUDE_MANAGED, isPlainJson, settingsIn, textIn } from "../settings-files.ts";
import type { HostName, Obstacle } from "../status.ts";
import { hookCommand } from "./command.ts";
import { withEntries } from "./entries.ts";
import { nodeAt, parseJson, remove } from "./json-text.ts";
import { LAYOUTS } from "./layouts.ts";
import { changesAnything, type HostEdit, isLeftEmpty, planInstall, planned, planUninstall } from "./plan.ts";
import { hookDir } from "./records.ts";
import { SCRIPT, scriptPath } from "./script.ts";
import { withWrapper } from "./wrapper-setting.ts";

export const MANAGED_SCRIPT: string = scriptPath(MANAGED_HOME);
export const MANAGED_WRAPPER: string = join(hookDir(MANAGED_HOME), "vanta-shell");

const systemFolder = (linux: string, macos: string): string =>
  process.platform === "darwin" ? `/Library/Application Support/${macos}` : `/etc/${linux}`;

/** OpenCode has no managed settings that are known to load a plugin. */
const FILES: Partial<Record<HostName, string>> = {
  claude: join(CLAUDE_MANAGED, "managed-settings.json"),
  codex: "/etc/codex/requirements.toml",
  gemini: join(systemFolder("gemini-cli", "GeminiCli"), "settings.json"),
  copilot: "/etc/github-copilot/policy.d/vanta.json",
  cursor: join(systemFolder("cursor", "Cursor"), "hooks.json"),
};

export const canBeManaged = (host: Host): boolean => FILES[host.name] !== undefined;

export function managedFileOf(host: Host): string {
  const file = FILES[host.name];
  if (file) return file;
  throw new VantaError("invalid", `${host.title} has no managed settings; each user runs vanta install ${host.name}`);
}

export const isManaged = (host: Host): boolean => canBeManaged(host) && textIn(managedFileOf(host)).includes(SCRIPT);

export const isWrappedByManaged = (host: Host): boolean => textIn(managedFileOf(host)).includes(MANAGED_WRAPPER);

const BEGIN = "# Vanta's hooks, written by vanta install --managed";
const END = "# End of Vanta's hooks";
const HOOKS_ON = "hooks = true # for Vanta";

const withoutCodexHooks = (text: string): string =>
  text.replace(new RegExp(`\n?${BEGIN}\n.*?${END}\n?`, "s"), "").replace(`${HOOKS_ON}\n`, "");

/** Vanta's tables go last, between two comments, so that the rest of the file stays as its owner wrote it. */
function withCodexHooks(before: string, host: Host, file: string): string {
  const entries = Object.entries(host.events).map(([event, stage]) => {
    const command = hookCommand({ vantaHome: MANAGED_HOME, host, event, file });
    return [event, [LAYOUTS.codex.entry?.(command, stage === "tool")]];
  });
  let text = withoutCodexHooks(before);
  const { features } = parseToml(text);
  // Without it, a user's `hooks = false` would switch them off.
  if (features && fieldsOf(features).hooks === undefined) text = text.replace(/^\[features\].*\n/m, `$&${HOOKS_ON}\n`);
  const tables = toToml({ ...(!features && { features: { hooks: true } }), hooks: Object.fromEntries(entries) });
  const after = `${text}${text && "\n"}${BEGIN}\n${tables.trim()}\n${END}\n`;
  if (fieldsOf(parseToml(after).features).hooks === true) return after;
  throw new VantaError("conflict", "features.hooks must be true");
}

const GEMINI_SWITCH = ["hooksConfig", "enabled"];
/** Present where the install has switched Gemini CLI's hooks on. It holds what the switch was before. */
export const GEMINI_SWITCH_FOUND: string = join(hookDir(MANAGED_HOME), "gemini.switch");

export function geminiSwitchIn(file: string): "on" | "off" | "unset" {
  const { enabled } = fieldsOf(settingsIn(file).hooksConfig);
  return enabled === undefined ? "unset" : enabled === true ? "on" : "off";
}

export function planManaged(host: Host): HostEdit {
  const file = managedFileOf(host);
  if (host.name === "codex") return planned(host, file, (before = "") => withCodexHooks(before, host, file));
  const edit = planInstall({ vantaHome: MANAGED_HOME, host, file });
  const { after = "" } = edit;
  if (host.name === "claude") return { ...edit, after: withWrapper(after, host, MANAGED_WRAPPER) };
  // This beats a project's `false`.
  const needsSwitch = host.name === "gemini" && geminiSwitchIn(file) !== "on";
  return needsSwitch ? { ...edit, after: editJsonc(after, GEMINI_SWITCH, true) } : edit;
}

/** Puts Gemini CLI's switch back as the install found it, unless somebody has changed it since. */
function withGeminiSwitchBack(text: string): string {
  const found = readText(GEMINI_SWITCH_FOUND);
  const value = nodeAt(parseJson(text), GEMINI_SWITCH);
  if (found === undefined || value?.value !== true) return text;
  if (found === "off") return editJsonc(text, GEMINI_SWITCH, false);
  const holder = value.parent?.parent;
  return remove(text, holder?.children?.length === 1 ? holder : value);
}

export function planUnmanaged(host: Host): HostEdit {
  const file = managedFileOf(host);
  if (!isManaged(host)) return { host, file };
  if (host.name === "codex") return planned(host, file, (before = "") => withoutCodexHooks(before) || undefined);
  if (host.name !== "claude" && host.name !== "gemini") return planUninstall(host, file);
  return planned(host, file, (before = "") => {
    const unhooked = withEntries(before, {}, {});
    const after = host.name === "claude" ? withWrapper(unhooked, host, undefined) : withGeminiSwitchBack(unhooked);
    return isLeftEmpty(file, after, {}) ? undefined : after;
  });
}

/** What keeps the managed hook from being called. `ownFolder` is the host's folder in the user's home. */
export function managedObstacle(host: Host, roots: string[], ownFolder: string): Obstacle | undefined {
  const file = managedFileOf(host);
  const remedy = `as root: vanta install --managed ${host.name}`;
  if (!readText(MANAGED_SCRIPT)) return { cause: `${MANAGED_SCRIPT} is gone`, remedy };
  if (host.name !== "codex" && LAYOUTS[host.name].needsPlainJson && !isPlainJson(file)) {
    return { cause: `${file} is not plain JSON`, remedy: "as root, take its comments and trailing commas out" };
  }
  try {
    if (changesAnything(planManaged(host))) return { cause: `the hook in ${file} is altered or out of date`, remedy };
  } catch (error) {
    return { cause: messageOf(error), remedy };
  }
  if (host.name !== "gemini") return undefined;
  const open = openToUsers(file);
  if (open) return { cause: `it skips ${file}, as others than root can change ${open}`, remedy: howToClose(open) };
  const disabling = [ownFolder, ...roots.map((root) => join(root, ".gemini"))]
    .map((folder) => join(folder, "settings.json"))
    .find((each) => [fieldsOf(settingsIn(each).hooksConfig).disabled].flat().includes("vanta"));
  if (!disabling) return undefined;
  return { cause: `hooksConfig.disabled in ${disabling} switches the hook off`, remedy: "take that setting out" };
}
