// Claude Code lets no hook replace the result of a command that fails. But it collects the output in a file, which it
// reads when the command's wrapper has ended, so the secrets are masked there.
import { closeSync, constants, fstatSync, ftruncateSync, openSync, readFileSync, writeSync } from "node:fs";
import { orAbsent } from "../../platform/errors.ts";
import { findRoot } from "../../platform/project.ts";
import { RecentMap } from "../../platform/recent.ts";
import type { Checkout } from "../project.ts";
import { screenResult } from "../secrets-in-results.ts";
import { isScriptOf, resembling } from "./host-script.ts";

const MAX_OUTPUT_BYTES = 32 << 20;
const MAX_REMEMBERED = 256;

export interface GatedCommand {
  command: string;
  root: string;
  agent: string;
  session?: string;
  /** It was judged as the read of a secret, so the person who approves it wants that shown. */
  readsSecret: boolean;
}

export interface Failure {
  script: string;
  cwd: string;
  outputFile: string;
  inode: number;
}

interface FailureParts {
  home: string;
  projects: { checkout(root: string): Checkout };
}

export class Failures {
  readonly #kernel: FailureParts;
  readonly #gated = new RecentMap<string, GatedCommand>(MAX_REMEMBERED);

  constructor(kernel: FailureParts) {
    this.#kernel = kernel;
  }

  /** The wrapper knows only the command's script, so the gate says whose command it is. */
  expect(gated: GatedCommand): void {
    this.#gated.set(`${gated.root}\0${gated.command}`, gated);
  }

  screen({ script, cwd, outputFile, inode }: Failure): void {
    const recent = [...this.#gated.values()];
    const exact = recent.filter(({ command }) => isScriptOf(command, script));
    const matches = exact.length > 0 ? exact : resembling(script, recent);
    const here = findRoot(cwd);
    const gated = matches.find(({ root }) => root === here) ?? matches.at(-1);
    if (gated?.readsSecret) return;
    // A kernel that started while the command ran has not gated it.
    const { root = here, agent = "claude", session } = gated ?? {};

    const flags = constants.O_RDWR | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const descriptor = orAbsent(() => openSync(outputFile, flags));
    if (descriptor === undefined) return;
    try {
      // Contained code can put another file in its place.
      const { ino, size } = fstatSync(descriptor);
      if (ino !== inode || size > MAX_OUTPUT_BYTES) return;
      const result = { output: readFileSync(descriptor, "utf8"), canBeReplaced: true, agent, session };
      const { masked } = screenResult(this.#kernel.projects.checkout(root), this.#kernel.home, result);
      if (typeof masked === "string") ftruncateSync(descriptor, writeSync(descriptor, masked, 0));
    } finally {
      closeSync(descriptor);
    }
  }
}
