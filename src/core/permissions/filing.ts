// The keys under which rules are filed, and those under which an action looks for them.
import type { Effect, RunEffect } from "../effect.ts";
import { parentOf } from "../scope/paths.ts";
import { bareWord, programOf, WRAPPER_WORDS } from "./command.ts";
import { hostOf, type Matcher } from "./matcher.ts";
import { targetOf } from "./place.ts";

const foldersFrom = (path: string): string[] => (path === "/" ? [path] : [path, ...foldersFrom(parentOf(path))]);

const domainsOf = (host: string): string[] => host.split(".").map((_, at, labels) => labels.slice(at).join("."));

export function keysOf({ rule, tool, command, path: place, host, whole, part }: Matcher): string[] {
  if (command) {
    const [name, word] = command.parsed.words;
    const program = programOf(name);
    if (program.includes("*")) return ["always"];
    return !word || /[/*]/.test(word) ? [`run ${program}`] : [`run ${program} ${bareWord(word)}`, `any ${program}`];
  }
  if (host) {
    const [domain, ...above] = domainsOf(host.replace(/^\*\./, ""));
    return [`host ${domain}`, ...above.map((parent) => `hosts in *.${parent}`), "hosts in *"];
  }
  if (place) return [`path ${place.base}`, ...foldersFrom(place.base).map((folder) => `below ${folder}`)];
  if (rule.rule) return [`rule ${rule.rule}`];
  if (whole !== undefined) return [`text ${whole.length}`];
  if (part !== undefined) return ["part"];
  return [tool?.endsWith("*") === false ? `tool ${tool}` : "always"];
}

/** Gathers the keys for an action's effects. */
export class Lookup {
  /** Of the rules that can apply for certain. */
  readonly sure = new Set<string>();
  /** Of the rules that at most may apply, so that the first one that does settles it. */
  readonly doubtful = new Set<string>();
  readonly #filed: ReadonlyMap<string, unknown>;
  readonly #fold: (path: string) => string;

  constructor(filed: ReadonlyMap<string, unknown>, fold: (path: string) => string) {
    this.#filed = filed;
    this.#fold = fold;
  }

  add(effect: Effect, mayWrap: boolean): void {
    if (effect.kind === "run") {
      this.#command(effect, mayWrap);
    } else if (effect.kind === "service" || effect.kind === "connect") {
      for (const host of effect.kind === "service" ? effect.hosts : [effect.host]) this.#host(host);
    } else if (this.#filed.has("below /")) {
      this.#files(effect);
    }
  }

  #command({ argv, command }: RunEffect, mayWrap: boolean): void {
    for (const word of mayWrap ? argv.slice(1, WRAPPER_WORDS) : []) {
      this.doubtful.add(`run ${programOf(word)}`).add(`any ${programOf(word)}`);
    }
    const [name, ...words] = command?.words ?? argv;
    const program = programOf(name);
    this.sure.add(`run ${program}`);
    if (!this.#filed.has(`any ${program}`)) return;
    for (const word of words) {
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
    const path = target.kind === "unknown" ? "/" : this.#fold(target.path);
    for (const folder of foldersFrom(path)) this.sure.add(`path ${folder}`);
    const isTree = target.kind !== "path" || ("recursive" in effect && effect.recursive);
    if (isTree && effect.kind !== "list") this.doubtful.add(`below ${path}`);
  }
}
