// Auto mode's own classification, which the policy table holds. It names kinds of effect, never words.
import { RULE_IDS, RULES } from "../policy/index.ts";
import type { Cover, Finding } from "../verdict.ts";
import type { AutoMode, AutoRule, Sourced } from "./shapes.ts";
import type { Subject } from "./subject.ts";

const presetsThat = (action: AutoRule["action"]): Sourced<AutoRule>[] =>
  RULE_IDS.flatMap((rule) => {
    const { autoMode } = RULES[rule];
    return autoMode?.action === action
      ? { action, rule, label: autoMode.label, source: "built-in", origin: "built in" }
      : [];
  });

export const PRESETS: Sourced<AutoRule>[] = [...presetsThat("soft_deny"), ...presetsThat("allow")];

/** Completes "auto mode allows …". */
export const COVER_LABELS: Record<Cover, string> = {
  fetch: "a plain fetch from a public host",
  "own-work": "changes to what the session itself made",
  "nothing-lost": "what loses nothing and can be undone",
  containable: "what cannot be read, where the sandbox contains it",
  browser: "a browser's actions on a local page",
  approved: "more of what was approved in this session",
  "own-branch": "work on the project's own branches, pull requests and issues",
};

export function isCovered({ cover }: Finding, { preset }: AutoMode, subject: Subject): boolean {
  if (cover === "containable") return subject.isContained?.() === true;
  return cover === "own-branch" ? preset === cover : cover !== undefined;
}
