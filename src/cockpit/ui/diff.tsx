import { diffWordsWithSpace, structuredPatch } from "diff";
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
  /** Stands above it, in place of the dots between two hunks. */
  heading?: string;
}

interface Row {
  sign: string;
  text: string;
  before?: number;
  after?: number;
  /** The line that this one replaces, or is replaced by. */
  counterpart?: string;
}

const MAX_EDITS = 2000;
const [MAX_COMPARED, MAX_WORD_EDITS] = [2000, 40];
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

function rowsOf({ lines, oldStart: before, newStart: after, heading }: Hunk, index: number): Row[] {
  const rows = lines.map((line): Row => {
    const sign = line.charAt(0);
    return {
      sign,
      text: line.slice(1).replace(/\r$/, ""),
      before: before !== undefined && (sign === "-" || sign === " ") ? before++ : undefined,
      after: after !== undefined && (sign === "+" || sign === " ") ? after++ : undefined,
    };
  });
  pairChangedLines(rows);
  return heading || index > 0 ? [{ sign: "\\", text: heading ?? "…" }, ...rows] : rows;
}

/** Each line that is put in is taken for a new version of the one that was taken out in its place. */
function pairChangedLines(rows: Row[]): void {
  const lines = rows.filter(({ sign }) => sign !== "\\");
  const signs = lines.map(({ sign }) => sign).join("");
  for (const { index, 1: removed = "", 2: added = "" } of signs.matchAll(/(-+)(\+*)/g)) {
    for (const [offset, old] of lines.slice(index, index + Math.min(removed.length, added.length)).entries()) {
      const now = lines[index + removed.length + offset];
      if (now) [old.counterpart, now.counterpart] = [now.text, old.text];
    }
  }
}

/** Marks the words that differ from the counterpart, unless that is most of the line. */
function ChangedWords({ row: { sign, text, counterpart } }: { row: Row }): VNode {
  const [before, after] = sign === "-" ? [text, counterpart] : [counterpart, text];
  const words =
    before === undefined || after === undefined || before.length + after.length > MAX_COMPARED
      ? undefined
      : diffWordsWithSpace(before, after, { maxEditLength: MAX_WORD_EDITS });
  const own = words?.filter(({ added, removed }) => (sign === "-" ? !added : !removed)) ?? [];
  const common = own.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : value.trim().length), 0);
  if (common === 0 || common < text.trim().length / 4) return <Code>{text}</Code>;
  return (
    <span class="words">
      {own.map(({ added, removed, value }, index) =>
        added || removed ? (
          <mark key={index}>
            <Code>{value}</Code>
          </mark>
        ) : (
          <Code key={index}>{value}</Code>
        ),
      )}
    </span>
  );
}

interface Props {
  /** What happens to the file, such as "Creates". */
  verb: string;
  path: string;
  note?: ComponentChildren;
  hunks: Hunk[];
  linesAtFirst?: number;
}

export function Diff({ verb, path, note, hunks, linesAtFirst = LINES_AT_FIRST }: Props): VNode {
  const [isUnfolded, setIsUnfolded] = useState(false);
  const rows = hunks.flatMap(rowsOf);
  const shown = isUnfolded || rows.length <= linesAtFirst + 4 ? rows : rows.slice(0, linesAtFirst);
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
      {shown.map((row, index) => (
        <div key={index} class={TONES[row.sign] ?? "remark"}>
          {isNumbered && <i data-number={row.before} />}
          {isNumbered && <i data-number={row.after} />}
          <span class="sign">{row.sign in TONES && row.sign}</span>
          <ChangedWords row={row} />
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
