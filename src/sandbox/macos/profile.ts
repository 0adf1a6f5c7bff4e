// A layout in the terms of sandbox-runtime, whose profile for macOS differs from mounts in a few ways.
import { isBelow } from "../../core/scope/paths.ts";
import type { Layout } from "../../kernel/containment/layout.ts";
import { VantaError } from "../../platform/errors.ts";
import { shellQuote } from "../../platform/quote.ts";

export interface FileRules {
  allowWrite: string[];
  denyWrite: string[];
  denyRead: string[];
  allowRead: string[];
}

export function fileRulesOf({ writable, readOnly, hidden, shown, guarded }: Layout): FileRules {
  // A denial there holds for all below it, so a temp folder in which the project lies stays closed instead.
  const around = readOnly.filter((folder) => writable.some((path) => isBelow(path, folder)));
  return {
    allowWrite: writable.filter((folder) => !around.some((path) => isBelow(path, folder))),
    denyWrite: [...readOnly.filter((path) => !around.includes(path)), ...guarded, ...hidden],
    denyRead: hidden,
    allowRead: shown,
  };
}

/** The library takes these characters for a pattern, and would drop the rule or apply it to other paths. */
export function refusePatterns({ writable, readOnly, hidden }: Layout): void {
  const path = [...writable, ...readOnly, ...hidden].find((each) => /[*?[\]]/.test(each));
  if (path) throw new VantaError("invalid", `the sandbox cannot hold ${path}: it has one of * ? [ ] in its name`);
}

/** The library sends git's ssh through `nc`, which cannot sign in to its proxy. `connector` is a program that can. */
export function sshCommandThrough(connector: string[]): string {
  const proxy = `${connector.map(shellQuote).join(" ").replaceAll("%", "%%")} %h %p`;
  return `ssh -o ControlMaster=no -o ControlPath=none -o ${shellQuote(`ProxyCommand=${proxy}`)}`;
}
