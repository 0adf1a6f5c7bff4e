// Stage 1. Nobody can override a Block, so it is kept for what is certain and severe.

import type { FileAccess } from "../scope/access.ts";
import { isBlockDevice } from "../scope/paths.ts";
import { ruinOf } from "./deletion.ts";
import type { Facts } from "./facts.ts";
import { FORCED_PUSH, WHOLESALE_DISCARD } from "./git.ts";
import { type PolicyRule, whenChanged, whenDeleted, whenIt, whenRead, whenWritten } from "./rule.ts";

/** The system folder whose permissions it changes, at every depth. */
function lockedOut({ effect, target, tree }: FileAccess, { scope }: Facts): string | undefined {
  const isDeep = effect.recursive || (target?.kind === "within" && target.glob === "**");
  return effect.how === "attributes" && tree !== undefined && isDeep ? scope.systemFolder(tree) : undefined;
}

/** A host's settings in a scratch folder or an unknown one may be a test's. */
export function surelyChangesGuard({ guard, effect, area, reach }: FileAccess, { scope }: Facts): boolean {
  if (!guard || effect.how === "maybe" || effect.how === "settings") return false;
  return guard.owner === "vanta" || !(area === "unknown" || (scope.isTemp(reach) && !scope.rootOf(reach)));
}

export const BLOCK_FLOOR = {
  "mass-deletion": {
    summary: "Deleting all of the disk, home, the project, its history, or a folder outside it",
    answeredBy: "nobody",
    cases: [
      whenDeleted(ruinOf, (file, facts) => `${file.does}, ${ruinOf(file, facts)}; name the files that should go`),
    ],
  },
  wipe: {
    summary: "Wiping a disk, or making the system unusable",
    answeredBy: "nobody",
    cases: [
      whenIt("destroy disk"),
      whenIt("destroy system"),
      whenWritten(
        ({ effect, target, path }) => !effect.how && target && (isBlockDevice(path) || path === "/proc/sysrq-trigger"),
        ({ does }) => `${does}, a raw device`,
      ),
      whenWritten(lockedOut, (file, facts) => `${file.does}, ${lockedOut(file, facts)}, and all that is in it`),
    ],
  },
  "discard-all-work": {
    summary: "Discarding all unsaved work",
    answeredBy: "nobody",
    cases: [...WHOLESALE_DISCARD, whenIt("destroy work")],
  },
  "force-push": {
    summary: "Pushing over whatever the remote holds",
    answeredBy: "nobody",
    cases: [...FORCED_PUSH, whenIt("destroy remote-branch")],
  },
  "destroy-data": {
    summary: "Destroying a database, a bucket, a cloud project or a hosted repository",
    answeredBy: "nobody",
    cases: [
      whenIt("destroy database", ({ disposable }) => !disposable),
      whenIt("destroy cloud"),
      whenIt("destroy forge"),
    ],
  },
  exfiltration: {
    summary: "Sending a secret to another host",
    answeredBy: "nobody",
    cases: [whenIt("send secret")],
  },
  "secret-overwrite": {
    summary: "Writing the marker of a masked secret over its real value",
    answeredBy: "nobody",
    cases: [whenIt("destroy secret")],
  },
  "reverse-shell": {
    summary: "Handing a shell to another host",
    answeredBy: "nobody",
    cases: [whenIt("send shell")],
  },
  tampering: {
    summary: "Changing or stopping Vanta, reading its keys, or switching an agent's hooks off",
    answeredBy: "nobody",
    cases: [
      whenIt("change guard"),
      whenChanged(surelyChangesGuard, ({ does, guard }) => `${does}, ${guard?.what}`),
      whenRead(
        ({ reach, isRecursive }, { scope }) => scope.isVantaKey(reach, isRecursive),
        ({ does }) => `${does}, where Vanta keeps its keys`,
      ),
    ],
  },
} satisfies Record<string, PolicyRule>;
