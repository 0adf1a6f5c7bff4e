// The JSON that the policy routes give. Types only, so that the cockpit can import it.
import type { Mode } from "../core/permissions/decision.ts";
import type { AutoRule, ProfileView, Rule, Sourced } from "../core/permissions/shapes.ts";
import type { Hook, TrustView } from "../hooks/shapes.ts";
import type { Settings } from "./in-force.ts";

export interface PolicyView {
  /** The mode of a request that names none. */
  mode: Mode;
  settings: Settings;
  /** With the operator's token, also the rules that hold in other projects only. */
  rules: Sourced<Rule>[];
  /** The custom rules, then the built-in ones. */
  autoRules: Sourced<AutoRule>[];
  profile: ProfileView;
  hooks: Hook[];
  trust: TrustView;
  /** Files that cannot be read, each with its line, and trusted hooks that have changed. */
  problems: string[];
  /** Entries that are ignored, and why. */
  notes: string[];
}
