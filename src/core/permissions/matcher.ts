// One rule against one action.
import type { Effect } from "../effect.ts";
import { bareText } from "../phrase.ts";
import type { RuleId } from "../policy/index.ts";
import { parseAddress } from "../scope/address.ts";
import { secretAt } from "../scope/secrets.ts";
import { reaches, resembles, startsWith, wordsOf } from "./command.ts";
import { type Anchors, type Fit, fold, holds, type Place, placesOf, targetOf, touches } from "./place.ts";
import type { Selector } from "./shapes.ts";
import { lineOf, runsBehind, type Subject, toolOf } from "./subject.ts";

/** One way in which a rule can match. Every condition that is present must hold. */
export interface Matcher<R extends Selector = Selector> {
  rule: R;
  words?: string[];
  place?: Place;
  /** The place is itself a secret, so a rule that allows it means what it says. */
  namesSecret?: boolean;
  host?: string;
  /** The action's whole text. */
  whole?: string;
  /** Part of the action's text. */
  part?: string;
}

/** Stands for the action as a whole where the index of an effect is expected. */
const WHOLE = -1;

export const UNREAD_RULES: ReadonlySet<RuleId | undefined> = new Set(["unreadable", "downloaded-code"]);
export const SECRET_RULES: ReadonlySet<RuleId | undefined> = new Set([
  "secret-read",
  "secret-write",
  "credential-store",
]);
/** More than whoever allowed the plain command had in mind. */
const ESCALATED: ReadonlySet<RuleId | undefined> = new Set(["push-with-lease", "push-delete", "startup-file"]);

const ADDRESS = /^(?:\w+:\/\/)?[\w-]+(?:\.[\w-]+)+(?:[:/]|$)/;

/** Without its port, and spelled as a resolver reads it. */
export function hostOf(name: string): string {
  const wildcard = name.startsWith("*.") ? "*." : "";
  return wildcard + (parseAddress(name.slice(wildcard.length)).host ?? name);
}

/** A pattern is a piece of text. It is also read as the command, host or path that it spells. */
function readingsOf(pattern: string, home: string, allows: boolean): (Omit<Matcher, "rule"> & { path?: string })[] {
  const bare = bareText(pattern);
  const words = wordsOf(bare, home);
  return [
    { part: pattern.normalize() },
    ...(words.length > 0 ? [{ words }] : []),
    ...(/^(?:~|\.\.?)?\/\S*$/.test(bare) ? [{ path: bare }] : []),
    ...(allows ? [{ whole: bare }] : []),
    ...(allows && ADDRESS.test(bare) ? [{ host: hostOf(bare), part: pattern }] : []),
  ];
}

export function matchersOf<R extends Selector>(rule: R, anchors: Anchors, allows: boolean): Matcher<R>[] {
  const { command, pattern, host, exact } = rule;
  const words = command === undefined ? undefined : wordsOf(command, anchors.home);
  const base = { rule, words, host: host && hostOf(host), path: rule.path };
  const standsAlone = !(command || host || rule.path);
  const readings =
    pattern === undefined || exact
      ? [{ whole: pattern && bareText(pattern) }]
      : standsAlone
        ? readingsOf(pattern, anchors.home, allows)
        : [{ part: pattern.normalize() }];
  return readings.flatMap((reading) => {
    const { path, ...matcher } = { ...base, ...reading };
    if (path === undefined) return matcher;
    return placesOf(path, anchors).map((place) => {
      const named = [place.base, ...place.rest].join("/").replace(fold(anchors.home), "~");
      return { ...matcher, place, namesSecret: secretAt(named) !== undefined };
    });
  });
}

export function isForTool({ tool: name }: Selector, subject: Subject): boolean {
  if (name === undefined || name === subject.tool) return true;
  if (!name.endsWith("*")) return name === toolOf(subject);
  return [subject.tool, toolOf(subject)].some((tool) => tool.startsWith(name.slice(0, -1)));
}

const isUnder = (host: string, domain: string): boolean => host === domain || host.endsWith(`.${domain}`);

/** How the words cover an effect's command: as the whole of it, or as its start. */
function coverage(
  words: string[],
  exact: boolean | undefined,
  subject: Subject,
  at: number,
): "whole" | "start" | undefined {
  const runs = runsBehind(subject.verdict, at);
  for (const [depth, { argv }] of runs.entries()) {
    const inner = runs[depth - 1];
    if (!startsWith(argv, words, exact) || (inner && !reaches(words, argv, inner.argv))) continue;
    return !inner && startsWith(argv, words, true) ? "whole" : "start";
  }
  return undefined;
}

/** A bare piece of text vouches for nothing in a shell command, an address or a path that it merely appears beside. */
function coversByText({ part = "", host, words, place }: Matcher, subject: Subject, effect?: Effect): boolean {
  if (host || words || place) return subject.text.includes(part);
  if (toolOf(subject) === "shell_cmd" || effect?.kind === "connect") return false;
  const target = targetOf(effect);
  return target ? target.kind !== "unknown" && target.path.includes(part) : subject.text.includes(part);
}

/** Whether a rule speaks for one effect, and for the finding `id` that it tripped. Read narrowly. */
export function covers(matcher: Matcher, subject: Subject, at: number, id: RuleId | undefined): boolean {
  const { rule, words, place, host, whole, part } = matcher;
  if ((rule.rule !== undefined && rule.rule !== id) || !isForTool(rule, subject)) return false;
  const effect = subject.verdict.effects[at];
  const target = targetOf(effect);
  const path = target && target.kind !== "unknown" ? fold(target.path) : undefined;
  if (whole !== undefined && whole !== bareText(subject.text)) return false;
  if (part !== undefined && !coversByText(matcher, subject, effect)) return false;
  if (place && !(path !== undefined && holds(place, path))) return false;
  if (host) {
    const actual = effect?.kind === "connect" ? effect.host : null;
    if (actual === null || !(host.startsWith("*.") ? isUnder(actual, host.slice(2)) : actual === host)) return false;
  }
  const extent = words && coverage(words, rule.exact, subject, at);
  if (words && !extent) return false;

  // Secrets and unread code are covered only by a rule that names them.
  if (rule.rule !== undefined || whole !== undefined) return true;
  const namesPath = place !== undefined && place.base === path && target?.kind === "path";
  if (SECRET_RULES.has(id))
    return extent === "whole" || matcher.namesSecret === true || (namesPath && id !== "secret-read");
  if (UNREAD_RULES.has(id)) return extent === "whole" && /^[^-]/.test(words?.slice(1).at(-1) ?? "");
  if (ESCALATED.has(id) && words)
    return extent === "whole" || words.some((word) => /^--force|^--delete$|^-d$/.test(word));
  return true;
}

function contacts(name: string, effect: Effect): Fit {
  const domain = name.replace(/^\*\./, "");
  if (effect.kind === "service") {
    const hosts = effect.hosts.map(hostOf);
    if (hosts.some((host) => isUnder(host, domain))) return "yes";
    return hosts.some((host) => host.startsWith("*") && domain.endsWith(host.slice(1))) ? "maybe" : undefined;
  }
  if (effect.kind !== "connect") return undefined;
  return effect.host === null ? "maybe" : isUnder(effect.host, domain) ? "yes" : undefined;
}

/** The commands that run code which is not read, and so may be a wrapper that the kernel does not know. */
export const opaqueRuns = ({ verdict: { effects } }: Subject): Set<Effect | undefined> =>
  new Set(effects.filter(({ kind }) => kind === "opaque").map(({ by }) => effects[by ?? -1]));

/** An action, with what is worked out once for all the rules that might restrict it. */
export interface Examined extends Subject {
  spellings: string;
  opaque: Set<Effect | undefined>;
}

function runs(words: string[], exact: boolean | undefined, action: Examined, at: number): Fit {
  const fits = runsBehind(action.verdict, at)
    .filter(({ argv }) => !exact || argv.length === words.length)
    .map((run) => resembles(run.argv, words, action.opaque.has(run)));
  return fits.includes("yes") ? "yes" : fits.find(Boolean);
}

/** The effects that a rule is about. */
function effectsInQuestion({ rule, words, place, host, part }: Matcher, { verdict }: Examined): number[] {
  if (rule.rule) return verdict.findings.flatMap((finding) => (finding.rule === rule.rule ? finding.effect : []));
  if (place || host) return [...verdict.effects.keys()];
  const commands = verdict.effects.flatMap((effect, at) =>
    effect.kind === "run" && (words || (part && lineOf(effect).includes(part))) ? at : [],
  );
  return words || commands.length > 0 ? commands : [WHOLE];
}

/** Whether a rule applies to any part of an action that is not excused. Read widely. */
export function restricts(matcher: Matcher, action: Examined, isExcused?: (effect: number) => boolean): Fit {
  const { rule, words, place, host, whole, part } = matcher;
  if (part !== undefined && !action.spellings.includes(part)) return undefined;
  if (!isForTool(rule, action) || (whole !== undefined && whole !== bareText(action.text))) return undefined;
  let best: Fit;
  for (const at of effectsInQuestion(matcher, action)) {
    const effect = action.verdict.effects[at];
    const fits: Fit[] = [
      place ? effect && touches(place, effect) : "yes",
      host ? effect && contacts(host, effect) : "yes",
      words ? runs(words, rule.exact, action, at) : "yes",
    ];
    if (fits.includes(undefined) || isExcused?.(at)) continue;
    if (!fits.includes("maybe")) return "yes";
    best = "maybe";
  }
  return best;
}
