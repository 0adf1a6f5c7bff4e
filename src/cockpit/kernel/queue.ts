// The requests on the page, oldest first. A new one goes to the end, so that it moves no other.
import type { ApprovalRequest } from "../../kernel/protocol.ts";
import { Store } from "../store.ts";

/** One that was answered or has expired keeps its place for a while, for the same reason. */
export interface Queued extends ApprovalRequest {
  key: string;
  /** Rises along the list, and so still tells where a request stood after it has left. */
  order: number;
  settledAt?: number;
}

export const queue = new Store<Queued[]>([]);
export const newlyQueued = new Store<Queued[]>([]);

let lastOrder = 0;

const keyOf = ({ project, id, createdAt }: ApprovalRequest): string => `${id} ${createdAt} ${project}`;

export const isWaiting = (request: Queued): boolean => request.settledAt === undefined;

/** Gives those that are new and still wait. Any number of changes cost one pass over the list. */
function merge(known: Queued[], changed: ApprovalRequest[]): Queued[] {
  const byKey = new Map(known.map((request) => [request.key, request]));
  const firstNew = lastOrder + 1;
  for (const request of changed) {
    const key = keyOf(request);
    const isPending = request.status === "pending";
    const order = byKey.get(key)?.order ?? (isPending ? ++lastOrder : undefined);
    if (order !== undefined) byKey.set(key, { ...request, key, order, settledAt: isPending ? undefined : Date.now() });
  }
  queue.value = [...byKey.values()];
  return queue.value.filter((request) => request.order >= firstNew && isWaiting(request));
}

export function hearOf(changed: ApprovalRequest[]): void {
  if (changed.length > 0) newlyQueued.value = merge(queue.value, changed);
}

/** After a gap in the stream. What is no longer waiting was settled unseen. */
export function replaceQueue(waiting: ApprovalRequest[]): void {
  merge(
    queue.value.map((request) => ({ ...request, settledAt: request.settledAt ?? Date.now() })),
    waiting,
  );
}

export function dropFromQueue(shouldGo: (request: Queued) => boolean): void {
  if (queue.value.some(shouldGo)) queue.value = queue.value.filter((request) => !shouldGo(request));
}
