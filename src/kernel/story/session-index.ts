// Follows the log and the agents' turns, and keeps a short record of each session. No verdict depends on it.
import type { AuditEntry } from "../../audit/event.ts";
import { messageOf } from "../../platform/errors.ts";
import { projectIdOf } from "../../platform/project-state.ts";
import type { World } from "../../platform/world.ts";
import { redactedStart } from "../../secrets/redact.ts";
import type { Actor } from "../../undo/protocol.ts";
import type { Checkout, Project } from "../project.ts";
import type { StreamEvent } from "../protocol.ts";
import { noteCall } from "./outcome.ts";
import type { SessionRecord } from "./protocol.ts";
import { recordKeyOf, SessionFiles } from "./session-files.ts";

const SAVE_DELAY_MS = 2000;
const KEPT_OF_A_PROMPT = 1000;
const KEPT_OF_THE_FIRST = 200;

interface Parts {
  projects: { byId(id: string): Project | undefined };
  assessor: { worldOf(checkout: Checkout): Pick<World, "git"> };
  notifier: { turnEnded(agent: string | undefined, project: string, startedAt: number): void };
  subscribe(listener: (event: StreamEvent) => void): unknown;
}

export class SessionIndex {
  readonly #kernel: Parts;
  /** By the project's root. */
  readonly #files = new Map<string, SessionFiles>();
  readonly #turnStarts = new WeakMap<SessionRecord, number>();
  #isSaveDue = false;

  constructor(kernel: Parts) {
    this.#kernel = kernel;
    kernel.subscribe((event) => {
      if (event.type === "audit" && event.entry.session !== undefined) this.#count(event.project, event.entry);
    });
    process.once("exit", () => this.#save());
  }

  filesOf({ root, stateDir }: Project): SessionFiles {
    const files = this.#files.get(root) ?? new SessionFiles(stateDir);
    this.#files.set(root, files);
    return files;
  }

  /** The project's state is about to move, so what is held of it is written and let go. */
  release({ root }: Project): void {
    this.#save();
    this.#files.delete(root);
  }

  startTurn(checkout: Checkout, turn: Actor & { prompt: string }, process?: SessionRecord["process"]): void {
    this.#change(checkout.project, turn, (record, files) => {
      const { last: seq } = checkout.project.openLedgers().audit.extent;
      files.addTurn(record, { at: Date.now(), seq, prompt: redactedStart(turn.prompt, KEPT_OF_A_PROMPT) });
      record.firstPrompt ??= redactedStart(turn.prompt, KEPT_OF_THE_FIRST);
      record.turns++;
      record.process = process;
      record.phase = "in-turn";
      record.branch = this.#branchIn(checkout);
      this.#turnStarts.set(record, Date.now());
    });
  }

  endTurn(checkout: Checkout, actor: Actor, phase: "between-turns" | "over" = "between-turns"): void {
    if (!this.recordOf(checkout.project, actor)) return;
    this.#change(checkout.project, actor, (record) => {
      record.phase = phase;
      record.branch = this.#branchIn(checkout);
      const startedAt = this.#turnStarts.get(record);
      if (startedAt) this.#kernel.notifier.turnEnded(actor.agent, checkout.project.root, startedAt);
      this.#turnStarts.delete(record);
    });
  }

  recordOf(project: Project, { agent, session }: Actor): SessionRecord | undefined {
    return session === undefined ? undefined : this.filesOf(project).records.get(recordKeyOf(agent, session));
  }

  #branchIn(checkout: Checkout): string | undefined {
    return this.#kernel.assessor.worldOf(checkout).git.repositoryOf(checkout.root)?.branch().value;
  }

  #count(root: string, entry: AuditEntry): void {
    if (entry.kind === "assess") return;
    const project = this.#files.get(root) ?? this.#kernel.projects.byId(projectIdOf(root));
    if (!project) return;
    this.#change(project, entry, (record) => {
      // The numbers begin again after `vanta audit restart`.
      record.firstSeq = Math.min(record.firstSeq ?? entry.seq, entry.seq);
      record.lastSeq = entry.seq;
      if (entry.kind !== "gate") return;
      if (record.phase === "over") record.phase = undefined;
      if (entry.contained) record.contained++;
      const outcome = noteCall(record, entry);
      if (outcome !== "repeated") record.calls++;
      if (outcome === "asked" || outcome === "refused") record[outcome]++;
    });
  }

  /** Never throws: the event is in the log already, and the agent is to go on. */
  #change(
    where: Project | SessionFiles,
    { agent, session: id, kind }: Actor & { kind?: string },
    change: (record: SessionRecord, files: SessionFiles) => void,
  ): void {
    if (id === undefined) return;
    try {
      const files = where instanceof SessionFiles ? where : this.filesOf(where);
      const key = recordKeyOf(agent, id);
      const record = files.records.get(key) ?? newRecord(agent, id);
      files.records.set(key, record);
      // An answer or an expiry is no sign of life from the agent.
      if (kind !== "approval") record.lastAt = Date.now();
      change(record, files);
      files.changed(record);
      if (!this.#isSaveDue) setTimeout(() => this.#save(), SAVE_DELAY_MS).unref();
      this.#isSaveDue = true;
    } catch (error) {
      console.error(`the session ${id} could not be noted: ${messageOf(error)}`);
    }
  }

  #save(): void {
    this.#isSaveDue = false;
    for (const [root, files] of this.#files) {
      try {
        files.save();
      } catch (error) {
        console.error(`the sessions of ${root} could not be saved: ${messageOf(error)}`);
      }
    }
  }
}

function newRecord(agent: string | undefined, id: string): SessionRecord {
  const now = Date.now();
  return { id, agent, startedAt: now, lastAt: now, turns: 0, calls: 0, asked: 0, refused: 0, contained: 0 };
}
