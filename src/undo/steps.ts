import { VantaError } from "../platform/errors.ts";
import type { History, Step } from "./history.ts";
import { type Place, titleOf } from "./place.ts";
import { type Move, planMoves, showMoves } from "./plan.ts";
import type { UndoChoice, UndoPlan, UndoRequest, UndoResult, UndoStep } from "./protocol.ts";
import { restore } from "./restore.ts";
import { isChanged } from "./state.ts";
import type { Tracker } from "./tracker.ts";
import { changesOfTurn, recordTurns } from "./turn.ts";

const MAX_LISTED = 100;
const MAX_NAMED = 5;
const NONE = { last: "no action to undo", turn: "no turn to undo", redo: "no undo to take back" };

interface Chosen {
  step: Step;
  /** A turn's actions, which are undone with it. */
  actions: Step[];
  place: Place;
  moves: Move[];
}

function shown({ id, kind, at, text, agent, session, turn, count, paths, gap }: Step, undone: Set<number>): UndoStep {
  return { id, kind, at, text, agent, session, turn, count, paths, gap, undone: undone.has(id) };
}

function refuseConflicts({ place, moves }: Chosen): void {
  const conflicts = moves.filter(({ conflict }) => conflict);
  if (conflicts.length === 0) return;
  const named = conflicts.slice(0, MAX_NAMED).map(({ path, conflict }) => `${place.scope.show(path)} (${conflict})`);
  const more = conflicts.length > MAX_NAMED ? ` and ${conflicts.length - MAX_NAMED} more` : "";
  throw new VantaError(
    "conflict",
    `nothing was restored, because later work is in the way: ${named.join(", ")}${more}`,
  );
}

/** A project's steps as the operator sees them from one of its work trees. */
export class Steps {
  readonly #tracker: Tracker;
  readonly #history: History;
  readonly #root: string;

  constructor(tracker: Tracker, root: string) {
    this.#tracker = tracker;
    this.#history = tracker.history;
    this.#root = root;
  }

  /** Newest first, without those that changed nothing. */
  list(): UndoStep[] {
    const undone = this.#history.undone();
    const steps = this.#history.steps.reverse();
    const acted = new Set(steps.filter(({ count }) => count > 0).map(({ turn }) => turn));
    const matters = ({ id, kind, count, gap, checkpoint, ranUnread }: Step): unknown =>
      count > 0 || acted.has(id) || (kind === "turn" ? ranUnread && (checkpoint || gap) : gap);
    return steps
      .filter(matters)
      .slice(0, MAX_LISTED)
      .map((step) => shown(step, undone));
  }

  plan(choice: UndoChoice): Promise<UndoPlan> {
    return this.#tracker.restores.join(async () => {
      const { step, place, moves } = await this.#choose(choice);
      return {
        step: shown(step, this.#history.undone()),
        changes: await showMoves(place, moves),
        total: moves.length,
        conflicts: moves.filter(({ conflict }) => conflict).length,
      };
    });
  }

  /** `announce` is called before anything changes, and stops the restore if it throws. */
  restore(
    choice: UndoChoice,
    { later = "refuse" }: UndoRequest,
    announce: (text: string, paths: number) => void,
  ): Promise<UndoResult> {
    return this.#tracker.restores.join(async () => {
      const chosen = await this.#choose(choice);
      const { step, actions, place, moves } = chosen;
      if (later === "refuse") refuseConflicts(chosen);
      if (moves.length === 0) {
        const why = step.gap ? `: ${step.gap}. Choose an earlier step by its id` : "";
        throw new VantaError("conflict", `${step.kind} ${step.id} has nothing to put back${why}`);
      }
      const stays = ({ conflict, blocked }: Move): boolean => blocked || (conflict !== undefined && later === "keep");
      const made = moves.filter((move) => !stays(move));
      const text = titleOf(`undo of ${step.kind} ${step.id}: ${step.text}`);
      announce(text, made.length);
      await this.#tracker.close([step, ...actions]);
      await this.#tracker.handOver(made.map(({ path }) => ({ path, deep: false, does: "write" })));
      const { redo, occupied } = await restore(place, made, text, [step, ...actions]);
      const kept = [...moves.filter(stays).map(({ path }) => path), ...occupied];
      return {
        step: shown(step, this.#history.undone()),
        restored: made.length - occupied.length,
        kept: kept.map((path) => place.scope.show(path)),
        redo: made.length > 0 ? redo : undefined,
      };
    });
  }

  /** The steps that a choice may mean, the likeliest first. */
  #candidates(choice: UndoChoice, undone: Set<number>): Step[] {
    const steps = this.#history.steps.reverse();
    if (typeof choice === "number") return steps.filter(({ id }) => id === choice);
    const inForce = steps.filter(({ id, root }) => root === this.#root && !undone.has(id));
    if (choice === "last") return inForce.filter(({ kind }) => kind === "action");
    if (choice === "redo") {
      const undos = new Set(steps.filter(({ kind }) => kind === "undo").map(({ id }) => id));
      return inForce.filter(({ id, undoes = [] }) => undos.has(id) && !undoes.some((each) => undos.has(each)));
    }
    // What changed during a turn in which the agent did nothing is most likely the person's own work.
    const acted = new Set(steps.map(({ turn }) => turn));
    const idleness = ({ id, busy }: Step): number => Number(!busy && !acted.has(id));
    return inForce.filter(({ kind }) => kind === "turn").sort((a, b) => idleness(a) - idleness(b));
  }

  async #choose(choice: UndoChoice): Promise<Chosen> {
    const history = this.#history;
    const undone = history.undone();
    const open = history.steps.filter(({ id }) => !undone.has(id));
    for (const step of this.#candidates(choice, undone)) {
      const place = this.#tracker.placeAt(step.root);
      const actions = open.filter(({ turn }) => turn === step.id);
      if (step.kind === "turn") await recordTurns(place, [step], false);
      const changes =
        step.kind === "turn"
          ? await changesOfTurn(history, step, actions)
          : (await history.changesOf(step)).filter((change) => step.unconfirmed || isChanged(change));
      const moves = await planMoves(place, changes);
      // To pass over a step that has no copy would undo an older one in its place.
      const isLost = step.gap && step.count === 0 && (step.kind === "action" || step.ranUnread);
      if (moves.length > 0 || isLost || step.id === choice) return { step, actions, place, moves };
    }
    const none = typeof choice === "number" ? `no step ${choice}` : NONE[choice];
    throw new VantaError("missing", `there is ${none} in ${this.#root}`);
  }
}
