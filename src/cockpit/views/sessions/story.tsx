import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { describeChanges, STORY_PARTS } from "../../../commands/session-words.ts";
import { formatCount, plural } from "../../../commands/wording.ts";
import type { SessionSummary, Story, StoryLine, StoryPart, Turn } from "../../../kernel/story/protocol.ts";
import type { UndoStep } from "../../../undo/protocol.ts";
import { capitalised, DATE_AND_TIME } from "../../format.ts";
import { withQuery } from "../../kernel/api.ts";
import { act, useKernel } from "../../kernel/use-kernel.ts";
import { followLink } from "../../navigation.ts";
import { Button } from "../../ui/controls.tsx";
import { Badge, Placeholder, type Tone } from "../../ui/layout.tsx";
import { Code, Text } from "../../ui/text.tsx";
import { RestoreDialog } from "../undo/restore-dialog.tsx";

const REFRESH_MS = 5000;
const ANSWER_TONES: Record<NonNullable<StoryLine["answer"]>, Tone> = {
  open: "ask",
  approved: "allow",
  "not approved": "block",
};
/** These are routine, and start folded. */
const FOLDED: StoryPart[] = ["contained"];

interface Props {
  id: string;
  root: string | null;
  Heading(props: { session: SessionSummary }): VNode;
}

export function SessionStory({ id, root, Heading }: Props): VNode {
  const { data, error, reload } = useKernel<Story>(withQuery("/api/sessions/story", { id, root }), REFRESH_MS);
  const [undoing, setUndoing] = useState<UndoStep>();
  if (!data) return <Placeholder error={error} />;
  const { session, turns, earlierTurns } = data;
  const verb = session.state === "paused" ? "resume" : "pause";
  const close = (): void => {
    setUndoing(undefined);
    reload();
  };
  return (
    <>
      <div class="card rows">
        <div>
          <Heading session={session} />
          {session.state !== "ended" && (
            <Button onClick={() => act(`/api/${verb}`, { session: session.id }).then(reload)}>
              {capitalised(verb)} this session
            </Button>
          )}
        </div>
      </div>
      {turns.toReversed().map((turn) => (
        <TurnCard key={turn.at} turn={turn} onUndo={setUndoing} />
      ))}
      <p class="muted">
        {earlierTurns > 0 && `${plural(earlierTurns, "earlier turn")} left out. `}
        <a href={withQuery("/activity", { session: session.id })} onClick={followLink}>
          Every event of this session
        </a>
      </p>
      {undoing && (
        <RestoreDialog
          root={session.project}
          subject={{ id: undoing.id, verb: "Undo", step: undoing }}
          onClose={close}
        />
      )}
    </>
  );
}

function TurnCard({ turn, onUndo }: { turn: Turn; onUndo(step: UndoStep): void }): VNode {
  const { prompt = "Without a prompt", at, calls, lines, counts, undo } = turn;
  return (
    <article class="card turn" aria-label={`Turn at ${DATE_AND_TIME.format(at)}`}>
      <header>
        <p class="grow">
          <Text>{prompt}</Text>
        </p>
        <small class="muted">
          {DATE_AND_TIME.format(at)} · {plural(calls, "call")}
        </small>
      </header>
      {STORY_PARTS.filter(([part]) => counts[part] > 0).map(([part, title]) => (
        <details key={part} open={!FOLDED.includes(part)}>
          <summary>
            {title} <span class="muted">{formatCount(counts[part])}</span>
          </summary>
          <ul>
            {counts[part] > lines[part].length && <li class="muted">The last {lines[part].length}:</li>}
            {lines[part].map((line) => (
              <Line key={line.seq} line={line} />
            ))}
          </ul>
        </details>
      ))}
      {undo && (
        <footer>
          <span class="grow">
            <strong>Changed</strong> <Code>{describeChanges(undo)}</Code>
          </span>
          {undo.undone ? (
            <Badge tone="plain">{undo.partly ? "Partly undone" : "Undone"}</Badge>
          ) : (
            <Button onClick={() => onUndo(undo)}>See the diff, or undo…</Button>
          )}
        </footer>
      )}
    </article>
  );
}

const Line = ({ line: { text, reason, answer, approval } }: { line: StoryLine }): VNode => (
  <li>
    <span class="grow">
      <Code>{text}</Code>
      {reason && (
        <small class="muted">
          <Text>{capitalised(reason)}</Text>
        </small>
      )}
    </span>
    {answer && <Badge tone={ANSWER_TONES[answer]}>{capitalised(answer)}</Badge>}
    {answer === "open" && approval !== undefined && (
      <a href="/" onClick={followLink}>
        Answer
      </a>
    )}
  </li>
);
