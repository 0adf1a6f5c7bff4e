import { useState } from "preact/hooks";
import { isWaiting, type Queued } from "../../kernel/queue.ts";

export interface Selection {
  /** The request that keys act on. Only the person selects one: it never passes to a neighbour by itself. */
  selected?: Queued;
  select(request: Queued): void;
  /** Moves to the next or the previous one that waits, also from one that has left the list. */
  step(direction: 1 | -1): void;
}

export const cardIdOf = ({ order }: Queued): string => `request-${order}`;

export const cardOf = (request: Queued): HTMLElement | null => document.getElementById(cardIdOf(request));

export function bringIntoView(request: Queued): void {
  const card = cardOf(request);
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

/** All of the card, or of a tall one enough to fill half the window. */
export function isInView(request: Queued): boolean {
  const card = cardOf(request)?.getBoundingClientRect();
  const frame = cardOf(request)?.closest(".scroller")?.getBoundingClientRect();
  if (!card || !frame) return false;
  const seen = Math.min(card.bottom, frame.bottom) - Math.max(card.top, frame.top);
  return seen + 1 >= Math.min(card.height, frame.height / 2);
}

export function useSelection(requests: Queued[]): Selection {
  const [order, setOrder] = useState<number>();
  const selected = requests.find((request) => request.order === order);
  return {
    selected,
    select: (request) => setOrder(request.order),
    step(direction) {
      const waiting = requests.filter(isWaiting);
      const next =
        direction > 0
          ? waiting.find((request) => request.order > (order ?? 0))
          : waiting.findLast((request) => request.order < (order ?? 0));
      const target = next ?? (selected && isWaiting(selected) ? selected : waiting.at(direction > 0 ? -1 : 0));
      if (!target) return;
      bringIntoView(target);
      // In the compact list, it is only now about to unfold.
      requestAnimationFrame(() => cardOf(target)?.scrollIntoView({ block: "nearest" }));
    },
  };
}
