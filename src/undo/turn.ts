// What happened between a prompt and its answer, found by comparing two checkpoints.
import type { Stats } from "node:fs";
import { basename, join } from "node:path";
import { messageOf, VantaError } from "../platform/errors.ts";
import type { Checkpoint, Difference } from "./checkpoints.ts";
import type { History, Step } from "./history.ts";
import { breathe } from "./pace.ts";
import { type Place, summaryOf } from "./place.ts";
import { type Change, isChanged, Looker, MEGABYTE, type State, same, sameContent } from "./state.ts";

const [NOTHING, FOLDER] = ["000000", "040000"];
/** A file's clock runs behind the system's by up to a tick. */
const TICK_MS = 20;

const openTurns = ({ history, world }: Place): Step[] =>
  history.steps.filter(({ checkpoint, root }) => checkpoint && root === world.root);

/** The work tree as it is now. With `afresh`, a store that is over its cap is emptied first. */
async function checkpoint(place: Place, afresh: boolean): Promise<Checkpoint> {
  const { store, world, limits } = place;
  const checkpoints = store.checkpoints(world.root);
  const cap = limits.checkpointMegabytes * MEGABYTE;
  let survey = await checkpoints.survey(world.root, limits.checkpointMegabytes);
  if (afresh && checkpoints.totals.size > 0 && checkpoints.totals.size + survey.size > cap) {
    await record(place, openTurns(place), true);
    await checkpoints.remove();
    survey = await checkpoints.survey(world.root, limits.checkpointMegabytes);
  }
  if (survey.size > cap) {
    const size = `${Math.ceil(survey.size / MEGABYTE)} MB`;
    throw new VantaError(
      "too-large",
      `${size} of files is over undo.checkpointMegabytes (${limits.checkpointMegabytes})`,
    );
  }
  // The copies of what actions name matter more, and must not all be pushed out.
  if (survey.bytes > (limits.maxStoreMegabytes * MEGABYTE) / 2) {
    throw new VantaError(
      "too-large",
      `the files would take over half of undo.maxStoreMegabytes (${limits.maxStoreMegabytes})`,
    );
  }
  return store.withRoom(limits, survey.bytes, () => checkpoints.take(world.root, survey));
}

/** git knows only whether a file may be run, so the rest of a mode is taken from what is there now. */
function withMode(copy: State, now: Stats | undefined, { from, to }: Difference): State {
  if (copy?.kind !== "file") return copy;
  if (!now?.isFile()) return { kind: "file", hash: copy.hash, mode: copy.mode };
  const mode = now.mode & 0o7777;
  const runnable = from === "100755" ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
  return { kind: "file", hash: copy.hash, mode: from === to ? mode : runnable };
}

async function recordOne(place: Place, turn: Step, start: Checkpoint, end: Checkpoint): Promise<void> {
  const { store, history, limits, world } = place;
  const checkpoints = store.checkpoints(world.root);
  const differences = await checkpoints.differences(world.root, start, end);
  const names = differences.filter(({ from }) => from !== NOTHING && from !== FOLDER).map(({ name }) => name);
  const ignoresOthers = differences.some(({ name }) => basename(name) === ".gitignore");
  const busy = turn.busy ?? [];
  const isOwn = (stats: Stats | undefined): boolean =>
    busy.some(
      ([from, to]) => !stats || stats.isDirectory() || (stats.ctimeMs >= from - TICK_MS && stats.ctimeMs <= to + 1),
    );

  await checkpoints.withFiles(world.root, start, names, async (folder) => {
    const looker = new Looker();
    const copies = new Map<string, Stats | undefined>();
    for (const name of names) {
      copies.set(join(folder, name), looker.stats(join(folder, name)));
      await breathe();
    }
    await store.withRoom(limits, await store.costOf(copies), async (kept) => {
      const changes: Change[] = [];
      for (const difference of differences) {
        await breathe();
        const { name, from } = difference;
        const path = join(world.root, name);
        const stats = looker.stats(path);
        if (from === FOLDER && stats?.isDirectory()) continue;
        // It was there all along, and only came into view: `.gitignore` has changed, or a folder was empty.
        const since = stats?.isDirectory() || ignoresOthers ? stats?.birthtimeMs : stats?.ctimeMs;
        if (from === NOTHING && since !== undefined && since < turn.at + 1) continue;
        const copy = await store.objects.stateOf(join(folder, name), copies.get(join(folder, name)), kept);
        const before = from === FOLDER ? { kind: "folder" as const, mode: 0o755 } : withMode(copy, stats, difference);
        changes.push({ path, before, left: isOwn(stats) ? [await store.objects.stateOf(path, stats, "hash")] : [] });
      }
      await history.replaceChanges(turn, changes);
      history.amend(turn, { ...summaryOf(place, changes), busy });
    });
  });
}

const onlyNamed = (error: unknown): string => `only what its actions name can be undone: ${messageOf(error)}`;

/** A store that git fails on, as after a power cut, would fail every later turn too. It goes once no turn needs it. */
async function dropIfDamaged(place: Place, error: unknown): Promise<void> {
  const isGits = error instanceof VantaError && error.fault === "unavailable";
  if (isGits && openTurns(place).length === 0) await place.store.checkpoints(place.world.root).remove();
}

async function record(place: Place, turns: Step[], isFinal: boolean): Promise<void> {
  let end: Promise<Checkpoint> | undefined;
  let failure: unknown;
  for (const turn of turns) {
    if (!turn.checkpoint) continue;
    end ??= checkpoint(place, false);
    try {
      await recordOne(place, turn, turn.checkpoint, await end);
    } catch (error) {
      failure = error;
      place.history.amend(turn, { gap: onlyNamed(error) });
    }
    if (isFinal) place.history.amend(turn, { checkpoint: null });
  }
  await dropIfDamaged(place, failure);
}

/** Writes down what these turns have changed. Unless that `isFinal`, they stay open. */
export const recordTurns = (place: Place, turns: Step[], isFinal: boolean): Promise<void> =>
  place.store.checkpoints(place.world.root).line.join(() => record(place, turns, isFinal));

/** Ends the earlier turns that `hasEnded` picks, and takes the new one's checkpoint. */
export function beginTurn(place: Place, turn: Step, hasEnded: (earlier: Step) => boolean): Promise<void> {
  return place.store.checkpoints(place.world.root).line.join(async () => {
    try {
      await record(place, openTurns(place).filter(hasEnded), true);
      const taken = await checkpoint(place, true);
      const late = place.history.steps.some((step) => step.turn === turn.id);
      const gap = turn.ranUnread ? "its first command began before the checkpoint was complete" : undefined;
      place.history.amend(turn, { checkpoint: taken, late, gap });
    } catch (error) {
      place.history.amend(turn, { gap: onlyNamed(error) });
      await dropIfDamaged(place, error);
    }
  });
}

/** A turn's changes as one: those that its actions named, and those that only the checkpoints show. */
export async function changesOfTurn(history: History, turn: Step, actions: Step[]): Promise<Change[]> {
  const ranBetween = (from: number, to: number): boolean =>
    turn.busy?.some(([start]) => start >= from && start < to) ?? false;
  const named = new Map<string, Change & { first: number; last: number }>();
  for (const action of actions) {
    for (const change of await history.changesOf(action)) {
      if (!action.unconfirmed && !isChanged(change)) continue;
      const earlier = named.get(change.path);
      // Someone else changed the file between two of the turn's actions, and no command accounts for it.
      const isMixed =
        earlier &&
        (earlier.left.length === 0 ||
          (!earlier.left.some((left) => same(left, change.before)) && !ranBetween(earlier.last, action.at)));
      const before = earlier ? withContent(earlier.before, change.before) : change.before;
      named.set(change.path, {
        path: change.path,
        before,
        left: isMixed ? [] : change.left,
        first: earlier?.first ?? action.at,
        last: action.at,
      });
    }
  }
  const merged = new Map<string, Change>(named);
  for (const seen of await history.changesOf(turn)) {
    const own = named.get(seen.path);
    const isExact = own && (turn.late || sameContent(own.before, seen.before) || !ranBetween(0, own.first));
    const before = isExact ? withContent(own.before, seen.before) : seen.before;
    merged.set(seen.path, {
      path: seen.path,
      before,
      left: own?.left.length === 0 ? [] : [...(own?.left ?? []), ...seen.left],
    });
  }
  return [...merged.values()];
}

/** A file of which only the mode was noted takes its content from a later copy. */
const withContent = (state: State, later: State): State =>
  state?.kind === "file" && !state.hash && later?.kind === "file" ? { ...later, mode: state.mode } : state;
