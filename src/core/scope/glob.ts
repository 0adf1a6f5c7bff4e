import { ANY, BELOW, NAME, ONE, SET, STAR } from "../marks.ts";

// A name that is only known at run time is `?*`, which matches what `*` does but is not "everything in the folder".
const GLOB_OF: Record<string, string> = {
  [ANY]: "?*",
  [NAME]: "?*",
  [BELOW]: "**",
  [STAR]: "*",
  [ONE]: "?",
  [SET]: "[",
};

/** Marked text in ordinary glob syntax. */
export const toGlob = (marked: string): string =>
  marked.replace(/[*?[\\\uFDD0-\uFDD5]/g, (character) => GLOB_OF[character] ?? `\\${character}`);

/** Whether a glob stands for a folder's whole content: `*`, `.*`, `*.*`, `.[!.]*`, `**`. */
export const matchesEverything = (glob: string): boolean =>
  glob.split("/").every((part) => /^(\*+|\.\*|\*\.\*|\.\[[!^]\.\]\*|\.\?\?\*|)$/.test(part));

/** How much of the glob, from `at`, matches this one character; 0 when it does not. */
function matchOne(glob: string, at: number, character: string): number {
  if (glob[at] === "?") return 1;
  if (glob[at] === "\\") return glob[at + 1] === character ? 2 : 0;
  const set = glob[at] === "[" ? /^\[([!^]?)(\]?(?:\[:\w+:\]|[^\]])*)\]/.exec(glob.slice(at, at + 80)) : null;
  if (!set) return glob[at] === character ? 1 : 0;
  const [whole, negated, members = ""] = set;
  // A named class, such as [:alpha:], is taken to match: a glob may only ever match too much.
  if (members.includes("[:")) return whole.length;
  const ranges = [...members.matchAll(/(.)(?:-(.))?/gs)];
  const isMember = ranges.some(([, low = "", high = low]) => character >= low && character <= high);
  return isMember === !negated ? whole.length : 0;
}

/** Matches without a regular expression, whose backtracking a glob such as `*a*a*a*a*b` would blow up. */
export function matchesGlob(glob: string, text: string): boolean {
  let at = 0;
  let afterStar = -1;
  let retryFrom = 0;
  for (let index = 0; index < text.length; ) {
    if (glob[at] === "*") {
      afterStar = ++at;
      retryFrom = index;
      continue;
    }
    const length = matchOne(glob, at, text[index] as string);
    if (length > 0) {
      at += length;
      index++;
    } else if (afterStar < 0) {
      return false;
    } else {
      at = afterStar;
      index = ++retryFrom;
    }
  }
  while (glob[at] === "*") at++;
  return at === glob.length;
}

/** As `matchesGlob`, where only `*` is special. */
export const matchesStars = (pattern: string, text: string): boolean =>
  matchesGlob(pattern.replace(/[?[\\]/g, "\\$&"), text);

const MAX_CHOICES = 256;

/** `*.{ts,tsx}` as the two globs that it stands for. Past a limit, a pair of braces becomes a `*`. */
export function expandBraces(glob: string, room = MAX_CHOICES): string[] {
  const [, before = "", inside, after = ""] = /^(.*)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(glob) ?? [];
  if (inside === undefined) return [glob];
  const choices = inside.split(",").length > room ? ["*"] : inside.split(",");
  return choices.flatMap((choice) => expandBraces(before + choice + after, room / choices.length));
}
