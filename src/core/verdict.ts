import type { Effect, Span } from "./effect.ts";
import type { Grant } from "./memory.ts";
import type { RuleId } from "./policy/index.ts";
import type { Stage, UnsavedWork } from "./policy/rule.ts";

export type Risk = "allow" | "ask" | "block";

/** Why auto mode may pass a finding. `policy/cover.ts` says when each holds. */
export type Cover = "fetch" | "own-work" | "nothing-lost" | "containable" | "browser" | "own-branch" | "approved";

export interface Finding {
  stage: Stage;
  rule: RuleId;
  risk: "ask" | "block";
  reason: string;
  span?: Span;
  /** The index of the effect that tripped the rule. */
  effect: number;
  /** Given by the rules about deleting and discarding. */
  unsaved?: UnsavedWork;
  cover?: Cover;
  /** What more a yes to it covers in auto mode. */
  grants?: Grant[];
}

export interface Verdict {
  risk: Risk;
  /** True for a Block as well as an Ask. */
  needs_human: boolean;
  reason: string;
  /** The stage and rule of the deciding finding; an Allow has passed the last stage and tripped no rule. */
  stage: Stage;
  rule: RuleId | "allowed";
  /** Every finding, the deciding one first. */
  findings: Finding[];
  effects: Effect[];
}
