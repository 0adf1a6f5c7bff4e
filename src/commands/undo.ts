import type { Client } from "../client/client.ts";
import { VantaError } from "../platform/errors.ts";
import { visible, visibleLine } from "../platform/visible.ts";
import type {
  UndoChange,
  UndoChoice,
  UndoPlan,
  UndoRequest,
  UndoResult,
  UndoShortfall,
  UndoStep,
} from "../undo/protocol.ts";
import { diffLines, planPath, shortFormOf, verbOfChange, warningsOf } from "./undo-diff.ts";
import { plural } from "./wording.ts";

/** How the caller talks to the person. */
export interface UndoDialogue {
  show(text: string): void;
  /** Resolves with one of the choices' keys, or with nothing to leave all as it is. */
  choose<Key extends string>(question: string, choices: Record<Key, string>): Promise<Key | undefined>;
}

export interface UndoOrder {
  verb: "list" | "diff" | "restore";
  choice: UndoChoice;
}

export const UNDO_USAGE = "[list | [diff] [ID | turn | redo]]";

export function parseUndo(words: string[]): UndoOrder {
  const [first, ...rest] = words;
  if (first === "list" && rest.length === 0) return { verb: "list", choice: "last" };
  const [name = "last", ...extra] = first === "diff" ? rest : words;
  const named = (["last", "turn", "redo"] as const).find((each) => each === name);
  if (extra.length > 0 || !(named || /^\d{1,15}$/.test(name))) {
    throw new VantaError("invalid", `usage: undo ${UNDO_USAGE}`);
  }
  return { verb: first === "diff" ? "diff" : "restore", choice: named ?? Number(name) };
}

export const listSteps = (client: Client, limit?: number): Promise<UndoStep[]> =>
  client.get(limit === undefined ? "/api/undo" : `/api/undo?limit=${limit}`);

export const planUndo = (client: Client, choice: UndoChoice, request: UndoRequest = {}): Promise<UndoPlan> =>
  client.get(planPath(choice, request));

export const restore = (client: Client, choice: UndoChoice, request: UndoRequest): Promise<UndoResult> =>
  client.post(`/api/undo/${choice}/restore`, request);

const titleOf = ({ kind, id, text }: UndoStep): string => `${kind} ${id} (${visibleLine(text)})`;

function describeStep(step: UndoStep): string {
  const { id, kind, at, text, agent, turn, count, paths, undone, partly, isRedo, gap } = step;
  const time = new Date(at).toLocaleString("sv").slice(5, 16);
  const more = count > paths.length ? ` and ${count - paths.length} more` : "";
  const details = [kind === "turn" && count === 0 ? "" : paths.join(", ") + more, gap ?? ""].filter(Boolean);
  const mark = undone ? `[${partly ? "partly " : ""}undone] ` : "";
  const by = turn !== undefined ? ` (turn ${turn})` : agent ? ` (${agent})` : "";
  return [
    `${String(id).padStart(4)}  ${time}  ${(isRedo ? "redo" : kind).padEnd(6)}  ${mark}${visibleLine(text + by)}`,
    ...details.map((detail) => " ".repeat(27) + visibleLine(detail)),
  ].join("\n");
}

export const describeSteps = (steps: UndoStep[]): string =>
  steps.toReversed().map(describeStep).join("\n") || "Nothing to undo.";

function describeChange(change: UndoChange): string[] {
  const { path, now, restored, isGit, stays } = change;
  const name = visibleLine(path) + ((restored ?? now)?.kind === "folder" ? "/" : "");
  const summary = shortFormOf(change);
  const heading = `${stays ? "leave" : verbOfChange(change)} ${name}${summary && !stays ? `: ${visibleLine(summary)}` : ""}`;
  const warnings = warningsOf(change).map((warning) => `! ${visibleLine(warning)}`);
  const diff = change.blocked || (isGit && !(now && restored)) ? [] : diffLines(change).map(visible);
  return [diff.length > 0 ? `\n${heading}` : heading, ...warnings, ...diff, ...(diff.length > 0 ? [""] : [])];
}

const describeShortfall = ({ uncovered, notes }: UndoShortfall): string[] => [
  ...uncovered.map((sentence) => `! Not put back: ${visibleLine(sentence)}`),
  ...notes.map(visibleLine),
];

export function describePlan(plan: UndoPlan): string {
  const { step, changes, total, restores } = plan;
  return [
    `Undoing ${titleOf(step)} changes ${plural(restores, "path")}.\n`,
    ...changes.flatMap(describeChange),
    ...(total > changes.length ? [`and ${total - changes.length} more`] : []),
    "",
    ...describeShortfall(plan),
  ]
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trimEnd();
}

export const describeResult = (result: UndoResult): string =>
  [
    `${result.uncovered.length > 0 ? "Partly undid" : "Undid"} ${titleOf(result.step)}: ${plural(result.restored, "path")} put back.`,
    ...describeShortfall(result),
    `What this replaced is kept: undo ${result.redo} brings it back.`,
  ].join("\n");

/** Asks what the request leaves open. Gives nothing when the person would rather change nothing. */
async function askAbout(
  plan: UndoPlan,
  request: UndoRequest,
  dialogue: UndoDialogue,
): Promise<UndoRequest | undefined> {
  const asksUncertain = plan.uncertain > 0 && request.uncertain === undefined && request.later !== "overwrite";
  const asksLater = plan.conflicts > 0 && request.later === undefined;
  if (!asksUncertain && !asksLater) {
    return plan.restores > 0 && (await dialogue.choose("Undo it?", { yes: "Yes, undo it" })) ? request : undefined;
  }
  const uncertain = asksUncertain
    ? await dialogue.choose(`Someone else may have changed ${plural(plan.uncertain, "path")}.`, {
        leave: "Undo the rest, and leave what is uncertain",
        restore: "Undo what is uncertain too; it can be brought back",
      })
    : (request.uncertain ?? "leave");
  if (!uncertain) return undefined;
  const later = asksLater
    ? await dialogue.choose(`Later work is in ${plural(plan.conflicts, "path")}.`, {
        keep: "Undo the rest, and keep the later work",
        overwrite: "Undo it all; the later work can be brought back",
      })
    : (request.later ?? "keep");
  return later && { ...request, uncertain, later };
}

/** Does an order for a person, who sees the diff and agrees before anything changes. Needs the operator's client. */
export async function undoWith(
  client: Client,
  { verb, choice }: UndoOrder,
  dialogue: UndoDialogue,
  request: UndoRequest = {},
): Promise<UndoResult | undefined> {
  if (verb === "list") return void dialogue.show(describeSteps(await listSteps(client)));
  const plan = await planUndo(client, choice, request);
  dialogue.show(describePlan(plan));
  const chosen = verb === "restore" && (await askAbout(plan, request, dialogue));
  if (!chosen) return undefined;
  const result = await restore(client, plan.step.id, { ...chosen, expect: plan.fingerprint });
  dialogue.show(describeResult(result));
  return result;
}
