// Whatever auto mode allows because nothing is lost is really run, in a throwaway repository, and then undone.
import fc from "fast-check";
import { expect, test } from "vitest";
import { undoBox } from "./undo.ts";

const FILES = { "src/a.txt": "a\n", "src/b.txt": "b\n", "docs/c.md": "c\n", ".gitignore": "*.log\n.vanta/\n" };

/** What a person may have done before. Each text that has no other copy holds the word "precious". */
const BEFORE = [
  "echo precious1 >> src/a.txt",
  "echo precious2 > docs/draft.md",
  "echo precious3 > docs/run.log",
  "echo precious4 >> src/b.txt && git add src/b.txt",
  "echo d > src/d.txt && git add src/d.txt && git commit -qm d src/d.txt",
  "chmod 600 docs/c.md",
  "git branch old",
  "git checkout -qb old && echo e > e.txt && git add e.txt && git commit -qm e e.txt && git checkout -q -",
  "git checkout -qb topic",
  "git branch backup",
  "ln -s ../src docs/link && git add docs/link && git commit -qm link docs/link",
];

const COMMANDS = [
  "rm -r docs",
  "rm -r src",
  "rm src/*.txt",
  "find docs -type f -delete",
  "git reset --hard",
  "git reset --hard HEAD~1",
  "git checkout -- .",
  "git checkout HEAD~1 -- src",
  "git restore -SW src",
  "git clean -fd",
  "git clean -fdx docs",
  "git branch -D old",
  "git branch -f old HEAD~1",
  "git commit --amend -m reworded",
  "git rebase --force-rebase HEAD~1",
  "git rm -rq docs",
];

const preciousIn = async (box) => (await box.bash("grep -rhs precious src docs | sort")).stdout;

test("it loses none of the person's work, and undo restores the rest exactly", async () => {
  const changed = new Set();
  const scenario = fc.tuple(
    fc.shuffledSubarray(BEFORE, { maxLength: 3 }),
    fc.shuffledSubarray(COMMANDS, { minLength: 10 }),
  );
  for (const [before, commands] of fc.sample(scenario, { seed: 17, numRuns: 6 })) {
    const box = await undoBox(FILES);
    try {
      for (const line of ["echo more >> src/b.txt && git commit -qam more", ...before]) await box.bash(line);
      for (const command of commands) {
        const [state, precious] = [box.state(), await preciousIn(box)];
        const { decision, covers } = await box.kernel.agent.gate({ command }, { mode: "auto", queue: false });
        if (decision !== "allow") continue;
        await box.bash(command);
        await box.kernel.agent.post("/api/undo/done", { command });
        const about = `${command}, after ${before.join("; ")}`;
        if (covers) expect(await preciousIn(box), about).toBe(precious);
        if (JSON.stringify(box.state()) === JSON.stringify(state)) continue;
        if (covers?.includes("nothing-lost")) changed.add(command);
        await box.undo();
        expect(box.state(), about).toEqual(state);
      }
    } finally {
      await box.remove();
    }
  }
  expect(changed.size).toBeGreaterThanOrEqual(7);
});
