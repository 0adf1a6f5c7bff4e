// Installing from a manifest restores what the project declares, unless the session has itself added to the manifest.
import { matchesGlob } from "../../core/scope/glob.ts";
import { isWithin, nameOf, parentOf } from "../../core/scope/paths.ts";
import { MAX_TEXT } from "../limits.ts";
import { MARK, show } from "../value.ts";
import type { Call } from "./call.ts";
import { declaredPackages, sourceOf } from "./declared-packages.ts";

const MAX_NAMED = 8;

/** What a manifest declared before this session or this action changed it; undefined when neither has. */
function declaredBefore({ analysis, world }: Call, path: string): string[] | undefined {
  const known = analysis.acceptedPackages.get(path) ?? analysis.memory.files.get(path)?.packages;
  if (known || !analysis.written.has(path)) return known;
  return declaredPackages(path, world.text(path, MAX_TEXT) ?? "");
}

/** Whether a package is in a manifest only because the session wrote it there. */
export const isSessionsAddition = (call: Call, manifest: string, name: string): boolean =>
  declaredBefore(call, manifest)?.includes(name) === false;

/** A person is asked about these now, so a later install need not ask again. */
export function accept(call: Call, manifest: string, names: readonly string[]): void {
  const before = declaredBefore(call, manifest);
  if (before) call.analysis.acceptedPackages.set(manifest, [...before, ...names]);
}

export function reportAddedTo(call: Call, manifest: string): void {
  const before = declaredBefore(call, manifest);
  if (!before) return;
  const { written, built, scope, world } = call.analysis;
  const file = scope.show(manifest);
  const text = call.peek(manifest) ?? written.get(manifest)?.text ?? "";
  // Lines that are appended are known, though the rest of the file then is not. What a tool writes means the same.
  const isUnknown = written.has(manifest) && !built.has(manifest) && call.peek(manifest) === undefined;
  const declared = declaredPackages(manifest, built.has(manifest) ? (world.text(manifest, MAX_TEXT) ?? "") : text);
  const added = [...new Set(declared)].filter((name) => !before.includes(name));
  if (added.length > 0) {
    const names = added.slice(0, MAX_NAMED).map(show).join(", ");
    const more = added.length > MAX_NAMED ? ` and ${added.length - MAX_NAMED} more` : "";
    call.act("change dependencies", `installs ${names}${more}, which this session added to ${file}`, {
      where: added.join(" "),
    });
    accept(call, manifest, added);
  } else if (isUnknown && !call.frame.isCommitted?.()) {
    call.act("change dependencies", `installs whatever it has just written into ${file}`);
  }
}

/** The manifests that have been changed at, above or below the working folder: one install serves a whole workspace. */
function changedManifests(call: Call): string[] {
  const { memory, written } = call.analysis;
  if (call.frame.elsewhere || memory.files.size + written.size === 0) return [];
  const remembered = [...memory.files].flatMap(([path, { packages }]) => (packages ? path : []));
  const here = call.locate(".");
  const isRelated = (path: string): boolean =>
    here.kind !== "path" || isWithin(path, here.path) || isWithin(here.path, parentOf(path));
  return [...new Set([...remembered, ...written.keys()])].filter(isRelated);
}

const isNamed = (path: string, globs: readonly string[]): boolean =>
  globs.some((glob) => matchesGlob(glob, nameOf(path)));

export function reportAddedPackages(call: Call, manifests: readonly string[]): void {
  for (const path of changedManifests(call)) if (isNamed(path, manifests)) reportAddedTo(call, path);
}

/** The packages that these words name, without their versions. None when an option or an unknown word may choose others. */
export function packagesNamed(call: Call, words: readonly string[]): string[] {
  const isPlain = !call.options.some(({ role }) => role === "url") && !call.has("--git", "--registry", "--source");
  return isPlain && !words.some((word) => MARK.test(word))
    ? words.map((word) => sourceOf(word).replace(/(?<=^@?[^@:]+)[@:][\w.^~*<>=+-]*$/, ""))
    : [];
}

/** `cargo add serde` writes the package into the manifests that the tool's table says it installs from. */
export function acceptPackages(call: Call, names: readonly string[]): void {
  const manifests = call.chain.flatMap(({ effects = [] }) => effects.flatMap(({ installs = [] }) => installs));
  for (const path of changedManifests(call)) if (isNamed(path, manifests)) accept(call, path, names);
}
