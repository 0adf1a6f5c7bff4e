// The policy table: one file for each stage, and one row for each rule.
import { BLOCK_FLOOR } from "./block-floor.ts";
import { REVERSIBILITY } from "./reversibility.ts";
import type { PolicyRule, Stage } from "./rule.ts";
import { SCOPE } from "./scope.ts";
import { SYSTEM } from "./system.ts";

export { STAGES, type Stage } from "./rule.ts";

const TABLE = { "block-floor": BLOCK_FLOOR, scope: SCOPE, system: SYSTEM, reversibility: REVERSIBILITY };

/** The ids are stable: permission rules and logs refer to them. */
export type RuleId = { [S in Stage]: keyof (typeof TABLE)[S] }[Stage];

export const RULES = Object.fromEntries(
  Object.entries(TABLE).flatMap(([stage, rules]) =>
    Object.entries(rules).map(([id, rule]) => [id, { ...rule, stage }]),
  ),
) as Record<RuleId, PolicyRule & { stage: Stage }>;

export const RULE_IDS = Object.keys(RULES) as RuleId[];

export const isRuleId = (text: unknown): text is RuleId => typeof text === "string" && Object.hasOwn(RULES, text);
