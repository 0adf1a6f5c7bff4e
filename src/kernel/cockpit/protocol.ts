// What the cockpit's own routes send and receive. Types only, so that the page can import it.
import type { Rule } from "../../core/permissions/shapes.ts";
import type { RuleId } from "../../core/policy/index.ts";
import type { PolicyRule, Stage } from "../../core/policy/rule.ts";

export interface Session {
  /** The operator's rights, for as long as this kernel runs and so holds its port. */
  token: string;
  version: string;
  /** Where the link was asked for. */
  project?: string;
}

/** What lets an open page sign in to the next kernel on this port. Its key is never sent back, and never stored. */
export interface Pass {
  id: string;
  key: string;
}

export interface Greeting {
  challenge: string;
  /** The pass's signature of "kernel NONCE". The page answers with its signature of "page CHALLENGE". */
  proof: string;
}

/** What the page says of a row of the policy table. */
export interface RuleWords extends Pick<PolicyRule, "summary" | "answeredBy" | "autoMode"> {
  id: RuleId;
  stage: Stage;
}

/** What would have spared some of the latest prompts. Each was judged again, as today's policy and files have it. */
export interface Remedies {
  tried: number;
  /** Those of them that would no longer be asked about. */
  alreadySpared: number;
  /** The best first. One without rules is to turn auto mode on. */
  remedies: { rules: Rule[]; spared: number }[];
}

/** A file as it is now, for a diff. Without `text`, it is binary, too large or a secret. */
export interface ShownFile {
  exists: boolean;
  text?: string;
}

export interface FileToTrust extends ShownFile {
  path: string;
  /** Its text when the project was last trusted. */
  trusted?: string;
}
