import { structuredPatch } from "diff";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { formatCount, plural } from "../../commands/wording.ts";
import { passFocusUp } from "./keys.ts";
import { Code } from "./text.tsx";

/** Each line starts with `+`, `-`, a space, or `\` for a remark. Without the starts, the lines get no numbers. */
export interface Hunk {
  lines: string[];
  oldStart?: number;
  newStart?: number;
}

interface Row {
  sign: string;
  text: string;
  before?: number;
  after?: number;
}

const MAX_EDITS = 2000;
const LINES_AT_FIRST = 16;
const TONES: Record<string, string> = { "+": "allow", "-": "block", " ": "same" };

export const signed = (sign: string, text: string): string[] =>
  text === ""
    ? []
    : text
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => sign + line);

/** Texts that differ too much to compare are shown as one taken out and the other put in. */
export const hunksBetween = (before: string, after: string, context = 3): Hunk[] =>
  structuredPatch("", "", before, after, "", "", { context, maxEditLength: MAX_EDITS })?.hunks ?? [
    { lines: [...signed("-", before), ...signed("+", after)], oldStart: 1, newStart: 1 },
  ];

function rowsOf({ lines, oldStart: before, newStart: after }: Hunk, index: number): Row[] {
  const rows = lines.map((line): Row => {
    const sign = line.charAt(0);
    return {
      sign,
      text: line.slice(1),
      before: before !== undefined && (sign === "-" || sign === " ") ? before++ : undefined,
      after: after !== undefined && (sign === "+" || sign === " ") ? after++ : undefined,
    };
  });
  return index > 0 ? [{ sign: "\\", text: "…" }, ...rows] : rows;
}

interface Props {
  /** What happens to the file, such as "Creates". */
  verb: string;
  path: string;
  note?: ComponentChildren;
  hunks: Hunk[];
}

export function Diff({ verb, path, note, hunks }: Props): VNode {
  const [isUnfolded, setIsUnfolded] = useState(false);
  const rows = hunks.flatMap(rowsOf);
  const shown = isUnfolded || rows.length <= LINES_AT_FIRST + 4 ? rows : rows.slice(0, LINES_AT_FIRST);
  const [added = 0, removed = 0] = ["+", "-"].map((wanted) => rows.filter(({ sign }) => sign === wanted).length);
  const isNumbered = hunks.some((hunk) => hunk.newStart !== undefined);
  return (
    <figure class={`file-diff ${isNumbered ? "numbered" : ""}`}>
      <figcaption>
        <span class="grow">
          <strong>{verb}</strong> <Code>{path}</Code>
          {note && <small>{note}</small>}
        </span>
        {added > 0 && <span class="allow">+{formatCount(added)}</span>}
        {removed > 0 && <span class="block">−{formatCount(removed)}</span>}
      </figcaption>
      {shown.map(({ sign, text, before, after }, index) => (
        <div key={index} class={TONES[sign] ?? "remark"}>
          {isNumbered && <i data-number={before} />}
          {isNumbered && <i data-number={after} />}
          <span class="sign">{sign in TONES && sign}</span>
          <Code>{text}</Code>
        </div>
      ))}
      {shown.length < rows.length && (
        <button
          type="button"
          class="fold"
          onClick={(event) => {
            passFocusUp(event);
            setIsUnfolded(true);
          }}
        >
          Show {plural(rows.length - shown.length, "more line")}
        </button>
      )}
    </figure>
  );
}
