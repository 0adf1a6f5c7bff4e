import { posix } from "node:path";
import type { Target } from "../core/effect.ts";
import { toGlob } from "../core/scope/glob.ts";
import { childOf } from "../core/scope/paths.ts";
import type { Disk } from "./disk.ts";
import { ANY, asPaths, BELOW, literal, MARK, SET, show, unmarkWildcards, type Value } from "./value.ts";

const MAX_PATH = 4096;

/** A word as an absolute path, marks and all. */
export function absolute(text: string, cwd: string): string {
  if (text.startsWith("/proc/")) return text.replace(/^\/proc\/[^/]+\/cwd(?=\/|$)/, () => cwd);
  return text[0] === "/" || text[0] === ANY ? text : childOf(cwd, text);
}

export const isLiteralUnlessMatched = (path: string): boolean => !MARK.test(path.replaceAll(SET, ""));

/** The files that a word names. `followLast` is false for what acts on a link itself, as deleting does. */
export function targetOf(word: Value, cwd: string, disk: Disk, followLast = true): Target {
  const path = absolute(asPaths(word), cwd);
  if (path.length > MAX_PATH) return { kind: "unknown", why: show(word) };
  if (!MARK.test(path)) return { kind: "path", path: disk.resolve(path, followLast) };
  const firstMark = path.search(MARK);
  if (path.includes(ANY) || (path.includes(BELOW) && /\/\.\.(\/|$)/.test(path.slice(firstMark)))) {
    const tail = path.slice(path.lastIndexOf(ANY) + 1);
    const ending = tail.includes("/") ? toGlob(tail.slice(tail.indexOf("/"))) : undefined;
    return { kind: "unknown", why: MARK.test(word.text) ? show(word) : `${show(word)} in an unknown folder`, ending };
  }
  const cut = path.lastIndexOf("/", firstMark);
  const rest = posix.normalize(path.slice(cut + 1));
  if (rest !== path.slice(cut + 1)) return targetOf(literal(`${path.slice(0, cut)}/${rest}`), cwd, disk, followLast);
  const folder = disk.resolve(path.slice(0, cut + 1));
  const glob = toGlob(rest.replace(/\/$/, ""));
  // The shell leaves a glob that matches nothing as it is, and `app/[id]/page.tsx` is meant that way.
  if (word.pattern !== undefined && isLiteralUnlessMatched(rest) && disk.matches(folder, glob).length === 0) {
    return { kind: "path", path: disk.resolve(unmarkWildcards(path), followLast) };
  }
  return { kind: "within", path: folder, glob };
}

/** A name under which what is written to a target can be found again. */
export function keyOf(target: Target): string {
  if (target.kind === "unknown") return target.why;
  return target.kind === "path" ? target.path : childOf(target.path, target.glob ?? "**");
}
