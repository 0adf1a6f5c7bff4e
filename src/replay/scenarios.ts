// The modes and presets that a replay compares, and what each makes of a call.
import { decideOn } from "../core/permissions/decide.ts";
import type { Decision, Layer, Mode } from "../core/permissions/decision.ts";
import type { AutoMode } from "../core/permissions/shapes.ts";
import type { Subject } from "../core/permissions/subject.ts";
import type { RuleId } from "../core/policy/index.ts";
import type { Settings } from "../settings/in-force.ts";
import type { Policy } from "../settings/policy.ts";
import { modeOf } from "../settings/settings.ts";

export const SCENARIOS = ["default", "auto", "own-branch"] as const;

/** A mode, or auto mode with a preset. */
export type Scenario = (typeof SCENARIOS)[number];

export const byScenario = <T>(make: (scenario: Scenario) => T): Record<Scenario, T> => ({
  default: make("default"),
  auto: make("auto"),
  "own-branch": make("own-branch"),
});

/** The operator's own scenario, or that of another mode with the operator's preset. */
export const scenarioOf = (settings: Settings, mode: Mode = modeOf(settings)): Scenario =>
  mode === "default" ? mode : (settings.autoMode.preset ?? mode);

/** Gives the scenario that counts in a project with these settings. */
export type ScenarioChoice = (settings: Settings) => Scenario;

export type ScenarioPolicies = Record<Scenario, Policy>;

export function policiesOf(policy: Policy): ScenarioPolicies {
  const { settings } = policy;
  return byScenario((scenario) => {
    const preset = scenario === "own-branch" ? scenario : undefined;
    const autoMode: AutoMode = { ...settings.autoMode, enabled: scenario !== "default", preset };
    return { ...policy, settings: { ...settings, autoMode } };
  });
}

/** The rule of the policy that stops a call, or the layer where it is the operator's own doing. */
export type Cause = RuleId | Layer;

export type Ruling = Pick<Decision, "decision" | "grants"> & { cause?: Cause };

export const isStopped = (rulings: Record<Scenario, Ruling>): boolean =>
  SCENARIOS.some((scenario) => rulings[scenario].decision !== "allow");

export function rulingOn(policy: Policy, subject: Subject): Ruling {
  const { decision, layer, grants } = decideOn(policy, subject);
  if (decision === "allow") return { decision };
  const { verdict } = subject;
  const findings = layer === "kernel" || layer === "auto-mode" ? verdict.findings : [];
  const finding = findings.find(
    (each) =>
      findings.length === 1 ||
      decideOn(policy, { ...subject, verdict: { ...verdict, findings: [each] } }).decision === decision,
  );
  return {
    decision,
    grants,
    cause: finding?.rule ?? (verdict.rule === "allowed" || layer !== "kernel" ? layer : verdict.rule),
  };
}
