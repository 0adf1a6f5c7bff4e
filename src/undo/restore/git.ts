// Puts refs, stashes and index entries back, with git's own low-level commands.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { childOf, parentOf } from "../../core/scope/paths.ts";
import { VantaError } from "../../platform/errors.ts";
import { namesInAny, raw } from "../disk/names.ts";
import { statsOf } from "../disk/stats.ts";
import { addIntents, INTENT_TAG } from "../git/intent-to-add.ts";
import type { Pins } from "../git/pins.ts";
import { isLinked, readStashes, STASH_REF, stashLogOf } from "../git/repository.ts";
import { git } from "../git/run.ts";
import { isGitStorage } from "../record/coverage.ts";
import type { State } from "../state.ts";
import { gitFoldersThat, type Move } from "./move.ts";

const SUBMODULE_MODE = "160000";
const REASON = ["-m", "vanta undo"];

const oidOf = (state: State): string | undefined => (state && "oid" in state ? state.oid : undefined);

const entriesOf = (state: State): string[][] =>
  state?.kind === "index" ? state.entries.split("\n").map((line) => line.split(" ")) : [];

export const gitFoldersIn = (moves: Move[]): string[] => [
  ...new Set(moves.flatMap(({ git: entry }) => entry?.gitFolder ?? [])),
];

/** So that a restore does not stop half-way for a reason that could be seen beforehand. */
export function assertGitIsIdle(moves: Move[]): void {
  for (const lock of gitFoldersIn(moves).map((folder) => `${folder}/index.lock`)) {
    if (statsOf(lock)) throw new VantaError("conflict", `git is at work, or has left ${lock}; nothing was restored`);
  }
}

async function putRefs(gitFolder: string, moves: Move[], isNew: boolean): Promise<void> {
  const line = ({ git: entry, now, to }: Move): string => {
    // Git makes the change only if the ref is still as the plan saw it.
    const old = isNew ? "" : ` ${oidOf(now) ?? "0".repeat(oidOf(to)?.length ?? 0)}`;
    return to ? `update ${entry?.name} ${oidOf(to)}${old}\n` : `delete ${entry?.name}${old}\n`;
  };
  // `a` must be gone before `a/b` can be made.
  for (const batch of [moves.filter(({ to }) => !to), moves.filter(({ to }) => to)]) {
    if (batch.length > 0)
      await git(gitFolder, ["update-ref", ...REASON, "--no-deref", "--stdin"], { input: batch.map(line).join("") });
  }
}

async function putStashes(gitFolder: string, moves: Move[]): Promise<void> {
  if (moves.length === 0) return;
  const stashes = readStashes(gitFolder).filter(({ oid }) => !moves.some(({ git: entry }) => entry?.name === oid));
  // The last one dropped goes back first, so that each finds the neighbours that it had.
  for (const { to } of moves.toSorted((a, b) => (b.reversal?.first.at ?? 0) - (a.reversal?.first.at ?? 0))) {
    if (to?.kind === "stash") stashes.splice(stashes.findLastIndex(({ oid }) => to.below.includes(oid)) + 1, 0, to);
  }
  const top = stashes.at(-1)?.oid;
  await git(gitFolder, ["update-ref", ...REASON, ...(top ? [STASH_REF, top] : ["-d", STASH_REF])]);
  if (!top) return;
  const log = stashLogOf(gitFolder);
  const lines = stashes.map(
    ({ oid, record }, index) => `${stashes[index - 1]?.oid ?? "0".repeat(oid.length)} ${oid} ${record}\n`,
  );
  mkdirSync(parentOf(log), { recursive: true });
  writeFileSync(`${log}.lock`, raw(lines.join("")));
  renameSync(`${log}.lock`, log);
}

async function putIndex(gitFolder: string, moves: Move[], oidLength: number): Promise<void> {
  if (moves.length === 0) return;
  const update = (args: string[], items: string[]): Promise<unknown> | undefined =>
    items.length > 0 ? git(gitFolder, ["update-index", "-z", ...args], { input: `${items.join("\0")}\0` }) : undefined;
  const removals = moves.map(({ git: entry }) => `0 ${"0".repeat(oidLength)} 0\t${entry?.name}`);
  const additions = moves.flatMap(({ git: entry, to }) =>
    entriesOf(to).flatMap(([tag, ...fields]) => (tag === INTENT_TAG ? [] : `${fields.join(" ")}\t${entry?.name}`)),
  );
  await update(["--index-info"], [...removals, ...additions]);
  const intents = moves.flatMap(({ git: entry, to }) =>
    entriesOf(to).flatMap(([tag, mode = ""]) => (entry && tag === INTENT_TAG ? { name: entry.name, mode } : [])),
  );
  await addIntents(gitFolder, intents);
  const tagged = (tag: RegExp): string[] =>
    moves.flatMap(({ git: entry, to }) => (entry && tag.test(entriesOf(to)[0]?.[0] ?? "") ? entry.name : []));
  await update(["--skip-worktree", "--stdin"], tagged(/s/i));
  await update(["--assume-unchanged", "--stdin"], tagged(/[hs]/));
}

/** Takes git's storage out of the repositories that are removed, whose other files go as any file does. */
export async function emptyRepositories(moves: Move[]): Promise<void> {
  const named = new Set(moves.map(({ path }) => path));
  for (const gitFolder of gitFoldersThat("go", moves)) {
    const stored = [...namesInAny(gitFolder), "info/refs"].map((name) => childOf(gitFolder, name)).filter(isGitStorage);
    for (const path of stored) if (!named.has(path)) await rm(path, { recursive: true, force: true });
  }
}

/** Called once the files are back, HEAD and git's settings among them. `coming` are the repositories that were gone. */
export async function putGitState(pins: Pins, moves: Move[], coming: string[]): Promise<void> {
  const going = gitFoldersThat("go", moves);
  const switched = moves.flatMap(({ path, to }) => (to && /\/\.git\/(?:.*\/)?HEAD$/.test(path) ? parentOf(path) : []));
  // A work tree's folder needs its repository's, whose path is the shorter.
  const folders = [...new Set([...gitFoldersIn(moves), ...coming, ...switched])].sort((a, b) => a.length - b.length);
  for (const gitFolder of folders.filter((folder) => !going.includes(folder))) {
    const isNew = coming.includes(gitFolder);
    for (const name of isNew && !isLinked(gitFolder) ? ["objects", "refs"] : [])
      mkdirSync(`${gitFolder}/${name}`, { recursive: true });
    const own = moves.filter(({ git: entry }) => entry?.gitFolder === gitFolder);
    const detached = /^[\da-f]{40,64}/.exec(readFileSync(`${gitFolder}/HEAD`, "utf8")) ?? [];
    const blobs = own.flatMap(({ to }) =>
      entriesOf(to).flatMap(([, mode, oid = ""]) => (mode === SUBMODULE_MODE ? [] : oid)),
    );
    await pins.giveBack(gitFolder, [...new Set([...detached, ...own.flatMap(({ to }) => oidOf(to) ?? []), ...blobs])]);
    const ofPart = (part: string): Move[] => own.filter(({ git: entry }) => entry?.part === part);
    await putRefs(gitFolder, ofPart("ref"), isNew);
    await putStashes(gitFolder, ofPart("stash"));
    const [sample] = ofPart("index").flatMap(({ now, to }) => entriesOf(now ?? to));
    await putIndex(gitFolder, ofPart("index"), sample?.[2]?.length ?? 40);
  }
}
