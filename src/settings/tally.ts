// What is inferred from the answers that a person gave.

import type { Habit, ProfileView } from "../core/permissions/shapes.ts";
import { DEFAULT_SCALES } from "./profile.ts";
import type { Signal } from "./signal.ts";

/** A habit is this many denials among the latest few answers about one thing. Approvals wear it off again. */
const DENIALS = 3;
const LATEST = 5;

const BROAD_WORDS = /\b(?:all|every|workspace|system|production|deploy|global|outside)\b/i;
export const RISKY_TOOLS = ["shell_cmd", "git_push", "workflow"];

/** The reference implementation's lines say no more about an action than its tool. */
export const toolTopic = (tool: string | undefined): string => `any ${tool}`;

export class Tally {
  readonly counts = { approved: 0, denied: 0, skipped: 0, broad: 0, risky: 0 };
  /** For each thing that was ever denied, the latest answers: true for a denial. */
  readonly topics = new Map<string, { answers: boolean[]; lastDenied: string }>();

  add({ kind, chosen, context, timestamp, provenance }: Signal): void {
    if (kind !== "approval_decision") return;
    const { toolName, actionClass, about } = provenance;
    const isDenial = chosen.value === "deny";
    this.counts[isDenial ? "denied" : "approved"]++;
    if (isDenial && (actionClass === "broad_scope" || (!about && BROAD_WORDS.test(context)))) this.counts.broad++;
    if (isDenial && (actionClass === "one_way" || RISKY_TOOLS.includes(toolName ?? ""))) this.counts.risky++;
    for (const topic of about && isDenial ? about : [...(about ?? []), toolTopic(toolName)]) {
      const known = this.topics.get(topic);
      const answers = [...(known?.answers.slice(1 - LATEST) ?? []), isDenial];
      if (isDenial) this.topics.set(topic, { answers, lastDenied: timestamp });
      else if (known) known.answers = answers;
    }
  }

  habit(about: string): Habit | undefined {
    const { answers = [], lastDenied = "" } = this.topics.get(about) ?? {};
    const denied = answers.filter(Boolean).length;
    return denied >= DENIALS ? { about, denied, approved: answers.length - denied, lastDenied } : undefined;
  }

  infer(): Pick<ProfileView, "inferred" | "evidence" | "habits"> {
    const { approved, denied, broad, risky } = this.counts;
    const inferred = { ...DEFAULT_SCALES, confidence: Math.min(1, (approved + denied) / LATEST) };
    const evidence: ProfileView["evidence"] = {};
    if (denied >= DENIALS) {
      inferred.autonomyLevel = "low";
      evidence.autonomyLevel = `${denied} of ${approved + denied} requests denied`;
    }
    if (broad > 0) {
      inferred.scopeAppetite = "narrow";
      evidence.scopeAppetite = `${broad} denied that reached beyond the project`;
    }
    if (risky > 0) {
      inferred.riskTolerance = "conservative";
      evidence.riskTolerance = `${risky} denied that were commands or could not be taken back`;
    }
    const habits = [...this.topics.keys()].flatMap((topic) => this.habit(topic) ?? []);
    return { inferred, evidence, habits };
  }
}
