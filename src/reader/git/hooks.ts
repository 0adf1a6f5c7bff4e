// The ways in which a command keeps git from running the repository's hooks.
import type { Call } from "../programs/call.ts";
import { show } from "../value.ts";
import { repositoryOf, state } from "./repository.ts";

/** The variables of husky, lefthook, pre-commit and their kin, each with the values that switch hooks off. */
const SWITCHES: Record<string, RegExp> = {
  HUSKY: /^(?:0|\uFDD0)$/,
  HUSKY_SKIP_HOOKS: /^(?!0$|false$)./,
  LEFTHOOK: /^(?:0|false|\uFDD0)$/,
  LEFTHOOK_EXCLUDE: /./,
  SKIP: /./,
  PREK_SKIP: /./,
  SKIP_SIMPLE_GIT_HOOKS: /^(?!0$)./,
  OVERCOMMIT_DISABLE: /^(?!0$)./,
};

function meansOf(call: Call): string | undefined {
  if (call.has("--no-verify")) return "--no-verify";
  if (call.frame.variables.size === 0) return undefined;
  for (const [name, off] of Object.entries(SWITCHES)) {
    const value = call.env(name);
    if (value && off.test(value.text)) return `${name}=${show(value)}`;
  }
  return undefined;
}

/** `names` are the hooks that can stop this subcommand. To skip one that is not there does nothing. */
export function maySkipHooks(call: Call, ...names: string[]): void {
  const means = meansOf(call);
  const installed = means === undefined ? undefined : repositoryOf(call)?.installedHooks(names);
  if (means === undefined || !installed) return;
  if (installed.failure !== undefined)
    call.add({ kind: "unreadable", what: `cannot tell whether ${means} skips a hook, since ${installed.failure}` });
  else if (installed.value.length > 0) state(call, { git: "bypass-hooks", hooks: installed.value, means });
}
