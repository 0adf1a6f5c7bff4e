// The narrowest rules that are still of use, for an answer of "always" or "never".

import { decideOn, openFindings, PERSON_ONLY, unvouchedCode, withRules } from "../core/permissions/decide.ts";
import { NARROWERS } from "../core/permissions/describe.ts";
import { targetOf } from "../core/permissions/place.ts";
import type { Rule, Selector, Suggestion } from "../core/permissions/shapes.ts";
import { runsBehind, type Subject, toolOf } from "../core/permissions/subject.ts";
import { bareText } from "../core/phrase.ts";
import type { RuleId } from "../core/policy/index.ts";
import { isWithin, parentOf } from "../core/scope/paths.ts";
import type { Finding } from "../core/verdict.ts";
import { shellQuote } from "../platform/quote.ts";
import { redact } from "../platform/redact.ts";
import type { Policy } from "./policy.ts";
import { isSameRule } from "./rule-schema.ts";

const MAX_RULES = 8;
const MAX_LENGTH = 500;

/** For these the subcommand says what happens, and the arguments change from one time to the next. */
const ROUTINE: ReadonlySet<RuleId> = new Set(["push", "forge-write", "history-rewrite", "publish", "push-with-lease"]);

/** They fetch the one package that their first argument names. */
const RUNNER = /^(?:npx|bunx|uvx)$/;

export const holdsSecret = (rule: Selector): boolean =>
  NARROWERS.some((key) => rule[key] !== undefined && redact(rule[key]) !== rule[key]);

const isStorable = (selector: Selector): boolean =>
  !holdsSecret(selector) && NARROWERS.every((key) => (selector[key]?.length ?? 0) <= MAX_LENGTH);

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
  const subcommand = ROUTINE.has(rule) || RUNNER.test(program ?? "") ? subcommandOf(argv) : undefined;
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

function always(policy: Policy, subject: Subject, scope: Selector): Rule[] | string {
  const open = openFindings(policy, subject);
  if (open.some(({ rule }) => PERSON_ONLY.has(rule))) return "only a person can answer this, each time";
  const needs = [
    ...open.map((finding) => (finding.rule === "unreadable" ? [] : selectorsFor(subject, finding, policy.scope.home))),
    ...(subject.unsandboxed ? unvouchedCode(policy, subject).map((at) => selectorsForCode(subject, at)) : []),
  ];
  const rules: Rule[] = [];
  for (const selectors of needs) {
    if (selectors.length === 0) return "part of it cannot be read beforehand, so no rule can name it";
    const selector = selectors.find(isStorable);
    if (!selector) return "a rule for it would hold a secret, or be too long";
    const rule: Rule = { action: "allow", ...scope, ...selector };
    if (!rules.some((other) => isSameRule(other, rule))) rules.push(rule);
    if (rules.length > MAX_RULES) return `it would take more than ${MAX_RULES} rules`;
  }
  const after = decideOn(withRules(policy, rules), subject);
  if (after.decision !== "allow") return `an allow rule would not settle it: ${after.reason}`;
  return rules.length > 0 ? rules : "it was not the policy that asked";
}

function never(policy: Policy, subject: Subject, scope: Selector): Rule[] {
  const finding = openFindings(policy, subject)[0] ?? subject.verdict.findings[0];
  const selectors = (finding ? selectorsFor(subject, finding, policy.scope.home) : []).map((selector) => ({
    ...selector,
    // A host is denied to every program, and a push however it is forced.
    command: selector.host ? undefined : selector.command,
    rule: selector.rule === "push" ? undefined : selector.rule,
  }));
  const rule = [...selectors, { pattern: bareText(subject.text), exact: true }]
    .filter((selector) => isStorable(selector) && selector.pattern !== "")
    .map((selector): Rule => ({ action: "deny", ...scope, ...selector }))
    .find((candidate) => decideOn(withRules(policy, [candidate]), subject).decision === "deny");
  return rule ? [rule] : [];
}

/** Each rule is scoped to the action's tool and to its project, and has been tried on the action. */
export function suggest(policy: Policy, subject: Subject): Suggestion {
  const scope = { tool: toolOf(subject), project: policy.scope.project };
  const allowing = always(policy, subject, scope);
  const denying = never(policy, subject, scope);
  return typeof allowing === "string"
    ? { always: [], never: denying, whyNotAlways: allowing }
    : { always: allowing, never: denying };
}
