// A plan as a person is shown it.
import { isUtf8 } from "node:buffer";
import { sha256 } from "../../platform/hash.ts";
import type { WorkTree } from "../context.ts";
import { printable } from "../disk/names.ts";
import { yieldToOthers } from "../disk/pace.ts";
import { INTENT_TAG } from "../git/intent-to-add.ts";
import { labelOf } from "../labels.ts";
import { mayHaveRun } from "../ownership.ts";
import type { UndoChange, UndoShortfall, UndoSide } from "../protocol.ts";
import { isInGitFolder } from "../record/coverage.ts";
import { type GitState, hashOf, modeOf, type State, sameContent } from "../state.ts";
import { STILL_RUNNING, type Step } from "../step.ts";
import { CHUNK, contentOf } from "../store/objects.ts";
import { describeCommits } from "./git-plan.ts";
import type { Move } from "./move.ts";
import type { Planned } from "./plan.ts";

const MAX_SHOWN = 500;
const MAX_TEXT_IN_ALL = 4 * 2 ** 20;
const MAX_SENTENCES = 20;

type Content = Pick<UndoSide, "text" | "withheld">;

async function textOf(pieces: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<Content> {
  const read: Buffer[] = [];
  try {
    for await (const piece of pieces) if (read.push(piece) > 1) return { withheld: "large" };
  } catch {
    // A damaged copy is refused when it is to be restored.
    return {};
  }
  const bytes = Buffer.concat(read);
  return isUtf8(bytes) && !bytes.includes(0) ? { text: bytes.toString() } : { withheld: "binary" };
}

function describeGitState(state: GitState): string {
  if (state.kind === "ref") return state.oid.slice(0, 7);
  if (state.kind === "stash") return printable(state.record.slice(state.record.indexOf("\t") + 1));
  const [tag, , oid = "", stage] = state.entries.split(/\s/);
  if (tag === INTENT_TAG) return "to be added";
  return stage === "0" ? `${oid.slice(0, 7)}${tag === "S" ? ", not checked out" : ""}` : "in conflict";
}

const rankOf = ({ conflict, uncertain, blocked, git, path }: Move): number =>
  (conflict || uncertain || blocked ? 0 : 4) + (git ? (git.part === "index" ? 3 : 1) : isInGitFolder(path) ? 2 : 0);

export async function showMoves(tree: WorkTree, moves: Move[]): Promise<UndoChange[]> {
  const shown: UndoChange[] = [];
  let length = 0;
  for (const move of moves.toSorted((a, b) => rankOf(a) - rankOf(b)).slice(0, MAX_SHOWN)) {
    const { path, now, to, stats, source, reversal, conflict, uncertain, blocked, stays } = move;
    const sideOf = async (state: State, read: () => Promise<Content>): Promise<UndoSide | undefined> => {
      if (!state) return undefined;
      if (state.kind === "link") return { kind: "link", text: printable(state.target) };
      if ("oid" in state || "entries" in state) return { kind: "git", text: describeGitState(state) };
      const side = { kind: state.kind === "folder" ? state.kind : "file", mode: modeOf(state) } as const;
      if (state.kind !== "file" || sameContent(now, to)) return side;
      if (tree.scope.secret(path)) return { ...side, withheld: "secret" };
      const isLarge = !state.hash || length > MAX_TEXT_IN_ALL || (state.size ?? 0) > CHUNK;
      const content = isLarge ? { withheld: "large" as const } : await read();
      length += content.text?.length ?? 0;
      return { ...side, ...content };
    };
    shown.push({
      path: labelOf(tree, path),
      isGit: isInGitFolder(path) || move.git ? true : undefined,
      now: await sideOf(now, () => textOf(contentOf(path, stats?.size ?? 0))),
      restored: await sideOf(to, () => textOf(tree.store.objects.read(hashOf(to) ?? ""))),
      movedFrom: source && labelOf(tree, source.path),
      during: reversal?.isInferred ? reversal.step.text : undefined,
      ...{ conflict, uncertain, blocked, stays },
    });
    await yieldToOthers();
  }
  return shown;
}

/** Changes whenever a path that the steps changed does, whatever is chosen for it. */
export const fingerprintOf = ({ found }: Planned): string =>
  sha256(JSON.stringify(found.map(([path, state]) => [path, contentKey(state)])));

const contentKey = (state: State): unknown =>
  state?.kind === "file" ? [state.mode, state.hash ?? state.identity] : state;

function whyLeft({ blocked, conflict, uncertain, stays }: Move): string {
  if (!stays) return `an earlier change to it may not be the agent's: ${uncertain}`;
  return blocked ?? (uncertain ? `uncertain: ${uncertain}` : conflict ? `later work: ${conflict}` : "you left it out");
}

function cut(sentences: string[], count = sentences.length): string[] {
  return count > MAX_SENTENCES
    ? [...sentences.slice(0, MAX_SENTENCES), `and ${count - MAX_SENTENCES} more`]
    : sentences;
}

export const gapsOf = (steps: Step[]): string[] => [
  ...new Set(steps.filter(mayHaveRun).flatMap(({ gaps = [] }) => gaps)),
];

export async function shortfallOf(tree: WorkTree, steps: Step[], { moves, builds }: Planned): Promise<UndoShortfall> {
  const { pushed, notes } = await describeCommits(tree, moves, Math.min(...steps.map(({ at }) => at)));
  const left = moves.filter(({ stays, isPartial }) => stays || isPartial).sort((a, b) => rankOf(a) - rankOf(b));
  const ofPaths = left.slice(0, MAX_SENTENCES).map((move) => `${labelOf(tree, move.path)} (${whyLeft(move)})`);
  const inferred = moves.filter(({ reversal, stays, path }) => reversal?.isInferred && !stays && !isInGitFolder(path));
  const listed = (paths: string[]): string =>
    paths
      .slice(0, 5)
      .map((path) => labelOf(tree, path))
      .join(", ") + (paths.length > 5 ? ` and ${paths.length - 5} more` : "");
  if (inferred.length > 0) {
    const paths = listed(inferred.map(({ path }) => path));
    notes.push(`Taken for the agent's because its program was running when they changed: ${paths}.`);
  }
  if (builds.length > 0) notes.push(`Build output stays: ${listed(builds)}.`);
  if (steps.some(({ open }) => open) && steps.some(({ timing }) => timing?.sure?.[1] === STILL_RUNNING)) {
    notes.push("A command of this step is still running, and may change more.");
  }
  return { uncovered: [...cut(gapsOf(steps)), ...pushed, ...cut(ofPaths, left.length)], notes };
}
