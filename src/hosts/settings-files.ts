// A look into a host's own settings, in JSON with or without comments, or in TOML.
import { readFileSync, statSync } from "node:fs";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { fieldsOf } from "../core/phrase.ts";

/** A project's file may be a pipe or a device, which would hold up whoever reads it. */
function textIn(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size < 2 ** 23 ? readFileSync(file, "utf8").trim() : "";
}

/** Empty where the file is missing or cannot be read. */
export function settingsIn(file: string): Record<string, unknown> {
  try {
    return fieldsOf((file.endsWith(".toml") ? parseToml : parseJsonc)(textIn(file)));
  } catch {
    return {};
  }
}

export function isPlainJson(file: string): boolean {
  try {
    JSON.parse(textIn(file));
    return true;
  } catch {
    return false;
  }
}
