// A layout as bubblewrap's arguments.
import { readdirSync, statSync } from "node:fs";
import { realPath } from "../../platform/world.ts";
import { type Access, type Layout, rulesOf } from "./layout.ts";

const ISOLATION = ["--unshare-user", "--unshare-net", "--unshare-ipc", "--cap-drop", "ALL"];
const SYSTEM = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];
const GRAPHICS_DEVICE = /^(?:dri|kfd|dxg|nvidia.*)$/;

const bind = (option: string, path: string): string[] => [option, path, path];
const statsOf = (path: string) => statSync(path, { throwIfNoEntry: false });

function mountOf(path: string, access: Access): string[] {
  if (access === "write") return bind("--bind-try", path);
  if (access === "read") return bind("--ro-bind-try", path);
  const stats = statsOf(path);
  if (!stats) return [];
  // A device on an ordinary mount cannot be opened, so a hidden file fails and does not pass for an empty one.
  return stats.isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
}

/** `resolverFile` takes the place of resolv.conf, and `link` is made in a hidden folder. */
export function bubblewrapArguments(
  layout: Layout,
  resolverFile: string,
  link: [target: string, path: string],
): string[] {
  const rules = rulesOf(layout);
  const resolver = realPath("/etc/resolv.conf");
  const devices = readdirSync("/dev").filter((name) => GRAPHICS_DEVICE.test(name));
  return [
    ...ISOLATION,
    ...SYSTEM,
    ...devices.flatMap((name) => bind("--dev-bind-try", `/dev/${name}`)),
    ...rules.flatMap(([path, access]) => mountOf(path, access)),
    ...["--symlink", ...link],
    // Only now, as what is shown inside a hidden folder needs a place to be made there.
    ...rules.flatMap(([path, access]) =>
      access === "none" && statsOf(path)?.isDirectory() ? ["--remount-ro", path] : [],
    ),
    ...(statsOf(resolver) ? ["--ro-bind", resolverFile, resolver] : []),
  ];
}
