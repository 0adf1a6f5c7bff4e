// Keeps an installed hook whole and up to date, for as long as the kernel runs.
import { existsSync } from "node:fs";
import { messageOf } from "../../platform/errors.ts";
import { stampOf } from "../../platform/files.ts";
import type { Homes } from "../../platform/home.ts";
import { HOSTS } from "../index.ts";
import { LAYOUTS } from "./layouts.ts";
import { applyEdit, changesAnything, holdsHook, planInstall } from "./plan.ts";
import { installedFile, noteRestored } from "./records.ts";
import { isScriptAltered, isUpgrade, otherOwner, placeHook, placesPath, scriptPath } from "./script.ts";

const CHECK_MS = 1000;

function attempt(what: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    console.error(`${what} could not be brought up to date: ${messageOf(error)}`);
  }
}

/** Between upgrades an altered entry is the user's doing, and only `vanta doctor` speaks of it. */
export function upgradeEntries(vantaHome: string): void {
  for (const host of Object.values(HOSTS).filter(({ name }) => !LAYOUTS[name].trustsCommands)) {
    attempt(`the hook of ${host.title}`, () => {
      const file = installedFile(vantaHome, host);
      const edit = file !== undefined && holdsHook(file) && planInstall({ vantaHome, host, file });
      if (edit && changesAnything(edit)) applyEdit(edit);
    });
  }
}

function refresh(homes: Homes): void {
  const { vantaHome } = homes;
  if (!existsSync(placesPath(vantaHome)) || otherOwner(vantaHome)) return;
  const [upgrades, wasAltered] = [isUpgrade(vantaHome), isScriptAltered(vantaHome)];
  placeHook(homes);
  if (wasAltered) noteRestored(vantaHome);
  if (upgrades) upgradeEntries(vantaHome);
}

export function keepHook(homes: Homes): void {
  let seen: string | undefined;
  const check = (): void =>
    attempt("the hosts' hook", () => {
      const stamp = stampOf(scriptPath(homes.vantaHome));
      if (stamp === seen) return;
      seen = stamp;
      refresh(homes);
    });
  check();
  setInterval(check, CHECK_MS).unref();
}
