// Which entries a filter matches. Runs in the cockpit's page too, so it imports nothing but types.
import type { AuditEntry } from "./event.ts";
import type { ActionOutcome, LogFilter } from "./query.ts";

/** The fields by which events are counted ahead of any question. */
export const FACETS = ["kind", "risk", "decision", "rule", "agent", "layer", "tool"] as const;

export type Facets = Pick<AuditEntry, (typeof FACETS)[number] | "covers"> & { outcome?: ActionOutcome };

const AT_THE_GATE = { allow: "allowed", ask: "asked", deny: "refused", block: "refused" } as const;

export function outcomeOf({
  kind,
  risk,
  decision,
  layer,
  reason,
  approval,
  retry,
}: AuditEntry): ActionOutcome | undefined {
  if (kind === "assess") return "assessed";
  if (kind === "approval") return decision === "allow" ? "approved" : reason === "expired" ? "expired" : "denied";
  if (kind !== "gate") return undefined;
  if (retry || layer === "person" || (decision === "deny" && approval !== undefined)) return "repeated";
  const decided = decision ?? risk;
  return decided && AT_THE_GATE[decided];
}

export function causeOf({ layer = "kernel", risk, rule }: Facets, outcome?: ActionOutcome): string | undefined {
  if (outcome !== "asked") return undefined;
  return layer === "kernel" && risk !== "allow" ? rule : layer;
}

const RELYING_ON_UNDO = ["nothing-lost", "containable"];

function hasCover({ covers }: Facets, wanted: string): boolean {
  const names = wanted.split(",").flatMap((name) => (name === "undo" ? RELYING_ON_UNDO : name));
  return typeof covers === "string" && covers.split(" ").some((cover) => names.includes(cover));
}

export const fitsFacets = (item: Facets, outcome: ActionOutcome | undefined, filter: LogFilter): boolean =>
  FACETS.every((facet) => filter[facet] === undefined || item[facet] === filter[facet]) &&
  (filter.outcome === undefined || outcome === filter.outcome) &&
  (filter.without === undefined || outcome !== filter.without) &&
  (filter.covers === undefined || hasCover(item, filter.covers)) &&
  (filter.cause === undefined || causeOf(item, outcome) === filter.cause);

export const wordsOf = ({ q }: LogFilter): string[] => q?.toLowerCase().split(/\s+/).filter(Boolean) ?? [];

export function matcherOf(filter: LogFilter): (entry: AuditEntry) => boolean {
  const words = wordsOf(filter);
  return (entry) =>
    entry.ts >= (filter.since ?? 0) &&
    entry.ts <= (filter.until ?? Infinity) &&
    (filter.session === undefined || entry.session === filter.session) &&
    fitsFacets(entry, outcomeOf(entry), filter) &&
    (words.length === 0 || holdsAll(entry, words));
}

function holdsAll({ h: _, ...fields }: AuditEntry, words: string[]): boolean {
  const text = Object.values(fields)
    .filter((value) => typeof value === "string")
    .join("\n")
    .toLowerCase();
  return words.every((word) => text.includes(word));
}
