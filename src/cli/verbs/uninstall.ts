import { HOSTS } from "../../hosts/index.ts";
import { editsToUninstall, hostsNamed, uninstall } from "../../install/changes.ts";
import { CHANGE_FLAGS, review } from "../host-changes.ts";
import { print } from "../output.ts";
import { parseFlags } from "../verb.ts";

export const help = `vanta uninstall [HOST...] [--yes] [--dry-run]

Takes Vanta's hook out of each HOST, or out of all. Your other settings stay, and so do Vanta's rules and logs.

  --yes      do not ask
  --dry-run  only show the change`;

export async function run(args: string[]): Promise<undefined> {
  const { values, positionals } = parseFlags(args, CHANGE_FLAGS);
  const hosts = positionals.length > 0 ? hostsNamed(positionals) : Object.values(HOSTS);
  const changes = hosts.flatMap((host) => editsToUninstall(host, process.env));
  if (changes.length === 0) return void print("Vanta's hook is not installed there. Nothing was changed.");
  if (!(await review(changes, values))) return;
  uninstall(changes, process.env);
  const titles = [...new Set(changes.map(({ host }) => host.title))].join(", ");
  print(`Took the hook out of ${titles}. A session that is running may keep it until it ends.`);
}
