import { bareText } from "../phrase.ts";
import type { RuleId } from "../policy/index.ts";
import { covers } from "./allowing.ts";
import { keysOf, Lookup } from "./filing.ts";
import { type Matcher, matchersOf } from "./matcher.ts";
import { type Anchors, type Fit, foldFor } from "./place.ts";
import { type Examined, opaqueRuns, restricts } from "./restricting.ts";
import type { AutoRule, Rule, Sourced } from "./shapes.ts";
import { runsBehind, type Subject, spellingsOf, toolOf } from "./subject.ts";

export interface RuleMatch<R> {
  rule: Sourced<R>;
  fit: NonNullable<Fit>;
}

/** Rules with one action, filed so that a decision tries only the few that could match. */
export class RuleSet<R extends Rule | AutoRule> {
  readonly #filed = new Map<string, Matcher<Sourced<R>>[]>();
  readonly #anchors: Anchors;
  readonly #ignoresCase: boolean;
  /** Finds in one pass whether any piece of text is there at all. */
  readonly #anyPart?: RegExp;
  readonly #hasPatterns: boolean;
  #earlier?: RuleSet<R>;

  constructor(rules: Sourced<R>[], anchors: Anchors, ignoresCase = false) {
    this.#anchors = anchors;
    this.#ignoresCase = ignoresCase;
    for (const rule of rules) {
      const patterns = new Set([rule.pattern, ignoresCase ? rule.pattern?.toLowerCase() : rule.pattern]);
      for (const pattern of patterns) {
        for (const matcher of matchersOf({ ...rule, pattern }, anchors, rule.action === "allow")) {
          this.#file({ ...matcher, rule });
        }
      }
    }
    this.#hasPatterns = rules.some(({ pattern }) => pattern !== undefined) || this.#filed.has("part");
    const parts = this.#filed
      .get("part")
      ?.map(({ part = "" }) => (part.trim().split("*", 1)[0] ?? "").replace(/[^\w ]/g, "\\$&"));
    this.#anyPart = parts && new RegExp(parts.join("|"));
  }

  /** This set and some more rules, at the cost of filing only those. */
  with(rules: Sourced<R>[]): RuleSet<R> {
    if (rules.length === 0) return this;
    const set = new RuleSet(rules, this.#anchors, this.#ignoresCase);
    set.#earlier = this.#filed.size > 0 ? this : undefined;
    return set;
  }

  /** The first rule that speaks for an effect and for the finding that it tripped. */
  covering(subject: Subject, at: number, id: RuleId | undefined): Sourced<R> | undefined {
    if (this.#filed.size === 0) return undefined;
    const { verdict } = subject;
    const lookup = this.#lookup(subject);
    for (const effect of [...verdict.effects.slice(at, at + 1), ...runsBehind(verdict, at)]) lookup.add(effect, false);
    lookup.sure.add(`rule ${id}`);
    if (toolOf(subject) !== "shell_cmd") lookup.sure.add("part");
    for (const key of lookup.sure) {
      const found = this.#filed.get(key)?.find((matcher) => covers(matcher, subject, at, id));
      if (found) return found.rule;
    }
    return this.#earlier?.covering(subject, at, id);
  }

  /** A rule that applies to some part of the action, or failing that, one that may. */
  restricting(subject: Subject, isExcused?: (rule: Sourced<R>, effect: number) => boolean): RuleMatch<R> | undefined {
    if (this.#filed.size === 0) return undefined;
    const { tool, text, verdict } = subject;
    const written = this.#hasPatterns ? spellingsOf(subject, this.#anchors.root) : "";
    const spellings = this.#ignoresCase ? written.toLowerCase() : written;
    const action: Examined = { tool, text, verdict, anchors: this.#anchors, spellings, opaque: opaqueRuns(subject) };
    const lookup = this.#lookup(subject);
    for (const effect of verdict.effects) lookup.add(effect, action.opaque.has(effect));
    for (const { rule } of verdict.findings) lookup.sure.add(`rule ${rule}`);
    if (this.#anyPart?.test(spellings)) lookup.sure.add("part");

    let doubtful: RuleMatch<R> | undefined;
    for (const keys of [lookup.sure, lookup.doubtful]) {
      for (const key of keys) {
        for (const matcher of this.#filed.get(key) ?? []) {
          if (doubtful && keys === lookup.doubtful) break;
          const { rule } = matcher;
          const fit = restricts(matcher, action, isExcused && ((effect) => isExcused(rule, effect)));
          if (fit === "yes") return { rule, fit };
          doubtful ??= fit && { rule, fit };
        }
      }
    }
    return this.#earlier?.restricting(subject, isExcused) ?? doubtful;
  }

  #file(matcher: Matcher<Sourced<R>>): void {
    for (const key of keysOf(matcher)) {
      const filed = this.#filed.get(key);
      if (filed) filed.push(matcher);
      else this.#filed.set(key, [matcher]);
    }
  }

  #lookup(subject: Subject): Lookup {
    const lookup = new Lookup(this.#filed, foldFor(this.#anchors));
    lookup.sure
      .add("always")
      .add(`tool ${subject.tool}`)
      .add(`tool ${toolOf(subject)}`);
    if (this.#hasPatterns) lookup.sure.add(`text ${bareText(subject.text).length}`);
    return lookup;
  }
}
