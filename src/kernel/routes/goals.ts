import type { Goal } from "../../ledgers/goals.ts";
import { VantaError } from "../../platform/errors.ts";
import { redact } from "../../secrets/redact.ts";
import { type ApiRequest, numericId, type Route } from "../route.ts";
import { authorOf } from "./author.ts";

function add(call: ApiRequest): Goal {
  const { project } = call;
  const text = redact(call.text("goal"));
  const goal = project.openLedgers().goals.add((id) => ({ id, text, status: "active" }));
  project.log({ kind: "goal", event: `added goal ${goal.id}: ${text}`, by: authorOf(call) });
  return goal;
}

function goalOf({ project, params }: ApiRequest): Goal {
  const goal = project.openLedgers().goals.find(numericId(params[0]));
  if (!goal) throw new VantaError("missing", `there is no goal ${params[0]} in ${project.root}`);
  return goal;
}

function change(call: ApiRequest, verb: string, fields: Partial<Goal>): Goal {
  const before = goalOf(call);
  const goal = { ...before, ...fields };
  if (goal.text === before.text && goal.status === before.status) return goal;
  call.project.log({ kind: "goal", event: `${verb} goal ${goal.id}: ${goal.text}`, by: authorOf(call) });
  return call.project.openLedgers().goals.replace(goal);
}

function remove(call: ApiRequest): Goal {
  const goal = goalOf(call);
  call.project.log({ kind: "goal", event: `removed goal ${goal.id}: ${goal.text}`, by: authorOf(call) });
  call.project.openLedgers().goals.remove(goal.id);
  return goal;
}

const goalRoute = (verb: string, handle: (call: ApiRequest) => Goal): Route<unknown> => ({
  method: "POST",
  path: `/api/goals/${verb}/:id`,
  access: "project",
  handle,
});

export const goalRoutes: Route<unknown>[] = [
  { method: "GET", path: "/api/goals", access: "project", handle: ({ project }) => project.openLedgers().goals.rows() },
  { method: "POST", path: "/api/goals", access: "project", movesIn: true, handle: add },
  { method: "POST", path: "/api/goals/add", access: "project", movesIn: true, handle: add },
  goalRoute("complete", (call) => change(call, "completed", { status: "done" })),
  goalRoute("reopen", (call) => change(call, "reopened", { status: "active" })),
  goalRoute("edit", (call) => change(call, "reworded", { text: redact(call.text("goal")) })),
  goalRoute("remove", remove),
];
