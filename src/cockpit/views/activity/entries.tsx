import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatCount } from "../../../commands/wording.ts";
import { keyOfEntry, type Search, useLog } from "../../kernel/use-log.ts";
import { Button } from "../../ui/controls.tsx";
import { useKeys } from "../../ui/keys.ts";
import { Contained, Empty, Placeholder } from "../../ui/layout.tsx";
import { Entry } from "./entry.tsx";

const PAGE = 100;
/** A pointer that has lain still for longer than this is not aiming at a row. */
const AIMING_MS = 3000;

interface Props {
  search: Search;
  /** Called when a search has found its page of entries. */
  onListed(): void;
  /** Absent when there is no filter to clear. */
  onClear?: () => void;
}

export function Entries({ search, onListed, onClear }: Props): VNode {
  const list = useRef<HTMLOListElement>(null);
  const pointedAt = useRef(0);
  const [open, setOpen] = useState<string>();

  function isBeingRead(): boolean {
    if (!list.current) return false;
    const isAimedAt = list.current.matches(":hover") && Date.now() - pointedAt.current < AIMING_MS;
    return (
      isAimedAt || list.current.matches(":has([aria-expanded=true])") || list.current.getBoundingClientRect().top < 0
    );
  }

  function showNewest(): void {
    setOpen(undefined);
    list.current?.closest(".scroller")?.scrollTo(0, 0);
  }

  function step(by: number): void {
    const rows = [...(list.current?.querySelectorAll<HTMLElement>("[aria-expanded]") ?? [])];
    rows[rows.findIndex((row) => row.closest("li")?.contains(document.activeElement)) + by]?.focus();
  }

  useKeys({ j: () => step(1), k: () => step(-1) });
  const { entries, searching, error, held, showOlder } = useLog(search, PAGE, isBeingRead);
  useLayoutEffect(() => {
    if (!searching) onListed();
  }, [searching, entries]);
  if (error || !entries)
    return (
      <div class="column">
        <Placeholder error={error} />
      </div>
    );
  if (entries.length === 0 && !searching) {
    return onClear ? (
      <Empty icon="search" title="Nothing matches">
        <Button onClick={onClear}>Clear the filters</Button>
      </Empty>
    ) : (
      <Empty icon="pulse" title="The log is empty">
        Each action that an agent brings to the gate is recorded here, with who or what decided.
      </Empty>
    );
  }
  return (
    <>
      <div class="held">
        {held > 0 && !searching && (
          <button type="button" onClick={showNewest}>
            Show {formatCount(held)} new
          </button>
        )}
      </div>
      <ol
        ref={list}
        class="entries"
        aria-label="Log"
        aria-busy={searching}
        onPointerMove={() => {
          pointedAt.current = Date.now();
        }}
      >
        {entries.map((entry) => {
          const key = keyOfEntry(entry);
          return (
            <Contained key={key}>
              <Entry entry={entry} isOpen={key === open} onToggle={() => setOpen(key === open ? undefined : key)} />
            </Contained>
          );
        })}
      </ol>
      <p class="more">
        {searching ? "Searching…" : showOlder ? <Button onClick={showOlder}>Show older</Button> : "No older entries"}
      </p>
    </>
  );
}
