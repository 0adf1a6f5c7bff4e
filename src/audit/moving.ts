// Carrying a log between a project's `.vanta/` and its stand-in, and the spare that outlives `git clean -x`.
import { cpSync, linkSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../platform/errors.ts";
import { copyPrivately, makePrivateFolder, readText, writeAtomic } from "../platform/files.ts";
import { clearTheWay, EARLIER, freeName } from "./earlier.ts";
import { type LogPlace, readHead } from "./head.ts";
import { idIn } from "./origin.ts";
import { EVENTS, exists, ID, SEGMENTS, segmentEndingAt } from "./segments.ts";

/** In a stand-in that had no copy of the log to go on from: the number of the last event before its own. */
const RESUMES_AFTER = "audit-resumes-after";

const isOfLog = (name: string): boolean => [EVENTS, SEGMENTS, ID].includes(name) || name.startsWith(EARLIER);

const namesIn = (dir: string): string[] =>
  lstatSync(dir, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(dir) : [];

export const spareOf = (stateDir: string): string => join(stateDir, "audit-spare");

/** Gives each of the log's files a second name, outside the project. That takes no room, and needs the same disk. */
export function keepSpare({ dir, stateDir }: LogPlace): void {
  const spare = spareOf(stateDir);
  try {
    if (!dir.startsWith(stateDir)) linkAll(dir, spare, namesIn(dir).filter(isOfLog));
  } catch {
    rmSync(spare, { recursive: true, force: true });
  }
}

function linkAll(dir: string, spare: string, names: string[]): void {
  if (!exists(spare)) mkdirSync(spare, { mode: 0o700 });
  for (const name of namesIn(spare)) if (!names.includes(name)) rmSync(join(spare, name), { recursive: true });
  for (const name of names) {
    const [file, link] = [join(dir, name), join(spare, name)];
    const stats = lstatSync(file);
    if (stats.isDirectory()) linkAll(file, link, namesIn(file));
    else if (stats.isFile() && lstatSync(link, { throwIfNoEntry: false })?.ino !== stats.ino) {
      rmSync(link, { force: true });
      linkSync(file, link);
    }
  }
}

/** Copies a closed log into the stand-in: from its own folder if that still has it, or else from the spare. */
export function copyLogOut({ dir, stateDir }: LogPlace, standIn: string): void {
  const head = readHead(stateDir);
  if (typeof head !== "object") return;
  const source = [dir, spareOf(stateDir)].find((each) => idIn(each) === head.facts.id && exists(join(each, EVENTS)));
  if (source) {
    for (const name of namesIn(source).filter(isOfLog)) copyPrivately(join(source, name), join(standIn, name));
  } else {
    writeAtomic(join(standIn, RESUMES_AFTER), String(head.marks.written.seq));
  }
}

/** Moves a closed log to another folder. Another log that is there is kept, and is read when this one is next opened. */
export function moveLog(fromDir: string, toDir: string): void {
  const id = idIn(fromDir);
  if (id === undefined) return;
  const isReturning = idIn(toDir) === id;
  // The id goes first and is removed last, so that a move which was cut short can be run again.
  if (isReturning) keepEarlierEvents(fromDir, toDir);
  else {
    clearTheWay(toDir);
    writeAtomic(join(toDir, ID), id);
  }
  for (const name of namesIn(join(fromDir, SEGMENTS))) {
    const folder = makePrivateFolder(join(toDir, SEGMENTS));
    rmSync(join(folder, name.replace(/\.gz$/, "")), { force: true });
    move(join(fromDir, SEGMENTS, name), join(folder, name));
  }
  for (const name of namesIn(fromDir)) {
    const isTaken = exists(join(toDir, name));
    if (name === EVENTS) move(join(fromDir, name), join(toDir, name));
    else if (!name.startsWith(EARLIER)) continue;
    else if (isReturning && isTaken) rmSync(join(fromDir, name), { recursive: true });
    else move(join(fromDir, name), join(toDir, isTaken ? freeName(toDir) : name));
  }
  for (const name of [RESUMES_AFTER, ID]) rmSync(join(fromDir, name), { force: true });
}

/** The events that the stand-in had no copy of become a segment, so that its own follow them. */
function keepEarlierEvents(standIn: string, dir: string): void {
  const last = readText(join(standIn, RESUMES_AFTER));
  if (last === undefined || !lstatSync(join(dir, EVENTS), { throwIfNoEntry: false })?.size) return;
  makePrivateFolder(join(dir, SEGMENTS));
  renameSync(join(dir, EVENTS), segmentEndingAt(dir, Number(last)).path);
  rmSync(join(standIn, RESUMES_AFTER));
}

function move(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
    rmSync(to, { force: true });
    cpSync(from, to, { recursive: true });
    rmSync(from, { recursive: true });
  }
}
