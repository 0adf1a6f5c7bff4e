import { visibleLine } from "../platform/visible.ts";

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** A project's folder name, with as many parents as set it apart from the others. */
export function projectName(root: string, all: string[]): string {
  const parts = root.split("/");
  for (let length = 1; length < parts.length; length++) {
    const name = parts.slice(-length).join("/");
    if (name && !all.some((other) => other !== root && other.endsWith(`/${name}`))) return visibleLine(name);
  }
  return visibleLine(root);
}

/** "45 s", "12 min", "3 h" or "2 d". */
export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3570) return `${Math.round(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} d`;
}

export const formatAgo = (ms: number): string =>
  Date.now() - ms < 10_000 ? "just now" : `${formatDuration(Date.now() - ms)} ago`;

export const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
export const HOUR = new Intl.DateTimeFormat(undefined, { timeStyle: "short", hourCycle: "h23" });
export const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
export const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

const LONGEST_LINE = 400;

/** As much of a text as a row could show, so that a huge one costs no more to draw. */
export const clipped = (text: string): string =>
  text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text;
