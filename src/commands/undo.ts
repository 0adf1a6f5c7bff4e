import type { Client } from "../client/client.ts";
import { VantaError } from "../platform/errors.ts";
import { visible, visibleLine } from "../platform/visible.ts";
import type { UndoChoice, UndoPlan, UndoRequest, UndoResult, UndoStep } from "../undo/protocol.ts";
import { diffLines, verbOfChange } from "./undo-diff.ts";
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

export const listSteps = (client: Client): Promise<UndoStep[]> => client.get("/api/undo");

export const planUndo = (client: Client, choice: UndoChoice): Promise<UndoPlan> => client.get(`/api/undo/${choice}`);

export const restore = (client: Client, choice: UndoChoice, request: UndoRequest): Promise<UndoResult> =>
  client.post(`/api/undo/${choice}/restore`, request);

const titleOf = ({ kind, id, text }: UndoStep): string => `${kind} ${id} (${visibleLine(text)})`;

function describeStep({ id, kind, at, text, count, paths, undone, gap }: UndoStep): string {
  const time = new Date(at).toLocaleString("sv").slice(5, 16);
  const more = count > paths.length ? ` and ${count - paths.length} more` : "";
  const details = [paths.join(", ") + more, gap ?? ""].filter(Boolean);
  return [
    `${String(id).padStart(4)}  ${time}  ${kind.padEnd(6)}  ${undone ? "[undone] " : ""}${visibleLine(text)}`,
    ...details.map((detail) => " ".repeat(27) + visibleLine(detail)),
  ].join("\n");
}

export const describeSteps = (steps: UndoStep[]): string =>
  steps.toReversed().map(describeStep).join("\n") || "Nothing to undo.";

export function describePlan({ step, changes, total }: UndoPlan): string {
  const files = changes.flatMap((change) => [
    `\n${verbOfChange(change)} ${visibleLine(change.path)}${(change.restored ?? change.now)?.kind === "folder" ? "/" : ""}`,
    ...(change.conflict ? [`! ${visibleLine(change.conflict)}`] : []),
    ...diffLines(change).map(visible),
  ]);
  return [
    `Undoing ${titleOf(step)} changes ${plural(total, "path")}.`,
    ...(step.gap ? [`! ${visibleLine(step.gap)}`] : []),
    ...files,
    ...(total > changes.length ? [`\nand ${total - changes.length} more`] : []),
  ].join("\n");
}

export const describeResult = ({ step, restored, kept, redo }: UndoResult): string =>
  [
    `Undid ${titleOf(step)}: ${plural(restored, "path")} put back.`,
    ...(step.gap ? [`! ${visibleLine(step.gap)}`] : []),
    ...kept.map((path) => `Left as it is: ${visibleLine(path)}`),
    ...(redo ? [`What this replaced is kept: undo ${redo} brings it back.`] : []),
  ].join("\n");

/** Does an order for a person, who sees the diff and agrees before anything changes. Needs the operator's client. */
export async function undoWith(
  client: Client,
  { verb, choice }: UndoOrder,
  dialogue: UndoDialogue,
): Promise<UndoResult | undefined> {
  if (verb === "list") return void dialogue.show(describeSteps(await listSteps(client)));
  const plan = await planUndo(client, choice);
  dialogue.show(describePlan(plan));
  if (verb === "diff" || plan.total === 0) return undefined;
  const later = await (plan.conflicts === 0
    ? dialogue.choose("Undo it?", { refuse: "Yes, undo it" })
    : dialogue.choose(`Later work is in ${plural(plan.conflicts, "path")}.`, {
        keep: "Undo the rest, and keep the later work",
        overwrite: "Undo it all; the later work can be brought back",
      }));
  if (!later) return undefined;
  const result = await restore(client, plan.step.id, { later });
  dialogue.show(describeResult(result));
  return result;
}
