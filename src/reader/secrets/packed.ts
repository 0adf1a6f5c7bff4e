// A folder that is packed or uploaded takes its secret files along.
import type { KnownTarget } from "../../core/effect.ts";
import { matchesGlob } from "../../core/scope/glob.ts";
import { isBelow } from "../../core/scope/paths.ts";
import { secretsOf } from "../../secrets/secrets.ts";
import type { Analysis, Frame } from "../analysis.ts";
import type { Taint } from "../value.ts";
import { programOf, runAt } from "./reading.ts";

/** Programs that carry a whole folder somewhere. A search reads one too, but passes on only what it looks for. */
const PACKERS = new Set(
  "tar bsdtar zip 7z 7za cpio pax scp rsync rclone aws gsutil gcloud az azcopy s3cmd mc".split(" "),
);
const LEAVES_OUT = /^(?:--exclude=?|-xr?!|-x$)/;
/** With these, what is sent cannot be told from the command, and a Block must be certain. */
const CHOOSES_BY_LIST = /^--(?:exclude-(?:from|vcs-ignores|ignore)|filter|files-from|include)/;

/** The globs that follow an option such as `--exclude`, or are attached to it. `zip -x` takes all that follow. */
function exclusionsIn(program: string, words: string[]): string[] {
  const first = words.findIndex((word) => LEAVES_OUT.test(word));
  const follows = (at: number): boolean =>
    program === "zip" ? at > first : /^(?:--exclude|-x)$/.test(words[at - 1] ?? "");
  return words
    .filter((word, at) => first >= 0 && (LEAVES_OUT.test(word) || follows(at)))
    .map((word) => word.replace(LEAVES_OUT, "").replace(/^\.?\/|\/$/g, ""));
}

/** The path from a target's folder to a file that it takes in. The shell's `*` passes over names that start with a dot. */
function pathWithin(target: KnownTarget, file: string): string | undefined {
  if (!isBelow(file, target.path)) return undefined;
  const inner = file.slice(target.path.length + 1);
  const [glob] = (target.kind === "within" && target.glob?.split("/")) || [];
  const [top = ""] = inner.split("/");
  return glob === undefined || (matchesGlob(glob, top) && (top[0] !== "." || glob[0] === ".")) ? inner : undefined;
}

/** The secret file inside a folder that this program packs or uploads, unless it is left out. */
export function packedSecret({ analysis, frame }: { analysis: Analysis; frame: Frame }): Taint | undefined {
  const run = runAt(analysis, frame.by);
  if (!run || !PACKERS.has(programOf(run))) return undefined;
  const words = run.argv.map((word) => word ?? "*");
  if (words.some((word) => CHOOSES_BY_LIST.test(word))) return undefined;
  const exclusions = exclusionsIn(programOf(run), words);
  const isLeftOut = (names: string[]): boolean =>
    exclusions.some((glob) => names.some((name) => matchesGlob(glob, name) || name.startsWith(`${glob}/`)));

  for (const effect of analysis.effects.slice(frame.by)) {
    if (effect.kind !== "read" || effect.by !== frame.by || !effect.recursive || effect.target.kind === "unknown")
      continue;
    for (const file of secretsOf(analysis.world).refresh().filesWithValues()) {
      const inner = pathWithin(effect.target, file);
      const shown = analysis.scope.show(file);
      if (inner && !isLeftOut([inner, shown, ...inner.split("/")]))
        return { secret: `${shown} (with the rest of its folder)` };
    }
  }
  return undefined;
}
