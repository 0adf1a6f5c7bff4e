// Runs in the cockpit's page too, so it uses nothing of Node.
import { structuredPatch } from "diff";
import type { UndoChange, UndoSide } from "../undo/protocol.ts";

const MAX_EDITS = 2000;

const WITHHELD = { binary: "binary content", large: "too much to show", secret: "a secret file: content not shown" };

/** What a restore does to a path, in a word. */
export const verbOfChange = ({ now, restored }: UndoChange): "remove" | "recreate" | "restore" =>
  restored ? (now ? "restore" : "recreate") : "remove";

const textOf = (side?: UndoSide): string => (side?.kind === "link" ? `link to ${side.text}\n` : (side?.text ?? ""));

/** A unified diff from what is there now to what a restore leaves. Lines start with `@`, `+`, `-`, a space or `\`. */
export function diffLines({ now, restored }: UndoChange): string[] {
  const [from, to] = [now?.mode?.toString(8), restored?.mode?.toString(8)];
  const mode = from && to && from !== to ? [`\\ mode ${from} becomes ${to}`] : [];
  const withheld = now?.withheld ?? restored?.withheld;
  const patch = withheld
    ? undefined
    : structuredPatch("", "", textOf(now), textOf(restored), "", "", { context: 3, maxEditLength: MAX_EDITS });
  if (!patch) return [...mode, `\\ ${WITHHELD[withheld ?? "large"]}`];
  const hunks = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
  return [...mode, ...hunks];
}
