// Which folder holds a project's ledgers: its own `.vanta/`, or a stand-in under `~/.vanta`. The stand-in serves a
// project that only a hook has seen, and one whose `.vanta/` is read-only or has been taken away.
import { spawnSync } from "node:child_process";
import { accessSync, chmodSync, constants, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { copyLogOut, moveLog } from "../audit/moving.ts";
import { ApprovalLedger } from "../ledgers/approvals.ts";
import { claimFolder, prepareProjectFolder } from "../ledgers/folder.ts";
import { goalTable } from "../ledgers/goals.ts";
import { codeOf } from "../platform/errors.ts";
import { copyPrivately, writeAtomic } from "../platform/files.ts";
import { SYSTEM_PATH } from "../platform/git/run.ts";
import type { Homes } from "../platform/home.ts";
import { realFolder } from "../platform/project.ts";
import { MOVED_IN, standInOf, stateDirOf } from "../platform/project-state.ts";

type Trouble = "gone" | "read-only";

/** Present while the ledgers wait in the stand-in for the project's folder to come back. */
const MOVED_OUT = "moved-out";
const READ_ONLY = ["EROFS", "EACCES", "EPERM"];

export class LedgerFolder {
  readonly #homes: Homes;
  readonly #root: string;
  readonly #own: string;
  readonly #stateDir: string;
  readonly #standIn: string;
  #state: "in" | "out" | "never in" | "moving";

  constructor(homes: Homes, root: string) {
    this.#homes = homes;
    this.#root = root;
    this.#own = join(root, ".vanta");
    this.#stateDir = stateDirOf(homes.vantaHome, root);
    this.#standIn = standInOf(this.#stateDir);
    const has = (marker: string): boolean => existsSync(join(this.#stateDir, marker));
    this.#state = has(MOVED_IN) ? "in" : has(MOVED_OUT) ? "out" : "never in";
  }

  get isInProject(): boolean {
    return this.#state === "in";
  }

  get dir(): string {
    return this.isInProject ? this.#own : this.#standIn;
  }

  /** Why the ledgers cannot stay in the project. */
  trouble(): Trouble | undefined {
    return this.isInProject ? troubleIn(this.#own) : undefined;
  }

  hasReturned(): boolean {
    return this.#state === "out" && !troubleIn(this.#own);
  }

  prepare(): void {
    if (this.isInProject) prepareProjectFolder(realFolder(this.#root));
    else if (existsSync(this.#stateDir)) claimFolder(this.#standIn);
    else throw new Error(`the project in ${this.#root} has been moved`);
  }

  /** Writes nothing in the project: `git stash pop` fails if it finds `.vanta/` made again. */
  moveOut(trouble: Trouble): void {
    // A project that has gone altogether may yet be found under another name, with its ledgers.
    realFolder(this.#root);
    claimFolder(this.#standIn);
    copyLogOut({ dir: this.#own, stateDir: this.#stateDir, vantaHome: this.#homes.vantaHome }, this.#standIn);
    for (const name of trouble === "read-only" ? ["approvals.tsv", "goals.tsv", "loops"] : []) {
      copyPrivately(join(this.#own, name), join(this.#standIn, name));
    }
    writeAtomic(join(this.#stateDir, MOVED_OUT), "");
    rmSync(join(this.#stateDir, MOVED_IN), { force: true });
    this.#state = "out";
  }

  /** `beforeMove` must close the ledgers. Rows in the project keep their ids, so those of the stand-in may not. */
  moveIn(beforeMove: (idsMayChange: boolean) => void): void {
    const before = this.#state;
    if (before === "in" || before === "moving" || !this.#makeOwnFolder()) return;
    this.#state = "moving";
    try {
      const approvals = new ApprovalLedger(this.#own);
      const waiting = new ApprovalLedger(this.#standIn);
      beforeMove(approvals.recent.clashesWith(waiting.recent));
      if (existsSync(this.#standIn)) {
        waiting.recent.mergeInto(approvals.recent);
        waiting.moveInto(approvals);
        goalTable(this.#standIn).mergeInto(goalTable(this.#own));
        copyPrivately(join(this.#standIn, "loops"), join(this.#own, "loops"));
        rmSync(join(this.#standIn, "loops"), { recursive: true, force: true });
        moveLog(this.#standIn, this.#own);
      }
      writeAtomic(join(this.#stateDir, MOVED_IN), "");
      this.#state = "in";
      rmSync(join(this.#stateDir, MOVED_OUT), { force: true });
    } finally {
      if (this.#state === "moving") this.#state = before;
    }
  }

  #makeOwnFolder(): boolean {
    if (this.#own === this.#homes.vantaHome) return false;
    const trouble = troubleIn(this.#own);
    if (trouble === "read-only" || (trouble === "gone" && this.#state === "out" && this.#isStashed())) return false;
    try {
      prepareProjectFolder(this.#root);
      // Git brings files back for all to read.
      for (const name of this.#state === "out" ? ["", "api-token"] : []) {
        if (existsSync(join(this.#own, name))) chmodSync(join(this.#own, name), name ? 0o600 : 0o700);
      }
      return true;
    } catch (error) {
      if (READ_ONLY.includes(codeOf(error) ?? "")) return false;
      throw error;
    }
  }

  /** A stash's third parent holds the untracked and ignored files. */
  #isStashed(): boolean {
    const env = { PATH: SYSTEM_PATH, HOME: this.#homes.home, GIT_ALLOW_PROTOCOL: "" };
    const args = ["rev-parse", "--quiet", "--verify", "refs/stash^3:./.vanta/format"];
    return spawnSync("git", args, { cwd: this.#root, env, timeout: 2000 }).status === 0;
  }
}

/** Every action pays for this, so it is two system calls. */
function troubleIn(dir: string): Trouble | undefined {
  try {
    accessSync(`${dir}/format`, constants.W_OK);
    accessSync(dir, constants.W_OK);
    return undefined;
  } catch (error) {
    if (READ_ONLY.includes(codeOf(error) ?? "")) return "read-only";
    return existsSync(join(dir, "events.jsonl")) ? undefined : "gone";
  }
}
