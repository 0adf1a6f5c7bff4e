// What git prints can discard work in another program's hands: `git show HEAD:a.ts > a.ts` is `git restore a.ts`.
import type { Discard, GitEffect } from "../../core/git-effect.ts";
import type { Call } from "../programs/call.ts";
import { isPath, pathsOf, workTreeOf } from "./repository.ts";

const discardOf = (call: Call, paths: Discard["paths"]): GitEffect & Discard => ({
  kind: "git",
  git: "discard",
  parts: ["edits"],
  paths,
  repository: workTreeOf(call),
});

/** `REVISION:PATH` starts at the top of the work tree, unless it begins with `./` or `../`. */
export function printsRevision(call: Call): void {
  const [, path] = /^[^:]*:(?:\d:)?(.+)/s.exec(call.operands.at(-1)?.text ?? "") ?? [];
  if (path === undefined) return;
  const target = call.locate(/^\.\.?\//.test(path) ? path : `${workTreeOf(call) ?? "."}/${path}`);
  if (target.kind === "path") call.absorb({ revision: discardOf(call, [{ path: target.path }]) });
}

export function printsArchive(call: Call): void {
  const here = call.locate(".");
  if (here.kind === "path") call.absorb({ revision: discardOf(call, [{ path: here.path }]) });
}

export function printsEdits(call: Call): void {
  const paths = call.operands.slice(call.dashes).filter((word) => call.dashes !== undefined || isPath(call, word));
  const revisions = call.operands.filter((word) => !paths.includes(word));
  const isBetweenCommits = revisions.length > 1 || revisions[0]?.text.includes("..");
  if (!isBetweenCommits) call.absorb({ edits: discardOf(call, pathsOf(call, paths)) });
}
