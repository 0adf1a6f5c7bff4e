// The programs that set the sandbox up run outside it, so no folder that a command can write may supply them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../../core/scope/paths.ts";
import { findHomes } from "../../platform/home.ts";
import { findRoot } from "../../platform/project.ts";
import { realPath } from "../../platform/world.ts";

/** `PATH` without a project's own folders, such as `node_modules/.bin` or that of an active virtual environment. */
export function trustedPath(env: NodeJS.ProcessEnv, root: string = findRoot(process.cwd(), env)): string {
  // A root as wide as the home folder is not writable.
  const isOpen = !isWithin(realPath(findHomes(env).home), root);
  return (env.PATH ?? "")
    .split(":")
    .filter((folder) => folder.startsWith("/") && !/\/node_modules\/|\/\.cache\/|^\/tmp\//.test(folder))
    .filter((folder) => !(isOpen && [folder, realPath(folder)].some((each) => isWithin(each, root))))
    .join(":");
}

export const findProgram = (name: string, path: string): string | undefined =>
  path
    .split(":")
    .filter(Boolean)
    .map((folder) => join(folder, name))
    .find((file) => existsSync(file));

export const SYSTEM_PATH = "/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin";
