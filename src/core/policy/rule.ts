// The form of a row in the policy table.
import type { Act, Effect, FileEffect, ResourceEffect } from "../effect.ts";
import type { FileAccess } from "../scope/access.ts";
import type { Facts } from "./facts.ts";

export const STAGES = ["block-floor", "scope", "system", "reversibility"] as const;
export type Stage = (typeof STAGES)[number];

/** Whether work of which there is no other copy would be lost. */
export type UnsavedWork = "none" | "some" | "unknown";

/** Who may let a finding pass. A person can answer all but a Block. */
export type Answerer =
  | "nobody"
  | "person"
  /** An allow rule that names the secret file, or the whole command. */
  | "rule-naming-the-secret"
  /** An allow rule that gives the whole command, down to the script. */
  | "rule-naming-the-code"
  /** An allow rule that gives the whole command or its forcing option: it is more than the plain command does. */
  | "rule-naming-the-option"
  | "any-rule";

export interface PolicyRule {
  /** What it stops, in plain words. */
  summary: string;
  answeredBy: Answerer;
  /**
   * A `grave` finding is listed first among past stops. A `foremost` one also gives the reason of any Ask that has it,
   * and a `mild` one never hides another.
   */
  weight?: "foremost" | "grave" | "mild";
  /** The subcommand says what happens and the arguments vary, so an answer of "always" names only the former. */
  routine?: true;
  /** What auto mode does with it, unless the operator says otherwise. */
  autoMode?: { action: "allow" | "soft_deny"; label: string };
  /** The first that applies to an effect gives the reason. */
  cases: Case[];
}

export interface Case {
  /** The kinds of effect, or the acts, that it is tried on. */
  about: readonly (Effect["kind"] | Act)[];
  applies(subject: never, facts: Facts): unknown;
  reason(subject: never, facts: Facts): string;
  unsaved?(subject: never, facts: Facts): UnsavedWork;
}

type OfKind<Kind, Each = Effect> = Each extends { kind: infer Own } ? (Kind extends Own ? Each : never) : never;

export const when = <Kind extends Effect["kind"]>(
  kind: Kind,
  applies: (effect: OfKind<Kind>, facts: Facts) => unknown,
  reason: (effect: OfKind<Kind>, facts: Facts) => string,
): Case => ({ about: [kind], applies, reason });

const whenFile =
  (...about: FileEffect["kind"][]) =>
  (applies: (file: FileAccess, facts: Facts) => unknown, reason: (file: FileAccess, facts: Facts) => string): Case => ({
    about,
    applies,
    reason,
  });

export const whenAccessed = whenFile("list", "read", "write", "delete");
export const whenLookedAt = whenFile("list", "read");
export const whenRead = whenFile("read");
export const whenChanged = whenFile("write", "delete");
export const whenWritten = whenFile("write");
export const whenDeleted = whenFile("delete");

/** The effect's own words are the reason. */
export const whenIt = (act: Act, applies: (effect: ResourceEffect) => unknown = () => true): Case => ({
  about: [act],
  applies,
  reason: ({ what }: ResourceEffect) => what,
});
