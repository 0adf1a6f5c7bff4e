// Counts of a log's events over time. A segment's are worked out once and kept, which spares reading it again.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { AuditEntry } from "./event.ts";
import { matchesIn } from "./filter.ts";
import { causeOf, type Facets, fitsFacets, outcomeOf } from "./match.ts";
import type { Decisions, LogFilter, LogSummary } from "./query.ts";
import { entriesIn, type Part, partHolding, type ReadableLog } from "./read.ts";

const MINUTE = 60;
const HOUR = 3600;
const DAY = 24 * HOUR;
const COMMONEST = 20;
const COLUMNS = new Map(Object.entries({ allowed: "allow", asked: "ask", refused: "block" } as const));

/** How many events of the period that starts at `ts` are alike in every facet. */
export type Tally = Facets & { ts: number; seconds: number; count: number };

const secondsAgo = (seconds: number): number => Date.now() / 1000 - seconds;

export const mayMatch = (tally: Tally, filter: LogFilter): boolean =>
  tally.ts + tally.seconds > (filter.since ?? 0) &&
  tally.ts <= (filter.until ?? Infinity) &&
  fitsFacets(tally, tally.outcome, filter);

/** Recent events are counted by the minute, and older ones by the hour. */
class Tallies {
  readonly #byKey = new Map<string, Tally>();
  readonly #recentFrom = secondsAgo(2 * DAY);

  constructor(earlier: Tally[] = []) {
    for (const tally of earlier) this.#add(tally, tally.outcome, tally.count);
  }

  async addAll(slices: AsyncIterable<AuditEntry[]>, signal?: AbortSignal): Promise<Tally[]> {
    for await (const entries of slices) {
      signal?.throwIfAborted();
      for (const entry of entries) this.#add(entry, outcomeOf(entry), 1);
    }
    return this.all();
  }

  all(): Tally[] {
    return [...this.#byKey.values()];
  }

  #add(item: Facets & { ts: number }, outcome: Tally["outcome"], count: number): void {
    const { kind, risk, decision, rule, agent, layer, tool, covers } = item;
    const seconds = item.ts >= this.#recentFrom ? MINUTE : HOUR;
    const ts = item.ts - (item.ts % seconds);
    const key = `${ts}\n${seconds}\n${kind}\n${risk}\n${decision}\n${rule}\n${agent}\n${layer}\n${tool}\n${covers}\n${outcome}`;
    const tally = this.#byKey.get(key);
    if (tally) tally.count += count;
    else this.#byKey.set(key, { ts, seconds, kind, risk, decision, rule, agent, layer, tool, covers, outcome, count });
  }
}

const folderOf = (log: ReadableLog): string => join(log.place.stateDir, "audit-summaries");

/** Removes the counts of the segments that end at or before event `seq`. */
export function forgetSummaries(log: ReadableLog, seq: number): void {
  const folder = folderOf(log);
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    if (Number.parseInt(name, 10) <= seq) rmSync(join(folder, name), { force: true });
  }
}

/** What has been counted of each log's `events.jsonl`, so that only what came since is read. */
const counted = new WeakMap<ReadableLog, { id: string; part: Part; tallies: Tally[] }>();

async function talliesOfSegment(log: ReadableLog, part: Part): Promise<Tally[]> {
  const file = join(folderOf(log), `${part.last}-${log.extent.id.slice(0, 16)}.json`);
  const kept: Partial<Tally>[] | undefined = await readFile(file, "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
  // Counts without their period's length are of a release that did not count outcomes.
  const usable = kept?.every((tally): tally is Tally => tally.seconds !== undefined) ? (kept as Tally[]) : undefined;
  const old = secondsAgo(3 * DAY);
  if (usable && !usable.some(({ ts, seconds }) => seconds === MINUTE && ts < old)) return usable;
  const tallies = usable ? new Tallies(usable).all() : await new Tallies().addAll(entriesIn(log.place.dir, part));
  // They can always be counted again, so a full disk must not fail the question.
  await mkdir(dirname(file), { recursive: true, mode: 0o700 })
    .then(() => writeFile(file, JSON.stringify(tallies), { mode: 0o600 }))
    .catch(() => {});
  return tallies;
}

export async function talliesOf(log: ReadableLog, part: Part): Promise<Tally[]> {
  if (part.segment) return talliesOfSegment(log, part);
  const { id } = log.extent;
  const known = counted.get(log);
  const earlier =
    known?.id === id && known.part.first === part.first && known.part.last <= part.last ? known : undefined;
  if (earlier?.part.last === part.last) return earlier.tallies;
  const rest = { ...part, first: earlier ? earlier.part.last + 1 : part.first };
  const tallies = await new Tallies(earlier?.tallies).addAll(entriesIn(log.place.dir, rest));
  counted.set(log, { id, part, tallies });
  return tallies;
}

/** Words and sessions are not counted ahead, so for those the part is read. */
async function talliesMatching(
  log: ReadableLog,
  part: Part,
  filter: LogFilter,
  signal?: AbortSignal,
): Promise<Tally[]> {
  const tallies = (await talliesOf(log, part)).filter((tally) => mayMatch(tally, filter));
  if (tallies.length === 0 || (filter.q === undefined && filter.session === undefined)) return tallies;
  return new Tallies().addAll(matchesIn(log.place.dir, part, filter), signal);
}

export async function summarise(logs: ReadableLog[], filter: LogFilter, signal?: AbortSignal): Promise<LogSummary> {
  const [hours, minutes] = [new Map<number, Decisions>(), new Map<number, Decisions>()];
  const [prompts, agents] = [new Map<string, number>(), new Map<string, number>()];
  const lastDay = secondsAgo(DAY + MINUTE);
  let events = 0;

  function add(tally: Tally): void {
    const { ts, agent, outcome, count } = tally;
    events += count;
    if (agent) agents.set(agent, (agents.get(agent) ?? 0) + count);
    const cause = causeOf(tally, outcome);
    if (cause) prompts.set(cause, (prompts.get(cause) ?? 0) + count);
    const column = COLUMNS.get(outcome ?? "");
    if (!column) return;
    periodAt(hours, ts - (ts % HOUR))[column] += count;
    if (ts >= lastDay) periodAt(minutes, ts)[column] += count;
  }

  for (const log of logs) {
    const { first, last } = log.extent;
    for (
      let part = partHolding(log, first);
      part;
      part = part.last < last ? partHolding(log, part.last + 1) : undefined
    ) {
      (await talliesMatching(log, part, filter, signal)).forEach(add);
    }
  }
  return {
    events,
    hours: oldestFirst(hours),
    minutes: oldestFirst(minutes),
    prompts: commonest(prompts).map(([rule, count]) => ({ rule, count })),
    agents: commonest(agents).map(([agent, count]) => ({ agent, count })),
  };
}

function periodAt(periods: Map<number, Decisions>, ts: number): Decisions {
  const period = periods.get(ts) ?? { ts, allow: 0, ask: 0, block: 0 };
  periods.set(ts, period);
  return period;
}

const oldestFirst = (periods: Map<number, Decisions>): Decisions[] => [...periods.values()].sort((a, b) => a.ts - b.ts);

const commonest = (counts: Map<string, number>): [string, number][] =>
  [...counts].sort((a, b) => b[1] - a[1]).slice(0, COMMONEST);
