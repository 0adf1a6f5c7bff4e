// Whether a rule that allows speaks for a finding. It is read narrowly: what is in doubt, it does not cover.
import type { Effect } from "../effect.ts";
import { bareText } from "../phrase.ts";
import { RULES, type RuleId } from "../policy/index.ts";
import { extentOf, type RuleCommand, reaches } from "./command.ts";
import { changesBranch, isUnder, pushesAsNamed, usesMethod } from "./destination.ts";
import { isForTool, type Matcher } from "./matcher.ts";
import { holds, targetOf } from "./place.ts";
import { runsBehind, type Subject, toolOf } from "./subject.ts";

/** How the rule's command covers an effect's: as the whole of it, or as its start. */
function coverage(
  command: RuleCommand,
  exact: boolean | undefined,
  subject: Subject,
  at: number,
): "whole" | "start" | undefined {
  const runs = runsBehind(subject.verdict, at);
  const effect = subject.verdict.effects[at];
  const push = effect && pushesAsNamed(command, effect);
  for (const [depth, run] of runs.entries()) {
    const inner = runs[depth - 1];
    const extent = extentOf(command, run);
    if (!extent || (exact && extent !== "whole") || (inner && !reaches(command, run.argv, inner.argv))) continue;
    // `git push origin topic` does not cover the second half of `git push origin topic main`.
    if (push && push !== "yes" && run.command?.words.length !== command.parsed.words.length) continue;
    return inner ? "start" : extent;
  }
  const isPlainPush = push === "yes" && !exact && command.parsed.options.length === 0;
  return isPlainPush && runs[0]?.argv[1] === "push" ? "start" : undefined;
}

/** A bare piece of text vouches for nothing in a shell command, an address or a path that it merely appears beside. */
function coversByText({ part = "", host, command, path }: Matcher, subject: Subject, effect?: Effect): boolean {
  if (host || command || path) return subject.text.includes(part);
  if (toolOf(subject) === "shell_cmd" || effect?.kind === "connect") return false;
  const target = targetOf(effect);
  return target ? target.kind !== "unknown" && target.path.includes(part) : subject.text.includes(part);
}

function coversDestination({ host, rule: { method, branch } }: Matcher, effect: Effect | undefined): boolean {
  if (method && !(effect && usesMethod(method, effect) === "yes")) return false;
  if (branch && !(effect && changesBranch(branch, effect) === "yes")) return false;
  if (!host) return true;
  const actual = effect?.kind === "connect" ? effect.host : null;
  return actual !== null && (host.startsWith("*.") ? isUnder(actual, host.slice(2)) : actual === host);
}

/** `at` is the effect, and `id` the rule of the policy that it tripped. */
export function covers(matcher: Matcher, subject: Subject, at: number, id: RuleId | undefined): boolean {
  const { rule, command, path, whole, part } = matcher;
  if ((rule.rule !== undefined && rule.rule !== id) || !isForTool(matcher, subject)) return false;
  const effect = subject.verdict.effects[at];
  const target = targetOf(effect);
  const place = path && target && target.kind !== "unknown" ? path.fold(target.path) : undefined;
  if (whole !== undefined && whole !== bareText(subject.text)) return false;
  if (part !== undefined && !coversByText(matcher, subject, effect)) return false;
  if (path && !(place !== undefined && holds(path, place))) return false;
  if (!coversDestination(matcher, effect)) return false;
  const extent = command && coverage(command, rule.exact, subject, at);
  if (command && !extent) return false;
  if (id === undefined || rule.rule !== undefined || whole !== undefined) return true;
  switch (RULES[id].answeredBy) {
    case "rule-naming-the-secret": {
      const namesPath = path !== undefined && path.base === place && target?.kind === "path";
      return extent === "whole" || matcher.namesSecret === true || (namesPath && id !== "secret-read");
    }
    case "rule-naming-the-code":
      return extent === "whole" && /^[^-]/.test(command?.typed.slice(1).at(-1) ?? "");
    case "rule-naming-the-option":
      if (!command) return rule.branch === undefined;
      return (
        extent === "whole" ||
        command.parsed.options.some(({ name }) => /^--force|^--delete$|^-[dn]$|^--no-verify$/.test(name))
      );
    default:
      return true;
  }
}
