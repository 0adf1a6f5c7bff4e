// A project's steps as they are listed.
import type { UndoQuery, UndoStep } from "./protocol.ts";
import { gapsOf } from "./restore/preview.ts";
import type { Step } from "./step.ts";
import type { History } from "./store/history.ts";

const DEFAULT_LIMIT = 100;
const MAX_PATHS = 3;

export class Listing {
  /** Newest first, without those that changed nothing. */
  readonly steps: Step[];
  readonly #history: History;
  readonly #undone: Map<number, Step>;
  readonly #actions = new Map<number, Step[]>();

  constructor(history: History) {
    this.#history = history;
    this.#undone = history.undone();
    const matters = (step: Step): boolean => step.count > 0 || gapsOf([step]).length > 0;
    const all = history.steps;
    for (const step of all.filter(matters)) {
      if (step.turn !== undefined && !this.#actions.get(step.turn)?.push(step)) this.#actions.set(step.turn, [step]);
    }
    this.steps = all.filter((step) => matters(step) || this.#actions.has(step.id)).reverse();
  }

  /** The undo that took a step back. A turn is undone once all its actions are. */
  undoOf(step: Step): Step | undefined {
    const parts = [...(step.kind !== "turn" || step.count > 0 ? [step] : []), ...(this.#actions.get(step.id) ?? [])];
    const undos = parts.map(({ id }) => this.#undone.get(id));
    return undos.includes(undefined) ? undefined : undos.sort((a, b) => (b?.id ?? 0) - (a?.id ?? 0))[0];
  }

  /** A step with those of its actions that are still in force, or that were undone together with it. Oldest first. */
  partsOf(step: Step): Step[] {
    const undo = this.undoOf(step);
    return [step, ...(this.#actions.get(step.id) ?? []).filter(({ id }) => this.#undone.get(id) === undo)];
  }

  isRedo({ undoes = [] }: Step): boolean {
    return undoes.some((id) => {
      const undone = this.#history.stepById(id);
      return undone?.kind === "undo" && !this.isRedo(undone);
    });
  }

  show(step: Step): UndoStep {
    const { id, kind, at, text, agent, session, turn, count } = step;
    const undo = this.undoOf(step);
    const actions = this.#actions.get(id) ?? [];
    return {
      ...{ id, kind, at, text, agent, session, turn, count },
      actions: kind === "turn" ? actions.length : undefined,
      paths: [...new Set([step, ...actions].flatMap(({ paths }) => paths))].slice(0, MAX_PATHS),
      undone: undo !== undefined,
      undoneBy: undo?.id,
      partly: undo?.partly || undefined,
      isRedo: this.isRedo(step) || undefined,
      gap: gapsOf([step]).join("; ") || undefined,
    };
  }

  page({ turn, top, before = Number.POSITIVE_INFINITY, limit = DEFAULT_LIMIT }: UndoQuery): UndoStep[] {
    const isTop = (step: Step): boolean => step.turn === undefined || !this.#history.stepById(step.turn);
    const isWanted = (step: Step): boolean => (turn === undefined ? !top || isTop(step) : step.turn === turn);
    const page = new Set(this.steps.filter((step) => step.id < before && isWanted(step)).slice(0, limit));
    const turns = new Set(turn === undefined ? [...page].map((step) => step.turn) : []);
    return this.steps.filter((step) => page.has(step) || turns.has(step.id)).map((step) => this.show(step));
  }
}
