import type { Held } from "./request-files.ts";

/** The queue's records in memory, found by id or by fingerprint without a search. */
export class QueueIndex {
  readonly #byProject = new Map<string, { records: Map<number, Held>; highestId: number }>();
  readonly #byFingerprint = new Map<string, Set<Held>>();
  #pendingCount = 0;
  /** No record expires before this. */
  #nextExpiry = Infinity;

  get pendingCount(): number {
    return this.#pendingCount;
  }

  get(projectId: string, id: number): Held | undefined {
    return this.#byProject.get(projectId)?.records.get(id);
  }

  highestId(projectId: string): number {
    return this.#byProject.get(projectId)?.highestId ?? 0;
  }

  /** The record with this id in each project that has one. */
  withId(id: number): Held[] {
    return [...this.#byProject.values()].flatMap(({ records }) => records.get(id) ?? []);
  }

  withFingerprint(fingerprint: string): Held[] {
    return [...(this.#byFingerprint.get(fingerprint) ?? [])];
  }

  /** Of one project, or of all. */
  all(projectId?: string): Held[] {
    const projects = projectId === undefined ? [...this.#byProject.values()] : [this.#byProject.get(projectId)];
    return projects.flatMap((project) => [...(project?.records.values() ?? [])]);
  }

  /** Adds a record, in place of any with its id. */
  set(held: Held): void {
    const { projectId, request, fingerprint } = held;
    this.delete(projectId, request.id);
    const { records = new Map(), highestId = 0 } = this.#byProject.get(projectId) ?? {};
    this.#byProject.set(projectId, {
      records: records.set(request.id, held),
      highestId: Math.max(highestId, request.id),
    });
    if (fingerprint)
      this.#byFingerprint.set(fingerprint, (this.#byFingerprint.get(fingerprint) ?? new Set()).add(held));
    if (request.status === "pending") this.#pendingCount++;
    this.#nextExpiry = Math.min(this.#nextExpiry, request.expiresAt);
  }

  delete(projectId: string, id: number): void {
    const held = this.get(projectId, id);
    if (!held) return;
    const records = this.#byProject.get(projectId)?.records;
    if (records?.delete(id) && records.size === 0) this.#byProject.delete(projectId);
    const { fingerprint = "", request } = held;
    const same = this.#byFingerprint.get(fingerprint);
    if (same?.delete(held) && same.size === 0) this.#byFingerprint.delete(fingerprint);
    if (request.status === "pending") this.#pendingCount--;
  }

  /** The records whose time is up, for the caller to delete. It costs nothing until there may be one. */
  takeOverdue(now: number): Held[] {
    if (now < this.#nextExpiry) return [];
    const overdue: Held[] = [];
    this.#nextExpiry = Infinity;
    for (const held of this.all()) {
      if (held.request.expiresAt <= now) overdue.push(held);
      else this.#nextExpiry = Math.min(this.#nextExpiry, held.request.expiresAt);
    }
    return overdue;
  }
}
