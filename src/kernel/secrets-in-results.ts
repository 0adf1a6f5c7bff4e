// What a host agent's model is shown of a tool's result.
import { messageOf } from "../platform/errors.ts";
import { describeSecret } from "../secrets/secret.ts";
import { secretsOf } from "../secrets/secrets.ts";
import type { Checkout } from "./project.ts";

const MAX_NAMED = 20;

export interface ToolResultOfHost {
  output: unknown;
  /** Whether the host lets a hook replace this very result. */
  canBeReplaced: boolean;
  agent: string;
  session?: string;
  /** It is more of an output whose masking is in the log already. */
  isLogged?: boolean;
}

/** Gives the result to show in its place, or a warning for the person when a secret in it cannot be kept back. */
export function screenResult(
  { root, project }: Checkout,
  home: string,
  { output, canBeReplaced, agent, session, isLogged }: ToolResultOfHost,
): { masked?: unknown; warning?: string } {
  const secrets = secretsOf({ root, home }).refresh();
  if (canBeReplaced) {
    const masked = secrets.maskDeep(output);
    if (masked === output) return {};
    try {
      if (!isLogged)
        project.log({ kind: "note", event: "masked a secret in a tool's result", agent, session, by: "kernel" });
    } catch (error) {
      // A throw would let the result pass as it is.
      console.error(`a masking could not be logged: ${messageOf(error)}`);
    }
    return { masked };
  }
  const found = [...new Set(secrets.find(JSON.stringify(output) ?? "").map(({ secret }) => describeSecret(secret)))];
  if (found.length === 0) return {};
  const warning = `a tool's result could not be masked, so the model has seen ${found.slice(0, MAX_NAMED).join(", ")}${found.length > MAX_NAMED ? " and more" : ""}`;
  project.log({ kind: "note", event: warning, agent, session, by: "kernel" });
  return { warning };
}
