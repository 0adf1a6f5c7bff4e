// The project's scripts that a hook runs. Trust is bound to them, and not to the data that a hook reads or writes.

import { basename, relative, resolve } from "node:path";
import { SHELLS } from "../catalog/index.ts";
import type { Effect, RunEffect } from "../core/effect.ts";
import { isBelow } from "../core/scope/paths.ts";
import { NO_GIT } from "../platform/git/facts.ts";
import { shellQuote } from "../platform/quote.ts";
import type { World } from "../platform/world.ts";
import { assess } from "../reader/assess.ts";

const INTERPRETER = /^(?:source|\.|python[\d.]*|node|tsx|ts-node|deno|bun|ruby|perl|php|lua)$/;
const SCRIPT_NAME = /^[^\s*]+\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb|pl|php|lua|go|awk|jq|mk|jar)$/;
/** Programs that take their commands from a file which they find for themselves. */
const RECIPES: ReadonlyMap<string, string[]> = new Map([
  ...["npm", "pnpm", "yarn", "bun"].map((name): [string, string[]] => [name, ["package.json"]]),
  ["make", ["GNUmakefile", "makefile", "Makefile"]],
  ["just", ["justfile", "Justfile", ".justfile"]],
  ["task", ["Taskfile.yml", "Taskfile.yaml"]],
]);

/** The words of a command that name the code which it runs. */
function codeIn({ argv }: RunEffect): string[] {
  const [program = "", ...args] = argv.map((word) => word ?? "");
  const first = args.findIndex((word) => !word.startsWith("-"));
  const name = basename(program);
  const takesScript = (SHELLS.has(name) || INTERPRETER.test(name)) && !/^-\w*[ce]$/.test(args[first - 1] ?? "");
  return [
    ...(program.includes("/") ? [program] : []),
    ...(takesScript && first >= 0 ? args.slice(first, first + 1) : []),
    ...(RECIPES.get(program) ?? []),
  ];
}

const pathsOf = (effects: Effect[], kind: "read" | "write"): string[] =>
  effects.flatMap((effect) => (effect.kind === kind && effect.target.kind === "path" ? effect.target.path : []));

/** Paths relative to the root. A script that is missing counts, so that it cannot arrive unseen. */
export function scriptsOf(command: string, world: World): string[] {
  const { root } = world;
  // Which scripts a hook runs does not depend on a repository's state, and asking git would hold up the kernel.
  const { effects } = assess(
    { command: `export VANTA_ROOT=${shellQuote(root)}\n${command}` },
    { ...world, git: NO_GIT },
  );
  const [read, written] = [pathsOf(effects, "read"), pathsOf(effects, "write")];
  // What the kernel saw being read also finds a script that is run after a `cd`.
  const locate = (word: string): string[] => [
    resolve(root, word),
    ...read.filter((path) => basename(path) === basename(word)),
  ];
  const run = effects.flatMap((effect) => (effect.kind === "run" ? codeIn(effect) : [])).flatMap(locate);
  // A program that the kernel does not know may run any script that the hook's own words name.
  const named = command
    .replace(/(?:\$\{?\w+\}?|\$\([^)]*\))"?\//g, " ")
    .split(/[\s"'`;&|()<>=]+/)
    .filter((word) => SCRIPT_NAME.test(word))
    .flatMap(locate);
  return [...run, ...named.filter((path) => !written.includes(path))]
    .filter((path) => isBelow(path, root) && world.entry(path) !== "folder")
    .map((path) => relative(root, path));
}
