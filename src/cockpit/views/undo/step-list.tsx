// The steps of a project, each turn with its actions below it.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { formatCount, plural } from "../../../commands/wording.ts";
import type { UndoStep } from "../../../undo/protocol.ts";
import { capitalised, clipped, formatAgo } from "../../format.ts";
import { withQuery } from "../../kernel/api.ts";
import { useKernel } from "../../kernel/use-kernel.ts";
import { Button } from "../../ui/controls.tsx";
import { Badge } from "../../ui/layout.tsx";
import { Code, Text } from "../../ui/text.tsx";
import type { Subject } from "./restore-dialog.tsx";

const PAGE = 50;
const ACTIONS_AT_FIRST = 5;
/** Older turns start folded. */
const OPEN_TURNS = 3;

interface StepPage {
  steps?: UndoStep[];
  error?: string;
  /** Absent when all are shown. */
  showMore?(): void;
  reload(): void;
}

export function useSteps(root: string, query: { top: 1 } | { turn: number }, atFirst = PAGE): StepPage {
  const [count, setCount] = useState(atFirst);
  const { data, error, reload } = useKernel<UndoStep[]>(withQuery("/api/undo", { root, ...query, limit: count + 1 }));
  // The rows stay while a longer list is on its way.
  const last = useRef<UndoStep[]>(undefined);
  last.current = data ?? last.current;
  const hasMore = !data || data.length > count;
  return {
    steps: last.current?.slice(0, count),
    error,
    reload,
    showMore: hasMore ? () => setCount(count + PAGE) : undefined,
  };
}

interface ListProps {
  root: string;
  /** Goes up with each restore. */
  revision: number;
  onChoose(subject: Subject): void;
}

export function StepList({ page: { steps = [], showMore }, ...props }: ListProps & { page: StepPage }): VNode {
  const open = steps.filter(({ kind }) => kind === "turn").slice(0, OPEN_TURNS);
  return (
    <ul class="card steps">
      {steps.map((step) => (
        <li key={step.id}>
          {step.kind === "turn" ? (
            <Turn turn={step} startsOpen={open.includes(step)} {...props} />
          ) : (
            <StepRow step={step} onChoose={props.onChoose} />
          )}
        </li>
      ))}
      {showMore && (
        <li class="older">
          <Button onClick={showMore}>Show older steps</Button>
        </li>
      )}
    </ul>
  );
}

function Turn({ turn, startsOpen, ...props }: ListProps & { turn: UndoStep; startsOpen: boolean }): VNode {
  const [isOpen, setIsOpen] = useState(startsOpen);
  const toggle = (
    <button
      type="button"
      class="disclosure"
      aria-expanded={isOpen}
      aria-label={`Actions of turn ${turn.id}`}
      onClick={() => setIsOpen(!isOpen)}
    />
  );
  return (
    <>
      <StepRow step={turn} toggle={turn.actions ? toggle : undefined} onChoose={props.onChoose} />
      {isOpen && <Actions turn={turn} {...props} />}
    </>
  );
}

function Actions({ turn, root, revision, onChoose }: ListProps & { turn: UndoStep }): VNode {
  const { steps = [], showMore, reload } = useSteps(root, { turn: turn.id }, ACTIONS_AT_FIRST);
  useEffect(() => (revision > 0 ? reload() : undefined), [revision]);
  const hidden = (turn.actions ?? 0) - steps.length;
  return (
    <ul class="actions">
      {steps.map((step) => (
        <li key={step.id}>
          <StepRow step={step} onChoose={onChoose} />
        </li>
      ))}
      {showMore && steps.length > 0 && hidden > 0 && (
        <li class="older">
          <Button look="quiet" onClick={showMore}>
            Show earlier actions ({formatCount(hidden)})
          </Button>
        </li>
      )}
    </ul>
  );
}

function StepRow({ step, toggle, onChoose }: { step: UndoStep; toggle?: VNode } & Pick<ListProps, "onChoose">): VNode {
  const { id, kind, at, text, agent, turn, actions, count, paths, undone, undoneBy, partly, isRedo, gap } = step;
  const more = count > paths.length ? ` and ${formatCount(count - paths.length)} more` : "";
  const details = [
    formatAgo(at),
    turn === undefined && agent,
    actions && plural(actions, "action"),
    paths.join(", ") + more,
  ];
  const isUndo = kind === "undo" && !isRedo;
  const button = (verb: Subject["verb"], stepId: number): VNode => (
    <Button label={`${verb} step ${id}`} onClick={() => onChoose({ id: stepId, verb, step })}>
      {verb}…
    </Button>
  );
  return (
    <div class={`step-row of-${kind}`}>
      {turn === undefined && (toggle ?? <span class="disclosure" />)}
      {turn === undefined && <Badge tone="plain">{isRedo ? "Redo" : capitalised(kind)}</Badge>}
      <span class={`grow ${undone ? "muted" : ""}`}>
        {kind === "action" ? <Code>{clipped(text)}</Code> : <Text>{clipped(text) || "A prompt without text"}</Text>}
        <small>
          <Text>{details.filter(Boolean).join(" · ")}</Text>
        </small>
        {gap && (
          <small class="gap ask">
            <Text>{capitalised(gap)}</Text>
          </small>
        )}
      </span>
      {undone && <span class="muted">{isUndo ? "Redone" : partly ? "Partly undone" : "Undone"}</span>}
      {(!undone || partly) && button(isUndo ? "Redo" : "Undo", id)}
      {kind !== "undo" && undoneBy !== undefined && button("Redo", undoneBy)}
    </div>
  );
}
