// All that Vanta adds to a tool call of Claude Code, as installed: the hook before it, the sandbox's wrapper and the hook
// after it. Whole processes, real commands, and a session with undo, secrets, containment and the log on.
import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { HOSTS } from "../src/hosts/index.ts";
import { isContained } from "../src/hosts/setup/records.ts";
import { hookShells, PLAIN_SH, ZSH } from "../src/hosts/transport/shells.ts";
import { wrapperPath } from "../src/kernel/containment/wrapper.ts";
import { shellQuote } from "../src/platform/quote.ts";
import {
  type Call,
  claude,
  codex,
  configure,
  installedArgv,
  installedCommand,
  runHook,
  useShell,
} from "../test/hosts.ts";
import { checkout, scratch, writeTree } from "../test/scratch.ts";
import { median, quantile, report, takeTurns, time, traffic } from "./measure.ts";

/** An agent thinks between calls, and a tool takes time. Caches go cold meanwhile, and the processor goes to sleep. */
const IDLE_MS = 50;
const TARGET = { atLeast: 8 };

const source = (bytes: number) => 'export const größe = (a, b) => "x";\n'.repeat(bytes / 40);
const sources = Array.from({ length: 200 }, (_, n) => [`src/${n % 10}/${n}.ts`, source(2000)]);
const box = scratch({ ...Object.fromEntries(sources), ".gitignore": ".env\n" });
box.write({ ".env": Array.from({ length: 20 }, (_, n) => `API_TOKEN_${n}=${randomUUID()}\n`).join("") });
await box.vanta(["install", "claude", "codex", "--yes"]);
configure(box);
const commands = traffic(box);
let taken = 0;
const nextCommand = (): Call => claude.shell(commands[(taken++ * 7919) % commands.length] ?? "");

type Hooks = Record<"before" | "after", string[]>;
const [fallback, zsh, bash] = [PLAIN_SH, ZSH, hookShells().best].map((shell): Hooks => {
  useShell(box, shell, ["claude"]);
  return { before: installedArgv(box, "claude", "PreToolUse"), after: installedArgv(box, "claude", "PostToolUse") };
}) as [Hooks, Hooks, Hooks];
const emptied = (argv: string[]): string[] => [...argv.slice(0, argv.indexOf("-c") + 1), ":"];
const floor: Hooks = { before: emptied(bash.before), after: emptied(bash.after) };
const peerScript = join(checkout, "node_modules/cc-safety-net/dist/bin/cc-safety-net.js");
const peer = [process.execPath, peerScript, "hook", "--coding-cli"];

const stopwatch = fork(join(import.meta.dirname, "stopwatch.mjs"), { execArgv: [], env: {} });

async function timed([program, ...args]: string[], payload?: object): Promise<{ ms: number; isBlocked: boolean }> {
  stopwatch.send({ program, args, input: JSON.stringify(payload), env: box.env, cwd: box.root });
  const [{ ms, status, stderr }] = await once(stopwatch, "message");
  if (status !== 0 && !stderr.includes("Vanta blocked")) throw new Error(`${program} failed: ${stderr}`);
  return { ms, isBlocked: status !== 0 };
}

const payloadOf = (event: string, call?: Call, more?: object) => ({
  ...claude.payload(event, { session: "bench", cwd: box.root }, call),
  permission_mode: "default",
  ...more,
});

/** Milliseconds in both hooks. A command is only judged, never run. A file is really written, for undo to see. */
async function toolCall({ before, after }: Hooks, call: Call, idleMs = IDLE_MS): Promise<number> {
  const tool_use_id = randomUUID();
  await sleep(idleMs);
  const first = await timed(before, payloadOf("PreToolUse", call, { tool_use_id }));
  if (first.isBlocked) return first.ms;
  const { file_path, content } = call[1] as { file_path?: string; content: string };
  if (file_path) writeTree("/", { [file_path]: content });
  const tool_response = file_path ? { filePath: file_path, content } : { stdout: source(2000), stderr: "" };
  await sleep(idleMs);
  return first.ms + (await timed(after, payloadOf("PostToolUse", call, { tool_use_id, tool_response }))).ms;
}

/** What it costs a command that needs no sandbox to pass the wrapper. bench/sandbox.bench.ts times one that needs it. */
async function wrapperCost(): Promise<number> {
  if (!isContained(box.vantaHome, HOSTS.claude)) {
    console.log("The sandbox does not work on this machine, so these figures are without containment.");
    return 0;
  }
  const script = "eval true < /dev/null && pwd -P >| /dev/null";
  const inBash = (line: string) => async () => {
    await sleep(IDLE_MS);
    return (await timed(["bash", "--norc", "-c", line])).ms;
  };
  const wrapped = [wrapperPath(box.vantaHome), script].map(shellQuote).join(" ");
  const ms = await takeTurns(31, { bare: inBash(script), wrapped: inBash(wrapped) });
  return ms.wrapped - ms.bare;
}

/** `nextCall` gives a new call each time, so that no contender finds another's work in a cache. */
async function compare(title: string, rounds: number, nextCall: () => Call, target?: typeof TARGET) {
  const ms = await takeTurns(rounds, {
    async peer() {
      await sleep(IDLE_MS);
      return (await timed(peer, payloadOf("PreToolUse", nextCall()))).ms;
    },
    bash: () => toolCall(bash, nextCall()),
    zsh: () => toolCall(zsh, nextCall()),
    fallback: () => toolCall(fallback, nextCall()),
    floor: () => toolCall(floor, nextCall()),
  });
  report(`${title}: cc-safety-net's one hook`, ms.peer, "ms");
  report(`${title}: two shells that do nothing`, ms.floor, "ms");
  report(`${title}: both hooks through Node`, ms.fallback, "ms");
  for (const shell of ["bash", "zsh"] as const) {
    report(`${title}: both hooks in ${shell}`, ms[shell], "ms");
    report("    less than cc-safety-net by", ms.peer / ms[shell], "×", target);
  }
  return ms;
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
  for (let round = 0; round < 5; round++) {
    await box.vanta(["stop"]);
    cold.push(await toolCall(bash, nextCommand(), 0));
  }
  report("cold start: both hooks of the first call, which starts the kernel", median(cold), "ms");

  for (const event of ["SessionStart", "UserPromptSubmit"]) {
    await timed(installedArgv(box, "claude", event), payloadOf(event, undefined, { prompt: "Mend the build" }));
  }
  for (let round = 0; round < 200; round++) await toolCall(bash, nextCommand(), 0);
  const ms = await compare("a real command", 45, nextCommand, TARGET);
  const wrapper = await wrapperCost();
  report("a real command: passing the sandbox's wrapper", wrapper, "ms");
  for (const shell of ["bash", "zsh"] as const) {
    report(`    with both hooks in ${shell}, less than cc-safety-net by`, ms.peer / (ms[shell] + wrapper), "×", TARGET);
  }
  const write = (bytes: number) => () => claude.write(join(box.root, `${randomUUID()}.ts`), source(bytes));
  await compare("a 6 KB write", 11, write(6000), TARGET);
  await compare("a 200 KB write", 7, write(200_000));
  await crowd();
} finally {
  stopwatch.kill();
  await box.remove();
}
