// Whether a rule that denies or asks applies to an action. It is read widely: what is in doubt, it may cover.
import type { Effect, RunEffect } from "../effect.ts";
import { bareText } from "../phrase.ts";
import { matchesStars } from "../scope/glob.ts";
import { bestFit, cutsOf, type RuleCommand, resembles, WRAPPER_WORDS, worstFit } from "./command.ts";
import { changesBranch, contacts, pushesAsNamed, usesMethod } from "./destination.ts";
import { isForTool, type Matcher } from "./matcher.ts";
import { type Anchors, type Fit, touches } from "./place.ts";
import { lineOf, runsBehind, type Subject } from "./subject.ts";

/** Stands for the action as a whole where the index of an effect is expected. */
const WHOLE = -1;

/** An action, with what is worked out once for all the rules that might restrict it. */
export interface Examined extends Subject {
  anchors: Anchors;
  spellings: string;
  /** The commands that run code which is not read, and so may be a wrapper that the kernel does not know. */
  opaque: Set<Effect | undefined>;
}

export const opaqueRuns = ({ verdict: { effects } }: Subject): Set<Effect | undefined> =>
  new Set(effects.filter(({ kind }) => kind === "opaque").map(({ by }) => effects[by ?? -1]));

/** A `*` is any text. A space at either end is the end of a word, so `rm ` is in `xargs rm` and not in `format`. */
function holdsText(text: string, part: string): boolean {
  const core = part.trim();
  if (core.includes("*")) return matchesStars(`*${core}*`, text);
  const mustEnd = (edge: string | undefined, inside: string | undefined, outside: string | undefined): boolean =>
    edge === " " && /^\w\w$/.test(`${inside}${outside}`);
  for (let at = text.indexOf(core); at >= 0 && core !== ""; at = text.indexOf(core, at + 1)) {
    if (!mustEnd(part[0], core[0], text[at - 1]) && !mustEnd(part.at(-1), core.at(-1), text[at + core.length]))
      return true;
  }
  return false;
}

function isCommand(rule: RuleCommand, run: RunEffect, action: Examined): Fit {
  const { argv } = run;
  const { parse } = action.anchors;
  const direct = resembles(rule, argv, run.command ?? parse(argv));
  if (direct || !action.opaque.has(run)) return direct;
  const wrapped = argv.slice(1, WRAPPER_WORDS).map((_, at) => argv.slice(at + 1));
  return wrapped.some((words) => words[0] !== null && resembles(rule, words, parse(words))) ? "maybe" : undefined;
}

function runs(rule: RuleCommand, exact: boolean | undefined, action: Examined, at: number): Fit {
  const effect = action.verdict.effects[at];
  const chain = runsBehind(action.verdict, at).filter(({ argv }) => !exact || argv.length === rule.typed.length);
  const fits = chain.map((run) => isCommand(rule, run, action));
  const [run, wrapper] = chain;
  if (fits.includes("yes") || exact || !effect || !run) return bestFit(fits);
  const push = pushesAsNamed(rule, effect);
  if (push && push !== "no") {
    const anyPush = { ...rule, parsed: { ...rule.parsed, words: rule.parsed.words.slice(0, 2) } };
    fits.push(worstFit([push, isCommand(anyPush, run, action)]));
  }
  for (const [outer, inner] of wrapper ? cutsOf(rule, action.anchors) : []) {
    fits.push(worstFit([isCommand(outer, wrapper as RunEffect, action), isCommand(inner, run, action)]));
  }
  return bestFit(fits);
}

/** The effects that a rule is about. */
function effectsInQuestion({ rule, command, path, host, part }: Matcher, { verdict }: Examined): number[] {
  if (rule.rule) return verdict.findings.flatMap((finding) => (finding.rule === rule.rule ? finding.effect : []));
  if (path || host || rule.branch || rule.method) return [...verdict.effects.keys()];
  const commands = verdict.effects.flatMap((effect, at) => {
    if (effect.kind === "git") return command && effect.git === "push" ? at : [];
    return effect.kind === "run" && (command || (part && holdsText(lineOf(effect), part))) ? at : [];
  });
  return command || commands.length > 0 ? commands : [WHOLE];
}

/** Whether a rule applies to any part of an action that is not excused. */
export function restricts(matcher: Matcher, action: Examined, isExcused?: (effect: number) => boolean): Fit {
  const { rule, command, path, host, whole, part } = matcher;
  if (part !== undefined && !holdsText(action.spellings, part)) return undefined;
  if (!isForTool(matcher, action) || (whole !== undefined && whole !== bareText(action.text))) return undefined;
  let best: Fit;
  for (const at of effectsInQuestion(matcher, action)) {
    const effect = action.verdict.effects[at];
    const fit = worstFit([
      path ? effect && touches(path, effect) : "yes",
      host ? effect && contacts(host, effect) : "yes",
      rule.method ? effect && usesMethod(rule.method, effect) : "yes",
      rule.branch ? effect && changesBranch(rule.branch, effect) : "yes",
      command ? runs(command, rule.exact, action, at) : "yes",
    ]);
    if (fit === undefined || isExcused?.(at)) continue;
    if (fit === "yes") return fit;
    best = fit;
  }
  return best;
}
