// The `*** Begin Patch` format of Codex, Copilot and OpenCode.
import type { Context } from "../context.ts";
import { literal } from "../value.ts";
import { writeKnown } from "./settings.ts";

interface PatchedFile {
  kind: "Add" | "Update" | "Delete";
  path: string;
  movedTo?: string;
  lines: string[];
}

function changesOf(patch: string): PatchedFile[] {
  const changes: PatchedFile[] = [];
  for (const line of patch.split(/\r?\n/)) {
    // The tools trim a header line, so an indented one counts too.
    const [, header, path = ""] = /^\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/s.exec(line.trim()) ?? [];
    const current = changes.at(-1);
    if (header === undefined) current?.lines.push(line);
    else if (header === "Move to" && current && current.movedTo === undefined) current.movedTo = path.trim();
    else
      changes.push({
        kind: header === "Move to" ? "Update" : (header.split(" ")[0] as PatchedFile["kind"]),
        path: path.trim(),
        lines: [],
      });
  }
  return changes;
}

export const patchedPaths = (patch: string): string[] =>
  changesOf(patch).flatMap(({ path, movedTo }) => (movedTo === undefined ? [path] : [path, movedTo]));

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
  const changes = changesOf(patch);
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
