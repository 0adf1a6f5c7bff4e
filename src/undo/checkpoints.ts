import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { VantaError } from "../platform/errors.ts";
import { readText } from "../platform/files.ts";
import { SYSTEM_PATH } from "../platform/git-facts.ts";
import { gitFoldersOf } from "../platform/project.ts";
import { breathe, Line } from "./pace.ts";
import { Looker, MEGABYTE, onDisk } from "./state.ts";

export interface Checkpoint {
  tree: string;
  /** Files that were too large or could not be read, from the root. */
  skipped: string[];
}

/** What a checkpoint has yet to take in. */
export interface Survey {
  add: string[];
  remove: string[];
  skipped: string[];
  /** The size of the files to add, and the most that they take up on disk. */
  size: number;
  bytes: number;
}

/** A path that differs between two checkpoints, with git's mode for each side: "000000" for none. */
export interface Difference {
  name: string;
  from: string;
  to: string;
}

/** One file may take this share of the cap. */
const FILE_SHARE = 1 / 8;
const TIMEOUT_MS = 300_000;
const ENVIRONMENT = {
  PATH: SYSTEM_PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ALLOW_PROTOCOL: "",
};
// A project's attributes would otherwise rewrite line ends, and its settings could name a program to run.
const ATTRIBUTES = "* -text -filter -ident -working-tree-encoding\n";
const SETTINGS = ["-c", "core.fsmonitor=false", "-c", "core.compression=1"];

/** Runs git, and gives what it prints as a list. `input` is a list too. */
async function git(cwd: string, env: Record<string, string>, args: string[], input: string[] = []): Promise<string[]> {
  const child = spawn("git", [...SETTINGS, ...args], { cwd, env: { ...ENVIRONMENT, ...env }, timeout: TIMEOUT_MS });
  const items: string[] = [];
  let rest = "";
  let complaint = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    const parts = (rest + text).split("\0");
    rest = parts.pop() ?? "";
    items.push(...parts);
  });
  child.stderr.on("data", (text) => {
    complaint = String(text);
  });
  child.stdin.on("error", () => {}).end(input.length > 0 ? `${input.join("\0")}\0` : "");
  const [code] = await once(child, "close");
  if (code !== 0) throw new VantaError("unavailable", `git ${args[0]} failed: ${complaint.trim()}`);
  return rest ? [...items, rest.trim()] : items;
}

function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** A git store of our own for one work tree. It shares nothing with the project's `.git`. */
export class Checkpoints {
  /** Its methods share an index, so work that uses them stands in this line. */
  readonly line = new Line();
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The sums over all that was ever added. */
  get totals(): Pick<Survey, "size" | "bytes"> {
    const [size = 0, bytes = 0] = readText(join(this.#folder, "totals"))?.split(" ").map(Number) ?? [];
    return { size, bytes };
  }

  get usedAt(): number {
    return statSync(this.#folder, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  }

  remove(): Promise<void> {
    return rm(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }

  async survey(root: string, capMegabytes: number): Promise<Survey> {
    await this.#prepare(root);
    const excludes = join(gitFoldersOf(root)?.common ?? root, "info/exclude");
    const ignoring = ["--exclude-standard", "--exclude=.vanta/", ...(existsSync(excludes) ? ["-X", excludes] : [])];
    const [changed, trackedAnyway] = await Promise.all([
      this.#git(root, ["ls-files", "-z", "--others", "--modified", ...ignoring]),
      // The project's repository may be gone or broken, which is when a checkpoint matters most.
      git(root, {}, ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]).catch(() => []),
    ]);
    const taken =
      trackedAnyway.length > 0 ? await this.#git(root, ["ls-files", "-z", "--cached", "--ignored", ...ignoring]) : [];
    const known = new Set(taken);
    const survey: Survey = { add: [], remove: [], skipped: [], size: 0, bytes: 0 };
    const looker = new Looker();
    for (const name of [...changed, ...trackedAnyway.filter((each) => !known.has(each))]) {
      await breathe();
      // A repository inside this one is listed as a folder.
      if (name.endsWith("/")) continue;
      const path = join(root, name);
      const stats = looker.stats(path);
      if (!stats || !(stats.isFile() || stats.isSymbolicLink())) {
        survey.remove.push(name);
      } else if (stats.isFile() && (stats.size > capMegabytes * MEGABYTE * FILE_SHARE || !isReadable(path))) {
        survey.remove.push(name);
        survey.skipped.push(name);
      } else {
        survey.add.push(name);
        survey.size += stats.size;
        survey.bytes += onDisk(stats.size);
      }
    }
    return survey;
  }

  async take(root: string, { add, remove, skipped, size, bytes }: Survey): Promise<Checkpoint> {
    const { totals } = this;
    writeFileSync(join(this.#folder, "totals"), `${totals.size + size} ${totals.bytes + bytes}`);
    if (remove.length > 0) await this.#git(root, ["update-index", "--force-remove", "-z", "--stdin"], remove);
    if (add.length > 0) await this.#git(root, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], add);
    const [tree = ""] = await this.#git(root, ["write-tree"]);
    return { tree, skipped };
  }

  async differences(root: string, start: Checkpoint, end: Checkpoint): Promise<Difference[]> {
    if (start.tree === end.tree) return [];
    const items = await this.#git(root, ["diff-tree", "-r", "-t", "-z", "--no-renames", start.tree, end.tree]);
    const byName = new Map<string, Difference>();
    for (let index = 0; index < items.length; index += 2) {
      const [from = "", to = ""] = items[index]?.slice(1).split(" ") ?? [];
      const name = items[index + 1] ?? "";
      // A file that became a folder is listed twice.
      const twin = byName.get(name);
      byName.set(
        name,
        twin ? { name, from: Number(from) ? from : twin.from, to: Number(to) ? to : twin.to } : { name, from, to },
      );
    }
    // What a file was when it was skipped is not known, so it must not pass for a new one.
    for (const name of start.skipped) byName.delete(name);
    return [...byName.values()];
  }

  /** Writes these files of a checkpoint into a folder that lasts as long as the work. */
  async withFiles<T>(
    root: string,
    { tree }: Checkpoint,
    names: string[],
    work: (folder: string) => Promise<T>,
  ): Promise<T> {
    const folder = join(this.#folder, "out");
    const clear = (): Promise<void> => rm(folder, { recursive: true, force: true });
    await clear();
    mkdirSync(folder);
    try {
      if (names.length > 0) {
        const index = { GIT_INDEX_FILE: join(folder, "index") };
        await this.#git(root, ["read-tree", tree], [], index);
        await this.#git(root, ["checkout-index", `--prefix=${folder}/files/`, "-z", "--stdin"], names, index);
      }
      return await work(join(folder, "files"));
    } finally {
      await clear();
    }
  }

  async #prepare(root: string): Promise<void> {
    // Only a git that was killed leaves this.
    rmSync(join(this.#folder, "index.lock"), { force: true });
    if (existsSync(join(this.#folder, "info/attributes"))) return;
    await this.remove();
    mkdirSync(join(this.#folder, "info"), { recursive: true, mode: 0o700 });
    await git(root, {}, ["init", "--quiet", "--bare", "--template=", this.#folder]);
    writeFileSync(join(this.#folder, "info/attributes"), ATTRIBUTES);
  }

  #git(root: string, args: string[], input?: string[], env: Record<string, string> = {}): Promise<string[]> {
    return git(root, { GIT_DIR: this.#folder, GIT_WORK_TREE: root, ...env }, args, input);
  }
}
