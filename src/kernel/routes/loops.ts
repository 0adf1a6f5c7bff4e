import * as v from "valibot";
import { LOOP_AGENTS, type LoopPlan, type LoopStatus, type LoopSummary } from "../../ledgers/loops.ts";
import { VantaError } from "../../platform/errors.ts";
import { redactedStart } from "../../secrets/redact.ts";
import { secretsOf } from "../../secrets/secrets.ts";
import type { Pauses } from "../pauses.ts";
import type { ApiRequest, Route } from "../route.ts";
import type { Access } from "../tokens.ts";

const filled = v.pipe(v.string(), v.trim(), v.nonEmpty("it is blank"));
const positive = v.pipe(v.number(), v.integer(), v.minValue(1));
/** It quotes commands and their output, and is written into the project's folder. */
const masked = v.pipe(
  v.string(),
  v.transform((text) => redactedStart(text, 1000)),
);

const triggerSchema = v.variant("kind", [
  v.object({ kind: v.literal("manual") }),
  v.object({ kind: v.literal("cron"), expr: filled }),
  v.object({ kind: v.literal("heartbeat"), everyTicks: positive }),
]);

interface Parts {
  home: string;
  pauses: Pick<Pauses, "holding">;
}

const statusRoute = (verb: string, status: LoopStatus, access: Access): Route<unknown> => ({
  method: "POST",
  path: `/api/loops/${verb}/:id`,
  access,
  handle({ project, params: [id = ""], by }) {
    project.openLedgers().loops.setStatus(id, status);
    project.log({ kind: "loop", event: `loop ${id} is ${status}`, by });
    return { id, status };
  },
});

function clear({ project, params: [id = "", escalation = ""], by }: ApiRequest): { cleared: string; resumed: boolean } {
  const { resumed } = project.openLedgers().loops.clear(id, escalation);
  project.log({ kind: "loop", event: `cleared ${escalation} of loop ${id}${resumed ? ", which resumes" : ""}`, by });
  return { cleared: escalation, resumed };
}

function add(call: ApiRequest<Parts>): LoopSummary {
  const schema = v.object({
    id: v.optional(v.string()),
    goal: filled,
    check: filled,
    maxIterations: v.optional(positive),
    agent: v.optional(v.picklist(LOOP_AGENTS)),
    trigger: v.optional(triggerSchema),
  });
  const wanted = call.json(schema);
  // A check must be stored as it is to be run, so it cannot be masked.
  if (
    secretsOf({ root: call.checkout.root, home: call.kernel.home }).find(`${wanted.goal} ${wanted.check}`).length > 0
  ) {
    throw new VantaError("invalid", "that loop holds a secret, and loops are kept as plain text; use a variable");
  }
  const loop = call.project.openLedgers().loops.add(wanted);
  call.project.log({ kind: "loop", event: `added loop ${loop.id}: ${loop.goal}`, by: call.by });
  return loop;
}

function wait(call: ApiRequest): LoopSummary {
  const [id = ""] = call.params;
  const { pid, until } = call.json(v.object({ pid: positive, until: v.pipe(v.string(), v.isoTimestamp()) }));
  call.project.openLedgers().loops.wait(id, pid, until);
  return call.project.openLedgers().loops.summary(id);
}

/** Whether `vanta pause` holds the project, or one of the sessions that a run has had. */
function isHeld(call: ApiRequest<Parts>): boolean {
  const { sessions } = call.json(v.object({ sessions: v.array(v.string()) }));
  return [undefined, ...sessions].some((session) => call.kernel.pauses.holding(call.checkout, session) !== undefined);
}

function begin(call: ApiRequest): LoopPlan {
  const [id = ""] = call.params;
  const plan = call.project.openLedgers().loops.begin(id, call.json(v.object({ pid: positive })).pid);
  call.project.log({ kind: "loop", event: `loop ${id} started a run`, by: call.by });
  return plan;
}

function record(call: ApiRequest): LoopSummary {
  const {
    project,
    params: [id = ""],
    by,
  } = call;
  const { passed, note } = call.json(v.object({ passed: v.boolean(), note: masked }));
  project.openLedgers().loops.record(id, passed, note);
  project.log({
    kind: "loop",
    event: `loop ${id} made an iteration, and its check ${passed ? "passed" : "failed"}`,
    by,
  });
  return project.openLedgers().loops.summary(id);
}

function end(call: ApiRequest): LoopSummary {
  const {
    project,
    params: [id = ""],
    by,
  } = call;
  const ending = call.json(v.object({ done: v.optional(v.boolean()), escalation: v.optional(masked) }));
  project.openLedgers().loops.end(id, ending);
  const loop = project.openLedgers().loops.summary(id);
  project.log({ kind: "loop", event: `loop ${id} ended a run, and is ${loop.status}`, reason: ending.escalation, by });
  return loop;
}

export const loopRoutes: Route<Parts>[] = [
  {
    method: "GET",
    path: "/api/loops",
    access: "project",
    handle: ({ project }) => project.openLedgers().loops.list().loops,
  },
  {
    method: "GET",
    path: "/api/loops/show/:id",
    access: "project",
    handle: ({ project, params: [id = ""] }) => project.openLedgers().loops.summary(id),
  },
  statusRoute("pause", "paused", "project"),
  statusRoute("kill", "killed", "project"),
  statusRoute("resume", "active", "operator"),
  { method: "POST", path: "/api/loops/clear/:id/:escalation", access: "operator", handle: clear },
  { method: "POST", path: "/api/loops/add", access: "operator", movesIn: true, handle: add },
  { method: "POST", path: "/api/loops/wait/:id", access: "operator", handle: wait },
  { method: "POST", path: "/api/loops/held/:id", access: "operator", handle: isHeld },
  { method: "POST", path: "/api/loops/begin/:id", access: "operator", handle: begin },
  { method: "POST", path: "/api/loops/record/:id", access: "operator", handle: record },
  { method: "POST", path: "/api/loops/end/:id", access: "operator", handle: end },
];
