import type { Effect } from "../core/effect.ts";
import { RULES } from "../core/policy/index.ts";
import type { Verdict } from "../core/verdict.ts";

const isUnnamedRead = (effect: Effect): boolean =>
  effect.kind === "read" && (effect.unnamed === true || effect.recursive === true || effect.target.kind === "within");

const isMeantToShow = (effect: Effect): boolean =>
  effect.kind === "use" || (effect.kind === "read" && effect.how !== "sign-in");

/**
 * Whether the action was asked about as the read of a secret that it names. If it then ran, the agent is meant to see
 * the values. A result is masked as a whole, so one secret that a search or a glob merely reaches keeps all of it masked.
 */
export function readsSecret({ findings, effects }: Pick<Verdict, "findings" | "effects">): boolean {
  const causes = findings.flatMap(({ rule, effect }) =>
    RULES[rule].answeredBy === "rule-naming-the-secret" ? (effects[effect ?? -1] ?? []) : [],
  );
  return causes.some(isMeantToShow) && !causes.some(isUnnamedRead);
}
