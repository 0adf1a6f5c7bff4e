// One entry of the log: a row that opens to its explanation.

import type { VNode } from "preact";
import type { ProjectEntry } from "../../../audit/query.ts";
import type { Layer } from "../../../core/permissions/decision.ts";
import { CLOCK, capitalised, clipped, DATE_AND_TIME, DAY, HOUR } from "../../format.ts";
import { describePolicyRule } from "../../kernel/policy-rules.ts";
import { chosenProject } from "../../kernel/session.ts";
import { navigate } from "../../navigation.ts";
import { Button } from "../../ui/controls.tsx";
import { Badge, Facts, ProjectName, type Tone } from "../../ui/layout.tsx";
import { Code, Command, Text } from "../../ui/text.tsx";
import { LAYERS } from "../../ui/verdict.tsx";
import { draft } from "../try.tsx";

export function outcomeOf({ kind, risk, decision, layer, reason }: ProjectEntry): [word: string, tone: Tone] {
  if (kind === "approval" && reason === "expired") return ["Expired", "plain"];
  if (decision === "allow") return [kind === "approval" || layer === "person" ? "Approved" : "Allowed", "allow"];
  if (decision === "ask") return ["Asked", "ask"];
  if (decision === "deny") return [risk === "block" ? "Blocked" : "Denied", "block"];
  return risk ? [capitalised(risk), risk] : [capitalised(kind), "plain"];
}

function timeOf(ms: number): string {
  const isToday = new Date(ms).toDateString() === new Date().toDateString();
  return isToday ? CLOCK.format(ms) : `${DAY.format(ms)} ${HOUR.format(ms)}`;
}

export function Entry({ entry, isOpen, onToggle }: { entry: ProjectEntry; isOpen: boolean; onToggle(): void }): VNode {
  const [word, tone] = outcomeOf(entry);
  return (
    <li class="entry">
      <button type="button" aria-expanded={isOpen} onClick={onToggle}>
        <time>{timeOf(entry.ts * 1000)}</time>
        <Badge tone={tone}>{word}</Badge>
        <span class={`what ${entry.risk ?? ""}`}>
          {entry.risk ? <Code mark={entry.span}>{clipped(entry.event)}</Code> : <Text>{clipped(entry.event)}</Text>}
        </span>
        <span class="who">
          <Text>{entry.agent ?? ""}</Text>
        </span>
        <ProjectName root={entry.project} />
      </button>
      {isOpen && <Explanation entry={entry} />}
    </li>
  );
}

function Explanation({ entry }: { entry: ProjectEntry }): VNode {
  const { event, risk, rule, layer, by, kind, project } = entry;
  const decider = by ? capitalised(by) : (LAYERS[layer as Layer] ?? layer ?? (risk && LAYERS.kernel));
  const tryAgain = (): void => {
    draft.value = event;
    chosenProject.value = project;
    navigate("/try");
  };
  return (
    <div class="explanation">
      <Command text={event} marks={entry.span ? [entry.span] : []} tone={risk} />
      <Facts
        facts={{
          Why: entry.reason && capitalised(entry.reason),
          [risk ? "Decided by" : "By"]: decider,
          Verdict: risk && `${capitalised(risk)}${kind === "assess" ? " (only assessed, not gated)" : ""}`,
          Rule: describePolicyRule(rule),
          Request: entry.approval && String(entry.approval),
          Agent: entry.agent,
          Session: entry.session,
          Tool: entry.tool,
          Folder: entry.cwd ?? project,
          Time: DATE_AND_TIME.format(entry.ts * 1000),
          Entry: `${entry.seq}, link ${entry.h.slice(0, 12)}${entry.inherited ? ", imported from an older log" : ""}`,
        }}
      />
      {risk && (
        <Button icon="prompt" onClick={tryAgain}>
          Try it against today's policy
        </Button>
      )}
    </div>
  );
}
