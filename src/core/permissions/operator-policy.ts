// All that the operator has said, ready to decide with.
import type { Finding } from "../verdict.ts";
import { type Anchors, absolutePath } from "./place.ts";
import type { RuleSet } from "./rule-set.ts";
import type { ApprovalPreference, AutoMode, AutoRule, Habit, Rule, Scales, Selector, Sourced } from "./shapes.ts";
import type { Subject } from "./subject.ts";

export interface PolicyScope extends Anchors {
  /** The main work tree, which stands for the project. */
  project: string;
}

export interface OperatorPolicy {
  scope: PolicyScope;
  settings: { autoMode: AutoMode };
  /** Also those that hold in other projects only. */
  rules: Sourced<Rule>[];
  /** `ownAsk` are the user's ask rules, which alone may turn a preset's refusal into a question. */
  ruleSets: Record<Rule["action"] | "ownAsk", RuleSet<Rule>>;
  autoSets: Record<AutoRule["action"] | "ownAsk" | "preset", RuleSet<AutoRule>>;
  profile: { declared: Scales; approvalPreferences: Record<string, ApprovalPreference> };
  signals: {
    /** A habit of denying what auto mode would allow here, or this very action where the kernel would. */
    habitAgainst(subject: Subject, byAuto: Finding[]): Habit | undefined;
  };
  /** Why nothing is allowed for now: a file of which no good version is known, or a guarding hook that has changed. */
  halted?: string;
  notice?: string;
}

export const holdsIn = ({ project }: Selector, scope: PolicyScope): boolean =>
  project === undefined || project === scope.project || scope.realPath(absolutePath(project, scope)) === scope.project;
