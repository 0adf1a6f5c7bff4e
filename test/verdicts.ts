// A small project to judge actions in, and short forms of a verdict to compare with. Nothing here runs an action.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Action } from "../src/core/action.ts";
import type { Effect, Target } from "../src/core/effect.ts";
import { FAULT } from "../src/core/judge.ts";
import { localWorld } from "../src/platform/world.ts";
import { assess } from "../src/reader/assess.ts";
import { shortGitEffect } from "./git-effects.ts";
import { scratch, writeTree } from "./scratch.ts";

const COMMITTED = {
  "README.md": "# Project\n",
  "src/main.ts": "export {};\n",
  "docs/guide.md": "# Guide\n",
  ".env.example": "API_KEY=\n",
  ".gitignore": ".env\nnode_modules/\ndist/\n",
  "package.json": JSON.stringify({
    scripts: { test: "vitest run", clean: "rm -rf dist", ship: "npm publish" },
    devDependencies: { vitest: "*", typescript: "*" },
  }),
};
const UNTRACKED = {
  ".env": "API_KEY=placeholder\n",
  "dist/main.js": "",
  "node_modules/.bin/vitest": "",
  "node_modules/.bin/tsc": "",
};
const AT_HOME = {
  ".ssh/id_ed25519": "not a key\n",
  ".aws/credentials": "[default]\n",
  ".bashrc": "",
  "Documents/letter.txt": "Dear reader\n",
  "work/other/README.md": "# Other\n",
};

/** The project is `~/work/project`, and its `papers` is a link to `~/Documents`. `committed` adds files to it. */
export function fixture(committed: Record<string, string> = {}) {
  const place = scratch({ ...COMMITTED, ...committed });
  place.write(UNTRACKED);
  writeTree(place.home, AT_HOME);
  symlinkSync(join(place.home, "Documents"), join(place.root, "papers"));
  const judge = (action: Action | string) => {
    const verdict = assess(typeof action === "string" ? { command: action } : action, localWorld(place));
    const fault = verdict.findings.find(({ reason }) => reason.startsWith(FAULT));
    if (fault) throw new Error(fault.reason);
    return verdict;
  };
  return { ...place, judge };
}

export type Fixture = ReturnType<typeof fixture>;

function shortTarget({ root, home }: Fixture, target: Target) {
  if (target.kind === "unknown") return "?";
  const path = target.kind === "path" ? target.path : join(target.path, target.glob ?? "**");
  return path === root ? "." : path.replace(`${root}/`, "").replace(home, "~");
}

function shortEffect(place: Fixture, effect: Effect, rule?: string) {
  if (effect.kind === "run" || effect.kind === "service") return [];
  if (effect.kind === "opaque") return "opaque";
  if (effect.kind === "connect") return `connect ${effect.host ?? "?"}`;
  if (effect.kind === "git") return shortGitEffect(effect, place.root);
  if (!("target" in effect)) return rule ?? effect.kind;
  return `${effect.kind} ${effect.recursive ? "-r " : ""}${shortTarget(place, effect.target)}`;
}

/** What an action comes to, in the form of `expected`: a list of effects, a risk, or the deciding rule. */
export function outcomeOf(place: Fixture, action: Action | string, expected: string | string[]) {
  const { effects, findings, risk, rule } = place.judge(action);
  if (Array.isArray(expected))
    return [
      ...new Set(
        effects.flatMap((effect, at) => shortEffect(place, effect, findings.find((each) => each.effect === at)?.rule)),
      ),
    ].sort();
  return ["allow", "ask", "block"].includes(expected) ? risk : rule;
}
