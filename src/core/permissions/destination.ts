// Where an effect leads: the host, method and branch that a rule can name.
import type { Effect } from "../effect.ts";
import { branchOf } from "../git-effect.ts";
import { matchesStars } from "../scope/glob.ts";
import { bestFit, type RuleCommand } from "./command.ts";
import { hostOf, listed } from "./matcher.ts";
import type { Fit } from "./place.ts";

export const isUnder = (host: string, domain: string): boolean => host === domain || host.endsWith(`.${domain}`);

/** Subdomains count, and so do the hosts that a signed-in tool reaches by itself. */
export function contacts(name: string, effect: Effect): Fit {
  const domain = name.replace(/^\*\./, "");
  if (effect.kind === "service") {
    const hosts = effect.hosts.map(hostOf);
    if (hosts.some((host) => isUnder(host, domain))) return "yes";
    return hosts.some((host) => host.startsWith("*") && domain.endsWith(host.slice(1))) ? "maybe" : undefined;
  }
  if (effect.kind !== "connect") return undefined;
  return effect.host === null ? "maybe" : isUnder(effect.host, domain) ? "yes" : undefined;
}

/** `main,release/*` is any of them, and `!main` is all but that. Null is a name that is only known at run time. */
function isAmong(choices: string, names: string[] | null): Fit {
  if (names === null) return "maybe";
  const isNegated = choices.startsWith("!");
  const globs = listed(choices).map((choice) => choice.replace(/^!?(?:refs\/heads\/)?/, ""));
  const isCovered = globs.some((glob) => names.some((name) => matchesStars(glob, name)));
  // A push of `refs/heads/*` takes in each branch that there is.
  const takesIn = globs.some((glob) => names.some((name) => matchesStars(name, glob)));
  if (!isNegated) return isCovered ? "yes" : takesIn ? "maybe" : undefined;
  return isCovered ? undefined : takesIn ? "maybe" : "yes";
}

export function usesMethod(methods: string, effect: Effect): Fit {
  if (effect.kind === "service") return "maybe";
  return effect.kind === "connect" ? isAmong(methods.toUpperCase(), effect.method ? [effect.method] : null) : undefined;
}

export function changesBranch(branches: string, effect: Effect): Fit {
  const branch = effect.kind === "git" ? branchOf(effect) : undefined;
  if (branch === undefined) return undefined;
  return isAmong(
    branches,
    branch === null ? null : "remote" in effect ? [branch, `${effect.remote}/${branch}`] : [branch],
  );
}

/**
 * For a rule such as `git push origin main`: whether a push really goes there, however it is written. Undefined for
 * any other rule or effect.
 */
export function pushesAsNamed({ parsed }: RuleCommand, effect: Effect): Fit | "no" {
  const [program, subcommand, remote, ...refs] = parsed.words;
  if (program !== "git" || subcommand !== "push" || !remote || effect.kind !== "git" || effect.git !== "push")
    return undefined;
  const branches = refs.map((ref) => {
    const isDeletion = ref?.startsWith(":");
    return isDeletion && effect.how !== "delete" ? undefined : changesBranch(ref?.replace(/^\+|.*:/, "") ?? "", effect);
  });
  const fit = refs.length === 0 ? "yes" : bestFit(branches);
  if (effect.remote === null) return fit ? "maybe" : "no";
  return (matchesStars(remote, effect.remote) && fit) || "no";
}
