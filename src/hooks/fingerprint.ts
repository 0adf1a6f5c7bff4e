import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { codeOf, VantaError } from "../platform/errors.ts";
import { sha256 } from "../platform/hash.ts";
import { RecentMap } from "../platform/recent.ts";

const MAX_BYTES = 256 * 2 ** 20;
/** More than the plugins of one project may hold. */
const MAX_REMEMBERED = 25_000;

function scriptsIn(manifest: string): string {
  try {
    return JSON.stringify(JSON.parse(manifest).scripts ?? {});
  } catch {
    return manifest;
  }
}

/** Hashes of files, each worked out again only when its file changes. */
export class Fingerprints {
  readonly #known = new RecentMap<string, { stamp: string; hash: string }>(MAX_REMEMBERED);

  /** Null where there is no file. Of a `package.json` only the scripts count, so that a new dependency ends no trust. */
  ofScript(path: string): string | null {
    return this.of(path, basename(path) === "package.json");
  }

  of(path: string, scriptsOnly = false): string | null {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats) return null;
      if (!stats.isFile()) return "not a file";
      if (stats.size > MAX_BYTES) throw new VantaError("too-large", `${path} is too large to be trusted`);
      const stamp = `${stats.ino}:${stats.size}:${stats.ctimeMs}:${scriptsOnly}`;
      let known = this.#known.get(path);
      if (known?.stamp !== stamp) {
        known = { stamp, hash: sha256(scriptsOnly ? scriptsIn(readFileSync(path, "utf8")) : readFileSync(path)) };
        this.#known.set(path, known);
      }
      return known.hash;
    } catch (error) {
      if (codeOf(error) === "ENOTDIR" || codeOf(error) === "ENAMETOOLONG") return null;
      throw error;
    }
  }
}
