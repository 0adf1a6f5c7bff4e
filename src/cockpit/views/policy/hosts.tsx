import type { VNode } from "preact";
import type { HostStatus } from "../../../hosts/status.ts";
import { capitalised, formatAgo } from "../../format.ts";
import { withQuery } from "../../kernel/api.ts";
import { useKernel } from "../../kernel/use-kernel.ts";
import { Badge, Placeholder, Section, type Tone } from "../../ui/layout.tsx";
import { Text } from "../../ui/text.tsx";

const STATES: Record<HostStatus["state"], [word: string, tone: Tone]> = {
  absent: ["Not found", "plain"],
  unguarded: ["Not guarded", "ask"],
  waiting: ["Not live yet", "ask"],
  live: ["Live", "allow"],
  broken: ["Not guarded", "block"],
};

/** What `vanta doctor` says of each host, in this project. */
export function Hosts({ root }: { root: string }): VNode {
  const { data: hosts, error } = useKernel<HostStatus[]>(withQuery("/api/hosts", { root }));
  return (
    <Section title="Hosts" hint="The agents on this machine that bring their actions to the gate.">
      {hosts ? (
        <ul class="card rows">
          {hosts.map((host) => (
            <HostRow key={host.name} host={host} />
          ))}
        </ul>
      ) : (
        <Placeholder error={error} />
      )}
    </Section>
  );
}

function HostRow({
  host: { title, state, detail, remedy, lastHeard, installedIn, contained },
}: {
  host: HostStatus;
}): VNode {
  const [word, tone] = STATES[state];
  return (
    <li>
      <span class="grow">
        {title}
        <small>
          <Text>{capitalised(detail)}</Text>
          {lastHeard !== null && ` · last called ${formatAgo(lastHeard)}`}
        </small>
        {remedy && (
          <small>
            What to do: <Text>{remedy}</Text>
          </small>
        )}
      </span>
      {installedIn && <Badge tone="plain">{contained ? "Contained" : "Not contained"}</Badge>}
      <Badge tone={tone}>{word}</Badge>
    </li>
  );
}
