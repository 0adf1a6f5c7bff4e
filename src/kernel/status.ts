import { messageOf } from "../platform/errors.ts";
import type { Pauses } from "./pauses.ts";
import type { Checkout, Project } from "./project.ts";
import type { Status } from "./protocol.ts";
import type { Queue } from "./queue.ts";

export interface StatusParts {
  version: string;
  url: string;
  servedFrom?: Checkout;
  pauses: Pick<Pauses, "standing">;
  queue: Pick<Queue, "pending" | "overlay">;
}

export function statusOf(kernel: StatusParts, project?: Project): Status {
  const { version, url, servedFrom, queue } = kernel;
  const status: Status = {
    status: "ready",
    root: project?.root ?? null,
    counts: { pending_approvals: queue.pending(project).length },
    version,
    pid: process.pid,
    url,
    foreground: servedFrom !== undefined,
  };
  if (!project) return status;
  const pauses = kernel.pauses.standing.pauses.filter(({ projectId = project.id }) => projectId === project.id);
  if (pauses.length > 0) status.pauses = pauses;
  try {
    const { approvals, goals, loops, audit } = project.openLedgers();
    const listed = loops.list();
    const count = (rows: { status: string }[], wanted: string): number =>
      rows.filter((row) => row.status === wanted).length;
    const counts = {
      pending_approvals: count(queue.overlay(project, approvals.recent.rows()), "pending"),
      active_goals: count(goals.rows(), "active"),
      active_loops: count(listed.loops, "active"),
      events: audit.count,
    };
    return { ...status, counts, problems: [...approvals.recent.problems(), ...goals.problems(), ...listed.problems] };
  } catch (error) {
    // The kernel is still healthy when one project's files are not.
    return { ...status, problems: [messageOf(error)] };
  }
}
