import { type Action, toCall } from "../core/action.ts";
import type { Effect } from "../core/effect.ts";
import { Judge } from "../core/judge.ts";
import { RULES, type RuleId, STAGES } from "../core/rules.ts";
import type { Finding, Verdict } from "../core/verdict.ts";
import { messageOf } from "../platform/errors.ts";
import type { World } from "../platform/world.ts";
import { Analysis } from "./analysis.ts";
import { NEEDS_WATCHING, PastLimit, withDeadline } from "./limits.ts";
import { readCall, readers } from "./tools/call.ts";

/** Stage by stage, except that looking outside and scratch work never hide a graver reason. */
const rank = ({ rule, stage }: Finding): number =>
  rule === "outside-read" || rule === "temp-folder" ? STAGES.length : STAGES.indexOf(stage);

function findingOf(rule: RuleId, reason: string, effects: Effect[], effect: number): Finding {
  const stage = RULES[rule];
  return { stage, rule, risk: stage === "block-floor" ? "block" : "ask", reason, span: effects[effect]?.span, effect };
}

function whyAllowed(effects: Effect[]): string {
  if (effects.some(({ kind }) => kind === "opaque")) return "runs the project's own code or tools, inside the project";
  const changes = effects.some(({ kind }) => kind === "write" || kind === "delete");
  return changes ? "changes only files inside the project" : "nothing that it does trips a rule";
}

function verdictOf(findings: Finding[], effects: Effect[]): Verdict {
  const [first] = findings.sort((a, b) => rank(a) - rank(b));
  if (!first) {
    return {
      risk: "allow",
      needs_human: false,
      reason: whyAllowed(effects),
      stage: "reversibility",
      rule: "allowed",
      findings,
      effects,
    };
  }
  return {
    risk: first.risk,
    needs_human: true,
    reason: first.reason,
    stage: first.stage,
    rule: first.rule,
    findings,
    effects,
  };
}

/** The verdict on something that is not an action at all. */
export function unreadable(why: string): Verdict {
  const effects: Effect[] = [{ kind: "hazard", rule: "unreadable", what: why }];
  return verdictOf([findingOf("unreadable", why, effects, 0)], effects);
}

/** Opens the reason when a verdict is cut short by a fault in Vanta, and not by a limit. */
export const FAULT = "Vanta failed while reading it";

function cutShort(error: unknown): string {
  if (error instanceof RangeError && error.message.includes("call stack"))
    return "cannot be read: it is nested too deep";
  return error instanceof PastLimit ? `cannot be read: ${error.message}` : `${FAULT}: ${messageOf(error)}`;
}

/** Each effect is judged as soon as it is found, so that all found before a limit or a failure still counts. */
function attempt(action: Action, world: World, isWatched: boolean): Verdict | undefined {
  const findings: Finding[] = [];
  const analysis = new Analysis(world, readers, isWatched, (effect) => judge.effect(effect));
  const { effects } = analysis;
  const trip = (rule: RuleId, reason: string): void =>
    void findings.push(findingOf(rule, reason, effects, effects.length - 1));
  const judge: Judge = new Judge(world, analysis.scope, trip);
  const read = (): void => readCall(analysis, toCall(action));
  try {
    if (isWatched) withDeadline(read);
    else read();
  } catch (error) {
    if (error === NEEDS_WATCHING) return undefined;
    const what = cutShort(error);
    effects.push({ kind: "hazard", rule: "unreadable", what });
    trip("unreadable", what);
  }
  return verdictOf(findings, effects);
}

/**
 * Judges an action, and never throws. A watchdog costs more than an ordinary verdict does, so only an action that
 * turns out to be large is begun again under one.
 */
export const assess = (action: Action, world: World): Verdict =>
  attempt(action, world, false) ?? (attempt(action, world, true) as Verdict);
