// Copying to and from a cloud's storage, and querying its databases.
import { readSql } from "../../inline/sql.ts";
import { show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { isDryRun } from "../conventions.ts";
import { state } from "../statement.ts";
import { inside, lastName } from "./places.ts";

/** `cp`, `mv` and `sync` between this machine and buckets, whose names `isRemote` tells from paths. */
function transfer(call: Call, isRemote: RegExp, mirrors: boolean): void {
  const remote = ({ text }: Value): boolean => isRemote.test(text);
  const destination = call.operands.at(-1);
  const sources = call.operands.slice(0, -1);
  if (!destination || isDryRun(call)) return;
  const moves = /^(mv|move)/.test(call.path.at(-1) ?? "");
  for (const source of sources.filter((place) => !remote(place))) {
    call.read(source, true);
    if (moves) call.delete(source, true);
  }
  if (remote(destination)) call.sendsTo(show(destination));
  if (remote(destination) || (moves && sources.some(remote))) state(call, "change cloud");
  if (remote(destination)) return;
  call.absorb({ fetched: `what ${call.title} fetches` });
  call.analysis.downloaded ??= `what ${call.title} fetches`;
  call.act("use network", `downloads ${call.shown}`);
  const [source] = sources;
  if (mirrors) call.delete(destination, true);
  const isInto = source && call.entry(destination) === "folder";
  if (destination.text !== "-")
    call.write(isInto ? inside(destination, lastName(source)) : destination, { recursive: true });
}

export const bucketCopy = (call: Call): void =>
  transfer(call, /^\w+:\/\//, call.has("--delete", "-d", "--delete-removed", "--delete-unmatched-destination-objects"));

const RCLONE_REMOTE = /^[^/]*:/;

export const rcloneCopy = (call: Call): void => transfer(call, RCLONE_REMOTE, call.path[0] === "sync");

/** A local path is deleted as any other; a remote one goes whole or in part. */
export function rcloneDelete(call: Call): void {
  const [place] = call.operands;
  if (!place || isDryRun(call)) return;
  const isNarrowed = call.has("--include", "--min-age", "--max-age", "--min-size", "--filter", "--files-from");
  if (!RCLONE_REMOTE.test(place.text)) call.delete(place, true);
  else state(call, isNarrowed ? "change cloud" : "destroy cloud");
}

export function bigQuery(call: Call): void {
  if (!isDryRun(call))
    readSql(call, (call.operands.at(-1) ?? call.stdin)?.text ?? "", { name: "BigQuery", hasEscapes: true });
}
