import type { VNode } from "preact";
import type { HourOfVerdicts, LogSummary } from "../../../audit/query.ts";
import { formatCount } from "../../../commands/wording.ts";
import { capitalised, DAY, HOUR } from "../../format.ts";
import { Placeholder } from "../../ui/layout.tsx";
import { Code } from "../../ui/text.tsx";
import { binned } from "./bins.ts";

const RISKS = ["allow", "ask", "block"] as const;

const totalOf = ({ allow, ask, block }: HourOfVerdicts): number => allow + ask + block;

export function VerdictChart({
  summary,
  error,
  since,
}: {
  summary?: LogSummary;
  error?: string;
  since?: number;
}): VNode {
  const { width, bins } = binned(summary?.hours ?? [], since, Date.now() / 1000);
  const tallest = Math.max(1, ...bins.map(totalOf));
  const timeOf = ({ ts }: HourOfVerdicts): string =>
    `${DAY.format(ts * 1000)}${width < 86_400 ? ` ${HOUR.format(ts * 1000)}` : ""}`;
  const describe = (bin: HourOfVerdicts): string =>
    `${timeOf(bin)}: ${RISKS.map((risk) => `${formatCount(bin[risk])} ${risk}`).join(", ")}`;
  const middle = bins.length > 4 ? bins[Math.floor(bins.length / 2)] : undefined;
  return (
    <section class="card chart" aria-label="Verdicts over time">
      <div class="heading">
        <h2>Verdicts over time</h2>
        <ul class="legend">
          {summary &&
            RISKS.map((risk) => (
              <li key={risk} class={risk}>
                {capitalised(risk)} <strong>{formatCount(bins.reduce((sum, bin) => sum + bin[risk], 0))}</strong>
              </li>
            ))}
        </ul>
      </div>
      {summary ? (
        <>
          <div
            class="bars"
            role="img"
            aria-label={bins.filter(totalOf).map(describe).join("; ") || "No verdicts in this time"}
          >
            {bins.map((bin) => (
              <div key={bin.ts} title={describe(bin)}>
                {RISKS.map(
                  (risk) =>
                    bin[risk] > 0 && (
                      <i key={risk} class={risk} style={{ height: `${(100 * bin[risk]) / tallest}%` }} />
                    ),
                )}
              </div>
            ))}
          </div>
          <div class="axis" aria-hidden="true">
            <span>{bins[0] && timeOf(bins[0])}</span>
            <span>{middle && timeOf(middle)}</span>
            <span>Now</span>
          </div>
        </>
      ) : (
        <Placeholder error={error} />
      )}
    </section>
  );
}

export function Causes({
  summary,
  chosen,
  onChoose,
}: {
  summary?: LogSummary;
  chosen: string;
  onChoose(rule: string): void;
}): VNode {
  const causes = summary?.prompts.slice(0, 5);
  return (
    <section class="card causes" aria-label="Commonest causes of prompts">
      <div class="heading">
        <h2>Commonest causes of prompts</h2>
      </div>
      {causes?.length === 0 && <p class="muted">Nothing has asked for you in this time.</p>}
      {causes?.map(({ rule, count }) => (
        <button key={rule} type="button" aria-pressed={rule === chosen} onClick={() => onChoose(rule)}>
          <i style={{ width: `${(100 * count) / (causes[0]?.count ?? count)}%` }} />
          <Code>{rule}</Code>
          <span>{formatCount(count)}</span>
        </button>
      ))}
    </section>
  );
}
