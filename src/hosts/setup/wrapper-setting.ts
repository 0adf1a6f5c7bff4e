// The setting with which a host runs its commands through the sandbox's wrapper. One of the user's own is left alone.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fieldsOf } from "../../core/phrase.ts";
import type { Host } from "../host.ts";
import { settingsIn } from "../settings-files.ts";
import { append, nodeAt, parseJson, remove } from "./json-text.ts";
import { folderHolding, LAYOUTS } from "./layouts.ts";

const isWrapper = (value: unknown): boolean => typeof value === "string" && value.endsWith("/hook/vanta-shell");

/** The file that holds the setting, given the one that holds the hook. Undefined for a host that has no such setting. */
export function wrapperFileOf(host: Host, hookFile: string): string | undefined {
  const files = LAYOUTS[host.name].wrapper?.files.map((name) => join(folderHolding(host.name, hookFile), name));
  return files?.findLast((file) => existsSync(file)) ?? files?.[0];
}

const settingIn = (host: Host, file: string): unknown =>
  LAYOUTS[host.name].wrapper?.key.reduce<unknown>((inner, step) => fieldsOf(inner)[step], settingsIn(file));

/** Whose wrapper the host's settings name. */
export function wrapperIn(host: Host, hookFile: string): "vanta" | "user" | undefined {
  const value = LAYOUTS[host.name].wrapper?.files
    .map((name) => settingIn(host, join(folderHolding(host.name, hookFile), name)))
    .findLast((each) => each !== undefined);
  return value === undefined ? undefined : isWrapper(value) ? "vanta" : "user";
}

/** The file in one of these project folders that puts something else in the wrapper's place. */
export const wrapperOverriddenIn = (host: Host, folders: string[]): string | undefined =>
  [...new Set(folders)]
    .flatMap((folder) => LAYOUTS[host.name].wrapper?.inProject.map((name) => join(folder, name)) ?? [])
    .find((file) => settingIn(host, file) !== undefined);

/** Sets the host's key to `wrapper`, or takes Vanta's wrapper out. */
export function withWrapper(before: string, host: Host, wrapper: string | undefined): string {
  const [outer = "", inner] = LAYOUTS[host.name].wrapper?.key ?? [];
  let text = before.trim() === "" ? "{}\n" : before;
  const present = nodeAt(parseJson(text), inner === undefined ? [outer] : [outer, inner]);
  if (present && (present.value === wrapper || !isWrapper(present.value))) return before;
  if (present) {
    const holder = present.parent?.parent;
    text = remove(text, holder?.parent && holder.children?.length === 1 ? holder : present);
  }
  if (wrapper === undefined) return present ? text : before;
  const tree = parseJson(text);
  const holder = inner === undefined ? undefined : nodeAt(tree, [outer]);
  if (holder) return holder.type === "object" ? append(text, holder, wrapper, inner) : before;
  return append(text, tree, inner === undefined ? wrapper : { [inner]: wrapper }, outer);
}
