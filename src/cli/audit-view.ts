// Showing a log in the terminal. It is read from its files, so that a pipe can take all of a long one.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { AuditEntry } from "../audit/event.ts";
import { matchesIn } from "../audit/filter.ts";
import { type LogPlace, readHead } from "../audit/head.ts";
import { matcherOf } from "../audit/match.ts";
import type { LogFilter, LogPage, ProjectEntry } from "../audit/query.ts";
import { extentOf, partHolding, type ReadableLog } from "../audit/read.ts";
import { searchLogs } from "../audit/search.ts";
import type { Client } from "../client/client.ts";
import { visibleLine } from "../platform/visible.ts";
import { jsonLine, paint, type Style } from "./output.ts";
import { localTime } from "./times.ts";

const POLL_MS = 100;
const COLOURS = new Map<string, Style>([
  ["allow", "green"],
  ["ask", "yellow"],
  ["deny", "red"],
  ["block", "red"],
]);

export interface View {
  filter: LogFilter;
  /** Start this many matches from the end. */
  limit?: number;
  follow?: boolean;
  json?: boolean;
}

/** Oldest first. The place is looked up each time, because a followed log may move into its project. */
export async function showLog(placeOf: () => LogPlace, { filter, limit, follow, json }: View): Promise<void> {
  const log: ReadableLog = {
    get place() {
      return placeOf();
    },
    get extent() {
      return extentOf(readHead(placeOf().stateDir));
    },
  };
  const { last } = log.extent;
  let next = limit === undefined ? 1 : await startOfLast(limit, log, filter, last);
  while (follow || next <= last) {
    const { first, last: newest } = log.extent;
    // A chain that lost its head counts from 1 again.
    next = next > newest + 1 ? first : Math.max(next, first);
    const part = partHolding(log, next);
    if (!part) {
      if (!follow) return;
      await sleep(POLL_MS);
      continue;
    }
    const wanted = { ...part, first: next, last: follow ? part.last : Math.min(part.last, last) };
    for await (const entries of matchesIn(log.place.dir, wanted, filter)) {
      const text = entries.map((entry) => `${json ? jsonLine(entry) : lineOf(entry)}\n`).join("");
      if (!process.stdout.write(text)) await once(process.stdout, "drain");
      next = (entries.at(-1)?.seq ?? next - 1) + 1;
    }
    // When the kernel rolled the file just before it was opened, the rest is now in a segment.
    if (part.segment || !partHolding(log, part.first)?.segment) next = wanted.last + 1;
  }
}

const PAGE = 1000;

/** Every project's events, oldest first. The kernel merges them from the newest back, so they are gathered before any is shown. */
export async function showAllLogs(
  client: Client,
  { filter, limit = Infinity, follow, json }: View,
): Promise<undefined> {
  const live = follow ? await client.events(undefined, "all") : [];
  const given = Object.entries(filter).flatMap(([name, value]): [string, string][] =>
    value === undefined ? [] : [[name, String(value)]],
  );
  const newestFirst: ProjectEntry[] = [];
  for (let cursor: string | null = ""; cursor !== null && newestFirst.length < limit; ) {
    const size = String(Math.min(PAGE, limit - newestFirst.length));
    const query = new URLSearchParams([...given, ["limit", size], ["cursor", cursor]]);
    const page: LogPage = await client.getAll(`/api/log?${query}`);
    newestFirst.push(...page.entries);
    cursor = page.next;
  }
  const shownUpTo = new Map<string, number>();
  async function show(entry: ProjectEntry): Promise<void> {
    shownUpTo.set(entry.project, entry.seq);
    const line = json ? jsonLine(entry) : `${lineOf(entry)}  ${paint("dim", visibleLine(entry.project))}`;
    if (!process.stdout.write(`${line}\n`)) await once(process.stdout, "drain");
  }
  for (const entry of newestFirst.reverse()) await show(entry);
  const matches = matcherOf(filter);
  for await (const { project, ...event } of live) {
    const isNew = "entry" in event && event.entry.seq > (shownUpTo.get(project) ?? 0);
    if (isNew && matches(event.entry)) await show({ ...event.entry, project });
  }
}

async function startOfLast(limit: number, log: ReadableLog, filter: LogFilter, last: number): Promise<number> {
  let start = last + 1;
  let cursor: string | null | undefined;
  for (let left = limit; left > 0 && cursor !== null; ) {
    const page = await searchLogs([{ project: "", log }], { ...filter, limit: Math.min(left, 10_000), cursor });
    start = Math.min(start, page.entries.at(-1)?.seq ?? start);
    left -= page.entries.length;
    cursor = page.next;
  }
  return start;
}

function lineOf({ ts, kind, risk, decision, event, agent, reason, by, contained, inherited }: AuditEntry): string {
  const time = localTime(ts * 1000);
  const outcome = visibleLine(String(risk === "block" ? risk : (decision ?? risk ?? "")));
  const routine = risk === "allow" && outcome === "allow";
  const notes = [agent, !routine && reason, by && `by ${by}`, contained && "in the sandbox", inherited && "inherited"]
    .filter(Boolean)
    .join("; ");
  const columns = `${paint("dim", time)} ${visibleLine(kind).padEnd(8)} ${paint(COLOURS.get(outcome) ?? "dim", outcome.padEnd(5))}`;
  return `${columns} ${visibleLine(event)}${notes && paint("dim", `  (${visibleLine(notes)})`)}`;
}
