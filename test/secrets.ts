import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

/** Letters and digits that look random, and are the same for the same seed. */
export const madeUp = (seed: string, length: number) =>
  createHash("sha512").update(seed).digest("base64").replace(/\W/g, "").slice(0, length);

/** The values of which a text holds the middle: as it is, in hex, or in base64 at any offset. */
export function leaksIn(text: string, values: string[]) {
  const joined = text.replace(/\n|\\n/g, "");
  return values.filter((value) => {
    const middle = value.slice(-16, -2);
    const base64 = [0, 1, 2].map((offset) => btoa(middle.slice(offset, offset + 12)));
    return [middle, Buffer.from(middle).toString("hex"), ...base64].some((form) => joined.includes(form));
  });
}

/** The text of every file of Vanta's, but for undo's copies. */
export function keptByVanta({ root, vantaHome }: { root: string; vantaHome: string }) {
  return [vantaHome, join(root, ".vanta")]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && !/\/undo\/(?:objects|checkpoints)/.test(entry.parentPath))
    .map((entry) => {
      const path = join(entry.parentPath, entry.name);
      const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
      return (path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
    })
    .join("\n");
}
