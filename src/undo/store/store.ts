// All that undo keeps, for every project, under one ceiling and one age limit.
//   objects/            copies of files
//   steps/PROJECT/      the journal, and each step's changes
//   trees/PROJECT/      each work tree's checkpoint
//   pins/PROJECT/       git's objects
import { existsSync, rmSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { VantaError } from "../../platform/errors.ts";
import { sha256 } from "../../platform/hash.ts";
import { namesInAny } from "../disk/names.ts";
import { JobQueue, yieldToOthers } from "../disk/pace.ts";
import { statsOf } from "../disk/stats.ts";
import { Pins } from "../git/pins.ts";
import { hashOf, MEGABYTE, onDisk, type State } from "../state.ts";
import type { Step } from "../step.ts";
import { advanceTrustedTime, DAY_MS } from "./clock.ts";
import { evict, type Item, MAX_STEPS } from "./eviction.ts";
import { FORMAT_1_CHECKPOINTS } from "./format-1.ts";
import { History } from "./history.ts";
import { readLines } from "./lines.ts";
import { CHUNK, Objects } from "./objects.ts";

export interface Limits {
  maxStoreMegabytes: number;
  maxActionMegabytes: number;
  maxAgeDays: number;
  checkpointMegabytes: number;
}

/** A line of a checkpoint's file. Later lines replace earlier ones. */
export type CheckpointLine = [path: string, state: State, stamp?: string];

/** What is in memory of a checkpoint or an open action, whose copies must stay. */
export interface CopyHolder {
  states(): Iterable<State>;
  isBusy(): boolean;
  /** Its copies are about to go. */
  release(): void;
}

/** A sweep for room frees more than is needed, so that the next is far off. */
const SWEPT_TO = 0.9;
/** A new kernel copies this share of the ceiling before it must have measured its store. */
const UNMEASURED_SHARE = 0.01;
/** For this long after a sweep that could not make room, the next request is refused without another. */
const FULL_FOR_MS = 1000;

const SPARED_FOR_MS = 60_000;

const sizeOf = (path: string): number => onDisk(statsOf(path)?.size ?? 0);

export class Store {
  readonly folder: string;
  readonly objects: Objects;
  /** By the file in which each is written down. */
  readonly holders = new Map<string, CopyHolder>();
  readonly #histories = new Map<string, History>();
  readonly #sweeps = new JobQueue();
  readonly #isFollowed: (projectId: string) => boolean;
  #spared?: { step: Step; until: number };
  #jobs = 0;
  #sweepsWaiting = 0;
  /** What the last sweep left, and what has been added since it began. */
  #measured?: number;
  #added = 0;
  #fullAt = Number.NEGATIVE_INFINITY;

  /** `isFollowed` says whether the kernel is at work on a project, whose history must then stay in memory. */
  constructor(folder: string, isFollowed: (projectId: string) => boolean) {
    this.#isFollowed = isFollowed;
    this.folder = folder;
    this.objects = new Objects(folder);
  }

  history(projectId: string): History {
    const history = this.#histories.get(projectId) ?? new History(join(this.folder, "steps", projectId));
    this.#histories.set(projectId, history);
    return history;
  }

  /** Frees the memory of a project that nothing works on. */
  forget(projectId: string): void {
    this.#histories.delete(projectId);
  }

  pins(projectId: string): Pins {
    return new Pins(join(this.folder, "pins", projectId));
  }

  checkpointFile(projectId: string, root: string): string {
    return join(this.folder, "trees", projectId, sha256(root).slice(0, 16));
  }

  /** Runs a job that makes or needs copies. No sweep removes those in `objects.inUse` until it has ended. */
  async use<T>(job: () => Promise<T>): Promise<T> {
    this.#jobs++;
    try {
      return await job();
    } finally {
      if (--this.#jobs === 0) this.objects.inUse.clear();
    }
  }

  makeRoom(projectId: string, limits: Limits, bytes: number): Promise<void> | undefined {
    const ceiling = limits.maxStoreMegabytes * MEGABYTE;
    const take = (): boolean => {
      const fits = (this.#measured ?? ceiling * (1 - UNMEASURED_SHARE)) + this.#added + bytes <= ceiling;
      if (fits) this.#added += bytes;
      return fits;
    };
    if (take()) return undefined;
    const swept = performance.now() - this.#fullAt < FULL_FOR_MS ? undefined : this.sweep(limits, { projectId, bytes });
    return Promise.resolve(swept).then(() => {
      if (take()) return;
      if (swept) this.#fullAt = performance.now();
      throw new VantaError("too-large", `it does not fit in undo.maxStoreMegabytes (${limits.maxStoreMegabytes})`);
    });
  }

  needsSweep(history: History): boolean {
    return this.#sweepsWaiting === 0 && (this.#measured === undefined || history.size > MAX_STEPS);
  }

  /** Sweeps if the project has a step that is too old. */
  async expire(history: History, limits: Limits): Promise<void> {
    const [oldest] = history.steps;
    const isDue = oldest !== undefined && oldest.at < Date.now() - limits.maxAgeDays * DAY_MS;
    // A step that a sweep has just spared is open, or the clock is not believed.
    if (!isDue || (oldest === this.#spared?.step && performance.now() < this.#spared.until)) return;
    await this.sweep(limits);
    this.#spared = { step: oldest, until: performance.now() + SPARED_FOR_MS };
  }

  /** Drops what is too old, then what does not fit, then every object that nothing needs. */
  sweep(limits: Limits, need?: { projectId: string; bytes: number }): Promise<void> {
    this.#sweepsWaiting++;
    const job = async (): Promise<void> => {
      this.objects.isBeingSwept = true;
      const addedBefore = this.#added;
      try {
        this.#measured = existsSync(this.folder) ? await this.#sweep(limits, need) : 0;
        this.#added -= addedBefore;
      } finally {
        this.objects.isBeingSwept = false;
        this.#sweepsWaiting--;
      }
    };
    return this.#sweeps.run(() => this.use(job));
  }

  async #sweep(limits: Limits, need?: { projectId: string; bytes: number }): Promise<number> {
    const { objects } = this;
    const files = await readdir(objects.folder).catch(() => []);
    const sizes = new Map<string, number>();
    const chunked = new Set<string>();
    for (const file of files) {
      const [name = "", form] = file.split(".");
      if (form === "chunks") chunked.add(name);
      sizes.set(name, (sizes.get(name) ?? 0) + (form === "clone" ? 0 : sizeOf(objects.pathOf(file))));
      await yieldToOthers();
    }
    const withChunks = (hashes: (string | undefined)[]): string[] => [
      ...new Set(hashes.flatMap((hash) => (!hash ? [] : chunked.has(hash) ? [hash, ...objects.chunksOf(hash)] : hash))),
    ];

    const projects = new Map<string, Item[]>();
    const ids = new Set(["steps", "trees"].flatMap((part) => namesInAny(join(this.folder, part))));
    for (const id of ids) projects.set(id, await this.#itemsOf(id, withChunks));
    const all = [...projects.values()].flat();
    const lastUsedAt = all.reduce((time, { at }) => (at < Date.now() - DAY_MS ? Math.max(time, at) : time), 0);
    const expiredBefore =
      advanceTrustedTime(join(this.folder, "clock"), lastUsedAt || Date.now()) - limits.maxAgeDays * DAY_MS;
    const ceiling = limits.maxStoreMegabytes * MEGABYTE;
    // The chunks of a clone are in no file of their own.
    const sizeOfObject = (name: string): number => sizes.get(name) ?? CHUNK;
    const named = new Set(all.flatMap((item) => item.objects));
    const unnamed = [...objects.inUse].reduce((sum, name) => sum + (named.has(name) ? 0 : (sizes.get(name) ?? 0)), 0);
    const budget = (need ? ceiling * SWEPT_TO - need.bytes : ceiling) - unnamed;
    const { needed, bytes } = evict(projects, sizeOfObject, {
      budget,
      ceiling,
      expiredBefore,
      askedBy: need?.projectId,
    });

    for (const name of withChunks([...objects.inUse])) needed.add(name);
    for (const file of files) {
      const [name = ""] = file.split(".");
      if (!needed.has(name) && !objects.inUse.has(name)) rmSync(objects.pathOf(file), { force: true });
      await yieldToOthers();
    }
    for (const id of ids) {
      const { steps, lastId } = this.history(id);
      const hasCheckpoint = namesInAny(join(this.folder, "trees", id)).length > 0;
      if (steps.length === 0 && !hasCheckpoint) await this.pins(id).remove();
      else await this.pins(id).prune(steps[0]?.id ?? lastId + 1, lastId, ceiling);
    }
    const format1 = join(this.folder, FORMAT_1_CHECKPOINTS);
    if (!all.some(({ step }) => step?.checkpoint)) await rm(format1, { recursive: true, force: true });
    for (const id of ids) if (!this.#isFollowed(id)) this.forget(id);
    return bytes + unnamed;
  }

  /** Oldest first. Checkpoints are read before steps, since a copy passes from the one to the other. */
  async #itemsOf(projectId: string, withChunks: (hashes: (string | undefined)[]) => string[]): Promise<Item[]> {
    const checkpoints: Item[] = [];
    const trees = join(this.folder, "trees", projectId);
    for (const file of namesInAny(trees).map((name) => join(trees, name))) {
      const holder = this.holders.get(file);
      const states = holder
        ? [...holder.states()]
        : new Map((await readLines<CheckpointLine>(file)).map(([path, state]) => [path, state])).values();
      const item: Item = {
        at: statsOf(file)?.mtimeMs ?? 0,
        objects: withChunks([...states].map(hashOf)),
        bytes: sizeOf(file),
        // An action may begin to need it while the sweep reads on.
        isBusy: () => this.holders.get(file)?.isBusy() ?? false,
        remove: () => {
          this.holders.get(file)?.release();
          rmSync(file, { force: true });
        },
      };
      checkpoints.push(item);
    }
    const history = this.history(projectId);
    const steps: Item[] = [];
    for (const step of history.steps) {
      const held = [...(this.holders.get(history.fileOf(step))?.states() ?? [])];
      const { baseline, changes } = await history.read(step);
      steps.push({
        at: step.at,
        step,
        objects: withChunks([...held, ...[...baseline, ...changes].map(({ before }) => before)].map(hashOf)),
        bytes: sizeOf(history.fileOf(step)) + JSON.stringify(step).length,
        isBusy: () => this.holders.has(history.fileOf(step)),
        remove: () => history.drop(step),
      });
      await yieldToOthers();
    }
    // A checkpoint can be made again, and a step cannot.
    return [...checkpoints, ...steps];
  }
}
