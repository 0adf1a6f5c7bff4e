// Everything that an agent or a file wrote is drawn through here.

import type { ComponentChild, VNode } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../commands/wording.ts";
import type { Span } from "../../core/effect.ts";
import { escapeCharacter, HIDDEN } from "../../platform/visible.ts";
import { excerptsOf } from "./excerpt.ts";
import { passFocusUp } from "./keys.ts";

const HIDDEN_RUN = new RegExp(`((?:${HIDDEN.source})+)`, "u");

/** Invisible characters become escapes, in a box that typed backslashes cannot imitate. */
function revealed(text: string): ComponentChild[] {
  return text.split(HIDDEN_RUN).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} class="unseen" title="Characters that would be invisible">
        {part.replace(HIDDEN, escapeCharacter)}
      </span>
    ),
  );
}

/** Prose. Its direction cannot spill into what stands beside it. */
export const Text = ({ children }: { children: string }): VNode => <bdi dir="ltr">{revealed(children)}</bdi>;

/** `marks` are in order and apart. */
function marked(text: string, { start, end }: Span, marks: Span[]): ComponentChild[] {
  const parts: ComponentChild[] = [];
  let at = start;
  for (const mark of marks) {
    const [from, to] = [Math.max(start, mark.start), Math.min(end, mark.end)];
    if (from >= to) continue;
    parts.push(revealed(text.slice(at, from)), <mark key={from}>{revealed(text.slice(from, to))}</mark>);
    at = to;
  }
  return [...parts, revealed(text.slice(at, end))];
}

/** A command or a path within a line. Its letters stand in the order in which a shell reads them. */
export const Code = ({ children, mark }: { children: string; mark?: Span }): VNode => (
  <code>{marked(children, { start: 0, end: children.length }, mark ? [mark] : [])}</code>
);

/** A whole command with its deciding parts marked. Of a long one, what is folded away is counted where it stands. */
export function Command({ text, marks, tone }: { text: string; marks: Span[]; tone?: string }): VNode {
  const [unfolded, setUnfolded] = useState<string>();
  const parts = unfolded === text ? [{ start: 0, end: text.length, folded: false }] : excerptsOf(text, marks);
  return (
    <pre class={`command ${tone ?? ""}`}>
      {parts.map((part) =>
        part.folded ? (
          <button
            key={part.start}
            type="button"
            class="fold"
            onClick={(event) => {
              passFocusUp(event);
              setUnfolded(text);
            }}
          >
            Show {plural(part.end - part.start, "more character")}
          </button>
        ) : (
          marked(text, part, marks)
        ),
      )}
    </pre>
  );
}
