import * as v from "valibot";
import { parseAction, toCall } from "../../core/action.ts";
import { programOf } from "../../platform/ancestors.ts";
import { VantaError } from "../../platform/errors.ts";
import type { UndoChoice, UndoPlan, UndoResult, UndoStep } from "../../undo/protocol.ts";
import type { Steps } from "../../undo/steps.ts";
import { type ApiRequest, checked, numericId, type Route } from "../route.ts";
import type { Sessions } from "../sessions.ts";
import type { SessionIndex } from "../story/session-index.ts";
import type { Undo } from "../undo.ts";

interface Parts {
  undo: Pick<Undo, "steps" | "startTurn" | "endTurn" | "finish">;
  sessions: Pick<Sessions, "inProject">;
  sessionIndex: Pick<SessionIndex, "startTurn" | "endTurn">;
}

type UndoCall = ApiRequest<Parts>;

const name = v.optional(v.pipe(v.string(), v.maxLength(200)));
const actor = { agent: name, session: name };
const paths = v.optional(v.array(v.string()));

const requestSchema = v.object({
  ...actor,
  later: v.optional(v.picklist(["refuse", "keep", "overwrite"])),
  uncertain: v.optional(v.picklist(["leave", "restore"])),
  include: paths,
  exclude: paths,
  expect: name,
});

const reportSchema = v.looseObject({ ...actor, callId: name, background: v.optional(v.boolean()) });

const stepsIn = (call: UndoCall): Promise<Steps> => call.kernel.undo.steps(call.checkout);

function choiceIn({ params: [choice] }: UndoCall): UndoChoice {
  return choice === "last" || choice === "turn" || choice === "redo" ? choice : numericId(choice);
}

async function list(call: UndoCall): Promise<UndoStep[]> {
  const number = (key: string): number | undefined =>
    call.query.has(key) ? numericId(call.query.get(key) ?? "") : undefined;
  const query = { turn: number("turn"), before: number("before"), limit: number("limit"), top: call.query.has("top") };
  return (await stepsIn(call)).list(query);
}

async function plan(call: UndoCall): Promise<UndoPlan> {
  const { query } = call;
  const fields = { ...Object.fromEntries(query), include: query.getAll("include"), exclude: query.getAll("exclude") };
  return (await stepsIn(call)).plan(choiceIn(call), checked(requestSchema, fields));
}

async function restore(call: UndoCall): Promise<UndoResult> {
  return (await stepsIn(call)).restore(choiceIn(call), call.json(requestSchema), (event, paths) => {
    call.project.log({ kind: "undo", event, reason: `paths to put back: ${paths}`, by: call.by });
  });
}

function startTurn(call: UndoCall): Promise<void> {
  const { pid, ...turn } = call.json(v.object({ ...actor, prompt: v.string(), pid: v.optional(v.number()) }));
  const program = pid && programOf(pid);
  call.kernel.sessionIndex.startTurn(call.checkout, turn, program ? { pid, program } : undefined);
  return call.kernel.undo.startTurn(call.checkout, turn);
}

function endTurn(call: UndoCall): void {
  const who = call.json(v.object(actor));
  call.kernel.sessionIndex.endTurn(call.checkout, who);
  call.kernel.undo.endTurn(call.checkout, who);
}

async function done(call: UndoCall): Promise<void> {
  const body = call.json(reportSchema);
  const parsed = parseAction(body);
  if ("problem" in parsed) throw new VantaError("invalid", parsed.problem);
  const ownSession = call.kernel.sessions.inProject(call.checkout, body.session);
  ownSession.ran(toCall(parsed.action), body.callId);
  const { agent, session, callId, background } = body;
  ownSession.adopt(await call.kernel.undo.finish(call.checkout, parsed.action, { agent, session, callId, background }));
}

export const undoRoutes: Route<Parts>[] = [
  { method: "GET", path: "/api/undo", access: "operator", handle: list },
  {
    method: "POST",
    path: "/api/undo/turn",
    access: "project",
    handle: startTurn,
  },
  {
    method: "POST",
    path: "/api/undo/turn/end",
    access: "project",
    handle: endTurn,
  },
  { method: "POST", path: "/api/undo/done", access: "project", handle: done },
  { method: "GET", path: "/api/undo/:id", access: "operator", handle: plan },
  { method: "POST", path: "/api/undo/:id/restore", access: "operator", handle: restore },
];
