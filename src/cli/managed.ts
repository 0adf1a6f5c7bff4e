// `vanta install --managed` and `vanta uninstall --managed`.
import type { Host } from "../hosts/host.ts";
import { HOSTS } from "../hosts/index.ts";
import { canBeManaged, isManaged, managedObstacle, planManaged, planUnmanaged } from "../hosts/setup/managed.ts";
import { changesAnything } from "../hosts/setup/plan.ts";
import { hookDir } from "../hosts/setup/records.ts";
import { hostsNamed } from "../install/changes.ts";
import { installManaged, pathOpenToUsers, refuseIfUnreachable, uninstallManaged } from "../install/managed.ts";
import { VantaError } from "../platform/errors.ts";
import { MANAGED_HOME } from "../platform/managed.ts";
import { visibleLine } from "../platform/visible.ts";
import { review } from "./host-changes.ts";
import { print, warn } from "./output.ts";

type Flags = { yes?: boolean; "dry-run"?: boolean };

/** All of them by default: root cannot see what agents the users have, or will have. */
const hostsOf = (names: string[]): Host[] =>
  names.length > 0 ? hostsNamed(names) : Object.values(HOSTS).filter(canBeManaged);

function requireRoot(flags: Flags): void {
  if (process.getuid?.() === 0 || flags["dry-run"]) return;
  throw new VantaError("forbidden", "only root can change the managed settings; use sudo, or look with --dry-run");
}

export async function installForAll(names: string[], flags: Flags): Promise<undefined> {
  const personal = Object.keys(flags).find((flag) => !["managed", "yes", "dry-run"].includes(flag));
  if (personal)
    throw new VantaError("invalid", `--${personal} is each user's own choice, and does not go with --managed`);
  const edits = hostsOf(names).map(planManaged);
  requireRoot(flags);
  if (!flags["dry-run"]) refuseIfUnreachable();
  if (!(await review(edits, flags))) return;
  installManaged(edits);
  for (const { host, file } of edits) {
    const obstacle = managedObstacle(host, [], "/");
    print(
      obstacle
        ? `✗ ${host.title}: ${visibleLine(obstacle.cause)}; ${obstacle.remedy}.`
        : `✓ ${host.title}: managed in ${file}.`,
    );
  }
  print("Each user is set up at the first call of a new session.");
  if (names.length === 0) print("OpenCode has no managed settings: its users run vanta install opencode.");
  const open = pathOpenToUsers();
  if (open) warn(`others than root can change ${open}, and so what the hook runs`);
}

export async function uninstallForAll(names: string[], flags: Flags): Promise<undefined> {
  const edits = hostsOf(names).map(planUnmanaged).filter(changesAnything);
  if (edits.length === 0) return void print("Vanta's hook is not in the managed settings.");
  requireRoot(flags);
  if (!(await review(edits, flags))) return;
  uninstallManaged(edits);
  const titles = edits.map(({ host }) => host.title).join(", ");
  print(`Took the hook out of the managed settings of ${titles}. A user who wants to stay guarded runs vanta install.`);
  if (Object.values(HOSTS).some(isManaged)) return;
  print(
    `Sessions that are running still call the scripts in ${hookDir(MANAGED_HOME)}. Delete it once they have ended.`,
  );
}
