import { lstatSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as afterThisTurn } from "node:timers/promises";
import type { AuditEntry, AuditEvent } from "../audit/event.ts";
import { AuditLog } from "../audit/log.ts";
import { ApprovalLedger } from "../ledgers/approvals.ts";
import { type Goal, goalTable } from "../ledgers/goals.ts";
import { LoopLedger } from "../ledgers/loops.ts";
import type { Table } from "../ledgers/table.ts";
import { readText, writeAtomic } from "../platform/files.ts";
import type { Homes } from "../platform/home.ts";
import { readRecord } from "../platform/project-identity.ts";
import { projectIdOf, stateDirOf } from "../platform/project-state.ts";
import { LedgerFolder } from "./project-folder.ts";
import type { Tokens } from "./tokens.ts";

export interface ProjectParts extends Homes {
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

/** A repository with all its work trees, or a plain folder, and its ledgers. */
export class Project {
  readonly id: string;
  /** The main work tree. */
  readonly root: string;
  /** What the kernel keeps about the project outside it, under `~/.vanta`. */
  readonly stateDir: string;
  /** The root of a project that has gone, has rules or trust of its own, and looked like this one. */
  maybeMovedFrom?: string;
  readonly #kernel: ProjectParts;
  #folder: LedgerFolder;
  #group?: { events: AuditEvent[]; written: Promise<void> };
  #ledgers?: Ledgers;
  #usedAt = 0;

  constructor(kernel: ProjectParts, root: string) {
    this.#kernel = kernel;
    this.id = projectIdOf(root);
    this.root = root;
    this.stateDir = stateDirOf(kernel.vantaHome, root);
    this.#folder = new LedgerFolder(kernel, root);
    this.maybeMovedFrom = readRecord(kernel.vantaHome, root).maybeMovedFrom;
  }

  get movedIn(): boolean {
    return this.#folder.isInProject;
  }

  get dataDir(): string {
    return this.#folder.dir;
  }

  /** Why nothing is to be allowed unasked here for now. */
  get halted(): string | undefined {
    return (
      this.maybeMovedFrom &&
      `this may be the project that was in ${this.maybeMovedFrom}, whose rules and hooks would then hold here; the operator can say with vanta project same, or vanta project new`
    );
  }

  /** Follows the project's `.vanta/` as it is taken away, turns read-only or comes back. */
  openLedgers(): Ledgers {
    this.#usedAt = Date.now();
    if (this.#folder.hasReturned()) this.moveIn();
    const trouble = this.#folder.trouble();
    if (trouble) {
      this.close();
      this.#folder.moveOut(trouble);
    }
    this.#ledgers ??= this.#open();
    if (trouble) this.#noteAbsence(trouble);
    return this.#ledgers;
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
    if (this.#folder.trouble()) this.openLedgers();
    this.#folder.moveIn((idsMayChange) => {
      if (idsMayChange) this.#kernel.queue.expireAll(this);
      this.close();
    });
  }

  /** Puts this project's own token in `api-token`, in place of any other, and says where that is. */
  ensureToken(): string {
    this.openLedgers();
    return this.#writeToken();
  }

  /** Called when the state folder has been changed or exchanged. */
  reload(): void {
    this.close();
    this.#folder = new LedgerFolder(this.#kernel, this.root);
    this.maybeMovedFrom = readRecord(this.#kernel.vantaHome, this.root).maybeMovedFrom;
  }

  closeIfUnusedSince(time: number): void {
    if (this.#usedAt < time) this.close();
  }

  close(): void {
    this.#ledgers?.audit.close();
    this.#ledgers = undefined;
  }

  #open(): Ledgers {
    const { dataDir: dir, stateDir } = this;
    this.#folder.prepare();
    this.#writeToken();
    return {
      audit: new AuditLog({ dir, stateDir, vantaHome: this.#kernel.vantaHome }),
      approvals: new ApprovalLedger(dir),
      goals: goalTable(dir),
      loops: new LoopLedger(dir),
    };
  }

  #noteAbsence(trouble: string): void {
    this.log({
      kind: "log",
      event: `${join(this.root, ".vanta")} is ${trouble}, so the log goes on in ${this.dataDir}`,
    });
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
