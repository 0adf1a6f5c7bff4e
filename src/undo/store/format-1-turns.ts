// Format 1 kept a turn's checkpoint in a git store, and compared it with the work tree when the turn ended.
// A turn that had not ended by the upgrade is compared here, once.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../platform/errors.ts";
import { sha256 } from "../../platform/hash.ts";
import { keepFile, type WorkTree } from "../context.ts";
import { decodeName } from "../disk/names.ts";
import { CLOCK_TICK_MS, outlineOf, statsOf } from "../disk/stats.ts";
import { git, gitBytes } from "../git/run.ts";
import { summaryOf } from "../labels.ts";
import type { State } from "../state.ts";
import type { Step, StepChange } from "../step.ts";
import { FORMAT_1_CHECKPOINTS } from "./format-1.ts";

const [LINK_MODE, PROGRAM_MODE] = ["120000", "100755"];

async function changesSince(
  tree: WorkTree,
  turn: Step,
  { tree: oid, skipped }: NonNullable<Step["checkpoint"]>,
): Promise<StepChange[]> {
  const { root, store } = tree;
  const folder = join(store.folder, FORMAT_1_CHECKPOINTS, sha256(root).slice(0, 16));
  const env = { GIT_WORK_TREE: root, GIT_INDEX_FILE: join(folder, `index-${turn.id}`), HOME: tree.home };
  const list = (...args: string[]): Promise<string[]> => git(folder, ["-C", root, "ls-files", "-z", ...args], { env });
  await git(folder, ["read-tree", oid], { env });
  const made = await list("--others", "--exclude-standard", "--exclude=.vanta/");
  const changed = await list("--modified", "--stage");

  async function stateIn(line: string, path: string): Promise<State> {
    const [mode, blob = ""] = line.split(" ");
    const content = await gitBytes(folder, ["cat-file", "blob", blob]);
    if (mode === LINK_MODE) return { kind: "link", target: decodeName(content) };
    // It keeps its name, by which a secret is known.
    const copy = join(folder, "out", path.slice(path.lastIndexOf("/")));
    mkdirSync(join(folder, "out"), { recursive: true });
    writeFileSync(copy, content, { mode: 0o600 });
    const stats = statsOf(copy);
    const kept = stats && (await keepFile(tree, copy, stats));
    rmSync(copy);
    return {
      kind: "file",
      hash: kept?.hash,
      mode: (statsOf(path)?.mode ?? (mode === PROGRAM_MODE ? 0o755 : 0o644)) & 0o7777,
    };
  }

  const changes: StepChange[] = [];
  for (const line of [
    ...changed,
    ...made.filter((name) => !name.endsWith("/") && !skipped.includes(name)).map((name) => `\t${name}`),
  ]) {
    const path = join(root, line.slice(line.indexOf("\t") + 1));
    const stats = statsOf(path);
    if (stats && stats.ctimeMs < turn.at) continue;
    const isOwn = turn.busy?.some(
      ([from, to]) => !stats || (stats.ctimeMs >= from - CLOCK_TICK_MS && stats.ctimeMs <= to),
    );
    changes.push({
      path,
      before: line.startsWith("\t") ? null : await stateIn(line, path),
      after: stats?.isFile() ? await store.objects.identify(path, stats) : outlineOf(path, stats),
      at: turn.at,
      claim: "unread",
      doubt: isOwn ? undefined : "it changed while none of the agent's commands was running",
    });
  }
  return changes;
}

export async function endFormat1Turn(tree: WorkTree, turn: Step): Promise<void> {
  const { history, store } = tree;
  const { checkpoint } = turn;
  if (!checkpoint) return;
  try {
    // A turn that ran no command has no changes but those of its actions.
    const changes = turn.busy ? await store.use(() => changesSince(tree, turn, checkpoint)) : [];
    await history.replace(turn, changes);
    const paths = changes.map(({ path }) => path);
    history.amend(turn, { ...summaryOf(tree, paths), checkpoint: null });
  } catch (error) {
    history.amend(turn, { gaps: [`only what its actions name can be undone: ${messageOf(error)}`], checkpoint: null });
  }
}
