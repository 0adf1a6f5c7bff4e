// A copy of a work tree that is kept up to date, for what no effect names: the changes of a test, a formatter or git.
import { mkdirSync, type Stats } from "node:fs";
import { isWithin, nameOf, parentOf } from "../../core/scope/paths.ts";
import { messageOf, VantaError } from "../../platform/errors.ts";
import { gitFoldersOf } from "../../platform/project.ts";
import { holdCopy, tryToKeepFile, type WorkTree } from "../context.ts";
import { FolderEvents } from "../disk/folder-events.ts";
import { yieldToOthers } from "../disk/pace.ts";
import { databaseOf } from "../disk/sqlite.ts";
import { changedAt, contentStamp, fileStateOf, outlineOf, statsOf } from "../disk/stats.ts";
import { isGitFolder, parseGitPath } from "../git/repository.ts";
import { type Difference, type GitState, isRegenerable, MEGABYTE, type State, same, whyUnkept } from "../state.ts";
import { appendLines, readLines, replaceLines } from "../store/lines.ts";
import type { CheckpointLine, CopyHolder } from "../store/store.ts";
import { isInGitFolder } from "./coverage.ts";
import { Repositories } from "./repositories.ts";
import { Walk, type Walked } from "./walk.ts";

/** Files that git does not track leave the rest of the cap to those that it does, and to secrets. */
const UNTRACKED_SHARE = 0.9;
const SPARE_LINES = 5000;
const BUSY_AFTER_LOOK_MS = 5000;
/** Finding out that a tree has too many files takes seconds, which not every command should wait for. */
const RETRY_TOO_LARGE_MS = 600_000;

const keptSizeOf = (state: State | undefined): number => (state?.kind === "file" && state.hash ? (state.size ?? 0) : 0);
const inodeOf = (state: State): number | undefined =>
  state?.kind === "file" ? Number.parseInt(state.identity ?? "", 10) : undefined;

export class Checkpoint implements CopyHolder {
  readonly file: string;
  /** True once it has seen the whole work tree. */
  isComplete = false;
  isReleased = false;
  /** When it last read every path, whatever the events said. */
  verifiedAt = 0;
  readonly #isNeeded: () => boolean;
  readonly #entries = new Map<string, { state: State; stamp?: string }>();
  readonly #children = new Map<string, Set<string>>();
  readonly #unkept = new Set<string>();
  readonly #events: FolderEvents;
  readonly #repositories: Repositories;
  #failure?: string;
  #retryAt = 0;
  #isLooking = false;
  #idleFrom = performance.now() + BUSY_AFTER_LOOK_MS;
  #bytes = 0;
  #lookedAt = 0;
  #unsaved: CheckpointLine[] = [];
  #savedLines = 0;

  constructor({ store, projectId, root }: WorkTree, listener: { isBusy(): boolean; onEvent(): void }) {
    this.file = store.checkpointFile(projectId, root);
    this.#isNeeded = listener.isBusy;
    this.#events = new FolderEvents(listener.onEvent);
    this.#repositories = new Repositories(store.pins(projectId));
  }

  /** Why it cannot be relied on as a whole. */
  get problem(): string | undefined {
    return this.#failure ?? this.#repositories.problem;
  }

  /** Whether a look costs only as much as what has changed. */
  get isCheap(): boolean {
    return this.isComplete && !this.#events.isBlind;
  }

  /** An action that has just looked at it is about to need it. */
  isBusy(): boolean {
    return this.#isNeeded() || this.#isLooking || performance.now() < this.#idleFrom;
  }

  *states(): Iterable<State> {
    for (const { state } of this.#entries.values()) yield state;
  }

  has(path: string): boolean {
    return this.#entries.has(path);
  }

  /** The paths that have no copy, each with the reason. Build output is not among them. */
  unkept(): [path: string, why: string][] {
    return [...this.#unkept].flatMap((path) => {
      const state = this.#entries.get(path)?.state ?? null;
      return isRegenerable(state) ? [] : [[path, whyUnkept(state) ?? ""]];
    });
  }

  namesOf(inodes: Set<number | undefined>): string[] {
    const names: string[] = [];
    for (const [path, { state }] of inodes.size > 0 ? this.#entries : [])
      if (inodes.has(inodeOf(state))) names.push(path);
    return names;
  }

  release(): void {
    this.isReleased = true;
    this.#events.close();
  }

  /** Brings the copy up to date. Never throws; the first look of all finds no differences. */
  async look(tree: WorkTree, verifies = false): Promise<Difference[]> {
    const differences: Difference[] = [];
    if (Date.now() < this.#retryAt) return differences;
    this.#isLooking = true;
    try {
      if (this.#lookedAt === 0) await this.#load();
      const isFirst = this.#entries.size === 0;
      const [since, startedAt] = [this.#lookedAt, Date.now()];
      const { paths, isComplete } = await this.#events.take();
      const readsAll = verifies || !isComplete || this.#failure !== undefined;
      await this.#lookAtFiles(tree, readsAll ? undefined : paths, since, differences);
      for (const difference of await this.#repositories.look(tree, since)) {
        differences.push(difference);
        if (parseGitPath(difference.path)?.part !== "index") this.#unsaved.push([difference.path, difference.after]);
      }
      if (readsAll) this.verifiedAt = startedAt;
      this.#lookedAt = startedAt;
      this.#failure = undefined;
      // Without its file it serves this kernel just as well.
      await this.#save().catch(() => {});
      this.isComplete = true;
      return isFirst ? [] : differences;
    } catch (error) {
      this.#failure = messageOf(error);
      if (error instanceof VantaError && error.fault === "too-large") this.#retryAt = Date.now() + RETRY_TOO_LARGE_MS;
      return this.isComplete ? differences : [];
    } finally {
      this.#isLooking = false;
      this.#idleFrom = performance.now() + BUSY_AFTER_LOOK_MS;
    }
  }

  async #lookAtFiles(tree: WorkTree, dirty: Set<string> | undefined, since: number, out: Difference[]): Promise<void> {
    // A stranger's `.git` can point at any folder.
    const gitFolder = [gitFoldersOf(tree.root)?.common].find((folder) => folder && isGitFolder(folder));
    const tops = gitFolder && !isWithin(gitFolder, tree.root) ? [tree.root, gitFolder] : [tree.root];
    const starts = dirty ? this.#startsFor(dirty, tops) : tops;
    if (starts.length === 0) return;
    const walk = new Walk({ tree, gitFolder, events: this.#events, earlier: (path) => this.#entries.get(path)?.state });
    await walk.run(starts);
    // A write through one name of a file raises no event for the others.
    const shared = walk.found.filter(({ stats }) => dirty && stats.isFile() && stats.nlink > 1);
    await walk.run(this.namesOf(new Set(shared.map(({ stats }) => stats.ino))));

    const found = new Map(walk.found.map((each) => [each.path, each]));
    // What is in a folder that only now comes into view, or goes out of it, has not changed by that.
    const turned = [...found.values()].filter(({ path, unkept }) => {
      const before = this.#entries.get(path)?.state;
      return before?.kind === "folder" && this.#unkept.has(path) !== (unkept !== undefined);
    });
    const note = (path: string, after: State, stamp?: string): void => {
      const before = this.#set(path, after, stamp);
      holdCopy(tree, before);
      this.#unsaved.push([path, after, stamp]);
      if (same(before, after) || turned.some((folder) => isWithin(path, folder.path))) return;
      out.push({
        path,
        before,
        after,
        at: since > 0 ? changedAt(walk.pass, path, since, (folder) => found.has(folder), before) : 0,
      });
    };
    const removeMissing = async (path: string): Promise<void> => {
      for (const child of [...(this.#children.get(path) ?? [])]) await removeMissing(child);
      if (this.#entries.has(path) && !found.has(path)) note(path, null);
      if (this.#children.has(path) || !found.has(path)) await yieldToOthers();
    };
    for (const path of starts) await removeMissing(path);

    const files: Walked[] = [];
    for (const each of found.values()) {
      const { path, stats, unkept } = each;
      const earlier = this.#entries.get(path);
      if (nameOf(path) === "HEAD" && isInGitFolder(path, gitFolder) && isGitFolder(parentOf(path))) {
        this.#repositories.follow(parentOf(path), earlier === undefined && since > 0);
      }
      if (stats.isFile()) {
        if (earlier?.stamp === undefined || earlier.stamp !== contentStamp(path, stats)) files.push(each);
      } else {
        const state = unkept ?? outlineOf(path, stats);
        if (JSON.stringify(state) !== JSON.stringify(earlier?.state)) note(path, state);
      }
      await yieldToOthers();
    }
    for (const { path, stats, share } of await this.#byWorth(tree, walk, files)) {
      const stamp = contentStamp(path, stats);
      note(path, await this.#keep(tree, path, stats, share), stamp);
    }
  }

  /** The topmost of the paths that events name. A top has no folder above it to tell of its going and coming. */
  #startsFor(dirty: Set<string>, tops: string[]): string[] {
    const starts = new Set([...dirty].map((path) => databaseOf(path) ?? path));
    for (const top of tops) {
      const state = outlineOf(top, statsOf(top));
      if (JSON.stringify(state) !== JSON.stringify(this.#entries.get(top)?.state ?? null)) starts.add(top);
    }
    const isBelowAnother = (path: string): boolean =>
      path !== "/" && (starts.has(parentOf(path)) || isBelowAnother(parentOf(path)));
    const isWatched = (path: string): boolean =>
      tops.includes(path) || (this.#entries.has(parentOf(path)) && !this.#unkept.has(parentOf(path)));
    return [...starts].filter((path) => isWatched(path) && !isBelowAnother(path));
  }

  /** When not all fit: what git tracks and secrets, and then the smallest. */
  async #byWorth(tree: WorkTree, walk: Walk, files: Walked[]): Promise<(Walked & { share: number })[]> {
    const bytes = files.reduce((sum, { stats }) => sum + stats.size, this.#bytes);
    const allFit = bytes <= tree.limits.checkpointMegabytes * MEGABYTE * UNTRACKED_SHARE;
    const ranked: (Walked & { share: number })[] = [];
    for (const file of files) {
      const { path } = file;
      const comesFirst = allFit || isInGitFolder(path) || tree.scope.secret(path) || (await walk.tracked.has(path));
      ranked.push({ ...file, share: comesFirst ? 1 : UNTRACKED_SHARE });
      await yieldToOthers();
    }
    return allFit ? ranked : ranked.sort((a, b) => b.share - a.share || a.stats.size - b.stats.size);
  }

  async #keep(tree: WorkTree, path: string, stats: Stats, share: number): Promise<State> {
    const { checkpointMegabytes } = tree.limits;
    const growth = stats.size - keptSizeOf(this.#entries.get(path)?.state);
    if (growth <= 0 || this.#bytes + growth <= checkpointMegabytes * MEGABYTE * share)
      return tryToKeepFile(tree, path, stats);
    return { ...fileStateOf(stats), unkept: `it does not fit in undo.checkpointMegabytes (${checkpointMegabytes})` };
  }

  /** Gives what was there before. */
  #set(path: string, state: State, stamp?: string): State {
    const before = this.#entries.get(path)?.state ?? null;
    this.#bytes += keptSizeOf(state) - keptSizeOf(before);
    if (whyUnkept(state)) this.#unkept.add(path);
    else this.#unkept.delete(path);
    if (before?.kind === "folder" && (state?.kind !== "folder" || state.unkept)) this.#events.unwatch(path);
    const folder = parentOf(path);
    const siblings = this.#children.get(folder) ?? new Set();
    if (state) {
      this.#entries.set(path, { state, stamp });
      this.#children.set(folder, siblings.add(path));
    } else {
      this.#entries.delete(path);
      if (siblings.delete(path) && siblings.size === 0) this.#children.delete(folder);
    }
    return before;
  }

  async #load(): Promise<void> {
    const lines = await readLines<CheckpointLine>(this.file);
    for (const [path, state, stamp] of lines) {
      const gitFolder = parseGitPath(path)?.gitFolder;
      const refs = gitFolder && this.#repositories.follow(gitFolder, false);
      if (!refs) this.#set(path, state, stamp);
      else if (state) refs.set(path, state as GitState);
      else refs.delete(path);
      await yieldToOthers();
    }
    this.#savedLines = lines.length;
    this.#lookedAt = statsOf(this.file)?.mtimeMs ?? 0;
  }

  async #save(): Promise<void> {
    const lines = this.#unsaved;
    this.#unsaved = [];
    if (lines.length === 0 || this.isReleased) return;
    const savedLines = this.#savedLines;
    const appends = savedLines <= 2 * this.#entries.size + SPARE_LINES;
    // Whatever fails, the file is written afresh the next time.
    this.#savedLines = Number.POSITIVE_INFINITY;
    mkdirSync(parentOf(this.file), { recursive: true, mode: 0o700 });
    if (appends) await appendLines(this.file, lines);
    else {
      const files = [...this.#entries].map(([path, { state, stamp }]): CheckpointLine => [path, state, stamp]);
      await replaceLines(this.file, [...files, ...this.#repositories.refs()]);
    }
    this.#savedLines = appends ? savedLines + lines.length : this.#entries.size;
  }
}
