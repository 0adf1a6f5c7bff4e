// The narrowest rules that are still of use, for an answer of "always" or "never".

import { shellQuote } from "../../platform/quote.ts";
import { branchOf } from "../git-effect.ts";
import { bareText } from "../phrase.ts";
import { RULES } from "../policy/index.ts";
import { isWithin, parentOf } from "../scope/paths.ts";
import type { Finding } from "../verdict.ts";
import { decideOn, isForPersonOnly, openFindings, unvouchedCode, withRules } from "./decide.ts";
import { isSameRule, NARROWERS } from "./describe.ts";
import type { OperatorPolicy } from "./operator-policy.ts";
import { targetOf } from "./place.ts";
import type { Rule, Selector, Suggestion } from "./shapes.ts";
import { runsBehind, type Subject, toolOf } from "./subject.ts";

const MAX_RULES = 8;
const MAX_LENGTH = 500;

/** They fetch the one package that their first argument names. */
const RUNNER = /^(?:npx|bunx|uvx)$/;

/** Masks the secrets in a text. */
type Redact = (text: string) => string;

export const holdsSecret = (rule: Selector, redact: Redact): boolean =>
  NARROWERS.some((key) => rule[key] !== undefined && redact(rule[key]) !== rule[key]);

const isStorable = (selector: Selector, redact: Redact): boolean =>
  !holdsSecret(selector, redact) && NARROWERS.every((key) => (selector[key]?.length ?? 0) <= MAX_LENGTH);

const commandOf = (argv: (string | null)[]): string | undefined =>
  argv.length > 0 && argv.every((word) => word !== null) ? argv.map(shellQuote).join(" ") : undefined;

/** `git push` of `git push origin main`, and `gh pr create` of `gh pr create --fill`. */
function subcommandOf([program, ...args]: (string | null)[]): string | undefined {
  // `gh api` and its like can do anything; only their arguments say what.
  if (args[0] === "api") return undefined;
  const words = args.slice(0, program === "git" || RUNNER.test(program ?? "") ? 1 : 2);
  const end = words.findIndex((word) => !/^[a-z][a-z-]*$/.test(word ?? ""));
  const plain = end < 0 ? words : words.slice(0, end);
  return program && plain.length > 0 ? [shellQuote(program), ...plain].join(" ") : undefined;
}

/** Ways to name a finding, the most useful first. */
function selectorsFor(subject: Subject, { effect: at, rule }: Finding, home: string): Selector[] {
  const effect = subject.verdict.effects[at];
  const target = targetOf(effect);
  const argv = runsBehind(subject.verdict, at)[0]?.argv ?? [];
  const program = argv[0] ? shellQuote(argv[0]) : undefined;
  const command = commandOf(argv);
  const subcommand = RULES[rule].routine || RUNNER.test(program ?? "") ? subcommandOf(argv) : undefined;
  const wholeText = { pattern: bareText(subject.text), exact: true, rule };
  if (effect?.kind === "connect") return effect.host ? [{ command: program, host: effect.host }] : [];
  if (target?.kind === "unknown") return [];
  if (target && !target.path.includes("*")) {
    // A rule for a path takes in all that is below it, which for `~` or `/etc` is far more than was asked.
    const isWide = isWithin(home, target.path) || parentOf(target.path) === "/";
    const isNarrow = rule === "temp-folder" || (!isWide && (target.kind === "path" || rule === "outside-read"));
    return [isNarrow ? { path: target.path, rule } : { ...wholeText, path: target.path }];
  }
  if (rule === "unknown-tool") return [{ rule }];
  // The command that runs downloaded code does not say where the code came from.
  if (!command || rule === "downloaded-code")
    return [...(subcommand ? [{ command: subcommand, rule }] : []), wholeText];
  return [subcommand ? { command: subcommand, rule } : { command, exact: true, rule }];
}

/** For unread code that would run with no sandbox. */
function selectorsForCode(subject: Subject, at: number): Selector[] {
  const argv = runsBehind(subject.verdict, at)[0]?.argv ?? [];
  const subcommand = subcommandOf(argv);
  const whole = commandOf(argv);
  if (subcommand) return [{ command: subcommand }];
  return [whole ? { command: whole, exact: true } : { pattern: bareText(subject.text), exact: true }];
}

function always(policy: OperatorPolicy, subject: Subject, scope: Selector, redact: Redact): Rule[] | string {
  const open = openFindings(policy, subject);
  if (open.some(({ rule }) => isForPersonOnly(rule))) return "only a person can answer this, each time";
  const needs = [
    ...open.map((finding) => (finding.rule === "unreadable" ? [] : selectorsFor(subject, finding, policy.scope.home))),
    ...(subject.unsandboxed ? unvouchedCode(policy, subject).map((at) => selectorsForCode(subject, at)) : []),
  ];
  const rules: Rule[] = [];
  for (const selectors of needs) {
    if (selectors.length === 0) return "part of it cannot be read beforehand, so no rule can name it";
    const selector = selectors.find((each) => isStorable(each, redact));
    if (!selector) return "a rule for it would hold a secret, or be too long";
    const rule: Rule = { action: "allow", ...scope, ...selector };
    if (!rules.some((other) => isSameRule(other, rule))) rules.push(rule);
    if (rules.length > MAX_RULES) return `it would take more than ${MAX_RULES} rules`;
  }
  const after = decideOn(withRules(policy, rules), subject);
  if (after.decision !== "allow") return `an allow rule would not settle it: ${after.reason}`;
  return rules.length > 0 ? rules : "it was not the policy that asked";
}

function never(policy: OperatorPolicy, subject: Subject, scope: Selector, redact: Redact): Rule[] {
  const finding = openFindings(policy, subject)[0] ?? subject.verdict.findings[0];
  const selectors = (finding ? selectorsFor(subject, finding, policy.scope.home) : []).map((selector) => ({
    ...selector,
    // A host is denied to every program, and a push however it is forced.
    command: selector.host ? undefined : selector.command,
    rule: selector.rule === "push" ? undefined : selector.rule,
  }));
  const rule = [...selectors, { pattern: bareText(subject.text), exact: true }]
    .filter((selector) => isStorable(selector, redact) && selector.pattern !== "")
    .map((selector): Rule => ({ action: "deny", ...scope, ...selector }))
    .find((candidate) => decideOn(withRules(policy, [candidate]), subject).decision === "deny");
  return rule ? [rule] : [];
}

/** Each rule is scoped to the action's tool and to its project, and has been tried on the action. */
export function suggest(policy: OperatorPolicy, subject: Subject, redact: Redact): Suggestion {
  const scope = { tool: toolOf(subject), project: policy.scope.project };
  const allowing = always(policy, subject, scope, redact);
  const denying = never(policy, subject, scope, redact);
  if (typeof allowing === "string") return { always: [], session: [], never: denying, whyNotAlways: allowing };
  const branches = subject.verdict.effects.flatMap(
    (effect) => (effect.kind === "git" && effect.git === "push" && branchOf(effect)) || [],
  );
  const session = allowing.map((rule) =>
    rule.command === "git push" && branches.length > 0 ? { ...rule, branch: branches.join(",") } : rule,
  );
  return { always: allowing, session, never: denying };
}

/** That an agent did these often is no reason to stop asking. */
export const isNeverProposed = ({ rule }: Finding): boolean =>
  RULES[rule].answeredBy === "rule-naming-the-secret" ||
  ["downloaded-code", "privilege", "startup-file", "agent-config"].includes(rule);

/** Reading and scratch work go from file to file, so a rule for one file spares little. */
export function beyondOneFile(rule: Rule, folderAround: (path: string) => string): Rule {
  const { tool: _, path, ...rest } = rule;
  if (rule.rule === "temp-folder") return rest;
  return rule.rule === "outside-read" && path !== undefined ? { ...rest, path: folderAround(path) } : rule;
}
