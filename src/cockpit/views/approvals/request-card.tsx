import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { capitalised, clipped, formatDuration } from "../../format.ts";
import { isWaiting, type Queued } from "../../kernel/queue.ts";
import { useNow } from "../../kernel/use-kernel.ts";
import { Button } from "../../ui/controls.tsx";
import { marksOf } from "../../ui/excerpt.ts";
import { Icon } from "../../ui/icon.tsx";
import { ProjectName } from "../../ui/layout.tsx";
import { Code, Command, Text } from "../../ui/text.tsx";
import { Effects } from "../../ui/verdict.tsx";

export type Choice = "approve" | "deny" | "note" | "always" | "never";

interface Props {
  request: Queued;
  isCurrent: boolean;
  disabled: boolean;
  onFocus(): void;
  onChoose(choice: Choice): void;
}

export const RequestCommand = ({ request }: { request: Queued }): VNode => (
  <Command text={request.text} marks={marksOf(request.verdict)} tone="ask" />
);

/** Drawn again only when it changes, not with each arrival. So its callbacks must hold no state of their own render. */
export const RequestCard = (props: Props): VNode =>
  useMemo(() => <Card {...props} />, [props.request, props.isCurrent, props.disabled]);

function Card({ request, isCurrent, disabled, onFocus, onChoose }: Props): VNode {
  const { id, agent = "An agent", project, cwd, reason, verdict } = request;
  const button = (choice: Choice, text: string, shortcut: string, look?: "primary" | "quiet"): VNode => (
    <Button look={look} shortcut={shortcut} disabled={disabled || !isWaiting(request)} onClick={() => onChoose(choice)}>
      {text}
    </Button>
  );
  return (
    <article
      class={`request ${isWaiting(request) ? "" : "settled"}`}
      aria-label={`Request ${id}`}
      aria-current={isCurrent || undefined}
      tabIndex={-1}
      onFocusIn={onFocus}
    >
      <header>
        <strong>
          <Text>{agent}</Text>
        </strong>
        <span class="muted">in</span>
        <ProjectName root={project} />
        <span class="folder muted">
          {cwd !== project && <Code>{cwd.startsWith(`${project}/`) ? cwd.slice(project.length) : cwd}</Code>}
        </span>
        {isWaiting(request) && <TimeLeft until={request.expiresAt} />}
      </header>
      <RequestCommand request={request} />
      {reason !== verdict.findings[0]?.reason && (
        <p>
          <Text>{capitalised(clipped(reason))}</Text>
        </p>
      )}
      {request.detail && <Command text={request.detail.fields.map((field) => field.value).join("\n")} marks={[]} />}
      <Effects verdict={verdict} root={request.root} limit={3} />
      <footer>
        {button("approve", "Approve", "A", isCurrent ? "primary" : undefined)}
        {button("deny", "Deny", "D")}
        {button("note", "Deny with a note…", "N", "quiet")}
        {button("always", "Always…", "Shift+A", "quiet")}
        {button("never", "Never…", "Shift+N", "quiet")}
        {!isWaiting(request) && <Outcome request={request} />}
      </footer>
    </article>
  );
}

function TimeLeft({ until }: { until: number }): VNode {
  const left = until - useNow(1000);
  return (
    <span class={`time-left ${left < 60_000 ? "ask" : "plain"}`}>
      <Icon name="clock" />
      {formatDuration(left)} left
    </span>
  );
}

function Outcome({ request: { status, answer } }: { request: Queued }): VNode {
  const tone = status === "approved" ? "allow" : status === "denied" ? "block" : "plain";
  return (
    <p class={`outcome ${tone}`}>
      <Icon name={tone === "plain" ? "clock" : tone} />
      {answer ? `${capitalised(status)} by the ${answer.by}` : status === "expired" ? "Expired" : "No longer waiting"}
    </p>
  );
}
