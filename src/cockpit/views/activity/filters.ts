// Activity's filters. They live in the page's address, so Back, a reload and a bookmark keep them.
import { useMemo } from "preact/hooks";
import { withQuery } from "../../kernel/api.ts";
import type { Search } from "../../kernel/use-log.ts";
import { navigate, useQuery } from "../../navigation.ts";

const NAMES = [
  "q",
  "outcome",
  "agent",
  "root",
  "hours",
  "since",
  "until",
  "cause",
  "covers",
  "rule",
  "layer",
  "tool",
  "session",
] as const;

export type Filters = Partial<Record<(typeof NAMES)[number], string>>;

function filtersIn(query: URLSearchParams): Filters {
  return Object.fromEntries(NAMES.flatMap((name) => (query.get(name) ? [[name, query.get(name)]] : [])));
}

/** An empty value takes a filter away. */
export function filterBy(change: Filters, how?: "replace"): void {
  navigate(withQuery("/activity", { ...filtersIn(new URLSearchParams(location.search)), ...change }), how);
}

/** The kernel counts by the minute for two days and then by the hour, so the list must start where a count does. */
function startOfLast(hours: number): number {
  const step = hours < 48 ? 60 : 3600;
  return Math.floor((Date.now() / 1000 - hours * 3600) / step) * step;
}

export function useFilters(): [Filters, Search] {
  const filters = filtersIn(useQuery());
  const { hours, since, until, q, ...facets } = filters;
  const start = useMemo(() => (Number(hours) > 0 ? startOfLast(Number(hours)) : undefined), [hours]);
  const search = {
    ...facets,
    q: q?.trim(),
    since: Number(since) || start,
    until: Number(until),
    // Retries, and the gate passing on an answer, would make several rows of one action.
    without: facets.outcome ? undefined : "repeated",
  };
  return [filters, Object.fromEntries(Object.entries(search).filter(([, value]) => value))];
}
