import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { plural } from "../../../commands/wording.ts";
import type { Suggestion } from "../../../core/permissions/shapes.ts";
import { capitalised } from "../../format.ts";
import { approveShortly, deny, rulesPathOf } from "../../kernel/answers.ts";
import { isWaiting, type Queued } from "../../kernel/queue.ts";
import { useKernel } from "../../kernel/use-kernel.ts";
import { Dialog } from "../../ui/controls.tsx";
import { Placeholder, Problem } from "../../ui/layout.tsx";
import { Text } from "../../ui/text.tsx";
import { RuleRow } from "../policy/rule-row.tsx";
import { RequestAction, RequestOrigin } from "./request-action.tsx";
import { type Choice, endingOf } from "./request-card.tsx";

const TITLES = { session: "Allow this for the session?", always: "Always allow this?", never: "Never allow this?" };

interface Props {
  request: Queued;
  onClose(): void;
}

export function AnswerDialog({ choice, ...props }: Props & { choice: Choice }): VNode {
  if (choice === "always" && props.request.layer === "sandbox") return <OpeningDialog {...props} />;
  return choice === "session" || choice === "always" || choice === "never" ? (
    <RuleDialog {...props} answer={choice} />
  ) : (
    <NoteDialog {...props} />
  );
}

const Ended = ({ request }: { request: Queued }): VNode | null =>
  isWaiting(request) ? null : <Problem tone="ask">{`This can no longer be answered. ${endingOf(request)}.`}</Problem>;

function NoteDialog({ request, onClose }: Props): VNode {
  const [note, setNote] = useState("");
  const run = (): Promise<void> => deny(request, { note }).then(onClose);
  return (
    <Dialog title="Deny this?" onClose={onClose} confirm={{ text: "Deny", disabled: !isWaiting(request), run }}>
      <Ended request={request} />
      <label class="field">
        Note for the agent
        <input
          value={note}
          placeholder="What should it do instead? You can leave this empty."
          onInput={(event) => setNote(event.currentTarget.value)}
        />
      </label>
      <RequestOrigin request={request} />
      <RequestAction request={request} />
    </Dialog>
  );
}

/** No rule lifts a question of the sandbox, which keeps its own list of what is open. */
function OpeningDialog({ request, onClose }: Props): VNode {
  const run = (): void => {
    approveShortly(request, { kind: "opening" });
    onClose();
  };
  return (
    <Dialog
      title="Always open the sandbox for this?"
      onClose={onClose}
      confirm={{ text: "Keep it open and approve", disabled: !isWaiting(request), run }}
      isDeliberate
    >
      <Ended request={request} />
      <p>
        <Text>{capitalised(request.reason)}</Text>
      </p>
      <p class="muted">
        It then stays open in this project, beyond the session, until you close it with <code>vanta sandbox</code>.
      </p>
      <RequestOrigin request={request} />
      <RequestAction request={request} />
    </Dialog>
  );
}

/** Whether each item of a list has been wholly in sight at some time. */
function useAllSeen(list: { current: HTMLElement | null }, count: number): boolean {
  const [seenCount, setSeenCount] = useState(0);
  useLayoutEffect(() => {
    const seen = new Set<Element>();
    const items = [...(list.current?.children ?? [])];
    const look = (): void => {
      const edge = list.current?.closest("dialog")?.querySelector("footer")?.getBoundingClientRect().top ?? 0;
      for (const item of items) if (item.getBoundingClientRect().bottom <= edge + 1) seen.add(item);
      setSeenCount(seen.size);
    };
    const frame = requestAnimationFrame(look);
    const over = new AbortController();
    for (const change of ["scroll", "resize"]) addEventListener(change, look, { capture: true, signal: over.signal });
    return () => {
      cancelAnimationFrame(frame);
      over.abort();
    };
  }, [list, count]);
  return count > 0 && seenCount === count;
}

/** The rules come first, and nothing can be saved before each of them has been on the screen. */
function RuleDialog({ request, answer, onClose }: Props & { answer: keyof typeof TITLES }): VNode {
  const { data: suggestion, error } = useKernel<Suggestion>(rulesPathOf(request), Infinity);
  const rules = suggestion?.[answer] ?? [];
  const list = useRef<HTMLUListElement>(null);
  const disabled = !useAllSeen(list, rules.length) || !isWaiting(request);
  const why = answer !== "never" && suggestion?.whyNotAlways;
  const saving = `Save ${rules.length > 1 ? plural(rules.length, "rule") : "the rule"}`;
  const text = { session: "Allow for this session", always: `${saving} and approve`, never: `${saving} and deny` }[
    answer
  ];
  async function run(): Promise<void> {
    if (answer === "never") await deny(request, { rules });
    else approveShortly(request, { kind: answer, rules });
    onClose();
  }
  return (
    <Dialog title={TITLES[answer]} onClose={onClose} confirm={{ text, disabled, run }} isDeliberate>
      <Ended request={request} />
      {!suggestion && isWaiting(request) && <Placeholder error={error} />}
      {suggestion && rules.length === 0 && (
        <Problem>{why ? capitalised(why) : "No rule can be made from this request."}</Problem>
      )}
      {rules.length > 0 && (
        <>
          <p class="muted">
            {answer === "session"
              ? "This holds for this session only, and can be revoked in Policy."
              : "This is saved, and holds until you remove it in Policy."}{" "}
            It also answers the waiting requests that it covers.
          </p>
          <ul ref={list} class="card rows" aria-label="Rules to save">
            {rules.map((rule) => (
              <RuleRow key={JSON.stringify(rule)} rule={rule} />
            ))}
          </ul>
        </>
      )}
      <RequestOrigin request={request} />
      <RequestAction request={request} />
    </Dialog>
  );
}
