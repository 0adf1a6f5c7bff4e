// `T=$(mktemp -d); rm -rf "$T"/*` deletes `/*` if mktemp fails. So a command that deletes is read once more for each
// substitution whose value was followed, this time with that substitution empty.
import type { ParsedScript } from "unbash";
import type { Effect, FileEffect } from "../../core/effect.ts";
import type { Analysis, Frame } from "../analysis.ts";
import { keyOf } from "../target.ts";

/** Past this many, the remaining substitutions are taken to fail together. */
const MAX_READINGS = 8;
const NEVER_FAILS = /^(?:echo|printf|pwd|dirname|basename|date|whoami|id|uname|hostname|seq)$/;

export function mayFail({ commands }: ParsedScript): boolean {
  const last = commands.at(-1)?.command;
  // Whether the commands before `pwd` in `cd src && pwd` succeed is followed like any other condition.
  const printer = last?.type === "AndOr" ? last.commands.at(-1) : last;
  return printer?.type !== "Command" || !NEVER_FAILS.test(printer.name?.text ?? "");
}

/** Notes a value that may be empty, and returns whether it is in this reading. */
export function fails(analysis: Analysis, frame: Frame, source: string, position = 0): boolean {
  if (frame.elsewhere || frame.isCommitted?.()) return false;
  const name = `${position} ${source}`;
  analysis.fallible.add(name);
  return analysis.failing.includes(name);
}

const destroys = (effect: Effect): effect is Effect & FileEffect =>
  effect.kind === "delete" || (effect.kind === "write" && effect.how === "attributes" && effect.recursive === true);

function reachesSomething({ disk, world }: Analysis, { target }: FileEffect): boolean {
  if (target.kind === "unknown" || world.entry(target.path) === undefined) return false;
  return (
    target.kind === "path" ||
    !target.glob ||
    target.glob.includes("**") ||
    disk.matches(target.path, target.glob).length > 0
  );
}

/** Adds what else would be destroyed if a substitution failed. `read` reads the command again. */
export function readFailures(analysis: Analysis, read: (again: Analysis) => void): void {
  if (analysis.fallible.size === 0 || !analysis.effects.some(destroys)) return;
  const known = new Set(analysis.effects.filter(destroys).map(({ target }) => keyOf(target)));
  const pending = [...analysis.fallible];
  for (let readings = 1; pending.length > 0; readings++) {
    const again = analysis.fork();
    again.failing = pending.splice(0, readings < MAX_READINGS ? 1 : pending.length);
    read(again);
    const source = again.failing[0]?.replace(/^\d+ /, "").slice(0, 60);
    for (const effect of again.effects.filter(destroys)) {
      const { kind, target, recursive, span } = effect;
      if (known.has(keyOf(target)) || !reachesSomething(analysis, effect)) continue;
      known.add(keyOf(target));
      // It is not certain to happen, so it is stated as a doubt, unless it is a file that undo can simply keep.
      const isOneFile = !recursive && target.kind === "path" && analysis.scope.rootOf(target.path) !== undefined;
      const why = `${analysis.scope.show(target)} if ${source} is empty`;
      analysis.add({
        kind,
        target: isOneFile ? target : { kind: "unknown", why },
        recursive,
        span,
      });
    }
  }
}
