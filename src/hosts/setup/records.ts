// What `~/.vanta/hook` records of each host: where its hook went in, and when it last called.
import { existsSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makePrivateFolder, readText, writeAtomic } from "../../platform/files.ts";
import type { Homes } from "../../platform/home.ts";
import type { Host } from "../host.ts";
import { folderHolding, LAYOUTS } from "./layouts.ts";

export const hookDir = (vantaHome: string): string => join(vantaHome, "hook");
const installedPath = (vantaHome: string, host: Host): string => join(hookDir(vantaHome), `${host.name}.installed`);
const heardPath = (vantaHome: string, host: Host): string => join(hookDir(vantaHome), `${host.name}.heard`);
const containedPath = (vantaHome: string, host: Host): string => join(hookDir(vantaHome), `${host.name}.contained`);
const restoredPath = (vantaHome: string): string => join(hookDir(vantaHome), "restored");
const modified = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;

/** The file into which `vanta install` last put the host's hook. */
export const installedFile = (vantaHome: string, host: Host): string | undefined =>
  readText(installedPath(vantaHome, host));

/** The host's own folder: where its hook went in, else the usual one. */
export function hostFolder({ home, vantaHome }: Homes, host: Host): string {
  const file = installedFile(vantaHome, host);
  return file === undefined ? LAYOUTS[host.name].folder(home, {}) : folderHolding(host.name, file);
}

export function noteInstalled(vantaHome: string, host: Host, file: string | undefined): void {
  if (file === undefined) rmSync(installedPath(vantaHome, host), { force: true });
  else writeAtomic(installedPath(vantaHome, host), file);
}

/** Whether `vanta install` has found that the sandbox works, and has set the host up for it. */
export const isContained = (vantaHome: string, host: Host): boolean => existsSync(containedPath(vantaHome, host));

export function noteContained(vantaHome: string, host: Host, contained: boolean): void {
  if (contained) writeAtomic(containedPath(vantaHome, host), "");
  else rmSync(containedPath(vantaHome, host), { force: true });
}

export function noteHeard(vantaHome: string, host: Host): void {
  const now = Date.now() / 1000;
  try {
    utimesSync(heardPath(vantaHome, host), now, now);
  } catch {
    makePrivateFolder(hookDir(vantaHome));
    writeFileSync(heardPath(vantaHome, host), "");
  }
}

/** The hook's script was found altered, and has been put back. */
export const noteRestored = (vantaHome: string): void => writeAtomic(restoredPath(vantaHome), "");

/** Unix milliseconds. */
export const timesOf = (vantaHome: string, host: Host): { installed?: number; heard?: number; restored?: number } => ({
  installed: modified(installedPath(vantaHome, host)),
  heard: modified(heardPath(vantaHome, host)),
  restored: modified(restoredPath(vantaHome)),
});
