// The log's values in plain words.
import { outcomeOf } from "../../../audit/match.ts";
import type { ActionOutcome, ProjectEntry } from "../../../audit/query.ts";
import type { Cover } from "../../../core/verdict.ts";
import { capitalised } from "../../format.ts";
import { summaryOf } from "../../kernel/policy-rules.ts";
import type { Tone } from "../../ui/layout.tsx";

export const OUTCOMES: Record<ActionOutcome, [word: string, tone: Tone]> = {
  allowed: ["Allowed", "allow"],
  asked: ["Asked", "ask"],
  refused: ["Refused", "block"],
  approved: ["Approved", "allow"],
  denied: ["Denied", "block"],
  expired: ["Expired", "plain"],
  assessed: ["Assessed", "plain"],
  repeated: ["Repeated", "plain"],
};

export function badgeOf(entry: ProjectEntry): [word: string, tone: Tone] {
  const outcome = outcomeOf(entry);
  return outcome ? OUTCOMES[outcome] : [capitalised(entry.kind), "plain"];
}

/** Causes of prompts that are not rules of the policy table: what each means, and what helps. */
const LAYER_CAUSES = new Map<string, [meaning: string, advice: string]>([
  ["rules", ["One of your own rules asks", "Remove or narrow the rule in Policy."]],
  ["auto-mode", ["A rule of auto mode asks", "vanta auto-mode config changes its rules."]],
  ["profile", ["Your profile asks", "Change or reset your profile in Policy."]],
  [
    "config",
    ["A settings file needs mending", "Everything is asked until it is mended. Policy names the file and the line."],
  ],
  [
    "undo",
    ["It could not be undone", "Undo could keep no copy. Its limits are the undo settings in ~/.vanta/settings.json."],
  ],
  ["sandbox", ["The sandbox is asked to open", "Answer Always once, or open it with vanta sandbox."]],
  ["kernel", ["Unread code with no sandbox", "vanta doctor says what the sandbox needs on this machine."]],
]);

export const meaningOf = (cause: string): string => summaryOf(cause) ?? LAYER_CAUSES.get(cause)?.[0] ?? cause;

export const adviceOn = (cause: string): string | undefined => LAYER_CAUSES.get(cause)?.[1];

const COVERS: Record<Cover | "undo", string> = {
  undo: "Allowed on the strength of undo",
  "nothing-lost": "Nothing is lost",
  containable: "Contained in the sandbox",
  fetch: "A plain fetch",
  "own-work": "The session's own work",
  browser: "A browser on this machine",
  "own-branch": "Work on its own branch",
  approved: "Approved earlier in the session",
};

/** A log separates them by spaces, and a filter by commas. */
export const describeCovers = (covers: string): string =>
  covers
    .split(/[ ,]/)
    .map((cover) => (Object.hasOwn(COVERS, cover) ? COVERS[cover as Cover] : cover))
    .join("; ");
