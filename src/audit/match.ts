// Which entries a filter matches. Runs in the cockpit's page too, so it imports nothing but types.
import type { AuditEntry } from "./event.ts";
import type { LogFilter } from "./query.ts";

export const FACETS = ["kind", "risk", "decision", "rule", "agent"] as const;

export const fitsFacets = (item: Pick<AuditEntry, (typeof FACETS)[number]>, filter: LogFilter): boolean =>
  FACETS.every((facet) => filter[facet] === undefined || item[facet] === filter[facet]);

export const wordsOf = ({ q }: LogFilter): string[] => q?.toLowerCase().split(/\s+/).filter(Boolean) ?? [];

export function matcherOf(filter: LogFilter): (entry: AuditEntry) => boolean {
  const words = wordsOf(filter);
  return (entry) =>
    entry.ts >= (filter.since ?? 0) &&
    entry.ts <= (filter.until ?? Infinity) &&
    fitsFacets(entry, filter) &&
    (words.length === 0 || holdsAll(entry, words));
}

function holdsAll({ h: _, ...fields }: AuditEntry, words: string[]): boolean {
  const text = Object.values(fields)
    .filter((value) => typeof value === "string")
    .join("\n")
    .toLowerCase();
  return words.every((word) => text.includes(word));
}
