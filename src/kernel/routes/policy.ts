import { existsSync, readFileSync } from "node:fs";
import { isAbsolute } from "node:path";
import * as v from "valibot";
import { describeRule } from "../../core/permissions/describe.ts";
import type { AutoRule, Rule, Suggestion } from "../../core/permissions/shapes.ts";
import { suggest } from "../../core/permissions/suggest.ts";
import { isWithin } from "../../core/scope/paths.ts";
import { inputSchema } from "../../hooks/input.ts";
import type { HookOutcome, TrustView } from "../../hooks/shapes.ts";
import { reviewTrust } from "../../hooks/trust.ts";
import type { Approval } from "../../ledgers/approvals.ts";
import { VantaError } from "../../platform/errors.ts";
import { redact } from "../../secrets/redact.ts";
import type { PolicyFiles } from "../../settings/policy.ts";
import { preferenceSchema, scalesSchema } from "../../settings/profile.ts";
import { autoRuleSchema, refuseFaulty, ruleSchema, toolSchema } from "../../settings/rule-schema.ts";
import { modeOf, rootSchema } from "../../settings/settings.ts";
import { signalIn } from "../../settings/signal.ts";
import type { PolicyView } from "../../settings/view.ts";
import type { Assessor } from "../assessor.ts";
import { keepTrustedTexts } from "../cockpit/shown-files.ts";
import type { Permissions } from "../permissions.ts";
import {
  addRules,
  changeAutoMode,
  changeProfile,
  changeRoots,
  changeTrust,
  type PolicyEdit,
  removeRule,
  resetProfile,
} from "../policy-edits.ts";
import type { Checkout } from "../project.ts";
import type { Queue } from "../queue.ts";
import { type ApiRequest, checked, numericId, type Route } from "../route.ts";
import { whyUseless } from "../rule-probe.ts";
import type { Session } from "../session.ts";
import type { Sessions } from "../sessions.ts";

interface PolicyParts {
  assessor: Assessor;
  permissions: Permissions;
  queue: Queue;
  sessions: Sessions;
}

type PolicyRequest = ApiRequest<PolicyParts>;

const HOOK_INPUT_LIMIT = 32 * 2 ** 20;

const position = v.pipe(v.number(), v.integer(), v.minValue(1));
const bodies = {
  rules: v.strictObject({ rules: v.pipe(v.array(ruleSchema), v.minLength(1)) }),
  removal: v.strictObject({ number: v.optional(position), rule: v.optional(v.looseObject({})) }),
  roots: v.union(
    [v.strictObject({ add: rootSchema }), v.strictObject({ remove: rootSchema })],
    "expected add or remove, with a folder that starts with / or ~/",
  ),
  autoMode: v.strictObject({
    enabled: v.optional(v.boolean()),
    softDeny: v.optional(v.boolean()),
    preset: v.optional(v.nullable(v.picklist(["own-branch"]))),
    add: v.optional(autoRuleSchema),
    remove: v.optional(position),
    reset: v.optional(v.boolean()),
  }),
  profile: v.strictObject({
    declared: v.optional(scalesSchema),
    approvalPreferences: v.optional(v.record(toolSchema, v.nullable(preferenceSchema))),
  }),
  reset: v.strictObject({ only: v.optional(v.picklist(["declared", "inferred"])) }),
  trust: v.strictObject({ digest: v.string(), path: v.optional(v.string()) }),
  answer: v.strictObject({ answer: v.picklist(["always", "session", "never"]), note: v.optional(v.string()) }),
  fire: v.strictObject({ input: inputSchema, env: v.optional(v.record(v.string(), v.string())) }),
};

const view = ({ kernel, checkout, caller }: PolicyRequest): Promise<PolicyView> =>
  kernel.permissions.view(checkout, caller?.role === "operator");

/** A route of the operator's that changes the policy, and answers with the policy as it then is. */
const changing = (
  path: string,
  changeOf: (files: PolicyFiles, call: PolicyRequest) => PolicyEdit,
  rulesIn?: (call: PolicyRequest) => (Rule | AutoRule)[],
): Route<PolicyParts> => ({
  method: "POST",
  path,
  access: "operator",
  async handle(call) {
    const { permissions, assessor } = call.kernel;
    for (const rule of rulesIn?.(call) ?? []) refuseFaulty(rule, await whyUseless(assessor, call.checkout, rule));
    permissions.change(call.checkout, call.by, changeOf(permissions.files, call));
    return view(call);
  },
});

/** By its content where that is given, since a number may have moved since it was shown. */
function remove(files: PolicyFiles, call: PolicyRequest): PolicyEdit {
  const { number, rule } = call.json(bodies.removal);
  if (!rule) return removeRule(files, checked(position, number));
  const { source: _source, origin: _origin, number: _number, ...fields } = rule;
  return removeRule(files, checked(ruleSchema, fields));
}

function review({ kernel, checkout }: PolicyRequest): ReturnType<typeof reviewTrust> {
  const { files } = kernel.permissions;
  const { scope, ruleFiles } = files.policyOf(checkout.root, checkout.project.root);
  return reviewTrust(files.hooks, files.homes, scope.root, scope.project, ruleFiles);
}

function trust(files: PolicyFiles, call: PolicyRequest): PolicyEdit {
  const { digest, path } = call.json(bodies.trust);
  const { root, project } = call.checkout;
  const hooks = files.hooks.inForce(root, project.root);
  const problem = hooks.readings.find((reading) => reading.problem)?.problem;
  if (problem) throw new VantaError("conflict", `${problem}; mend that first`);
  const { view: shown, grant } = review(call);
  if (shown.digest !== digest)
    throw new VantaError("conflict", "the files have changed since they were shown; look again");
  // Through a folder of the project on the PATH, a hook would run programs that nobody was shown.
  const folders = path
    ?.split(":")
    .filter((each) => isAbsolute(each) && !isWithin(each, root) && !isWithin(each, project.root));
  const edit = changeTrust(files, project.root, [
    hooks.folder,
    { ...grant, path: folders?.join(":") || hooks.grant?.path },
  ]);
  function save(): void {
    edit.save();
    keepTrustedTexts(files, call.checkout);
  }
  return { ...edit, save };
}

function suggestionFor({
  kernel,
  project,
  params,
}: PolicyRequest): Suggestion & { checkout: Checkout; id: number; asker?: Session } {
  const id = numericId(params[0]);
  kernel.queue.expireOverdue();
  const { status } = kernel.queue.find(project, id);
  const request = kernel.queue.request(project, id);
  if (status !== "pending") throw new VantaError("conflict", `approval ${id} is already ${status}`);
  if (!request)
    throw new VantaError("conflict", `approval ${id} was not queued by this kernel, so no rule can be made of it`);
  const checkout = { project, root: request.root };
  const asker = request.sessionKey === undefined ? undefined : kernel.sessions.byKey(request.sessionKey);
  const suggestion = suggest(kernel.permissions.policy(checkout), request, redact);
  return { ...suggestion, session: asker ? suggestion.session : [], checkout, id, asker };
}

function preview(call: PolicyRequest): Suggestion {
  const { always, session, never, whyNotAlways } = suggestionFor(call);
  return { always, session, never, whyNotAlways };
}

function answerWithRules(call: PolicyRequest): { approval: Approval; rules: Rule[] } {
  const { answer, note } = call.json(bodies.answer);
  const { [answer]: rules, whyNotAlways, checkout, id, asker } = suggestionFor(call);
  if (rules.length === 0) {
    const why =
      answer === "never"
        ? "a rule for it would hold a secret, or be too long"
        : (whyNotAlways ?? "its caller names no session");
    throw new VantaError("conflict", `"${answer}" is not on offer: ${why}`);
  }
  const { permissions, queue } = call.kernel;
  const forSession = {
    event: `allowed for one session: ${rules.map(describeRule).join("; ")}`,
    save: () => asker?.addRules(rules),
  };
  permissions.change(checkout, call.by, answer === "session" ? forSession : addRules(permissions.files, rules));
  const approval = queue.answer(
    call.project,
    id,
    answer === "never" ? "denied" : "approved",
    call.by,
    note?.trim() || undefined,
  );
  return { approval, rules };
}

function fire(call: PolicyRequest): Promise<HookOutcome> {
  const { input, env } = call.json(bodies.fire);
  const session = call.kernel.sessions.inProject(call.checkout, input.sessionId);
  // Only the operator may call this route, and `env` decides which programs a trusted hook's words start.
  session.hookEnvironment = env ?? session.hookEnvironment;
  return call.kernel.permissions.hooks.fire(call.checkout, input, session);
}

function exportSignals({ kernel }: PolicyRequest): { file: string; lines: string[] } {
  const file = kernel.permissions.files.signals.path;
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  return { file, lines: lines.filter(signalIn).map((line) => line.trim()) };
}

export const policyRoutes: Route<PolicyParts>[] = [
  { method: "GET", path: "/api/policy", access: "project", handle: view },
  {
    method: "GET",
    path: "/api/settings",
    access: "project",
    handle({ kernel, checkout }) {
      const settings = kernel.permissions.settings(checkout);
      return { ...settings, mode: modeOf(settings) };
    },
  },
  changing(
    "/api/policy/rules",
    (files, call) => addRules(files, call.json(bodies.rules).rules),
    (call) => call.json(bodies.rules).rules,
  ),
  changing("/api/policy/rules/remove", remove),
  changing("/api/policy/roots", (files, call) => changeRoots(files, files.homes.home, call.json(bodies.roots))),
  changing(
    "/api/policy/auto-mode",
    (files, call) => changeAutoMode(files, call.json(bodies.autoMode)),
    (call) => [call.json(bodies.autoMode).add ?? []].flat(),
  ),
  changing("/api/policy/profile", (files, call) => changeProfile(files, call.json(bodies.profile))),
  changing("/api/policy/profile/reset", (files, call) => resetProfile(files, call.json(bodies.reset).only)),
  { method: "GET", path: "/api/policy/signals", access: "operator", handle: exportSignals },
  { method: "GET", path: "/api/trust", access: "project", handle: (call): TrustView => review(call).view },
  changing("/api/trust", trust),
  changing("/api/trust/revoke", (files, call) => changeTrust(files, call.project.root)),
  { method: "GET", path: "/api/approvals/:id/rules", access: "operator", handle: preview },
  { method: "POST", path: "/api/approvals/:id/rules", access: "operator", handle: answerWithRules },
  { method: "POST", path: "/api/hooks/fire", access: "operator", limit: HOOK_INPUT_LIMIT, handle: fire },
];
