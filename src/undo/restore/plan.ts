// What a restore would do, given what is on the disk now and what the person has chosen.
import { childOf, isBelow, nameOf, parentOf } from "../../core/scope/paths.ts";
import { messageOf } from "../../platform/errors.ts";
import { megabytesOf, type WorkTree } from "../context.ts";
import { namesInAny } from "../disk/names.ts";
import { yieldToOthers } from "../disk/pace.ts";
import { databaseOf } from "../disk/sqlite.ts";
import { DiskPass, outlineOf } from "../disk/stats.ts";
import { GitPass, parseGitPath } from "../git/repository.ts";
import { labelOf } from "../labels.ts";
import type { UndoRequest } from "../protocol.ts";
import { hasBuildName, isGitStorage } from "../record/coverage.ts";
import {
  hashOf,
  identityOf,
  isModeOnly,
  isRegenerable,
  MEGABYTE,
  type State,
  same,
  sameContent,
  whyUnkept,
} from "../state.ts";
import type { Step } from "../step.ts";
import { addGitConflicts, keepRepositoriesWhole } from "./git-plan.ts";
import { gitFoldersThat, type Move } from "./move.ts";
import { type Reversal, reversalsOf } from "./reversals.ts";

export interface Planned {
  /** Parents come before what is in them. */
  moves: Move[];
  /** Build output that the steps made, and that stays. */
  builds: string[];
  /** What is now at each path that the steps changed. */
  found: [path: string, state: State][];
}

function conflictOf({ now, to }: Pick<Move, "now" | "to">, left: State, isMixed: boolean): string | undefined {
  if (isMixed) return "someone else changed it between two of the agent's changes";
  if (same(left, now)) return undefined;
  // These are also what a restore that was cut short leaves behind.
  if (now?.kind === "folder" && to?.kind === "folder" && left?.kind !== "folder") return undefined;
  if (now === null && left !== null && to !== null && left.kind !== to.kind) return undefined;
  if (now?.kind === "link") return "a link has appeared here since";
  return now ? "it has changed since" : "it has been deleted since";
}

class Planner {
  readonly #tree: WorkTree;
  readonly #request: UndoRequest;
  readonly #disk = new DiskPass();
  readonly #git = new GitPass();
  readonly #moves = new Map<string, Move>();
  readonly #builds = new Set<string>();
  readonly #found: Planned["found"] = [];
  readonly #included: Set<string>;
  readonly #excluded: Set<string>;

  constructor(tree: WorkTree, request: UndoRequest) {
    this.#tree = tree;
    this.#request = request;
    this.#included = new Set(request.include);
    this.#excluded = new Set(request.exclude);
  }

  async plan(steps: Step[]): Promise<Planned> {
    const reversals = await reversalsOf(this.#tree.history, steps);
    for (const reversal of reversals) await this.#add(reversal);
    this.#pairMoved();
    this.#doubtCreations();
    await addGitConflicts(this.#tree, steps, this.#moves, this.#git);
    for (const move of this.#sorted()) this.#choose(move);
    keepRepositoriesWhole(this.#sorted());
    for (const move of this.#sorted()) {
      if (move.to && !move.stays && !move.git) this.#block(move, this.#obstacleAt(parentOf(move.path)));
    }
    for (const { source, stays } of this.#moves.values())
      if (source && stays) this.#block(source, "it is the only copy of what was moved here");
    await this.#keepOccupiedFolders();
    return {
      moves: this.#sorted(),
      builds: [...this.#builds].filter((path) => !this.#builds.has(parentOf(path))),
      found: this.#found,
    };
  }

  #sorted(): Move[] {
    return [...this.#moves.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  #isIn(paths: Set<string>, path: string): boolean {
    return paths.size > 0 && paths.has(labelOf(this.#tree, path));
  }

  #takesUncertain(path: string): boolean {
    const { later, uncertain = later === "overwrite" ? "restore" : "leave" } = this.#request;
    return uncertain === "restore" || this.#isIn(this.#included, path);
  }

  async #add(reversal: Reversal): Promise<void> {
    await yieldToOthers();
    const { path, left, original, certain, uncertain } = reversal;
    const isPartial = uncertain !== undefined && certain !== undefined && !this.#takesUncertain(path);
    const { state: to, isMixed } = certain && (isPartial || !uncertain) ? certain : original;
    const move: Move = { path, git: parseGitPath(path), now: null, to, uncertain, isPartial, reversal, stays: false };
    try {
      await this.#readNow(move);
    } catch (error) {
      move.blocked = messageOf(error);
    }
    this.#found.push([path, move.now]);
    // A repository that is put back file by file may bring a ref with it that an earlier step made.
    const mayReturn = move.git && to === null && left !== null && !this.#disk.isFolder(move.git.gitFolder);
    if (to?.kind === "other" || (same(move.now, to) && !move.blocked && !mayReturn)) return;
    move.conflict = conflictOf(move, left, isMixed);
    this.#moves.set(path, move);
  }

  async #readNow(move: Move): Promise<void> {
    const { path, git, to } = move;
    if (git) {
      move.now = await this.#git.stateAt(git);
      return;
    }
    const { store, limits } = this.#tree;
    const stats = this.#disk.stats(path);
    Object.assign(move, { stats, now: outlineOf(path, stats) });
    if (!stats?.isFile()) return;
    if (isModeOnly(to)) move.now = { kind: "file", mode: stats.mode & 0o7777 };
    else if (stats.size <= (limits.maxStoreMegabytes * MEGABYTE) / 2)
      move.now = await store.objects.identify(path, stats);
    else if (move.now?.kind === "file")
      move.now.unkept = `at ${megabytesOf(stats.size)} it is too large to keep for a redo`;
  }

  /** What has no copy can still be put back if it was only moved. */
  #pairMoved(): void {
    const moves = this.#sorted();
    const byIdentity = new Map(moves.map((move) => [identityOf(move.now), move]));
    for (const move of moves) {
      const source = whyUnkept(move.to) && move.now === null ? byIdentity.get(identityOf(move.to) ?? "") : undefined;
      if (!source || source.isCarried || !this.#moves.has(source.path)) continue;
      Object.assign(move, { source });
      source.isCarried = true;
      for (const { path } of source.now?.kind === "folder" ? moves : [])
        if (isBelow(path, source.path)) this.#moves.delete(path);
    }
    for (const move of this.#moves.values()) {
      if (move.source || (move.isCarried && !move.to)) continue;
      const isBuild = move.to === null && isRegenerable(move.reversal?.left ?? null);
      if (isBuild) this.#leaveAsBuild(move);
      else move.blocked ??= this.#whyLost(move);
    }
  }

  #leaveAsBuild({ path }: Move): void {
    this.#moves.delete(path);
    this.#builds.add(path);
  }

  #whyLost({ now, to, reversal, isCarried }: Move): string | undefined {
    if (sameContent(now, to)) return undefined;
    const [hash, why] = [hashOf(to), whyUnkept(to)];
    if (why) return `there is no copy of it: ${why}`;
    if (isModeOnly(to) || (hash !== undefined && !this.#tree.store.objects.has(hash)))
      return "there is no copy of its content";
    return isCarried ? undefined : whyUnkept(now?.kind === "folder" ? (reversal?.left ?? null) : now);
  }

  /** An archive or a converted file may be all that is left of something that has no copy. */
  #doubtCreations(): void {
    const moves = [...this.#moves.values()];
    const losses = moves.filter(
      ({ to, now, source }) => whyUnkept(to) && !isRegenerable(to) && now === null && !source,
    );
    const lostIn = new Map(losses.map(({ path, reversal }) => [reversal?.step, labelOf(this.#tree, path)]));
    for (const move of moves) {
      const step = move.reversal?.first.step;
      const lost = lostIn.get(step) ?? (step?.mayHaveMoved ? "what the action moved" : undefined);
      if (lost === undefined || move.git || move.isCarried || move.to?.kind === "folder" || move.now === null) continue;
      move.uncertain ??= `it may be all that is left of ${lost}`;
    }
  }

  #choose(move: Move): void {
    const { path, blocked, conflict, uncertain, isPartial } = move;
    const overwrites = this.#request.later === "overwrite" || this.#isIn(this.#included, path);
    move.stays =
      blocked !== undefined ||
      this.#isIn(this.#excluded, path) ||
      (conflict !== undefined && !overwrites) ||
      (uncertain !== undefined && !isPartial && !this.#takesUncertain(path));
  }

  #block(move: Move, why: string | undefined): void {
    if (why !== undefined) Object.assign(move, { blocked: why, stays: true });
  }

  /** Makes sure that a folder will be there, or says what is in its way. */
  #obstacleAt(folder: string): string | undefined {
    const planned = this.#moves.get(folder);
    if (planned && !planned.stays && planned.to?.kind === "folder") return undefined;
    if (this.#disk.isFolder(folder)) return undefined;
    const stats = this.#disk.stats(folder);
    if (stats)
      return `${labelOf(this.#tree, folder)} is now a ${stats.isSymbolicLink() ? "link" : "file"}, not a folder`;
    const obstacle = this.#obstacleAt(parentOf(folder));
    const to = planned?.to?.kind === "folder" ? planned.to : ({ kind: "folder", mode: 0o755 } as const);
    if (!obstacle) this.#moves.set(folder, { path: folder, now: null, to, stays: false });
    return obstacle;
  }

  async #keepOccupiedFolders(): Promise<void> {
    const moves = this.#sorted();
    const going = gitFoldersThat(
      "go",
      moves.filter(({ stays }) => !stays),
    );
    const needed = new Set(moves.filter(({ to, stays }) => to && !stays).map(({ path }) => parentOf(path)));
    const goes = (path: string): boolean => {
      const move = this.#moves.get(databaseOf(path) ?? path);
      return move
        ? !move.stays && move.to === null
        : going.some((folder) => isBelow(path, folder)) && isGitStorage(path);
    };
    for (const move of moves.reverse()) {
      if (move.stays || move.isCarried || move.now?.kind !== "folder" || move.to?.kind === "folder") continue;
      const staying = namesInAny(move.path)
        .map((name) => childOf(move.path, name))
        .filter((path) => !goes(path));
      const isBuild = (path: string): boolean => this.#builds.has(path) || hasBuildName(this.#tree, path);
      const other = staying.find((path) => move.to !== null || !isBuild(path));
      if (other !== undefined) this.#block(move, `it holds ${nameOf(other)}, which stays`);
      else if (needed.has(move.path)) this.#block(move, "it holds files that come back");
      else if (staying.length > 0) this.#leaveAsBuild(move);
      await yieldToOthers();
    }
  }
}

export const planMoves = (tree: WorkTree, steps: Step[], request: UndoRequest): Promise<Planned> =>
  new Planner(tree, request).plan(steps);
