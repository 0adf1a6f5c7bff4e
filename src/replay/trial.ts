// What allow rules would have changed, had they been there.
import { decideOn, withRules } from "../core/permissions/decide.ts";
import { holdsIn } from "../core/permissions/operator-policy.ts";
import type { Rule } from "../core/permissions/shapes.ts";
import type { History } from "./history.ts";
import type { ScenarioChoice } from "./scenarios.ts";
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
export function tryRules({ sites, stops }: History, sets: Rule[][], scenarioIn: ScenarioChoice): Outcome[] {
  const outcomes = sets.map(noOutcome);
  const everyRule = [...new Set(sets.flat())];
  for (const own of groupBy(stops.all(), ({ past }) => sites.rootOf(past)).values()) {
    const { policy, policies } = sites.of((own[0] as Stop).past);
    const held = new Set(everyRule.filter((rule) => holdsIn(rule, policy.scope)));
    if (held.size === 0) continue;
    const trials = [
      { kind: "spared", counts: "times", scenario: scenarioIn(policy.settings) },
      { kind: "refused", counts: "refusals", scenario: "default" },
    ] as const;
    for (const { kind, counts, scenario } of trials) {
      const passedWith = (rules: Rule[], asked: Stop[]): Stop[] => {
        if (asked.length === 0 || !rules.some((rule) => held.has(rule))) return [];
        const tried = withRules(policies[scenario], rules);
        return asked.filter(({ subject }) => decideOn(tried, subject).decision === "allow");
      };
      const asked = own.filter((stop) => stop[counts] > 0 && stop.rulings[scenario].decision === "ask");
      // What all the rules together leave stopped, no part of them lets through.
      const passable = passedWith([...held], asked);
      for (const [index, rules] of sets.entries()) {
        for (const stop of passedWith(rules, passable)) outcomes[index]?.[kind].add(stop);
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
  scenarioIn: ScenarioChoice,
): { spared: number; shares: Share[] } {
  const variants = rules.flatMap((rule) => [[rule], rules.filter((other) => other !== rule)]);
  const [together = noOutcome(), ...outcomes] = tryRules(history, [rules, ...variants], scenarioIn);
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
