// The sandbox on macOS: the system's own, with sandbox-runtime's profile and proxy.
import { rmSync } from "node:fs";
import type { SandboxPlan } from "../../kernel/containment/confinement.ts";
import { builtFile } from "../../platform/installation.ts";
import { shellQuote } from "../../platform/quote.ts";
import { type Ended, runProcess } from "../process.ts";
import type { Job } from "../runner.ts";
import type { Attempts } from "./keeper.ts";
import { Keeper, newFolder } from "./keeper-handle.ts";
import { refusePatterns, sshCommandThrough } from "./profile.ts";

export interface KernelLine {
  post<T>(path: string, body: unknown): Promise<T>;
}

/** The command travels in a variable: the library would quote it three times over. */
const SCRIPT_VARIABLE = "VANTA_SANDBOXED_SCRIPT";

/** `path` is the command's own `PATH`, which comes into force only here. */
function preludeFor(path: string, shell: string): string {
  const ssh = sshCommandThrough([process.execPath, builtFile("sandbox-connect.cjs")]);
  const variables = `PATH=${shellQuote(path)} GIT_SSH_COMMAND=${shellQuote(ssh)}`;
  return `set -- "$${SCRIPT_VARIABLE}"; unset ${SCRIPT_VARIABLE}; exec env ${variables} ${shellQuote(shell)} -c "$1"`;
}

export class Seatbelt {
  readonly #kernel: KernelLine;
  readonly #path: string;
  readonly #idle: Keeper[] = [];
  #scratch?: string;

  /** `path` is where the programs that set the sandbox up are found. */
  constructor(kernel: KernelLine, path: string) {
    this.#kernel = kernel;
    this.#path = path;
  }

  /** An empty ticket is found by the command's text. The one that was taken comes back, unless it ran uncontained. */
  async run(job: Job & { ticket: string }, shell = "bash"): Promise<Ended & Partial<Attempts> & { ticket?: string }> {
    const asked = { ticket: job.ticket, script: job.command, cwd: job.cwd, env: job.env };
    const { plan } = await this.#kernel.post<{ plan?: SandboxPlan }>("/api/sandbox/start", asked);
    if (!plan) return runProcess([shell, "-c", job.command], job);
    const { ticket, layout, variables, ...network } = plan;
    refusePatterns(layout);
    this.#scratch ??= newFolder("vanta-scratch");
    const keeper = this.#takeKeeper(this.#scratch);
    try {
      layout.writable.unshift(this.#scratch);
      layout.readOnly.push(keeper.folder);
      const changes = Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, value ?? undefined]));
      const env = { ...job.env, ...changes, PATH: this.#path, [SCRIPT_VARIABLE]: job.command };
      const wrapped = await keeper.confine({
        command: preludeFor(job.env.PATH ?? this.#path, shell),
        layout,
        ...network,
      });
      const ended = await runProcess(["/bin/sh", "-c", `exec ${wrapped}`], { ...job, env });
      const attempts = await keeper.release();
      this.#idle.push(keeper);
      return { ...ended, ...attempts, ticket };
    } catch (error) {
      keeper.close();
      throw error;
    }
  }

  close(): void {
    for (const keeper of this.#idle.splice(0)) keeper.close();
    try {
      if (this.#scratch) rmSync(this.#scratch, { recursive: true, force: true });
    } catch {
      // A command may have left a folder that cannot be emptied.
    }
    this.#scratch = undefined;
  }

  #takeKeeper(scratch: string): Keeper {
    const keeper = this.#idle.pop() ?? new Keeper(scratch, this.#path);
    return keeper.isAlive ? keeper : this.#takeKeeper(scratch);
  }
}
