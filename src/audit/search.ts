// Pages of matching entries, newest first, from one log or from several as one.
import { VantaError } from "../platform/errors.ts";
import type { AuditEntry } from "./event.ts";
import { matchesIn } from "./filter.ts";
import { FACETS } from "./match.ts";
import type { LogFilter, LogPage, LogQuery, ProjectEntry } from "./query.ts";
import { type Part, partHolding, type ReadableLog } from "./read.ts";
import { mayMatch, talliesOf } from "./summary.ts";

/** After this long a search answers with what it has, and a cursor. */
const PATIENCE_MS = 150;

export interface ProjectLog {
  project: string;
  log: ReadableLog;
}

/** What one log gave. */
interface Finds {
  project: string;
  id: string;
  /** Newest first. Entries are taken off the front as they go into the page. */
  entries: AuditEntry[];
  /** Every match from this number up has been found; 0 when there are no more below it. */
  searchedTo: number;
  /** Matches that have not been found yet are no newer than this. */
  horizon: number;
}

export async function searchLogs(logs: ProjectLog[], query: LogQuery & { limit: number }): Promise<LogPage> {
  const deadline = performance.now() + PATIENCE_MS;
  const cursor = query.cursor ? parseCursor(query.cursor) : undefined;
  const sources: Finds[] = [];
  for (const { project, log } of logs) {
    const id = log.extent.id.slice(0, 8);
    const before = cursor ? cursor.get(id) : log.extent.last + 1;
    if (before) sources.push({ project, id, ...(await searchLog(log, before, query, deadline)) });
  }

  const newest = ({ entries, searchedTo, horizon }: Finds): number => entries[0]?.ts ?? (searchedTo > 0 ? horizon : -1);
  const entries: ProjectEntry[] = [];
  while (entries.length < query.limit && sources.length > 0) {
    const source = sources.reduce((best, other) => (newest(other) > newest(best) ? other : best));
    const entry = source.entries.shift();
    if (!entry) break;
    entries.push({ ...entry, project: source.project });
  }
  const open = sources.filter((source) => newest(source) >= 0);
  const next = open.map(({ id, entries, searchedTo }) => `${id}-${entries[0] ? entries[0].seq + 1 : searchedTo}`);
  return { entries, next: next.join(".") || null };
}

/** For each log that has more, the start of its id and the number to go on below. */
function parseCursor(cursor: string): Map<string, number> {
  const pairs = cursor.split(".").map((pair): [string, number] => {
    const [, id, before] = /^([0-9a-f]{8})-(\d{1,15})$/.exec(pair) ?? [];
    if (id === undefined) throw new VantaError("invalid", 'the cursor must be the "next" of an earlier page');
    return [id, Number(before)];
  });
  return new Map(pairs);
}

async function searchLog(
  log: ReadableLog,
  before: number,
  query: LogQuery & { limit: number },
  deadline: number,
): Promise<Pick<Finds, "entries" | "searchedTo" | "horizon">> {
  const floor = log.extent.first;
  const tallied = ([...FACETS, "since", "until", "outcome", "cause", "covers"] as const).some(
    (name) => query[name] !== undefined,
  );
  const entries: AuditEntry[] = [];
  let searchedTo = Math.min(before, log.extent.last + 1);
  let horizon = Infinity;
  while (searchedTo > floor) {
    const part = partHolding(log, searchedTo - 1);
    if (!part) break;
    const wanted = query.limit - entries.length;
    const first = Math.max(part.first, floor, tallied || query.q || query.session ? 0 : searchedTo - wanted);
    const skip = tallied && part.segment && !(await talliesOf(log, part)).some((tally) => mayMatch(tally, query));
    const found = skip ? [] : await lastMatches(log.place.dir, { ...part, first, last: searchedTo - 1 }, query, wanted);
    entries.push(...found.reverse());
    searchedTo = entries.length === query.limit ? (entries.at(-1)?.seq ?? first) : first;
    if (entries.length === query.limit || performance.now() > deadline) break;
  }
  if (searchedTo <= floor) searchedTo = 0;
  else horizon = entries.length === query.limit ? (entries.at(-1)?.ts ?? horizon) : await timeOf(log, searchedTo - 1);
  return { entries, searchedTo, horizon };
}

/** A bound on the time of an event: the end of the last period counted in its file. */
async function timeOf(log: ReadableLog, seq: number): Promise<number> {
  const part = partHolding(log, seq);
  const tallies = part ? await talliesOf(log, part) : [];
  return tallies.reduce((latest, { ts, seconds }) => Math.max(latest, ts + seconds - 1), 0);
}

async function lastMatches(dir: string, part: Part, filter: LogFilter, wanted: number): Promise<AuditEntry[]> {
  let found: AuditEntry[] = [];
  for await (const entries of matchesIn(dir, part, filter)) found = found.concat(entries).slice(-wanted);
  return found;
}
