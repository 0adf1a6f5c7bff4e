import { matchesGlob } from "../core/scope/glob.ts";
import { childOf } from "../core/scope/paths.ts";
import { seeksSecrets } from "../core/scope/secrets.ts";
import type { Context, Word } from "./context.ts";

const MAX_FOLDERS = 300;

export interface Search {
  patterns: string[];
  /** Globs that file names must match, if any are given. */
  only: string[];
  except: string[];
  /** Whether names that start with a dot are searched. */
  hidden: boolean;
  /** It passes over what git ignores, unless a glob or the starting folder names that. */
  skipsIgnored?: boolean;
}

/** The first secret file that a search below the folder would reach, nearest first. */
function secretBelow({ analysis }: Context, start: string, search: Search): string | undefined {
  const { only, except, hidden, skipsIgnored } = search;
  const { disk, scope, world } = analysis;
  const isIgnored = (path: string): boolean | undefined => world.git.repositoryOf(start)?.isIgnored(path).value;
  const isSkipped = (path: string): boolean =>
    skipsIgnored === true && isIgnored(path) === true && (start === world.root || isIgnored(start) === false);
  const folders = [start];
  for (const [index, folder] of folders.entries()) {
    if (index === MAX_FOLDERS) break;
    for (const name of disk.names(folder).slice(0, 200)) {
      const isWanted = only.some((glob) => matchesGlob(glob, name));
      if ((name[0] === "." && !hidden && !isWanted) || except.some((glob) => matchesGlob(glob, name))) continue;
      const path = childOf(folder, name);
      const isSecret = scope.secret(path) || (isWanted && scope.isVantaKey(path));
      if (isSecret && (only.length === 0 ? !isSkipped(path) : isWanted)) return path;
      const mayBeFolder = name !== ".git" && name.lastIndexOf(".") <= 0 && !scope.isRegenerable(path);
      if (mayBeFolder && disk.entry(path) === "folder") folders.push(path);
    }
  }
  return undefined;
}

/** A search of all that is below a path. It reads the secret files there only if it looks for a secret's name. */
export function searchTree(context: Context, path: Word, search: Search): void {
  context.read(path, true);
  const aimsAtSecrets = search.only.some(
    (glob) => /token/.test(glob) || context.analysis.scope.secret(`/${glob.replace(/\*$/, "")}`),
  );
  if (!aimsAtSecrets && !search.patterns.some(seeksSecrets)) return;
  const target = context.locate(path);
  const secret = target.kind === "path" ? secretBelow(context, target.path, search) : undefined;
  if (secret !== undefined) context.reach(secret);
}

/** `**\/*.{ts,tsx}` as globs for a file's name. */
export function nameGlobs(glob: string): string[] {
  const name = glob.slice(glob.lastIndexOf("/") + 1, glob.lastIndexOf("/") + 256);
  const [, before = "", choices = "", after = ""] = /^([^{]*)\{([^}]*)\}(.*)$/.exec(name) ?? ["", name];
  return choices.split(",").map((choice) => before + choice + after);
}
