import { RULES } from "../core/policy/index.ts";
import type { Verdict } from "../core/verdict.ts";

/** Whether the action was asked about as a read of a secret. If it then ran, the agent is meant to see the values. */
export const readsSecret = ({ findings, effects }: Pick<Verdict, "findings" | "effects">): boolean =>
  findings.some(({ rule, effect }) => {
    const kind = effects[effect ?? -1]?.kind;
    return RULES[rule].answeredBy === "rule-naming-the-secret" && (kind === "read" || kind === "use");
  });
