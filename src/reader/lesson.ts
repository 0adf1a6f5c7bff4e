// What a session learns from an action, and what it then knows of the files that a later one reads.
import type { ToolCall } from "../core/action.ts";
import type { KnownTarget, Target } from "../core/effect.ts";
import { showsSecret } from "../core/judge.ts";
import { type FileMemory, isDuring, type Lesson, ownWork, recall } from "../core/memory.ts";
import { matchesGlob } from "../core/scope/glob.ts";
import { childOf, isBelow, nameOf } from "../core/scope/paths.ts";
import type { Verdict } from "../core/verdict.ts";
import type { Analysis } from "./analysis.ts";
import { MAX_TEXT } from "./limits.ts";
import { declaredPackages, isManifest } from "./programs/declared-packages.ts";
import { mergeTaint, type Taint } from "./value.ts";

/** An action that writes more paths than this teaches only which of them are downloads or copies of a secret. */
const MAX_OWNED = 200;

/** How the session comes to write a path, by what is there now. */
function historyOf({ world, memory }: Analysis, path: string): Pick<FileMemory, "how" | "original"> {
  const changedAt = world.changedAt(path);
  if (changedAt === undefined) return { how: "made" };
  const own = ownWork(memory, path, changedAt);
  if (own === "made" && world.entry(path) !== "folder") return { how: "made" };
  if (own && own !== "made") return { how: "edited", original: own.since };
  return { how: "edited", original: world.blobId(path, MAX_TEXT) };
}

/** Whether the action moves anything that is neither a build's output nor wholly the session's own. */
function movesOthersWork({ effects, memory, world, scope }: Analysis): boolean {
  return effects.some((effect) => {
    if (effect.kind !== "delete" || effect.how !== "move") return false;
    const { target } = effect;
    if (target.kind !== "unknown" && scope.isRegenerable(target.path)) return false;
    if (target.kind !== "path" || effect.recursive) return true;
    const changedAt = world.changedAt(target.path);
    return changedAt !== undefined && ownWork(memory, target.path, changedAt) !== "made";
  });
}

function filesOf(analysis: Analysis, { tool }: ToolCall): Lesson["files"] {
  const { effects, world, memory, written, built, acceptedPackages } = analysis;
  const files = new Map<string, FileMemory>();
  const since = Date.now();
  let isMove: boolean | undefined;
  for (const effect of effects) {
    if (effect.kind !== "write" || effect.target.kind === "unknown") continue;
    const { path } = effect.target;
    const exists = world.entry(path) !== undefined;
    if (files.has(path) || effect.how === "maybe" || (effect.how && exists)) continue;
    const taint =
      written.get(path)?.taint ??
      written.get(childOf(path, (effect.target.kind === "within" && effect.target.glob) || "**"))?.taint;
    // What a build writes is not a copy of the secrets that it was given.
    const secret = built.has(path) ? undefined : taint?.secret;
    const downloaded = taint?.fetched;
    const known = memory.files.get(path);
    const isWideFolder = world.entry(path) === "folder" || effect.target.kind === "within";
    if ((isWideFolder || files.size >= MAX_OWNED) && !secret && !downloaded && !effect.recursive) continue;
    isMove ??= movesOthersWork(analysis);
    const history = isMove ? { how: "moved" as const } : historyOf(analysis, path);
    // An edit, an append or an unpacking leaves the rest of what was there.
    const keepsRest = exists && tool !== "write_file" && !analysis.replaced.has(path);
    const rest = keepsRest ? rememberedTaint(analysis, { kind: "path", path }) : undefined;
    files.set(path, {
      ...history,
      since: (isWideFolder && (known?.downloaded || known?.secret) && known.since) || since,
      downloaded: downloaded ?? rest?.fetched,
      secret: secret ?? rest?.secret,
      packages:
        known?.packages ?? (isManifest(path) ? declaredPackages(path, world.text(path, MAX_TEXT) ?? "") : undefined),
    });
  }
  for (const [path, packages] of acceptedPackages) {
    const file = files.get(path) ?? memory.files.get(path);
    if (file) files.set(path, { ...file, packages });
  }
  return files;
}

export function lessonOf(analysis: Analysis, call: ToolCall, verdict: Verdict): Lesson {
  const { effects } = analysis;
  const connections = effects.filter((effect) => effect.kind === "connect");
  const usesBrowser = effects.some((effect) => "resource" in effect && effect.resource === "browser");
  return {
    files: filesOf(analysis, call),
    hosts: connections.flatMap(({ host }) => host ?? []),
    shownSecret: showsSecret(verdict) || undefined,
    changedRemotes: effects.some((effect) => effect.kind === "git" && effect.git === "remote") || undefined,
    page: usesBrowser ? connections.at(-1)?.host : undefined,
  };
}

/** Where a file or folder came from, if an earlier action of the session downloaded it. */
export const downloadedFrom = (analysis: Analysis, target: Target | undefined): string | undefined =>
  target?.kind === "path" ? rememberedTaint(analysis, target)?.fetched : undefined;

/** A program that the session has downloaded into a folder where the shell may find it by its name. */
export function downloadedProgram({ memory }: Analysis, name: string): string | undefined {
  for (const [path, { downloaded }] of memory.files) if (downloaded && path.endsWith(`bin/${name}`)) return path;
  return undefined;
}

/** What the session's earlier actions have put into the files that a target names. */
export function rememberedTaint(analysis: Analysis, target: KnownTarget, recursive = false): Taint | undefined {
  const { memory, world } = analysis;
  if (memory.files.size === 0) return undefined;
  let taint: Taint | undefined;
  const add = ({ downloaded, secret }: FileMemory): void => {
    if (downloaded) taint = mergeTaint(taint, { fetched: downloaded });
    if (secret) taint = mergeTaint(taint, { secret });
  };
  for (const [path, file] of recall(memory, target.path)) {
    if (path === target.path && target.kind === "path" && world.entry(path) === "file") {
      add(file);
      return taint;
    }
    // Of a folder that was there before, only what appeared while it was filled came from that source.
    if (!file.downloaded && !file.secret) continue;
    if (file.how === "made" || isDuring(file, world.changedAt(target.path) ?? 0)) add(file);
  }
  if (target.kind === "path" && !recursive) return taint;
  analysis.spend(memory.files.size >> 5);
  const glob = target.kind === "within" && !recursive ? nameOf(target.glob ?? "*") : "*";
  for (const [path, file] of memory.files) {
    if (
      (file.downloaded || file.secret) &&
      isBelow(path, target.path) &&
      matchesGlob(glob, nameOf(path)) &&
      world.entry(path)
    )
      add(file);
  }
  return taint;
}
