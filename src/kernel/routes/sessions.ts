import * as v from "valibot";
import type { Project } from "../project.ts";
import { type ApiRequest, checked, numericId, type Route } from "../route.ts";
import type { Asker, SessionPage, SessionSummary, Story } from "../story/protocol.ts";
import { type StoryParts, storyOf } from "../story/story.ts";
import { askerOf, type FoundSession, findSession, listSessions, summaryOf } from "../story/summaries.ts";

const whole = v.pipe(v.string(), v.digits("must be a whole number"), v.transform(Number));
const listSchema = v.object({ since: v.optional(whole, "0"), limit: v.optional(whole, "100") });
const showSchema = v.object({ id: v.pipe(v.string(), v.minLength(1)) });

const projectsOf = (request: ApiRequest<StoryParts>): Project[] =>
  request.namesProject ? [request.project] : request.kernel.projects.all();

function list(request: ApiRequest<StoryParts>): SessionPage {
  const { since, limit } = checked(listSchema, Object.fromEntries(request.query));
  return listSessions(request.kernel, projectsOf(request), since * 1000, limit);
}

function named(request: ApiRequest<StoryParts>): FoundSession {
  const { id } = checked(showSchema, Object.fromEntries(request.query));
  return findSession(request.kernel, projectsOf(request), id);
}

const find = (request: ApiRequest<StoryParts>): SessionSummary => summaryOf(request.kernel, named(request));
const show = (request: ApiRequest<StoryParts>): Promise<Story> => storyOf(request.kernel, named(request));

function asker({ kernel, project, params }: ApiRequest<StoryParts>): { asker?: Asker } {
  const request = kernel.queue.request(project, numericId(params[0]));
  return { asker: request && askerOf(kernel, project, request) };
}

export const sessionRoutes: Route<StoryParts>[] = [
  { method: "GET", path: "/api/sessions", access: "operator", handle: list },
  { method: "GET", path: "/api/sessions/find", access: "operator", handle: find },
  { method: "GET", path: "/api/sessions/story", access: "operator", handle: show },
  { method: "GET", path: "/api/approvals/:id/asker", access: "operator", handle: asker },
];
