import { type ChildProcess, fork } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { VantaError } from "../../platform/errors.ts";
import { builtFile } from "../../platform/installation.ts";
import type { Attempts, Order, Profile, Reply } from "./keeper.ts";

// Not TMPDIR: a socket's path must be short, and these folders must not be inside the project.
export const newFolder = (prefix: string): string => realpathSync(mkdtempSync(`/tmp/${prefix}-`));

/** A process of `keeper.ts`. It confines one command at a time, so that no two share what was opened. */
export class Keeper {
  /** Its own, which commands must not write. */
  readonly folder = newFolder("vanta-keeper");
  readonly #child: ChildProcess;

  /** `path` is where it looks for programs. */
  constructor(scratch: string, path: string) {
    const { folder } = this;
    mkdirSync(join(folder, "empty"));
    this.#child = fork(builtFile("sandbox-keeper.cjs"), {
      cwd: folder,
      env: {
        ...process.env,
        PATH: path,
        NODE_OPTIONS: undefined,
        NODE_EXTRA_CA_CERTS: undefined,
        TMPDIR: folder,
        CLAUDE_CODE_TMPDIR: scratch,
      },
      execArgv: [],
      detached: true,
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    this.#child.unref();
    this.#child.channel?.unref();
  }

  get isAlive(): boolean {
    return this.#child.connected;
  }

  confine(profile: Profile): Promise<string> {
    return this.#ask({ confine: profile });
  }

  release(): Promise<Attempts> {
    return this.#ask({ release: true });
  }

  close(): void {
    if (this.isAlive) this.#child.disconnect();
  }

  #ask<Result>(order: Order): Promise<Result> {
    const child = this.#child;
    return new Promise((resolve, reject) => {
      const settle = (reply: Reply = { error: "its process has ended" }): void => {
        child.off("message", settle).off("disconnect", settle).channel?.unref();
        if ("error" in reply) reject(new VantaError("unavailable", `the sandbox failed: ${reply.error}`));
        else resolve(reply.result as Result);
      };
      child.on("message", settle).on("disconnect", settle).channel?.ref();
      child.send(order, (error) => error && settle());
    });
  }
}
