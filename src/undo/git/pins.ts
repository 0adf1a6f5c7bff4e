// Git never changes an object's file, so a second name for it in undo's store keeps it at no cost, through `git gc`
// and the loss of `.git`. Only where the store is on another disk is it copied.
import { constants, existsSync, linkSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { copyFile, rm } from "node:fs/promises";
import { parentOf } from "../../core/scope/paths.ts";
import { codeOf, VantaError } from "../../platform/errors.ts";
import { readText, writeAtomic } from "../../platform/files.ts";
import { namesInAny } from "../disk/names.ts";
import { yieldToOthers } from "../disk/pace.ts";
import { settledStamp, statsOf } from "../disk/stats.ts";
import { parseLine } from "../store/lines.ts";
import { commonFolderOf } from "./repository.ts";
import { git } from "./run.ts";

const OBJECT_FOLDER = /^(?:[\da-f]{2}|pack)$/;
const OBJECT_FILE = /^(?:[\da-f]{38,62}|[\w-]+\.(?:pack|idx))$/;

interface PinRecord {
  /** The object folders that were pinned. */
  sources: string[];
  /** The pins that no source has any more, each with the newest step that may need it. */
  dropped: Record<string, number>;
}

const foldersIn = (objects: string): string[] => namesInAny(objects).filter((name) => OBJECT_FOLDER.test(name));

/** One project's pins. Its submodules share them, since an object's name is its content. */
export class Pins {
  readonly #folder: string;
  readonly #objects: string;
  /** The folders whose files are all pinned, as they were then. */
  readonly #stamps = new Map<string, string>();

  constructor(folder: string) {
    this.#folder = folder;
    this.#objects = `${folder}/objects`;
  }

  /** Pins all that a repository holds now. `maxCopied` bounds the bytes that have to be copied for it. */
  async add(gitFolder: string, maxCopied: number): Promise<void> {
    const source = `${commonFolderOf(gitFolder)}/objects`;
    const record = this.#read();
    if (!record.sources.includes(source)) {
      mkdirSync(this.#objects, { recursive: true, mode: 0o700 });
      this.#write({ ...record, sources: [...record.sources, source] });
      this.#stamps.clear();
    }
    let copied = 0;
    for (const part of foldersIn(source)) {
      const [from, to] = [`${source}/${part}`, `${this.#objects}/${part}`];
      const stats = statsOf(from);
      const stamp = stats && settledStamp(stats);
      if (!stats?.isDirectory() || (stamp && this.#stamps.get(from) === stamp)) continue;
      mkdirSync(to, { recursive: true, mode: 0o700 });
      const pinned = new Set(namesInAny(to));
      for (const name of namesInAny(from).filter((each) => OBJECT_FILE.test(each) && !pinned.has(each))) {
        await yieldToOthers();
        try {
          linkSync(`${from}/${name}`, `${to}/${name}`);
        } catch (error) {
          if (codeOf(error) === "ENOENT" || codeOf(error) === "EEXIST") continue;
          copied += statsOf(`${from}/${name}`)?.size ?? 0;
          if (copied > maxCopied)
            throw new VantaError("too-large", "git's history is too large to copy to undo's disk");
          await copyFile(`${from}/${name}`, `${to}/draft`, constants.COPYFILE_FICLONE);
          renameSync(`${to}/draft`, `${to}/${name}`);
        }
      }
      if (stamp) this.#stamps.set(from, stamp);
    }
  }

  /** Gives a repository these objects, and all that they refer to, if it lacks any. */
  async giveBack(gitFolder: string, oids: string[]): Promise<void> {
    if (oids.length === 0) return;
    const input = `${oids.join("\n")}\n`;
    const check = ["rev-list", "--objects", "--quiet", "--stdin", "--not", "--all"];
    if (await git(gitFolder, check, { input }).catch(() => false)) return;
    const packs = `${commonFolderOf(gitFolder)}/objects/pack`;
    mkdirSync(packs, { recursive: true });
    const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(this.#objects) };
    const held = await git(gitFolder, ["for-each-ref", "--format=^%(objectname)"]).catch(() => []);
    const wanted = `${[...oids, ...held].join("\n")}\n`;
    await git(gitFolder, ["pack-objects", "--revs", "--quiet", `${packs}/pack`], { input: wanted, env });
  }

  /** Removes the pins that their repository has dropped and no step can need, and the oldest beyond `maxBytes`. */
  async prune(oldestStep: number, newestStep: number, maxBytes: number): Promise<void> {
    const { sources, dropped: earlier } = this.#read();
    const dropped: [name: string, neededUpTo: number][] = [];
    for (const part of foldersIn(this.#objects)) {
      const held = new Set(sources.flatMap((source) => namesInAny(`${source}/${part}`)));
      for (const name of namesInAny(`${this.#objects}/${part}`).filter((each) => !held.has(each))) {
        dropped.push([`${part}/${name}`, earlier[`${part}/${name}`] ?? newestStep]);
      }
      await yieldToOthers();
    }
    dropped.sort((a, b) => b[1] - a[1]);
    const kept: PinRecord["dropped"] = {};
    let bytes = 0;
    for (const [name, step] of dropped) {
      bytes += statsOf(`${this.#objects}/${name}`)?.size ?? 0;
      if (step >= oldestStep && (bytes <= maxBytes || step === dropped[0]?.[1])) kept[name] = step;
      else rmSync(`${this.#objects}/${name}`, { force: true });
      await yieldToOthers();
    }
    if (JSON.stringify(kept) !== JSON.stringify(earlier)) this.#write({ sources: this.#read().sources, dropped: kept });
  }

  remove(): Promise<void> {
    return rm(this.#folder, { recursive: true, force: true });
  }

  #read(): PinRecord {
    return parseLine<PinRecord>(readText(`${this.#folder}/record`) ?? "") ?? { sources: [], dropped: {} };
  }

  #write(record: PinRecord): void {
    if (existsSync(parentOf(this.#objects))) writeAtomic(`${this.#folder}/record`, JSON.stringify(record));
  }
}
