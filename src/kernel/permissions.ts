import { join } from "node:path";
import type { Effect } from "../core/effect.ts";
import { decideOn, unvouchedCode } from "../core/permissions/decide.ts";
import type { Decision, Mode } from "../core/permissions/decision.ts";
import { impliedCall, type Subject } from "../core/permissions/subject.ts";
import { messageOf } from "../platform/errors.ts";
import { readText, writeAtomic } from "../platform/files.ts";
import { sha256 } from "../platform/hash.ts";
import type { Settings } from "../settings/in-force.ts";
import { type Policy, PolicyFiles } from "../settings/policy.ts";
import type { GateRequest } from "./gate.ts";
import { Hooks } from "./hooks.ts";
import type { Judged } from "./judge.ts";
import type { Kernel } from "./kernel.ts";
import { writeInferred } from "./policy-edits.ts";
import { checkPolicy } from "./policy-view.ts";
import type { Checkout, Project } from "./project.ts";
import type { ApprovalRequest, Check } from "./protocol.ts";

/** A short sign of what each file says. What Vanta itself infers is left out, as that is no edit. */
const versionsOf = ({ readings }: Policy): [path: string, version: string][] =>
  readings.map(({ path, value, problem }) => {
    const meaning = JSON.stringify(value, (key, each) => (key === "inferred" || key === "line" ? undefined : each));
    return [path, problem ? `broken: ${problem}` : `at version ${sha256(meaning).slice(0, 12)}`];
  });

const subjectOf = ({ call, text, verdict }: Judged): Subject => ({ tool: call.tool, text, verdict });

/** What the gate asks of the operator's policy. */
export class Permissions {
  readonly files: PolicyFiles;
  readonly hooks: Hooks;
  readonly #kernel: Kernel;
  /** The policies whose files have been compared with what the project's log last said of them. */
  readonly #noted = new WeakSet<Policy>();
  /** The policy that decided on an action also gives its hooks, so the files are looked at once. */
  readonly #decidedBy = new WeakMap<Judged, Policy>();

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    this.files = new PolicyFiles(kernel);
    this.hooks = new Hooks(this.files.hooks, kernel.home);
  }

  /** The policy in force. A change to its files is logged before it is used. */
  policy({ root, project }: Checkout): Policy {
    const policy = this.files.policyOf(root, project.root);
    if (!this.#noted.has(policy)) this.#note(project, policy, true);
    return policy;
  }

  settings({ root, project }: Checkout): Settings {
    return this.files.settingsOf(root, project.root);
  }

  decide(judged: Judged, mode?: Mode): Decision {
    const policy = this.policy(judged);
    this.#decidedBy.set(judged, policy);
    return decideOn(policy, subjectOf(judged), mode);
  }

  /** Unread code in the action for which none of the operator's allow rules speaks. */
  unvouchedCode(judged: Judged): Effect | undefined {
    const [first = -1] = unvouchedCode(this.#decidedBy.get(judged) ?? this.policy(judged), subjectOf(judged));
    return judged.verdict.effects[first];
  }

  /** Runs the PreToolUse hooks, and gives the reason when one refuses. */
  async beforeTool(
    judged: Judged,
    { agent, session, sessionType, maintenance }: GateRequest,
  ): Promise<string | undefined> {
    const { hooks } = this.#decidedBy.get(judged) ?? this.policy(judged);
    if (!hooks.all.some(({ event }) => event === "PreToolUse")) return undefined;
    const { call } = judged;
    const { tool, input: args } = impliedCall(subjectOf(judged)) ?? call;
    const context = { agent, sessionId: session, sessionType, maintenance, cwd: call.cwd };
    return (await this.hooks.fire(judged, { event: "PreToolUse", tool, args, ...context }, { hooks })).blocked;
  }

  /** Milliseconds that a request waits, and that an approval then stays usable. */
  approvalLifetime(checkout: Checkout): number {
    return Math.ceil(this.settings(checkout).approvals.expireMinutes * 60_000);
  }

  /** Takes note of a person's answer, which stands even if this fails. */
  learn(_project: Project, answered: ApprovalRequest): void {
    try {
      this.files.signals.record(answered, answered.status === "approved" ? "allow" : "deny");
      writeInferred(this.files);
    } catch (error) {
      console.error(`the answer to approval ${answered.id} was not learned from: ${messageOf(error)}`);
    }
  }

  /** Logs a change of the operator's, and then makes it. */
  change(checkout: Checkout, by: string, { event, save }: { event: string; save: () => void }): void {
    const { root, project } = checkout;
    this.policy(checkout);
    project.log({ kind: "policy", event, by });
    save();
    this.#note(project, this.files.policyOf(root, project.root), false);
  }

  check(checkout: Checkout): Check[] {
    return checkPolicy(this.#kernel, checkout);
  }

  /** What was last seen is kept on disk, so an edit made while no kernel ran is noticed too. */
  #note(project: Project, policy: Policy, logsChanges: boolean): void {
    const file = join(project.stateDir, "policy-seen");
    const before = readText(file) ?? "";
    const seen = new Map(
      before
        .split("\n")
        .filter(Boolean)
        .map((line) => line.split("\t", 2) as [string, string]),
    );
    for (const [path, version] of versionsOf(policy)) {
      const [name, sign] = [JSON.stringify(path), sha256(version)];
      if (logsChanges && seen.has(name) && seen.get(name) !== sign) {
        project.log({ kind: "policy", event: `noticed a change to ${path}, which is now ${version}` });
      }
      seen.set(name, sign);
    }
    const after = [...seen].map((pair) => pair.join("\t")).join("\n");
    if (after !== before) writeAtomic(file, after);
    this.#noted.add(policy);
  }
}
