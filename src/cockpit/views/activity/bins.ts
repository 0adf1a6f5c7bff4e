import type { HourOfVerdicts } from "../../../audit/query.ts";

const HOUR = 3600;
const DAY = 24 * HOUR;
const MOST_BARS = 60;

/** Sparse hours as an unbroken row of bars that ends now: hours, or the person's own days, or several of those. */
export function binned(
  hours: HourOfVerdicts[],
  since: number | undefined,
  now: number,
): { width: number; bins: HourOfVerdicts[] } {
  const from = Math.min(since ?? Math.min(hours[0]?.ts ?? now, now - DAY), now);
  const width =
    [HOUR, 3 * HOUR, 6 * HOUR].find((each) => now - from <= each * MOST_BARS) ??
    DAY * Math.ceil((now - from) / DAY / MOST_BARS);
  const midnight = new Date(now * 1000).setHours(24, 0, 0, 0) / 1000;
  // The kernel counts by the hours of UTC, which some zones' midnights fall between.
  const origin = Math.ceil(midnight / HOUR) * HOUR;
  const indexOf = (ts: number): number => Math.floor((ts - origin) / width);
  const first = indexOf(from);
  const bins = Array.from({ length: indexOf(now) - first + 1 }, (_, index) => ({
    ts: origin + (first + index) * width,
    allow: 0,
    ask: 0,
    block: 0,
  }));
  for (const hour of hours) {
    const bin = bins[indexOf(hour.ts) - first];
    if (bin) for (const risk of ["allow", "ask", "block"] as const) bin[risk] += hour[risk];
  }
  return { width, bins };
}
