import { setImmediate as nextTurn } from "node:timers/promises";
import type { AuditEvent } from "../audit/event.ts";
import type { Approval } from "../ledgers/approvals.ts";
import { messageOf, VantaError } from "../platform/errors.ts";
import { redactedStart, redactorFor } from "../secrets/redact.ts";
import type { Policy } from "../settings/policy.ts";
import type { Checkout, Project } from "./project.ts";
import type { ApprovalRequest, StreamEvent } from "./protocol.ts";
import { QueueIndex } from "./queue-index.ts";
import { answeredByPolicy } from "./queue-policy.ts";
import { isSameCall, type Reading, wasAllAsked } from "./queue-upgrade.ts";
import { type Held, keyOf, RequestFiles } from "./request-files.ts";

const MAX_PENDING = 10_000;
/** How many requests are ended in one turn of the event loop. The gate answers between two turns. */
const BATCH = 200;
const LONGEST_ROW_TEXT = 8192;

type Question = Omit<ApprovalRequest, "id" | "needs_human" | "status" | "project" | "createdAt" | "expiresAt">;

/** What the queue uses of the kernel. */
interface Surroundings {
  readonly vantaHome: string;
  readonly projects: { byId(id: string): Project | undefined };
  readonly permissions: {
    policy(checkout: Checkout): Policy;
    learn(project: Project, answered: ApprovalRequest): void;
  };
  readonly sessions: { byKey(key: string): { withOwnRules(policy: Policy): Policy } | undefined };
  publish(event: StreamEvent): void;
  subscribe(listener: (event: StreamEvent) => void): unknown;
}

export const rowOf = ({ id, text, risk, needs_human, status, reason }: Approval): Approval => ({
  id,
  text,
  risk,
  needs_human,
  status,
  reason,
});

type Words = Pick<Approval, "text" | "reason">;

const masked = ({ text, reason }: Words): Words => ({
  text: redactedStart(text, LONGEST_ROW_TEXT),
  reason: redactorFor(text)(reason),
});

const ledgerRowOf = (request: Approval): Approval => ({ ...rowOf(request), ...masked(request) });

const isLive = ({ request }: Held, status: Approval["status"]): boolean =>
  request.status === status && request.expiresAt > Date.now();

function endEventOf(request: Approval & Partial<ApprovalRequest>): AuditEvent {
  const { id, text, risk, status, agent, session, tool, answer } = request;
  return {
    kind: "approval",
    event: text,
    agent,
    session,
    tool,
    risk,
    decision: status === "approved" ? "allow" : "deny",
    reason: answer?.note ? `${status}: ${answer.note}` : status,
    approval: id,
    by: answer?.by ?? "kernel",
  };
}

/** Requests that wait for a person, across all projects, and their answers. */
export class Queue {
  readonly #kernel: Surroundings;
  readonly #files: RequestFiles;
  readonly #index = new QueueIndex();
  readonly #waiters = new Map<string, Set<(ended: ApprovalRequest) => void>>();
  /** Answers whose rows the next `expireOverdue` writes, all at once. */
  readonly #unwritten: Held[] = [];
  /** Records whose fingerprints are still those of release 0.1.0, by their keys. */
  readonly #unadopted = new Map<string, Held>();
  #isReviewDue = false;

  constructor(kernel: Surroundings) {
    this.#kernel = kernel;
    this.#files = new RequestFiles(kernel.vantaHome);
    for (const held of this.#files.load()) {
      this.#index.set(held);
      if (held.isRowLate) this.#unwritten.push(held);
      if (held.isUpgraded) this.#unadopted.set(keyOf(held.projectId, held.request.id), held);
    }
    kernel.subscribe((event) => {
      if (event.type === "audit" && event.entry.kind === "policy") void this.#reviewAll();
    });
  }

  /** Oldest first. */
  pending(project?: Project): ApprovalRequest[] {
    return this.#index
      .all(project?.id)
      .filter((held) => isLive(held, "pending"))
      .map((held) => held.request)
      .sort((a, b) => a.createdAt - b.createdAt);
  }

  /** Ids count within a project, so several waiting requests can have the same. */
  pendingWithId(id: number): ApprovalRequest[] {
    return this.#index.withId(id).flatMap((held) => (isLive(held, "pending") ? held.request : []));
  }

  /** Whether a caller is holding still for this request's answer. */
  isAwaited(project: Project, id: number): boolean {
    return this.#waiters.has(keyOf(project.id, id));
  }

  request(project: Project, id: number): ApprovalRequest | undefined {
    return this.#index.get(project.id, id)?.request;
  }

  /** The kernel's record where it has one, else the ledger's row. */
  find(project: Project, id: number): Approval | ApprovalRequest {
    const found = this.request(project, id) ?? project.openLedgers().approvals.find(id);
    if (!found) throw new VantaError("missing", `there is no approval ${id} in ${project.root}`);
    return found;
  }

  /** The given rows as the kernel knows them, whatever was done to the file, and any that were taken out of it. */
  overlay(project: Project, rows: Approval[]): Approval[] {
    const own = this.#index.all(project.id).map((held) => rowOf(held.request));
    return [...new Map([...rows, ...own].map((row) => [row.id, row])).values()].sort((a, b) => a.id - b.id);
  }

  /** Gives an action's fingerprint to the records that release 0.1.0 kept of it. One that asked too little expires. */
  adopt(project: Project, reading: Reading, fingerprint: string): void {
    for (const [key, { projectId, request }] of this.#unadopted) {
      const held = this.#index.get(projectId, request.id);
      if (held?.fingerprint) {
        if (projectId !== project.id || !isSameCall(held, reading)) continue;
        if (held.request.status === "denied" || wasAllAsked(held, reading)) this.#keep({ ...held, fingerprint });
        else this.#expire([held]);
      }
      this.#unadopted.delete(key);
    }
  }

  /** The request that waits for this very action, which is queued if there is none. */
  ask(project: Project, question: Question, fingerprint: string, lifetime: number): ApprovalRequest {
    // A yes may have come since the gate looked for one. It is then found at the gate's next look.
    const waiting = this.#matching(fingerprint, "pending") ?? this.#matching(fingerprint, "approved");
    if (!waiting) return this.#add(project, question, fingerprint, lifetime);
    if (!waiting.request.isDetailLost) return waiting.request;
    const { text, detail, verdict } = question;
    return this.#keep({ ...waiting, request: { ...waiting.request, text, detail, verdict, isDetailLost: false } });
  }

  #add(project: Project, question: Question, fingerprint: string, lifetime: number): ApprovalRequest {
    if (this.#index.pendingCount >= MAX_PENDING) this.expireOverdue();
    if (this.#index.pendingCount >= MAX_PENDING) {
      throw new VantaError("unavailable", `${MAX_PENDING} requests are already waiting; answer some first`);
    }
    const { text, reason } = masked(question);
    // A row can be taken out of the ledger by hand, and its id must still not be given again.
    const floor = this.#index.highestId(project.id);
    const { id } = project.openLedgers().approvals.add(text, question.risk, reason, floor);
    const now = Date.now();
    const request: ApprovalRequest = {
      id,
      ...question,
      needs_human: true,
      status: "pending",
      project: project.root,
      createdAt: now,
      expiresAt: now + lifetime,
    };
    return this.#keep({ projectId: project.id, request, fingerprint, lifetime });
  }

  /** With `once`, an approval covers nothing more in its session. */
  answer(
    project: Project,
    id: number,
    status: "approved" | "denied",
    by: string,
    note?: string,
    once?: boolean,
  ): Approval {
    const held = this.#index.get(project.id, id);
    if (once && held?.request.layer === "sandbox") {
      throw new VantaError("conflict", `approval ${id} opens the sandbox, which holds for the session and not once`);
    }
    if (held && held.request.expiresAt <= Date.now()) this.#expire([held]);
    else if (held && status === "approved") this.#refuseIfForbidden(project, held);
    const before = this.find(project, id);
    if (before.status !== "pending") throw new VantaError("conflict", `approval ${id} is already ${before.status}`);

    const answer = { by, at: Date.now(), note, once };
    project.log(endEventOf({ ...before, status, answer }));
    const { approvals } = project.openLedgers();
    const isRowLate = held !== undefined && approvals.isLong;
    if (!isRowLate) approvals.recent.replace(ledgerRowOf({ ...before, status }));
    // A row that the kernel never queued can be closed, but that releases nothing.
    if (!held) return { ...before, status };

    // The latest answer about an action is the one that its retry hears.
    const denial = this.#matching(held.fingerprint ?? "", "denied");
    if (denial) this.#keep({ ...denial, fingerprint: undefined });
    const request = { ...held.request, status, answer, expiresAt: answer.at + held.lifetime };
    // After an "Always" the rule lets it through. An approval would stay unused, for another session to take.
    const isRuled = status === "approved" && this.#policyAnswerTo(project, held)?.status === "approved";
    const answered = { ...held, request, isRowLate, fingerprint: isRuled ? undefined : held.fingerprint };
    this.#keep(answered);
    if (isRowLate) this.#unwritten.push(answered);
    this.#kernel.permissions.learn(project, request);
    return rowOf(request);
  }

  /** Ends a request whose caller has gone. Nobody has judged it, so nothing is learned from it. */
  withdraw(project: Project, id: number): Approval {
    const held = this.#index.get(project.id, id);
    if (held?.request.status === "pending") this.#expire([held]);
    return rowOf(this.find(project, id));
  }

  /** Uses up an approval of this very action, if there is one. */
  takeGrant(project: Project, fingerprint: string): ApprovalRequest | undefined {
    const held = this.#matching(fingerprint, "approved");
    if (held?.projectId !== project.id) return undefined;
    const request = this.#keep({ ...held, fingerprint: undefined });
    return held.isUpgraded && request.answer ? { ...request, answer: { ...request.answer, once: true } } : request;
  }

  /** A denial of this very action that the session has not heard, as it was given after the session's wait had ended. */
  takeDenial(project: Project, fingerprint: string, session?: string): ApprovalRequest | undefined {
    const held = this.#matching(fingerprint, "denied");
    if (held?.projectId !== project.id || (session !== undefined && held.heardBy?.includes(session))) return undefined;
    this.#markHeard(project, held.request.id, session);
    return held.request;
  }

  /** Resolves when the request is answered or expires, when `ms` have passed, or when the caller has gone. */
  async wait(
    project: Project,
    id: number,
    ms: number,
    gone?: AbortSignal,
    session?: string,
  ): Promise<Approval | ApprovalRequest> {
    const found = this.find(project, id);
    if (ms <= 0 || gone?.aborted) return found;
    const latest = (found.status === "pending" && (await this.#endOf(keyOf(project.id, id), ms, gone))) || found;
    if (latest.status === "denied") this.#markHeard(project, id, session);
    return latest;
  }

  /** The queue's upkeep, which the kernel does every second. Of very many requests, all but the first expire later. */
  expireOverdue(): void {
    this.#writeLateRows();
    void this.#inBatches(this.#index.takeOverdue(Date.now()), (batch) => this.#expire(batch));
  }

  expireAll(project: Project): void {
    this.#writeLateRows();
    this.#expire(this.#index.all(project.id));
  }

  #matching(fingerprint: string, status: Approval["status"]): Held | undefined {
    return this.#index.withFingerprint(fingerprint).find((held) => isLive(held, status));
  }

  #endOf(key: string, ms: number, gone?: AbortSignal): Promise<ApprovalRequest | undefined> {
    const waiters = this.#waiters.get(key) ?? new Set();
    return new Promise((resolve) => {
      const finish = (ended?: ApprovalRequest): void => {
        clearTimeout(timer);
        gone?.removeEventListener("abort", giveUp);
        if (waiters.delete(finish) && waiters.size === 0) this.#waiters.delete(key);
        resolve(ended);
      };
      const giveUp = (): void => finish();
      const timer = setTimeout(giveUp, Math.min(ms, 2 ** 31 - 1));
      gone?.addEventListener("abort", giveUp);
      this.#waiters.set(key, waiters.add(finish));
    });
  }

  /** Another session that tries the same action hears the denial too, but must not use it up for the one that asked. */
  #markHeard(project: Project, id: number, session?: string): void {
    const held = this.#index.get(project.id, id);
    if (!held?.fingerprint) return;
    const asker = held.request.session;
    const isOther = session !== undefined && asker !== undefined && session !== asker;
    this.#keep(
      isOther ? { ...held, heardBy: [...(held.heardBy ?? []), session] } : { ...held, fingerprint: undefined },
    );
  }

  /** An approval cannot lift a refusal, and so must not be reported as given. */
  #refuseIfForbidden(project: Project, held: Held): void {
    const [answered] = this.#review([held], "denied");
    if (!answered) return;
    const cause = answered.answer?.note;
    throw new VantaError("conflict", `approval ${answered.id} in ${project.root} cannot be given any more: ${cause}`);
  }

  async #reviewAll(): Promise<void> {
    if (this.#isReviewDue) return;
    this.#isReviewDue = true;
    // A change of the policy is logged before it is saved.
    await nextTurn();
    this.#isReviewDue = false;
    await this.#inBatches(this.#index.all(), (batch) => this.#review(batch));
  }

  #policyAnswerTo(project: Project, { request }: Held): ApprovalRequest | undefined {
    const policy = this.#kernel.permissions.policy({ project, root: request.root });
    const session = request.sessionKey === undefined ? undefined : this.#kernel.sessions.byKey(request.sessionKey);
    return answeredByPolicy(session?.withOwnRules(policy) ?? policy, request);
  }

  /** Ends those of one project's requests that the policy now answers. That grants nothing: the gate judges afresh. */
  #review(records: Held[], only?: Approval["status"]): ApprovalRequest[] {
    const waiting = records.filter((held) => isLive(held, "pending"));
    const project = waiting[0] && this.#kernel.projects.byId(waiting[0].projectId);
    if (!project) return [];
    const ended = waiting.flatMap((held) => {
      const request = this.#policyAnswerTo(project, held);
      return request && (!only || request.status === only) ? { ...held, request, fingerprint: undefined } : [];
    });
    const requests = ended.map((held) => held.request);
    this.#record(project, requests);
    for (const held of ended) {
      this.#index.set(held);
      this.#announce(held);
      this.#files.remove(held);
    }
    return requests;
  }

  /** Takes records of one project out of the queue. Those that were still waiting have expired. */
  #expire(records: Held[]): void {
    const [first] = records;
    if (!first) return;
    const expired = records.flatMap((held) =>
      held.request.status === "pending" ? { ...held, request: { ...held.request, status: "expired" as const } } : [],
    );
    for (const { projectId, request } of records) this.#index.delete(projectId, request.id);
    try {
      const project = this.#kernel.projects.byId(first.projectId);
      const requests = expired.map((held) => held.request);
      if (project) this.#record(project, requests);
      for (const held of records) this.#files.remove(held);
    } catch (error) {
      // Their files stay, so the next kernel tries again.
      console.error(`${expired.length} approvals of ${first.request.project} expired unlogged: ${messageOf(error)}`);
    }
    for (const held of expired) this.#announce(held);
  }

  /** Each batch is of one project, and holds its records as they are by then. The first is done before this returns. */
  async #inBatches(records: Held[], work: (batch: Held[]) => void): Promise<void> {
    for (const [projectId, own] of byProject(records)) {
      for (let start = 0; start < own.length; start += BATCH) {
        try {
          work(own.slice(start, start + BATCH).flatMap(({ request }) => this.#index.get(projectId, request.id) ?? []));
        } catch (error) {
          console.error(`some requests of ${own[0]?.request.project} were left waiting: ${messageOf(error)}`);
        }
        await nextTurn();
      }
    }
  }

  #record(project: Project, ended: ApprovalRequest[]): void {
    if (ended.length === 0) return;
    project.log(...ended.map(endEventOf));
    project.openLedgers().approvals.recent.replaceAll(ended.map(ledgerRowOf));
  }

  #writeLateRows(): void {
    for (const [projectId, records] of byProject(this.#unwritten.splice(0))) {
      try {
        const rows = records.map((held) => ledgerRowOf(held.request));
        this.#kernel.projects.byId(projectId)?.openLedgers().approvals.recent.replaceAll(rows);
      } catch (error) {
        console.error(`approvals.tsv of ${records[0]?.request.project} lacks some answers: ${messageOf(error)}`);
      }
    }
  }

  #keep(held: Held): ApprovalRequest {
    this.#files.save(held);
    const isChanged = this.#index.get(held.projectId, held.request.id)?.request !== held.request;
    this.#index.set(held);
    if (isChanged) this.#announce(held);
    return held.request;
  }

  #announce({ projectId, request }: Held): void {
    this.#kernel.publish({ type: "approval", project: request.project, approval: request });
    if (request.status === "pending") return;
    for (const finish of this.#waiters.get(keyOf(projectId, request.id)) ?? []) finish(request);
  }
}

function byProject(records: Held[]): Map<string, Held[]> {
  const groups = new Map<string, Held[]>();
  for (const held of records) {
    const group = groups.get(held.projectId) ?? [];
    group.push(held);
    groups.set(held.projectId, group);
  }
  return groups;
}
