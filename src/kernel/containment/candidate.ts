// Whether a shell command is one for the sandbox, by its effects and the operator's switches.
import type { World } from "../../platform/world.ts";
import { mayRunHooks } from "./git-hooks.ts";
import type { Opening } from "./openings.ts";
import { nameOf, needsOutside, runsUnreadHere, type Step, stepsOf } from "./steps.ts";
import type { ProjectSwitches } from "./switches.ts";
import type { Ticket } from "./tickets.ts";

/** A command that is contained, unless a person lets it out. */
export interface Candidate extends Pick<Ticket, "command" | "name" | "onlyHooks"> {
  /** What it is known beforehand not to work without. */
  needs: Opening[];
  /** What the operator has opened for good. */
  always: Opening[];
}

/** Most of a host's commands are read in full, and for those the switches are not even looked at. */
export function candidateOf(
  { command, verdict, contain }: Pick<Ticket, "command" | "verdict" | "contain">,
  world: World,
  readSwitches: () => ProjectSwitches,
): Candidate | undefined {
  const steps = stepsOf(verdict);
  const runsHooks = (step: Step): boolean => mayRunHooks(step, world);
  const onlyHooks = contain === "unread" && !steps.some(runsUnreadHere);
  if (onlyHooks && !steps.some(runsHooks)) return undefined;
  const switches = readSwitches();
  if (contain === "unread" && !switches.contain) return undefined;

  const needed = onlyHooks ? [] : steps.flatMap((step) => needsOutside(step) ?? []);
  const held = steps.filter((step) => runsUnreadHere(step) || runsHooks(step) || (!onlyHooks && needsOutside(step)));
  const isLetOut = ({ words }: Step): boolean =>
    switches.outside.some((start) => `${words.join(" ")} `.startsWith(`${start} `));
  const letOut: Opening[] = held.length > 0 && held.every(isLetOut) ? [{ kind: "outside", what: "" }] : [];
  // One yes serves for all of a session's `docker` commands, but not for other unread code beside them.
  const isAllOutside = needed.length > 0 && needed.length === held.length;
  return {
    command,
    name: isAllOutside ? [...new Set(needed.map(({ name }) => name))].join("; ") : nameOf(steps, runsHooks) || command,
    needs: needed.map(({ why }) => ({ kind: "outside", what: why })),
    always: [...switches.allow, ...letOut],
    onlyHooks,
  };
}
