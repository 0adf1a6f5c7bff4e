// Two agents and a person work in one repository, with real bash and git. The test notes who changed what by looking
// at everything after each operation, and then holds the undo of one agent's turn against that.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { claude } from "../../test/hosts.ts";
import { type Agent, type UndoBox, undoBox } from "../../test/undo.ts";

// No name leads upwards and there is no remote, so no command can leave its folder.
const NAMES = ["a.txt", "b.txt", "'c d.bin'", "d/x.txt", "d/y.log", ".env", "twin.txt", "n/m.txt", "$'caf\\xe9.txt'"];
const START = `git init -q -b main; mkdir d; echo '*.log\n.env' > .gitignore
  for name in a.txt b.txt d/x.txt d/y.log .env $'caf\\xe9.txt'; do echo "first $name" > "$name"; done
  printf '\\0\\377\\r\\n' > 'c d.bin'; ln b.txt twin.txt; git add .; git commit -qm Start; git branch old
  for n in 1 2; do echo $n > a.txt; git stash -q; done; chmod 600 .env d/x.txt`;

const FILE_FORMS = [
  ...["echo $N > $1", "echo $N >> $1", "sed -i s/./$N/ $1", "rm $1", "rm -r d", "mv $1 $2", "cp $1 $2", "chmod 700 $1"],
  ...["mkdir -p n && echo $N > n/m.txt", "ln -f $1 $2", "split -b 5 $1 part-", "cp --backup=numbered $1 $2"],
  ...["cp --backup $1 $2", "mv d e$N"],
];
const GIT_FORMS = [
  ...["git add $1", "git add -A", "git commit -qam $N", "git commit -q --amend -m $N", "git mv $1 $2", "git rm -qf $1"],
  ...["git stash push -qm $N", "git stash drop", "git stash pop", "git branch b$N", "git branch -D old", "git tag t$N"],
  ...["git switch -qc s$N", "git switch -q old", "git restore $1", "git reset -q HEAD~1"],
];
const name = fc.constantFrom(...NAMES);
const command = fc
  .tuple(fc.oneof(fc.constantFrom(...FILE_FORMS), fc.constantFrom(...GIT_FORMS)), name, name)
  .map(([form, a, b]) => form.replace("$1", () => a).replace("$2", () => b));
const operation = fc.record({
  who: fc.constantFrom("first", "first", "first", "second", "person"),
  how: fc.constantFrom("plain", "plain", "unread", "background", "declined", "overlapped"),
  command,
  /** What someone else does meanwhile, or instead. */
  other: command,
  saved: name,
});
type Operation = typeof operation extends fc.Arbitrary<infer T> ? T : never;
type Values = Record<string, string | undefined>;

let box: UndoBox;
let projects = 0;
beforeAll(async () => {
  box = await undoBox();
});
afterAll(() => box.remove());

async function play(operations: Operation[]) {
  const root = join(box.home, `work/shared-${projects++}`);
  mkdirSync(root);
  await box.bash(START, "", root);
  const agents: Record<string, Agent> = { first: await box.agent(root), second: await box.agent(root) };
  for (const agent of Object.values(agents)) await agent.prompt();
  const look = () => box.kernel.operator.at(root).get("/api/undo");

  let now: Values = box.state(root);
  /** For each key: what it was before the first agent changed it and what that left, and whether anyone else changed it since. */
  const [original, left]: Values[] = [{}, {}];
  const [contested, others] = [new Set<string>(), new Set<string>()];
  let count = 0;
  async function as(who: string, work: (unique: (text: string) => string) => Promise<unknown>) {
    count++;
    await work((text) => text.replaceAll("$N", `v${count}`)).catch((error) =>
      expect(error.message).toMatch(/Vanta (blocked|refused|did not run)/),
    );
    const next: Values = box.state(root);
    for (const key of Object.keys({ ...now, ...next }).filter((each) => now[each] !== next[each])) {
      if (who !== "first") others.add(key);
      if (who !== "first" && key in original) contested.add(key);
      if (who === "first" && !(key in original)) original[key] = now[key];
      if (who === "first") left[key] = next[key];
    }
    now = next;
  }
  const byHand = (line: string) => as("person", (unique) => box.bash(unique(line), "", root));

  for (const { who, how, command, other, saved } of operations) {
    const agent = agents[who];
    if (!agent) await byHand(command);
    else if (how === "plain") await as(who, (unique) => agent.run(unique(command)));
    else if (how === "unread") await as(who, (unique) => agent.run("generator", unique(command)));
    else if (how === "declined") {
      await agent.gate(claude.shell(`${command.replaceAll("$N", "never")}; generator declined; touch ../asked`));
      await byHand(other);
    } else {
      const line = how === "background" ? "generator &" : "generator";
      const job = await agent.start(line, `echo $$; read; ${command.replaceAll("$N", `job${count}`)}`);
      await job.spoke;
      if (how === "background") await job.report();
      const rival = who === "first" ? "second" : "first";
      await as(rival, (unique) => agents[rival].run(unique(other)));
      await look();
      await sleep(15);
      await byHand(`test -s ${saved} && echo $N >> ${saved}`);
      await sleep(15);
      await look();
      await as(who, async () => {
        job.release();
        await job.ended();
        await (how === "background" ? look() : job.report());
      });
    }
  }

  const said = await agents.first.undoTurn({ later: "keep" }).then(
    ({ uncovered }) => `left: ${uncovered.join("; ")}`,
    (error) => error.message,
  );
  expect(said).toMatch(/^left|no turn|nothing to put back/);
  const after: Values = box.state(root);
  const isFolder = (key: string) => [now[key], original[key], after[key]].some((value) => value?.endsWith("folder"));
  const isAround = (key: string) =>
    [...others].some((each) => `${each}/`.startsWith(`${key}/`) || key.startsWith(`${each}/`));
  // Once someone else has switched branches, what the agent changed is left until the person chooses it.
  const hasSwitched = others.has("git:HEAD");
  for (const key of Object.keys({ ...now, ...after, ...original })) {
    if (isFolder(key) && isAround(key)) continue;
    const isOwn = key in original && !contested.has(key);
    // Where others' changes have cancelled out, nothing of theirs is there to lose.
    const hasCancelledOut = key in original && contested.has(key) && now[key] === left[key];
    if (!isOwn && !hasCancelledOut) expect(after[key], `${key} is not the agent's`).toBe(now[key]);
    else if (hasSwitched || hasCancelledOut) expect([original[key], now[key]], key).toContain(after[key]);
    else expect(after[key], `${key} is the agent's; ${said}`).toBe(original[key]);
  }
  const stashes = (await box.bash("git stash list --format=%gs; git fsck --no-dangling 2>&1", "", root)).stdout;
  expect(stashes).not.toMatch(/missing|error|broken/);
}

test("undoing one agent's turn restores all that only it changed, and touches nothing that another changed", async () => {
  const property = fc.asyncProperty(fc.array(operation, { minLength: 4, maxLength: 9, size: "max" }), play);
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 14),
    numRuns: Number(process.env.RUNS ?? 16),
    endOnFailure: true,
  });
}, 600_000);
