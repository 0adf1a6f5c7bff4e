// The changes of one or more steps, joined into one for each path.
import { yieldToOthers } from "../disk/pace.ts";
import { ownershipOf } from "../ownership.ts";
import { type State, same, sameContent, withContent } from "../state.ts";
import type { Step, StepChange } from "../step.ts";
import type { History } from "../store/history.ts";

/** A state to go back to. `isMixed` when someone else has changed the path between then and the last change. */
export interface Earlier {
  state: State;
  isMixed: boolean;
}

export interface Reversal {
  path: string;
  /** What the steps left. */
  left: State;
  /** Before all of the changes. */
  original: Earlier;
  /** Before those that are surely the steps' own. Absent when an uncertain one came after any of them. */
  certain?: Earlier;
  uncertain?: string;
  /** The first change, and the step that made the last. */
  first: { step: Step; at: number };
  step: Step;
  /** No effect named any of the changes. */
  isInferred: boolean;
}

interface Link extends StepChange {
  step: Step;
  uncertain?: string;
}

function earlierOf(links: Link[]): Earlier {
  let state = links[0]?.before ?? null;
  for (const { before } of links) state = withContent(state, before);
  return {
    state,
    isMixed: links.some(({ before }, index) => index > 0 && !same(links[index - 1]?.after ?? null, before)),
  };
}

function reversalOf(path: string, links: Link[]): Reversal | undefined {
  const [first, last] = [links[0], links.at(-1)];
  if (!first || !last) return undefined;
  const lastDoubt = links.findLastIndex(({ uncertain }) => uncertain);
  const doubtsComeFirst = links.slice(0, lastDoubt + 1).every(({ uncertain }) => uncertain) && !last.uncertain;
  const original = earlierOf(links);
  const certain = doubtsComeFirst ? earlierOf(links.slice(lastDoubt + 1)) : undefined;
  if (same(original.state, last.after) && (!certain || same(certain.state, last.after))) return undefined;
  const uncertain = certain && same(certain.state, original.state) ? undefined : links[lastDoubt]?.uncertain;
  const isInferred = links.every(({ claim }) => claim === "unread");
  return { path, left: last.after, original, certain, uncertain, first, step: last.step, isInferred };
}

export async function reversalsOf(history: History, steps: Step[]): Promise<Reversal[]> {
  const byPath = new Map<string, Link[]>();
  // In format 1 a turn has changes of its own, which span those of its actions.
  const ofTurn = new Map<string, Link>();
  for (const step of steps) {
    for (const change of (await history.read(step)).changes) {
      await yieldToOthers();
      const ownership = ownershipOf(change, step, history.stepById);
      if (ownership.is === "other") continue;
      const link = { ...change, step, uncertain: ownership.is === "uncertain" ? ownership.why : undefined };
      if (step.kind === "turn") ofTurn.set(change.path, link);
      else if (!byPath.get(change.path)?.push(link)) byPath.set(change.path, [link]);
    }
  }
  for (const links of byPath.values()) {
    links.sort((a, b) => a.at - b.at);
    for (const [index, link] of links.entries()) link.after = withContent(link.after, links[index - 1]?.after ?? null);
  }
  for (const [path, link] of ofTurn) {
    const named = byPath.get(path);
    if (named && link.uncertain) continue;
    // That format's checkpoints knew no modes, and could be complete only after the first action.
    const isFromAction = named?.[0] && (link.step.late || sameContent(named[0].before, link.before));
    byPath.set(path, [isFromAction ? { ...link, before: withContent(named[0]?.before ?? null, link.before) } : link]);
  }
  return [...byPath].flatMap(([path, links]) => reversalOf(path, links) ?? []);
}
