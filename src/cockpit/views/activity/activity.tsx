import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { LogSummary, ProjectChain } from "../../../audit/query.ts";
import { plural } from "../../../commands/wording.ts";
import type { Risk } from "../../../core/verdict.ts";
import { visibleLine } from "../../../platform/visible.ts";
import { withQuery } from "../../kernel/api.ts";
import { useKernel } from "../../kernel/use-kernel.ts";
import type { Search } from "../../kernel/use-log.ts";
import { Button, Select } from "../../ui/controls.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Badge, Page, Problem, useProjectOptions } from "../../ui/layout.tsx";
import { Causes, VerdictChart } from "./charts.tsx";
import { Entries } from "./entries.tsx";

const TYPING_MS = 120;
const PERIODS = [
  ["", "All time"],
  ["1", "Last hour"],
  ["24", "Last 24 hours"],
  ["168", "Last 7 days"],
  ["720", "Last 30 days"],
] as const;
const VERDICTS = [
  ["", "All verdicts"],
  ["allow", "Allow"],
  ["ask", "Ask"],
  ["block", "Block"],
] as const;
const NO_FILTER = { q: "", risk: "" as Risk | "", agent: "", root: "", rule: "", hours: "" };

export function Activity(): VNode {
  const [filter, setFilter] = useState(NO_FILTER);
  const [typed, setTyped] = useState("");
  const change = (part: Partial<typeof filter>): void => setFilter((before) => ({ ...before, ...part }));
  useEffect(() => {
    const timer = setTimeout(() => setFilter((before) => ({ ...before, q: typed.trim() })), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  const { hours, ...facets } = filter;
  const since = useMemo(() => (hours ? Math.floor(Date.now() / 1000) - Number(hours) * 3600 : undefined), [hours]);
  const search: Search = Object.fromEntries(Object.entries({ ...facets, since }).filter(([, value]) => value));
  const summary = useKernel<LogSummary>(
    withQuery("/api/log/summary", { root: filter.root, agent: filter.agent, since }),
    5000,
  );
  const everyAgent = useKernel<LogSummary>("/api/log/summary", 30_000).data?.agents ?? [];
  const chains = useKernel<ProjectChain[]>(withQuery("/api/log/verify", { root: filter.root }), 60_000);
  const agents = everyAgent.map(({ agent }) => [agent, visibleLine(String(agent))] as const);
  const clear = (): void => {
    setTyped("");
    setFilter(NO_FILTER);
  };

  return (
    <Page title="Activity" tools={<ChainState chains={chains.data} error={chains.error} />}>
      <div class="overview">
        <VerdictChart summary={summary.data} error={summary.error} since={since} />
        <Causes
          summary={summary.data}
          chosen={filter.rule}
          onChoose={(rule) => change({ rule: rule === filter.rule ? "" : rule })}
        />
        {chains.data?.map(
          (chain) => !chain.intact && <Problem key={chain.project}>{`${chain.project}: ${chain.problem}`}</Problem>,
        )}
      </div>
      <search class="filters">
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
        {filter.rule && (
          <Button icon="cross" label={`Remove the filter ${filter.rule}`} onClick={() => change({ rule: "" })}>
            {filter.rule}
          </Button>
        )}
        <Select label="Verdict" value={filter.risk} options={VERDICTS} onChange={(risk) => change({ risk })} />
        <Select
          label="Agent"
          value={filter.agent}
          options={[["", "All agents"], ...agents]}
          onChange={(agent) => change({ agent })}
        />
        <Select
          label="Project"
          value={filter.root}
          options={[["", "All projects"], ...useProjectOptions()]}
          onChange={(root) => change({ root })}
        />
        <Select<string> label="Time" value={hours} options={PERIODS} onChange={(chosen) => change({ hours: chosen })} />
      </search>
      <Entries search={search} onClear={clear} />
    </Page>
  );
}

function ChainState({ chains, error }: { chains?: ProjectChain[]; error?: string }): VNode {
  if (!chains) return <Badge tone="plain">{error ? "Chain not checked" : "Checking the chain…"}</Badge>;
  const events = chains.reduce((sum, chain) => sum + (chain.intact ? chain.events : 0), 0);
  const isIntact = chains.every((chain) => chain.intact);
  return (
    <Badge tone={isIntact ? "allow" : "block"}>
      <Icon name="link" />
      {isIntact ? `Chain intact · ${plural(events, "event")}` : "Chain broken"}
    </Badge>
  );
}
