// What undo adds to the gate and to a call's report, how it bears on other calls, and how its store grows.
import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Action } from "../src/core/action.ts";
import { bytesIn, type UndoBox, undoBox } from "../test/undo.ts";
import { interleave, median, quantile, report, time } from "./measure.ts";

const MEGABYTE = 2 ** 20;

const files = (count: number): Record<string, string> =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`src/${n % 250}/${n}.ts`, `export const n = ${n};\n`.repeat(40)]),
  );

/** The times of gate calls made one after another for as long as some work goes on. */
async function gateTimesDuring(box: UndoBox, work: Promise<unknown>): Promise<{ took: number; times: number[] }> {
  const times: number[] = [];
  let took: number | undefined;
  const timed = time(() => work).then((ms) => {
    took = ms;
  });
  while (took === undefined) times.push(await time(() => box.kernel.agent.gate({ command: "ls" })));
  await timed;
  return { took, times };
}

/** What the gate and the report take for an action, beyond what they take for one that undo has no part in. */
async function addedBy(box: UndoBox, rounds: number, action: Action, work: (round: number) => void, reports = true) {
  const { agent } = box.kernel;
  const read = { tool: "read", path: "a.ts" } as const;
  const samples = { gate: [] as number[], report: [] as number[] };
  for (let round = 0; round < rounds; round++) {
    const verdicts = (await time(() => agent.assess(action))) - (await time(() => agent.assess(read)));
    const idleGate = await time(() => agent.gate(read));
    const idleReport = await time(() => agent.post("/api/undo/done", read));
    samples.gate.push((await time(() => agent.gate(action))) - idleGate - verdicts);
    work(round);
    if (reports) samples.report.push((await time(() => agent.post("/api/undo/done", action))) - idleReport);
  }
  return { gate: median(samples.gate), report: reports ? median(samples.report) : 0 };
}

async function measureProject(count: number, atMost: number): Promise<void> {
  const box = await undoBox({ "a.ts": "", ...files(count) });
  const { agent } = box.kernel;
  const of = `${count.toLocaleString("en")} files`;
  const change = (round: number): void => writeFileSync(join(box.root, "a.ts"), `const n = ${round};\n`.repeat(700));
  try {
    const read = { command: "cat a.ts" };
    const reading = await interleave(1000, { assess: () => agent.assess(read), gate: () => agent.gate(read) });
    report(`${of}: a read: the whole gate, beyond a verdict alone`, reading.gate - reading.assess, "ms");
    report(`${of}: a read: undo stores created`, Number(existsSync(join(box.vantaHome, "undo"))), "", { atMost: 0 });

    const program = { command: "npm test" };
    const first = await gateTimesDuring(
      box,
      box.prompt().then(() => agent.gate(program).then(() => agent.post("/api/undo/done", program))),
    );
    if ((await box.list()).some(({ gap }) => gap)) throw new Error("no checkpoint was taken");
    report(`${of}: the first checkpoint, in the background`, first.took / 1000, "s");
    report("  other gate calls meanwhile, p99", quantile(first.times, 0.99), "ms", { atMost: 10 });
    report("  a later prompt waits", (await interleave(20, { prompt: () => box.prompt() })).prompt, "ms");

    const edit = { tool: "edit_file", input: { path: "a.ts", old_string: "a", new_string: "b" } };
    const edited = await addedBy(box, 500, edit, change);
    report(`${of}: an edit of 10 KB adds`, edited.gate + edited.report, "ms", { atMost: 1 });
    report("  of which before it runs", edited.gate, "ms");
    const unreported = await addedBy(box, 200, edit, change, false);
    report("  one that is never reported", unreported.gate, "ms", { atMost: 1 });
    await box.prompt();

    const ran = await addedBy(box, 100, program, change);
    if ((await box.plan()).changes[0]?.during !== program.command) throw new Error("its change was not seen");
    report(`${of}: unread code that changes one file adds`, ran.gate + ran.report, "ms", { atMost });
    report("  of which before it runs", ran.gate, "ms");
    report("  undoing it takes", await time(() => box.undo()), "ms");
  } finally {
    await box.remove();
  }
}

/** Each turn edits one file, runs a program that rewrites another, and now and then appends to a log. */
async function measureGrowth(turns: number): Promise<void> {
  const box = await undoBox(files(5000));
  const { agent } = box.kernel;
  const act = async (action: Action, work: () => void): Promise<void> => {
    await agent.gate(action);
    work();
    await agent.post("/api/undo/done", action);
  };
  const stored = (): number => bytesIn(join(box.vantaHome, "undo")) / MEGABYTE;
  try {
    writeFileSync(join(box.root, "large.log"), randomBytes(20 * MEGABYTE));
    await act({ command: "npm test" }, () => {});
    const atFirst = stored();
    for (let turn = 0; turn < turns; turn++) {
      await box.prompt(`Prompt ${turn}`);
      const [path, content] = [`src/${turn % 250}/${turn}.ts`, `export const turn = ${turn};\n`.repeat(100)];
      await act({ tool: "write", path, content }, () => box.write({ [path]: content }));
      await act({ command: "npm test" }, () => {
        box.write({ "snapshot.txt": `${turn}\n`.repeat(500) });
        if (turn % 20 === 0) appendFileSync(join(box.root, "large.log"), `${turn}\n`.repeat(500));
      });
      await box.answered();
    }
    report("store with the first checkpoint (5,000 files and a log of 20 MB)", atFirst, "MB");
    report(`store after ${turns.toLocaleString("en")} turns: an edit and a test in each, 50 appends`, stored(), "MB");

    writeFileSync(join(box.root, "large.bin"), Buffer.concat(Array.from({ length: 200 }, () => randomBytes(MEGABYTE))));
    const large = await gateTimesDuring(box, box.gate("rm large.bin"));
    report("copy of one 200 MB file", large.took, "ms");
    report("  other gate calls meanwhile, p99", quantile(large.times, 0.99), "ms", { atMost: 10 });
  } finally {
    await box.remove();
  }
}

await measureProject(5000, 15);
await measureProject(50_000, 60);
await measureGrowth(1000);
