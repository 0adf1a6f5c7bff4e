// Opening a log, whatever is found in its place: our own, a moved or copied one, the reference's, or a stranger's.
import { lstatSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { makePrivateFolder, writeAtomic } from "../platform/files.ts";
import { clearTheWay, FOUND } from "./earlier.ts";
import { createKey, headFile, type LogPlace, newHead, readKey, writeHead } from "./head.ts";
import { idIn, type Origin, originOf } from "./origin.ts";
import { exists, ID } from "./segments.ts";
import { finishStrike } from "./strike.ts";
import { Writer } from "./writer.ts";

export function openLog(place: LogPlace, onRoll: () => void): Writer {
  const { dir, stateDir, vantaHome } = place;
  // Not recursive: a project that is gone must not come back as an empty folder.
  if (!exists(dir)) mkdirSync(dir, { mode: 0o700 });
  makePrivateFolder(dir);
  const key = readKey(vantaHome) ?? createKey(vantaHome);
  finishStrike(place);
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
  const isFound = lstatSync(join(dir, FOUND), { throwIfNoEntry: false })?.isDirectory();
  writer.amend({ dir, importFrom: isFound ? (writer.head.facts.importFrom ?? writer.end.seq) : undefined });
}
