// Evidence from /proc of when a command really ran, and of when it wrote nothing. Other systems give none.
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { isWithin, nameOf } from "../../core/scope/paths.ts";
import { orAbsent } from "../../platform/errors.ts";
import { CLOCK_TICK_MS } from "../disk/stats.ts";

export const CAN_SEE_PROCESSES: boolean = existsSync("/proc/self/io");
const MS_PER_JIFFY = 10;
/** A start time is known to two jiffies. */
const START_SLACK_MS = 2 * MS_PER_JIFFY;
const MAX_SAMPLES = 2000;
const MAX_COMPARED = 2000;

export interface Process {
  pid: number;
  parent: number;
  startedAt: number;
}

const textOf = (pid: number, file: string): string | undefined =>
  orAbsent(() => readFileSync(`/proc/${pid}/${file}`, "utf8"));

let startTimes = new Map<number, number>();

/** The living processes that began at this time or later, oldest first. Undefined when they cannot be listed. */
export const processesSince = (time: number): Process[] | undefined => orAbsent(() => listProcesses(time));

function listProcesses(time: number): Process[] {
  const bootedAt = Date.now() - 1000 * Number.parseFloat(readFileSync("/proc/uptime", "utf8"));
  const known = startTimes;
  startTimes = new Map();
  const processes: Process[] = [];
  for (const pid of readdirSync("/proc").map(Number).filter(Boolean)) {
    let startedAt = known.get(pid);
    if (startedAt === undefined || startedAt >= time - START_SLACK_MS) {
      const line = textOf(pid, "stat");
      if (line === undefined) continue;
      const fields = line.slice(line.lastIndexOf(")") + 2).split(" ");
      startedAt = bootedAt + Number(fields[19]) * MS_PER_JIFFY;
      const isAlive = fields[0] !== "Z";
      if (isAlive && startedAt >= time - START_SLACK_MS) processes.push({ pid, parent: Number(fields[1]), startedAt });
    }
    startTimes.set(pid, startedAt);
  }
  return processes.sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid);
}

/** How to recognise a command's processes. */
export interface CommandLine {
  text: string;
  /** The programs that it runs, each with its arguments as far as they are known. */
  programs: string[][];
  /** It runs in or below one of these. */
  folders: string[];
}

/** A host wraps a command in quoting of its own. */
const unquoted = (text: string): string => text.replace(/['"\\\s\0]/g, "");

/** A shell that was given no script reads what a person types. */
const INTERACTIVE_SHELL = /^-?(?:[^\0]*\/)?(?:ba|z|fi|da|k)?sh\0(?:(?:-[il]+|--login)\0)*$/;

/** Someone who has declined a command may well run the same one by hand. */
function wasTyped({ parent }: Process, recent: Process[]): boolean {
  const above = recent.find(({ pid }) => pid === parent);
  return INTERACTIVE_SHELL.test(textOf(parent, "cmdline") ?? "") || (above !== undefined && wasTyped(above, recent));
}

/** From `from` until `to`, the command had written this many bytes. Only samples of one `series` can be compared. */
interface Sample {
  from: number;
  to: number;
  written: number;
  series: number;
}

/** Follows the processes of one command. */
export class CommandProcesses {
  /** When the first was started, and when none was found any more. */
  startedAt?: number;
  endedAt?: number;
  /** The process that holds the whole command was seen, so that nothing of it ran before or after. */
  sawWhole = false;
  readonly #command: CommandLine;
  readonly #since: number;
  readonly #samples: Sample[] = [];
  #members = new Map<number, Process>();
  #series = 0;

  constructor(command: CommandLine, since: number) {
    this.#command = command;
    this.#since = since;
  }

  get isRunning(): boolean {
    return this.#members.size > 0;
  }

  /** Much cheaper than a sample. When it is true, it is time for one. */
  get seemsToHaveEnded(): boolean {
    const isAlive = (pid: number): boolean => /\) [^Z] /.test(textOf(pid, "stat") ?? "");
    return this.isRunning && ![...this.#members.keys()].some(isAlive);
  }

  /** `processes` were listed at `listedAt`. */
  sample(processes: Process[], listedAt: number): void {
    const earlier = this.#members;
    this.#members = new Map();
    for (const each of processes) {
      if (each.startedAt < this.#since - START_SLACK_MS) continue;
      const isKin = earlier.has(each.pid) || this.#members.has(each.parent);
      if (isKin || this.#recognises(each, processes)) this.#members.set(each.pid, each);
    }
    const [first] = this.#members.values();
    if (first) this.startedAt ??= first.startedAt - START_SLACK_MS;
    if (earlier.size > 0 || first) this.endedAt = first ? undefined : Date.now();
    // What a process wrote passes to its parent when it ends, and is lost from the sum if that is not one of these.
    const hasLeft = ({ pid, parent }: Process): boolean => !this.#members.has(pid) && !earlier.has(parent);
    if ([...earlier.values()].some(hasLeft)) this.#series++;
    if (first) this.#noteWritten(listedAt);
  }

  /** The most that the command wrote between two times on a file's clock. Infinity when that is not known. */
  mostWrittenBetween(start: number, end: number): number {
    const before = this.#samples.findLast(({ from }) => from <= start);
    const after = this.#samples.find(({ to }) => to >= end + CLOCK_TICK_MS);
    const isKnown = before && after && before.series === after.series && after.written >= before.written;
    return isKnown ? after.written - before.written : Number.POSITIVE_INFINITY;
  }

  #noteWritten(listedAt: number): void {
    let written = 0;
    for (const pid of this.#members.keys()) written += Number(/^wchar: (\d+)/m.exec(textOf(pid, "io") ?? "")?.[1]);
    if (Number.isNaN(written)) return;
    const last = this.#samples.at(-1);
    if (last?.written === written && last.series === this.#series) last.to = listedAt;
    else this.#samples.push({ from: Date.now() + 1, to: listedAt, written, series: this.#series });
    if (this.#samples.length > MAX_SAMPLES) this.#samples.splice(0, MAX_SAMPLES / 2);
  }

  #recognises(candidate: Process, recent: Process[]): boolean {
    const { pid } = candidate;
    const { text, programs, folders } = this.#command;
    const cwd = orAbsent(() => readlinkSync(`/proc/${pid}/cwd`));
    if (cwd !== undefined && !folders.some((folder) => isWithin(cwd, folder))) return false;
    const line = textOf(pid, "cmdline") ?? "";
    const holdsWhole = unquoted(line).includes(unquoted(text.slice(0, MAX_COMPARED)));
    // A script follows its interpreter, and a program such as npm rewrites its arguments as one string.
    const words = line.split(/[\0 ]/);
    const startsAt = (index: number, [program = "", ...args]: string[]): boolean =>
      nameOf(words[index] ?? "") === nameOf(program) &&
      unquoted(words.slice(index + 1).join("")).startsWith(unquoted(args.join("")));
    const isShell = holdsWhole && /\0-\w*c\0/.test(line);
    // A process in another user namespace, as in a toolbox container, shows its words and hides its folder.
    const isAlike = isShell || (cwd !== undefined && programs.some((argv) => startsAt(0, argv) || startsAt(1, argv)));
    const isOwn = isAlike && !wasTyped(candidate, recent);
    this.sawWhole ||= isOwn && holdsWhole && this.startedAt === undefined;
    return isOwn;
  }
}
