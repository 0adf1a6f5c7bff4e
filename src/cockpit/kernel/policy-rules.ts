// The policy table in plain words. It comes from the kernel, so that the page need not carry the table's code.
import { STAGE_NAMES } from "../../commands/wording.ts";
import type { RuleWords } from "../../kernel/cockpit/protocol.ts";
import { Store } from "../store.ts";

export const policyRules = new Store<RuleWords[]>([]);

/** A log may hold an id that is no rule today. */
export const policyRuleOf = (id?: string): RuleWords | undefined => policyRules.value.find((rule) => rule.id === id);

export const summaryOf = (id?: string): string | undefined => policyRuleOf(id)?.summary;

export function describePolicyRule(id?: string): string | undefined {
  const rule = policyRuleOf(id);
  return rule && `${rule.summary} (${rule.id}, ${STAGE_NAMES[rule.stage]})`;
}
