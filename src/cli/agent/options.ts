import { modelSettings, withdrawKeys } from "../../agent/model/settings.ts";
import type { SessionOptions } from "../../agent/session.ts";
import { requestedMode } from "../../settings/mode.ts";
import { countIn, type SessionFlags } from "./flags.ts";

export const DEFAULT_STEPS = 50;

/** Reads the flags and the environment. From here on, the providers' keys are no longer in the environment. */
export function sessionOptions(flags: SessionFlags): Omit<SessionOptions, "surface" | "sessionType"> {
  const env = withdrawKeys(process.env);
  return {
    model: () => modelSettings(env),
    mode: requestedMode(flags["permission-mode"], env),
    maxSteps: countIn(flags, "max-steps") ?? DEFAULT_STEPS,
    waits: flags.wait,
  };
}
