// A home with Vanta installed, and a project with as much in it as a size says.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "../../src/client/client.ts";
import { serve } from "../../test/kernel.ts";
import { type Scratch, scratch, writeTree } from "../../test/scratch.ts";
import { claudeSession } from "../../test/transcripts.ts";
import { deniedApprovals, fillLog, rulesOf, signalsOf } from "../history.ts";
import { traffic } from "../measure.ts";

export const NEW = {
  ...{ files: 20, events: 200, otherProjects: 0, answered: 5, waiting: 1, rules: 3, signals: 5 },
  ...{ goals: 2, loops: 1, turns: 2, filesInLastTurn: 2, transcriptCalls: 20, examples: 5 },
};
export type Size = typeof NEW;
export const LONG_USED: Size = {
  ...{ files: 20_000, events: 300_000, otherProjects: 40, answered: 20_000, waiting: 300, rules: 1000 },
  ...{ signals: 20_000, goals: 2000, loops: 100, turns: 1000, filesInLastTurn: 1000, transcriptCalls: 2000 },
  examples: 500,
};

const each = <Item>(count: number, make: (n: number) => Item): Item[] =>
  Array.from({ length: count }, (_, n) => make(n));
const sourcePath = (n: number): string => `src/part-${n % 200}/file-${n}.ts`;
const source = (n: number, version = ""): string => `export const value${n} = "${version}";\n`.repeat(30);

/** A turn in which unread code changes some files. */
export async function turn(box: Scratch, client: Client, name: string, files: number): Promise<void> {
  const actor = { agent: "claude", session: "at-work" };
  const action = { command: `npm run codegen -- ${name}`, ...actor, callId: name };
  await client.post("/api/undo/turn", { ...actor, prompt: `Generate ${name}` });
  await client.post("/api/gate", action);
  box.write(Object.fromEntries(each(files, (n) => [sourcePath(n), source(n, name)])));
  await client.post("/api/undo/done", action);
  await client.post("/api/undo/turn/end", actor);
}

export async function workplace(size: Size) {
  const box = scratch({
    ...Object.fromEntries(each(size.files, (n) => [sourcePath(n), source(n)])),
    "package.json": '{"scripts": {"codegen": "codegen"}}',
    "examples.json": JSON.stringify({ allow: each(size.examples, (n) => `grep -rn name${n} src | head`) }),
  });
  await box.vanta(["install", "claude", "codex", "--yes"]);
  await box.vanta(["stop"]);
  await fillLog(box, size.events);
  box.write({
    ".vanta/approvals.tsv": deniedApprovals(size.answered),
    ".vanta/goals.tsv": each(size.goals, (n) => `${n + 1}\tgoal number ${n}\t${n % 10 ? "done" : "active"}\n`).join(""),
    ".vanta/hooks.json": '{"Stop": [{"command": "true"}]}',
  });
  const calls = traffic(box).map((command) => ({ command, output: "done" }));
  writeTree(box.home, {
    "library/README.md": "# Library\n",
    ".vanta/permissions.tsv": rulesOf(size.rules),
    ".vanta/preferences.jsonl": signalsOf(size.signals),
    ".claude/projects/all/past.jsonl": claudeSession(box.root, calls.slice(0, size.transcriptCalls)),
  });

  const { operator, url } = await serve(box);
  for (const root of each(size.otherProjects, (n) => join(box.home, `work/other-${n}`))) {
    mkdirSync(root);
    await operator.at(root).openProject();
    await operator.at(root).gate({ command: "ls" }, { agent: "codex", session: root });
  }
  for (let n = 0; n < size.loops; n++) await operator.post("/api/loops/add", { goal: `loop ${n}`, check: "true" });
  for (let n = 0; n < size.turns; n++) await turn(box, operator, `turn-${n}`, 2);
  await turn(box, operator, "last", size.filesInLastTurn);
  for (let n = 0; n < size.waiting; n++) await operator.propose(`git push origin waiting-${n}`);
  return { box, operator, url, size };
}

export type Workplace = Awaited<ReturnType<typeof workplace>>;
