import { VantaError } from "../platform/errors.ts";

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** Unix seconds. A date is in local time, at `timeOfDay` unless it gives one. */
export function timeOf(when: string, timeOfDay: string): number {
  const [, amount, unit = ""] = /^(\d+)([smhdw])$/.exec(when) ?? [];
  if (amount) return Math.floor(Date.now() / 1000) - Number(amount) * (SECONDS[unit] ?? 0);
  const [, day, time = timeOfDay] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/.exec(when) ?? [];
  const seconds = Math.floor(Date.parse(`${day}T${time}`) / 1000);
  // Date.parse reads 30 February as a day in March.
  if (!Number.isNaN(seconds) && new Date(`${day}`).toISOString().startsWith(`${day}`)) return seconds;
  throw new VantaError("invalid", `"${when}" is not a time such as 30m, 12h, 7d, 2027-03-01 or 2027-03-01T14:00`);
}

/** "2027-03-01 14:00:00", from Unix milliseconds. */
export const localTime = (at: number): string =>
  new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
