// Counts of a log's events by the hour. A segment's are worked out once and kept, which spares reading it again.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { AuditEntry } from "./event.ts";
import { type FACETS, fitsFacets } from "./match.ts";
import type { HourOfVerdicts, LogFilter, LogSummary } from "./query.ts";
import { entriesIn, type Part, partHolding, type ReadableLog } from "./read.ts";

export const HOUR = 3600;
const COMMONEST = 20;

/** How many events of the hour that starts at `ts` are alike in every facet. */
export type Tally = Pick<AuditEntry, "ts" | "layer" | (typeof FACETS)[number]> & { count: number };

const hourOf = (ts: number): number => ts - (ts % HOUR);

export const mayMatch = (tally: Tally, filter: LogFilter): boolean =>
  tally.ts + HOUR > (filter.since ?? 0) && tally.ts <= (filter.until ?? Infinity) && fitsFacets(tally, filter);

const keyOf = (item: Tally | AuditEntry): string =>
  `${hourOf(item.ts)}\n${item.kind}\n${item.risk}\n${item.decision}\n${item.rule}\n${item.agent}\n${item.layer}`;

async function count(dir: string, part: Part, earlier: Tally[] = []): Promise<Tally[]> {
  const tallies = new Map(earlier.map((tally) => [keyOf(tally), { ...tally }]));
  for await (const entries of entriesIn(dir, part)) {
    for (const entry of entries) {
      const { ts, kind, risk, decision, rule, agent, layer } = entry;
      const key = keyOf(entry);
      const tally = tallies.get(key);
      if (tally) tally.count++;
      else tallies.set(key, { ts: hourOf(ts), kind, risk, decision, rule, agent, layer, count: 1 });
    }
  }
  return [...tallies.values()];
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

export async function talliesOf(log: ReadableLog, part: Part): Promise<Tally[]> {
  const { dir } = log.place;
  const { id } = log.extent;
  if (part.segment) {
    const file = join(folderOf(log), `${part.last}-${id.slice(0, 16)}.json`);
    const kept = await readFile(file, "utf8")
      .then(JSON.parse)
      .catch(() => undefined);
    if (kept) return kept;
    const tallies = await count(dir, part);
    // They can always be counted again, so a full disk must not fail the question.
    await mkdir(dirname(file), { recursive: true, mode: 0o700 })
      .then(() => writeFile(file, JSON.stringify(tallies), { mode: 0o600 }))
      .catch(() => {});
    return tallies;
  }
  const known = counted.get(log);
  const earlier =
    known?.id === id && known.part.first === part.first && known.part.last <= part.last ? known : undefined;
  if (earlier?.part.last === part.last) return earlier.tallies;
  const tallies = await count(dir, { ...part, first: earlier ? earlier.part.last + 1 : part.first }, earlier?.tallies);
  counted.set(log, { id, part, tallies });
  return tallies;
}

export async function summarise(logs: ReadableLog[], filter: LogFilter): Promise<LogSummary> {
  const hours = new Map<number, HourOfVerdicts>();
  const [prompts, agents] = [new Map<string, number>(), new Map<string, number>()];
  let events = 0;

  function add({ ts, kind, risk, decision, rule, agent, layer, count }: Tally): void {
    events += count;
    if (agent) agents.set(agent, (agents.get(agent) ?? 0) + count);
    if (!risk || (kind !== "gate" && kind !== "assess")) return;
    // An action that waited is logged again when it is answered or expires, and counts once.
    if (layer === "person" || (layer === "kernel" && decision === "deny" && risk !== "block")) return;
    const hour = hours.get(ts) ?? { ts, allow: 0, ask: 0, block: 0 };
    if (risk === "allow" || risk === "ask" || risk === "block") hour[risk] += count;
    hours.set(ts, hour);
    const cause = risk === "allow" ? layer : rule;
    if (cause && (decision ?? risk) === "ask") prompts.set(cause, (prompts.get(cause) ?? 0) + count);
  }

  for (const log of logs) {
    const { first, last } = log.extent;
    for (
      let part = partHolding(log, first);
      part;
      part = part.last < last ? partHolding(log, part.last + 1) : undefined
    ) {
      for (const tally of await talliesOf(log, part)) if (mayMatch(tally, filter)) add(tally);
    }
  }
  return {
    events,
    hours: [...hours.values()].sort((a, b) => a.ts - b.ts),
    prompts: commonest(prompts).map(([rule, count]) => ({ rule, count })),
    agents: commonest(agents).map(([agent, count]) => ({ agent, count })),
  };
}

const commonest = (counts: Map<string, number>): [string, number][] =>
  [...counts].sort((a, b) => b[1] - a[1]).slice(0, COMMONEST);
