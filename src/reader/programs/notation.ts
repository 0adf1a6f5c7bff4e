// Effects as a table's examples write them: `read a.txt`, `delete -r dist`, `connect example.com`, `change cloud`.
import { actOf, type Effect, type Target } from "../../core/effect.ts";
import { childOf, isWithin, withTilde } from "../../core/scope/paths.ts";

interface Folders {
  root: string;
  home: string;
}

function shortPath({ root, home }: Folders, target: Target): string {
  if (target.kind === "unknown") return "?";
  const path = target.kind === "path" ? target.path : childOf(target.path, target.glob ?? "**");
  if (isWithin(path, root)) return path.slice(root.length + 1) || ".";
  return withTilde(path, home);
}

export function notationOf(folders: Folders, effect: Effect): string {
  if ("resource" in effect) return actOf(effect);
  if (effect.kind === "connect") return `connect ${effect.host ?? "?"}`;
  if (effect.kind === "list" || effect.kind === "read" || effect.kind === "write" || effect.kind === "delete")
    return `${effect.kind} ${effect.recursive ? "-r " : ""}${shortPath(folders, effect.target)}`;
  if (effect.kind === "opaque" && effect.folder) return `opaque ${shortPath(folders, effect.folder)}`;
  return effect.kind;
}

/** Each once, in order. Every command has a `run`, and a `service` is the table's own, so those are left out. */
export const notationsOf = (folders: Folders, effects: readonly Effect[]): string[] => [
  ...new Set(
    effects.filter(({ kind }) => kind !== "run" && kind !== "service").map((each) => notationOf(folders, each)),
  ),
];
