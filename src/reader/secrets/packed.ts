// A folder that is packed or uploaded takes its secret files along.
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
const LEAVES_OUT = /^--?(?:exclude|x$|xr?!)/;
const CHOOSES_BY_LIST = /^--(?:exclude-(?:from|vcs-ignores|ignore)|filter|files-from|include)|^-[Xfi]$/;

/** The secret file inside a folder that this program packs or uploads, unless it is left out. */
export function packedSecret({ analysis, frame }: { analysis: Analysis; frame: Frame }): Taint | undefined {
  const run = runAt(analysis, frame.by);
  if (!run || !PACKERS.has(programOf(run))) return undefined;
  const words = run.argv.map((word) => word ?? "*");
  const firstExclusion = words.findIndex((word) => LEAVES_OUT.test(word));
  if (words.some((word) => CHOOSES_BY_LIST.test(word) && (word.length > 2 || programOf(run) === "rsync")))
    return undefined;
  const exclusions = words
    .filter(
      (word, at) =>
        LEAVES_OUT.test(word) ||
        LEAVES_OUT.test(words[at - 1] ?? "") ||
        (programOf(run) === "zip" && firstExclusion >= 0 && at > firstExclusion),
    )
    .map((word) => word.replace(/^--exclude=|^-xr?!/, "").replace(/^\.?\/|\/$/g, ""));
  for (const effect of analysis.effects.slice(frame.by)) {
    if (effect.kind !== "read" || effect.by !== frame.by || !effect.recursive || effect.target.kind === "unknown")
      continue;
    const { path: folder } = effect.target;
    const top = (effect.target.kind === "within" && effect.target.glob?.split("/")[0]) || undefined;
    const held = secretsOf(analysis.world)
      .refresh()
      .filesWithValues()
      .find((path) => {
        const inner = isBelow(path, folder) ? path.slice(folder.length + 1) : undefined;
        // The shell's `*` passes over names that start with a dot.
        if (!inner || (top && !(matchesGlob(top, inner.split("/")[0] ?? "") && (inner[0] !== "." || top[0] === "."))))
          return false;
        const names = [inner, analysis.scope.show(path), ...inner.split("/")];
        return !exclusions.some((glob) => names.some((name) => matchesGlob(glob, name) || name.startsWith(`${glob}/`)));
      });
    if (held) return { secret: `${analysis.scope.show(held)} (with the rest of its folder)` };
  }
  return undefined;
}
