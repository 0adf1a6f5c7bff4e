// Whose change is this? It is answered from recorded facts whenever it is asked, since a report that comes later
// can show that a rival never ran.
import { CLOCK_TICK_MS } from "./disk/stats.ts";
import { CLAIMS, type Claim, type Period, type Step, type StepChange, sessionOf } from "./step.ts";

export type Ownership = { is: "own" } | { is: "other" } | { is: "uncertain"; why: string };

/** How likely it is that an action was at work. */
const [NO, UNLIKELY, MAYBE, PRESUMED, YES] = [0, 1, 2, 3, 4];

const OWN: Ownership = { is: "own" };
const OTHER: Ownership = { is: "other" };

/** A file's time has a fraction and a period's has none, so a quick report would seem to come before its change. */
const holds = (period: Period | undefined, at: number): boolean =>
  period !== undefined && at >= period[0] - CLOCK_TICK_MS && Math.floor(at) <= period[1];

function likelihood({ timing }: Step, claim: Claim, at: number): number {
  if (!timing || claim === "exact") return YES;
  if (claim === "unexpected") return !timing.reported && holds(timing.possible ?? timing.sure, at) ? UNLIKELY : NO;
  if (holds(timing.sure, at)) return claim !== "named" && holds(timing.unattended, at) ? MAYBE : YES;
  if (claim === "named" && holds(timing.presumed, at)) return PRESUMED;
  if (holds(timing.possible, at)) return timing.unseen ? UNLIKELY : MAYBE;
  return NO;
}

/** Whether the action may have run at all. */
export const mayHaveRun = ({ timing }: Step): boolean => !timing || Boolean(timing.sure ?? timing.possible);

function whyNotSure({ timing }: Step, { at }: StepChange): string {
  if (holds(timing?.unattended, at)) return "it changed after the agent had answered, while a command ran on";
  if (timing?.sure && at < timing.sure[0]) return "it changed before the action is known to have started";
  return "the action is not known to have been running when it changed";
}

interface Claimant {
  step: Step;
  strength: number;
  likelihood: number;
}

/** Within one session only the step is in question, so the likeliest, then the most specific, then the newest has it. */
const outranks = (a: Claimant, b: Claimant): boolean =>
  (a.likelihood - b.likelihood || a.strength - b.strength || a.step.id - b.step.id) > 0;

export function ownershipOf(change: StepChange, step: Step, stepById: (id: number) => Step | undefined): Ownership {
  const claimant = (of: Step, claim: Claim, at: number): Claimant => ({
    step: of,
    strength: CLAIMS.indexOf(claim),
    likelihood: likelihood(of, claim, at),
  });
  const own = claimant(step, change.claim, change.at);
  // Otherwise a dev server would list all that the person does from then on.
  if (own.likelihood === NO || (change.doubt && holds(step.timing?.unattended, change.at))) return OTHER;
  let why = change.doubt ?? (own.likelihood < PRESUMED ? whyNotSure(step, change) : undefined);
  if (change.doubt) own.likelihood = UNLIKELY;

  let contested: string | undefined;
  for (const { step: id, claim } of change.rivals ?? []) {
    const other = stepById(id);
    // The change followed this step's copy, whatever a lagging file clock says. A rival that had ended by then is none.
    const rival = other && claimant(other, claim, Math.max(change.at, step.at + 1));
    if (!rival || rival.likelihood === NO) continue;
    if (sessionOf(rival.step) === sessionOf(step)) {
      if (outranks(rival, own)) return OTHER;
    } else if (rival.likelihood >= PRESUMED && (why !== undefined || rival.strength > own.strength)) {
      return OTHER;
    } else if (rival.strength >= own.strength && (rival.likelihood > UNLIKELY || claim === "named")) {
      contested = `action ${id} of ${rival.step.agent ?? "another session"} may have changed it too`;
    }
  }
  why ??= contested;
  return why === undefined ? OWN : { is: "uncertain", why };
}
