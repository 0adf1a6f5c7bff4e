import * as v from "valibot";
import { parseAction } from "../../core/action.ts";
import { decideOn } from "../../core/permissions/decide.ts";
import type { Verdict } from "../../core/verdict.ts";
import { VantaError } from "../../platform/errors.ts";
import { type GateParts, type GateRequest, gate, judgeRequest, propose } from "../gate.ts";
import { eventOf, subjectOf } from "../judge.ts";
import type { Explanation, GateAnswer, RunResult } from "../protocol.ts";
import { type ApiRequest, checked, type Route } from "../route.ts";
import { runNative } from "../runtime.ts";

type Parts = GateParts & Parameters<typeof runNative>[0];

const name = v.optional(v.pipe(v.string(), v.maxLength(200)));
const optionsSchema = v.object({
  mode: v.optional(v.picklist(["default", "auto"])),
  wait: v.optional(v.union([v.boolean(), v.pipe(v.number(), v.minValue(0))])),
  queue: v.optional(v.boolean()),
  unsandboxed: v.optional(v.boolean()),
  doubt: v.optional(v.pipe(v.string(), v.maxLength(1000))),
  agent: name,
  session: name,
  callId: name,
  contain: v.optional(v.picklist(["always", "unread"])),
  sessionType: v.optional(v.picklist(["interactive", "one-shot"])),
  maintenance: v.optional(v.boolean()),
});

function jsonIn({ request }: ApiRequest, text: string): unknown {
  if (!text.startsWith("{")) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    // `{ ls; }` is shell, but a broken JSON action must not pass as a harmless sentence.
    const meantAsJson = /^\{\s*"/.test(text) || request.headers["content-type"]?.includes("json");
    if (meantAsJson) throw new VantaError("invalid", "the body starts as a JSON action but is not valid JSON");
    return undefined;
  }
}

/** The body is plain text, or a JSON action with the gate's options beside its own fields. */
function requestIn(call: ApiRequest): GateRequest {
  const text = call.body.trim();
  const json = jsonIn(call, text);
  if (json === undefined) return { action: { text } };
  const parsed = parseAction(json);
  if ("problem" in parsed) throw new VantaError("invalid", parsed.problem);
  const options = checked(optionsSchema, json);
  // A repository can reach into a hook's process, so there only the operator's settings choose the mode.
  return { action: parsed.action, ...options, mode: call.caller?.role === "hook" ? undefined : options.mode };
}

async function assess(call: ApiRequest<Parts>): Promise<Verdict> {
  const request = requestIn(call);
  const judged = await judgeRequest(call.kernel, call.checkout, request);
  await judged.project.logInGroup(eventOf("assess", judged, request));
  return judged.verdict;
}

async function explain(call: ApiRequest<Parts>): Promise<Explanation> {
  const request = requestIn(call);
  const judged = await judgeRequest(call.kernel, call.checkout, request);
  const decision = decideOn(
    judged.session.withOwnRules(call.kernel.permissions.policy(judged)),
    subjectOf(judged),
    request.mode,
  );
  return { text: judged.text, ...judged.verdict, ...decision };
}

const pass = (call: ApiRequest<Parts>): Promise<GateAnswer> =>
  gate(call.kernel, call.checkout, { gone: () => call.gone(), ...requestIn(call) });

function run(call: ApiRequest<Parts>): Promise<RunResult> {
  const { action, ...options } = requestIn(call);
  if (!("text" in action) || action.text === "") throw new VantaError("invalid", "send an instruction as text");
  return runNative(call.kernel, call.checkout, action.text, options);
}

export const gateRoutes: Route<Parts>[] = [
  { method: "POST", path: "/api/assess", access: "project", handle: assess },
  { method: "POST", path: "/api/gate", access: "hook", handle: pass },
  { method: "POST", path: "/api/explain", access: "project", handle: explain },
  { method: "POST", path: "/api/run", access: "project", movesIn: true, handle: run },
  {
    method: "POST",
    path: "/api/approvals/propose",
    access: "project",
    movesIn: true,
    handle: (call) => propose(call.kernel, call.checkout, requestIn(call)),
  },
];
