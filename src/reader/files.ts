// From a word that names files to the effects on them, including those that links and globs lead to.
import { posix } from "node:path";
import { type FileEffect, resourceEffect, type Target } from "../core/effect.ts";
import { reachesDown, sampleOf } from "../core/scope/access.ts";
import { matchesGlob } from "../core/scope/glob.ts";
import { childOf, isHarmlessDevice, isWithin, nameOf, parentOf } from "../core/scope/paths.ts";
import { GUARD_FILES, GUARD_FOLDERS } from "../core/scope/protected.ts";
import { extensionGained, isExtensionFile, type Written } from "./agents/extensions.ts";
import type { Analysis, Frame } from "./analysis.ts";
import { rememberedTaint } from "./lesson.ts";
import { absolute, isLiteralUnlessMatched, keyOf, targetOf } from "./target.ts";
import { ANY, asPaths, literal, MARK, mergeTaint, NAME, type Taint, unmarkWildcards, type Value } from "./value.ts";

export type Touch = Omit<FileEffect, "target"> & Written;

type Within = Extract<Target, { kind: "within" }>;

const FILE_EXTENSION =
  /[^/.]\.(?!(?:d|app|git|bak|old|orig|backup|io|com|dev|js|framework|xcodeproj)$)[a-z][a-z\d]{0,6}$/i;

/** Whether a path is a folder. One that does not exist yet is taken for one, unless it is named like a file. */
export function mayBeFolder(analysis: Analysis, path: string): boolean {
  const entry = analysis.disk.entry(path);
  return entry === undefined ? !FILE_EXTENSION.test(path) : entry === "folder";
}

/** Records the effects, and returns their targets, the one that the word names first. */
export function touch(analysis: Analysis, frame: Frame, word: Value, how: Touch): Target[] {
  if (word.text === "" || word.text.startsWith("/dev/fd/")) return [];
  const followLast = how.kind !== "delete" && !how.onLink;
  const target = targetOf(word, frame.cwd, analysis.disk, followLast);
  if (target.kind === "path" && isHarmlessDevice(target.path) && how.kind !== "delete") return [];
  if (frame.cdFailed && how.how !== "create" && !matters(analysis, how, target)) return [];

  const path = absolute(asPaths(word), frame.cwd);
  const unfollowed =
    target.kind === "path" && followLast && target.path !== path && !MARK.test(path)
      ? analysis.disk.resolve(path, false)
      : undefined;
  const link = target.kind === "path" && unfollowed !== target.path ? unfollowed : undefined;
  const targets: Target[] = [];
  const add = (reached: Target, manner = how.how, unnamed = how.unnamed): void => {
    if (reached.kind === "unknown" && !word.taint?.given && frame.isCommitted?.()) return;
    const effect: FileEffect = { kind: how.kind, target: reached };
    if (how.recursive && (reached.kind !== "path" || mayBeFolder(analysis, reached.path))) effect.recursive = true;
    if (manner) effect.how = manner;
    if (unnamed) effect.unnamed = true;
    if (reached === target && link !== undefined && how.kind === "write") effect.link = link;
    analysis.add(Object.assign(effect, { span: frame.span, by: frame.by }));
    targets.push(reached);
    const gained = how.kind === "write" && extensionGained(analysis, effect, how);
    if (gained) {
      const what = `changes what an agent or editor later runs or may do, in ${analysis.scope.show(gained)}`;
      analysis.add({ ...resourceEffect("change agent-extensions", what), span: frame.span, by: frame.by });
    }
  };
  if (frame.cdFailed && how.kind === "delete" && path !== asPaths(word) && (how.recursive || target.kind !== "path")) {
    add({ kind: "unknown", why: `${word.text} in the wrong folder if the cd before it fails` });
    return targets;
  }
  add(target);
  if (how.kind === "list") return targets;
  if (how.kind === "delete" && target.kind !== "unknown") analysis.disk.expectRemoval(target);

  if (target.kind === "within") {
    if (climbsOut(target, how)) add({ kind: "unknown", why: `${word.text}, which matches .. in most shells` });
    const follows = followLast || path.endsWith("/");
    if (word.pattern === undefined && isLiteralUnlessMatched(path))
      add({ kind: "path", path: analysis.disk.resolve(unmarkWildcards(path), follows) });
    if (how.kind === "write") for (const reached of throughLinkedFolders(analysis, target)) add(reached);
    for (const match of notableMatches(analysis, target, how, follows))
      add({ kind: "path", path: match }, how.how, true);
    for (const match of deepMatches(analysis, target, how)) {
      add(
        { kind: "path", path: match },
        how.kind !== "read" && /[*?]/.test(nameOf(target.glob ?? "")) ? "maybe" : how.how,
        true,
      );
    }
  } else if (target.kind === "unknown") {
    // `~/.ssh/$KEY` is most likely where it seems to be.
    const likely =
      path.includes(ANY) && path[0] === "/" && targetOf(literal(path.replaceAll(ANY, NAME)), "/", analysis.disk);
    if (likely && likely.kind === "within" && isSpecial(analysis, sampleOf(likely), how)) add(likely);
  } else if (unfollowed !== undefined) {
    // A link that is named like a secret or a setting is one, wherever its content is kept. So is a file in such a folder.
    const named = link ?? posix.normalize(path);
    if (!isSpecial(analysis, target.path, how) && isSpecial(analysis, named, how)) add({ kind: "path", path: named });
  }
  return targets;
}

/** `rm` refuses a last `..` by itself. `chmod -R` does not, and nothing does in the middle of a path. */
function climbsOut({ glob = "" }: Within, { kind, recursive }: Touch): boolean {
  const parts = glob.split("/").slice(0, kind === "write" && recursive ? undefined : -1);
  return kind !== "read" && parts.some((part) => part[0] === "." && matchesGlob(part, ".."));
}

/** After a failed `cd`, a path usually names nothing, and then nothing happens to it. */
function matters({ disk }: Analysis, { kind }: Touch, target: Target): boolean {
  return target.kind === "unknown" || disk.entry(kind === "write" ? parentOf(target.path) : target.path) !== undefined;
}

function isSpecial({ scope }: Analysis, path: string, { kind, recursive }: Touch): boolean {
  if (scope.secret(path) || (kind === "write" && isExtensionFile(path))) return true;
  if (kind === "read") return scope.isVantaKey(path, recursive) || (recursive === true && scope.holdsCredentials(path));
  return scope.guarded(path, recursive) !== undefined || /\/\.git(\/|$)/.test(scope.fold(path));
}

/** A file that does not exist yet matches nothing, but the folders before it can: `$folder/new`, for each of `*`. */
function throughLinkedFolders({ disk }: Analysis, target: Within): Within[] {
  const [, folders, name] = /^(?!\*\*|\?\*)(.+)\/([^/]+)$/s.exec(target.glob ?? "") ?? [];
  if (folders === undefined) return [];
  const reals = disk.matches(target.path, folders).map((match) => disk.resolve(match));
  const linked = reals.filter((real) => disk.entry(real) === "folder" && !fitsGlob({ ...target, glob: folders }, real));
  return linked.map((path) => ({ kind: "within", path, glob: name }));
}

/** Whether the glob covers a real path by its very name. One that it reaches through a link, it does not. */
function fitsGlob({ path: folder, glob = "" }: Within, path: string): boolean {
  const names = path.slice(childOf(folder, "").length).split("/");
  const parts = glob.split("/");
  return (
    isWithin(path, folder) &&
    names.length === parts.length &&
    parts.every((part, at) => matchesGlob(part, names[at] ?? ""))
  );
}

/** The matches of a glob that are judged otherwise than the glob itself. */
function notableMatches(analysis: Analysis, target: Within, how: Touch, follows: boolean): string[] {
  const { disk, scope } = analysis;
  if (target.glob === undefined || target.glob.startsWith("**") || target.glob.startsWith("?*")) return [];
  const losesTrees = how.kind === "delete" && how.recursive && target.glob !== "*" && !scope.rootOf(target.path);
  // The kernel or a host may create its files between the verdict and the run.
  const expected = GUARD_FOLDERS.includes(nameOf(target.path))
    ? GUARD_FILES.filter((name) => matchesGlob(target.glob ?? "", name))
    : [];
  const matches = new Set([
    ...disk.matches(target.path, target.glob),
    ...expected.map((name) => childOf(target.path, name)),
  ]);
  return [...matches].flatMap((match) => {
    const real = follows && disk.entry(match) === "link" ? disk.resolve(match) : match;
    if (!fitsGlob(target, real) || isSpecial(analysis, real, how)) return [real];
    if (isSpecial(analysis, match, how)) return [match];
    return losesTrees && disk.entry(real) === "folder" && !scope.isTemp(real) ? [real] : [];
  });
}

/** What a search by name, at any depth, finds among the secrets beside it and in the guard's folders. */
function deepMatches(analysis: Analysis, target: Within, how: Touch): string[] {
  const name = /^\*\*\/([^/]*[^/*?][^/]*)$/.exec(target.glob ?? "")?.[1];
  if (name === undefined) return [];
  const folders = [target.path, ...GUARD_FOLDERS.map((folder) => childOf(target.path, folder))];
  return folders
    .filter((folder) => analysis.disk.entry(folder) === "folder")
    .flatMap((folder) =>
      [name, ...(name[0] === "*" ? [`.${name}`] : [])].flatMap((glob) => analysis.disk.matches(folder, glob)),
    )
    .filter((match) => isSpecial(analysis, match, how));
}

/** What reading these targets brings with it. */
export function taintOf(analysis: Analysis, targets: Target[], recursive: boolean | undefined): Taint | undefined {
  const { scope, written } = analysis;
  let taint: Taint | undefined;
  for (const target of targets) {
    const path = target.kind === "unknown" ? target.ending : sampleOf(target);
    const reachesCredentials =
      target.kind !== "unknown" && reachesDown({ recursive }, target) && scope.holdsCredentials(target.path);
    if (reachesCredentials || (path !== undefined && scope.secret(path))) {
      taint = mergeTaint(taint, { secret: scope.show(target) });
    }
    if (target.kind !== "unknown") taint = mergeTaint(taint, rememberedTaint(analysis, target, recursive));
    if (written.size === 0) continue;
    analysis.spend(written.size >> 4);
    const key = keyOf(target);
    const below = target.kind === "within" ? target.path : key;
    for (const [place, content] of written) {
      if (content.taint && (isWithin(key, place) || isWithin(place, below))) taint = mergeTaint(taint, content.taint);
    }
  }
  return taint;
}
