// Secrets on their way into git: what is staged, what is committed, and the commits that a push sends.
import type { Effect } from "../../core/effect.ts";
import type { GitEffect, GitPaths } from "../../core/git-effect.ts";
import { isWithin } from "../../core/scope/paths.ts";
import type { Repository } from "../../platform/git/repository.ts";
import type { Fact } from "../../platform/git/run.ts";
import { describeSecret } from "../../secrets/secret.ts";
import { MAX_TEXT } from "../limits.ts";
import type { SecretReading } from "./reading.ts";

/** Of one `git add`, the files past this are known by their names only. A push looks at them again. */
const MAX_STAGED_TEXT = 8 * MAX_TEXT;
const MAX_NAMED_FILES = 8;

type Stages = NonNullable<Extract<GitEffect, { git: "index" }>["stages"]>;

const takesContent = (effect: GitEffect): boolean =>
  effect.git === "ref" ? effect.commitsIndex === true : effect.git === "index" || effect.git === "push";

export function readCommits(reading: SecretReading): void {
  const { effects, world } = reading.analysis;
  for (const effect of effects) {
    if (effect.kind !== "git" || effect.repository === null || !takesContent(effect)) continue;
    const named = effect.git === "index" ? effect.stages?.paths : undefined;
    if (world.isAfterwards && !named?.every(({ path, glob }) => !glob && world.entry(path) !== "folder")) continue;
    const repository = world.git.repositoryOf(effect.repository);
    if (!repository) continue;
    if (effect.git === "index" && effect.stages)
      report(reading, "stages", staged(reading, repository, effect.stages), effect);
    else if (effect.git === "ref" && effect.commitsIndex)
      report(reading, "commits", inPatch(reading, repository, repository.stagedPatch()), effect);
    else if (effect.git === "push" && effect.how !== "delete") {
      report(
        reading,
        "pushes a commit with",
        inPatch(reading, repository, repository.outgoingPatch(effect.source ?? "HEAD")),
        effect,
      );
    }
  }
}

function report(
  reading: SecretReading,
  verb: string,
  { value, failure }: Fact<string | undefined>,
  { by, span }: Effect,
): void {
  if (value !== undefined) reading.state("change secret", `${verb} ${value}`, { by, span });
  else if (failure !== undefined) {
    reading.analysis.effects.push({
      kind: "unreadable",
      what: `cannot tell whether it ${verb} a secret: ${failure}`,
      by,
      span,
    });
  }
}

/** Names what a file's new text gives away, if anything. */
function givenAway(
  reading: SecretReading,
  path: string,
  text: string,
  before: () => string | undefined,
): string | undefined {
  const secret = reading.newSecretIn(text, before);
  if (!secret) return undefined;
  const file = reading.analysis.scope.show(path);
  return secret.file === file ? `${file}, which holds ${secret.name}` : `${describeSecret(secret)}, as part of ${file}`;
}

/** A few named files are quicker to search than to ask git about. What holds no secret gives none away. */
function holdsNoSecret(reading: SecretReading, { path, glob }: GitPaths): boolean {
  const { world, scope } = reading.analysis;
  const entry = world.entry(path);
  if (glob !== undefined || scope.secret(path) || (entry !== undefined && entry !== "file")) return false;
  return entry === undefined || reading.secrets().find(world.text(path, MAX_TEXT) ?? "").length === 0;
}

function staged(reading: SecretReading, repository: Repository, { paths, files }: Stages): Fact<string | undefined> {
  const { world, scope, written } = reading.analysis;
  if (paths && paths.length <= MAX_NAMED_FILES && paths.every((each) => holdsNoSecret(reading, each)))
    return { value: undefined };
  const patterns = paths ?? [{ path: repository.root }];
  const changed = repository.changedFiles(patterns, files === "tracked" ? "no" : "all");
  if (changed.failure !== undefined) return changed;
  const isNamed = (path: string): boolean => patterns.some((pattern) => !pattern.glob && isWithin(path, pattern.path));
  const onDisk = changed.value.filter(
    ({ state, isFolder }) => !isFolder && state !== "deleted" && (state !== "ignored" || files === "ignored"),
  );
  // With `-f` everything that is named goes in, and git lists an ignored folder only as a whole.
  const forced =
    files === "ignored"
      ? reading
          .secrets()
          .filesWithValues()
          .filter((path) => isNamed(path) && !isWithin(path, repository.folders.own))
      : [];
  let budget = MAX_STAGED_TEXT;
  for (const path of new Set([...onDisk.map((file) => file.path), ...forced])) {
    // `echo .env >> .gitignore && git add -A` is the remedy, and must not be asked about.
    const ignores = written.get(`${repository.root}/.gitignore`)?.text.split("\n") ?? [];
    if (files !== "ignored" && ignores.some((line) => line !== "" && `${path}`.endsWith(`/${line.replace(/^\//, "")}`)))
      continue;
    const text = budget > 0 || scope.secret(path) ? (world.text(path, MAX_TEXT) ?? "") : "";
    budget -= text.length + 1000;
    const what = givenAway(reading, path, text, () => repository.committedText(path).value);
    if (what) return { value: what };
    const isNew = !onDisk.some((file) => file.path === path && file.state !== "untracked" && file.state !== "ignored");
    if (scope.secret(path) && isNew) return { value: `${scope.show(path)}, a secret file` };
  }
  return { value: undefined };
}

function inPatch(reading: SecretReading, repository: Repository, patch: Fact<string>): Fact<string | undefined> {
  if (patch.failure !== undefined) return patch;
  const { scope } = reading.analysis;
  for (const section of patch.value.split(/^diff --git /m).slice(1)) {
    const path = `${repository.root}/${/ "?b\/(.*?)"?$/m.exec(section)?.[1] ?? ""}`;
    const hunks = section.slice(section.indexOf("\n@@"));
    const side = (lines: RegExp): string => (hunks.match(lines) ?? []).map((line) => line.slice(1)).join("\n");
    const what = givenAway(reading, path, side(/^\+.*/gm), () => side(/^-.*/gm));
    if (what) return { value: what };
    if (scope.secret(path) && /^new file mode/m.test(section)) return { value: `${scope.show(path)}, a secret file` };
  }
  return { value: undefined };
}
