// Which project a server works in. A desktop app starts its servers in `/` or the home folder, which is no project.
import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../core/scope/paths.ts";
import { findHomes } from "../platform/home.ts";
import { findRoot, realFolder } from "../platform/project.ts";
import { realPath } from "../platform/world.ts";

export function foldersOf([, ...args]: string[], namedRoot: string | undefined): { root: string; cwd: string } {
  const home = realPath(findHomes().home);
  const served = args
    .map((arg) => arg.replace(/^~(?=\/|$)/, home))
    .filter((arg) => arg.length < 1024 && statSync(arg, { throwIfNoEntry: false })?.isDirectory())
    .map(realFolder);
  // A server that is given folders takes a relative path to be in the first.
  const cwd = served[0] ?? process.cwd();
  if (namedRoot !== undefined) return { root: realFolder(namedRoot), cwd };
  const root = [findRoot(process.cwd(), process.env), ...served].find((folder) => !isWithin(home, folder));
  if (root !== undefined) return { root, cwd };
  const empty = join(home, ".local/state/vanta/mcp");
  mkdirSync(empty, { recursive: true });
  return { root: empty, cwd };
}
