// A first `vanta install` turns auto mode on. Whoever has installed before, or has chosen, keeps what they have.
import { existsSync } from "node:fs";
import { hookDir } from "../hosts/setup/records.ts";
import { changeAutoMode } from "../kernel/policy-edits.ts";
import type { Homes } from "../platform/home.ts";
import { PolicyFiles } from "../settings/policy.ts";

/**
 * Ask before the hook is placed. Its folder outlasts an uninstall, so it also marks the users of release 0.1.0 who
 * were offered auto mode and left it off, of which their settings say nothing.
 */
export function startsInAutoMode(homes: Homes): boolean {
  if (existsSync(hookDir(homes.vantaHome))) return false;
  const { settings, managed } = new PolicyFiles(homes);
  const { value, problem } = settings.read();
  return !problem && value.autoMode?.enabled === undefined && managed.read().value.autoMode?.enabled !== false;
}

/**
 * Call after the hook is placed, which brings the settings up to date: in those of release 0.1.0, auto mode also
 * stood for answering the hosts' prompts.
 */
export const turnAutoModeOn = (homes: Homes): void => changeAutoMode(new PolicyFiles(homes), { enabled: true }).save();
