// Reads the entries that match a filter.
import type { AuditEntry } from "./event.ts";
import { FACETS, matcherOf, wordsOf } from "./match.ts";
import type { LogFilter } from "./query.ts";
import { entriesIn, type Part } from "./read.ts";

/** Oldest first, a slice at a time. */
export async function* matchesIn(dir: string, part: Part, filter: LogFilter): AsyncGenerator<AuditEntry[]> {
  const matches = matcherOf(filter);
  for await (const entries of entriesIn(dir, part, cluesTo(filter, wordsOf(filter)))) yield entries.filter(matches);
}

/** Patterns that the line of every match holds, and that are quick to look for in its bytes. */
function cluesTo(filter: LogFilter, words: string[]): RegExp[] {
  const facets = [...FACETS, "session" as const].flatMap((facet) =>
    filter[facet] ? [`"${facet}":${JSON.stringify(filter[facet])}`] : [],
  );
  const text = [...words.map((word) => JSON.stringify(word).slice(1, -1)), ...facets].join("\n");
  // Letters beyond ASCII have cases that bytes do not show, so of them it is only known that there is one.
  const clues = (text.match(/[ -~]+/g) ?? []).map((ascii) => new RegExp(ascii.replace(/\W/g, "\\$&"), "i"));
  return /[^\n -~]/.test(text) ? [...clues, /[^\n -~]/] : clues;
}
