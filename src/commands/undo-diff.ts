// How one change of an undo is told. Runs in the cockpit's page too, so it uses nothing of Node.
import { structuredPatch } from "diff";
import type { UndoChange, UndoChoice, UndoRequest, UndoSide } from "../undo/protocol.ts";

const MAX_EDITS = 2000;

const WITHHELD = { binary: "binary content", large: "too much to show", secret: "a secret file: content not shown" };

export interface DiffLine {
  sign: "+" | "-" | " ";
  /** Without its line end. */
  text: string;
  /** Its number now, and after the restore. */
  oldNumber?: number;
  newNumber?: number;
  lacksNewline?: true;
}

/** From what is there now to what a restore leaves. */
export interface FileDiff {
  hunks: { heading: string; lines: DiffLine[] }[];
  /** What changes besides the lines, or why they are not shown. */
  remarks: string[];
  added: number;
  removed: number;
}

export function planPath(choice: UndoChoice, request: UndoRequest): string {
  const pairs = Object.entries(request).flatMap(([key, value]) =>
    [value ?? []].flat().map((each): [string, string] => [key, each]),
  );
  return `/api/undo/${choice}${pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : ""}`;
}

/** What a restore does to a path, in a word. */
export const verbOfChange = ({ now, restored }: UndoChange): "remove" | "recreate" | "restore" =>
  restored ? (now ? "restore" : "recreate") : "remove";

export function warningsOf({ blocked, conflict, uncertain, during, isGit }: UndoChange): string[] {
  if (blocked) return [`cannot be restored: ${blocked}`];
  return [
    ...(uncertain
      ? [`uncertain: ${uncertain}`]
      : during && !isGit
        ? [`not named by the command; changed while this ran: ${during}`]
        : []),
    ...(conflict ? [`later work: ${conflict}`] : []),
  ];
}

/** A ref, a stash, an index entry or a move has no lines to compare. */
export function gitSummaryOf({ now, restored, movedFrom }: UndoChange): string | undefined {
  if (movedFrom) return `moved back from ${movedFrom}`;
  return (now ?? restored)?.kind === "git" ? [now?.text, restored?.text].filter(Boolean).join(" → ") : undefined;
}

const textOf = (side?: UndoSide): string =>
  side?.kind === "link" ? `link to ${side.text}\n` : side?.kind === "file" ? (side.text ?? "") : "";

function lineEndsOf(text: string): string | undefined {
  const kinds = [text.includes("\r\n") && "CRLF", /(?<!\r)\n/.test(text) && "LF"].filter(Boolean);
  return kinds.length > 1 ? "mixed" : kinds[0] || undefined;
}

function remarksOn({ now, restored }: UndoChange): string[] {
  const becomes = (what: string, from?: string, to?: string): string[] =>
    from && to && from !== to ? [`${what} ${from} ${what.endsWith("s") ? "become" : "becomes"} ${to}`] : [];
  return [
    ...becomes("mode", now?.mode?.toString(8), restored?.mode?.toString(8)),
    ...becomes("line ends", lineEndsOf(textOf(now)), lineEndsOf(textOf(restored))),
  ];
}

export function diffOf(change: UndoChange): FileDiff {
  const { now, restored, movedFrom } = change;
  const diff: FileDiff = { hunks: [], remarks: remarksOn(change), added: 0, removed: 0 };
  if (movedFrom) return diff;
  const withheld = now?.withheld ?? restored?.withheld;
  const patch = withheld
    ? undefined
    : structuredPatch("", "", textOf(now), textOf(restored), "", "", { context: 3, maxEditLength: MAX_EDITS });
  if (!patch) diff.remarks.push(WITHHELD[withheld ?? "large"]);
  for (const { oldStart, oldLines, newStart, newLines, lines } of patch?.hunks ?? []) {
    const hunk = { heading: `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`, lines: [] as DiffLine[] };
    let [oldNumber, newNumber] = [oldStart, newStart];
    for (const line of lines) {
      const sign = line.charAt(0);
      if (sign !== "+" && sign !== "-" && sign !== " ") {
        Object.assign(hunk.lines.at(-1) ?? {}, { lacksNewline: true });
        continue;
      }
      hunk.lines.push({
        sign,
        text: line.slice(1).replace(/\r$/, ""),
        oldNumber: sign === "+" ? undefined : oldNumber++,
        newNumber: sign === "-" ? undefined : newNumber++,
      });
      if (sign !== " ") diff[sign === "+" ? "added" : "removed"]++;
    }
    diff.hunks.push(hunk);
  }
  return diff;
}

/** A unified diff. Lines start with `@`, `+`, `-`, a space or `\`. */
export function diffLines(change: UndoChange): string[] {
  const { hunks, remarks } = diffOf(change);
  const printed = ({ sign, text, lacksNewline }: DiffLine): string[] =>
    lacksNewline ? [sign + text, "\\ No newline at end of file"] : [sign + text];
  return [
    ...remarks.map((remark) => `\\ ${remark}`),
    ...hunks.flatMap(({ heading, lines }) => [heading, ...lines.flatMap(printed)]),
  ];
}
