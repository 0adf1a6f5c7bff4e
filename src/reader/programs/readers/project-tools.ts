// What a project runs beside its build: hook installers and environment loaders.
import type { Call } from "../call.ts";
import { state } from "../statement.ts";

export function installHooks(call: Call): void {
  if (!call.frame.isCommitted?.()) state(call, "change startup");
}

/** In a package script, this is how a project's own hooks are restored. */
export function restoreHooks(call: Call): void {
  if (!call.frame.isCommitted) state(call, "change startup");
}

export function loadDotenv(call: Call): void {
  for (const file of call.frame.isCommitted?.() ? [] : call.has("-e") ? call.values("-e") : [".env"])
    call.signInWith(file);
}

export function printDotenv(call: Call): void {
  call.read(call.value("-e") ?? ".env");
}

export function nixCommand(call: Call): void {
  const at = call.args.findIndex(({ text }) => text === "-c" || text === "--command");
  if (at >= 0) call.run(call.args.slice(at + 1));
}
