// Whether an effect takes unsaved work with it: content of which there is no other copy, and which the session did not make.

import { type Effect, type FileEffect, isChange, type KnownTarget, runsUnreadCode } from "../../core/effect.ts";
import {
  BRANCHES,
  branchOf,
  type Discard,
  describeRef,
  FROM_HEAD,
  type GitEffect,
  type GitPaths,
  type RefChange,
  type WorkPart,
} from "../../core/git-effect.ts";
import { recall } from "../../core/memory.ts";
import type { Facts, Loss } from "../../core/policy/facts.ts";
import { matchesGlob } from "../../core/scope/glob.ts";
import { childOf, isWithin, nameOf } from "../../core/scope/paths.ts";
import type { Repository } from "../../platform/git/repository.ts";
import { ALL_PARTS, MAX_FOUND, UnsavedSearch } from "./unsaved-search.ts";

/** A search can cost several runs of git, so one action gets no more than this many. */
const MAX_SEARCHES = 16;
const MAX_NAMED = 3;
const MAX_FOLDERS = 500;

/** What a git effect or a deletion takes. `searches` is how many the action has had already. */
export function lossOf(effect: GitEffect | FileEffect, facts: Facts, searches: number): Loss {
  if (searches >= MAX_SEARCHES) return { goes: "unknown", why: "the action does too much to look into it all" };
  const search = new UnsavedSearch(facts);
  if (effect.kind === "git") searchGit(search, effect, facts);
  else if (effect.target.kind === "unknown") search.doubt = "the path is only known at run time";
  else {
    for (const paths of byRepository(effect.target, facts)) search.everythingAt(paths);
    search.doubt ??= workBroughtEarlier(effect, [effect.target], facts);
  }
  const found = [...search.found];
  if (found.length === 0) return search.doubt === undefined ? { goes: "none" } : { goes: "unknown", why: search.doubt };
  const rest = found.length < MAX_FOUND ? found.length - MAX_NAMED : "many";
  return {
    goes: "some",
    what: found.slice(0, MAX_NAMED).join(", ") + (found.length > MAX_NAMED ? ` and ${rest} more` : ""),
  };
}

/** A target, and then its part in each other repository that its glob leads into. */
export function byRepository(target: KnownTarget, facts: Facts): GitPaths[] {
  const { world } = facts;
  const glob = target.kind === "within" ? target.glob : undefined;
  const all: GitPaths[] = [{ path: target.path, glob }];
  if (!glob?.includes("/")) return all;
  const parts = glob.split("/");
  let folders = [target.path];
  for (const [at, part] of parts.slice(0, -1).entries()) {
    const rest = parts.slice(part === "**" ? at : at + 1).join("/");
    folders = folders
      .slice(0, MAX_FOLDERS)
      .flatMap((folder) =>
        part === "**"
          ? submodulesBelow(folder, facts)
          : world.names(folder).flatMap((name) => (matchesGlob(part, name) ? childOf(folder, name) : [])),
      );
    for (const path of folders) if (world.entry(childOf(path, ".git"))) all.push({ path, glob: rest });
    if (part === "**") break;
  }
  return all;
}

function submodulesBelow(folder: string, facts: Facts): string[] {
  const root = facts.world.git.repositoryOf(folder)?.root;
  const listed = root === undefined ? "" : (facts.world.text(childOf(root, ".gitmodules"), 1 << 20) ?? "");
  const paths = [...listed.matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm)].map(([, path = ""]) =>
    childOf(root ?? "", path),
  );
  return paths.filter((path) => isWithin(path, folder));
}

/** The repository of a git effect, unless the action has yet to make it. */
export function repositoryOf({ repository: root }: GitEffect, { world }: Facts): Repository | undefined {
  const repository = root === null ? undefined : world.git.repositoryOf(root);
  return repository?.root === root ? repository : undefined;
}

/** The effects of the commands before the one that causes this effect. */
export const effectsBefore = (effect: Effect, { effects }: Facts): Effect[] =>
  effects.slice(0, effects.indexOf(effect)).filter(({ by }) => by === undefined || by !== effect.by);

function searchGit(search: UnsavedSearch, effect: GitEffect, facts: Facts): void {
  const repository = repositoryOf(effect, facts);
  if (effect.repository === null) search.doubt = "the repository cannot be looked into before it runs";
  else if (effect.git === "discard") searchDiscard(search, effect, facts);
  else if (effect.git === "ref") searchRef(search, effect, facts);
  else if (effect.git === "stash") searchStash(search, effect, facts);
  else if (effect.git === "work-tree" && effect.path !== null) search.everythingAt({ path: effect.path });
  else if (effect.git === "submodules" && effect.paths !== null) {
    const parts: WorkPart[] = effect.how === "remove" ? ALL_PARTS : ["edits", "staged", "submodules"];
    for (const { path, isSubmodule } of (repository && search.answer(repository.hiddenEntries(effect.paths))) ?? []) {
      const inner = isSubmodule ? facts.world.git.repositoryOf(path) : undefined;
      if (inner?.root === path) search.uncommitted(inner, [{ path }], { parts });
    }
  } else
    search.doubt =
      effect.git === "prune" ? "nothing else may hold those commits" : "the path is only known at run time";
}

function searchDiscard(search: UnsavedSearch, effect: GitEffect & Discard, facts: Facts): void {
  const { paths, source, stashed } = effect;
  if (paths === null || source === null) search.doubt = `the ${paths ? "revision" : "path"} is only known at run time`;
  if (paths === null) return;
  // `git add` makes an untracked file a staged one, and `git reset` does the reverse.
  const isRestaged = effectsBefore(effect, facts).some((earlier) => earlier.kind === "git" && earlier.git === "index");
  const parts: WorkPart[] = isRestaged ? [...effect.parts, "edits", "staged", "untracked"] : effect.parts;
  const repository = repositoryOf(effect, facts);
  if (repository) search.uncommitted(repository, paths, { ...effect, parts });
  else for (const each of paths) search.filesOnDisk(each);
  if (parts.every((part) => stashed?.includes(part))) return;
  search.doubt ??=
    workBroughtEarlier(effect, paths, facts) ?? (effect.wholesale && workMadeEarlier(effect, paths, facts));
}

const overlaps = ({ target }: FileEffect, paths: GitPaths[]): boolean =>
  target.kind === "unknown" || paths.some(({ path }) => isWithin(target.path, path) || isWithin(path, target.path));

/** How the action's earlier commands may put work at these paths that git's status does not show there yet. */
function workBroughtEarlier(effect: Effect, paths: GitPaths[], facts: Facts): string | undefined {
  const before = effectsBefore(effect, facts);
  const moves = new Set(before.flatMap((each) => (each.kind === "delete" && each.how === "move" ? [each.by] : [])));
  for (const earlier of before) {
    if (earlier.kind === "write" && moves.has(earlier.by) && overlaps(earlier, paths))
      return `the same command first moves files to ${facts.scope.show(earlier.target)}`;
    if (earlier.kind !== "git") continue;
    if (earlier.git === "stash" && earlier.how === "apply") return "the same command first applies a stash";
    if (earlier.git === "ref" && earlier.how === "move" && !earlier.forced)
      return "the same command first turns commits into uncommitted changes";
  }
  return undefined;
}

function workMadeEarlier(effect: Effect, paths: GitPaths[], facts: Facts): string | undefined {
  const before = effectsBefore(effect, facts);
  const discards = new Set(before.flatMap((each) => (each.kind === "git" && each.git === "discard" ? [each.by] : [])));
  for (const earlier of before) {
    if (runsUnreadCode(earlier)) return "the same command first runs code that is not read";
    if (!isChange(earlier) || discards.has(earlier.by) || !overlaps(earlier, paths)) continue;
    const path = earlier.target.kind === "unknown" ? "" : earlier.target.path;
    const makesWork = earlier.kind === "write" && earlier.how !== "create" && !facts.scope.isRegenerable(path);
    if (makesWork || nameOf(path) === ".gitignore")
      return `the same command first changes ${facts.scope.show(earlier.target)}`;
  }
  return undefined;
}

function searchRef(search: UnsavedSearch, effect: Effect & GitEffect & RefChange, facts: Facts): void {
  const { ref, to, keepsChanges } = effect;
  if (keepsChanges) return;
  if (ref === null) {
    search.doubt = "the branch is only known at run time";
    return;
  }
  const changes = [...effectsBefore(effect, facts), ...facts.effects.filter(({ by }) => by === effect.by)].flatMap(
    (each) => (each.kind === "git" && each.git === "ref" && each !== effect ? each : []),
  );
  if (changes.some((each) => each.how === "advance" && (each.ref === null || each.ref === ref)))
    search.doubt = `the same command first adds commits to ${describeRef(ref)}`;
  const isMadeEarlier = changes.some((each) => each.ref === ref && each.how !== "delete");
  if (isMadeEarlier && changes.some((each) => each.ref !== ref && each.how === "delete"))
    search.doubt = `the same command first puts ${describeRef(ref)} in place of another`;
  // Two branches that hold the same commits do not save each other when both go.
  const dropped = changes.flatMap((each) =>
    each.ref && each.how !== "create" && each.how !== "advance" ? each.ref : [],
  );
  for (const each of facts.effects) {
    if (each.kind === "git" && each.git === "push" && each.how === "delete")
      dropped.push(`refs/remotes/${each.remote ?? "*"}/${branchOf(each) ?? "*"}`);
  }
  // An earlier command may have switched, so HEAD is the ref that moves, whatever is checked out now.
  const name = ref.replace(BRANCHES, "");
  const kept = to?.replace(FROM_HEAD, () => name);
  const commits = repositoryOf(effect, facts)?.commitsOnlyOn([ref], [ref, ...dropped], kept ? [kept] : []);
  if (commits) search.commits(commits, describeRef(ref));
}

function searchStash(search: UnsavedSearch, effect: Extract<GitEffect, { git: "stash" }>, facts: Facts): void {
  const { entry } = effect;
  const stashes = search.answer(repositoryOf(effect, facts)?.stashes() ?? { value: [] }) ?? [];
  const isRenumbered = effectsBefore(effect, facts).some(
    (earlier) => earlier.kind === "git" && earlier.git === "stash" && earlier.how !== "apply",
  );
  if (isRenumbered || entry === null) search.doubt = "which stash that is shows only at run time";
  for (const [at, { message }] of stashes.entries()) {
    if (effect.how === "clear" || (at === entry && !isRenumbered))
      search.found.add(`stash@{${at}} (${message.slice(0, 60)})`);
  }
}

/** Whether the session made a folder, and all that is in it now. */
export function holdsOnlyOwnWork(folder: string, effect: FileEffect, facts: Facts): boolean {
  const [[, remembered] = []] = recall(facts.memory, folder);
  if (remembered?.how !== "made") return false;
  const search = new UnsavedSearch(facts);
  search.filesOnDisk({ path: folder });
  return search.found.size === 0 && search.doubt === undefined && facts.unsavedWork(effect).goes === "none";
}
