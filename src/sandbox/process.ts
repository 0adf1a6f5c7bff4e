import { spawn } from "node:child_process";
import { once } from "node:events";
import { fstatSync } from "node:fs";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { isAlive, signalGroup } from "../platform/process.ts";

export interface Surroundings {
  cwd: string;
  env: Record<string, string | undefined>;
  /** Interrupts the command and all that it started, as Ctrl-C does, and kills what then stays. */
  signal?: AbortSignal;
  /** Receives the output as it comes; the command then has no input. Without it, this process's streams are used. */
  onOutput?: (text: string, stream: "stdout" | "stderr") => void;
}

export interface Ended {
  /** As a shell reports it: 128 and the number for a signal. */
  code: number;
  /** The end of what it printed, as far as that passed through this process. */
  tail: string;
  /** Its process group, if something of it is still running. */
  group?: number;
}

const GRACE_MS = 2000;
const DRAIN_MS = 200;
const TAIL_LENGTH = 16_384;

/** Two streams that end in one place keep their order only when neither is relayed. */
function sharesOutput(): boolean {
  const [out, errors] = [fstatSync(1), fstatSync(2)];
  return out.ino === errors.ino && out.dev === errors.dev;
}

/** A server in the background would die of the next line that it writes to a pipe with no reader. */
function keepReading(stream: Socket, isRelayed: boolean): void {
  stream.removeAllListeners("data");
  if (!isRelayed) {
    stream.resume().unref();
    return;
  }
  spawn("/bin/cat", { stdio: [stream, 2, "ignore"], detached: true })
    .on("error", () => {})
    .unref();
  stream.destroy();
}

/** Runs a program in a process group of its own. What it leaves in the background lives on, unless it was interrupted. */
export async function runProcess(
  [program, ...args]: [string, ...string[]],
  { cwd, env, signal, onOutput }: Surroundings,
): Promise<Ended> {
  if (signal?.aborted) return { code: 128 + constants.signals.SIGINT, tail: "" };
  const child = spawn(program, args, {
    cwd,
    // A first-level bash whose input is a socket takes itself for a remote login, and reads ~/.bashrc.
    env: { ...env, SHLVL: "1" },
    detached: true,
    stdio: onOutput ? ["ignore", "pipe", "pipe"] : ["inherit", "inherit", sharesOutput() ? "inherit" : "pipe"],
  });
  const { pid } = child;
  if (pid === undefined) throw new Error(`cannot run a command in ${cwd}: ${(await once(child, "error"))[0].message}`);

  let tail = "";
  const remember = (text: string): void => {
    tail = (tail + text).slice(-TAIL_LENGTH);
  };
  for (const name of ["stdout", "stderr"] as const) {
    if (onOutput) child[name]?.setEncoding("utf8").on("data", (text: string) => onOutput(text, name));
    else child[name]?.on("data", (bytes: Buffer) => process[name].write(bytes));
    child[name]?.on("data", (chunk) => remember(String(chunk)));
  }
  let killer: NodeJS.Timeout | undefined;
  const kill = (): void => signalGroup(pid, "SIGKILL");
  const interrupt = (): void => {
    signalGroup(pid, "SIGINT");
    killer = setTimeout(kill, GRACE_MS);
  };
  signal?.addEventListener("abort", interrupt, { once: true });
  process.once("exit", kill);

  const closed = once(child, "close");
  const [code, endedBy] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  signal?.removeEventListener("abort", interrupt);
  process.off("exit", kill);
  clearTimeout(killer);
  if (signal?.aborted) kill();
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false }).then(() => sleep(1))]);
  for (const stream of [child.stdout, child.stderr]) {
    if (stream && !stream.destroyed) keepReading(stream as Socket, !onOutput);
  }
  return { code: code ?? 128 + constants.signals[endedBy], tail, group: isAlive(-pid) ? pid : undefined };
}
