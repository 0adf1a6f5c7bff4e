import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { LogSummary } from "../../../audit/query.ts";
import { formatCount } from "../../../commands/wording.ts";
import { visibleLine } from "../../../platform/visible.ts";
import { DAY, HOUR } from "../../format.ts";
import { withQuery } from "../../kernel/api.ts";
import { useKernel } from "../../kernel/use-kernel.ts";
import { navigate } from "../../navigation.ts";
import { Button, Select } from "../../ui/controls.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Page, useProjectOptions } from "../../ui/layout.tsx";
import { describeLayer } from "../../ui/verdict.tsx";
import { ChainBadge, ChainProblems, checkChainsNow } from "../chains.tsx";
import { Causes, DecisionChart } from "./charts.tsx";
import { Entries } from "./entries.tsx";
import { type Filters, filterBy, useFilters } from "./filters.ts";
import { Remedies } from "./remedies.tsx";
import { describeCovers, meaningOf, OUTCOMES } from "./words.ts";

const TYPING_MS = 120;
const PERIODS = [
  ["", "All time"],
  ["1", "Last hour"],
  ["24", "Last 24 hours"],
  ["168", "Last 7 days"],
  ["720", "Last 30 days"],
] as const;

function timeOf(seconds: string): string {
  const date = new Date(Number(seconds) * 1000);
  return Number.isNaN(date.getTime()) ? seconds : `${DAY.format(date)} ${HOUR.format(date)}`;
}

/** The filters that have no control of their own. A click on a value sets one, and a click on its chip removes it. */
const CHIPS: [keyof Filters, (value: string) => string][] = [
  ["cause", (cause) => `Prompts: ${meaningOf(cause)}`],
  ["covers", describeCovers],
  ["rule", meaningOf],
  ["layer", (layer) => `Decided by: ${describeLayer(layer)}`],
  ["tool", (tool) => `Tool ${tool}`],
  ["session", (session) => `Session ${session}`],
  ["since", (since) => `From ${timeOf(since)}`],
  ["until", (until) => `To ${timeOf(until)}`],
];

export function Activity(): VNode {
  const [filters, search] = useFilters();
  // Words and sessions are counted by reading the whole log. That waits for the list, and is not repeated often.
  const isSlow = Boolean(search.q || search.session);
  const [listed, setListed] = useState<string>();
  const path = withQuery("/api/log/summary", { ...search });
  const mayCount = !isSlow || listed === path;
  const refreshMs = isSlow ? 30_000 : 3000;
  const summary = useKernel<LogSummary>(mayCount ? path : undefined, refreshMs);
  const withEveryCause = mayCount && search.cause ? withQuery("/api/log/summary", { ...search, cause: "" }) : undefined;
  const everyCause = useKernel<LogSummary>(withEveryCause, refreshMs);
  useEffect(checkChainsNow, [JSON.stringify(search)]);
  const count = summary.data?.events;
  return (
    <Page title="Activity" tools={<ChainBadge root={filters.root} />}>
      <div class="overview">
        <DecisionChart summary={summary.data} error={summary.error} since={search.since} until={search.until} />
        <Causes summary={(search.cause ? everyCause : summary).data} chosen={filters.cause} />
        {filters.cause && <Remedies key={filters.cause} cause={filters.cause} search={search} />}
        <ChainProblems root={filters.root} />
      </div>
      <search class="filters">
        <Words q={filters.q ?? ""} />
        <Facets filters={filters} />
        {!filters.covers && (
          <Button icon="undo" onClick={() => filterBy({ covers: "undo" })}>
            Relied on undo
          </Button>
        )}
        {CHIPS.map(([name, describe]) => {
          const text = filters[name] && visibleLine(describe(filters[name]));
          return (
            text && (
              <Button
                key={name}
                icon="cross"
                label={`Remove the filter ${text}`}
                onClick={() => filterBy({ [name]: "" })}
              >
                <span class="chip">{text}</span>
              </Button>
            )
          );
        })}
        <span class="found muted" role="status">
          {count === undefined ? "Counting…" : `${formatCount(count)} ${count === 1 ? "entry" : "entries"}`}
        </span>
      </search>
      <Entries
        search={search}
        onListed={() => setListed(path)}
        onClear={Object.keys(filters).length > 0 ? () => navigate("/activity") : undefined}
      />
    </Page>
  );
}

function Words({ q }: { q: string }): VNode {
  const [typed, setTyped] = useState(q);
  useLayoutEffect(() => setTyped(q), [q]);
  useLayoutEffect(() => {
    if (typed === q) return;
    const timer = setTimeout(() => filterBy({ q: typed }, q && typed ? "replace" : undefined), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed, q]);
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label="Search the log"
        placeholder="Search the log"
        maxLength={1024}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
    </label>
  );
}

function Facets({ filters }: { filters: Filters }): VNode {
  const known = useKernel<LogSummary>("/api/log/summary", 30_000).data?.agents.map(({ agent }) => String(agent)) ?? [];
  const agents = [...new Set([...known, filters.agent ?? []].flat())];
  const select = (name: keyof Filters, label: string, options: readonly (readonly [string, string])[]): VNode => (
    <Select
      label={label}
      value={filters[name] ?? ""}
      options={options}
      onChange={(value) => filterBy({ [name]: value })}
    />
  );
  return (
    <>
      {select("outcome", "Outcome", [
        ["", "All outcomes"],
        ...Object.entries(OUTCOMES).map(([outcome, [word]]) => [outcome, word] as const),
      ])}
      {select("agent", "Agent", [["", "All agents"], ...agents.map((agent) => [agent, visibleLine(agent)] as const)])}
      {select("root", "Project", [["", "All projects"], ...useProjectOptions()])}
      <Select<string>
        label="Time"
        value={filters.hours ?? ""}
        options={PERIODS}
        onChange={(hours) => filterBy({ hours, since: "", until: "" })}
      />
    </>
  );
}
