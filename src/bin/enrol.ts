// What `vanta install` would do, for a user whose first call has come through the managed hook.
// Usage: enrol.cjs HOME, with an empty environment.
import { join } from "node:path";
import { HOSTS } from "../hosts/index.ts";
import { isManaged } from "../hosts/setup/managed.ts";
import { hookDir } from "../hosts/setup/records.ts";
import { install, planInstallation } from "../install/changes.ts";
import { SYSTEM_PATH } from "../kernel/containment/programs.ts";
import { messageOf } from "../platform/errors.ts";
import { writeAtomic } from "../platform/files.ts";
import { findHomes } from "../platform/home.ts";
import { trySandbox } from "../sandbox/trial.ts";
import { PolicyFiles } from "../settings/policy.ts";
import { startsInAutoMode, turnAutoModeOn } from "../setup/first-install.ts";

async function enrol(env: NodeJS.ProcessEnv): Promise<void> {
  const homes = findHomes(env);
  // On macOS the sandbox is on only where someone has asked for it.
  const isWanted = process.platform !== "darwin" || new PolicyFiles(homes).managed.read().value.sandbox?.required;
  const noSandbox = isWanted && (await trySandbox()).available ? undefined : "there is no sandbox";
  const turnsAutoModeOn = startsInAutoMode(homes);
  const hosts = Object.values(HOSTS).filter(isManaged);
  install(
    hosts.map((host) => planInstallation(host, env, noSandbox)),
    env,
  );
  if (turnsAutoModeOn) turnAutoModeOn(homes);
  writeAtomic(join(hookDir(homes.vantaHome), "enrolled"), "");
}

Object.assign(process.env, { HOME: process.argv[2], PATH: SYSTEM_PATH });
enrol(process.env).catch((error: unknown) => {
  console.error(`Vanta could not be set up for this user: ${messageOf(error)}`);
  process.exitCode = 1;
});
