// One look at the disk, and each change that it finds given to the open actions that may account for it.
import { messageOf } from "../../platform/errors.ts";
import type { WorkTree } from "../context.ts";
import { yieldToOthers } from "../disk/pace.ts";
import type { Difference } from "../state.ts";
import type { StepChange } from "../step.ts";
import { type Sign, signsIn } from "./bystanders.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { OpenAction } from "./open-action.ts";

export interface Look {
  /** The actions whose named paths are looked at. */
  actions: OpenAction[];
  checkpoints: Map<Checkpoint, WorkTree>;
  /** Every path is read, whatever the file events say. */
  verifies: boolean;
}

function lookAtNamed(action: OpenAction): Promise<Difference[]> {
  const { step } = action;
  return action.look().catch((error: unknown) => {
    step.gaps = [...new Set([...(step.gaps ?? []), `what it left could not be read: ${messageOf(error)}`])];
    return [];
  });
}

function changeOf(
  action: OpenAction,
  others: OpenAction[],
  difference: Difference,
  sign?: Sign,
): StepChange | undefined {
  const stake = action.stakeIn(difference, sign);
  if (!stake) return undefined;
  const rivals = others.flatMap((other) => {
    const rival = other.stakeIn(difference, sign);
    return rival && !rival.doubt ? { step: other.step.id, claim: rival.claim } : [];
  });
  return { ...difference, ...stake, rivals: rivals.length > 0 ? rivals : undefined };
}

/** Actions open and close meanwhile, so `open` is asked each time. */
export async function lookAndShare({ actions, checkpoints, verifies }: Look, open: () => OpenAction[]): Promise<void> {
  const seen = new Map<OpenAction, Difference[]>();
  const signs = new Map<Difference, Sign>();
  for (const action of actions) if (open().includes(action)) seen.set(action, await lookAtNamed(action));
  for (const [checkpoint, tree] of checkpoints) {
    const differences = await checkpoint.look(tree, verifies);
    const reaching = open().filter(({ roots }) => roots.includes(tree.root));
    if (reaching.length === 0) continue;
    for (const entry of await signsIn(tree, differences, (path) => checkpoint.has(path))) signs.set(...entry);
    for (const action of reaching) seen.set(action, [...(seen.get(action) ?? []), ...action.unnamedAmong(differences)]);
  }
  for (const [action, differences] of seen) {
    const others = open().filter((other) => other !== action);
    const changes: StepChange[] = [];
    for (const difference of action.withEarlierRemovals(differences, signs)) {
      const change = changeOf(action, others, difference, signs.get(difference));
      if (change) changes.push(change);
      await yieldToOthers();
    }
    await action.add(changes);
  }
}
