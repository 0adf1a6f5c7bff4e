// Opening a log, whatever is found in its place: our own, a moved or copied one, the reference's, or a stranger's.
import { cpSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../platform/errors.ts";
import { makePrivateFolder, writeAtomic } from "../platform/files.ts";
import { createKey, type Facts, headFile, type LogPlace, newHead, readKey, writeHead } from "./head.ts";
import { idIn, type Origin, originOf } from "./origin.ts";
import { REFERENCE_FILES, readReferenceLog, whyNotInherited } from "./reference.ts";
import { EVENTS, exists, ID, SEGMENTS, segmentsAfter } from "./segments.ts";
import { Writer } from "./writer.ts";

/** Where a log that is not ours waits until it has been read, so that a crash meanwhile loses nothing. */
const FOUND = "audit-found";
const OWN_FILES = [EVENTS, SEGMENTS, ID];

export function openLog(place: LogPlace, onRoll: () => void): Writer {
  const { dir, stateDir, vantaHome } = place;
  // Not recursive: a project that is gone must not come back as an empty folder.
  if (!exists(dir)) mkdirSync(dir, { mode: 0o700 });
  makePrivateFolder(dir);
  const key = readKey(vantaHome) ?? createKey(vantaHome);
  const origin = originOf(place);
  const head = "head" in origin ? origin.head : newHead(key);
  if (!("head" in origin)) clearTheWay(dir);
  if (origin.kind === "damaged") head.facts.doubt = `${headFile(stateDir)} was damaged, so the chain began anew`;
  if (origin.kind === "moved") renameSync(headFile(origin.stateDir), headFile(stateDir));
  else if (origin.kind !== "here") writeHead(stateDir, head);

  const writer = new Writer(place, key, head, onRoll);
  try {
    if (idIn(dir) !== head.facts.id) writeAtomic(join(dir, ID), head.facts.id);
    if (head.facts.dir !== dir) settleIn(dir, writer, origin);
  } catch (error) {
    writer.close();
    throw error;
  }
  return writer;
}

function settleIn(dir: string, writer: Writer, origin: Origin): void {
  if ("from" in origin) {
    const event = `this log was ${origin.kind} here from ${origin.from}, where it had reached event ${origin.reached}`;
    writer.append({ kind: "log", event });
  }
  const found = join(dir, FOUND);
  if (!lstatSync(found, { throwIfNoEntry: false })?.isDirectory()) return void writer.amend({ dir });
  const kept = freeName(dir);
  const unfit = whyNotInherited(found);
  const facts = unfit ? disown(kept, unfit, writer) : inherit(found, kept, writer);
  // In this order, so that a crash cannot put the log away and forget what was wrong with it.
  writer.amend(facts);
  renameSync(found, join(dir, kept));
  writer.amend({ dir });
}

/** Copies the reference's events into the chain, then seals its file, which is kept byte for byte. */
function inherit(found: string, kept: string, writer: Writer): Partial<Facts> {
  // A chain that has never been opened in full holds only what an interrupted copy put there.
  let copied = writer.head.facts.dir === undefined ? writer.end.seq : 0;
  const { events, sha256, lastHash, checked, problem } = readReferenceLog(found, (batch) => {
    writer.appendAll(batch.slice(copied));
    copied = Math.max(0, copied - batch.length);
  });
  const file = join(kept, EVENTS);
  const verified = checked ? `its chain was verified and ends in ${lastHash}` : "it has no key, so it was not verified";
  const state = problem ? `its chain is broken: ${problem}` : verified;
  const event = `sealed the reference implementation's log of ${events} events, kept as ${file} with SHA-256 ${sha256}; ${state}`;
  const sealed = { file, sha256, seq: writer.append({ kind: "log", event }).seq };
  return problem ? { sealed, doubt: `${file}, the reference implementation's log: ${problem}` } : { sealed };
}

function disown(kept: string, why: string, writer: Writer): Partial<Facts> {
  const doubt = `the log that was found here, now in ${kept}, ${why}`;
  writer.append({ kind: "log", event: doubt });
  return { doubt };
}

/** An empty file or a symlink holds no events, but a head of the reference's says that there were some. */
export function holdsEvents(dir: string): boolean {
  const files = [EVENTS, "audit.head"].map((name) => lstatSync(join(dir, name), { throwIfNoEntry: false }));
  return files.some((stats) => stats?.isFile() && stats.size > 0) || segmentsAfter(dir, 0).length > 0;
}

function clearTheWay(dir: string): void {
  if (!holdsEvents(dir)) return void setAside(dir);
  if (exists(join(dir, FOUND))) renameSync(join(dir, FOUND), join(dir, freeName(dir)));
  gather(dir, FOUND);
}

/** Moves the log's files into a new folder beside them, and returns its name. Links are moved, never followed. */
export function setAside(dir: string): string | undefined {
  if (!OWN_FILES.some((name) => exists(join(dir, name)))) return undefined;
  const folder = freeName(dir);
  gather(dir, folder);
  return folder;
}

function gather(dir: string, folder: string): void {
  mkdirSync(join(dir, folder), { mode: 0o700 });
  for (const name of [...REFERENCE_FILES, ...OWN_FILES]) {
    if (exists(join(dir, name))) renameSync(join(dir, name), join(dir, folder, name));
  }
}

function freeName(dir: string): string {
  let number = 1;
  while (exists(join(dir, `audit-earlier-${number}`))) number++;
  return `audit-earlier-${number}`;
}

/** Moves a closed log to another folder. A log already there is kept, and is read when this one is next opened. */
export function moveLog(fromDir: string, toDir: string): void {
  const id = idIn(fromDir);
  if (id === undefined) return;
  // The id goes first and is removed last, so that a move which was cut short can be run again.
  if (idIn(toDir) !== id) {
    clearTheWay(toDir);
    writeAtomic(join(toDir, ID), id);
  }
  for (const name of readdirSync(fromDir)) {
    if (name === EVENTS || name === SEGMENTS) move(join(fromDir, name), join(toDir, name));
    else if (name.startsWith("audit-earlier-")) move(join(fromDir, name), join(toDir, freeName(toDir)));
  }
  rmSync(join(fromDir, ID));
}

function move(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
    cpSync(from, to, { recursive: true });
    rmSync(from, { recursive: true });
  }
}
