// The preview of an undo or a redo. It always shows what the button would do with the choices as they stand.
import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { diffOf, planPath } from "../../../commands/undo-diff.ts";
import { plural } from "../../../commands/wording.ts";
import type { UndoChange, UndoPlan, UndoRequest, UndoResult, UndoStep } from "../../../undo/protocol.ts";
import { capitalised, clipped } from "../../format.ts";
import { withQuery } from "../../kernel/api.ts";
import { act, useKernel } from "../../kernel/use-kernel.ts";
import { Dialog, Segments } from "../../ui/controls.tsx";
import { Placeholder } from "../../ui/layout.tsx";
import { Code, Text } from "../../ui/text.tsx";
import { toast } from "../../ui/toast.tsx";
import { Changes, Counts } from "./changes.tsx";

/** `id` is the step to take back: for a redo, the undo of `step`. */
export interface Subject {
  id: number;
  verb: "Undo" | "Redo";
  step: UndoStep;
}

const LATER = [
  ["keep", "Keep it"],
  ["overwrite", "Overwrite it"],
] as const;
const UNCERTAIN = [
  ["leave", "Leave them"],
  ["restore", "Undo them too"],
] as const;

type Choices = { later: "keep" | "overwrite" } & Required<Pick<UndoRequest, "uncertain" | "include" | "exclude">>;

export function RestoreDialog({ root, subject, onClose }: { root: string; subject: Subject; onClose(): void }): VNode {
  const { id, verb, step } = subject;
  const [choices, setChoices] = useState<Choices>({ later: "keep", uncertain: "leave", include: [], exclude: [] });
  const { data, error, reload } = useKernel<UndoPlan>(planPath(id, { ...choices, root }), Infinity);
  // The last preview stays in sight while that of another choice is on its way, but cannot be confirmed.
  const last = useRef<UndoPlan>(undefined);
  last.current = data ?? last.current;
  const plan = last.current;
  const files = useMemo(() => plan?.changes.map((change) => ({ change, diff: diffOf(change) })) ?? [], [plan]);

  const chooseForAll = (choice: Partial<Choices>): void =>
    setChoices({ ...choices, ...choice, include: [], exclude: [] });
  function toggle({ path, stays, conflict, uncertain }: UndoChange): void {
    const without = (paths: string[]): string[] => paths.filter((each) => each !== path);
    const include = stays && (conflict || uncertain) ? [...choices.include, path] : without(choices.include);
    setChoices({ ...choices, include, exclude: stays ? without(choices.exclude) : [...choices.exclude, path] });
  }

  async function restore(): Promise<void> {
    const request: UndoRequest = { ...choices, expect: plan?.fingerprint };
    const result = await act<UndoResult>(withQuery(`/api/undo/${id}/restore`, { root }), request);
    if (!result) return reload();
    onClose();
    const rest = result.uncovered.length > 0 ? `. Not put back: ${clipped(result.uncovered.join("; "))}` : "";
    toast(`Put back ${plural(result.restored, "path")}${rest}`);
  }

  // A redo brings back all that its undo took, which for an action may be its whole turn.
  const { kind, text } = verb === "Undo" ? step : (plan?.step ?? { kind: "undo", text: "" });
  return (
    <Dialog
      wide
      title={verb === "Redo" ? "Redo what was undone?" : `Undo this ${step.isRedo ? "redo" : step.kind}?`}
      onClose={onClose}
      confirm={{ text: verb, disabled: !data?.restores, run: restore }}
    >
      <p class="undo-subject">{kind === "action" ? <Code>{clipped(text)}</Code> : <Text>{clipped(text)}</Text>}</p>
      {(!plan || error) && <Placeholder error={error} />}
      {plan && plan.conflicts > 0 && (
        <div class="problem ask">
          <span class="grow">Later work is in {plural(plan.conflicts, "path")}.</span>
          <Segments
            label="Later work"
            value={choices.later}
            options={LATER}
            onChange={(later) => chooseForAll({ later })}
          />
        </div>
      )}
      {plan && plan.uncertain > 0 && (
        <div class="problem ask">
          <span class="grow">The changes to {plural(plan.uncertain, "path")} may be someone else's.</span>
          <Segments
            label="Uncertain changes"
            value={choices.uncertain}
            options={UNCERTAIN}
            onChange={(uncertain) => chooseForAll({ uncertain })}
          />
        </div>
      )}
      {plan && <Shortfall plan={plan} />}
      {plan?.total === 0 && <p class="muted">No file differs from what it was before.</p>}
      {plan && plan.total > 0 && (
        <>
          <p class="undo-summary" role="status">
            <span>
              <strong>{plural(plan.restores, "path")}</strong> will be put back
              {plan.total > plan.restores && `, and ${plan.total - plan.restores} left`}
            </span>
            {plan.total === files.length && (
              <Counts diffs={files.flatMap(({ change, diff }) => (change.stays || change.isGit ? [] : diff))} />
            )}
          </p>
          <Changes files={files} unlisted={plan.total - files.length} onToggle={toggle} />
        </>
      )}
    </Dialog>
  );
}

const Shortfall = ({ plan: { uncovered, notes } }: { plan: UndoPlan }): VNode => (
  <>
    {uncovered.length > 0 && (
      <section class="undo-shortfall" aria-label="Not put back">
        <strong>Not put back</strong>
        <ul>
          {uncovered.map((sentence) => (
            <li key={sentence}>
              <Text>{sentence}</Text>
            </li>
          ))}
        </ul>
      </section>
    )}
    {notes.map((note) => (
      <p key={note} class="muted">
        <Text>{capitalised(note)}</Text>
      </p>
    ))}
  </>
);
