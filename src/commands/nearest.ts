// What was probably meant by a mistyped verb or flag.
import { VantaError } from "../platform/errors.ts";

/** How many letters must be added, dropped, replaced or swapped with the next to make one word the other. */
function distance(a: string, b: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number): number => (i === 0 || j === 0 ? i + j : (rows[i]?.[j] ?? 0));
  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    rows[i] = row;
    for (let j = 1; j <= b.length; j++) {
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replaced = at(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]);
      row[j] = Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, replaced, isSwap ? at(i - 2, j - 2) + 1 : replaced);
    }
  }
  return at(a.length, b.length);
}

const LONGEST_NAME = 40;
const bare = (word: string): string => word.replace(/^-+/, "").toLowerCase().slice(0, LONGEST_NAME);

/** The name that was most likely meant: a slip of a letter or two away, or one that `typed` is a part of. */
export function nearest(typed: string, names: readonly string[]): string | undefined {
  const word = bare(typed);
  const [closest] = names.toSorted((a, b) => distance(word, bare(a)) - distance(word, bare(b)));
  if (closest !== undefined && distance(word, bare(closest)) <= (word.length > 4 ? 2 : 1)) return closest;
  return names.find((name) => (word.length > 2 ? bare(name).includes(word) : word && bare(name).startsWith(word)));
}

export function unknownFlag(flag: string, known: readonly string[]): VantaError {
  const meant = nearest(
    flag,
    [...known, "--help"].filter((name) => name !== flag),
  );
  const others = known.length > 0 ? `the flags here are ${known.join(", ")}` : "this takes none";
  return new VantaError("invalid", `there is no flag ${flag}; ${meant ? `did you mean ${meant}?` : others}`);
}
