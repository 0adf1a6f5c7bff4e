// A look into a host's own settings, in JSON with or without comments, or in TOML.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { fieldsOf } from "../core/phrase.ts";
import { stampOf } from "../platform/files.ts";
import { RecentMap } from "../platform/recent.ts";

const MAX_BYTES = 2 ** 23;
const MAX_KEPT = 64;

export const CLAUDE_MANAGED =
  process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

/** A project's file may be a pipe or a device, which would hold up whoever reads it. */
export function textIn(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size < MAX_BYTES ? readFileSync(file, "utf8").trim() : "";
  } catch {
    return "";
  }
}

export function namesIn(folder: string, onlyFolders = false): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.flatMap((entry) => (onlyFolders && !entry.isDirectory() ? [] : entry.name));
  } catch {
    return [];
  }
}

export const childrenOf = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));

const parsed = new RecentMap<string, { stamp: string; settings: Record<string, unknown> }>(MAX_KEPT);

/** Empty where the file is missing or cannot be read. It costs one `stat` while the file is unchanged. */
export function settingsIn(file: string): Readonly<Record<string, unknown>> {
  try {
    const stamp = stampOf(file);
    if (stamp === "") return {};
    const kept = parsed.get(file);
    if (kept?.stamp === stamp) return kept.settings;
    const settings = fieldsOf((file.endsWith(".toml") ? parseToml : parseJsonc)(textIn(file)));
    parsed.set(file, { stamp, settings });
    return settings;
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
