// Brings the settings of an earlier release up to date, once.
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { claimFolder } from "../../ledgers/folder.ts";
import { ConfigFile, editJsonc } from "../../platform/config.ts";
import { messageOf } from "../../platform/errors.ts";
import { makePrivateFolder, writeAtomic } from "../../platform/files.ts";
import { parseSettings } from "../../settings/settings.ts";

/** In release 0.1.0, auto mode also answered the hosts' prompts. */
function keepAnsweringPrompts(vantaHome: string): void {
  const file = new ConfigFile(join(vantaHome, "settings.json"), parseSettings, "operator");
  const { autoMode, hosts } = file.read().value;
  if (!autoMode?.enabled || hosts?.answerPrompts !== undefined) return;
  try {
    file.prepare((text) => editJsonc(text, ["hosts", "answerPrompts"], true))();
  } catch (error) {
    console.error(`hosts.answerPrompts could not be added to ${file.path}, so it is off: ${messageOf(error)}`);
  }
}

/** Creates the operator's folder, or takes it over from an earlier release. */
export function claimHome(vantaHome: string): void {
  // It may be a symlink, as dotfile managers make.
  const folder = makePrivateFolder(existsSync(vantaHome) ? realpathSync(vantaHome) : vantaHome);
  const mark = join(folder, "settings-format");
  if (existsSync(join(folder, "format"))) {
    claimFolder(folder);
    if (!existsSync(mark)) keepAnsweringPrompts(folder);
  }
  // In a new folder the mark comes first, so that no crash or second process can make it look like an old one.
  if (!existsSync(mark)) writeAtomic(mark, "2\n");
  claimFolder(folder);
}
