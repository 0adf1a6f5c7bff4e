import type { AuditEntry } from "../../audit/event.ts";
import { outcomeOf } from "../../audit/match.ts";
import type { SessionRecord } from "./protocol.ts";

const KEPT_REQUESTS = 200;
const FIRST_MEETING = { allow: "allowed", ask: "asked", deny: "refused" } as const;

/**
 * Notes the request that a call has met at the gate, and gives the call's outcome for its session. When two agents
 * both try `git push`, the log calls the second a repeat, as nobody is asked anew. For its session it is a first.
 */
export function noteCall(session: Pick<SessionRecord, "requests">, entry: AuditEntry): ReturnType<typeof outcomeOf> {
  const { approval, decision } = entry;
  const { requests = [] } = session;
  if (approval === undefined || decision === undefined || requests.includes(approval)) return outcomeOf(entry);
  session.requests = [...requests, approval].slice(-KEPT_REQUESTS);
  return FIRST_MEETING[decision];
}
