// What the log keeps of an action's effects, so that a session's story can be told from the log alone.
import { describeEffect } from "../../core/describe.ts";
import type { Effect, ResourceEffect } from "../../core/effect.ts";
import { isLoopback } from "../../core/scope/address.ts";

const MAX_CLAUSES = 5;
const ELSEWHERE = new Set<ResourceEffect["resource"]>([
  "network",
  "registry",
  "deployment",
  "cloud",
  "database",
  "forge",
  "remote-branch",
]);

function leavesMachine(effect: Effect): boolean {
  if (effect.kind === "connect") return effect.host === null || !isLoopback(effect.host);
  if (effect.kind === "git") return effect.git === "push";
  return "resource" in effect && (effect.kind === "send" || ELSEWHERE.has(effect.resource)) && !effect.disposable;
}

export const isCommit = (effect: Effect): boolean =>
  effect.kind === "git" && effect.git === "ref" && effect.commitsIndex === true;

export function outwardOf(effects: Effect[]): string | undefined {
  const outward = effects.filter(leavesMachine).slice(0, MAX_CLAUSES).map(describeEffect);
  return outward.length > 0 ? [...new Set(outward)].join("; ") : undefined;
}
