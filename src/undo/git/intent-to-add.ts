// `git add -N` makes an index entry that `git ls-files` shows as an empty file's. Put back as one, it would be committed.
import { mkdirSync, writeFileSync } from "node:fs";
import { mkdtemp, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { parentOf } from "../../core/scope/paths.ts";
import { raw } from "../disk/names.ts";
import { git } from "./run.ts";

/** Stands in the place of the tag that git gives such an entry. */
export const INTENT_TAG = "N";
const INTENT_FLAG = 0x20000000;

/** Version 2 of the index has no room for the flag. */
async function canHoldIntents(gitFolder: string): Promise<boolean> {
  const file = await open(`${gitFolder}/index`);
  const { buffer } = await file.read(Buffer.alloc(8), 0, 8, 0).finally(() => file.close());
  return buffer.readUInt32BE(4) > 2;
}

/** The index, as `git ls-files --stage -v` prints it but for that tag. */
export async function listIndex(gitFolder: string): Promise<string[]> {
  const listing = ["ls-files", "--stage", "-v", "-z"];
  if (!(await canHoldIntents(gitFolder))) return git(gitFolder, listing);
  // Each entry's details follow its zero byte, and so stand before the next entry.
  const items = await git(gitFolder, [...listing, "--debug"]);
  const parts = items.map((item) => /^(?:(?: {2}.*\n)* {2}.*flags: (\w+)\n)?([\s\S]*)/.exec(item) ?? []);
  return parts.slice(0, -1).map(([, , line = ""], index) => {
    const flags = Number.parseInt(parts[index + 1]?.[1] ?? "0", 16);
    return flags & INTENT_FLAG ? INTENT_TAG + line.slice(1) : line;
  });
}

/** Git makes such an entry only for a file that it sees, so it is shown a work tree of empty ones. */
export async function addIntents(gitFolder: string, files: { name: string; mode: string }[]): Promise<void> {
  if (files.length === 0) return;
  const workTree = await mkdtemp(`${tmpdir()}/vanta-undo-`);
  try {
    for (const { name, mode } of files) {
      mkdirSync(raw(parentOf(`${workTree}/${name}`)), { recursive: true });
      writeFileSync(raw(`${workTree}/${name}`), "", { mode: mode.endsWith("755") ? 0o755 : 0o644 });
    }
    await git(gitFolder, ["add", "-N", "-f", "--pathspec-from-file=-", "--pathspec-file-nul"], {
      input: files.map(({ name }) => `${name}\0`).join(""),
      env: { GIT_WORK_TREE: workTree, GIT_LITERAL_PATHSPECS: "1" },
    });
  } finally {
    await rm(workTree, { recursive: true, force: true });
  }
}
