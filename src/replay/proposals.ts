// The few rules that would have spared the most prompts.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { GAP } from "../audit/logged-call.ts";
import { describeRule } from "../core/permissions/describe.ts";
import type { Rule } from "../core/permissions/shapes.ts";
import { beyondOneFile, isNeverProposed, suggest } from "../core/permissions/suggest.ts";
import { isWithin } from "../core/scope/paths.ts";
import { visibleLine } from "../platform/visible.ts";
import { redact } from "../secrets/redact.ts";
import type { History } from "./history.ts";
import type { ScenarioChoice } from "./scenarios.ts";
import type { Stop } from "./stops.ts";
import { type Outcome, timesOf, tryRules } from "./trial.ts";

/** A rule that is worth having shows among the most frequent prompts. It is then tried on all of them. */
const SAMPLE = 1500;
const CANDIDATES_PER_RULE = 6;
const FEWEST_SPARED = 2;
/** A rule is widened only where this many narrower ones would be needed in its place. */
const FEWEST_TO_WIDEN = 3;

/** The rules that one prompt needs, all together. */
interface Candidate {
  rules: Rule[];
  votes: number;
  /** The narrowest rules that this stands for. */
  replaces: Set<string>;
  isWidened: boolean;
}

const nameOf = (rules: Rule[]): string => rules.map(describeRule).sort().join("\n");

/** The line that is shown must save this very rule, and the rule must name what was really run. */
function canBeTyped(rule: Rule): boolean {
  const text = describeRule(rule);
  return visibleLine(text) === text && !GAP.test(text);
}

const everywhere = ({ project: _, ...rule }: Rule): Rule => rule;

/** The repository that holds a path, or else its folder. Never the home folder, nor one at the top of the disk. */
function folderAround(path: string, home: string): string {
  const folders: string[] = [];
  for (let at = path; !isWithin(home, at) && dirname(at) !== "/"; at = dirname(at)) folders.push(at);
  return folders.find((folder) => existsSync(join(folder, ".git"))) ?? folders[1] ?? path;
}

function candidatesIn({ sites, stops }: History, scenarioIn: ScenarioChoice): Candidate[] {
  const candidates = new Map<string, Candidate>();
  const asks = stops
    .all()
    .filter((stop) => stop.rulings[scenarioIn(sites.of(stop.past).policy.settings)].decision === "ask");
  const mostFrequent = asks.reverse().sort((a, b) => b.times - a.times);
  for (const { past, subject, times } of mostFrequent.slice(0, SAMPLE)) {
    const { policy, isGone } = sites.of(past);
    if (subject.verdict.findings.some(isNeverProposed)) continue;
    const { always } = suggest(policy, subject, redact);
    if (always.length === 0 || !always.every(canBeTyped)) continue;
    // A rule for a project that is gone would spare nothing from now on.
    const narrowest = isGone ? always.map(everywhere) : always;
    const wider = narrowest.map((rule) => beyondOneFile(rule, (path) => folderAround(path, policy.scope.home)));
    const forms = [narrowest, wider, narrowest.map(everywhere), wider.map(everywhere)];
    const voted = new Set<string>();
    for (const form of forms) {
      const rules = distinct(form);
      const name = nameOf(rules);
      if (voted.has(name)) continue;
      voted.add(name);
      const candidate = candidates.get(name) ?? { rules, votes: 0, replaces: new Set(), isWidened: true };
      candidates.set(name, candidate);
      candidate.votes += times;
      candidate.isWidened &&= form !== narrowest;
      // Many files of one project are no reason to allow a folder in all projects.
      candidate.replaces.add(form === wider ? nameOf(narrowest) : policy.scope.project);
    }
  }
  return [...candidates.values()]
    .filter(({ isWidened, replaces }) => !isWidened || replaces.size >= FEWEST_TO_WIDEN)
    .sort((a, b) => b.votes - a.votes || Number(a.isWidened) - Number(b.isWidened));
}

const distinct = (rules: Rule[]): Rule[] => [...new Map(rules.map((rule) => [describeRule(rule), rule])).values()];

/** Takes, again and again, the candidate that spares the most further prompts for each rule that it adds. */
function choose(sets: Rule[][], outcomes: Outcome[], limit: number): Rule[] {
  let chosen: Rule[] = [];
  const spared = new Set<Stop>();
  for (;;) {
    const offers = sets.map((set, index) => {
      const rules = distinct([...chosen, ...set]);
      const more = [...(outcomes[index]?.spared ?? [])].filter((stop) => !spared.has(stop));
      return { rules, more, gain: more.length > 0 ? timesOf(more) / (rules.length - chosen.length) : 0 };
    });
    const [best] = offers
      .filter(({ rules, gain }) => rules.length <= limit && gain >= FEWEST_SPARED)
      .sort((a, b) => b.gain - a.gain || 0);
    if (!best) return chosen;
    chosen = best.rules;
    for (const stop of best.more) spared.add(stop);
  }
}

export function propose(history: History, scenarioIn: ScenarioChoice, limit: number): Rule[] {
  const sets = candidatesIn(history, scenarioIn)
    .slice(0, limit * CANDIDATES_PER_RULE)
    .map(({ rules }) => rules);
  return choose(sets, tryRules(history, sets, scenarioIn), limit);
}
