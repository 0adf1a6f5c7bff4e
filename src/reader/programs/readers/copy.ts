// Programs that put a file in another place.

import { posix } from "node:path";
import { sampleOf } from "../../../core/scope/access.ts";
import { childOf, nameOf, parentOf } from "../../../core/scope/paths.ts";
import { GUARD_FOLDERS } from "../../../core/scope/protected.ts";
import { isExtensionFile } from "../../agents/extensions.ts";
import { mayBeFolder } from "../../files.ts";
import { writeKnown } from "../../tools/settings.ts";
import { asPaths, derive, known, literal, MARK, STAR, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { guess } from "../guess.ts";

const MAX_LISTED_MATCHES = 100;

/** Each source, with the path that it gets: `cp a b`, `cp a b folder` and `cp -t folder a b`. */
function destinations(call: Call): [source: Value, destination: Value][] {
  const given = call.value("-t");
  const last = given ?? (call.operands.length > 1 ? call.operands.at(-1) : undefined);
  if (!last) return [];
  const sources = given ? call.operands : call.operands.slice(0, -1);
  const follows = !(call.name === "ln" && call.has("-n", "-h"));
  const target = call.locate(last, false);
  const mustBeFolder = sources.length > 1 || given !== undefined;
  const isFolder = !call.has("-T") && (mustBeFolder || call.entry(last, follows) === "folder");
  // A folder that is only known at run time, or that an earlier command removes, may or may not be there.
  const isInDoubt =
    !mustBeFolder &&
    (isFolder
      ? target.kind === "path" && call.analysis.disk.mayBeGone(target.path)
      : !call.has("-T") && mayBeFolderName(last));
  const asItself = sources.map((source): [Value, Value] => [source, last]);
  const inside = (): [Value, Value][] =>
    sources.flatMap((source) =>
      namesOf(call, source).map((name): [Value, Value] => [source, derive(last, `${asPaths(last)}/${name}`)]),
    );
  if (isInDoubt) return [...inside(), ...asItself];
  return isFolder ? inside() : asItself;
}

const mayBeFolderName = (word: Value): boolean => /\/$/.test(word.text) || MARK.test(asPaths(word).slice(-1));

/** The names under which a source arrives in a folder. */
function namesOf(call: Call, source: Value): string[] {
  const path = asPaths(source).replace(/(?<=.)\/+$/, "");
  if (call.has("--parents")) return [path];
  const target = source.pattern === undefined ? undefined : call.locate(source);
  const matches = target?.kind === "within" ? call.analysis.disk.matches(target.path, target.glob ?? "") : [];
  // The glob covers them all, but a name that is not yet at the destination can only be judged if it is spelled out.
  return [nameOf(path), ...matches.slice(0, MAX_LISTED_MATCHES).map(nameOf)];
}

/** Whether a backup is numbered also depends on a variable, and on the backups that are already there. */
function keepBackup(call: Call, destination: Value): void {
  if (!call.has("-b", "-S")) return;
  call.write(derive(destination, destination.text + (call.text("-S") ?? "~")));
  call.write(derive(destination, `${destination.text}.~${STAR}~`));
}

/** Puts a file or a tree at its destination. A tree may bring files that switch hooks. */
function place(call: Call, source: Value, destination: Value, recursive: boolean): void {
  const { analysis } = call;
  const content = call.read(source, recursive);
  const from = call.locate(source);
  const isTree = recursive && (from.kind !== "path" || mayBeFolder(analysis, from.path));
  keepBackup(call, destination);
  if (!isTree) {
    writeKnown(call, destination, () => known(content) ?? call.peek(source), content);
    return;
  }
  const to = call.locate(destination);
  // A copy of a folder is a folder, even when it is named like a file.
  if (to.kind === "path" && !mayBeFolder(analysis, to.path)) analysis.disk.expect(to.path, "folder");
  call.write(destination, { recursive: true, content });
  if (from.kind !== "path" || to.kind !== "path") return;
  for (const folder of [".", ".git", ...GUARD_FOLDERS]) {
    for (const name of analysis.disk.names(posix.join(from.path, folder))) {
      const path = posix.join(to.path, folder, name);
      if (analysis.scope.guarded(path)) call.write(path);
    }
  }
}

function link(call: Call, source: Value, destination: Value, isSymbolic: boolean): void {
  const at = call.locate(destination, false);
  const folder = at.kind === "path" && isSymbolic && !call.has("-r") ? parentOf(at.path) : call.frame.cwd;
  const pointsTo = derive(source, source.text[0] === "/" ? asPaths(source) : childOf(folder, asPaths(source)));
  const target = call.locate(pointsTo);
  // A hard link is the file itself under a new name, and later writes to it would not be seen for what they are.
  if (!isSymbolic) guess(call, pointsTo);
  else if (target.kind !== "unknown" && call.analysis.scope.secret(sampleOf(target))) call.read(pointsTo);
  else call.list(pointsTo);
  if (!isSymbolic && target.kind === "path" && isExtensionFile(target.path)) call.write(pointsTo, { how: "maybe" });
  keepBackup(call, destination);
  call.touch(destination, { kind: "write", onLink: true, recursive: call.entry(pointsTo) === "folder" });
  if (at.kind === "path" && target.kind === "path") call.analysis.disk.expectLink(at.path, target.path);
}

export function move(call: Call): void {
  const { scope, disk, movedTo } = call.analysis;
  for (const [source, destination] of destinations(call)) {
    const [from, to] = [call.locate(source, false), call.locate(destination, false)];
    if (destination.text === "/dev/null") call.delete(source, true);
    else if (from.kind === "path" && disk.entry(from.path) === "link")
      link(call, literal(disk.resolve(from.path)), destination, true);
    else place(call, source, destination, true);
    call.touch(source, { kind: "delete", how: "move", recursive: true });
    if (from.kind === "unknown" || to.kind === "unknown" || scope.isRegenerable(sampleOf(from))) continue;
    movedTo.push(to.path);
    const isMany = from.kind === "within" || disk.entry(from.path) === "folder";
    if (isMany && scope.rootOf(from.path) && !scope.rootOf(to.path))
      call.act("destroy files", `moves ${show(source)} out of the project`);
  }
}

export function cp(call: Call): void {
  for (const [source, destination] of destinations(call)) {
    if (call.has("-s", "-l")) link(call, source, destination, call.has("-s"));
    else place(call, source, destination, call.has("-r") || call.name === "ditto");
  }
}

export function ln(call: Call): void {
  const [only] = call.operands;
  if (only && call.operands.length === 1 && !call.has("-t")) call.operands.push(literal("."));
  for (const [source, destination] of destinations(call)) link(call, source, destination, call.has("-s"));
}

export function installFiles(call: Call): void {
  if (call.has("-d")) for (const folder of call.operands) call.write(folder, { how: "create" });
  else for (const [source, destination] of destinations(call)) place(call, source, destination, false);
}
