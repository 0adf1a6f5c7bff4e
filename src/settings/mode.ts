import type { Mode } from "../core/permissions/decision.ts";
import { VantaError } from "../platform/errors.ts";

const MODES: ReadonlyMap<string, Mode> = new Map([
  ["default", "default"],
  ["normal", "default"],
  ["manual", "default"],
  ["auto", "auto"],
]);

/** The mode that `--permission-mode` or the environment asks for. With neither, the settings choose. */
export function requestedMode(flag: string | undefined, env: NodeJS.ProcessEnv): Mode | undefined {
  const name = flag ?? (env.VANTA_PERMISSION_MODE || undefined);
  if (name !== undefined) {
    const mode = MODES.get(name);
    if (!mode) throw new VantaError("invalid", `"${name}" is not a permission mode; there are default and auto`);
    return mode;
  }
  const value = env.VANTA_AUTO_MODE?.trim();
  if (!value) return undefined;
  if (/^(?:1|true|on|yes)$/i.test(value)) return "auto";
  if (/^(?:0|false|off|no)$/i.test(value)) return "default";
  throw new VantaError("invalid", `VANTA_AUTO_MODE is "${value}"; set it to 1 or 0`);
}
