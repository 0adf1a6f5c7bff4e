import { existsSync, lstatSync, readdirSync, rmSync, type Stats } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { VantaError } from "../platform/errors.ts";
import { sha256 } from "../platform/hash.ts";
import { Checkpoints } from "./checkpoints.ts";
import { History, type Step } from "./history.ts";
import { Objects } from "./objects.ts";
import { breathe, Line } from "./pace.ts";
import { BLOCK, hashOf, MEGABYTE, onDisk } from "./state.ts";

export interface Limits {
  maxStoreMegabytes: number;
  maxActionMegabytes: number;
  maxAgeDays: number;
  checkpointMegabytes: number;
}

const DAY_MS = 86_400_000;
/** In one project. They are held in memory. */
const MAX_STEPS = 5000;
/** A sweep for room frees more than is needed, so that the next is far off. */
const SWEPT_TO = 0.9;

export const isExpired = (at: number, { maxAgeDays }: Limits): boolean => at < Date.now() - maxAgeDays * DAY_MS;

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
const sizeOf = (path: string): number => onDisk(lstatSync(path, { throwIfNoEntry: false })?.size ?? 0);

/** All that undo keeps, for every project, under one ceiling and one age limit. */
export class Store {
  readonly objects: Objects;
  readonly #folder: string;
  readonly #histories = new Map<string, History>();
  readonly #checkpoints = new Map<string, Checkpoints>();
  readonly #sweeps = new Line();
  /** The objects of work in progress, which no step names yet. */
  readonly #leases = new Set<Set<string>>();
  #endedDuringSweep?: Set<string>[];
  /** At least what the store takes up. Unknown until the first sweep. */
  #used?: number;
  #reserved = 0;

  constructor(folder: string) {
    this.#folder = folder;
    this.objects = new Objects(join(folder, "objects"));
  }

  history(projectId: string): History {
    const history = this.#histories.get(projectId) ?? new History(join(this.#folder, "steps", projectId));
    this.#histories.set(projectId, history);
    return history;
  }

  checkpoints(root: string): Checkpoints {
    return this.#checkpointsNamed(sha256(root).slice(0, 16));
  }

  /** The bytes that copying these files may add. */
  async costOf(files: Iterable<[string, Stats | undefined]>): Promise<number> {
    let bytes = 0;
    for (const [path, stats] of files) {
      if (stats?.isFile() && !this.objects.holds(path, stats)) bytes += onDisk(stats.size);
      await breathe();
    }
    return bytes;
  }

  /** Makes room for `bytes`, and keeps the objects that the work names in `kept` until a step does. */
  async withRoom<T>(
    limits: Limits,
    bytes: number,
    work: (kept: Set<string>) => Promise<T>,
    kept = new Set<string>(),
  ): Promise<T> {
    const ceiling = limits.maxStoreMegabytes * MEGABYTE;
    const needed = bytes + BLOCK;
    if (this.#reserved + needed > ceiling) {
      throw new VantaError("too-large", `it does not fit in undo.maxStoreMegabytes (${limits.maxStoreMegabytes})`);
    }
    this.#leases.add(kept);
    this.#reserved += needed;
    try {
      // A small copy does not wait for a new kernel to measure its store.
      const mustSweep = this.#used === undefined ? needed > ceiling / 100 : this.#used + this.#reserved > ceiling;
      if (mustSweep) await this.sweep(limits);
      return await work(kept);
    } finally {
      this.#reserved -= needed;
      if (this.#used !== undefined) this.#used += needed;
      this.#leases.delete(kept);
      this.#endedDuringSweep?.push(kept);
    }
  }

  needsSweep(history: History): boolean {
    return !this.#endedDuringSweep && (this.#used === undefined || history.size > MAX_STEPS);
  }

  /** Drops what is too old, then the oldest until the rest fits, then every object that no step needs. */
  sweep(limits: Limits): Promise<void> {
    return this.#sweeps.join(async () => {
      const ended: Set<string>[] = [];
      this.#endedDuringSweep = ended;
      try {
        const before = this.#used ?? 0;
        this.#used = before;
        const { live, bytes } = await this.#dropOldest(limits);
        for (const name of existsSync(this.objects.folder) ? await readdir(this.objects.folder) : []) {
          const isNeeded = live.has(name) || [...this.#leases, ...ended].some((kept) => kept.has(name));
          if (!isNeeded) rmSync(this.objects.pathOf(name), { force: true });
          await breathe();
        }
        this.#used += bytes - before;
      } finally {
        this.#endedDuringSweep = undefined;
      }
    });
  }

  async #dropOldest(limits: Limits): Promise<{ live: Set<string>; bytes: number }> {
    const ceiling = limits.maxStoreMegabytes * MEGABYTE;
    const budget = this.#reserved > 0 ? ceiling * SWEPT_TO - this.#reserved : ceiling;

    const histories = namesIn(join(this.#folder, "steps")).map((id) => this.history(id));
    const steps = histories.flatMap((history) =>
      history.steps.reverse().map((step, rank) => ({ at: rank < MAX_STEPS * SWEPT_TO ? step.at : 0, history, step })),
    );
    const checkpoints = namesIn(join(this.#folder, "checkpoints")).map((name) => this.#checkpointsNamed(name));
    const newestFirst = [...steps, ...checkpoints.map((store) => ({ at: store.usedAt, store }))].sort(
      (a, b) => b.at - a.at,
    );

    const live = new Set<string>();
    const dropped = new Map<History, Step[]>(histories.map((history) => [history, []]));
    let bytes = 0;
    let isFull = false;
    const fits = async (item: (typeof newestFirst)[number]): Promise<boolean> => {
      if (isExpired(item.at, limits)) return false;
      const cost =
        "store" in item ? { ...item.store.totals, hashes: [] } : await this.#costOfStep(item.history, item.step, live);
      if (bytes + cost.bytes > budget) return false;
      bytes += cost.bytes;
      for (const hash of cost.hashes) live.add(hash);
      return true;
    };
    for (const item of newestFirst) {
      isFull ||= !(await fits(item));
      if (!isFull) continue;
      if ("store" in item) await item.store.remove();
      else dropped.get(item.history)?.push(item.step);
    }
    for (const [history, old] of dropped) if (old.length > 0) await history.drop(old);
    return { live, bytes };
  }

  async #costOfStep(history: History, step: Step, live: Set<string>): Promise<{ bytes: number; hashes: Set<string> }> {
    const hashes = new Set<string>();
    let bytes = sizeOf(history.fileOf(step)) + JSON.stringify(step).length;
    for (const { before } of await history.changesOf(step)) {
      const hash = hashOf(before);
      if (hash === undefined || live.has(hash) || hashes.has(hash)) continue;
      hashes.add(hash);
      bytes += sizeOf(this.objects.pathOf(hash));
      await breathe();
    }
    return { bytes, hashes };
  }

  #checkpointsNamed(name: string): Checkpoints {
    const store = this.#checkpoints.get(name) ?? new Checkpoints(join(this.#folder, "checkpoints", name));
    this.#checkpoints.set(name, store);
    return store;
  }
}
