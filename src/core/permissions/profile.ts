// The operator profile. All that it can do to a decision is to give a reason to ask, so it cannot loosen one.
import { toolNamed } from "../action.ts";
import type { Finding } from "../verdict.ts";
import { isForTool } from "./matcher.ts";
import type { OperatorPolicy } from "./operator-policy.ts";
import type { ApprovalPreference } from "./shapes.ts";
import { type Subject, toolOf } from "./subject.ts";

/** Tools are named as in a rule. A whole name comes before one that ends in `*`, and a longer before a shorter. */
function preferenceFor(
  { approvalPreferences }: OperatorPolicy["profile"],
  subject: Subject,
): ApprovalPreference | undefined {
  const vagueness = (name: string): number => (name.endsWith("*") ? 1 / name.length : 0);
  return Object.entries(approvalPreferences)
    .filter(([name]) => isForTool({ tool: toolNamed(name) }, subject))
    .sort(([a], [b]) => vagueness(a) - vagueness(b))[0]?.[1];
}

/** Why the operator would want to be asked about an action that has been allowed; `byAuto` are the findings auto mode let pass. */
export function reasonToAsk(
  { profile, signals }: OperatorPolicy,
  subject: Subject,
  byAuto: Finding[],
): string | undefined {
  const { declared } = profile;
  const preference = preferenceFor(profile, subject);
  if (preference === "always_ask") return `the operator's profile always asks about ${toolOf(subject)}`;

  const oneWay = subject.verdict.findings.find(({ stage }) => stage === "reversibility");
  if (oneWay && (preference === "ask_only_one_way" || declared.riskTolerance === "conservative")) {
    return `${oneWay.reason}; the operator's profile asks about all that cannot be taken back`;
  }
  for (const { reason, stage, rule } of byAuto) {
    if (declared.autonomyLevel === "low") return `${reason}; the operator's profile declares low autonomy`;
    if (declared.scopeAppetite === "narrow" && stage === "scope" && rule !== "temp-folder") {
      return `${reason}; the operator's profile declares a narrow scope`;
    }
  }
  const habit = signals.habitAgainst(subject, byAuto);
  if (!habit) return undefined;
  const record = `the operator denied ${habit.denied} of the last ${habit.denied + habit.approved} like it (${habit.about})`;
  return byAuto[0] ? `${byAuto[0].reason}; ${record}` : record;
}
