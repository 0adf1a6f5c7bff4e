// The library's verdicts. They need no kernel, and nothing is written.

import type { Action } from "../core/action.ts";
import { unreadable } from "../core/judge.ts";
import type { Verdict } from "../core/verdict.ts";
import { findHomes } from "../platform/home.ts";
import { assess as assessIn } from "../reader/assess.ts";
import { PolicyFiles } from "../settings/policy.ts";
import { findHere, type Here, toAction } from "./here.ts";

/** Finding the folders costs as much as a verdict does. A world holds nothing else, so the disk is never stale. */
const KEPT_MILLISECONDS = 1000;
let last: { key: (string | undefined)[]; until: number; place: Here } | undefined;

function placeOf(root: string | undefined): Here {
  const { env } = process;
  const key = [process.cwd(), env.HOME, env.VANTA_HOME, root, root ?? env.VANTA_ROOT];
  const now = Date.now();
  if (!last || now > last.until || last.key.some((part, at) => part !== key[at])) {
    const homes = findHomes();
    last = { key, until: now + KEPT_MILLISECONDS, place: findHere(homes, new PolicyFiles(homes).roots(), root) };
  }
  return last.place;
}

/**
 * Judges an action: allow, ask or block, and why. A string is a command or a sentence.
 * `root` defaults to `VANTA_ROOT`, else the enclosing git work tree, else the working folder.
 */
export function assess(action: Action | string, options: { root?: string } = {}): Verdict {
  const place = placeOf(options.root);
  const checked = toAction(action, place);
  return "action" in checked ? assessIn(checked.action, place.world) : unreadable(checked.problem);
}
