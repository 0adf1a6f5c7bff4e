// From an action's effects to what undo must look at, before and after.
import { describeEffect } from "../../core/describe.ts";
import { type Effect, type FileEffect, isChange, type ResourceEffect, runsUnreadCode } from "../../core/effect.ts";
import { changesWorkTree, type GitEffect } from "../../core/git-effect.ts";
import { matchesGlob, toGlob } from "../../core/scope/glob.ts";
import { childOf, isBelow, isWithin, parentOf } from "../../core/scope/paths.ts";
import { mainRootOf } from "../../platform/project.ts";
import type { WorkTree } from "../context.ts";
import type { Prediction, Watch } from "../step.ts";

const NOT_FILES = /^\/(?:proc|sys|dev(?!\/shm))(?:\/|$)/;
/** What is not made of this machine's files, or not of those that an effect names. */
const OUT_OF_REACH: ReadonlySet<ResourceEffect["resource"]> = new Set([
  ...(["cloud", "database", "schema", "deployment", "registry", "forge", "remote-branch"] as const),
  ...(["containers", "global-packages", "system", "disk"] as const),
]);

export interface Forecast {
  prediction: Prediction;
  /** Why something that it is known to destroy cannot be found beforehand. */
  unknown?: string;
  /** What it does that no copy can take back. */
  gaps: string[];
  /** The git effects that can lose work. */
  losses: GitEffect[];
}

/** An effect's path has U+FFFD where a name has bytes that are not UTF-8, so it stands for any name that has some there. */
function withStrayBytes(watch: Watch): Watch {
  const first = `${watch.path}/${watch.glob}`.indexOf("\uFFFD");
  if (first < 0) return watch;
  const path = first < watch.path.length ? parentOf(watch.path.slice(0, first + 1)) : watch.path;
  const rest = [toGlob(watch.path.slice(childOf(path, "").length)), watch.glob].filter(Boolean).join("/");
  return { ...watch, path, glob: rest.replace(/\uFFFD+/g, "[\uDC80-\uDCFF\uFFFD]*") };
}

function watchesOf({ kind, target, recursive = false, how, link }: FileEffect): Watch[] {
  if (target.kind === "unknown" || NOT_FILES.test(target.path)) return [];
  const glob = target.kind === "within" ? (target.glob ?? "**") : undefined;
  const keepsContent = how === "create" || how === "attributes";
  const does = kind === "delete" ? (how === "move" ? "move" : "delete") : keepsContent ? "mode" : "write";
  const isGuess = how === "maybe" || undefined;
  const watch: Watch = { path: target.path, glob, deep: recursive && !isGuess, does, isGuess };
  // Some programs write through a link, and others put a file in its place.
  return (link ? [watch, { ...watch, path: link }] : [watch]).map(withStrayBytes);
}

function canLoseWork(effect: GitEffect): boolean {
  if (effect.git === "ref") return effect.how !== "create" && effect.how !== "advance";
  if (effect.git === "stash") return effect.how === "drop" || effect.how === "clear";
  if (effect.git === "submodules") return effect.how === "remove" || effect.forced === true;
  return effect.git === "discard" || effect.git === "prune";
}

const changesWhatItLikes = (effect: Effect): boolean =>
  runsUnreadCode(effect) || ((effect.kind === "change" || effect.kind === "destroy") && !isOutOfReach(effect));

const isOutOfReach = (effect: Effect): boolean =>
  effect.kind === "git"
    ? effect.git === "push"
    : (effect.kind === "change" || effect.kind === "destroy") &&
      OUT_OF_REACH.has(effect.resource) &&
      !effect.disposable;

export function forecast({ root, scope }: WorkTree, effects: Effect[], writes?: string): Forecast {
  const changes = effects.filter(isChange);
  const gitEffects = effects.filter((effect) => effect.kind === "git");
  const unplaced = changes.filter(({ target }) => target.kind === "unknown");
  const reaches: Prediction["reaches"] = [];
  const reach = (at: string, by: "unread" | "git", part: "all" | "repository"): void => {
    if (!reaches.some((each) => each.root === at && each.by === by && each.part === part)) {
      reaches.push({ root: at, by, part });
    }
  };
  if (unplaced.length > 0 || effects.some(changesWhatItLikes)) reach(root, "unread", "all");
  for (const effect of effects) {
    if (effect.kind === "opaque" && effect.otherRoot)
      reach(scope.rootOf(effect.otherRoot) ?? effect.otherRoot, "unread", "all");
  }
  for (const effect of gitEffects) {
    // A repository inside the root is part of the root's checkpoint, but a linked work tree answers for itself.
    const repository = effect.repository ?? root;
    const at = isWithin(repository, root) && mainRootOf(repository) === repository ? root : repository;
    reach(at, "git", changesWorkTree(effect) || effect.git === "work-tree" ? "all" : "repository");
  }

  // The checkpoint has these already, and need not be walked again.
  const isInCheckpoint = (effect: Effect, { path, glob, does, isGuess }: Watch): boolean =>
    reaches.some((each) => each.part === "all" && isWithin(path, each.root)) &&
    (does === "mode" || (glob !== undefined && (isGuess || gitEffects.some(({ by }) => by === effect.by))));
  const isTemporaryName = ({ path, glob }: Watch): boolean =>
    glob?.includes("?*") === true && scope.isTemp(childOf(path, "_"));
  const watches = changes.flatMap((effect) =>
    watchesOf(effect).filter((watch) => !isInCheckpoint(effect, watch) && !isTemporaryName(watch)),
  );
  for (const effect of gitEffects) {
    if (effect.git !== "work-tree" || effect.path === null || effect.how === "prune") continue;
    watches.push({ path: effect.path, deep: true, does: effect.how === "add" ? "write" : "delete" });
  }

  const losses = gitEffects.filter(canLoseWork);
  const unknown =
    unplaced.find(({ how }) => how !== "maybe" && how !== "create") ??
    losses.find(({ repository }) => repository === null) ??
    gitEffects.find((effect) => effect.git === "work-tree" && effect.how === "remove" && effect.path === null);
  const gaps = effects
    .filter(isOutOfReach)
    .map((effect) => `it ${describeEffect(effect)}, which undo cannot take back`);
  for (const effect of effects) {
    if (effect.kind === "opaque" && effect.folder) {
      gaps.push(`it runs code in ${scope.show(effect.folder)}, where undo sees only what the command names`);
    }
  }
  return {
    prediction: { watches, writes, reaches },
    unknown: unknown && `it ${describeEffect(unknown)}`,
    gaps: [...new Set(gaps)],
    losses,
  };
}

/** Gives a test of whether these watches may see a path. For a glob it errs towards yes. */
export function coverageOf(watches: Watch[]): (path: string) => boolean {
  const named = new Set<string>();
  const trees = new Set<string>();
  const globs: { folder: string; glob: string }[] = [];
  for (const { path, glob, deep } of watches) {
    if (glob === undefined) (deep ? trees : named).add(path);
    else globs.push({ folder: path, glob: glob.replaceAll("**/", "*") });
  }
  const isTree = (path: string): boolean =>
    trees.has(path) ||
    globs.some(
      ({ folder, glob }) => isBelow(path, folder) && matchesGlob(glob, path.slice(childOf(folder, "").length)),
    ) ||
    (path !== "/" && isTree(parentOf(path)));
  return (path) => named.has(path) || isTree(path);
}

export const overlap = (some: Watch[], others: Watch[]): boolean =>
  some.some((a) => others.some((b) => isWithin(a.path, b.path) || isWithin(b.path, a.path)));
