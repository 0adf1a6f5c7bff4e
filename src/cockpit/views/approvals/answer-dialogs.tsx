import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Suggestion } from "../../../core/permissions/shapes.ts";
import { capitalised } from "../../format.ts";
import { withQuery } from "../../kernel/api.ts";
import type { Queued } from "../../kernel/queue.ts";
import { useKernel } from "../../kernel/use-kernel.ts";
import { Dialog } from "../../ui/controls.tsx";
import { Placeholder, Problem } from "../../ui/layout.tsx";
import { RuleRow } from "../policy/rules.tsx";
import { RequestCommand } from "./request-card.tsx";

interface Props {
  request: Queued;
  onClose(): void;
}

export function NoteDialog({ request, onClose, onDeny }: Props & { onDeny(note: string): unknown }): VNode {
  const [note, setNote] = useState("");
  return (
    <Dialog title="Deny with a note" onClose={onClose} confirm={{ text: "Deny", run: () => onDeny(note) }}>
      <RequestCommand request={request} />
      <label class="field">
        Note for the agent
        <input
          value={note}
          placeholder="What should it do instead?"
          onInput={(event) => setNote(event.currentTarget.value)}
        />
      </label>
    </Dialog>
  );
}

export const rulesPathOf = ({ id, project }: Queued): string =>
  withQuery(`/api/approvals/${id}/rules`, { root: project });

/** Nothing can be saved before the rule has been shown. */
export function RuleDialog({
  request,
  answer,
  onClose,
  onSave,
}: Props & { answer: "always" | "never"; onSave(): unknown }): VNode {
  const { data: suggestion, error } = useKernel<Suggestion>(rulesPathOf(request), Infinity);
  const rules = suggestion?.[answer] ?? [];
  const text = answer === "always" ? "Save and approve" : "Save and deny";
  const why = answer === "always" && suggestion?.whyNotAlways;
  return (
    <Dialog
      title={`${capitalised(answer)} allow this?`}
      onClose={onClose}
      confirm={{ text, disabled: rules.length === 0, run: onSave }}
    >
      <RequestCommand request={request} />
      {!suggestion && <Placeholder error={error} />}
      {suggestion && rules.length === 0 && (
        <Problem>{why ? capitalised(why) : "No rule can be made from this request."}</Problem>
      )}
      {rules.length > 0 && (
        <>
          <p class="muted">This is saved, and holds until you remove it in Policy:</p>
          <ul class="card rows" aria-label="Rules to save">
            {rules.map((rule) => (
              <RuleRow key={JSON.stringify(rule)} rule={rule} />
            ))}
          </ul>
        </>
      )}
    </Dialog>
  );
}
