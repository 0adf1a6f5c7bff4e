import type { VNode } from "preact";
import type { Decisions, LogSummary } from "../../../audit/query.ts";
import { formatCount } from "../../../commands/wording.ts";
import { DAY, HOUR } from "../../format.ts";
import { Placeholder } from "../../ui/layout.tsx";
import { Text } from "../../ui/text.tsx";
import { binned, scaleFor } from "./bins.ts";
import { filterBy } from "./filters.ts";
import { meaningOf, OUTCOMES } from "./words.ts";

const COLUMNS = [
  ["allow", "allowed"],
  ["ask", "asked"],
  ["block", "refused"],
] as const;

const totalOf = ({ allow, ask, block }: Decisions): number => allow + ask + block;

interface ChartProps {
  summary?: LogSummary;
  error?: string;
  since?: number;
  until?: number;
}

export function DecisionChart({ summary, error, since, until }: ChartProps): VNode {
  const { width, bins } = binned(summary ?? { hours: [], minutes: [] }, { since, until }, Date.now() / 1000);
  const top = scaleFor(Math.max(...bins.map(totalOf)));
  const timeOf = (ts: number): string => {
    const isToday = new Date(ts * 1000).toDateString() === new Date().toDateString();
    if (width >= 86_400) return DAY.format(ts * 1000);
    return `${isToday ? "" : `${DAY.format(ts * 1000)} `}${HOUR.format(ts * 1000)}`;
  };
  const describe = (bin: Decisions): string =>
    `${timeOf(bin.ts)}: ${COLUMNS.map(([column, outcome]) => `${formatCount(bin[column])} ${outcome}`).join(", ")}`;
  const [first, middle] = [bins[0], bins.length > 4 ? bins[Math.floor(bins.length / 2)] : undefined];
  return (
    <section class="card chart" aria-label="Decisions over time">
      <div class="heading">
        <h2>Decisions over time</h2>
        <div class="legend">
          {summary &&
            COLUMNS.map(([column, outcome]) => (
              <button key={column} type="button" class={column} onClick={() => filterBy({ outcome })}>
                {OUTCOMES[outcome][0]}{" "}
                <strong>{formatCount(summary.hours.reduce((sum, hour) => sum + hour[column], 0))}</strong>
              </button>
            ))}
        </div>
      </div>
      {summary ? (
        <div class="plot">
          <div class="scale" aria-hidden="true">
            {[top, top / 2, 0].map((count) => (
              <span key={count}>{formatCount(count)}</span>
            ))}
          </div>
          <div class="bars">
            {bins.map((bin) => (
              <button
                key={bin.ts}
                type="button"
                title={describe(bin)}
                disabled={totalOf(bin) === 0}
                onClick={() => filterBy({ hours: "", since: String(bin.ts), until: String(bin.ts + width - 1) })}
              >
                {COLUMNS.map(
                  ([column]) =>
                    bin[column] > 0 && (
                      <i key={column} class={column} style={{ height: `${(100 * bin[column]) / top}%` }} />
                    ),
                )}
              </button>
            ))}
          </div>
          <div class="axis" aria-hidden="true">
            <span>{first && timeOf(first.ts)}</span>
            <span>{middle && timeOf(middle.ts)}</span>
            <span>{until && until * 1000 < Date.now() ? timeOf(until + 1) : "Now"}</span>
          </div>
        </div>
      ) : (
        <Placeholder error={error} />
      )}
    </section>
  );
}

export function Causes({ summary, chosen }: { summary?: LogSummary; chosen?: string }): VNode {
  const causes = summary?.prompts.slice(0, 5);
  return (
    <section class="card causes" aria-label="Commonest causes of prompts">
      <div class="heading">
        <h2>Commonest causes of prompts</h2>
      </div>
      {causes?.length === 0 && <p class="muted">None of these entries is a prompt.</p>}
      {causes?.map(({ rule: cause, count }) => (
        <button
          key={cause}
          type="button"
          title={meaningOf(cause)}
          aria-pressed={cause === chosen}
          onClick={() => filterBy({ cause: cause === chosen ? "" : cause })}
        >
          <i style={{ width: `${(100 * count) / (causes[0]?.count ?? count)}%` }} />
          <Text>{meaningOf(cause)}</Text>
          <span>{formatCount(count)}</span>
        </button>
      ))}
    </section>
  );
}
