import * as v from "valibot";
import { editJsonc } from "../../platform/config.ts";
import { VantaError } from "../../platform/errors.ts";
import type { SandboxPlan } from "../containment/confinement.ts";
import type { Containment, ContainmentParts } from "../containment/containment.ts";
import { asWanted, distinctOpenings } from "../containment/openings.ts";
import { openingSchema, type ProjectSwitches, switchesFor } from "../containment/switches.ts";
import { type ApiRequest, numericId, type Route } from "../route.ts";

interface Parts {
  containment: Containment;
  permissions: ContainmentParts["permissions"];
  queue: {
    request(project: ApiRequest["project"], id: number): { root: string } | undefined;
    answer(project: ApiRequest["project"], id: number, status: "approved", by: string, note?: string): unknown;
  };
}

const strings = v.optional(v.array(v.string()), []);
const text = v.pipe(v.string(), v.trim(), v.nonEmpty());

/** For a caller that sets the sandbox up itself, as on macOS. A command that is not contained has no plan. */
function start(request: ApiRequest<Parts>): { plan?: SandboxPlan } {
  const { ticket, script, cwd, env } = request.json(
    v.object({ ticket: v.string(), script: v.string(), cwd: v.string(), env: v.record(v.string(), v.string()) }),
  );
  // Whoever takes a host's ticket leaves that command uncontained, so a project's token must name one that it was given.
  if (ticket === "" && request.caller?.role !== "operator") throw new VantaError("forbidden", "name the ticket");
  const started = request.kernel.containment.runs.start(ticket, script, cwd, env);
  return "ticket" in started ? { plan: started.plan() } : {};
}

/** What only the caller has seen: the command's output, and on macOS what it was refused. */
async function finish(request: ApiRequest<Parts>): Promise<{ told?: string }> {
  const { runs } = request.kernel.containment;
  const seen = request.json(
    v.object({ ticket: text, code: v.number(), output: v.string(), writes: strings, hosts: strings }),
  );
  const confinement = runs.confinementOf(seen.ticket);
  if (!confinement) return {};
  const { ticket, refusals } = confinement;
  for (const path of seen.writes) refusals.write(path);
  for (const address of seen.hosts) refusals.connection(address);
  confinement.readOutput(seen.output);
  const own = await runs.end(confinement, seen.code !== 0);
  const others = ticket.session === undefined ? undefined : runs.finished(ticket, ticket.command, "");
  return { told: [own, others].filter(Boolean).join("\n") || undefined };
}

function show({ kernel, project, checkout }: ApiRequest<Parts>): ProjectSwitches & { problem?: string } {
  const { switches } = kernel.containment;
  const { sandbox } = kernel.permissions.settings(checkout);
  const required = sandbox && { contain: true, outside: sandbox.outside };
  return { ...switchesFor(switches, project.root), ...required, problem: switches.read().problem };
}

function save(request: ApiRequest<Parts>, event: string, change: Partial<ProjectSwitches>): ProjectSwitches {
  const { kernel, project, by } = request;
  const { switches } = kernel.containment;
  const { sandbox } = kernel.permissions.settings(request.checkout);
  if (sandbox && (change.contain === false || change.outside?.some((command) => !sandbox.outside.includes(command)))) {
    throw new VantaError("forbidden", `${sandbox.requiredBy} requires the sandbox`);
  }
  const next = { ...switchesFor(switches, project.root), ...change };
  const write = switches.prepare((text) => editJsonc(text, ["projects", project.root], next));
  project.log({ kind: "policy", event, by });
  write();
  return next;
}

function open(request: ApiRequest<Parts>, openings: ProjectSwitches["allow"], commands: string[]): ProjectSwitches {
  const { allow, outside } = show(request);
  const wanted = [
    ...openings.map((opening) => asWanted(opening, (path) => path)),
    ...commands.map((command) => `to run ${command} outside`),
  ];
  return save(request, `let the sandbox's commands have what they want: ${wanted.join(", ")}`, {
    allow: distinctOpenings([...allow, ...openings]),
    outside: [...new Set([...outside, ...commands])],
  });
}

const changeSchema = v.union([
  v.strictObject({ contain: v.boolean() }),
  v.strictObject({ allow: openingSchema }),
  v.strictObject({ outside: text }),
  v.strictObject({ forget: text }),
]);

function change(request: ApiRequest<Parts>): ProjectSwitches {
  const asked = request.json(changeSchema);
  if ("contain" in asked) return save(request, `switched the sandbox ${asked.contain ? "on" : "off"} for hosts`, asked);
  if ("allow" in asked) return open(request, [asked.allow], []);
  if ("outside" in asked) return open(request, [], [asked.outside]);
  const before = show(request);
  const allow = before.allow.filter(({ kind, what }) => what !== asked.forget && `${kind} ${what}` !== asked.forget);
  const outside = before.outside.filter((command) => command !== asked.forget);
  if (allow.length + outside.length === before.allow.length + before.outside.length) {
    throw new VantaError("missing", `the sandbox has no exception for ${asked.forget} in this project`);
  }
  return save(request, `closed the sandbox again for ${asked.forget}`, { allow, outside });
}

/** Approves a question of the sandbox, and keeps the answer for the project. */
function approveAlways(request: ApiRequest<Parts>): ProjectSwitches {
  const { kernel, project, by } = request;
  const id = numericId(request.params[0]);
  const { name = "", asked } = kernel.containment.askedIn(kernel.queue.request(project, id)?.root ?? "", id) ?? {};
  if (!asked) throw new VantaError("missing", `approval ${id} is not an open question of the sandbox`);
  kernel.queue.answer(project, id, "approved", by);
  const inside = asked.openings.flatMap(({ kind, what }) => (kind === "outside" ? [] : { kind, what }));
  return open(request, inside, inside.length < asked.openings.length ? name.split("; ") : []);
}

export const sandboxRoutes: Route<Parts>[] = [
  { method: "POST", path: "/api/sandbox/start", access: "project", handle: start },
  { method: "POST", path: "/api/sandbox/finish", access: "project", handle: finish },
  { method: "GET", path: "/api/sandbox", access: "operator", handle: show },
  { method: "POST", path: "/api/sandbox", access: "operator", handle: change },
  { method: "POST", path: "/api/sandbox/always/:id", access: "operator", handle: approveAlways },
];
