import { findProgram, trustedPath } from "../kernel/containment/programs.ts";
import { supervisorCommand, supervisorSocket } from "../kernel/containment/wrapper.ts";
import { messageOf, VantaError } from "../platform/errors.ts";
import { findHomes } from "../platform/home.ts";
import { signalGroup } from "../platform/process.ts";
import { type KernelLine, Seatbelt } from "./macos/seatbelt.ts";
import { type Ended, runProcess } from "./process.ts";
import type { Job, JobResult, Runner } from "./runner.ts";

/** What the supervisor exits with when the command did not start. */
export const NOT_STARTED = 125;

/** Runs a script under a ticket of the kernel that listens at `socket`. `path` is where its own programs are found. */
export function runSupervised(socket: string, path: string, job: Job & { ticket: string }): Promise<Ended> {
  const [perl = "perl", bubblewrap = "bwrap", bash = "bash"] = ["perl", "bwrap", "bash"].map((name) =>
    findProgram(name, path),
  );
  const argv: [string, ...string[]] = [
    ...supervisorCommand(socket, perl, bubblewrap),
    job.ticket,
    bash,
    "-c",
    job.command,
  ];
  return runProcess(argv, { ...job, env: { ...job.env, PERL_BADLANG: "0" } });
}

/** Returns what to tell of its refusals. The command has run, so a kernel that has gone must not cost the caller its result. */
export function reportEnd(
  kernel: KernelLine,
  { tail, ...ended }: Ended & { ticket: string },
): Promise<string | undefined> {
  return kernel.post<Pick<JobResult, "told">>("/api/sandbox/finish", { ...ended, output: tail }).then(
    ({ told }) => told,
    (error: unknown) => `what the sandbox refused may not be logged: ${messageOf(error)}`,
  );
}

/** Runs commands under the system's sandbox, each with what its ticket opens. */
export class Sandbox implements Runner {
  readonly #kernel: KernelLine;
  readonly #socket: string;
  readonly #path: string;
  readonly #seatbelt?: Seatbelt;
  /** The process groups in which something was left running. */
  readonly #groups = new Set<number>();

  constructor(kernel: KernelLine & { root: string }, vantaHome: string = findHomes().vantaHome) {
    this.#kernel = kernel;
    this.#socket = supervisorSocket(vantaHome);
    this.#path = trustedPath(process.env, kernel.root);
    if (process.platform === "darwin") this.#seatbelt = new Seatbelt(kernel, this.#path);
  }

  async run(job: Job): Promise<JobResult> {
    const { ticket } = job;
    if (ticket === undefined) throw new VantaError("invalid", "the gate gave no ticket for the sandbox");
    const ended = await (this.#seatbelt?.run({ ...job, ticket }) ??
      runSupervised(this.#socket, this.#path, { ...job, ticket }));
    if (ended.group && job.onOutput) this.#groups.add(ended.group);
    return { code: ended.code, told: await reportEnd(this.#kernel, { ...ended, ticket }) };
  }

  /** Ends what was left in the background with its output going to this process, which is about to stop reading. */
  async close(): Promise<void> {
    for (const group of this.#groups) signalGroup(group, "SIGTERM");
    this.#groups.clear();
    this.#seatbelt?.close();
  }
}
