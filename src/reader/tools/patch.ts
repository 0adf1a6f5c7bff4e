// What a patch does to each of its files.
import { parsePatch } from "../../core/patch.ts";
import type { Context } from "../context.ts";
import { literal } from "../value.ts";
import { writeKnown } from "./settings.ts";

const side = (lines: string[], sign: string): string =>
  lines
    .filter((line) => line[0] === sign || line[0] === " ")
    .map((line) => `${line.slice(1)}\n`)
    .join("");

/** The file after the update, when each hunk fits in exactly one place. */
function updated(before: string, lines: string[]): string | undefined {
  let text = before.endsWith("\n") ? before : `${before}\n`;
  for (const hunk of lines.join("\n").split(/^@@.*$/m)) {
    const [from, to] = [side(hunk.split("\n"), "-"), side(hunk.split("\n"), "+")];
    if (from === to) continue;
    const pieces = `\n${text}`.split(`\n${from}`);
    if (from === "" || pieces.length !== 2) return undefined;
    text = pieces.join(`\n${to}`).slice(1);
  }
  return text;
}

export function applyPatch(context: Context, patch: string): void {
  const changes = parsePatch(patch);
  if (changes.length === 0 || changes.some(({ path, movedTo }) => path === "" || movedTo === "")) {
    context.unreadable("applies a patch that does not say which files it changes");
  }
  for (const { kind, path, movedTo, lines } of changes) {
    if (kind === "Delete") context.delete(path);
    else if (kind === "Add") writeKnown(context, path, () => side(lines, "+"), literal(side(lines, "+")));
    else if (movedTo === undefined) writeKnown(context, path, (before) => updated(before, lines));
    else {
      context.touch(path, { kind: "delete", how: "move" });
      const before = context.peek(path);
      writeKnown(context, movedTo, () => (before === undefined ? undefined : updated(before, lines)));
    }
  }
}
