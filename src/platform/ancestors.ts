import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

const MAX_GENERATIONS = 8;

function describe(pid: number): [parent: number, words: string[]] {
  if (process.platform === "linux") {
    const parent = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
    return [Number(parent), readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0")];
  }
  const row = execFileSync("/bin/ps", ["-ww", "-o", "ppid=,command=", "-p", String(pid)], { timeout: 1000 });
  return [Number.parseInt(row.toString(), 10), row.toString().trim().split(/\s+/).slice(1)];
}

/** The program that a process runs; undefined once it has ended. */
export function programOf(pid: number): string | undefined {
  try {
    return describe(pid)[1][0] || undefined;
  } catch {
    return undefined;
  }
}

/** The nearest ancestor that is no shell: for a hook, the agent that runs it. */
export function starterOf(pid: number): { pid: number; program: string } | undefined {
  try {
    for (let [next] = describe(pid), generation = 0; next > 1 && generation < MAX_GENERATIONS; generation++) {
      const program = programOf(next);
      if (program && !/(?:^-?|\/)(?:ba|da|z)?sh$/.test(program)) return { pid: next, program };
      [next] = describe(next);
    }
  } catch {
    // It has ended meanwhile.
  }
  return undefined;
}

/** The arguments of a process and of its nearest ancestors; undefined when they cannot be read. */
export function argumentsFrom(pid: number): string[][] | undefined {
  const lines: string[][] = [];
  try {
    for (let next = pid; next > 1 && lines.length < MAX_GENERATIONS; ) {
      const [parent, line] = describe(next);
      lines.push(line);
      next = parent;
    }
    return lines;
  } catch {
    return undefined;
  }
}

export const commandLinesFrom = (pid: number): string[] | undefined =>
  argumentsFrom(pid)?.map((words) => words.join(" "));
