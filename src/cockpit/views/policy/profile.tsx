import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../../../commands/wording.ts";
import type { ApprovalPreference, ProfileView, Scales } from "../../../core/permissions/shapes.ts";
import { capitalised } from "../../format.ts";
import { summaryOf } from "../../kernel/policy-rules.ts";
import { Button, Dialog, Select } from "../../ui/controls.tsx";
import { Badge, Section, Setting } from "../../ui/layout.tsx";
import type { PostPolicy } from "./post-policy.ts";
import { describeTool } from "./rule-row.tsx";

const SCALES: { [Scale in keyof Scales]: [name: string, meaning: string, ...steps: Scales[Scale][]] } = {
  autonomyLevel: [
    "Autonomy",
    "Low makes auto mode ask as much as the default mode. The others add no prompts.",
    "low",
    "medium",
    "high",
  ],
  scopeAppetite: [
    "Scope",
    "Narrow makes auto mode ask about all that is outside the project and the temp folder. The others add no prompts.",
    "narrow",
    "normal",
    "broad",
  ],
  riskTolerance: [
    "Risk",
    "Conservative asks about all that cannot be taken back, even where a rule allows it. The others add no prompts.",
    "conservative",
    "balanced",
    "aggressive",
  ],
  detailLevel: ["Detail", "Only a record of your preference. It changes no decision.", "concise", "normal", "detailed"],
};

/** How the profile makes the gate ask more than the mode alone would. */
export function tighteningsOf({ declared, approvalPreferences, habits }: ProfileView, isAuto: boolean): string[] {
  const asksAlways = Object.keys(approvalPreferences).filter((tool) => approvalPreferences[tool] === "always_ask");
  return [
    isAuto && declared.scopeAppetite === "narrow" && "what is outside the project",
    (declared.riskTolerance === "conservative" || Object.values(approvalPreferences).includes("ask_only_one_way")) &&
      "what cannot be taken back",
    ...asksAlways.map((tool) => (tool === "*" ? "every action" : `every use of ${tool}`)),
    habits.length > 0 && "what you have often denied",
  ].filter((each) => each !== false);
}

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
      hint={`It can only add prompts. You have approved ${formatCount(signals.approved)} and denied ${formatCount(signals.denied)}.`}
      tools={<Button onClick={() => setIsResetting(true)}>Reset…</Button>}
    >
      <ul class="card rows">
        {(Object.keys(SCALES) as (keyof Scales)[]).map((scale) => {
          const [name, meaning, ...steps] = SCALES[scale];
          const suggested = evidence[scale] ? ` Your answers suggest ${inferred[scale]}, as ${evidence[scale]}.` : "";
          return (
            <Setting key={scale} name={name} hint={`${meaning}${suggested}`}>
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
          <Setting key={tool} name={describeTool(tool)} hint="When to ask, beyond what the mode and your rules ask">
            <Select
              label={`Preference for ${tool}`}
              value={preference}
              options={[...PREFERENCES, ["", "No preference"]]}
              onChange={(chosen) => change("policy/profile", { approvalPreferences: { [tool]: chosen || null } })}
            />
          </Setting>
        ))}
        {habits.map(({ about, denied, approved }) => (
          <Setting
            key={about}
            name={about.replace(/^\S+/, (id) => summaryOf(id) ?? id)}
            hint={`Lately denied ${denied}, approved ${approved}`}
          >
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
