import type { VNode } from "preact";
import type { PolicyView } from "../../../settings/view.ts";
import { capitalised } from "../../format.ts";
import { withQuery } from "../../kernel/api.ts";
import { act, useKernel } from "../../kernel/use-kernel.ts";
import { Segments } from "../../ui/controls.tsx";
import { Placeholder, Problem, Section, Setting } from "../../ui/layout.tsx";
import { Grants } from "./grants.tsx";
import { Hooks } from "./hooks.tsx";
import { Hosts } from "./hosts.tsx";
import type { PostPolicy } from "./post-policy.ts";
import { Profile, tighteningsOf } from "./profile.tsx";
import { Rules } from "./rules.tsx";

const MODES = [
  ["default", "Default"],
  ["auto", "Auto"],
] as const;
const SWITCH = [
  ["on", "On"],
  ["off", "Off"],
] as const;

export function Policy({ root }: { root: string }): VNode {
  const { data: policy, error, reload } = useKernel<PolicyView>(withQuery("/api/policy", { root }));
  const change: PostPolicy = (route, body = {}) => act(withQuery(`/api/${route}`, { root }), body).finally(reload);
  if (!policy) return <Placeholder error={error} />;
  return (
    <>
      {policy.problems.map((problem) => (
        <Problem key={problem}>{problem}</Problem>
      ))}
      {policy.notes.map((note) => (
        <Problem key={note} tone="ask">
          {note}
        </Problem>
      ))}
      <ModeSettings policy={policy} change={change} />
      <Rules policy={policy} root={root} change={change} />
      <Grants />
      <Hooks policy={policy} root={root} change={change} />
      <Hosts root={root} />
      <Profile profile={policy.profile} change={change} />
    </>
  );
}

function hintOnMode({ settings: { autoMode }, profile }: PolicyView): string {
  if (autoMode.enabled && profile.declared.autonomyLevel === "low") {
    return "Your profile declares low autonomy, so auto mode lets nothing more through: every Ask waits for you.";
  }
  const isAuto = autoMode.enabled && !autoMode.forbiddenBy;
  const mode = isAuto
    ? "No prompt for what only reads, can be taken back or runs contained, nor for more of what you have approved in a session."
    : "Every Ask waits for you, unless a rule allows it.";
  const tightenings = tighteningsOf(profile, isAuto);
  return tightenings.length > 0 ? `${mode} But your profile still asks about ${tightenings.join(", and ")}.` : mode;
}

function ModeSettings({ policy, change }: { policy: PolicyView; change: PostPolicy }): VNode {
  const { enabled, softDeny, preset, forbiddenBy } = policy.settings.autoMode;
  const presets = policy.autoRules
    .filter((rule) => rule.action === "soft_deny")
    .flatMap((rule) => rule.label ?? rule.rule ?? []);
  return (
    <Section title="Mode" hint="For all your projects. A Block is final in every mode.">
      <ul class="card rows">
        <Setting name="Permission mode" hint={hintOnMode(policy)}>
          <Segments
            label="Permission mode"
            value={enabled ? "auto" : "default"}
            options={MODES}
            onChange={(mode) => change("policy/auto-mode", { enabled: mode === "auto" })}
          />
        </Setting>
        {enabled && (
          <Setting
            name="Work on its own branch"
            hint="No prompt for pushing a branch other than the default one to the project's own remote, or for its pull requests and issues. A merge or a release still asks."
          >
            <Segments
              label="Work on its own branch"
              value={preset ? "on" : "off"}
              options={SWITCH}
              onChange={(state) => change("policy/auto-mode", { preset: state === "on" ? "own-branch" : null })}
            />
          </Setting>
        )}
        {enabled && (
          <Setting name="Refuse without a prompt" hint={capitalised([...new Set(presets)].join("; "))}>
            <Segments
              label="Refuse without a prompt"
              value={softDeny ? "on" : "off"}
              options={SWITCH}
              onChange={(state) => change("policy/auto-mode", { softDeny: state === "on" })}
            />
          </Setting>
        )}
      </ul>
      {forbiddenBy && <Problem tone="ask">{`${forbiddenBy} keeps auto mode from allowing anything here.`}</Problem>}
    </Section>
  );
}
