import * as v from "valibot";
import { EVENT_KINDS } from "../../audit/event.ts";
import type { ChainReport, LogPage, LogSummary, ProjectChain } from "../../audit/query.ts";
import { type ProjectLog, searchLogs } from "../../audit/search.ts";
import { summarise } from "../../audit/summary.ts";
import { chainOf, reportOn } from "../cockpit/chains.ts";
import { type RemedyParts, remediesFor } from "../cockpit/remedies.ts";
import { type ExportParts, exportOf, variablesSchema } from "../export.ts";
import type { Project } from "../project.ts";
import type { Projects } from "../projects.ts";
import { type ApiRequest, checked, type Route } from "../route.ts";
import { authorOf } from "./author.ts";

type Parts = ExportParts & RemedyParts & { projects: Pick<Projects, "all"> };

const words = v.optional(v.pipe(v.string(), v.maxLength(1024)));
const whole = v.pipe(v.string(), v.regex(/^\d{1,15}$/, "must be a whole number"), v.transform(Number));
const outcome = v.optional(
  v.picklist(["allowed", "asked", "refused", "approved", "denied", "expired", "assessed", "repeated"]),
);
const querySchema = v.object({
  q: words,
  kind: v.optional(v.picklist(EVENT_KINDS)),
  risk: v.optional(v.picklist(["allow", "ask", "block"])),
  decision: v.optional(v.picklist(["allow", "ask", "deny"])),
  rule: words,
  agent: words,
  layer: words,
  tool: words,
  session: words,
  cause: words,
  covers: words,
  outcome,
  without: outcome,
  since: v.optional(whole),
  until: v.optional(whole),
  limit: v.optional(v.pipe(whole, v.minValue(1), v.maxValue(1000)), "100"),
  cursor: v.optional(v.string()),
});

const queryOf = (call: ApiRequest<Parts>): v.InferOutput<typeof querySchema> =>
  checked(querySchema, Object.fromEntries([...call.query].filter(([, value]) => value.trim() !== "")));

const projectsOf = (call: ApiRequest<Parts>): Project[] =>
  call.namesProject ? [call.project] : call.kernel.projects.all();

/** In the view of all projects, one whose folder cannot be opened is left out; its chain's state says why. */
async function logsOf(call: ApiRequest<Parts>): Promise<ProjectLog[]> {
  if (call.namesProject) await call.project.openLedgers().audit.imported();
  return projectsOf(call).flatMap((project) => {
    try {
      return { project: project.root, log: project.openLedgers().audit };
    } catch (error) {
      if (call.namesProject) throw error;
      return [];
    }
  });
}

export const auditRoutes: Route<Parts>[] = [
  {
    method: "POST",
    path: "/api/log",
    access: "project",
    movesIn: true,
    async handle(call) {
      await call.project.openLedgers().audit.imported();
      call.project.log({ kind: "note", event: call.text("event"), by: authorOf(call) });
      return { logged: true };
    },
  },
  {
    method: "GET",
    path: "/api/log",
    access: "project",
    handle: async (call): Promise<LogPage> => searchLogs(await logsOf(call), queryOf(call)),
  },
  {
    method: "GET",
    path: "/api/log/summary",
    access: "project",
    handle: async (call): Promise<LogSummary> =>
      summarise(
        (await logsOf(call)).map(({ log }) => log),
        queryOf(call),
        call.gone(),
      ),
  },
  {
    method: "GET",
    path: "/api/log/verify",
    access: "project",
    async handle(call): Promise<ProjectChain[]> {
      const chains: ProjectChain[] = [];
      for (const project of projectsOf(call)) chains.push(await chainOf(project));
      return chains;
    },
  },
  {
    method: "GET",
    path: "/api/log/chains",
    access: "operator",
    async handle(call): Promise<ChainReport[]> {
      const reports: ChainReport[] = [];
      for (const project of projectsOf(call)) reports.push(await reportOn(project));
      return reports;
    },
  },
  {
    method: "GET",
    path: "/api/log/remedies",
    access: "operator",
    handle: async (call) => remediesFor(call.kernel, await logsOf(call), queryOf(call)),
  },
  {
    method: "POST",
    path: "/api/log/prune",
    access: "operator",
    async handle(call) {
      const { before } = call.json(v.object({ before: v.number() }));
      const { project, kernel, by } = call;
      return {
        pruned: await project.openLedgers().audit.prune(before, by, await exportOf(kernel).deliveredUpTo(project)),
      };
    },
  },
  {
    method: "POST",
    path: "/api/log/restart",
    access: "operator",
    handle: (call) => call.project.openLedgers().audit.restart(call.by),
  },
  {
    method: "GET",
    path: "/api/log/export",
    access: "operator",
    handle: (call) => exportOf(call.kernel).status(),
  },
  {
    method: "POST",
    path: "/api/log/export",
    access: "operator",
    async handle(call) {
      const { variables } = call.json(v.object({ variables: v.nullable(variablesSchema) }));
      const exporter = exportOf(call.kernel);
      if (variables) await exporter.turnOn(variables, call.project, call.by);
      else await exporter.turnOff(call.project, call.by);
      return exporter.status();
    },
  },
];
