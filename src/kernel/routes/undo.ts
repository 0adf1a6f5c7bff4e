import * as v from "valibot";
import { parseAction, toCall } from "../../core/action.ts";
import { VantaError } from "../../platform/errors.ts";
import type { UndoChoice, UndoResult } from "../../undo/protocol.ts";
import type { Steps } from "../../undo/steps.ts";
import { type Call, numericId, type Route } from "../route.ts";

const name = v.optional(v.pipe(v.string(), v.maxLength(200)));
const actor = { agent: name, session: name };

function logDenials(call: Call): void {
  const { command, denials, ...who } = call.json(
    v.object({ ...actor, command: v.string(), denials: v.pipe(v.array(v.string()), v.maxLength(20)) }),
  );
  call.project.log({
    kind: "sandbox",
    event: command,
    ...who,
    decision: "deny",
    reason: denials.join("; "),
    by: call.by,
  });
}

const stepsIn = (call: Call): Promise<Steps> => call.kernel.undo.steps(call.checkout);

function choiceIn({ params: [choice] }: Call): UndoChoice {
  return choice === "last" || choice === "turn" || choice === "redo" ? choice : numericId(choice);
}

async function restore(call: Call): Promise<UndoResult> {
  const request = call.json(v.object({ later: v.optional(v.picklist(["refuse", "keep", "overwrite"])) }));
  return (await stepsIn(call)).restore(choiceIn(call), request, (event, paths) => {
    call.project.log({ kind: "undo", event, reason: `paths to put back: ${paths}`, by: call.by });
  });
}

function done(call: Call): Promise<void> {
  const body = call.json(v.looseObject({ ...actor, callId: name }));
  const parsed = parseAction(body);
  if ("problem" in parsed) throw new VantaError("invalid", parsed.problem);
  call.kernel.sessions.inProject(call.checkout, body.session).ran(toCall(parsed.action), body.callId);
  return call.kernel.undo.finish(call.checkout, parsed.action, body);
}

export const undoRoutes: Route[] = [
  {
    method: "GET",
    path: "/api/undo",
    access: "operator",
    handle: async (call) => (await stepsIn(call)).list(),
  },
  {
    method: "POST",
    path: "/api/undo/turn",
    access: "project",
    handle: (call) => call.kernel.undo.startTurn(call.checkout, call.json(v.object({ ...actor, prompt: v.string() }))),
  },
  {
    method: "POST",
    path: "/api/undo/turn/end",
    access: "project",
    handle: (call) => call.kernel.undo.endTurn(call.checkout, call.json(v.object(actor))),
  },
  { method: "POST", path: "/api/undo/done", access: "project", handle: done },
  {
    method: "GET",
    path: "/api/undo/:id",
    access: "operator",
    handle: async (call) => (await stepsIn(call)).plan(choiceIn(call)),
  },
  { method: "POST", path: "/api/undo/:id/restore", access: "operator", handle: restore },
  { method: "POST", path: "/api/sandbox/denials", access: "project", handle: logDenials },
];
