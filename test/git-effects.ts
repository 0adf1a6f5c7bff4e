// A git effect in the few words with which the examples of git's table state it.
import type { GitEffect } from "../src/core/git-effect.ts";

/** "git ref move refs/heads/main forced", "git discard edits src". `?` is what only shows at run time. */
export function shortGitEffect(effect: GitEffect, root: string) {
  const { git, how, parts, remote, ref, branch, entry, what, hooks, path, paths, forced, wholesale } = effect;
  const short = (each) => (each === root ? "." : each?.replace(`${root}/`, ""));
  const places =
    paths === null ? null : paths?.map((each) => short(each.glob ? `${each.path}/${each.glob}` : each.path));
  const words = [git, how, parts, remote, ref, branch, entry, what, hooks, path && short(path), places];
  return ["git", ...words, forced && "forced", wholesale && "wholesale"]
    .flatMap((word) => (word === undefined ? [] : String(word ?? "?")))
    .join(" ");
}
