// The hook's script, and the file `places` beside it, which says what copy of Vanta and of Node the hook runs.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makePrivateFolder, readText, writeAtomic } from "../../platform/files.ts";
import { sha256 } from "../../platform/hash.ts";
import type { Homes } from "../../platform/home.ts";
import { buildVersion, builtFile, version } from "../../platform/installation.ts";
import { hookDir } from "./records.ts";

/** Its name also marks Vanta's entries in a host's settings. */
export const SCRIPT = "vanta-hook.sh";
const MAX_PLACES = 120;

export const scriptPath = (vantaHome: string): string => join(hookDir(vantaHome), SCRIPT);
export const placesPath = (vantaHome: string): string => join(hookDir(vantaHome), "places");

const placeLines = (vantaHome: string): string[] => (readText(placesPath(vantaHome)) ?? "").split("\n");

const firstPlace = (vantaHome: string, key: "vanta" | "version" | "script"): string | undefined =>
  placeLines(vantaHome)
    .find((line) => line.startsWith(`${key} `))
    ?.slice(key.length + 1);

/** A path, and the same in any other version: nvm, Homebrew, pnpm and their kin put the version in a folder's name. */
function inAnyVersion(path: string): string[] {
  const exact = path.replace(/[[*?]/g, "[$&]");
  return [exact, exact.replace(/\d+\.\d+\.\d+(?:_\d+)?/g, "*")];
}

/**
 * Writes the hook's script, and where it is to look for Node and Vanta: first where they are now, then where they
 * were before, then in `binFolders`. The hook cannot ask PATH, which a repository can set.
 */
export function placeHook({ home, vantaHome }: Homes, binFolders: string[] = []): void {
  makePrivateFolder(hookDir(vantaHome));
  const script = readFileSync(builtFile(SCRIPT), "utf8");
  const placesOf = (node: string, vanta: string): string[] => [
    ...inAnyVersion(node).map((path) => `node ${path}`),
    ...inAnyVersion(vanta).map((path) => `vanta ${path}`),
  ];
  const before = placeLines(vantaHome).filter((line) => /^(?:node|vanta) /.test(line));
  const places = new Set([
    `home ${home}`,
    `version ${buildVersion()}`,
    `script ${sha256(script)}`,
    ...placesOf(process.execPath, builtFile("hook.cjs")),
    ...before.slice(0, MAX_PLACES),
    ...binFolders.flatMap((bin) =>
      placesOf(join(bin, "node"), join(dirname(bin), "lib/node_modules/vanta/dist/hook.cjs")),
    ),
  ]);
  const files = { [scriptPath(vantaHome)]: script, [placesPath(vantaHome)]: `${[...places].join("\n")}\n` };
  for (const [path, text] of Object.entries(files)) if (readText(path) !== text) writeAtomic(path, text);
}

/** Whether the hook was last placed by other code than this. */
export const isUpgrade = (vantaHome: string): boolean => firstPlace(vantaHome, "version") !== buildVersion();

/** Whether the script is gone, or is not the one that Vanta wrote. */
export function isScriptAltered(vantaHome: string): boolean {
  const [script, digest] = [readText(scriptPath(vantaHome)), firstPlace(vantaHome, "script")];
  return !script || (digest !== undefined && sha256(script) !== digest);
}

/**
 * The `dist` folder of another copy of Vanta, to which the hook belongs. It stays with the copy that installed it
 * until that is gone or a later version runs, so that trying a checkout or an old release does not replace the guard.
 */
export function otherOwner(vantaHome: string): string | undefined {
  const program = firstPlace(vantaHome, "vanta")?.replace(/\[([[*?])\]/g, "$1");
  if (program === undefined || program === builtFile("hook.cjs") || !existsSync(program)) return undefined;
  const [theirs = ""] = firstPlace(vantaHome, "version")?.split("+") ?? [];
  const isLater = version().localeCompare(theirs, "en", { numeric: true }) > 0;
  return isLater ? undefined : dirname(program);
}

/** As `otherOwner`, where that copy's code differs from ours. */
export function otherBuild(vantaHome: string): string | undefined {
  const owner = otherOwner(vantaHome);
  return owner && readText(join(owner, "build-id")) !== readText(builtFile("build-id")) ? owner : undefined;
}
