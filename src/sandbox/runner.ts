import type { Actor } from "../undo/protocol.ts";
import type { Judgement } from "./grants.ts";
import { runProcess, type Surroundings } from "./process.ts";

/** A bash script that the gate has let through. */
export interface Job extends Surroundings, Actor {
  command: string;
  /** The gate's answer. Its effects say what the sandbox opens. */
  verdict: Judgement;
}

export interface Outcome {
  code: number;
  /** What the sandbox refused, each as a sentence. They are in the audit log already. */
  denials: string[];
}

/** Runs the commands of one session, several at once if need be. */
export interface Runner {
  run(job: Job): Promise<Outcome>;
  close(): Promise<void>;
}

/** For a machine with no sandbox: nothing holds the command to its effects. */
export const unsandboxed: Runner = {
  run: async (job) => ({ code: (await runProcess(["bash", "-c", job.command], job)).code, denials: [] }),
  close: async () => {},
};
