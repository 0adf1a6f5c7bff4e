// The part of a checkpoint that follows git: the project's repository, its work trees, and those inside it.
import { messageOf } from "../../platform/errors.ts";
import type { WorkTree } from "../context.ts";
import { CLOCK_TICK_MS, changedAt, DiskPass } from "../disk/stats.ts";
import type { Pins } from "../git/pins.ts";
import { GitIndex, gitPath, isGitFolder, isLinked, type Reading, readIndex, readRefs } from "../git/repository.ts";
import { type Difference, type GitState, MEGABYTE, same } from "../state.ts";

interface Known {
  refs: Map<string, GitState>;
  /** Not written down, so absent after a restart. */
  index?: GitIndex;
  problem?: string;
}

const NO_REFS = new Map<string, GitState>();

const gone = <T>(value: T): Reading<T> => ({ value, changedAt: 0 });

/** What was deleted or moved has no time of its own, so a folder above `file` tells. The time decides whose change it is. */
function dateOf(reading: Reading<unknown>, file: string, since: number): number {
  if (reading.changedAt >= since - CLOCK_TICK_MS) return Math.max(since, reading.changedAt);
  return changedAt(new DiskPass(), file, since, () => true);
}

function refDifferences(
  gitFolder: string,
  old: Known["refs"],
  now: Reading<Known["refs"]>,
  since: number,
): Difference[] {
  if (now.value === old) return [];
  const at = dateOf(now, `${gitFolder}/packed-refs`, since);
  const paths = new Set([...old.keys(), ...now.value.keys()]);
  return [...paths].map((path) => ({ path, before: old.get(path) ?? null, after: now.value.get(path) ?? null, at }));
}

function indexDifferences(gitFolder: string, old: GitIndex, now: Reading<GitIndex>, since: number): Difference[] {
  if (now.value === old) return [];
  const at = dateOf(now, `${gitFolder}/index`, since);
  return now.value
    .differencesFrom(old)
    .map(({ name, before, after }) => ({ path: gitPath(gitFolder, "index", name), before, after, at }));
}

export class Repositories {
  readonly #known = new Map<string, Known>();
  readonly #pins: Pins;

  constructor(pins: Pins) {
    this.#pins = pins;
  }

  /** Why some repository's state is not in hand. */
  get problem(): string | undefined {
    return [...this.#known.values()].find(({ problem }) => problem)?.problem;
  }

  refs(): [path: string, state: GitState][] {
    return [...this.#known.values()].flatMap(({ refs }) => [...refs]);
  }

  /** `isNew` is false for a repository that was there before the checkpoint saw it. */
  follow(gitFolder: string, isNew: boolean): Map<string, GitState> {
    const known = this.#known.get(gitFolder) ?? { refs: new Map(), index: isNew ? new GitIndex() : undefined };
    this.#known.set(gitFolder, known);
    return known.refs;
  }

  async look({ limits }: WorkTree, since: number): Promise<Difference[]> {
    const all: Difference[] = [];
    for (const [gitFolder, known] of this.#known) {
      try {
        const isThere = isGitFolder(gitFolder);
        const [refs, index] = await Promise.all([
          isThere && !isLinked(gitFolder) ? readRefs(gitFolder) : gone(NO_REFS),
          isThere ? readIndex(gitFolder) : gone(new GitIndex()),
        ]);
        const differences = [
          ...refDifferences(gitFolder, known.refs, refs, since),
          ...(known.index ? indexDifferences(gitFolder, known.index, index, since) : []),
        ];
        const mustPin = known.problem !== undefined || refs.value !== known.refs || index.value !== known.index;
        for (const each of differences) {
          // These say what a remote has, which no undo changes. They come back only with their repository.
          const isRemotes = isThere && each.path.startsWith(gitPath(gitFolder, "ref", "refs/remotes/"));
          if (!isRemotes && !same(each.before, each.after)) all.push(each);
        }
        Object.assign(known, { refs: refs.value, index: index.value, problem: undefined });
        if (!isThere) this.#known.delete(gitFolder);
        else if (mustPin) await this.#pins.add(gitFolder, (limits.maxStoreMegabytes * MEGABYTE) / 2);
      } catch (error) {
        known.problem = messageOf(error);
      }
    }
    return all;
  }
}
