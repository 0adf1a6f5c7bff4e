// Reads the steps that were stored in format 1 as steps of today.
import type { State } from "../state.ts";
import type { Step, StepChange, Watch } from "../step.ts";

/** The folder of its git stores, one for each work tree. */
export const FORMAT_1_CHECKPOINTS = "checkpoints";

interface Format1Step {
  gap?: string;
  watching?: { watches: Watch[]; skipped: string[]; writes?: string; gap?: string } | null;
  /** Set once its changes were written down. */
  unconfirmed?: boolean;
}

export function upgradeStep(step: Step & Format1Step): void {
  const { watching, unconfirmed } = step;
  const gap = step.gap ?? watching?.gap;
  if (gap) step.gaps ??= [gap];
  if (watching && unconfirmed === undefined && step.open === undefined) {
    const { watches, writes, skipped } = watching;
    step.open = { prediction: { watches, writes, reaches: [] }, callId: "", skipped };
  }
  delete step.gap;
  delete step.watching;
}

/** Stands for content that nobody saw, and so differs from all that can be at a path now. */
const UNSEEN: State = { kind: "other" };

/** In format 1, `left` has what the step left, or nothing where that was not seen to be its own. */
export function upgradeLine<Line extends { path: string; before: State; left?: State[] }>(
  line: Line,
  step: Step & Format1Step,
): Line | StepChange {
  const { path, before, left } = line;
  if (!left || step.open) return line;
  const [after = UNSEEN] = step.unconfirmed ? [] : left;
  const doubt = after === UNSEEN ? "it was not seen to change while one of the agent's actions ran" : undefined;
  return { path, before, after, at: step.at, claim: "named", doubt };
}
