// The approval queue when it is full: what an answer costs, and how long the gate waits while all of it expires.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Served, serve } from "../test/kernel.ts";
import { scratch } from "../test/scratch.ts";
import { median, report, time } from "./measure.ts";

const WAITING = 9_950;
const TRIES = 25;
const box = scratch();
const dir = join(box.vantaHome, "requests");

async function askAndAnswer(kernel: Served, when: string): Promise<void> {
  const times: number[] = [];
  for (let count = 0; count < TRIES; count++) {
    const ask = (): Promise<{ id: number }> => kernel.agent.propose(`git push origin ${when.length}-${count}`);
    times.push(await time(async () => kernel.operator.answer((await ask()).id, "deny")));
  }
  report(`queueing and answering one request ${when}, median`, median(times), "ms");
}

/** Copies of a real record, written while no kernel runs. */
function fill(template: string, expiresAt: number): void {
  const held = JSON.parse(template);
  const ids = Array.from({ length: WAITING }, (_, index) => 1000 + index);
  for (const id of ids) {
    const copy = { ...held, fingerprint: String(id), request: { ...held.request, id, expiresAt } };
    writeFileSync(join(dir, `${held.projectId}-${id}.json`), JSON.stringify(copy));
  }
  box.write({ ".vanta/approvals.tsv": ids.map((id) => `${id}\tgit push\task\ttrue\tpending\tpushes\n`).join("") });
}

try {
  let kernel = await serve(box);
  await kernel.agent.propose("git push origin main");
  const template = readFileSync(join(dir, readdirSync(dir)[0] ?? ""), "utf8");
  await askAndAnswer(kernel, "in an empty queue");
  await kernel.kill("SIGTERM");

  const expiresAt = Date.now() + 15_000;
  fill(template, expiresAt);
  kernel = await serve(box);
  await askAndAnswer(kernel, "with 10,000 waiting");
  await sleep(expiresAt - Date.now());
  const waits: number[] = [];
  while (readdirSync(dir).length > 100) waits.push(await time(() => kernel.agent.gate({ command: "git status" })));
  report("10,000 requests expire together, until the last has gone", Date.now() - expiresAt, "ms");
  report("  the gate's longest answer meanwhile", Math.max(...waits), "ms", { atMost: 500 });
} finally {
  await box.remove();
}
