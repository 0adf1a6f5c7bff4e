import type { Goal } from "../../ledgers/goals.ts";
import { VantaError } from "../../platform/errors.ts";
import { type ApiRequest, numericId, type Route } from "../route.ts";

function add(call: ApiRequest): Goal {
  const { project, by } = call;
  const text = call.text("goal");
  const goal = project.openLedgers().goals.add((id) => ({ id, text, status: "active" }));
  project.log({ kind: "goal", event: `added goal ${goal.id}: ${text}`, by });
  return goal;
}

function complete({ project, params, by }: ApiRequest): Goal {
  const { goals } = project.openLedgers();
  const goal = goals.find(numericId(params[0]));
  if (!goal) throw new VantaError("missing", `there is no goal ${params[0]} in ${project.root}`);
  if (goal.status === "done") return goal;
  project.log({ kind: "goal", event: `completed goal ${goal.id}: ${goal.text}`, by });
  return goals.replace({ ...goal, status: "done" });
}

export const goalRoutes: Route<unknown>[] = [
  { method: "GET", path: "/api/goals", access: "project", handle: ({ project }) => project.openLedgers().goals.rows() },
  { method: "POST", path: "/api/goals", access: "project", movesIn: true, handle: add },
  { method: "POST", path: "/api/goals/add", access: "project", movesIn: true, handle: add },
  { method: "POST", path: "/api/goals/complete/:id", access: "project", handle: complete },
];
