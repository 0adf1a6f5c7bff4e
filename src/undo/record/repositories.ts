// The part of a checkpoint that follows git: the project's repository, its work trees, and those inside it.
import { messageOf } from "../../platform/errors.ts";
import type { WorkTree } from "../context.ts";
import type { Pins } from "../git/pins.ts";
import { GitIndex, gitPath, isGitFolder, isLinked, readIndex, readRefs } from "../git/repository.ts";
import { type Difference, type GitState, MEGABYTE, same } from "../state.ts";

interface Known {
  refs: Map<string, GitState>;
  /** Not written down, so absent after a restart. */
  index?: GitIndex;
  problem?: string;
}

const NO_REFS = new Map<string, GitState>();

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
        const gone = <T>(value: T) => ({ value, changedAt: since });
        const [refs, index] = await Promise.all([
          isThere && !isLinked(gitFolder) ? readRefs(gitFolder) : gone(NO_REFS),
          isThere ? readIndex(gitFolder) : gone(new GitIndex()),
        ]);
        const differences: Difference[] = [];
        for (const path of refs.value === known.refs ? [] : new Set([...known.refs.keys(), ...refs.value.keys()])) {
          const [before = null, after = null] = [known.refs.get(path), refs.value.get(path)];
          differences.push({ path, before, after, at: Math.max(since, refs.changedAt) });
        }
        const entries = known.index && index.value !== known.index ? index.value.differencesFrom(known.index) : [];
        for (const { name, before, after } of entries) {
          const path = gitPath(gitFolder, "index", name);
          differences.push({ path, before, after, at: Math.max(since, index.changedAt) });
        }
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
