// The `*** Begin Patch` format of Codex, Copilot and OpenCode.

interface PatchedFile {
  kind: "Add" | "Update" | "Delete";
  path: string;
  movedTo?: string;
  lines: string[];
}

export function parsePatch(patch: string): PatchedFile[] {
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
  parsePatch(patch).flatMap(({ path, movedTo }) => (movedTo === undefined ? [path] : [path, movedTo]));
