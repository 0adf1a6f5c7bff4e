// A project's id is the hash of its root, so its steps are filed anew when its folder is renamed.
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readText, writeAtomic } from "../../platform/files.ts";
import { namesInAny } from "../disk/names.ts";
import type { Step, StepChange } from "../step.ts";
import { History } from "./history.ts";
import { linesOf, parseLine } from "./lines.ts";

export interface ProjectPlace {
  id: string;
  root: string;
}

/** Moves each file of a folder into another, unless that has one of the name. */
function merge(from: string, to: string): void {
  if (existsSync(to)) for (const name of namesInAny(from)) merge(join(from, name), join(to, name));
  else renameSync(from, to);
}

/** Steps that were made in the new place already follow the moved ones. Nothing may be working on either project. */
export function moveProject(storeFolder: string, from: ProjectPlace, to: ProjectPlace): void {
  const folderOf = (part: string, { id }: ProjectPlace): string => join(storeFolder, part, id);
  const [oldRoot, newRoot] = [from, to].map(({ root }) => JSON.stringify(root).slice(0, -1));
  const rerooted = (text = ""): string =>
    text.replaceAll(`${oldRoot}/`, () => `${newRoot}/`).replaceAll(`${oldRoot}"`, () => `${newRoot}"`);
  if (!existsSync(folderOf("steps", from))) return;

  const [moved, newer] = [new History(folderOf("steps", from)), new History(folderOf("steps", to))];
  const draft = join(storeFolder, "moving");
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { mode: 0o700 });
  const shift = (id: number): number => id + moved.lastId;
  const steps: Step[] = JSON.parse(rerooted(JSON.stringify(moved.steps)));
  for (const step of moved.steps) writeAtomic(join(draft, `${step.id}`), rerooted(readText(moved.fileOf(step))));
  // A move that was cut short has left the same steps in both.
  const isNewer = ({ at, text }: Step): boolean => !steps.some((step) => step.at === at && step.text === text);
  for (const step of newer.steps.filter(isNewer)) {
    const lines = (readText(newer.fileOf(step)) ?? "").split("\n").flatMap((line) => parseLine<StepChange>(line) ?? []);
    for (const rival of lines.flatMap(({ rivals = [] }) => rivals)) rival.step = shift(rival.step);
    writeAtomic(join(draft, `${shift(step.id)}`), linesOf(lines));
    steps.push({ ...step, id: shift(step.id), turn: step.turn && shift(step.turn), undoes: step.undoes?.map(shift) });
  }
  writeAtomic(join(draft, "journal"), linesOf([{ id: shift(newer.lastId) }, ...steps]));
  rmSync(newer.folder, { recursive: true, force: true });
  renameSync(draft, newer.folder);

  const [oldPins, newPins] = [folderOf("pins", from), folderOf("pins", to)];
  if (existsSync(join(oldPins, "record"))) {
    writeAtomic(join(oldPins, "record"), rerooted(readText(join(oldPins, "record"))));
    merge(oldPins, newPins);
  }
  for (const part of ["pins", "trees", "steps"]) rmSync(folderOf(part, from), { recursive: true, force: true });
}
