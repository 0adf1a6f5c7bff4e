import { describeRule } from "../core/permissions/describe.ts";
import { holdsIn } from "../core/permissions/operator-policy.ts";
import type { TrustView } from "../hooks/shapes.ts";
import { reviewTrust } from "../hooks/trust.ts";
import { messageOf } from "../platform/errors.ts";
import { howToClose, openToUsers } from "../platform/managed.ts";
import type { Policy, PolicyFiles } from "../settings/policy.ts";
import { modeOf } from "../settings/settings.ts";
import type { PolicyView } from "../settings/view.ts";
import type { Check } from "./protocol.ts";

const MAX_RULES_CHECKED = 20;

/** A script or plugin that cannot be read must not hide the rest of the policy. */
function trustOf(files: PolicyFiles, { scope, hooks, ruleFiles }: Policy): { trust: TrustView; problems: string[] } {
  try {
    return { trust: reviewTrust(files.hooks, files.homes, scope.root, scope.project, ruleFiles).view, problems: [] };
  } catch (error) {
    return {
      trust: { hooks: { state: hooks.state, files: [] }, plugins: { state: "untrusted", files: [] }, digest: "" },
      problems: [`the project cannot be trusted: ${messageOf(error)}`],
    };
  }
}

export function viewPolicy(files: PolicyFiles, policy: Policy, withOtherProjects: boolean): PolicyView {
  const { settings, profile, scope } = policy;
  const { trust, problems } = trustOf(files, policy);
  return {
    mode: modeOf(settings),
    settings,
    rules: policy.rules.filter((rule) => withOtherProjects || holdsIn(rule, scope)),
    autoRules: policy.autoRules.filter((rule) => withOtherProjects || holdsIn(rule, scope)),
    profile: {
      declared: profile.declared,
      approvalPreferences: profile.approvalPreferences,
      ...policy.signals.infer(),
    },
    hooks: policy.hooks.all,
    trust,
    problems: [...policy.problems, ...problems],
    notes: policy.notes,
  };
}

/** A managed file can only tighten, so it applies whoever owns it. But then it binds nobody. */
function checkManaged(path: string): Check[] {
  const open = openToUsers(path);
  if (!open) return [{ name: "managed", state: "ok", detail: `${path} is in force` }];
  const detail = `${open} can be changed by others than root`;
  return [{ name: "managed", state: "problem", detail, remedy: howToClose(open) }];
}

function checkRules({ rules, autoRules }: PolicyView): Check[] {
  const all = [...rules, ...autoRules.filter(({ source }) => source !== "built-in")];
  const details = all
    .slice(0, MAX_RULES_CHECKED)
    .map((rule) => `${describeRule(rule)} (${rule.source}: ${rule.origin})`);
  if (all.length > details.length) details.push(`${all.length - details.length} more; see vanta permissions list`);
  return details.map((detail) => ({ name: "rule", state: "ok", detail }));
}

export function checkPolicy(files: PolicyFiles, view: PolicyView): Check[] {
  const { mode, settings, trust, problems, notes } = view;
  const managed = files.managed.read();
  const { forbiddenBy } = settings.autoMode;
  const summary = `${mode} mode${forbiddenBy ? `; ${forbiddenBy} forbids auto mode` : ""}`;
  const remedyFor = (problem: string, otherwise = "mend it in an editor"): string =>
    problem.includes("vanta trust") ? "vanta trust" : otherwise;
  return [
    ...(problems.length === 0 ? [{ name: "policy", state: "ok", detail: summary } as const] : []),
    ...problems.map((detail): Check => ({ name: "policy", state: "problem", detail, remedy: remedyFor(detail) })),
    ...notes.map(
      (detail): Check => ({
        name: "policy",
        state: "note",
        detail,
        remedy: remedyFor(detail, "mend it, or take it out"),
      }),
    ),
    ...(managed.text === undefined ? [] : checkManaged(managed.path)),
    ...checkRules(view),
    ...(["hooks", "plugins"] as const).flatMap((name): Check[] => {
      const { state } = trust[name];
      if (state === "none") return [];
      const detail = `the project's ${name} ${state === "changed" ? "have" : "are"} ${state}`;
      return [
        state === "trusted"
          ? { name, state: "ok", detail }
          : { name, state: "note", detail: `${detail}, and do not run`, remedy: "vanta trust" },
      ];
    }),
  ];
}
