// From effects to a verdict: every rule of the policy table is tried on every effect, and the strictest finding decides.
import { messageOf } from "../platform/errors.ts";
import { actOf, type Effect, isChange, type Span } from "./effect.ts";
import { addCover } from "./policy/cover.ts";
import type { Facts } from "./policy/facts.ts";
import { RULE_IDS, RULES, type RuleId } from "./policy/index.ts";
import { type Case, STAGES } from "./policy/rule.ts";
import { FileAccess } from "./scope/access.ts";
import type { Finding, Verdict } from "./verdict.ts";

/** Opens the reason when a verdict is cut short by a fault in Vanta, and not by a limit. */
export const FAULT = "Vanta failed while reading it";

const CASES = new Map<Case["about"][number], (Case & { rule: RuleId })[]>();
for (const rule of RULE_IDS) {
  for (const each of RULES[rule].cases) {
    for (const about of each.about) CASES.set(about, [...(CASES.get(about) ?? []), { rule, ...each }]);
  }
}

function findingOf(rule: RuleId, words: string, effect: number, span?: Span): Finding {
  const { stage } = RULES[rule];
  // A reason quotes names and code, which can hold line breaks.
  const reason = words.replaceAll("\n", "\\n").replaceAll("\r", "\\r");
  return { stage, rule, risk: stage === "block-floor" ? "block" : "ask", reason, span, effect };
}

function addFindings(findings: Finding[], effect: Effect, at: number, facts: Facts): void {
  const cases = CASES.get("resource" in effect ? actOf(effect) : effect.kind);
  if (!cases) return;
  const isFile = effect.kind === "list" || effect.kind === "read" || isChange(effect);
  const subject = (isFile ? new FileAccess(effect, facts.scope, facts.world) : effect) as never;
  let tripped: RuleId | undefined;
  for (const { rule, applies, reason, unsaved } of cases) {
    if (rule === tripped || !applies(subject, facts)) continue;
    const finding = findingOf(rule, reason(subject, facts), at, effect.span);
    if (unsaved) finding.unsaved = unsaved(subject, facts);
    if (finding.risk === "ask") addCover(finding, effect, facts);
    findings.push(finding);
    tripped = rule;
  }
}

export function judge(facts: Facts): Verdict {
  const findings: Finding[] = [];
  facts.effects.forEach((effect, at) => {
    try {
      addFindings(findings, effect, at, facts);
    } catch (error) {
      findings.push(findingOf("unreadable", `${FAULT}: ${messageOf(error)}`, at, effect.span));
    }
  });
  return verdictOf(findings, [...facts.effects]);
}

/** The verdict on something that is not an action at all. */
export const unreadable = (what: string): Verdict => recordedVerdict("unreadable", what);

/** A verdict of which only the deciding rule and its reason are known, as the log keeps them. */
export function recordedVerdict(rule: Verdict["rule"], reason: string): Verdict {
  if (rule === "allowed") return { ...verdictOf([], []), reason };
  return verdictOf([findingOf(rule, reason, 0)], [{ kind: "unreadable", what: reason }]);
}

/** Stage by stage. Within one, a finding by which nothing is lost never hides one by which something may be. */
function rank({ rule, stage, unsaved }: Finding): number {
  const { weight } = RULES[rule];
  if (weight === "foremost") return 0.75;
  return (weight === "mild" ? STAGES.length : STAGES.indexOf(stage)) + (unsaved === "none" ? 0.5 : 0);
}

function whyAllowed(effects: Effect[]): string {
  if (effects.some(({ kind }) => kind === "opaque")) return "runs the project's own code or tools, inside the project";
  return effects.some(isChange) ? "changes only files inside the project" : "nothing that it does trips a rule";
}

function verdictOf(findings: Finding[], effects: Effect[]): Verdict {
  const [first] = findings.sort((a, b) => rank(a) - rank(b));
  return {
    risk: first?.risk ?? "allow",
    needs_human: first !== undefined,
    reason: first?.reason ?? whyAllowed(effects),
    stage: first?.stage ?? "reversibility",
    rule: first?.rule ?? "allowed",
    findings,
    effects,
  };
}

/** Whether the action may put a secret's value before the model. */
export const showsSecret = ({ findings, effects }: Verdict): boolean =>
  findings.some(({ rule, effect }) => {
    const cause = effects[effect];
    return (
      (rule === "secret-read" || rule === "credential-store") && !(cause?.kind === "read" && cause.how === "sign-in")
    );
  });
