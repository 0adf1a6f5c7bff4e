// What goes when the store is too full or a step too old. The project that holds the most gives way first, and none
// loses its newest steps to another's need.
import type { Step } from "../step.ts";

/** A step or a checkpoint. */
export interface Item {
  at: number;
  /** The names of the objects that it needs, and the size of its own records. */
  objects: string[];
  bytes: number;
  step?: Step;
  /** An action that is still open needs it. */
  isBusy(): boolean;
  remove(): void;
}

export interface Demand {
  /** The bytes that may stay, and the ceiling that they are a share of. */
  budget: number;
  ceiling: number;
  expiredBefore: number;
  /** The project that needs the room. */
  askedBy?: string;
}

/** In one project. They are held in memory. */
export const MAX_STEPS = 5000;
const STEPS_AFTER_SWEEP = 4500;
/** A project's newest steps are this many, or its newest turn if that is longer, within this share of the ceiling. */
const [NEWEST_STEPS, NEWEST_SHARE] = [20, 1 / 4];

function newestOf(items: Item[], sizeOf: (name: string) => number, ceiling: number): Set<Item> {
  const steps = items.filter(({ step }) => step).reverse();
  const lastTurn = steps.find(({ step }) => step?.turn !== undefined)?.step?.turn;
  const newest = new Set<Item>();
  const counted = new Set<string>();
  let bytes = 0;
  for (const [rank, item] of steps.entries()) {
    if (rank >= NEWEST_STEPS && (item.step?.id ?? 0) < (lastTurn ?? Number.POSITIVE_INFINITY)) break;
    const hadCopies = counted.size > 0;
    for (const name of item.objects) if (!counted.has(name) && counted.add(name)) bytes += sizeOf(name);
    if (hadCopies && bytes > ceiling * NEWEST_SHARE) break;
    newest.add(item);
  }
  return newest;
}

/** Each project's items come oldest first. Gives the objects that are still needed, and the bytes that stay. */
export function evict(
  projects: Map<string, Item[]>,
  sizeOf: (name: string) => number,
  { budget, ceiling, expiredBefore, askedBy }: Demand,
): { needed: Set<string>; bytes: number } {
  /** An object counts towards the first project that needs it. */
  const uses = new Map<string, { count: number; holder: { bytes: number } }>();
  const holders = [...projects].map(([id, all]) => {
    const surplus = all.length > MAX_STEPS ? all.length - STEPS_AFTER_SWEEP : 0;
    const isOver = (item: Item, index: number): boolean =>
      !item.isBusy() && (index < surplus || item.at < expiredBefore);
    const over = new Set(all.filter(isOver));
    for (const item of over) item.remove();
    const items = all.filter((item) => !over.has(item));
    const holder = {
      id,
      bytes: 0,
      newest: newestOf(items, sizeOf, ceiling),
      spare: items.filter((item) => !item.isBusy()),
    };
    for (const item of items) {
      holder.bytes += item.bytes;
      for (const name of item.objects) {
        const use = uses.get(name) ?? { count: 0, holder };
        if (use.count++ === 0) holder.bytes += sizeOf(name);
        uses.set(name, use);
      }
    }
    return holder;
  });

  const total = (): number => holders.reduce((sum, { bytes }) => sum + bytes, 0);
  while (total() > budget) {
    holders.sort((a, b) => b.bytes - a.bytes);
    const nextOf = ({ id, spare, newest }: (typeof holders)[number], rank: number): number =>
      spare.findIndex((item) => !newest.has(item) || (id === askedBy && rank === 0));
    const rank = holders.findIndex((holder, index) => nextOf(holder, index) >= 0);
    const holder = holders[rank];
    const [item] = holder?.spare.splice(nextOf(holder, rank), 1) ?? [];
    if (!holder || !item) break;
    item.remove();
    holder.bytes -= item.bytes;
    for (const name of item.objects) {
      const use = uses.get(name);
      if (!use || --use.count > 0) continue;
      use.holder.bytes -= sizeOf(name);
      uses.delete(name);
    }
  }
  return { needed: new Set(uses.keys()), bytes: total() };
}
