import { stopRunningKernel } from "../../client/stop.ts";
import { HOSTS } from "../../hosts/index.ts";
import { editsToUninstall, hostsNamed, uninstall } from "../../install/changes.ts";
import { findHomes } from "../../platform/home.ts";
import { visible } from "../../platform/visible.ts";
import { purgeUndo, undoFolderIn } from "../../undo/purge.ts";
import { CHANGE_FLAGS, confirmed, review } from "../host-changes.ts";
import { print } from "../output.ts";
import { parseFlags } from "../verb.ts";

export const help = `vanta uninstall [HOST...] [--yes] [--dry-run] [--purge]

Takes Vanta's hook out of each HOST, or out of all. Your other settings stay, and so do Vanta's rules and logs.

  --yes      do not ask
  --dry-run  only show the change
  --purge    also stop the kernel and delete all of undo's copies, of secret files too`;

async function purge(flags: { yes?: boolean; "dry-run"?: boolean }): Promise<void> {
  const { vantaHome } = findHomes();
  print(`Undo: delete ${visible(undoFolderIn(vantaHome))}, after which no earlier step can be taken back.`);
  if (!(await confirmed(flags))) return;
  await stopRunningKernel(vantaHome);
  purgeUndo(vantaHome);
  print("Undo's copies are deleted.");
}

export async function run(args: string[]): Promise<undefined> {
  const { values, positionals } = parseFlags(args, { ...CHANGE_FLAGS, purge: { type: "boolean" } });
  const hosts = positionals.length > 0 ? hostsNamed(positionals) : Object.values(HOSTS);
  const edits = hosts.flatMap((host) => editsToUninstall(host, process.env));
  if (edits.length === 0) print("Vanta's hook is not installed there.");
  else if (await review(edits, values)) {
    uninstall(edits, process.env);
    const titles = [...new Set(edits.map(({ host }) => host.title))].join(", ");
    print(`Took the hook out of ${titles}. A session that is running may keep it until it ends.`);
  }
  if (values.purge) await purge(values);
}
