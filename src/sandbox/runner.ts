import { runProcess, type Surroundings } from "./process.ts";

/** A bash script that the gate has let through. */
export interface Job extends Surroundings {
  command: string;
  /** From the gate's answer, when it was asked with `contain`. */
  ticket?: string;
}

export interface JobResult {
  code: number;
  /** What the sandbox refused, where the command's own output has not said it. It is in the audit log already. */
  told?: string;
}

/** Runs the commands of one session, several at once if need be. */
export interface Runner {
  run(job: Job): Promise<JobResult>;
  close(): Promise<void>;
}

/** For a machine with no sandbox: nothing holds the command to its effects. */
export const unsandboxed: Runner = {
  run: async (job) => ({ code: (await runProcess(["bash", "-c", job.command], job)).code }),
  close: async () => {},
};
