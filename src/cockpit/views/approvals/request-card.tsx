import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { describeAsker } from "../../../commands/request-words.ts";
import { capitalised, clipped, formatDuration } from "../../format.ts";
import { type HeldApproval, nameOf } from "../../kernel/answers.ts";
import { withQuery } from "../../kernel/api.ts";
import { isWaiting, type Queued } from "../../kernel/queue.ts";
import { useKernel, useNow } from "../../kernel/use-kernel.ts";
import { Button } from "../../ui/controls.tsx";
import { Icon } from "../../ui/icon.tsx";
import { CHORD } from "../../ui/keys.ts";
import { Code, Text } from "../../ui/text.tsx";
import { Effects } from "../../ui/verdict.tsx";
import { Countdown } from "./held-approvals.tsx";
import { RequestAction, RequestOrigin } from "./request-action.tsx";
import { cardIdOf } from "./selection.ts";

export type Choice = "approve" | "once" | "session" | "take-back" | "deny" | "note" | "always" | "never";

/** Its end says what more a yes covers, so it is given far more room than a row's text. */
const LONGEST_REASON = 8192;
const ASKER_REFRESH_MS = 5000;

interface Props {
  request: Queued;
  held?: HeldApproval;
  isSelected: boolean;
  /** One line, which offers no answer, as it does not show all that would be approved. */
  isFolded: boolean;
  disabled: boolean;
  onFocus(): void;
  onChoose(choice: Choice): void;
}

/** Drawn again only when it changes, not with each new request. So its callbacks must hold no state of their own render. */
export const RequestCard = (props: Props): VNode =>
  useMemo(() => <Card {...props} />, [props.request, props.held, props.isSelected, props.isFolded, props.disabled]);

function Card(props: Props): VNode {
  const { request, held, isSelected, isFolded, onFocus } = props;
  const { reason, verdict } = request;
  return (
    <article
      id={cardIdOf(request)}
      class={`request ${isWaiting(request) ? "" : "settled"} ${isFolded ? "folded" : ""}`}
      aria-label={capitalised(nameOf(request))}
      aria-current={isSelected || undefined}
      tabIndex={isFolded ? 0 : -1}
      onFocusIn={onFocus}
    >
      <header>
        <RequestOrigin request={request} />
        {isFolded && <Code>{clipped(request.text)}</Code>}
        {isFolded && !isWaiting(request) && <Ending request={request} />}
        {isWaiting(request) && (isFolded && held ? <Countdown held={held} /> : <TimeLeft until={request.expiresAt} />)}
      </header>
      {!isFolded && (
        <>
          <RequestAction request={request} />
          {reason !== verdict.findings[0]?.reason && (
            <p>
              <Text>{capitalised(reason.slice(0, LONGEST_REASON))}</Text>
            </p>
          )}
          <Effects verdict={verdict} root={request.root} text={request.text} limit={3} />
          <AskerNote request={request} />
          <Answers {...props} />
        </>
      )}
    </article>
  );
}

/** It keeps its line whatever it says, so that no button moves under the pointer. */
function AskerNote({ request }: { request: Queued }): VNode | null {
  const path = withQuery(`/api/approvals/${request.id}/asker`, { root: request.project });
  const { data } = useKernel<Pick<Queued, "asker">>(path, ASKER_REFRESH_MS);
  if (request.session === undefined) return null;
  const note = describeAsker({ ...request, ...data });
  return (
    <p class="asker muted" title={note}>
      <Text>{note ?? ""}</Text>
    </p>
  );
}

/** A plain yes to the sandbox already holds for the session. */
export const offersSession = ({ sessionKey, layer }: Queued): boolean =>
  sessionKey !== undefined && layer !== "sandbox";

/** The buttons keep their room when they are gone, so that an answer moves no other card. */
function Answers({ request, held, isSelected, disabled, onChoose }: Props): VNode {
  const isOpen = isWaiting(request) && !held;
  const button = (choice: Choice, text: string, shortcut?: string, look?: "primary" | "quiet"): VNode => (
    <Button look={look} shortcut={shortcut} disabled={disabled || !isOpen} onClick={() => onChoose(choice)}>
      {text}
    </Button>
  );
  return (
    <footer class={isOpen ? "" : "answered"}>
      {button("approve", "Approve", CHORD, isSelected ? "primary" : undefined)}
      {button("deny", "Deny")}
      {request.grants && request.layer !== "sandbox" && button("once", "Approve just once", undefined, "quiet")}
      {button("note", "Deny with a note…", "D", "quiet")}
      <div class="others">
        {offersSession(request) && button("session", "This session…", "Shift+S", "quiet")}
        {button("always", "Always…", "Shift+A", "quiet")}
        {button("never", "Never…", "Shift+N", "quiet")}
      </div>
      {!isOpen && (
        <div class="instead">
          {held && isWaiting(request) ? <Countdown held={held} /> : <Ending request={request} />}
          {held?.timer !== undefined && isWaiting(request) && (
            <Button shortcut="Escape" onClick={() => onChoose("take-back")}>
              Take back
            </Button>
          )}
        </div>
      )}
    </footer>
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

export function endingOf({ status, answer }: Queued): string {
  if (answer?.byPolicy) return status === "approved" ? "Allowed by a new rule" : "Refused by a change of the policy";
  if (answer) return `${capitalised(status)} by the ${answer.by}`;
  return status === "expired" ? "Expired" : "No longer waiting";
}

function Ending({ request }: { request: Queued }): VNode {
  const tone = request.status === "approved" ? "allow" : request.status === "denied" ? "block" : "plain";
  return (
    <p class={`outcome ${tone}`}>
      <Icon name={tone === "plain" ? "clock" : tone} />
      {endingOf(request)}
    </p>
  );
}
