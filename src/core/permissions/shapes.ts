// The operator's rules and profile.
import type { RuleId } from "../policy/index.ts";

/** What a rule applies to. Every field that is given must match; with none, it applies to everything. */
export interface Selector {
  /** A tool's name, which may end in `*`. */
  tool?: string;
  /** The first words of a parsed command, quoted as in a shell. */
  command?: string;
  /** A file, or a folder with all that is in it; `*` and `**` are wildcards. Relative to the project's root. */
  path?: string;
  host?: string;
  /** A request's method, such as `GET`. Several are separated by commas, and a leading `!` means all but these. */
  method?: string;
  /** A branch that is changed or pushed to; `*` is a wildcard. Commas and `!` are as for `method`. */
  branch?: string;
  rule?: RuleId;
  /** Part of the action's text, as in the reference implementation. */
  pattern?: string;
  /** The `command` or `pattern` is the whole of it, not a part. */
  exact?: boolean;
  /** The root of the one project in which the rule holds. */
  project?: string;
}

export interface Rule extends Selector {
  action: "allow" | "ask" | "deny";
}

export interface AutoRule extends Selector {
  action: "allow" | "ask" | "soft_deny";
  label?: string;
}

export type Source = "managed" | "user" | "project" | "built-in";

export type Sourced<R> = R & {
  source: Source;
  /** The file that it came from, with the line for `permissions.tsv`. */
  origin: string;
  /** Counts from 1, and is there only for a rule that can be removed through the API. */
  number?: number;
};

export interface AutoMode {
  /** The operator's own setting. */
  enabled: boolean;
  softDeny: boolean;
  /** `own-branch` also passes the ordinary work on the project's own remote. */
  preset?: "own-branch";
  /** The managed or project file under which auto mode allows nothing. What it refuses, it still refuses. */
  forbiddenBy?: string;
}

export interface Scales {
  autonomyLevel: "low" | "medium" | "high";
  scopeAppetite: "narrow" | "normal" | "broad";
  detailLevel: "concise" | "normal" | "detailed";
  riskTolerance: "conservative" | "balanced" | "aggressive";
}

export type ApprovalPreference = "always_ask" | "ask_only_one_way" | "never_ask";

/** A kind of action that the operator keeps denying, and that is therefore no longer allowed unasked. */
export interface Habit {
  about: string;
  /** Among the latest answers about it. */
  denied: number;
  approved: number;
  lastDenied: string;
}

export interface ProfileView {
  declared: Scales;
  inferred: Scales & { confidence: number };
  /** Keyed by tool, or `*`. */
  approvalPreferences: Record<string, ApprovalPreference>;
  /** For each scale that was inferred away from its default, what from. */
  evidence: Partial<Record<keyof Scales, string>>;
  habits: Habit[];
  signals: { file: string; approved: number; denied: number; skipped: number };
}

/** The rules that "always" and "never" would save. Where one is empty, that answer is not on offer. */
export interface Suggestion {
  always: Rule[];
  never: Rule[];
  /** What "for this session" would allow: as `always`, and for a push only its own branch. */
  session: Rule[];
  /** Why `always` is empty. */
  whyNotAlways?: string;
}
