// What a host agent's model is shown of a tool's result.
import { closeSync, constants, fstatSync, ftruncateSync, openSync, readFileSync, writeSync } from "node:fs";
import { messageOf, orAbsent } from "../platform/errors.ts";
import { describeSecret } from "../secrets/secret.ts";
import { secretsOf } from "../secrets/secrets.ts";
import type { Checkout } from "./project.ts";

const MAX_OUTPUT_BYTES = 32 << 20;

export interface ToolResultOfHost {
  output: unknown;
  /** Whether the host lets a hook replace this very result. */
  canBeReplaced: boolean;
  agent: string;
  session?: string;
}

/** Gives the result to show in its place, or a warning for the person when a secret in it cannot be kept back. */
export function screenResult(
  { root, project }: Checkout,
  home: string,
  { output, canBeReplaced, agent, session }: ToolResultOfHost,
): { masked?: unknown; warning?: string } {
  const secrets = secretsOf({ root, home }).refresh();
  if (canBeReplaced) {
    const masked = secrets.maskDeep(output);
    if (masked === output) return {};
    try {
      project.log({ kind: "note", event: "masked a secret in a tool's result", agent, session, by: "kernel" });
    } catch (error) {
      // A throw would let the result pass as it is.
      console.error(`a masking could not be logged: ${messageOf(error)}`);
    }
    return { masked };
  }
  const [found] = secrets.find(JSON.stringify(output) ?? "");
  if (!found) return {};
  const warning = `${describeSecret(found.secret)} was in a tool's result that could not be masked, so the model has seen it`;
  project.log({ kind: "note", event: warning, agent, session, by: "kernel" });
  return { warning };
}

/**
 * Claude Code lets no hook replace the result of a command that fails. But it collects the output in a file, which it
 * reads when the command's wrapper has ended, so the secrets are masked there.
 */
export function screenOutputFile(
  checkout: Checkout,
  home: string,
  { file, inode }: { file: string; inode: number },
  { agent = "", session }: { agent?: string; session?: string },
): void {
  const descriptor = orAbsent(() => openSync(file, constants.O_RDWR | constants.O_NOFOLLOW | constants.O_NONBLOCK));
  if (descriptor === undefined) return;
  try {
    // Contained code can put another file in its place.
    const { ino, size } = fstatSync(descriptor);
    if (ino !== inode || size > MAX_OUTPUT_BYTES) return;
    const output = readFileSync(descriptor, "utf8");
    const { masked } = screenResult(checkout, home, { output, canBeReplaced: true, agent, session });
    if (typeof masked === "string") ftruncateSync(descriptor, writeSync(descriptor, masked, 0));
  } finally {
    closeSync(descriptor);
  }
}
