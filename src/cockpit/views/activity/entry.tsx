// One entry of the log: a row that opens to its explanation. A click on a value filters by it.

import type { ComponentChildren, VNode } from "preact";
import { GAP } from "../../../audit/logged-call.ts";
import { outcomeOf } from "../../../audit/match.ts";
import type { ProjectEntry } from "../../../audit/query.ts";
import { CLOCK, capitalised, clipped, DATE_AND_TIME, DAY, HOUR } from "../../format.ts";
import { describePolicyRule } from "../../kernel/policy-rules.ts";
import { chosenProject } from "../../kernel/session.ts";
import { navigate } from "../../navigation.ts";
import { Button } from "../../ui/controls.tsx";
import { Badge, Facts, ProjectName } from "../../ui/layout.tsx";
import { Code, Command, Text } from "../../ui/text.tsx";
import { describeLayer } from "../../ui/verdict.tsx";
import { ForgedMark } from "../chains.tsx";
import { draft } from "../try.tsx";
import { type Filters, filterBy } from "./filters.ts";
import { badgeOf, describeCovers } from "./words.ts";

function timeOf(ms: number): string {
  const isToday = new Date(ms).toDateString() === new Date().toDateString();
  return isToday ? CLOCK.format(ms) : `${DAY.format(ms)} ${HOUR.format(ms)}`;
}

const Value = ({ filter, children }: { filter: Filters; children: ComponentChildren }): VNode => (
  <button type="button" class="value" title="Show only entries with this" onClick={() => filterBy(filter)}>
    {typeof children === "string" ? <Text>{children}</Text> : children}
  </button>
);

export function Entry({ entry, isOpen, onToggle }: { entry: ProjectEntry; isOpen: boolean; onToggle(): void }): VNode {
  const { event, risk, agent, project } = entry;
  const [word, tone] = badgeOf(entry);
  const outcome = outcomeOf(entry);
  const badge = <Badge tone={tone}>{word}</Badge>;
  return (
    <li class="entry">
      <div class="row">
        <time>{timeOf(entry.ts * 1000)}</time>
        <span>{outcome ? <Value filter={{ outcome }}>{badge}</Value> : badge}</span>
        <button type="button" class={`what ${risk ?? ""}`} aria-expanded={isOpen} onClick={onToggle}>
          <ForgedMark entry={entry} />
          {risk ? <Code mark={entry.span}>{clipped(event)}</Code> : <Text>{clipped(event)}</Text>}
        </button>
        <span>
          {agent && (
            <Value filter={{ agent }}>
              <Text>{agent}</Text>
            </Value>
          )}
        </span>
        <span>
          <Value filter={{ root: project }}>
            <ProjectName root={project} />
          </Value>
        </span>
      </div>
      {isOpen && <Explanation entry={entry} />}
    </li>
  );
}

function Explanation({ entry }: { entry: ProjectEntry }): VNode {
  const { event, risk, rule, layer, by, kind, project, agent, session, tool, contained, covers } = entry;
  const policyRule = describePolicyRule(rule);
  const decider = layer ? <Value filter={{ layer }}>{describeLayer(layer)}</Value> : risk && describeLayer("kernel");
  return (
    <div class="explanation">
      <Command text={event} marks={entry.span ? [entry.span] : []} tone={risk} />
      <Facts
        facts={{
          Why: entry.reason && capitalised(entry.reason),
          [risk ? "Decided by" : "By"]: by ? capitalised(by) : decider,
          Verdict: risk && `${capitalised(risk)}${kind === "assess" ? " (only assessed, not gated)" : ""}`,
          Rule: policyRule && <Value filter={{ rule }}>{policyRule}</Value>,
          "Auto mode": covers && (
            <Value filter={{ covers: covers.replaceAll(" ", ",") }}>{describeCovers(covers)}</Value>
          ),
          Sandbox: contained !== undefined && (contained ? "Sandboxed" : "Not sandboxed"),
          Request: entry.approval && String(entry.approval),
          Agent: agent && <Value filter={{ agent }}>{agent}</Value>,
          Session: session && <Value filter={{ session }}>{session}</Value>,
          Tool: tool && <Value filter={{ tool }}>{tool}</Value>,
          Folder: entry.cwd ?? project,
          Time: DATE_AND_TIME.format(entry.ts * 1000),
          Entry: `${entry.seq}, link ${entry.h.slice(0, 12)}${entry.inherited ? ", imported from an older log" : ""}`,
        }}
      />
      {/* The entry of an answer does not say in which folder the action was. */}
      {risk && kind !== "approval" && <TryAgain entry={entry} />}
    </div>
  );
}

function TryAgain({ entry: { event, tool, cwd, project } }: { entry: ProjectEntry }): VNode {
  if (GAP.test(event)) {
    return (
      <p class="muted">The log holds this with parts masked or left out, so it cannot be tried again as it was.</p>
    );
  }
  const tryAgain = (): void => {
    draft.value = { text: event, tool, folder: cwd ?? "" };
    chosenProject.value = project;
    navigate("/try");
  };
  return (
    <Button icon="prompt" onClick={tryAgain}>
      Try it against today's policy
    </Button>
  );
}
