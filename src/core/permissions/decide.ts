// From a verdict to a decision: rules, then auto mode, then the operator profile.

import type { ToolCall } from "../action.ts";
import { describeCall } from "../phrase.ts";
import { RULES, type RuleId } from "../policy/index.ts";
import type { Finding, Verdict } from "../verdict.ts";
import { COVER_LABELS, isCovered } from "./auto-mode.ts";
import type { Decision, Layer, Mode } from "./decision.ts";
import { describeRule } from "./describe.ts";
import { holdsIn, type OperatorPolicy } from "./operator-policy.ts";
import { reasonToAsk } from "./profile.ts";
import type { RuleMatch, RuleSet } from "./rule-set.ts";
import type { AutoRule, Rule, Sourced } from "./shapes.ts";
import { runsBehind, type Subject } from "./subject.ts";

/** No rule and no mode answers these. */
export const isForPersonOnly = (rule: RuleId): boolean => RULES[rule].answeredBy === "person";

const MAX_REASONS = 4;
const MAX_GRANTS = 8;
const INLINE_CODE = /^(?:python[\d.]*|node|deno|bun|ruby|perl|php) (?:\S+ )*?(?:-[ce]?|--eval|eval)(?: |$)/;

const ask = (layer: Layer, reason: string): Decision => ({ decision: "ask", layer, reason });

const cite = (rule: Sourced<Rule | AutoRule>): string => `${describeRule(rule)} (${rule.origin})`;

/** Without a `mode`, the settings choose. */
export const decide = (policy: OperatorPolicy, call: ToolCall, verdict: Verdict, mode?: Mode): Decision =>
  decideOn(policy, { tool: call.tool, text: describeCall(call), verdict }, mode);

export function decideOn(policy: OperatorPolicy, subject: Subject, mode?: Mode): Decision {
  const decision = throughLayers(policy, subject, mode ? mode === "auto" : policy.settings.autoMode.enabled);
  return policy.notice ? { ...decision, notice: policy.notice } : decision;
}

/** The same policy with more of the operator's rules, to see what they would change. */
export function withRules<Policy extends OperatorPolicy>(policy: Policy, rules: Rule[], origin = "proposed"): Policy {
  const added = rules.map((rule): Sourced<Rule> => ({ ...rule, source: "user", origin }));
  const extended = (set: keyof OperatorPolicy["ruleSets"], action: Rule["action"]): RuleSet<Rule> =>
    policy.ruleSets[set].with(added.filter((rule) => rule.action === action && holdsIn(rule, policy.scope)));
  const ruleSets = {
    allow: extended("allow", "allow"),
    ask: extended("ask", "ask"),
    ownAsk: extended("ownAsk", "ask"),
    deny: extended("deny", "deny"),
  };
  return { ...policy, rules: [...policy.rules, ...added], ruleSets };
}

/** The same policy with folders that may be read, though they lie outside the project. */
export function withReadable<Policy extends OperatorPolicy>(policy: Policy, folders: string[] = []): Policy {
  const rules = folders.map((path): Rule => ({ action: "allow", rule: "outside-read", path }));
  return rules.length === 0 ? policy : withRules(policy, rules, "the host's own skills and plugins");
}

/** The findings that no allow rule speaks for. */
export const openFindings = (policy: OperatorPolicy, subject: Subject): Finding[] =>
  subject.verdict.findings.filter(
    ({ effect, rule }) => isForPersonOnly(rule) || !policy.ruleSets.allow.covering(subject, effect, rule),
  );

/** The effects that run unread code for which no allow rule speaks. Without a sandbox, they are asked about. */
export const unvouchedCode = (policy: OperatorPolicy, subject: Subject): number[] =>
  subject.verdict.effects.flatMap(({ kind }, at) =>
    kind === "opaque" && !policy.ruleSets.allow.covering(subject, at, undefined) ? at : [],
  );

/** Every refusal comes before every question, and every question before anything is allowed. */
function throughLayers(policy: OperatorPolicy, subject: Subject, isAuto: boolean): Decision {
  const { verdict } = subject;
  const { ruleSets, autoSets, settings } = policy;
  if (verdict.risk === "block") return { decision: "deny", layer: "kernel", reason: verdict.reason };

  const denial = ruleSets.deny.restricting(subject);
  if (denial?.fit === "yes")
    return { decision: "deny", layer: "rules", reason: `denied by the rule: ${cite(denial.rule)}` };
  const refusal = isAuto ? autoSets.soft_deny.restricting(subject, liftedBy(policy, subject)) : undefined;
  if (refusal?.fit === "yes" && settings.autoMode.softDeny) {
    return { decision: "deny", layer: "auto-mode", reason: softDenial(refusal.rule, verdict) };
  }

  if (policy.halted) return ask("config", `everything is asked until this is mended: ${policy.halted}`);
  const asking = denial ?? ruleSets.ask.restricting(subject);
  if (asking) return ask("rules", question(asking, verdict));
  const autoAsking = refusal ?? (isAuto ? autoSets.ask.restricting(subject, liftedBy(policy, subject)) : undefined);
  if (autoAsking) return ask("auto-mode", question(autoAsking, verdict));

  const open = openFindings(policy, subject);
  const autoAllows = isAuto && !settings.autoMode.forbiddenBy;
  const unanswered = open.filter((finding) => !(autoAllows && allowedByAuto(policy, subject, finding)));
  if (unanswered.length > 0) return questionAbout(unanswered, autoAllows && subject.inSession === true);
  const doubt = reasonToAsk(policy, subject, open);
  if (doubt) return ask("profile", doubt);

  if (open.length > 0) return autoAllowance(open, policy, subject);
  const [first] = verdict.findings;
  const rule = first && ruleSets.allow.covering(subject, first.effect, first.rule);
  if (rule) return { decision: "allow", layer: "rules", reason: `allowed by the rule: ${cite(rule)}` };
  return verdict.risk === "allow"
    ? { decision: "allow", layer: "kernel", reason: verdict.reason }
    : ask("kernel", verdict.reason);
}

/** A yes can cover no more than the question has said. */
function questionAbout(findings: Finding[], isRemembered: boolean): Decision {
  // One reason for each rule: the first may be a new package, and the second a migration of the live database.
  const byRule = findings.filter(({ rule }, at) => findings.findIndex((each) => each.rule === rule) === at);
  const reason = [...new Set(byRule.slice(0, MAX_REASONS).map((finding) => finding.reason))].join("; ");
  const offered = isRemembered ? findings.flatMap((finding) => finding.grants ?? []) : [];
  const grants = [...new Map(offered.map((grant) => [grant.id, grant])).values()].slice(0, MAX_GRANTS);
  if (grants.length === 0) return ask("kernel", reason);
  const more = grants.map(({ what }) => what).join(", ");
  return { ...ask("kernel", `${reason}; for the rest of this session, a yes also covers ${more}`), grants };
}

function autoAllowance(findings: Finding[], { settings }: OperatorPolicy, subject: Subject): Decision {
  const covered = findings.filter((finding) => isCovered(finding, settings.autoMode, subject));
  const { reason, cover } = covered[0] ?? { ...(findings[0] as Finding), cover: undefined };
  const allowance: Decision = {
    decision: "allow",
    layer: "auto-mode",
    reason: `${reason}; auto mode allows ${cover ? COVER_LABELS[cover] : "that"}`,
  };
  return cover ? { ...allowance, covers: [...new Set(covered.flatMap((finding) => finding.cover ?? []))] } : allowance;
}

function allowedByAuto({ autoSets, settings }: OperatorPolicy, subject: Subject, finding: Finding): boolean {
  const { effect, rule: id } = finding;
  if (isForPersonOnly(id)) return false;
  if (autoSets.preset.covering(subject, effect, id) || isCovered(finding, settings.autoMode, subject)) return true;
  const isInline = runsBehind(subject.verdict, effect).some(({ argv }) => INLINE_CODE.test(argv.slice(0, 4).join(" ")));
  return !isInline && autoSets.allow.covering(subject, effect, id) !== undefined;
}

/** The operator's rules come before auto mode, but they do not lift what a managed or a project's file restricts. */
function liftedBy(
  { ruleSets, autoSets }: OperatorPolicy,
  subject: Subject,
): (rule: Sourced<AutoRule>, effect: number) => boolean {
  return ({ source, rule: id }, effect) => {
    if (source === "user") return ruleSets.allow.covering(subject, effect, id)?.source === "user";
    const lifters = [ruleSets.allow, ruleSets.ownAsk, autoSets.allow, autoSets.ownAsk];
    return source === "built-in" && lifters.some((rules) => rules.covering(subject, effect, id));
  };
}

function softDenial(rule: Sourced<AutoRule>, { findings }: Verdict): string {
  const finding = rule.source === "built-in" && findings.find((each) => each.rule === rule.rule);
  if (finding) return `${finding.reason}; auto mode refuses ${rule.label}`;
  return `auto mode refuses ${rule.label ?? "this"}, by the rule: ${cite(rule)}`;
}

function question({ rule, fit }: RuleMatch<Rule | AutoRule>, { findings }: Verdict): string {
  const cause = `${fit === "yes" ? "it comes" : "it may come"} under the rule: ${cite(rule)}`;
  return findings[0] ? `${findings[0].reason}; ${cause}` : cause;
}
