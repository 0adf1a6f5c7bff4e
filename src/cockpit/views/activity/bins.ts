import type { Decisions, LogSummary } from "../../../audit/query.ts";

const MINUTE = 60;
const HOUR = 3600;
const DAY = 24 * HOUR;
const MOST_BARS = 60;
const SHORTEST_SPAN = 30 * MINUTE;
const WIDTHS = [MINUTE, 2 * MINUTE, 5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR];

/** Sparse counts as an unbroken row of bars: minutes, hours, the person's own days, or several of those. */
export function binned(
  { hours, minutes }: Pick<LogSummary, "hours" | "minutes">,
  { since, until }: { since?: number; until?: number },
  now: number,
): { width: number; bins: Decisions[] } {
  const to = Math.min(until ?? now, now);
  const oldestHour = hours[0]?.ts ?? to;
  const oldest = oldestHour < now - DAY ? oldestHour : (minutes[0]?.ts ?? to);
  const from = Math.min(since ?? Math.min(oldest, to - SHORTEST_SPAN), to);
  // Only the last day is counted by the minute.
  const widths = WIDTHS.filter((each) => each >= HOUR || from >= now - DAY - MINUTE);
  const width = widths.find((each) => to - from <= each * MOST_BARS) ?? DAY * Math.ceil((to - from) / DAY / MOST_BARS);
  const midnight = new Date(to * 1000).setHours(24, 0, 0, 0) / 1000;
  // The kernel counts by the hours of UTC, which some zones' midnights fall between.
  const origin = Math.ceil(midnight / HOUR) * HOUR;
  const indexOf = (ts: number): number => Math.floor((ts - origin) / width);
  const first = indexOf(from);
  const bins = Array.from({ length: indexOf(to) - first + 1 }, (_, index) => ({
    ts: origin + (first + index) * width,
    allow: 0,
    ask: 0,
    block: 0,
  }));
  for (const period of width < HOUR ? minutes : hours) {
    const bin = bins[indexOf(period.ts) - first];
    if (bin) for (const column of ["allow", "ask", "block"] as const) bin[column] += period[column];
  }
  return { width, bins };
}

/** The top of the scale: the least of 2, 4, 6, 8, 10, 20, 40… that holds the count, so that its half is whole too. */
export function scaleFor(count: number): number {
  const unit = 2 * 10 ** Math.max(0, Math.ceil(Math.log10(Math.max(1, count))) - 1);
  return Math.max(1, Math.ceil(count / unit)) * unit;
}
