// The path of a rule, and how it stands to the files that an action touches.
import { resolve } from "node:path";
import type { Effect, ParsedCommand, Target } from "../effect.ts";
import { expandBraces, matchesGlob } from "../scope/glob.ts";
import { expandHome, foldCase, isWithin } from "../scope/paths.ts";

/** What a rule is read against. */
export interface Anchors {
  home: string;
  root: string;
  /** Whether the disk takes `Secrets` and `secrets` for one name. */
  foldsCase: boolean;
  realPath(path: string): string;
  /** Reads a command by the same tables that read actions. */
  parse(argv: (string | null)[]): ParsedCommand;
}

/** `maybe`: it depends on something that is only known at run time. */
export type Fit = "yes" | "maybe" | undefined;

export interface PathPattern {
  /** The part before the first wildcard. */
  base: string;
  /** The names after it, each a glob. */
  rest: string[];
  /** Brings a path into the spelling that these two have. */
  fold(path: string): string;
}

/** Accents are saved in two ways, on any disk. */
export const foldFor =
  ({ foldsCase }: Anchors): PathPattern["fold"] =>
  (path) =>
    foldCase(path, foldsCase).normalize();

export const absolutePath = (path: string, { home, root }: Pick<Anchors, "home" | "root">): string =>
  resolve(root, expandHome(path, home));

/** As written, and with its symlinks resolved: deleting a link touches the one, reading through it the other. */
function patternsOf(path: string, wildcard: RegExp, anchors: Anchors): PathPattern[] {
  const fold = foldFor(anchors);
  // As in .gitignore, a wildcard with no folder stands for that name at any depth.
  const names = (!path.includes("/") && wildcard.test(path) ? `**/${path}` : path).split("/");
  const wild = names.findIndex((name) => wildcard.test(name));
  const rest = wild < 0 ? [] : names.splice(wild).filter(Boolean).map(fold);
  const base = absolutePath(`${names.join("/") || (path.startsWith("/") ? "" : ".")}/`, anchors);
  return [...new Set([base, anchors.realPath(base)])].map((each) => ({ base: fold(each), rest, fold }));
}

/** Each thing that a person may mean by a path. `app/[id]` and `a,b` can be names too, so only a restricting rule reads them both ways. */
export function pathPatternsOf(text: string, anchors: Anchors, allows: boolean): PathPattern[] {
  const typed = text
    .trim()
    .replace(/^(["'])(.*)\1$/s, "$2")
    .replaceAll("\\ ", " ");
  const meant = new Set([text, ...expandBraces(typed)]);
  if (!allows && !typed.includes("{")) for (const item of typed.split(",")) meant.add(item.trim() || typed);
  return [...meant].flatMap((path) => [
    ...patternsOf(path, /\*/, anchors),
    ...(!allows && /[?[]/.test(path) ? patternsOf(path, /[*?[]/, anchors) : []),
  ]);
}

const namesBelow = (path: string, folder: string): string[] => path.slice(folder.length).split("/").filter(Boolean);

/** Whether two globs could match one name. Only their fixed starts and ends are compared, so it errs towards yes. */
function overlaps(a: string, b: string): boolean {
  const [first, second] = [a, b].map((glob) => glob.split(/[*?\\]|\[.*\]/)) as [string[], string[]];
  if (first.length === 1 || second.length === 1) return a === b || matchesGlob(a, b) || matchesGlob(b, a);
  const [start = "", otherStart = "", end = "", otherEnd = ""] = [first[0], second[0], first.at(-1), second.at(-1)];
  return (
    (start.startsWith(otherStart) || otherStart.startsWith(start)) && (end.endsWith(otherEnd) || otherEnd.endsWith(end))
  );
}

/** Whether the names lead to or through what the globs describe. With `goesOn`, any names may follow the last. */
function leadsTo(globs: string[], names: string[], matches: typeof matchesGlob, goesOn = false): boolean {
  let reached = [0];
  for (const glob of globs) {
    if (reached.length === 0) return false;
    if (goesOn && reached.includes(names.length)) return true;
    reached =
      glob === "**"
        ? [...names.keys(), names.length].slice(reached[0])
        : reached.flatMap((at) => (at < names.length && matches(glob, names[at] ?? "") ? at + 1 : []));
  }
  return reached.length > 0;
}

export const holds = ({ base, rest }: PathPattern, path: string): boolean =>
  isWithin(path, base) && (rest.length === 0 || leadsTo(rest, namesBelow(path, base), matchesGlob));

export function targetOf(effect: Effect | undefined): Target | undefined {
  return effect?.kind === "opaque" ? effect.folder : effect && "target" in effect ? effect.target : undefined;
}

/** Whether an effect touches the place, or might: by a glob, by taking a folder above it whole, or by an unknown path. */
export function touches(place: PathPattern, effect: Effect): Fit {
  const target = targetOf(effect);
  if (!target) return undefined;
  if (target.kind === "unknown") return effect.kind === "list" ? undefined : "maybe";
  const path = place.fold(target.path);
  if (holds(place, path)) return "yes";
  const isRecursive = "recursive" in effect && effect.recursive === true;
  if (effect.kind === "list" || (target.kind === "path" && !isRecursive)) return undefined;
  const glob = target.kind === "within" ? place.fold(target.glob ?? "**").split("/") : [];
  if (place.rest.length > 0 && holds(place, [path, ...glob].join("/"))) return "yes";
  const anyDepth = glob.indexOf("**");
  const names = [...namesBelow(path, ""), ...(anyDepth < 0 ? glob : glob.slice(0, anyDepth))];
  const globs = [...namesBelow(place.base, ""), ...place.rest];
  return leadsTo(globs, names, overlaps, isRecursive || anyDepth >= 0) ? "maybe" : undefined;
}
