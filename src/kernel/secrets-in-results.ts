// What a host agent's model is shown of a tool's result.
import { messageOf } from "../platform/errors.ts";
import { describeSecret } from "../secrets/secret.ts";
import { secretsOf } from "../secrets/secrets.ts";
import type { Checkout } from "./project.ts";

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
