// `vanta pause` suspends what runs in sandboxes. Each carries a mark that says whose it is, so a new kernel finds them too.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { Asker } from "./questions.ts";

/** A link that exists only in a sandbox, in the empty and read-only folder that hides Vanta's own. */
export const markPath = (vantaHome: string): string => join(vantaHome, "sandbox-of");

export const markOf = ({ root, session }: Asker): string => JSON.stringify({ root, session });

const MAX_ROUNDS = 20;

interface Process {
  pid: number;
  parent: number;
  isStopped: boolean;
  mark?: string;
}

function unlessGone<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

function containedProcesses(vantaHome: string): Process[] {
  const all = new Map<number, Process>();
  for (const pid of readdirSync("/proc").map(Number).filter(Boolean)) {
    const stat = unlessGone(() => readFileSync(`/proc/${pid}/stat`, "utf8")) ?? "";
    const [state, parent] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const mark = unlessGone(() => readlinkSync(`/proc/${pid}/root${markPath(vantaHome)}`));
    all.set(pid, { pid, parent: Number(parent), isStopped: state === "T", mark });
  }
  // A browser's own sandbox changes its root, so the mark may show only on an ancestor.
  const inherited = (each?: Process): string | undefined => each && (each.mark ?? inherited(all.get(each.parent)));
  return [...all.values()].map((each) => ({ ...each, mark: inherited(each) })).filter(({ mark }) => mark);
}

/** Stops the contained processes of those who are paused, and lets the others go on. */
export function suspendPaused(vantaHome: string, isPaused: (owner: Asker) => boolean): void {
  const signalled = new Set<number>();
  // A process can start another between the look and the signal.
  for (let round = 0, before = -1; round < MAX_ROUNDS && signalled.size > before; round++) {
    before = signalled.size;
    for (const { pid, isStopped, mark = "" } of containedProcesses(vantaHome)) {
      const mustStop = unlessGone(() => isPaused(JSON.parse(mark))) ?? isStopped;
      if (mustStop === isStopped || signalled.has(pid)) continue;
      signalled.add(pid);
      unlessGone(() => process.kill(pid, mustStop ? "SIGSTOP" : "SIGCONT"));
    }
  }
}
