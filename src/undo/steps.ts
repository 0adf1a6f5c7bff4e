// What the operator can do with a project's steps, from one of its work trees.
import { VantaError } from "../platform/errors.ts";
import { titleOf, type WorkTree } from "./context.ts";
import { exclusively } from "./disk/pace.ts";
import { labelOf } from "./labels.ts";
import { Listing } from "./listing.ts";
import type { UndoChoice, UndoPlan, UndoQuery, UndoRequest, UndoResult, UndoShortfall, UndoStep } from "./protocol.ts";
import type { Recorder } from "./record/recorder.ts";
import { apply } from "./restore/apply.ts";
import type { Move } from "./restore/move.ts";
import { type Planned, planMoves } from "./restore/plan.ts";
import { fingerprintOf, gapsOf, shortfallOf, showMoves } from "./restore/preview.ts";
import { type Step, sessionOf } from "./step.ts";

const MAX_NAMED = 5;
const MAX_KEPT = 500;
const NONE = { last: "no action to undo", turn: "no turn to undo", redo: "no undo to take back" };

interface Chosen extends Planned {
  listing: Listing;
  step: Step;
  /** The step, and a turn's actions, which are undone with it. */
  parts: Step[];
  tree: WorkTree;
}

/** Later work that no choice has been made about. What is uncertain as well is left alone in any case. */
const isInTheWay = ({ conflict, uncertain, isPartial, blocked }: Move): boolean =>
  conflict !== undefined && (uncertain === undefined || isPartial === true) && blocked === undefined;

function refuseLaterWork({ tree, moves }: Chosen, { exclude = [] }: UndoRequest): void {
  const conflicts = moves.filter(
    (move) => move.stays && isInTheWay(move) && !exclude.includes(labelOf(tree, move.path)),
  );
  if (conflicts.length === 0) return;
  const named = conflicts.slice(0, MAX_NAMED).map(({ path, conflict }) => `${labelOf(tree, path)} (${conflict})`);
  const more = conflicts.length > MAX_NAMED ? ` and ${conflicts.length - MAX_NAMED} more` : "";
  throw new VantaError(
    "conflict",
    `nothing was restored, because later work is in the way: ${named.join(", ")}${more}`,
  );
}

/** With two agents at work, "the last turn" may not be the one that the person has in mind. */
async function shortfallFor(chosen: Chosen): Promise<UndoShortfall> {
  const { listing, step, parts, tree } = chosen;
  const { uncovered, notes } = await shortfallOf(tree, parts, chosen);
  const isConcurrent = (other: Step): boolean =>
    other.kind === "action" && other.id > step.id && sessionOf(other) !== sessionOf(step) && !listing.undoOf(other);
  const other = step.kind === "turn" ? listing.steps.find(isConcurrent) : undefined;
  const ofOther =
    other && `What ${other.agent ?? "another caller"} did in another session stays, such as action ${other.id}.`;
  return { uncovered, notes: ofOther ? [...notes, ofOther] : notes };
}

export class Steps {
  readonly #recorder: Recorder;
  readonly #root: string;

  constructor(recorder: Recorder, root: string) {
    this.#recorder = recorder;
    this.#root = root;
  }

  async list(query: UndoQuery): Promise<UndoStep[]> {
    await this.#recorder.update();
    return new Listing(this.#recorder.history).page(query);
  }

  plan(choice: UndoChoice, request: UndoRequest): Promise<UndoPlan> {
    return this.#with(choice, request, async (chosen) => {
      const { listing, step, tree, moves } = chosen;
      const count = (test: (move: Move) => unknown): number => moves.filter(test).length;
      return {
        step: listing.show(step),
        changes: await showMoves(tree, moves),
        total: moves.length,
        conflicts: count(isInTheWay),
        uncertain: count(({ uncertain, blocked }) => uncertain && !blocked),
        restores: count(({ stays }) => !stays),
        fingerprint: fingerprintOf(chosen),
        ...(await shortfallFor(chosen)),
      };
    });
  }

  /** `announce` is called before anything changes, and stops the restore if it throws. */
  restore(
    choice: UndoChoice,
    request: UndoRequest,
    announce: (text: string, paths: number) => void,
  ): Promise<UndoResult> {
    return this.#with(choice, request, async (chosen) => {
      const { listing, step, parts, tree, moves } = chosen;
      if (request.expect !== undefined && request.expect !== fingerprintOf(chosen)) {
        throw new VantaError(
          "conflict",
          "nothing was restored, because files have changed since the preview; look at it again",
        );
      }
      if ((request.later ?? "refuse") === "refuse") refuseLaterWork(chosen, request);
      const shortfall = await shortfallFor(chosen);
      const made = moves.filter(({ stays }) => !stays);
      if (made.length === 0) throw this.#nothingToRestore(chosen, shortfall.uncovered);
      const isRedo = step.kind === "undo" && !listing.isRedo(step);
      const subject =
        step.kind === "undo" ? step.text.replace(/^(?:un|re)do of /, "") : `${step.kind} ${step.id}: ${step.text}`;
      const text = titleOf(`${isRedo ? "redo" : "undo"} of ${subject}`);
      announce(text, made.length);
      const otherNames = await this.#recorder.namesOfInodes(
        tree,
        made.flatMap(({ to }) => (to?.kind === "file" && to.shared) || []),
      );
      const partly = shortfall.uncovered.length > 0;
      const redo = await this.#recorder.without(parts, () =>
        apply(tree, { moves: made, text, undone: parts, partly, otherNames }),
      );
      const kept = moves.filter(({ stays }) => stays).slice(0, MAX_KEPT);
      return {
        step: new Listing(tree.history).show(step),
        restored: made.length,
        kept: kept.map(({ path }) => labelOf(tree, path)),
        redo: redo.id,
        ...shortfall,
      };
    });
  }

  #nothingToRestore({ listing, step }: Chosen, uncovered: string[]): VantaError {
    const earlier = listing.steps.find((each) => each.id < step.id && each.kind === step.kind && !listing.undoOf(each));
    const why = uncovered.length > 0 ? uncovered.slice(0, MAX_NAMED).join("; ") : "all is as it was before it";
    const advice = earlier && uncovered.length > 0 ? `. The ${step.kind} before it is ${earlier.id}` : "";
    return new VantaError("conflict", `${step.kind} ${step.id} has nothing to put back: ${why}${advice}`);
  }

  #with<T>(choice: UndoChoice, request: UndoRequest, work: (chosen: Chosen) => Promise<T>): Promise<T> {
    const recorder = this.#recorder;
    return exclusively([recorder], async () => {
      await recorder.update();
      return recorder.treeAt(this.#root).store.use(async () => work(await this.#choose(choice, request)));
    });
  }

  /** The steps that a choice may mean, the likeliest first. */
  #candidates(listing: Listing, choice: UndoChoice, request: UndoRequest): Step[] {
    if (typeof choice === "number") return [this.#recorder.history.stepById(choice) ?? []].flat();
    const { agent, session, later, uncertain, include } = request;
    // Whoever repeats an undo with a wider choice means the rest of it, and not the step before.
    const wantsRest = later === "overwrite" || uncertain === "restore" || Boolean(include?.length);
    const newestUndo = listing.steps.find(({ kind }) => kind === "undo");
    const isInForce = (step: Step): boolean => {
      const undo = listing.undoOf(step);
      return !undo || (wantsRest && undo === newestUndo && undo.partly === true);
    };
    const here = listing.steps.filter((step) => step.root === this.#root && isInForce(step));
    if (choice === "redo") return here.filter((step) => step.kind === "undo" && !listing.isRedo(step));
    const isAsked = (step: Step): boolean =>
      (agent ?? step.agent) === step.agent && (session ?? step.session) === step.session;
    return here.filter((step) => step.kind === (choice === "last" ? "action" : "turn") && isAsked(step));
  }

  async #choose(choice: UndoChoice, request: UndoRequest): Promise<Chosen> {
    const listing = new Listing(this.#recorder.history);
    for (const step of this.#candidates(listing, choice, request)) {
      const tree = this.#recorder.treeAt(step.root);
      const parts = listing.partsOf(step);
      const planned = await planMoves(tree, parts, request);
      // To pass over a step that cannot be taken back would undo an older one in its place.
      const stops = planned.moves.length > 0 || gapsOf(parts).length > 0;
      if (!stops && step.id !== choice) continue;
      const labels = new Set(
        request.include?.length || request.exclude?.length ? planned.found.map(([path]) => labelOf(tree, path)) : [],
      );
      const stray = [...(request.include ?? []), ...(request.exclude ?? [])].find((path) => !labels.has(path));
      if (stray !== undefined)
        throw new VantaError(
          "invalid",
          `${step.kind} ${step.id} did not change ${stray}; name a path as the preview shows it`,
        );
      return { listing, step, parts, tree, ...planned };
    }
    throw new VantaError(
      "missing",
      `there is ${typeof choice === "number" ? `no step ${choice}` : NONE[choice]} in ${this.#root}`,
    );
  }
}
