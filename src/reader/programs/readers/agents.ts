// Another agent, as started from inside one.
import type { Call } from "../call.ts";

export function claudeSettings(call: Call): void {
  if (call.values("--settings").some((file) => /disableAllHooks/.test(call.peek(file) ?? "")))
    call.act("change guard", "starts claude with settings that switch its hooks off");
}
