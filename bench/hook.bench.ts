// The installed hook as a host pays for it: the whole process, real commands, the log on.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Call, claude, codex, configure, installedArgv, installedCommand, runHook } from "../test/hosts.ts";
import { checkout, scratch, writeTree } from "../test/scratch.ts";
import { median, quantile, report, takeTurns, time, traffic } from "./measure.ts";

const box = scratch();
await box.vanta(["install", "claude", "codex", "--yes"]);
configure(box);
const commands = traffic(box);
const commandAt = (index: number): string => commands[(index * 7919) % commands.length] ?? "";

const bash = installedArgv(box, "claude");
const peerScript = join(checkout, "node_modules/cc-safety-net/dist/bin/cc-safety-net.js");
const peer = [process.execPath, peerScript, "hook", "--coding-cli"];
// Without a bash that has `read -N`, the same script hands the call to Node.
const fallback = bash
  .filter((word) => word !== "--norc" && word !== "-p")
  .map((word) => word.replace(/^\S*\/bash$/, "/bin/sh"));

const stopwatch = fork(join(import.meta.dirname, "stopwatch.mjs"), { execArgv: [], env: {} });

/** Milliseconds. */
async function hook([program, ...args]: string[], call: Call): Promise<number> {
  const input = JSON.stringify(claude.payload("PreToolUse", { session: "bench", cwd: box.root }, call));
  stopwatch.send({ program, args, input, env: box.env, cwd: box.root });
  const [{ ms, status, stderr }] = await once(stopwatch, "message");
  if (status !== 0 && !stderr.includes("Vanta blocked")) throw new Error(`the hook failed: ${stderr}`);
  return ms;
}

async function compare(title: string, rounds: number, callAt: (round: number) => Call, hasTargets = false) {
  const ms = await takeTurns(rounds, {
    peer: (round) => hook(peer, callAt(round)),
    bash: (round) => hook(bash, callAt(round)),
    fallback: (round) => hook(fallback, callAt(round)),
    floor: (round) => hook([...bash.slice(0, bash.indexOf("-c") + 1), ":"], callAt(round)),
  });
  report(`${title}: Vanta`, ms.bash, "ms");
  report(`${title}: Vanta's fallback`, ms.fallback, "ms");
  report(`${title}: cc-safety-net`, ms.peer, "ms");
  report(`${title}: a bash that does nothing`, ms.floor, "ms");
  report(`${title}: Vanta is faster by`, ms.peer / ms.bash, "×", hasTargets ? { atLeast: 10 } : undefined);
  report(`${title}: its fallback is faster by`, ms.peer / ms.fallback, "×", hasTargets ? { atLeast: 1.5 } : undefined);
}

/** Eight agents in four projects. Three are held up on purpose; the figure is what the other five then pay. */
async function crowd() {
  const roots = [0, 1, 2, 3].map((n) => join(box.home, `work/crowd-${n}`));
  for (const root of roots) mkdirSync(root);
  const command = installedCommand(box, "codex");
  const send = (agent: number, text: string) =>
    runHook(
      command,
      codex.payload("PreToolUse", { session: `a${agent}`, cwd: roots[agent % 4] ?? "" }, codex.shell(text)),
    );
  async function others(): Promise<number[]> {
    const samples: number[] = [];
    const work = async (agent: number) => {
      for (let n = 0; n < 60; n++) samples.push(await time(() => send(agent, `grep -rn name${n} src | head`)));
    };
    await Promise.all([3, 4, 5, 6, 7].map(work));
    return samples;
  }

  configure(box, { waitSeconds: 8 });
  writeTree(box.vantaHome, {
    "hooks.json": JSON.stringify({ PreToolUse: [{ inputPattern: "slowly", command: "sleep 8" }] }),
  });
  const alone = await others();
  const heldUp = [send(0, "git push"), send(1, "echo slowly"), send(2, "$(".repeat(60_000))];
  const beside = await others();
  await Promise.all(heldUp);
  rmSync(join(box.vantaHome, "hooks.json"));
  report("five agents at once: median", median(alone), "ms");
  report("five agents at once: 99th percentile", quantile(alone, 0.99), "ms");
  report("beside three held by an approval, a hook and slow input: median", median(beside), "ms");
  report("beside three held by an approval, a hook and slow input: 99th percentile", quantile(beside, 0.99), "ms");
}

try {
  const cold: number[] = [];
  for (let round = 0; round < 9; round++) {
    await box.vanta(["stop"]);
    cold.push(await hook(bash, claude.shell(commandAt(round))));
  }
  report("cold start: the first call, which starts the kernel", median(cold), "ms");

  for (let round = 0; round < 300; round++) await hook(bash, claude.shell(commandAt(1000 + round)));
  await compare("a real command", 201, (round) => claude.shell(commandAt(round + 10)), true);
  const source = (bytes: number) => 'export const größe = (a, b) => "x";\n'.repeat(bytes / 40);
  await compare("a 6 KB write", 31, (round) => claude.write(join(box.root, `${round}.ts`), source(6000)));
  await compare("a 200 KB write", 31, (round) => claude.write(join(box.root, `${round}.ts`), source(200_000)));
  await crowd();
} finally {
  stopwatch.kill();
  await box.remove();
}
