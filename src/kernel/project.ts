import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as afterThisTurn } from "node:timers/promises";
import type { AuditEntry, AuditEvent } from "../audit/event.ts";
import { AuditLog, moveLog } from "../audit/log.ts";
import { ApprovalLedger } from "../ledgers/approvals.ts";
import { claimFolder, prepareProjectFolder } from "../ledgers/folder.ts";
import { type Goal, goalTable } from "../ledgers/goals.ts";
import { LoopLedger } from "../ledgers/loops.ts";
import type { Table } from "../ledgers/table.ts";
import { codeOf } from "../platform/errors.ts";
import { makePrivateFolder, readText, writeAtomic } from "../platform/files.ts";
import { sha256 } from "../platform/hash.ts";
import { realFolder } from "../platform/project.ts";
import { PROJECT_ID_LENGTH, type Tokens } from "./tokens.ts";

export interface ProjectParts {
  vantaHome: string;
  tokens: Pick<Tokens, "ofProject">;
  queue: { expireAll(project: Project): void };
  publish(event: { type: "audit"; project: string; entry: AuditEntry }): void;
}

interface Ledgers {
  audit: AuditLog;
  approvals: ApprovalLedger;
  goals: Table<Goal>;
  loops: LoopLedger;
}

export const projectIdOf = (mainRoot: string): string => sha256(mainRoot).slice(0, PROJECT_ID_LENGTH);

export const stateDirOf = (vantaHome: string, projectId: string): string => join(vantaHome, "projects", projectId);

/** Where a project's ledgers are. It only looks, so it serves without a kernel. */
export function placeOf(vantaHome: string, mainRoot: string): { dir: string; stateDir: string; vantaHome: string } {
  const stateDir = stateDirOf(vantaHome, projectIdOf(mainRoot));
  // A folder that only a host's hook has seen is left untouched.
  const dir = existsSync(join(stateDir, "moved-in")) ? join(mainRoot, ".vanta") : join(stateDir, "ledgers");
  return { dir, stateDir, vantaHome };
}

/** A repository with all its work trees, or a plain folder, and its ledgers. */
export class Project {
  readonly id: string;
  /** The main work tree. */
  readonly root: string;
  /** What the kernel keeps about the project outside it, under `~/.vanta`. */
  readonly stateDir: string;
  readonly #kernel: ProjectParts;
  #dataDir: string;
  #group?: { events: AuditEvent[]; written: Promise<void> };
  #open?: Ledgers & { inode: number };

  constructor(kernel: ProjectParts, root: string) {
    this.#kernel = kernel;
    this.id = projectIdOf(root);
    this.root = root;
    this.stateDir = makePrivateFolder(stateDirOf(kernel.vantaHome, this.id));
    if (!existsSync(join(this.stateDir, "root"))) writeAtomic(join(this.stateDir, "root"), root);
    this.#dataDir = placeOf(kernel.vantaHome, root).dir;
  }

  get movedIn(): boolean {
    return !this.#dataDir.startsWith(this.stateDir);
  }

  get dataDir(): string {
    return this.#dataDir;
  }

  get ledgers(): Ledgers {
    return this.openLedgers();
  }

  /** Opens the folder again when it has been deleted or replaced, as `git clean -x` does. */
  openLedgers(): Ledgers {
    const { dataDir: dir, stateDir } = this;
    if (this.#open && lstatSync(dir, { throwIfNoEntry: false })?.ino === this.#open.inode) return this.#open;
    this.close();
    if (this.movedIn) prepareProjectFolder(realFolder(this.root));
    else claimFolder(dir);
    this.#writeToken();
    this.#open = {
      inode: lstatSync(dir).ino,
      audit: new AuditLog({ dir, stateDir, vantaHome: this.#kernel.vantaHome }),
      approvals: new ApprovalLedger(dir),
      goals: goalTable(dir),
      loops: new LoopLedger(dir),
    };
    return this.#open;
  }

  /** Throws when an event cannot be written, so log first and act afterwards. */
  log(...events: AuditEvent[]): void {
    for (const entry of this.openLedgers().audit.appendAll(events)) {
      this.#kernel.publish({ type: "audit", project: this.root, entry });
    }
  }

  /** As `log`, but the verdicts of requests that arrived together share one write. */
  logInGroup(event: AuditEvent): Promise<void> {
    if (!this.#group) {
      const events: AuditEvent[] = [];
      const written = afterThisTurn().then(() => {
        this.#group = undefined;
        this.log(...events);
      });
      this.#group = { events, written };
    }
    this.#group.events.push(event);
    return this.#group.written;
  }

  /** Creates `<root>/.vanta` and moves the ledgers there. In a read-only checkout they stay where they are. */
  moveIn(): void {
    const target = join(this.root, ".vanta");
    if (this.movedIn || target === this.#kernel.vantaHome) return;
    try {
      prepareProjectFolder(this.root);
    } catch (error) {
      if (["EROFS", "EACCES", "EPERM"].includes(codeOf(error) ?? "")) return;
      throw error;
    }
    const source = this.dataDir;
    if (existsSync(source)) {
      const approvals = new ApprovalLedger(target);
      // Rows that are there already keep their ids, so the ids of waiting requests may not hold.
      if (approvals.recent.size > 0) this.#kernel.queue.expireAll(this);
      this.close();
      new ApprovalLedger(source).moveInto(approvals);
      goalTable(source).moveTo(goalTable(target).path, () => true);
      moveLog(source, target);
    }
    writeAtomic(join(this.stateDir, "moved-in"), "");
    this.#dataDir = target;
  }

  /** Puts this project's own token in `api-token`, in place of any other, and says where that is. */
  ensureToken(): string {
    this.openLedgers();
    return this.#writeToken();
  }

  close(): void {
    this.#open?.audit.close();
    this.#open = undefined;
  }

  #writeToken(): string {
    const path = join(this.dataDir, "api-token");
    const token = this.#kernel.tokens.ofProject(this.id);
    const isPlain = lstatSync(path, { throwIfNoEntry: false })?.isFile();
    if (!isPlain || readText(path) !== token) writeAtomic(path, token);
    return path;
  }
}

/** One work tree of a project. Its root is the scope of the actions judged in it. */
export interface Checkout {
  project: Project;
  root: string;
  /** The calling host's own memory and plan folders, which count as inside the root. */
  ownFolders?: string[];
}
