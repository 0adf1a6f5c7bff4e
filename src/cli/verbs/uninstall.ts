import { stopRunningKernel } from "../../client/stop.ts";
import { HOSTS } from "../../hosts/index.ts";
import { isManaged, managedFileOf } from "../../hosts/setup/managed.ts";
import { editsToUninstall, hostsNamed, uninstall } from "../../install/changes.ts";
import { VantaError } from "../../platform/errors.ts";
import { findHomes } from "../../platform/home.ts";
import { visible } from "../../platform/visible.ts";
import { purgeUndo, undoFolderIn } from "../../undo/purge.ts";
import { CHANGE_FLAGS, confirmed, review } from "../host-changes.ts";
import { uninstallForAll } from "../managed.ts";
import { print } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";

export const help = `vanta uninstall [HOST...] [--yes] [--dry-run] [--purge] [--managed]

Takes Vanta's hook out of each HOST, or out of all. Your other settings stay, and so do Vanta's rules and logs.

  --yes      do not ask
  --dry-run  only show the change
  --purge    also stop the kernel and delete all of undo's copies, of secret files too
  --managed  as root: take it out of the hosts' managed settings`;

async function purge(flags: { yes?: boolean; "dry-run"?: boolean }): Promise<void> {
  const { vantaHome } = findHomes();
  print(`Undo: delete ${visible(undoFolderIn(vantaHome))}, after which no earlier step can be taken back.`);
  if (!(await confirmed(flags, "undo's copies were kept"))) return;
  await stopRunningKernel(vantaHome);
  purgeUndo(vantaHome);
  print("Undo's copies are deleted.");
}

export async function run(args: string[]): Promise<undefined> {
  const { values, positionals } = parseFlags(args, {
    ...CHANGE_FLAGS,
    purge: { type: "boolean" },
    managed: { type: "boolean" },
  });
  if (values.managed && values.purge) throw usageError("vanta uninstall --managed [HOST...] [--yes] [--dry-run]");
  if (values.managed) return uninstallForAll(positionals, values);
  const hosts = positionals.length > 0 ? hostsNamed(positionals) : Object.values(HOSTS);
  const edits = hosts.flatMap((host) => editsToUninstall(host, process.env));
  const managed = hosts.filter(isManaged).map((host) => `${host.title} (${managedFileOf(host)})`);
  if (edits.length === 0 && managed.length === 0) print("Vanta's hook is not installed there.");
  if (edits.length > 0 && (await review(edits, values))) {
    uninstall(edits, process.env);
    const titles = [...new Set(edits.map(({ host }) => host.title))].join(", ");
    print(`Took the hook out of ${titles}. A session that is running may keep it until it ends.`);
  }
  if (values.purge) await purge(values);
  if (managed.length > 0) {
    throw new VantaError(
      "forbidden",
      `the hook stays in the managed settings of ${managed.join(", ")}; only root can take it out, with vanta uninstall --managed`,
    );
  }
}
