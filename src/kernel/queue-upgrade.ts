// Requests that release 0.1.0 stored. Their fingerprints hash effects of another shape, so no action has them today.
import type { ToolCall } from "../core/action.ts";
import type { Effect } from "../core/effect.ts";
import { bareText, TOLD_BY_TEXT } from "../core/phrase.ts";
import type { Verdict } from "../core/verdict.ts";
import { sha256 } from "../platform/hash.ts";
import type { Held } from "./request-files.ts";

/** An action as it is read now. */
export interface Reading {
  call: ToolCall;
  text: string;
  verdict: Verdict;
}

/** The stored fingerprint is the only record of a write's content, so it is computed again as it was then. */
export function isSameCall({ projectId, request, fingerprint }: Held, { call, text }: Reading): boolean {
  if (request.cwd !== call.cwd) return false;
  const action = TOLD_BY_TEXT.has(call.tool) ? bareText(text) : [call.tool, call.input];
  const effects = request.verdict.effects.map((effect) => ({ ...effect, span: undefined }));
  return sha256(JSON.stringify([projectId, call.cwd, action, effects])) === fingerprint;
}

/** What both releases state alike. The other kinds of effect are compared by their findings. */
function factsOf(effect: Effect): unknown[][] {
  if (effect.kind === "run") return [[effect.kind, effect.argv]];
  if (effect.kind === "connect") return [[effect.kind, effect.host, effect.port]];
  if (effect.kind === "service") return [[effect.kind, effect.hosts, effect.credentials, effect.folders]];
  if (effect.kind === "opaque") return [[effect.kind, effect.what, effect.folder]];
  const isFile =
    effect.kind === "list" || effect.kind === "read" || effect.kind === "write" || effect.kind === "delete";
  return isFile ? [[effect.kind, effect.target, effect.recursive, effect.link, effect.how]] : [];
}

const claimsOf = ({ effects, findings }: Verdict): string[] =>
  [...effects.flatMap(factsOf), ...findings.map(({ rule, reason, unsaved }) => [rule, reason, unsaved])].map((claim) =>
    JSON.stringify(claim),
  );

/** Whether the person was asked about all that the action is now known to do, and to lose. */
export function wasAllAsked({ request }: Held, { verdict }: Reading): boolean {
  const asked = new Set(claimsOf(request.verdict));
  return claimsOf(verdict).every((claim) => asked.has(claim));
}
