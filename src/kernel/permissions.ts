import { join } from "node:path";
import { messageOf } from "../platform/errors.ts";
import { readText, writeAtomic } from "../platform/files.ts";
import { sha256 } from "../platform/hash.ts";
import type { Homes } from "../platform/home.ts";
import type { Settings } from "../settings/in-force.ts";
import { type Policy, PolicyFiles } from "../settings/policy.ts";
import type { PolicyView } from "../settings/view.ts";
import type { Assessor } from "./assessor.ts";
import { Hooks } from "./hooks.ts";
import { writeInferred } from "./policy-edits.ts";
import { checkPolicy, viewPolicy } from "./policy-view.ts";
import type { Checkout, Project } from "./project.ts";
import type { ApprovalRequest, Check } from "./protocol.ts";
import { uselessRules } from "./rule-probe.ts";

/** A short sign of what each file says. What Vanta itself infers is left out, as that is no edit. */
const versionsOf = ({ readings }: Policy): [path: string, version: string][] =>
  readings.map(({ path, value, problem }) => {
    const meaning = JSON.stringify(value, (key, each) => (key === "inferred" || key === "line" ? undefined : each));
    return [path, problem ? `broken: ${problem}` : `at version ${sha256(meaning).slice(0, 12)}`];
  });

/** The operator's policy in each project. Every change to it is logged. */
export class Permissions {
  readonly files: PolicyFiles;
  readonly hooks: Hooks;
  readonly #assessor: Assessor;
  /** The policies whose files have been compared with what the project's log last said of them. */
  readonly #noted = new WeakSet<Policy>();

  constructor(homes: Homes, assessor: Assessor) {
    this.#assessor = assessor;
    this.files = new PolicyFiles(homes);
    this.hooks = new Hooks(this.files.hooks, homes.home);
  }

  /** The policy in force. A change to its files is logged before it is used. */
  policy({ root, project }: Checkout): Policy {
    const policy = this.files.policyOf(root, project.root);
    if (!this.#noted.has(policy)) this.#note(project, policy, true);
    return project.halted ? { ...policy, halted: project.halted } : policy;
  }

  settings({ root, project }: Checkout): Settings {
    return this.files.settingsOf(root, project.root);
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

  async view(checkout: Checkout, withOtherProjects: boolean): Promise<PolicyView> {
    const policy = this.policy(checkout);
    const view = viewPolicy(this.files, policy, withOtherProjects);
    return { ...view, notes: [...view.notes, ...(await uselessRules(this.#assessor, checkout, policy))] };
  }

  async check(checkout: Checkout): Promise<Check[]> {
    return checkPolicy(this.files, await this.view(checkout, false));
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
