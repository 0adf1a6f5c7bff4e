// Where the managed file requires the sandbox, code that Vanta cannot read runs in one or not at all.
import type { Settings } from "../../settings/in-force.ts";
import type { Candidate } from "./candidate.ts";
import type { Judgement } from "./grants.ts";
import { isOutside } from "./openings.ts";
import type { Wishes } from "./questions.ts";
import { runsUnreadHere, stepsOf } from "./steps.ts";

/** `candidate` is undefined where the caller will not put the command into Vanta's sandbox. */
export function sandboxRefusal(
  { requiredBy, outside }: NonNullable<Settings["sandbox"]>,
  verdict: Judgement,
  candidate: (Pick<Candidate, "needs"> & { wishes: Pick<Wishes, "refused" | "granted"> }) | undefined,
  inHostSandbox?: () => boolean,
): string | undefined {
  const unread = stepsOf(verdict)
    .filter(runsUnreadHere)
    .map(({ words }) => words.join(" "))
    .find((line) => !outside.some((start) => `${line} `.startsWith(`${start} `)));
  if (unread === undefined) return undefined;
  const isHeld = candidate
    ? ![...candidate.needs, ...candidate.wishes.refused, ...candidate.wishes.granted].some(isOutside)
    : inHostSandbox?.();
  if (isHeld) return undefined;
  const why = candidate ? "the command cannot work inside it" : "this agent's commands are not contained here";
  return `${unread ? `\`${unread}\`` : "this"} runs code that Vanta cannot read; ${requiredBy} requires the sandbox for that, and ${why}`;
}
