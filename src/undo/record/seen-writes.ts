// Which files an action has written, where that is sure enough for them not to count as a person's work.
import type { SeenWrite } from "../../core/memory.ts";
import { gitBlobId } from "../../platform/world.ts";
import { yieldToOthers } from "../disk/pace.ts";
import { modifiedAtOf } from "../disk/stats.ts";
import { ownershipOf } from "../ownership.ts";
import { hashOf, MEGABYTE } from "../state.ts";
import type { StepChange } from "../step.ts";
import { isInGitFolder } from "./coverage.ts";
import type { OpenAction } from "./open-action.ts";

/** The longer a program runs, the likelier it is that a person saved one of the files meanwhile. */
const LONGEST_RUN_MS = 10_000;
const MAX_FILES = 200;

export async function seenWritesOf({ tree, step, record, changes }: OpenAction): Promise<SeenWrite[]> {
  const [since = 0, until = Number.POSITIVE_INFINITY] = step.timing?.sure ?? [];
  if (until - since > LONGEST_RUN_MS) return [];
  const byPath = new Map<string, StepChange[]>();
  for (const change of changes) if (!byPath.get(change.path)?.push(change)) byPath.set(change.path, [change]);
  const ends = [...byPath].map(([path, all]) => ({ path, all, before: all[0]?.before, after: all.at(-1)?.after }));
  // What it made may hold what it removed, as an archive or an applied stash does.
  if (ends.length > MAX_FILES || ends.some(({ before, after }) => before && !after)) return [];

  const replacedContents = new Set(ends.map(({ before = null }) => hashOf(before)));
  const isOwn = (change: StepChange): boolean =>
    change.claim !== "git" && ownershipOf(change, step, tree.history.stepById).is === "own";
  // The session knows these from the action's effects.
  const named = new Set(record.prediction.watches.flatMap(({ path, isGuess }) => (isGuess ? [] : path)));
  const writes: SeenWrite[] = [];
  for (const { path, all, before, after = null } of ends) {
    const written = hashOf(after);
    if (named.has(path)) continue;
    if (!written || replacedContents.has(written) || isInGitFolder(path) || !all.every(isOwn)) continue;
    const write = { path, since, until: until + 1 };
    if (!before) writes.push(write);
    else if (before.kind === "file" && before.hash && (before.size ?? 0) <= MEGABYTE) {
      const id = gitBlobId(Buffer.concat([...tree.store.objects.read(before.hash)]));
      writes.push({ ...write, replaced: { id, changedAt: modifiedAtOf(before) } });
      await yieldToOthers();
    }
  }
  return writes;
}
