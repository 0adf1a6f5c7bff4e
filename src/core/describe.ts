import type { Effect, FileEffect, Target } from "./effect.ts";
import { describeGitChange } from "./git-effect.ts";

const VERBS = { list: "lists", read: "reads", write: "writes", delete: "deletes" } as const;
const HOW = {
  create: "creates",
  attributes: "changes the permissions of",
  move: "moves",
  maybe: "may change",
  settings: "edits",
  "sign-in": "signs in with",
} as const;

export const verbOf = (effect: FileEffect): string => (effect.how ? HOW[effect.how] : VERBS[effect.kind]);

function describeTarget(target: Target): string {
  if (target.kind === "unknown") return `${target.why} (only known at run time)`;
  return target.kind === "path" ? target.path : `${target.glob ?? "files"} in ${target.path}`;
}

/** What an effect does, as a clause: "deletes /srv/shop/dist and all that is in it". It may hold an agent's text. */
export function describeEffect(effect: Effect): string {
  switch (effect.kind) {
    case "run":
      return `runs ${effect.argv.map((word) => word ?? "…").join(" ")}`;
    case "connect":
      return `contacts ${effect.host ?? "a host that is only known at run time"}${effect.port ? `:${effect.port}` : ""}`;
    case "service":
      return `uses ${effect.name}${effect.hosts.length > 0 ? ` (${effect.hosts.join(", ")})` : ""}`;
    case "opaque":
      return `runs code that is not read: ${effect.what}${effect.folder ? `, in ${describeTarget(effect.folder)}` : ""}`;
    case "git":
      return describeGitChange(effect);
    case "list":
    case "read":
    case "write":
    case "delete":
      return `${verbOf(effect)} ${describeTarget(effect.target)}${effect.recursive ? " and all that is in it" : ""}`;
    default:
      return effect.what;
  }
}
