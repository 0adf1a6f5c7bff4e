import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { diffLines, verbOfChange } from "../../commands/undo-diff.ts";
import { formatCount, plural } from "../../commands/wording.ts";
import type { UndoChange, UndoPlan, UndoRequest, UndoResult, UndoStep } from "../../undo/protocol.ts";
import { capitalised, clipped, formatAgo } from "../format.ts";
import { withQuery } from "../kernel/api.ts";
import { act, useKernel } from "../kernel/use-kernel.ts";
import { Button, Dialog, Segments } from "../ui/controls.tsx";
import { Badge, Empty, Placeholder, Problem, Rows, Section } from "../ui/layout.tsx";
import { Code, Text } from "../ui/text.tsx";
import { toast } from "../ui/toast.tsx";

export function Undo({ root }: { root: string }): VNode {
  const { data: steps, error, reload } = useKernel<UndoStep[]>(withQuery("/api/undo", { root }));
  const [chosen, setChosen] = useState<UndoStep>();
  const close = (): void => {
    setChosen(undefined);
    reload();
  };
  if (!steps) return <Placeholder error={error} />;
  if (steps.length === 0) {
    return (
      <Empty icon="undo" title="Nothing to undo">
        Before an agent deletes or overwrites a file, Vanta keeps a copy. Those actions appear here.
      </Empty>
    );
  }
  return (
    <Section title="What can be taken back" hint="You see the diff first, and an undo can itself be undone.">
      <Rows>
        {steps.map((step) => (
          <StepRow key={step.id} step={step} onChoose={() => setChosen(step)} />
        ))}
      </Rows>
      {chosen && <Restore root={root} step={chosen} onClose={close} />}
    </Section>
  );
}

function StepRow({ step, onChoose }: { step: UndoStep; onChoose(): void }): VNode {
  const { id, kind, at, text, agent, count, paths, undone, gap } = step;
  const touched = paths.join(", ") + (count > paths.length ? ` and ${formatCount(count - paths.length)} more` : "");
  return (
    <li class="step">
      <Badge tone="plain">{capitalised(kind)}</Badge>
      <span class={`grow ${undone ? "muted" : ""}`}>
        {kind === "action" ? <Code>{clipped(text)}</Code> : <Text>{clipped(text)}</Text>}
        <small>
          <Text>{[formatAgo(at), agent, touched, gap].filter(Boolean).join(" · ")}</Text>
        </small>
      </span>
      {undone ? (
        <span class="muted">Undone</span>
      ) : (
        <Button label={`Undo step ${id}`} onClick={onChoose}>
          Undo…
        </Button>
      )}
    </li>
  );
}

const LATER = [
  ["keep", "Keep it"],
  ["overwrite", "Overwrite it"],
] as const;

function Restore({ root, step, onClose }: { root: string; step: UndoStep; onClose(): void }): VNode {
  const { data: plan, error } = useKernel<UndoPlan>(withQuery(`/api/undo/${step.id}`, { root }), Infinity);
  const [later, setLater] = useState<"keep" | "overwrite">("keep");
  async function restore(): Promise<void> {
    // Later work that the plan did not show stops the restore.
    const request: UndoRequest = { later: plan?.conflicts ? later : "refuse" };
    const result = await act<UndoResult>(withQuery(`/api/undo/${step.id}/restore`, { root }), request);
    onClose();
    if (!result) return;
    const { restored, kept } = result;
    toast(
      `Put back ${plural(restored, "path")}${kept.length > 0 ? `, and left ${formatCount(kept.length)} alone` : ""}`,
    );
  }
  return (
    <Dialog
      wide
      title={`Undo this ${step.kind}?`}
      onClose={onClose}
      confirm={{ text: "Undo", disabled: !plan?.total, run: restore }}
    >
      {!plan && <Placeholder error={error} />}
      {plan?.step.gap && <Problem tone="ask">{capitalised(plan.step.gap)}</Problem>}
      {plan?.total === 0 && <p class="muted">Everything is already as it was.</p>}
      {plan && plan.conflicts > 0 && (
        <div class="problem ask">
          <span class="grow">Later work is in {plural(plan.conflicts, "path")}.</span>
          <Segments label="Later work" value={later} options={LATER} onChange={setLater} />
        </div>
      )}
      {plan?.changes.map((change) => (
        <Diff key={change.path} change={change} />
      ))}
      {plan && plan.total > plan.changes.length && (
        <p class="muted">And {plural(plan.total - plan.changes.length, "more path")}.</p>
      )}
    </Dialog>
  );
}

const LINE_TONES: Record<string, string> = { "+": "allow", "-": "block", "@": "muted", "\\": "muted" };
const LINES_AT_FIRST = 60;

function Diff({ change }: { change: UndoChange }): VNode {
  const lines = useMemo(() => diffLines(change), [change]);
  const [count, setCount] = useState(LINES_AT_FIRST);
  return (
    <div class="diff">
      <p>
        <span class="muted">{capitalised(verbOfChange(change))}</span> <Code>{change.path}</Code>
        {change.conflict && (
          <small class="ask">
            <Text>{capitalised(change.conflict)}</Text>
          </small>
        )}
      </p>
      {lines.slice(0, count).map((line, index) => (
        <div key={index} class={LINE_TONES[line.charAt(0)]}>
          <Code>{line}</Code>
        </div>
      ))}
      {lines.length > count && (
        <button type="button" class="fold" onClick={() => setCount(Infinity)}>
          Show {plural(lines.length - count, "more line")}
        </button>
      )}
    </div>
  );
}
