// What allow rules would have changed, had they been there.
import { decideOn, withRules } from "../core/permissions/decide.ts";
import type { Mode } from "../core/permissions/decision.ts";
import { holdsIn } from "../core/permissions/operator-policy.ts";
import type { Rule } from "../core/permissions/shapes.ts";
import type { Policy } from "../settings/policy.ts";
import { modeOf } from "../settings/settings.ts";
import type { History } from "./history.ts";
import type { Stop } from "./stops.ts";

export interface Outcome {
  /** Prompts that would not have been shown. */
  spared: Set<Stop>;
  /** Refused by the operator, and let through by the rules. */
  refused: Set<Stop>;
}

export const noOutcome = (): Outcome => ({ spared: new Set(), refused: new Set() });

export const timesOf = (stops: Iterable<Stop>): number => [...stops].reduce((sum, { times }) => sum + times, 0);

/** One outcome for each set of rules. Refusals are tried in default mode, where nothing but a rule lets an Ask through. */
export function tryRules({ sites, stops }: History, sets: Rule[][], mode: Mode | undefined): Outcome[] {
  const outcomes = sets.map(noOutcome);
  const everyRule = [...new Set(sets.flat())];
  for (const [policy, own] of groupBy(stops.all(), (stop) => sites.of(stop.past).policy)) {
    const held = new Set(everyRule.filter((rule) => holdsIn(rule, policy.scope)));
    if (held.size === 0) continue;
    const used = mode ?? modeOf(policy.settings);
    const widest = withRules(policy, [...held]);
    const tried: Policy[] = [];
    for (const stop of own) {
      const questions: [keyof Outcome, Mode][] = [];
      if (stop.times > 0 && stop.decisions[used] === "ask") questions.push(["spared", used]);
      if (stop.refusals > 0 && stop.decisions.default === "ask") questions.push(["refused", "default"]);
      if (questions.length === 0) continue;
      const { subject } = sites.judge(stop.past);
      for (const [kind, within] of questions) {
        // What all the rules together leave stopped, no part of them lets through.
        if (decideOn(widest, subject, within).decision !== "allow") continue;
        for (const [index, rules] of sets.entries()) {
          if (!rules.some((rule) => held.has(rule))) continue;
          tried[index] ??= withRules(policy, rules);
          if (decideOn(tried[index], subject, within).decision === "allow") outcomes[index]?.[kind].add(stop);
        }
      }
    }
  }
  return outcomes;
}

export interface Share extends Outcome {
  rule: Rule;
  /** Prompts that take this rule and some of the others. */
  sparedWithOthers: number;
}

/** What the rules spare together, and each one's part. A refusal counts against every rule that it takes to undo it. */
export function weighRules(
  history: History,
  rules: Rule[],
  mode: Mode | undefined,
): { spared: number; shares: Share[] } {
  const variants = rules.flatMap((rule) => [[rule], rules.filter((other) => other !== rule)]);
  const [together = noOutcome(), ...outcomes] = tryRules(history, [rules, ...variants], mode);
  const shares = rules.map((rule, index): Share => {
    const [alone = noOutcome(), without = noOutcome()] = outcomes.slice(2 * index);
    const needed = (kind: keyof Outcome): Stop[] =>
      [...together[kind]].filter((stop) => !without[kind].has(stop) && !alone[kind].has(stop));
    const refused = new Set([...alone.refused, ...needed("refused")]);
    return { rule, spared: alone.spared, sparedWithOthers: timesOf(needed("spared")), refused };
  });
  return { spared: timesOf(together.spared), shares };
}

export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
