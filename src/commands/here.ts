import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Action, parseAction } from "../core/action.ts";
import { readAddress } from "../kernel/address.ts";
import { findHomes, type Homes } from "../platform/home.ts";
import { findRoot, realFolder } from "../platform/project.ts";
import { localWorld, type World } from "../platform/world.ts";
import { workingFolderIn } from "./working-folder.ts";

/** The project that this process is in, as seen without a kernel. */
export interface Here {
  world: World;
  /** The working folder, unless the root was named or lies elsewhere. */
  cwd: string;
}

export function findHere(homes: Homes, extraRoots: string[], namedRoot?: string): Here {
  const root = namedRoot === undefined ? findRoot(process.cwd(), process.env) : realFolder(namedRoot);
  const kernel = readAddress(homes.vantaHome);
  const world = localWorld({ root, ...homes, extraRoots, kernelPort: kernel?.port, kernelPid: kernel?.pid });
  return { world, cwd: namedRoot === undefined ? workingFolderIn(root) : root };
}

/** For a verb, which must start quickly: the code that reads settings is loaded only when there are some. */
export async function here(): Promise<Here> {
  const homes = findHomes();
  if (!existsSync(join(homes.vantaHome, "settings.json"))) return findHere(homes, []);
  const { PolicyFiles } = await import("../settings/policy.ts");
  return findHere(homes, new PolicyFiles(homes).roots());
}

/** Checks an action that came from outside. A string is a command or a sentence. */
export function toAction(given: unknown, { cwd }: Here): { action: Action } | { problem: string } {
  const parsed = parseAction(typeof given === "string" ? { text: given } : given);
  if ("action" in parsed) parsed.action.cwd ??= cwd;
  return parsed;
}
