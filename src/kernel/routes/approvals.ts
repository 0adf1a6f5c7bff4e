import * as v from "valibot";
import { judgedPath } from "../../core/judged-path.ts";
import { APPROVAL_STATUSES, type Approval } from "../../ledgers/approvals.ts";
import { VantaError } from "../../platform/errors.ts";
import { projectIdOf } from "../../platform/project-state.ts";
import type { ShownFile } from "../cockpit/protocol.ts";
import { showFile } from "../cockpit/shown-files.ts";
import type { Project } from "../project.ts";
import type { ApprovalRequest } from "../protocol.ts";
import type { Queue } from "../queue.ts";
import { type ApiRequest, checked, numericId, type Route } from "../route.ts";
import { askerOf, type SummaryParts } from "../story/summaries.ts";

interface Parts extends SummaryParts {
  queue: Queue;
}

const answerSchema = v.object({
  id: v.union([v.number(), v.string()]),
  decision: v.picklist(["approve", "deny"]),
  note: v.optional(v.string()),
  once: v.optional(v.boolean()),
});

function list({ kernel, project, query }: ApiRequest<Parts>): Approval[] {
  const status = checked(v.nullable(v.picklist(APPROVAL_STATUSES)), query.get("status"));
  const { approvals } = project.openLedgers();
  const rows = kernel.queue.overlay(project, status === "pending" ? approvals.recent.rows() : approvals.all());
  return rows.filter((row) => status === null || row.status === status);
}

function pending(call: ApiRequest<Parts>): ApprovalRequest[] {
  const { kernel } = call;
  const projects = new Map<string, Project>();
  return kernel.queue.pending(call.namesProject ? call.project : undefined).map((request) => {
    const project = projects.get(request.project) ?? kernel.projects.byId(projectIdOf(request.project));
    if (project) projects.set(request.project, project);
    return { ...request, asker: project && askerOf(kernel, project, request) };
  });
}

/** `?wait=MS` holds the answer back while the request is pending; a bare `?wait` holds it until it expires. */
function show(call: ApiRequest<Parts>): Promise<Approval> {
  const wait = call.query.get("wait") ?? "0";
  const ms =
    wait === "" || wait === "true" ? Number.POSITIVE_INFINITY : Number(checked(v.pipe(v.string(), v.digits()), wait));
  return call.kernel.queue.wait(call.project, numericId(call.params[0]), ms, call.gone());
}

/** What a write would replace. */
function fileToWrite({ kernel, project, params }: ApiRequest<Parts>): ShownFile {
  const request = kernel.queue.request(project, numericId(params[0]));
  if (request?.tool !== "write_file") throw new VantaError("missing", `approval ${params[0]} is not a write`);
  return showFile(judgedPath(request.verdict, "write"));
}

function refuseAmbiguous(id: number, root: string, waiting: ApprovalRequest[]): void {
  const other = waiting.find(({ project }) => project !== root);
  if (!other) return;
  throw new VantaError("conflict", `a request ${id} waits in ${other.project}; name the project with ?root=PATH`);
}

function answer(
  call: ApiRequest<Parts>,
  id: string | undefined,
  decision: "approve" | "deny",
  note = "",
  once?: boolean,
): Approval {
  const status = decision === "approve" ? "approved" : "denied";
  if (!call.namesProject)
    refuseAmbiguous(numericId(id), call.project.root, call.kernel.queue.pendingWithId(numericId(id)));
  return call.kernel.queue.answer(call.project, numericId(id), status, call.by, note.trim() || undefined, once);
}

export const approvalRoutes: Route<Parts>[] = [
  { method: "GET", path: "/api/approvals", access: "project", handle: list },
  {
    method: "GET",
    path: "/api/approvals/pending",
    access: "project",
    handle: pending,
  },
  { method: "GET", path: "/api/approvals/:id", access: "project", handle: show },
  // The operator's only: a project's token could otherwise read any file, by asking to write it.
  { method: "GET", path: "/api/approvals/:id/file", access: "operator", handle: fileToWrite },
  {
    method: "POST",
    path: "/api/approvals",
    access: "operator",
    handle(call) {
      const { id, decision, note, once } = call.json(answerSchema);
      return answer(call, String(id), decision, note, once);
    },
  },
  {
    method: "POST",
    path: "/api/approvals/withdraw/:id",
    access: "operator",
    handle: ({ kernel, project, params }) => kernel.queue.withdraw(project, numericId(params[0])),
  },
  ...(["approve", "deny"] as const).map(
    (decision): Route<Parts> => ({
      method: "POST",
      path: `/api/approvals/${decision}/:id`,
      access: "operator",
      handle: (call) => answer(call, call.params[0], decision, call.body),
    }),
  ),
];
