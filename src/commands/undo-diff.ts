// How one change of an undo is told. Runs in the cockpit's page too, so it uses nothing of Node.
import { type StructuredPatchHunk, structuredPatch } from "diff";
import type { UndoChange, UndoChoice, UndoRequest, UndoSide } from "../undo/protocol.ts";

const MAX_EDITS = 2000;

const WITHHELD = { binary: "binary content", large: "too much to show", secret: "a secret file: content not shown" };

/** From what is there now to what a restore leaves. */
export interface FileDiff {
  /** Their lines come without line ends. */
  hunks: StructuredPatchHunk[];
  /** What changes besides the lines, or why they are not shown. */
  remarks: string[];
  added: number;
  removed: number;
}

export function planPath(choice: UndoChoice, request: UndoRequest & { root?: string }): string {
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
        ? [`changed while this command ran: ${during}`]
        : []),
    ...(conflict ? [`later work: ${conflict}`] : []),
  ];
}

/** A ref, a stash, an index entry or a move has no lines to compare. */
export function shortFormOf({ now, restored, movedFrom }: UndoChange): string | undefined {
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
  const withheld = now?.withheld ?? restored?.withheld;
  const remarks = remarksOn(change);
  if (movedFrom) return { hunks: [], remarks, added: 0, removed: 0 };
  const patch = withheld
    ? undefined
    : structuredPatch("", "", textOf(now), textOf(restored), "", "", { context: 3, maxEditLength: MAX_EDITS });
  if (!patch) remarks.push(WITHHELD[withheld ?? "large"]);
  const hunks = (patch?.hunks ?? []).map((hunk) => ({
    ...hunk,
    lines: hunk.lines.map((line) => line.replace(/\r$/, "")),
  }));
  const count = (sign: string): number =>
    hunks.flatMap(({ lines }) => lines).filter((line) => line.startsWith(sign)).length;
  return { hunks, remarks, added: count("+"), removed: count("-") };
}

export const headingOf = ({ oldStart, oldLines, newStart, newLines }: StructuredPatchHunk): string =>
  `@@ -${oldLines && oldStart},${oldLines} +${newLines && newStart},${newLines} @@`;

/** A unified diff. Lines start with `@`, `+`, `-`, a space or `\`. */
export function diffLines(change: UndoChange): string[] {
  const { hunks, remarks } = diffOf(change);
  return [...remarks.map((remark) => `\\ ${remark}`), ...hunks.flatMap((hunk) => [headingOf(hunk), ...hunk.lines])];
}
