import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatCount, plural } from "../../../commands/wording.ts";
import { messageOf } from "../../../platform/errors.ts";
import { approveShortly, deny, heldApprovals, type Reach, takeBack } from "../../kernel/answers.ts";
import { dropFromQueue, isWaiting, type Queued, queue } from "../../kernel/queue.ts";
import { useIsLive } from "../../kernel/use-kernel.ts";
import { lastingStorage, remembered, useStore } from "../../store.ts";
import { Segments } from "../../ui/controls.tsx";
import { CHORD, keyLabel, useKeys } from "../../ui/keys.ts";
import { Empty, Page } from "../../ui/layout.tsx";
import { toast } from "../../ui/toast.tsx";
import { AnswerDialog } from "./answer-dialogs.tsx";
import { Recent } from "./recent.tsx";
import { type Choice, offersSession, RequestCard } from "./request-card.tsx";
import { bringIntoView, cardOf, isInView, useSelection } from "./selection.ts";

const MOST_SHOWN = 50;
const LINGER_MS = 2000;
/** A second press within this is a bounce of the first, and no decision. */
const BOUNCE_MS = 700;

const layout = remembered(lastingStorage, "requests", "cards");
const LAYOUTS = [
  ["cards", "Cards"],
  ["compact", "Compact"],
] as const;

/** The oldest that wait, and those among them that are settled but keep their place. */
function shownOf(all: Queued[]): Queued[] {
  let [waiting, settled] = [0, 0];
  return all.filter((request) => (isWaiting(request) ? waiting++ : Math.max(waiting, settled++)) < MOST_SHOWN);
}

/** Clears away settled requests, but never while that could move another under a pointer or a finger. */
function useSweep(list: { current: HTMLElement | null }): void {
  useLayoutEffect(() => dropFromQueue((request) => !isWaiting(request)), []);
  useEffect(() => {
    const timer = setInterval(() => {
      const isAimedAt = list.current?.matches(":hover") || matchMedia("(pointer: coarse)").matches;
      const keepsShown = isAimedAt && queue.value.some(isWaiting);
      const shown = new Set(keepsShown ? shownOf(queue.value) : []);
      dropFromQueue((request) => !shown.has(request) && Date.now() - (request.settledAt ?? Infinity) > LINGER_MS);
    }, 500);
    return () => clearInterval(timer);
  }, [list]);
}

export function Approvals(): VNode {
  const all = useStore(queue);
  const held = useStore(heldApprovals);
  const isCompact = useStore(layout) === "compact";
  const requests = shownOf(all);
  const list = useRef<HTMLDivElement>(null);
  const { selected, select, step } = useSelection(requests);
  const [open, setOpen] = useState<{ choice: Choice; request: Queued }>();
  const broughtBackAt = useRef(0);
  const isLive = useIsLive();
  useSweep(list);

  /** A key never approves a request that is out of sight: it brings it back, to be read. */
  function approveByKey(request: Queued, reach?: Reach): void {
    if (!isInView(request)) {
      bringIntoView(request);
      broughtBackAt.current = Date.now();
      toast("Nothing was approved, as the request was out of sight. Here it is.", "hint");
    } else if (Date.now() - broughtBackAt.current < BOUNCE_MS) broughtBackAt.current = Date.now();
    else approveShortly(request, reach);
  }

  function choose(request: Queued, choice: Choice): void {
    const approve = document.activeElement?.matches("button:focus-visible") ? approveByKey : approveShortly;
    // No button keeps the focus, where a later Space or Enter would press it.
    cardOf(request)?.focus({ preventScroll: true });
    if (choice === "take-back") takeBack(request.key);
    else if (choice === "approve") approve(request);
    else if (choice === "once") approve(request, { kind: "once" });
    else if (choice === "deny") deny(request, {}).catch((error) => toast(messageOf(error), "failure"));
    else setOpen({ choice, request });
  }

  /** A dialog opens for a request that is out of sight or has just ended too, so that it takes what is typed next. */
  const opening = (choice: Choice) => (): boolean => {
    if (!selected) return hint("Select a request first, with J or a click.");
    takeBack(selected.key);
    setOpen({ choice, request: selected });
    return true;
  };

  useKeys({
    j: () => step(1),
    k: () => step(-1),
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
    [CHORD]: () =>
      selected && isWaiting(selected)
        ? isLive && approveByKey(selected)
        : hint("Select a waiting request first, with J or a click."),
    a: () => hint(`No letter approves. Select a request and press ${keyLabel(CHORD)}.`),
    d: opening("note"),
    n: opening("note"),
    "Shift+s": () => selected !== undefined && offersSession(selected) && opening("session")(),
    "Shift+a": opening("always"),
    "Shift+n": opening("never"),
  });

  const waiting = all.filter(isWaiting).length;
  const behind = waiting - requests.filter(isWaiting).length;
  const asked = open && (all.find(({ key }) => key === open.request.key) ?? { ...open.request, settledAt: 0 });
  return (
    <Page
      title="Approvals"
      tools={
        <>
          <span class="muted" role="status">
            {waiting > 0 && `${formatCount(waiting)} waiting`}
          </span>
          <Segments
            label="Layout"
            value={layout.value}
            options={LAYOUTS}
            onChange={(chosen) => {
              layout.value = chosen;
            }}
          />
        </>
      }
    >
      <div class="approvals">
        <div ref={list} class={`requests ${layout.value}`}>
          {requests.map((request) => (
            <RequestCard
              key={request.key}
              request={request}
              held={held.get(request.key)}
              isSelected={request === selected}
              isFolded={isCompact && request !== selected}
              disabled={!isLive}
              onFocus={() => select(request)}
              onChoose={(choice) => choose(request, choice)}
            />
          ))}
          {behind > 0 && <p class="more">{plural(behind, "more request")} behind these</p>}
          {all.length === 0 && !isLive && (
            <Empty icon="clock" title="Waiting for the kernel">
              Requests that it holds will appear as soon as it is back.
            </Empty>
          )}
          {all.length === 0 && isLive && (
            <Empty icon="check" title="Nothing is waiting">
              When an agent needs your approval, in any project, its request appears here.
            </Empty>
          )}
        </div>
        <Recent />
      </div>
      {asked && <AnswerDialog request={asked} choice={open.choice} onClose={() => setOpen(undefined)} />}
    </Page>
  );
}

/** For a key that did nothing. */
function hint(text: string): false {
  toast(text, "hint");
  return false;
}
