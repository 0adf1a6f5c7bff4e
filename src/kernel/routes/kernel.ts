import * as v from "valibot";
import { withoutSecrets } from "../../secrets/redact.ts";
import { type DoctorParts, examine } from "../doctor.ts";
import type { Projects } from "../projects.ts";
import type { ProjectInfo, Status, StreamEvent } from "../protocol.ts";
import type { ApiRequest, Route } from "../route.ts";
import { statusOf } from "../status.ts";

export interface ProjectIdentity {
  root: string;
  maybe_moved_from: string | null;
}

interface Parts extends DoctorParts {
  projects: Pick<Projects, "all" | "settle">;
  subscribe(listener: (event: StreamEvent) => void): () => void;
}

/** A reader that falls this far behind is dropped; it can reconnect. */
const STREAM_BACKLOG = 4 * 2 ** 20;

function status(call: ApiRequest<Parts>): Status {
  const { kernel, caller } = call;
  if (caller && caller.role !== "hook" && call.namesProject) return statusOf(kernel, call.project);
  return { ...statusOf(kernel, kernel.servedFrom?.project), problems: undefined };
}

/** Server-sent events. A project's token hears only of that project. */
function stream(call: ApiRequest<Parts>): void {
  const { kernel, response } = call;
  const only = call.namesProject ? call.project.root : undefined;
  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" }).write(": ready\n\n");
  const unsubscribe = kernel.subscribe((event) => {
    if (only !== undefined && event.project !== only) return;
    if (response.writableLength > STREAM_BACKLOG) response.destroy();
    else response.write(`data: ${JSON.stringify(event, event.type === "approval" ? withoutSecrets : undefined)}\n\n`);
  });
  response.on("close", unsubscribe);
}

function openProject({ project }: ApiRequest): ProjectInfo {
  return { root: project.root, state_dir: project.dataDir, token_file: project.ensureToken() };
}

const identityOf = ({ project }: ApiRequest): ProjectIdentity => ({
  root: project.root,
  maybe_moved_from: project.maybeMovedFrom ?? null,
});

function settleIdentity(call: ApiRequest<Parts>): ProjectIdentity {
  const { same, from } = call.json(v.object({ same: v.boolean(), from: v.optional(v.string()) }));
  call.kernel.projects.settle(call.project, same, call.by, from);
  return identityOf(call);
}

export const kernelRoutes: Route<Parts>[] = [
  { method: "GET", path: "/api/status", access: "open", handle: status },
  { method: "GET", path: "/api/events", access: "project", handle: stream },
  { method: "GET", path: "/api/doctor", access: "operator", handle: (call) => examine(call.kernel, call.checkout) },
  {
    method: "GET",
    path: "/api/projects",
    access: "operator",
    handle: ({ kernel }) => kernel.projects.all().map((project) => project.root),
  },
  { method: "POST", path: "/api/projects", access: "operator", movesIn: true, handle: openProject },
  { method: "GET", path: "/api/projects/identity", access: "operator", handle: identityOf },
  { method: "POST", path: "/api/projects/identity", access: "operator", handle: settleIdentity },
];
