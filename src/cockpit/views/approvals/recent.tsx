import type { VNode } from "preact";
import type { ProjectEntry } from "../../../audit/query.ts";
import { clipped, formatAgo } from "../../format.ts";
import { useNow } from "../../kernel/use-kernel.ts";
import { keyOfEntry, useLog } from "../../kernel/use-log.ts";
import { followLink } from "../../navigation.ts";
import { Icon } from "../../ui/icon.tsx";
import { Contained, Placeholder, ProjectName } from "../../ui/layout.tsx";
import { Code, Text } from "../../ui/text.tsx";
import { badgeOf } from "../activity/words.ts";
import { ForgedMark } from "../chains.tsx";

/** What the gate has just decided, beside the queue. */
export function Recent(): VNode {
  const { entries, error } = useLog({ kind: "gate", without: "repeated" }, 14);
  useNow(10_000);
  return (
    <section class="recent" aria-label="Latest at the gate">
      <div class="heading">
        <h2>Latest at the gate</h2>
        <a class="link" href="/activity" onClick={followLink}>
          See all
        </a>
      </div>
      {!entries && <Placeholder error={error} />}
      {entries?.length === 0 && (
        <p class="muted">
          No agent has called yet. <code>vanta install</code> connects the ones on this machine.
        </p>
      )}
      <ul>
        {entries?.map((entry) => (
          <Contained key={keyOfEntry(entry)}>
            <Row entry={entry} />
          </Contained>
        ))}
      </ul>
    </section>
  );
}

function Row({ entry }: { entry: ProjectEntry }): VNode {
  const [word, tone] = badgeOf(entry);
  return (
    <li class={tone}>
      <Icon name={tone === "plain" ? "dot" : tone} />
      <Code>{clipped(entry.event)}</Code>
      <small>
        <ForgedMark entry={entry} /> {word} · {entry.agent && <Text>{`${entry.agent} · `}</Text>}
        <ProjectName root={entry.project} /> · {formatAgo(entry.ts * 1000)}
      </small>
    </li>
  );
}
