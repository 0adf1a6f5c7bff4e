// What is said of a session. Runs in the cockpit's page too, so it uses nothing of Node.
import type { SessionSummary, StoryPart } from "../kernel/story/protocol.ts";
import type { UndoStep } from "../undo/protocol.ts";
import { formatCount, plural } from "./wording.ts";

/** In the order in which they need attention. */
export const STORY_PARTS: [part: StoryPart, title: string][] = [
  ["asked", "Asked"],
  ["refused", "Refused"],
  ["notes", "Noted"],
  ["sent", "Left the machine"],
  ["commits", "Commits"],
  ["contained", "Contained"],
];

export function describeState({ state, questions }: SessionSummary): string {
  if (questions === 0) return state === "waiting" ? "waiting for a prompt" : state;
  return state === "waiting" ? `waiting for ${plural(questions, "answer")}` : `${state}, ${questions} unanswered`;
}

export function describeCounts({ turns, calls, asked, refused, contained }: SessionSummary): string {
  const notable = Object.entries({ asked, refused, contained }).filter(([, count]) => count > 0);
  const parts = notable.map(([name, count]) => `${formatCount(count)} ${name}`);
  return [...(turns > 0 ? [plural(turns, "turn")] : []), plural(calls, "call"), ...parts].join(", ");
}

export const describeChanges = ({ count, paths }: UndoStep): string =>
  paths.join(", ") + (count > paths.length ? ` and ${formatCount(count - paths.length)} more` : "");
