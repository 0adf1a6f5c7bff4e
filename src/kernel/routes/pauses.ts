import * as v from "valibot";
import { messageOf, VantaError } from "../../platform/errors.ts";
import type { Pauses } from "../pauses.ts";
import type { Project } from "../project.ts";
import type { Projects } from "../projects.ts";
import type { PauseScope, Standing } from "../protocol.ts";
import type { ApiRequest, Route } from "../route.ts";
import type { SessionIndex } from "../story/session-index.ts";
import { findSession } from "../story/summaries.ts";

interface Parts {
  pauses: Pauses;
  projects: Pick<Projects, "all">;
  sessionIndex: SessionIndex;
}

const scopeSchema = v.strictObject({
  /** The project of `?root=`. */
  project: v.optional(v.boolean()),
  session: v.optional(v.pipe(v.string(), v.minLength(1))),
  note: v.optional(v.pipe(v.string(), v.maxLength(500))),
});

/** What the request is about, in words, and the projects whose logs are to say so. */
function scopeOf(request: ApiRequest<Parts>): { scope: PauseScope; who: string; logs: () => Project[] } {
  const { projects } = request.kernel;
  const { project: isProject, session: name } = request.json(scopeSchema);
  if (name !== undefined) {
    const { project, record } = findSession(request.kernel, projects.all(), name);
    return { scope: { session: record.id }, who: `the session ${record.id}`, logs: () => [project] };
  }
  if (!isProject) return { scope: {}, who: "all agents", logs: () => projects.all() };
  const { project } = request;
  return {
    scope: { projectId: project.id, project: project.root },
    who: "the project's agents",
    logs: () => [project],
  };
}

/** One project's broken log must not keep the operator from stopping or freeing the others. */
function logIn(projects: Project[], event: string, by: string): void {
  for (const project of projects) {
    try {
      project.log({ kind: "policy", event, by });
    } catch (error) {
      console.error(`"${event}" could not be logged in ${project.root}: ${messageOf(error)}`);
    }
  }
}

function pause(request: ApiRequest<Parts>): Standing {
  const { scope, who, logs } = scopeOf(request);
  const { pauses } = request.kernel;
  pauses.pause(scope, request.json(scopeSchema).note);
  logIn(logs(), `paused ${who}`, request.by);
  return pauses.standing;
}

function resume(request: ApiRequest<Parts>): Standing {
  const { scope, who, logs } = scopeOf(request);
  const { pauses } = request.kernel;
  if (pauses.resume(scope).length === 0) {
    const others = pauses.standing.pauses.length > 0 ? "; other pauses hold, which vanta resume alone ends" : "";
    throw new VantaError("conflict", `there is no pause of ${who}${others}`);
  }
  logIn(logs(), `resumed ${who}`, request.by);
  return pauses.standing;
}

function setAway(request: ApiRequest<Parts>): Standing {
  const { pauses } = request.kernel;
  pauses.setAway(request.json(v.strictObject({ away: v.boolean() })).away);
  return pauses.standing;
}

export const pauseRoutes: Route<Parts>[] = [
  { method: "GET", path: "/api/pause", access: "operator", handle: ({ kernel }) => kernel.pauses.standing },
  { method: "POST", path: "/api/pause", access: "operator", handle: pause },
  { method: "POST", path: "/api/resume", access: "operator", handle: resume },
  { method: "POST", path: "/api/away", access: "operator", handle: setAway },
];
