import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../../../commands/wording.ts";
import type { ApprovalPreference, ProfileView, Scales } from "../../../core/permissions/shapes.ts";
import { capitalised } from "../../format.ts";
import { Button, Dialog, Select } from "../../ui/controls.tsx";
import { Badge, Section, Setting } from "../../ui/layout.tsx";
import type { PostPolicy } from "./post-policy.ts";

const SCALES: { [Scale in keyof Scales]: [name: string, ...steps: Scales[Scale][]] } = {
  autonomyLevel: ["Autonomy", "low", "medium", "high"],
  scopeAppetite: ["Scope", "narrow", "normal", "broad"],
  riskTolerance: ["Risk", "conservative", "balanced", "aggressive"],
  detailLevel: ["Detail", "concise", "normal", "detailed"],
};

const PREFERENCES: [ApprovalPreference, string][] = [
  ["always_ask", "Always ask"],
  ["ask_only_one_way", "Ask if irreversible"],
  ["never_ask", "Add no prompts"],
];

export function Profile({ profile, change }: { profile: ProfileView; change: PostPolicy }): VNode {
  const { declared, inferred, evidence, habits, approvalPreferences, signals } = profile;
  const [isResetting, setIsResetting] = useState(false);
  const reset = (): unknown => change("policy/profile/reset").then(() => setIsResetting(false));
  return (
    <Section
      title="Profile"
      hint={`It can only tighten. You have approved ${formatCount(signals.approved)} and denied ${formatCount(signals.denied)}.`}
      tools={<Button onClick={() => setIsResetting(true)}>Reset…</Button>}
    >
      <ul class="card rows">
        {(Object.keys(SCALES) as (keyof Scales)[]).map((scale) => {
          const [name, ...steps] = SCALES[scale];
          return (
            <Setting
              key={scale}
              name={name}
              hint={`Inferred: ${inferred[scale]}${evidence[scale] ? `, as ${evidence[scale]}` : ""}`}
            >
              <Select
                label={name}
                value={declared[scale]}
                options={steps.map((step) => [step, capitalised(step)])}
                onChange={(step) => change("policy/profile", { declared: { [scale]: step } })}
              />
            </Setting>
          );
        })}
        {Object.entries(approvalPreferences).map(([tool, preference]) => (
          <Setting key={tool} name={tool === "*" ? "Any tool" : tool} hint="Approval preference">
            <Select
              label={`Preference for ${tool}`}
              value={preference}
              options={[...PREFERENCES, ["", "No preference"]]}
              onChange={(chosen) => change("policy/profile", { approvalPreferences: { [tool]: chosen || null } })}
            />
          </Setting>
        ))}
        {habits.map(({ about, denied, approved }) => (
          <Setting key={about} name={about} hint={`Lately denied ${denied}, approved ${approved}`}>
            <Badge tone="ask">Now asks</Badge>
          </Setting>
        ))}
      </ul>
      {isResetting && (
        <Dialog
          title="Reset your profile?"
          onClose={() => setIsResetting(false)}
          confirm={{ text: "Reset", look: "danger", run: reset }}
        >
          <p class="muted">What you declared, and what was inferred from your answers, goes back to the defaults.</p>
        </Dialog>
      )}
    </Section>
  );
}
