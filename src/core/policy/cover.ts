// Why a question need not be asked in auto mode, which asks only about what can be neither taken back nor contained.
import type { Effect, ForgePost } from "../effect.ts";
import { branchOf, type GitEffect, type Push } from "../git-effect.ts";
import { type Grant, ownWork, recall } from "../memory.ts";
import { isLoopback, isPublic } from "../scope/address.ts";
import { isWithin, parentOf } from "../scope/paths.ts";
import type { Cover, Finding } from "../verdict.ts";
import type { Facts } from "./facts.ts";

type Covers = (finding: Finding, effect: Effect, facts: Facts) => unknown;

/** The first that holds is the finding's cover. Whether it counts is decided with the mode and the presets. */
export const COVERS: Record<Exclude<Cover, "approved">, Covers> = {
  fetch: (_, effect, { memory }) =>
    effect.kind === "connect" &&
    effect.plain &&
    isPublic(effect.host) &&
    // An address is a way out for a secret that the model has seen.
    (!memory.shownSecret || memory.hosts.includes(effect.host ?? "")),

  "own-work": ({ stage, rule }, effect, facts) =>
    stage === "scope" && rule !== "other-work-tree" && isOwnWork(effect, facts),

  "nothing-lost": ({ unsaved }) => unsaved === "none",

  containable: ({ rule }, effect) => rule === "unreadable" && (effect.kind !== "unreadable" || effect.containable),

  browser: (_, effect, { memory, effects }) =>
    "resource" in effect &&
    effect.resource === "browser" &&
    isLoopback(effects.findLast((each) => each.kind === "connect")?.host ?? memory.page ?? null),

  "own-branch": (_, effect, facts) =>
    isPush(effect)
      ? effect.how !== "delete" && isOwnBranch(effect, facts)
      : "post" in effect && effect.post && isOwnForge(effect.post.repository, facts),
};

const COVER_NAMES = Object.keys(COVERS) as (keyof typeof COVERS)[];

function isOwnWork(effect: Effect, facts: Facts): boolean {
  const { memory, world } = facts;
  const target = effect.kind === "opaque" ? effect.folder : "target" in effect ? effect.target : undefined;
  if (!target || target.kind === "unknown") return false;
  if (memory.files.size === 0) return false;
  const changedAt = world.changedAt(target.path);
  if (changedAt !== undefined && world.entry(target.path) !== "folder")
    return ownWork(memory, target.path, changedAt) === "made";
  const [[, nearest] = []] = recall(memory, target.path);
  if (nearest?.how !== "made" || nearest.until === undefined) return false;
  return changedAt === undefined || !("target" in effect) || facts.holdsOnlyOwnWork(target.path, effect);
}

const isPush = (effect: Effect): effect is GitEffect & Push => effect.kind === "git" && effect.git === "push";

const changesRemotes = ({ memory, effects }: Facts): boolean =>
  memory.changedRemotes === true || effects.some((effect) => effect.kind === "git" && effect.git === "remote");

/** The one branch that a push reaches, unless that is, or may be, the default one. */
function topicBranchOf(push: GitEffect & Push, facts: Facts): string | undefined {
  const branch = branchOf(push);
  if (!branch || !push.remote || branch.includes("*") || /^(?:main|master)$/.test(branch) || changesRemotes(facts))
    return undefined;
  const main = facts.repositoryOf(push)?.defaultBranch(push.remote);
  // Where the remote has not said which it is, any name that a default branch usually has may be it.
  const mayBeDefault =
    main?.value === undefined && /^(?:trunk|dev(?:elop(?:ment)?)?|default|prod(?:uction)?|stable)$/.test(branch);
  return !main || main.failure || mayBeDefault || main.value === branch ? undefined : branch;
}

function isOwnBranch(push: GitEffect & Push, facts: Facts): boolean {
  const { world } = facts;
  const isProject = facts.repositoryOf(push)?.folders.common === world.git.repositoryOf(world.root)?.folders.common;
  return isProject && topicBranchOf(push, facts) !== undefined && facts.ownRemote()?.name === push.remote;
}

/** `repository` is `owner/name`, or the folder in which the forge's client looks it up. */
function isOwnForge(repository: string, facts: Facts): boolean {
  const { world, scope } = facts;
  const remote = changesRemotes(facts) ? undefined : facts.ownRemote();
  if (!remote) return false;
  if (repository.startsWith("/")) {
    const common = world.git.repositoryOf(repository)?.folders.common;
    return scope.rootOf(repository) !== undefined && common === world.git.repositoryOf(world.root)?.folders.common;
  }
  const nameIn = (url: string): string => /[:/]([^:/]+\/[^/]+?)(?:\.git)?\/?$/.exec(url)?.[1] ?? "";
  return remote.urls.some((url) => nameIn(url).toLowerCase() === repository.toLowerCase());
}

function threadOf({ thread, head, repository }: ForgePost, { world, effects }: Facts): string | undefined {
  const isHere = repository.startsWith("/") && !effects.some((each) => each.kind === "git" && each.git === "switch");
  const branch = head === true ? isHere && world.git.repositoryOf(repository)?.branch().value : head;
  return branch ? `the pull request from ${branch}` : thread;
}

/** Where nothing is yet, the outermost folder that is missing: nothing in it can be lost. */
function folderOf(path: string, { world }: Facts): string {
  let folder = world.entry(path) === "folder" ? path : parentOf(path);
  while (!world.entry(parentOf(folder)) && folder !== "/") folder = parentOf(folder);
  return folder;
}

/** The repository or folder outside the project that a yes opens. Never one that holds the user's own set-up. */
function otherFolderOf(path: string, facts: Facts): string | undefined {
  const { world, scope } = facts;
  const folder = world.git.repositoryOf(path)?.root ?? folderOf(path, facts);
  const below = isWithin(folder, world.home) ? folder.slice(world.home.length) : undefined;
  const isSetUp =
    below === undefined
      ? /^\/(?:etc|usr|s?bin|lib|opt|var|Library|System)/.test(folder)
      : /^(?:\/\.|\/Library|\/bin|$)/.test(below);
  return isSetUp || scope.vital(folder) ? undefined : folder;
}

/** What more a person's yes to this finding covers, for the rest of the session. Each must be granted. */
export function grantsOf({ rule }: Finding, effect: Effect, facts: Facts): Grant[] {
  const grant = (what: string, place = ""): Grant[] => [{ id: `${what} ${place}`.trim(), what }];
  if (isPush(effect)) {
    const branch = rule === "push" || effect.how === "lease" ? topicBranchOf(effect, facts) : undefined;
    const kinds = effect.how === "lease" ? ["pushes", "pushes with a lease"] : ["pushes"];
    const place = facts.repositoryOf(effect)?.folders.common;
    return branch ? kinds.flatMap((kind) => grant(`${kind} to ${branch} on ${effect.remote}`, place)) : [];
  }
  if (effect.kind === "connect") {
    return effect.host === null || isLoopback(effect.host) ? [] : grant(`contact with ${effect.host}`);
  }
  if ("resource" in effect) {
    const { post, where } = effect;
    const thread = post && !changesRemotes(facts) && threadOf(post, facts);
    if (thread) return grant(`posts on ${thread}`, isOwnForge(post.repository, facts) ? "" : post.repository);
    if (rule === "new-package") return (where?.split(" ") ?? []).flatMap((name) => grant(`the package ${name}`));
    return rule === "unknown-tool" && where ? grant(`calls of ${where}`) : [];
  }
  // The key is used and not shown, and each host needs a yes of its own.
  if (effect.kind === "read" && effect.how === "sign-in" && effect.target.kind === "path") {
    return grant(`signing in with ${facts.scope.show(effect.target)}`);
  }
  if (rule !== "outside-write" && rule !== "outside-delete") return [];
  const target = effect.kind === "opaque" ? effect.folder : "target" in effect ? effect.target : undefined;
  const folder = target && target.kind !== "unknown" ? otherFolderOf(target.path, facts) : undefined;
  const losesWork = effect.kind === "delete" && effect.how !== "move" && facts.unsavedWork(effect).goes !== "none";
  if (!folder || losesWork) return [];
  const wanted = `changes in ${facts.scope.show(folder)}`;
  // A folder's grant holds below it, but a repository there needs a yes of its own.
  const above = facts.world.git.repositoryOf(folder)
    ? undefined
    : facts.memory.grants.find(({ id }) => wanted.startsWith(`${id}/`));
  return above ? [above] : grant(wanted);
}

/** Says of an Ask what would let auto mode pass it. */
export function addCover(finding: Finding, effect: Effect, facts: Facts): void {
  const grants = grantsOf(finding, effect, facts);
  const isGranted = grants.length > 0 && grants.every(({ id }) => facts.memory.grants.some((given) => given.id === id));
  const cover = isGranted ? "approved" : COVER_NAMES.find((name) => COVERS[name](finding, effect, facts));
  if (cover) finding.cover = cover;
  if (grants.length > 0) finding.grants = grants;
}
