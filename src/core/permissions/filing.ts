// The keys under which rules are filed, and those under which an action looks for them.
import type { Effect } from "../effect.ts";
import { parentOf } from "../scope/paths.ts";
import { bareWord, isOption, programOf, WRAPPER_WORDS } from "./command.ts";
import { hostOf, type Matcher } from "./matcher.ts";
import { fold, targetOf } from "./place.ts";

const foldersFrom = (path: string): string[] => (path === "/" ? [path] : [path, ...foldersFrom(parentOf(path))]);

const domainsOf = (host: string): string[] => host.split(".").map((_, at, labels) => labels.slice(at).join("."));

export function keysOf({ rule, words, place, host, whole, part }: Matcher): string[] {
  if (words) {
    const program = programOf(words[0] ?? "");
    const operand = words.slice(1).find((word) => !isOption(word));
    return operand === undefined || operand.includes("/")
      ? [`run ${program}`]
      : [`run ${program} ${bareWord(operand)}`, `any ${program}`];
  }
  if (host) {
    const [domain, ...above] = domainsOf(host.replace(/^\*\./, ""));
    return [`host ${domain}`, ...above.map((parent) => `hosts in *.${parent}`), "hosts in *"];
  }
  if (place) return [`path ${place.base}`, ...foldersFrom(place.base).map((folder) => `below ${folder}`)];
  if (rule.rule) return [`rule ${rule.rule}`];
  if (whole !== undefined) return [`text ${whole.length}`];
  if (part !== undefined) return ["part"];
  return [rule.tool?.endsWith("*") === false ? `tool ${rule.tool}` : "always"];
}

/** Gathers the keys for an action's effects. */
export class Lookup {
  /** Of the rules that can apply for certain. */
  readonly sure = new Set<string>();
  /** Of the rules that at most may apply, so that the first one that does settles it. */
  readonly doubtful = new Set<string>();
  readonly #filed: ReadonlyMap<string, unknown>;

  constructor(filed: ReadonlyMap<string, unknown>) {
    this.#filed = filed;
  }

  add(effect: Effect, mayWrap: boolean): void {
    if (effect.kind === "run") {
      for (let at = 0; at < (mayWrap ? Math.min(WRAPPER_WORDS, effect.argv.length) : 1); at++)
        this.#command(effect.argv, at);
    } else if (effect.kind === "service" || effect.kind === "connect") {
      for (const host of effect.kind === "service" ? effect.hosts : [effect.host]) this.#host(host);
    } else if (this.#filed.has("below /")) {
      this.#files(effect);
    }
  }

  #command(argv: (string | null)[], at: number): void {
    const program = programOf(argv[at] ?? "");
    this.sure.add(`run ${program}`);
    if (!this.#filed.has(`any ${program}`)) return;
    for (const word of argv.slice(at + 1)) {
      if (word === null) this.doubtful.add(`any ${program}`);
      else this.sure.add(`run ${program} ${bareWord(word)}`);
    }
  }

  #host(name: string | null): void {
    if (!this.#filed.has("hosts in *")) return;
    const host = name === null ? "*" : hostOf(name);
    if (host.startsWith("*")) this.doubtful.add(`hosts in ${host}`);
    for (const domain of domainsOf(host)) this.sure.add(`host ${domain}`);
  }

  #files(effect: Effect): void {
    const target = targetOf(effect);
    if (!target) return;
    const path = target.kind === "unknown" ? "/" : fold(target.path);
    for (const folder of foldersFrom(path)) this.sure.add(`path ${folder}`);
    const isTree = target.kind !== "path" || ("recursive" in effect && effect.recursive);
    if (isTree && effect.kind !== "list") this.doubtful.add(`below ${path}`);
  }
}
