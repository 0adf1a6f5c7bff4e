// Replaying a long history of real commands, and ten times as much: throughput, memory, and the wait before a rule is saved.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Replay } from "../src/replay/replay.ts";
import { serve } from "../test/kernel.ts";
import { cli, run, scratch, writeTree } from "../test/scratch.ts";
import { claudeSession, codexCall, codexSession } from "../test/transcripts.ts";
import { report, time, traffic } from "./measure.ts";

const CALLS_PER_SESSION = 250;
const SESSIONS = 40;
/** Output makes up most of a real transcript. */
const output = 'src/app.ts:12:  const name = "value"; // a line of output\n'.repeat(80);
const box = scratch();
const commands = traffic(box);
const probe = join(box.base, "peak.cjs");
writeFileSync(probe, 'process.on("exit", () => console.error(process.resourceUsage().maxRSS));');
let [sessions, bytes] = [0, 0];

function growTo(count: number): void {
  for (; sessions < count; sessions++) {
    // The comment makes each call a new one, which nothing can have remembered.
    const own = Array.from({ length: CALLS_PER_SESSION }, (_, index) => {
      const number = sessions * CALLS_PER_SESSION + index;
      return `${commands[number % commands.length]}\n# ${number}`;
    });
    const [name, text] =
      sessions % 2 === 0
        ? [
            ".claude/projects/all",
            claudeSession(
              box.root,
              own.map((command) => ({ command, output })),
            ),
          ]
        : [
            ".codex/sessions",
            codexSession(
              box.root,
              own.flatMap((cmd) => codexCall("exec_command", { cmd }, output)),
            ),
          ];
    writeTree(box.home, { [`${name}/${sessions}.jsonl`]: text });
    bytes += Buffer.byteLength(text);
  }
}

async function measure(): Promise<{ ms: number; megabytes: number }> {
  const start = performance.now();
  const args = ["--require", probe, cli, "replay", "--json"];
  const { stdout, stderr } = await run(process.execPath, args, { cwd: box.root, env: box.env });
  const ms = performance.now() - start;
  const { actions }: Replay = JSON.parse(stdout);
  if (actions !== sessions * CALLS_PER_SESSION) throw new Error(`only ${actions} calls were judged`);
  const megabytes = Number(stderr.trim().split("\n").at(-1)) / 1024;
  const name = `replay, ${actions.toLocaleString("en")} calls in ${Math.round(bytes / 1e6)} MB`;
  report(name, ms / 1000, "s");
  report(`${name}: throughput`, (1000 * actions) / ms, "calls/s");
  report(`${name}: peak memory`, megabytes, "MB");
  return { ms, megabytes };
}

try {
  growTo(SESSIONS);
  const small = await measure();
  growTo(10 * SESSIONS);
  const large = await measure();
  report("replay, ten times the history: time", large.ms / small.ms, "×", { atMost: 10 });
  report("replay, ten times the history: memory", large.megabytes / small.megabytes, "×", { atMost: 2 });
  await serve(box);
  const ms = await time(async () => {
    const { code, stderr } = await box.vanta(["permissions", "allow", "--command", "git push"]);
    if (code !== 0) throw new Error(stderr);
  });
  report("permissions allow, with the larger history", ms / 1000, "s", { atMost: 3 });
} finally {
  await box.remove();
}
